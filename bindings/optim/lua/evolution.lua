-- Searches that need no gradient.
local optim = ...

local function expect(name, config, field)
   return tonumber(config[field]) or error(('optim.%s: config.%s must be a number'):format(name, field), 3)
end

-- CMA-ES follows Hansen, The CMA Evolution Strategy: A Tutorial, in the simple form of his barecmaes2.

-- Returns the constants for n variables and a population of size, under the tutorial's names.
local function strategy(n, size)
   local weights = torch.range(1, math.floor(size / 2), 1):double():log():neg():add(math.log(size / 2 + 0.5))
   local mueff = 1 / weights:div(weights:sum()):dot(weights)
   local c1, cs = 2 / ((n + 1.3) ^ 2 + mueff), (mueff + 2) / (n + mueff + 5)
   return {
      weights = weights, mueff = mueff, c1 = c1, cs = cs, cc = (4 + mueff / n) / (n + 4 + 2 * mueff / n),
      cmu = math.min(1 - c1, 2 * (mueff - 2 + 1 / mueff) / ((n + 2) ^ 2 + mueff)), damps = 2 * mueff / size + 0.3 + cs,
   }
end

-- A distribution is normal, with a mean, a step size sigma and a covariance. axes and lengths are the eigenvectors and
-- the roots of the eigenvalues that the covariance had when it was last decomposed.

local function decompose(d)
   d.lengths, d.axes = torch.symeig(d.covariance, 'V')
   d.lengths:sqrt()
end

local function draw(d) return torch.addmv(d.mean, d.sigma, d.axes, d.lengths:clone():normal(0, 1):cmul(d.lengths)) end

-- Moves the distribution towards the parents, which are rows with the best first.
local function adapt(d, k, parents, generation)
   local n, weights = d.mean:nElement(), k.weights:typeAs(parents)
   local steps = (parents - d.mean:view(1, -1):expandAs(parents)):div(d.sigma)
   local shift = torch.mv(steps:t(), weights)
   d.mean:mv(parents:t(), weights)
   local whitened = torch.mv(d.axes, torch.mv(d.axes:t(), shift):cdiv(d.lengths))
   local drift = d.sigmaPath:mul(1 - k.cs):add(math.sqrt(k.cs * (2 - k.cs) * k.mueff), whitened):dot(d.sigmaPath) / n
   -- While the step size grows quickly, the path of the covariance stalls.
   local stalled = drift / (1 - (1 - k.cs) ^ (2 * generation)) >= 2 + 4 / (n + 1)
   d.path:mul(1 - k.cc):add(stalled and 0 or math.sqrt(k.cc * (2 - k.cc) * k.mueff), shift)
   d.covariance:mul(1 - k.cmu - k.c1 * (stalled and 1 - k.cc * (2 - k.cc) or 1)):addr(k.c1, d.path, d.path)
      :addmm(k.cmu, steps:t(), torch.cmul(steps, weights:view(-1, 1):expandAs(steps)))
   d.sigma = d.sigma * math.exp(math.min(0.6, k.cs / k.damps * (drift - 1) / 2))
end

-- Returns the name and the limit of a reason to stop, if there is one. losses are those of a generation, in order.
local function reasonToStop(d, losses, evaluations, maxEval, target)
   if evaluations >= maxEval then return 'evals', maxEval end
   if target and losses[1] <= target then return 'ftarget', target end
   local isSound = d.lengths:max() <= 1e7 * d.lengths:min() -- and not NaN
   if not isSound then return 'condition', 1e7 end
   if losses[losses:size(1)] - losses[1] < 1e-12 then return 'tolfun', 1e-12 end
   if d.sigma * d.lengths:max() < 1e-11 then return 'tolx', 1e-11 end
end

local function report(d, loss, generation, evaluations, every)
   if generation == 1 or generation % (10 * every) == 0 then print('evals:\t ax-ratio max(std)   f-value') end
   if generation > 2 and generation % every ~= 0 then return end
   print(('%d:  %6.1f %8.1e %s'):format(evaluations, d.lengths:max() / d.lengths:min(),
      d.sigma * math.sqrt(d.covariance:diag():max()), tostring(loss)))
end

