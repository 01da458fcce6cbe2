local check = require 'check'
require 'optim'

local function rosenbrock(x)
   local a, b = 1 - x[1], x[2] - x[1] ^ 2
   return a ^ 2 + 100 * b ^ 2, x.new{-2 * a - 400 * x[1] * b, 200 * b}
end

check.case('five calls end where they do in Torch7', function()
   local rates = torch.Tensor{0.5, 2}
   for _, case in ipairs{
      {'sgd', {}, {-0.7731072617, 0.6053821942}},
      {'sgd', {momentum = 0.5, weightDecay = 0.1, learningRateDecay = 0.1}, {-0.6962944253, 0.6256599748}},
      {'sgd', {momentum = 0.5, dampening = 0, nesterov = true}, {-0.7543997829, 0.5690029681}},
      {'sgd', {learningRates = rates, weightDecays = rates}, {-0.8631429001, 0.7451007212}},
      {'nag', {learningRates = rates, learningRateDecay = 0.1}, {-0.8190161048, 0.6909508734}},
      {'adam', {learningRate = 0.1, learningRateDecay = 0.1}, {-0.7134350365, 0.7739054653}},
      {'adamax', {weightDecay = 0.1}, {-0.9901283748, 0.5098898207}},
      {'adagrad', {learningRate = 0.1}, {-0.8292140067, 0.6735729858}},
      {'adadelta', {}, {-0.9840098376, 0.5160444532}},
      {'rmsprop', {initialMean = 1}, {-0.8288046679, 0.6733732887}},
      {'asgd', {eta0 = 1e-3, lambda = 0.1, t0 = 1}, {-0.7728150315, 0.6050161895}},
      {'rprop', {niter = 2}, {-0.8175, 0.6825}},
      {'lbfgs', {maxIter = 2, learningRate = 0.5, nCorrection = 3}, {-0.7454228720, 0.5488684392}},
      {'lbfgs', {maxIter = 2, lineSearch = optim.lswolfe}, {-0.4453083876, 0.1667060031}},
   } do
      for _, x in ipairs{torch.DoubleTensor{-1, 0.5}, torch.FloatTensor{-1, 0.5}} do
         local state = {}
         for _ = 1, 5 do
            local before = rosenbrock(x)
            local moved, losses = optim[case[1]](rosenbrock, x, case[2], state)
            check.equal({moved == x, case[1] == 'nag' or losses[1] == before}, {true, true}, case[1])
            state = torch.deserialize(torch.serialize(state))
         end
         check.near(x, case[3], x:type() == 'torch.FloatTensor' and 1e-3 or 1e-8, case[1])
      end
   end
end)

check.case('lbfgs with lswolfe finds the minimum', function()
   local calls = 0
   local x, losses, evaluations = optim.lbfgs(function(point)
      calls = calls + 1
      return rosenbrock(point)
   end, torch.Tensor{-1.2, 1}, {maxIter = 100, lineSearch = optim.lswolfe})
   check.near({x, losses[#losses], evaluations}, {{1, 1}, 0, calls}, 1e-4)
end)

check.case('cg finds the minimum, and keeps to its budget', function()
   for _, budget in ipairs{1, 2, 7, 300} do
      local calls = 0
      local x, losses, evaluations = optim.cg(function(point)
         calls = calls + 1
         return rosenbrock(point)
      end, torch.Tensor{-1.2, 1}, {maxEval = budget})
      check.equal({evaluations, calls <= budget, losses[#losses]}, {calls, true, (rosenbrock(x))})
      if budget == 300 then check.near(x, {1, 1}) end
   end
end)

check.case('asgd returns the mean of its later points', function()
   local x, config, mean = torch.Tensor{-1, 0.5}, {eta0 = 1e-3, lambda = 0.1, t0 = 1}, nil
   for _ = 1, 5 do mean = select(3, optim.asgd(rosenbrock, x, config)) end
   check.near(mean, {-0.7745673669, 0.6062863270}, 1e-8)
end)

check.case('lswolfe meets the strong Wolfe conditions from any first step', function()
   for _, first in ipairs{1e-7, 1e-3, 1, 100} do
      local x = torch.Tensor{-1.2, 1}
      local loss, gradient = rosenbrock(x)
      local direction, slope = -gradient, -gradient:dot(gradient)
      local newLoss, newGradient, _, step = optim.lswolfe(rosenbrock, x, first, direction, loss, gradient, slope)
      check.equal({newLoss, newGradient}, {rosenbrock(x)})
      check.equal(newLoss <= loss + 1e-4 * step * slope, true, 'the decrease')
      check.equal(math.abs(newGradient:dot(direction)) <= -0.9 * slope, true, 'the flatness')
   end
end)

check.case('checkgrad measures the error of a gradient', function()
   local x, reused = torch.Tensor{1, 2}, torch.Tensor()
   check.near({optim.checkgrad(rosenbrock, x)}, {0, {-400, 200}, {-400, 200}}, 1e-4)
   check.near(optim.checkgrad(function() return x:dot(x), reused:mul(x, 6) end, x), 0.5)
   check.equal(x, {1, 2})
end)

check.case('bad settings and objectives are errors', function()
   check.fails(function() optim.sgd(rosenbrock, torch.ones(2), {nesterov = true}) end, 'nesterov needs')
   check.fails(function() optim.nag(rosenbrock, torch.ones(2), {momentum = 0}) end, 'must be positive')
   check.fails(function() optim.adam(function() return 1 end, torch.ones(2)) end, 'a gradient of 2 elements')
end)
