local check, nngraph = require 'check', require 'nngraph'

local function named(name, layer)
   layer.name = name
   return layer
end

-- A cell with two inputs, a split, a node that two others read, and two outputs.
local function cell()
   local x, h = nn.Identity()(), nn.Identity()()
   local sum = nn.CAddTable(){named('fromState', nn.Linear(2, 4))(h), named('fromInput', nn.Linear(3, 4))(x)}
   local gate, value = nn.SplitTable(1)(nn.View(2, 2)(sum)):split(2)
   local state = nn.CMulTable(){nn.Sigmoid()(gate), nn.Tanh()(value)}
   return nn.gModule({x, h}, {named('read', nn.Linear(2, 1))(state), nn.CAddTable(){state, h}})
end

local function sample() return {torch.Tensor{1, -2, 0.5}, torch.Tensor{0.3, 0.7}} end
local function ones() return {torch.ones(1), torch.ones(2)} end

check.case("the layers come in Torch7's order", function()
   local names = {}
   for _, layer in ipairs(cell().modules) do names[#names + 1] = layer.name end
   check.equal(names, {'fromState', 'fromInput', 'read'})
end)

check.case('gradients agree with differences', function()
   local net = nn.Sequential():add(nn.ConcatTable():add(nn.Narrow(1, 1, 3)):add(nn.Narrow(1, 4, 2)))
      :add(cell()):add(nn.JoinTable(1))
   check.near(nn.Jacobian.testJacobian(net, torch.Tensor(5)), 0)
   check.near(nn.Jacobian.testJacobianParameters(net, torch.Tensor(5), net:getParameters()), 0)
end)

check.case('backwardUpdate moves the weights', function()
   local net = cell()
   local twin = net:clone()
   net:forward(sample())
   net:backwardUpdate(sample(), ones(), 0.1)
   twin:zeroGradParameters()
   twin:forward(sample())
   twin:backward(sample(), ones())
   twin:updateParameters(0.1)
   check.near(net:getParameters(), (twin:getParameters()))
end)

check.case('it survives a cast, a clearState and a save', function()
   local net, input = cell(), sample()
   local want = net:forward(input)[2]:totable()
   net:backward(input, ones())
   net = torch.deserialize(torch.serialize(net:float():clearState()))
   check.equal({net:type(), input[1]:type()}, {'torch.FloatTensor', 'torch.DoubleTensor'})
   check.near(net:forward{input[1]:float(), input[2]:float()}[2], want)
end)

check.case('replace reaches the nodes, also of a layer that is used twice', function()
   local x, tanh = -nn.Identity(), nn.Tanh()
   local net = nn.gModule({x}, {x - tanh - tanh})
   net:replace(function(layer) return layer == tanh and nn.MulConstant(3) or layer end)
   check.equal({net:forward(torch.ones(1))[1], #net:findModules('nn.MulConstant')}, {9, 2})
end)

check.case('criteria and nests are nodes', function()
   local x, y = nn.Identity()(), nn.Identity()()
   local net = nn.gModule({x, y}, {nngraph.nest{{nn.MSECriterion(){x, y}}, x}})
   local input = {torch.Tensor{3}, torch.Tensor{1}}
   check.equal(net:forward(input), {{{4}}, {3}})
   check.equal(net:backward(input, {{torch.Tensor{2}}, torch.Tensor{1}}), {{9}, {0}})
end)

check.case('mistakes are reported at their line', function()
   check.fails(function() nn.Tanh()(nn.Identity()) end, 'inputs[1] is an nn.Module')
   check.fails(function() nn.Tanh()({}) end, 'empty table')
   local x = nn.Identity()()
   check.fails(function() nn.CAddTable(){x, x} end, 'same input twice')
   check.fails(function()
      local input = nn.Identity()()
      nn.Tanh()(input)
      nn.gModule({input}, {nn.Sigmoid()(input)})
   end, 'does not connect')
   check.fails(function()
      local input = nn.Identity()()
      nn.gModule({input}, {(input:split(2))})
   end, '1 of split(2) outputs')
   check.fails(function() cell():forward{torch.ones(3)} end, 'Got 1 inputs instead of 2')
   check.raises(function() cell():forward{torch.ones(3), torch.ones(9)} end, 'declared on [nngraph/gmodule.lua]:11')
end)

check.case('a criterion may return more than its loss', function()
   check.equal(nn.ModuleFromCriterion(nn.ClassNLLCriterion()):forward{torch.Tensor{{-1, -2}}, torch.Tensor{2}}, {2})
end)

check.case('gradients that are tables are summed', function()
   local pair = nn.Identity()()
   local net = nn.gModule({pair}, {nn.CAddTable()(pair), nn.CSubTable()(pair)})
   local input = {torch.ones(1), torch.ones(1)}
   net:forward(input)
   check.equal(net:backward(input, {torch.Tensor{5}, torch.Tensor{2}}), {{7}, {3}})
   local nesting = require 'nngraph.nesting'
   check.equal({nesting.fillNested(nesting.cloneNested{input}, 4), input}, {{{{4}, {4}}}, {{1}, {1}}})
end)
