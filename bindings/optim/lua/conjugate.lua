-- Conjugate gradients, with the line search of Rasmussen's minimize, so that it takes the steps that Torch7 does.
local optim = ...

local function isFinite(number) return math.abs(number) < math.huge end

-- A point on the line is {loss, slope}. These return a step from the point here, where there is that far away.

local function parabolaStep(here, there, away)
   return away - 0.5 * there.slope * away * away / (there.slope * away + here.loss - there.loss)
end

-- Returns the coefficient of the square in the cubic through both, and the root that locates its minimum.
local function cubic(here, there, away)
   local cube = 6 * (here.loss - there.loss) / away + 3 * (here.slope + there.slope)
   local square = 3 * (there.loss - here.loss) - away * (there.slope + 2 * here.slope)
   return square, math.sqrt(square * square - cube * here.slope * away * away), cube
end

-- Returns a step back towards there, which keeps a margin from both points.
local function retreat(here, there, away, rose, margin)
   local square, root, cube = cubic(here, there, away)
   local step = rose and parabolaStep(here, there, away) or (root - square) / cube
   return math.max(math.min(isFinite(step) and step or away / 2, margin * away), (1 - margin) * away)
end

-- Returns a step onwards from a point that is at along the line. ceiling, if known, is too far along it.
local function advance(here, there, away, at, ceiling, margin, growth)
   local square, root = cubic(here, there, away)
   local step = -here.slope * away * away / (square + root)
   if not (isFinite(step) and step >= 0) or at + step > (ceiling or at * growth) then
      return ceiling and (ceiling - at) / 2 or at * (growth - 1)
   end
   if step < -away * margin then return -away * margin end
   return ceiling and math.max(step, (ceiling - at) * (1 - margin)) or step
end

-- Looks for a point that meets the strong Wolfe conditions, with a first step and then up to budget more. move takes a
-- step, and returns the point there. Returns that point and its place on the line, or nothing.
local function search(move, start, at, budget, config)
   local rho, sig, margin = config.rho or 0.01, config.sig or 0.5, config.int or 0.1
   local here, there, away, ceiling = move(at), start, -at, nil
   while true do
      local overshot = not (here.loss <= start.loss + at * rho * start.slope and here.slope <= -sig * start.slope)
      if not overshot and here.slope > sig * start.slope then return here, at end
      if budget <= 0 then return end
      local step
      if overshot then
         step = retreat(here, there, away, here.loss > start.loss, margin)
         away, ceiling = away - step, at
      else
         step = advance(here, there, away, at, ceiling, margin, config.ext or 3)
         there, away = here, -step
      end
      here, at, budget = move(step), at + step, budget - 1
   end
end

--- Minimizes by Polak and Ribiere's conjugate gradients, within maxEval evaluations. Returns x, the losses, and how
--- many evaluations it took. config: maxIter, maxEval, the Wolfe constants rho and sig, int, ext and ratio.
function optim.cg(objective, x, config)
   config = config or {}
   local perSearch = config.maxIter or 20
   local maxEval = config.maxEval or 1.25 * perSearch
   local loss, gradient = objective(x)
   gradient = gradient:clone()
   local direction, latest, origin, losses, evaluations = -gradient, gradient:clone(), x:clone(), {loss}, 1

   local function move(step)
      local value, slopes = objective(x:add(step, direction))
      evaluations = evaluations + 1
      return {loss = value, slope = latest:copy(slopes):dot(direction)}
   end

   local slope = -direction:dot(direction)
   local step = 1 / (1 - slope)
   while evaluations < math.abs(maxEval) do
      origin:copy(x)
      local budget = math.min(perSearch, maxEval - evaluations - 1)
      local found, taken = search(move, {loss = loss, slope = slope}, step, budget, config)
      if not found then
         x:copy(origin)
         break
      end
      direction:mul((latest:dot(latest) - latest:dot(gradient)) / gradient:dot(gradient)):add(-1, latest)
      if gradient:copy(latest):dot(direction) > 0 then direction:mul(gradient, -1) end
      local before = slope
      loss, slope = found.loss, gradient:dot(direction)
      step = taken * math.min(config.ratio or 100, before / (slope - 1e-320))
      table.insert(losses, loss)
   end
   return x, losses, evaluations
end
