-- Limited-memory BFGS, and a line search for it. See Nocedal and Wright, Numerical Optimization, 3.5 and 7.2.
local optim = ...

-- A trial is what the objective gave at a step along the line: {step, loss, gradient, slope}.

-- Returns the step at which the cubic through two trials, a before b, has its local minimum, or nil if it has none.
local function cubicMinimum(a, b)
   local skew = a.slope + b.slope - 3 * (b.loss - a.loss) / (b.step - a.step)
   local root = math.sqrt(skew ^ 2 - a.slope * b.slope)
   local step = b.step - (b.step - a.step) * (b.slope + root - skew) / (b.slope - a.slope + 2 * root)
   return step == step and step or nil
end

local function cubicAt(a, b, step)
   local width = b.step - a.step
   local u = (step - a.step) / width
   return (1 - u) ^ 2 * ((1 + 2 * u) * a.loss + u * width * a.slope)
      + u ^ 2 * ((3 - 2 * u) * b.loss - (1 - u) * width * b.slope)
end

-- Returns the next step to try while the loss still falls: the best beyond b, and at most ten times as far.
local function extrapolate(a, b)
   local near, far = b.step + 0.01 * (b.step - a.step), 10 * b.step
   local best = cubicAt(a, b, far) < cubicAt(a, b, near) and far or near
   local inner = cubicMinimum(a, b)
   return inner and inner > near and inner < far and cubicAt(a, b, inner) < cubicAt(a, b, best) and inner or best
end

-- Returns the next step to try between two trials, and whether that is within a tenth of an end. Steps that hug an end
-- gain little, so the second in a row is moved away.
local function interpolate(a, b, hugged)
   if a.step > b.step then a, b = b, a end
   local margin = 0.1 * (b.step - a.step)
   local step = cubicMinimum(a, b) or (a.step + b.step) / 2
   local safe = math.min(math.max(step, a.step + margin), b.step - margin)
   if safe ~= step and not hugged and step > a.step and step < b.step then return step, true end
   return safe, false
end

-- Returns the coefficients, from the constant up, of the polynomial that has each row's value and slope at its place.
local function hermite(points)
   local count = 2 * points:size(1)
   local conditions, values = torch.DoubleTensor(count, count):zero(), torch.DoubleTensor(count, 1)
   for i, row in ipairs(points:totable()) do
      values[2 * i - 1], values[2 * i] = row[2], row[3]
      for power = 0, count - 1 do
         conditions[2 * i - 1][power + 1] = row[1] ^ power
         if power > 0 then conditions[2 * i][power + 1] = power * row[1] ^ (power - 1) end
      end
   end
   return torch.gels(values, conditions):view(-1):totable()
end

-- Returns the real places at which a polynomial is flat: eigenvalues of the companion matrix of its derivative.
local function flatPlaces(coefficients)
   local degree, places = #coefficients - 1, {}
   while degree > 0 and math.abs(coefficients[degree + 1]) <= 1e-12 do degree = degree - 1 end
   if degree < 2 then return places end
   local companion = torch.DoubleTensor(degree - 1, degree - 1):zero()
   for i = 1, degree - 1 do
      local entry = -(degree - i) * coefficients[degree - i + 1] / (degree * coefficients[degree + 1])
      if entry ~= entry or math.abs(entry) == math.huge then return places end
      companion[1][i] = entry
      if i > 1 then companion[i][i - 1] = 1 end
   end
   for _, root in ipairs(torch.eig(companion, 'N'):totable()) do
      if root[2] == 0 then table.insert(places, root[1]) end
   end
   return places
end

--- Returns the place and the value of the minimum of the polynomial through points, whose rows are {place, value,
--- slope}, between two bounds or else among the points. For two points and no bounds it returns only the place.
function optim.polyinterp(points, least, most)
   local places = points:select(2, 1)
   local low, high = least or places:min(), most or places:max()
   if points:size(1) == 2 and not (least or most) then
      local function trial(i) return {step = points[i][1], loss = points[i][2], slope = points[i][3]} end
      local first = places[1] <= places[2] and 1 or 2
      return math.min(math.max(cubicMinimum(trial(first), trial(3 - first)) or (low + high) / 2, low), high)
   end
   local coefficients, best, lowest = hermite(points), (low + high) / 2, math.huge
   for _, candidates in ipairs{{low, high}, places:totable(), flatPlaces(coefficients)} do
      for _, place in ipairs(candidates) do
         local value = 0
         for i = #coefficients, 1, -1 do value = value * place + coefficients[i] end
         if place >= low and place <= high and value < lowest then best, lowest = place, value end
      end
   end
   return best, lowest
end

