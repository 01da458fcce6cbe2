-- The numbers here are Torch7's.
local check = require 'check'
require 'optim'
local T = torch.Tensor

local function rosenbrock(x)
   local a, b = 1 - x[1], x[2] - x[1] ^ 2
   return a ^ 2 + 100 * b ^ 2, x.new{-2 * a - 400 * x[1] * b, 200 * b}
end

check.case("cg takes Torch7's steps", function()
   for _, case in ipairs{
      {{}, {-1.2, 1}, {{-0.281502427, 0.05149804075}, 8, 25}},
      {{maxEval = 7}, {3, -4}, {{3, -4}, 1, 7}},
      {{maxIter = 3, maxEval = 50}, {0, 0}, {{0, 0}, 1, 5}},
      {{maxEval = 40, sig = 0.1, ext = 2, int = 0.2}, {-1.2, 1}, {{0.3164212455, 0.06643959939}, 11, 40}},
   } do
      local x, losses, evaluations = optim.cg(rosenbrock, T(case[2]), case[1])
      check.near({x, #losses, evaluations}, case[3], 1e-8)
   end
end)

check.case('cmaes draws the same points, and finds a minimum', function()
   torch.manualSeed(1)
   local x, losses, evaluations = optim.cmaes(rosenbrock, T{-1, 1}, {sigma = 0.3, maxEval = 400, popsize = 7})
   check.near({x, #losses, evaluations}, {{0.7713496545, 0.5948639121}, 60, 406})
   local goal = torch.FloatTensor{{1, 2}, {-3, 0}}
   x = optim.cmaes(function(point) return point:dist(goal) ^ 2 end, goal * 0, {sigma = 0.5, ftarget = 1e-8})
   check.near(x, goal:view(4), 1e-3)
   check.fails(function() optim.cmaes(rosenbrock, T{0, 0}) end, 'config.sigma must be a number')
end)

check.case('de draws the same points', function()
   local x, losses = optim.de(rosenbrock, T(2), {popsize = 10, scaleFactor = 0.5, crossoverRate = 0.9, maxFEs = 200})
   check.near({x, losses:size(1), losses[200]}, {{-1.075913029, 1.119526952}, 200, 17.80387986})
end)

check.case('FistaLS solves a lasso, with momentum and without', function()
   local A, b = torch.range(1, 12):sin():view(4, 3), torch.range(1, 4)
   local function squares(x) return (A * x):dist(b) ^ 2 / 2, A:t() * (A * x - b) end
   local function penalty(x) return 0.1 * x:norm(1) end
   local function shrink(x, L) x:cmul(torch.sign(x), torch.abs(x):add(-0.1 / L):cmax(0)) end
   for momentum, want in pairs{
      [true] = {{1.591846381, 0.1662431927, -5.218149622}, 41, 12.79863504, 11, 5.766503906},
      [false] = {{1.585433539, -0.5632081239, -3.061639576}, 50, 12.99768301, 11, 5.766503906},
   } do
      local params = {doFistaUpdate = momentum}
      local x, history = optim.FistaLS(squares, penalty, shrink, T(3), params)
      check.near({x, #history, history[#history].F, history[1].nline, params.L}, want)
   end
end)

check.case('polyinterp finds the minimum between its bounds', function()
   check.near({optim.polyinterp(T{{0, 1, -2}, {2, 3, 5}})}, {0.7748517734})
   check.near({optim.polyinterp(T{{2, 3, 5}, {0, 1, -2}}, -1, 4)}, {0.7748517734, 0.166996059})
   check.near({optim.polyinterp(T{{0, 1, -2}, {1, 0.5, 1}, {3, 2, -1}})}, {0.6487784578, 0.3148301892})
   check.near({optim.polyinterp(T{{0, 1, -2}, {1, 0, 0}}, 1.5, 4)}, {1.5, 0.25})
end)