--- Minimizes by the evolution strategy CMA-ES, from x with steps of about sigma. Returns the best point as a vector,
--- the best loss of each generation, and the number of evaluations. config: sigma, maxEval, ftarget, popsize,
--- min_iterations, and verb_disp, the number of generations from one report to the next.
function optim.cmaes(objective, x, config, state)
   config = state or config or {}
   local n, every = x:nElement(), config.verb_disp or 0
   local size, maxEval = config.popsize or 4 + math.floor(3 * math.log(n)), tonumber(config.maxEval) or 1e3 * n ^ 2
   if size < 2 then error('optim.cmaes: config.popsize must be at least 2', 2) end
   local k, d = strategy(n, size), {mean = x:clone():view(-1), sigma = expect('cmaes', config, 'sigma')}
   d.path, d.sigmaPath, d.lengths = x.new(n):zero(), x.new(n):zero(), x.new(n):fill(1)
   d.covariance, d.axes = torch.diag(d.lengths), torch.diag(d.lengths)
   local history, candidates, losses = {(objective(x))}, x.new(size, n), torch.DoubleTensor(size)
   local generation, decomposed, best, reason, limit = 0, 0, nil, nil, nil
   while not reason or generation < (config.min_iterations or 1) do
      -- Decomposing takes n^3 steps, so it waits until the covariance has had time to change.
      if generation - decomposed > 1 / (k.c1 + k.cmu) / n / 10 then
         decomposed = generation
         decompose(d)
      end
      generation = generation + 1
      for i = 1, size do candidates[i]:copy(draw(d)) end
      for i = 1, size do losses[i] = objective(candidates[i]:viewAs(x)) end
      local sorted, order = losses:sort()
      local parents = candidates:index(1, order:narrow(1, 1, k.weights:size(1)))
      if not best or sorted[1] < best.loss then best = {x = parents[1], loss = sorted[1], generation = generation} end
      table.insert(history, sorted[1])
      adapt(d, k, parents, generation)
      if every > 0 then report(d, sorted[1], generation, generation * size, every) end
      reason, limit = reasonToStop(d, sorted, generation * size, maxEval, config.ftarget)
   end
   if every > 0 then
      print('termination by', reason, '=', limit)
      print('best f-value =', best.loss)
      print('solution = ')
      print(best.x)
      print('best found at iteration: ', best.generation, ' , total iterations: ', generation)
   end
   table.insert(history, best.loss)
   return best.x:clone(), history, generation * size
end

--- Minimizes by differential evolution, among vectors as long as x. Returns the best one, and a tensor of every loss.
--- It draws the same numbers on every call. config: maxFEs, scaleFactor, crossoverRate, popsize, minRegion, maxRegion.
function optim.de(objective, x, config)
   config = config or {}
   local budget, factor = expect('de', config, 'maxFEs'), expect('de', config, 'scaleFactor')
   local rate, n = expect('de', config, 'crossoverRate'), x:nElement()
   local size, generator = config.popsize or 10 * n, torch.Generator()
   if size < 3 then error('optim.de: config.popsize must be at least 3', 2) end
   torch.manualSeed(generator, 1)
   local members = x.new(size, n):uniform(generator, config.minRegion or -30, config.maxRegion or 30)
   local children, chances, history = members:clone(), torch.DoubleTensor(n), {}
   local function evaluate(point)
      history[#history + 1] = objective(point)
      return history[#history]
   end
   local function another(first, second)
      local drawn = torch.random(generator, 1, size)
      return (drawn == first or drawn == second) and another(first, second) or drawn
   end
   local losses, childLosses = x.new(size), x.new(size)
   for i = 1, size do losses[i] = evaluate(members[i]) end
   -- As in Torch7, the first generation is bred from the worst member.
   local leader = select(2, losses:max(1))[1]
   local best, bestLoss = members[leader]:clone(), losses[leader]
   while #history + 1 < budget do
      for i = 1, size do
         local first = another(i)
         local mutant = (members[first] - members[another(i, first)]):mul(factor):add(best)
         local isWhole = torch.random(generator, 1, n) == i
         local crossed = chances:uniform(generator, 0, 1):lt(isWhole and 1 or rate)
         children[i]:copy(members[i])
         if crossed:any() then children[i]:maskedCopy(crossed, mutant[crossed]) end
         childLosses[i] = evaluate(children[i])
      end
      for i = 1, size do
         if childLosses[i] <= losses[i] then
            members[i], losses[i] = children[i], childLosses[i]
            if losses[i] < bestLoss then best, bestLoss = children[i]:clone(), losses[i] end
         end
      end
   end
   -- A first member may never have been bettered.
   local least, place = losses:min(1)
   return least[1] < bestLoss and members[place[1]]:clone() or best, x.new(history)
end
