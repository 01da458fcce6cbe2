local check = require 'check'
require 'nn'

local function network()
   return nn.Sequential():add(nn.Linear(2, 3)):add(nn.ConcatTable():add(nn.Dropout()):add(nn.Linear(3, 1, false)))
end

local function types(modules)
   local names = {}
   for i, module in ipairs(modules) do names[i] = torch.type(module):sub(4) end
   return table.concat(names, ' ')
end

check.case('a seed gives the first weights that it gives in Torch7', function()
   for _, case in ipairs{
      {nn.Linear, {3, 2}, {-0.09581474307829, 0.57624235179953}},
      {nn.SpatialConvolution, {2, 2, 2, 2}, {-0.058674307594419, 0.30797263171586}},
      {nn.LookupTable, {3, 2}, {-2.9718290309304, 0.00037634083226223}},
      {nn.SpatialBatchNormalization, {2}, {0.41702199843712, 0}},
   } do
      torch.manualSeed(1)
      local parameters = case[1](unpack(case[2])):getParameters()
      check.near({parameters[1], parameters[parameters:size(1)]}, case[3], 1e-12)
   end
end)

check.case('getParameters gathers the parameters into one vector', function()
   local net = network()
   local weight = net:get(1).weight:clone()
   local parameters, gradients = net:getParameters()
   check.equal({parameters:size(1), gradients:size(1)}, {12, 12})
   check.equal(parameters:sub(1, 6), weight:view(6))
   parameters:range(1, 12)
   check.equal(net:get(1).bias, {7, 8, 9})
   check.equal(net:get(2):get(2).weight, {{10, 11, 12}})
   check.equal(net:get(1):getParameters(), torch.range(1, 9), 'a part of a flattened model')
   check.equal(nn.Tanh():getParameters():nElement(), 0)
end)

check.case('getParameters keeps shared parameters shared', function()
   local first = nn.Linear(2, 2)
   local net = nn.Sequential():add(first):add(first:clone('weight', 'gradWeight'))
   local tied = nn.Linear(2, 2, false)
   tied.weight, tied.gradWeight = first.weight:t(), first.gradWeight:t()
   net:add(tied):getParameters():range(1, 8)
   check.equal({net:get(2).weight, net:get(2).bias, tied.weight}, {{{1, 2}, {3, 4}}, {7, 8}, {{1, 3}, {2, 4}}})
   check.fails(function() net:add(first:clone('weight')):getParameters() end, 'share gradWeight with weight')
   check.raises(function() nn.Module.flatten{torch.ones(3, 3):select(2, 1)} end, 'not compact')
end)

check.case('a clone shares only what it is told to', function()
   local net = network()
   local apart, tied = net:clone(), net:clone('weight')
   net:get(1).weight:fill(5)
   net:get(1).bias:fill(6)
   check.equal({apart:get(1).weight:max() < 5, tied:get(1).weight:min(), tied:get(1).bias:max() < 6}, {true, 5, true})
end)

check.case('a cast reaches every tensor, and keeps what they share', function()
   local net = network()
   net:getParameters()
   net.extra = {net:get(1).weight[2]}
   check.equal({net:float():type(), net:get(2):get(2).weight:type()}, {'torch.FloatTensor', 'torch.FloatTensor'})
   net.extra[1]:fill(4)
   check.equal(net:get(1).weight[2], {4, 4})
   check.equal(net:forward(torch.FloatTensor(2))[2]:type(), 'torch.FloatTensor')
   check.fails(function() net:cuda() end, "require 'cunn'")
end)

check.case('the ways of updating agree', function()
   for _, layer in ipairs{nn.Linear(3, 2), nn.Mul()} do
      check.near(nn.Jacobian.testAllUpdate(layer, torch.rand(3), 'weight', 'gradWeight'), {accGradParameters = 0,
         accUpdateGradParameters = 0, ['accGradParameters [shared]'] = 0, ['accUpdateGradParameters [shared]'] = 0})
   end
   local net, input, gradOutput = nn.Bottle(nn.Linear(3, 2)), torch.rand(2, 2, 3), torch.rand(2, 2, 2)
   local other = net:clone()
   net:zeroGradParameters()
   net(input, gradOutput)
   net:updateParameters(0.1)
   other:forward(input)
   other:backwardUpdate(input, gradOutput, 0.1)
   check.near(other:parameters(), (net:parameters()))
end)

check.case('nn.Jacobian tells a wrong gradient from a right one', function()
   local layer, input, Jacobian = nn.Linear(3, 2), torch.Tensor(3), nn.Jacobian
   check.near(Jacobian.forward(layer, input), layer.weight:t())
   check.near({Jacobian.testJacobian(layer, input), Jacobian.testJacobianUpdateParameters(layer, input, layer.bias),
      Jacobian.testJacobianParameters(layer, input, layer.weight, layer.gradWeight), Jacobian.testIO(layer, input)},
      {0, 0, 0, 0, 0})
   check.near(Jacobian.testJacobian(nn.GradientReversal(), input), 2)
end)

