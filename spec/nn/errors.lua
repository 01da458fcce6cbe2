local check = require 'check'
require 'nn'
local ones = torch.ones

check.case('a shape error names the layer, and its place in each container', function()
   local net = nn.Sequential():add(nn.Linear(2, 3))
      :add(nn.ConcatTable():add(nn.Tanh()):add(nn.Tanh()):add(nn.Linear(4, 1)))
   local message = check.fails(function() net:forward(ones(2)) end)
   check.equal(message:match(':%d+: (.*)'), [[
nn.Linear: size mismatch: input is 3, but 4 features are expected
In 2 module of nn.Sequential:
In 3 module of nn.ConcatTable:
nn.Linear]])
end)

check.case('an error in the backward pass is placed too', function()
   local net = nn.Sequential():add(nn.Tanh()):add(nn.Linear(2, 3))
   net:forward(ones(2))
   check.fails(function() net:backward(ones(2), ones(4)) end, 'nn.Linear: size mismatch: gradOutput', 'In 2 module')
end)

check.case("errors from a script's own layers keep their line and their value", function()
   local layer, token = nn.Identity(), {}
   local net = nn.Sequential():add(layer)
   check.fails(function()
      layer.updateOutput = function() error('mine') end
      net:forward(ones(1))
   end, 'mine\nIn 1 module of nn.Sequential:\nnn.Identity')
   layer.updateOutput = function() error(token) end
   check.equal(select(2, pcall(net.forward, net)) == token, true)
end)

check.case('nothing catches an error, so its traceback has the function that failed', function()
   local layer = nn.Identity()
   local function culprit() return #nil end
   function layer.updateOutput() return culprit() + 1 end
   local net = nn.Sequential():add(nn.Sequential():add(layer))
   check.contains(select(2, xpcall(net.forward, debug.traceback, net, ones(1))), 'culprit', 'In 1 module')
end)

check.case('an error that a layer catches is left as it is, and one that passes through is placed once', function()
   local layer, linear = nn.Identity(), nn.Linear(2, 2)
   function layer.updateOutput() return select(2, pcall(error, 'expected', 0)) end
   check.equal(nn.Sequential():add(layer):forward(), 'expected')
   local net = nn.Sequential():add(linear)
   local message = check.fails(function() net:accUpdateGradParameters(ones(2), ones(3), 1) end, 'nn.Linear: size')
   check.equal({select(2, message:gsub('In 1 module', '')), linear.gradWeight:sum()}, {1, 0})
end)

check.case('a bad input is an error that starts with the layer', function()
   for _, case in ipairs{
      {nn.Linear(2, 2), ones(2):float(), 'input is a torch.FloatTensor, but the layer works on torch.DoubleTensor'},
      {nn.Tanh(), {}, 'input must be a tensor, not table'},
      {nn.LookupTable(3, 2), torch.Tensor{4}, 'index out of range'},
      {nn.SpatialConvolution(3, 2, 1, 1), ones(2, 4, 4), 'size mismatch: input is 2x4x4, but 3 planes'},
      {nn.SpatialMaxPooling(2, 2, 0, 0), ones(2, 4, 4), 'stride is 0'},
      {nn.SpatialUpSamplingNearest(1e15), ones(1, 2, 2), 'size mismatch: cannot turn 2 elements'},
      {nn.SpatialBatchNormalization(2), ones(2, 4, 4), 'input is 2x4x4, but a 4D tensor'},
      {nn.VolumetricMaxPooling(3, 2, 2), ones(1, 2, 4, 4), 'size mismatch: input is 1x2x4x4, too small'},
      {nn.View(5), ones(2, 3), 'size mismatch: input is 2x3, and cannot become 5'},
      {nn.Narrow(1, 3, 2), ones(3), 'torch.DoubleTensor:narrow'},
      {nn.Select(3, 1), ones(3), 'input is 3, and has no dimension 3'},
      {nn.CMul(4), ones(2, 3), 'size mismatch: input is 2x3'},
      {nn.CAddTable(), {ones(2), ones(3)}, 'size mismatch: entry 2 is 3, but entry 1 is 2'},
      {nn.CAddTable(), ones(2), 'input must be a table'},
      {nn.JoinTable(1), {ones(2, 2), ones(2, 3)}, 'size mismatch: piece 2 is 2x3'},
      {nn.MM(), {ones(2, 3), ones(2, 3)}, 'size mismatch: cannot multiply 2x3 by 2x3'},
      {nn.SelectTable(3), {ones(1)}, 'the input has no entry 3'},
   } do
      check.fails(function() case[1]:forward(case[2]) end, torch.type(case[1]) .. ': ' .. case[3])
   end
end)

check.case('a bad target is an error that starts with the criterion', function()
   check.fails(function() nn.CrossEntropyCriterion():forward(ones(3), 0) end,
      'nn.CrossEntropyCriterion: target 1 is 0, but the classes are 1 to 3')
   check.fails(function() nn.MSECriterion():forward(ones(3), ones(2)) end, 'nn.MSECriterion: size mismatch: target')
   check.fails(function() nn.MSECriterion():forward(ones(3)) end, 'target must be a tensor, not nil')
end)

check.case('a bad setting is an error', function()
   check.fails(function() nn.Linear(3) end, 'nn.Linear: the sizes must be numbers')
   check.fails(function() nn.Dropout(1) end, 'nn.Dropout: p is 1')
   check.fails(function() nn.View(-1, -1) end, 'but for one that may be -1')
   check.fails(function() nn.Sequential():add(nil) end, 'a module is expected, not nil')
   check.raises(function() nn.Linear(2 ^ 30, 2 ^ 30) end)
   local layer = nn.SpatialConvolution(1, 1, 1, 1)
   layer.kW = 'wide'
   check.fails(function() layer:forward(ones(1, 1, 1)) end, 'nn.SpatialConvolution: invalid arguments', 'kW: number')
end)

check.case('a container that holds itself is an error', function()
   local net = nn.Sequential()
   check.raises(function() net:add(net):forward(ones(1)) end, 'stack overflow')
end)