--- Moves x along direction to a point that meets the strong Wolfe conditions, trying step first. It is given the loss,
--- gradient and slope at x, and returns the new loss and gradient, x, the step and the number of evaluations.
--- options: c1, c2, tolX, maxIter.
function optim.lswolfe(objective, x, step, direction, loss, gradient, slope, options)
   options = options or {}
   local origin, start = x:clone(), {step = 0, loss = loss, gradient = gradient:clone(), slope = slope}
   local evaluations, budget = 0, (options.maxIter or 20) + 1

   local function try(at)
      local value, slopes = objective(x:add(origin, at, direction))
      evaluations = evaluations + 1
      return {step = at, loss = value, gradient = slopes:clone(), slope = slopes:dot(direction)}
   end
   -- This is false for a loss of NaN, so the search backs away from one.
   local function fallsEnough(trial) return trial.loss <= loss + (options.c1 or 1e-4) * trial.step * slope end
   local function isFlat(trial) return math.abs(trial.slope) <= -(options.c2 or 0.9) * slope end

   -- Narrows a bracket, and returns its better end.
   local function zoom(low, high)
      local hugged = false
      while evaluations < budget do
         if high.loss < low.loss then low, high = high, low end
         local at
         at, hugged = interpolate(low, high, hugged)
         local trial = try(at)
         if not fallsEnough(trial) or trial.loss >= low.loss then
            high = trial
         elseif isFlat(trial) then
            return trial
         else
            low, high = trial, trial.slope * (high.step - low.step) >= 0 and low or high
         end
         if math.abs((high.step - low.step) * trial.slope) < (options.tolX or 1e-9) then break end
      end
      return high.loss < low.loss and high or low
   end

   local function search()
      local previous, trial = start, try(step)
      while evaluations < budget do
         if not fallsEnough(trial) or evaluations > 2 and trial.loss >= previous.loss then
            return zoom(previous, trial)
         end
         if isFlat(trial) then return trial end
         if trial.slope >= 0 then return zoom(previous, trial) end
         previous, trial = trial, try(extrapolate(previous, trial))
      end
      return trial.loss < loss and trial or start
   end

   local found = search()
   return found.loss, found.gradient, x:add(origin, found.step, direction), found.step, evaluations
end

-- The state has Torch7's fields: d and t are the last direction and step, g_old the gradient before that step, old_dirs
-- and old_stps the remembered changes of x and of the gradient, and Hdiag the first guess at the inverse Hessian.

local function remember(state, gradient, capacity)
   local moved, changed = state.d * state.t, gradient - state.g_old
   local curvature = changed:dot(moved)
   if curvature <= 1e-10 then return end
   table.insert(state.old_dirs, moved)
   table.insert(state.old_stps, changed)
   state.Hdiag = curvature / changed:dot(changed)
   if #state.old_dirs > capacity then
      table.remove(state.old_dirs, 1)
      table.remove(state.old_stps, 1)
   end
end

-- Returns minus the gradient times the estimated inverse of the Hessian, by the two-loop recursion.
local function newtonDirection(state, gradient)
   local moves, changes = state.old_dirs, state.old_stps
   local direction, curvatures, shares = -gradient, {}, {}
   for i = #moves, 1, -1 do
      curvatures[i] = changes[i]:dot(moves[i])
      shares[i] = moves[i]:dot(direction) / curvatures[i]
      direction:add(-shares[i], changes[i])
   end
   direction:mul(state.Hdiag)
   for i, move in ipairs(moves) do direction:add(shares[i] - changes[i]:dot(direction) / curvatures[i], move) end
   return direction
end

--- Minimizes an objective from x, and returns x, a list of the losses on the way and the number of evaluations.
--- config: maxIter, maxEval, tolFun, tolX, nCorrection, learningRate, lineSearch, lineSearchOptions, verbose.
function optim.lbfgs(objective, x, config, state)
   config = config or {}
   state = state or config
   local maxIter, tolFun, tolX = tonumber(config.maxIter) or 20, config.tolFun or 1e-5, config.tolX or 1e-9
   local maxEval = tonumber(config.maxEval) or 1.25 * maxIter
   local losses, evaluations, loss, gradient = {}, 0, nil, nil
   state.nIter, state.funcEval = state.nIter or 0, state.funcEval or 0

   local function record(cost, ...)
      loss, gradient = ...
      losses[#losses + 1], evaluations, state.funcEval = loss, evaluations + cost, state.funcEval + cost
   end

   -- Takes a step, and returns the reason to stop if there is one.
   local function iterate(isLast)
      state.nIter = state.nIter + 1
      local isFirst = not (state.nIter > 1 and state.t)
      if isFirst then
         state.old_dirs, state.old_stps, state.Hdiag = {}, {}, 1
      else
         remember(state, gradient, config.nCorrection or 100)
      end
      state.d, state.g_old, state.f_old = newtonDirection(state, gradient), gradient:clone(), loss
      local slope = gradient:dot(state.d)
      if slope > -tolX then return 'the direction does not descend' end
      state.t = (config.learningRate or 1) / (isFirst and math.max(gradient:norm(1), 1) or 1)
      if type(config.lineSearch) == 'function' then
         local newLoss, newGradient, cost
         newLoss, newGradient, x, state.t, cost =
            config.lineSearch(objective, x, state.t, state.d, loss, gradient, slope, config.lineSearchOptions)
         record(cost, newLoss, newGradient)
      else
         x:add(state.t, state.d)
         -- The next call starts with an evaluation anyway, perhaps of another batch.
         if not isLast then record(1, objective(x)) end
      end
      return isLast and 'maxIter is reached' or evaluations >= maxEval and 'maxEval is reached'
         or gradient:norm(1) <= tolFun and 'the gradient is below tolFun'
         or state.d:norm(1) * math.abs(state.t) <= tolX and 'the step is below tolX'
         or math.abs(loss - state.f_old) < tolX and 'the change of the loss is below tolX'
   end

   record(1, objective(x))
   local reason = gradient:norm(1) <= tolFun and 'the gradient is below tolFun'
   for iteration = 1, maxIter do
      if reason then break end
      reason = iterate(iteration == maxIter)
   end
   if config.verbose and reason then print('<optim.lbfgs> stopped: ' .. reason) end
   return x, losses, evaluations
end