check.case('modules can be found, visited and replaced', function()
   local net, visited = network(), {}
   net:apply(function(module) table.insert(visited, module) end)
   check.equal(types(visited), 'Sequential Linear ConcatTable Dropout Linear')
   check.equal(types(net:listModules()), types(visited))
   local found, containers = net:findModules('nn.Linear')
   check.equal({types(found), types(containers)}, {'Linear Linear', 'Sequential ConcatTable'})
   net:replace(function(module) return torch.type(module) == 'nn.Dropout' and nn.Identity() or module end)
   net:insert(nn.Tanh(), 2)
   net:remove(1)
   check.equal({types(net:listModules()), #net}, {'Sequential Tanh ConcatTable Identity Linear', 2})
end)

check.case('evaluate and training reach every module', function()
   local net, input = nn.Sequential():add(nn.Sequential():add(nn.Dropout())), torch.ones(100)
   net:evaluate()
   check.equal(net:forward(input), input)
   net:training()
   check.equal({net:forward(input):min(), net.output:max()}, {0, 2})
end)

check.case('clearState leaves the input alone', function()
   local net, input = nn.Sequential():add(nn.SelectTable(1)):add(nn.Identity()):add(nn.ReLU(true)), {torch.ones(2)}
   net:forward(input)
   check.equal({net:clearState().output:dim(), net:get(3).output:dim(), input[1]}, {0, 0, {1, 1}})
end)

check.case('a layer without gradInput skips it', function()
   local net = nn.Sequential():add(nn.Linear(2, 1))
   net:get(1).gradInput = nil
   net:zeroGradParameters()
   check.equal({select(2, net(torch.ones(2), torch.ones(1))), net:get(1).gradWeight}, {nil, {{1, 1}}})
end)

check.case('models print as in Torch7', function()
   local net = network():add(nn.SpatialConvolution(1, 2, 3, 4, 1, 1, 1, 2))
      :add(nn.SpatialMaxPooling(2, 2)):add(nn.View(2, -1))
   check.equal(tostring(net), [[
nn.Sequential {
  [input -> (1) -> (2) -> (3) -> (4) -> (5) -> output]
  (1): nn.Linear(2 -> 3)
  (2): nn.ConcatTable {
    input
      |`-> (1): nn.Dropout(0.500000)
       `-> (2): nn.Linear(3 -> 1) without bias
       ... -> output
  }
  (3): nn.SpatialConvolution(1 -> 2, 3x4, 1,1, 1,2)
  (4): nn.SpatialMaxPooling(2x2, 2,2)
  (5): nn.View(2, -1)
}]])
end)

check.case('scripts can subclass and patch layers', function()
   require 'nn.Linear'
   local Doubled, parent = torch.class('nn.DoubledLinear', 'nn.Linear')
   function Doubled:updateOutput(input) return parent.updateOutput(self, input):mul(2) end
   local layer = nn.DoubledLinear(1, 1)
   layer:getParameters():fill(1)
   check.equal({layer:forward(torch.ones(1)), tostring(layer)}, {{4}, 'nn.DoubledLinear(1 -> 1)'})
   function nn.Module:count() return #self:listModules() end
   check.equal(network():count(), 5)
   check.equal(nn.Container():add(nil):size(), 0)
end)

check.case('a script may define a class before its file is loaded', function()
   torch.class('nn.Normalize', 'nn.Module').mine = true
   check.equal({nn.Sum():forward(torch.ones(3)), nn.Normalize().mine}, {{3}, true})
end)

check.case('nn.utils works on nested tensors', function()
   local source = {torch.ones(2), {torch.ones(1)}}
   local copy = nn.utils.recursiveCopy({}, source)
   check.equal((nn.utils.recursiveAdd(copy, 2, source)), {{3, 3}, {{3}}})
   check.equal((nn.utils.recursiveAdd(copy, source)), {{4, 4}, {{4}}})
   check.equal(nn.utils.recursiveFill(nn.utils.recursiveResizeAs(copy, {torch.ones(3)}), 7), {{7, 7, 7}})
   check.equal(nn.utils.addSingletonDimension(torch.ones(2), 2), {{1}, {1}})
   check.equal(nn.utils.contiguousView(nil, torch.Tensor{{1, 2}, {3, 4}}:t(), 4), {1, 3, 2, 4})
end)

check.case('StochasticGradient learns a line', function()
   local examples = {{torch.Tensor{0}, torch.Tensor{1}}, {torch.Tensor{1}, torch.Tensor{3}}}
   function examples:size() return #self end
   local trainer = nn.StochasticGradient(nn.Linear(1, 1), nn.MSECriterion())
   trainer.learningRate, trainer.maxIteration, trainer.verbose = 0.3, 60, false
   trainer:train(examples)
   check.near(trainer.module:getParameters(), {2, 1}, 1e-4)
end)
