local check, param = require 'check', require 'param'

local function gated()
   local net = param.Net()
   net:add{type = 'Input', name = 'data', params = {w = 2}}
   net:add{type = 'InnerProduct', name = 'fc', inputs = 'data', params = '0=2 2=4',
      weights = {torch.Tensor{1, 2, 3, 4}}}
   net:add{type = 'Input', name = 'gate'}
   net:add{type = 'BinaryOp', name = 'out', inputs = {'fc', 'gate'}, params = {op_type = 2}}
   return net
end

check.case('run takes a tensor, a list or a table by name, and gives FloatTensors of three dimensions', function()
   local net, x, gate = gated(), torch.DoubleTensor{1, 1}, torch.ByteTensor{2, 0}
   check.equal(net:run{data = x, gate = gate}, {out = torch.FloatTensor{{{6, 0}}}})
   check.equal(net:run({x, gate}, {'fc', 'out'}).fc, torch.FloatTensor{{{3, 7}}})
   check.equal(net:run{fc = net:run({data = x}, 'fc').fc, gate = gate}.out, torch.FloatTensor{{{6, 0}}})
   check.fails(function() net:run(x) end, 'the net has 2 inputs')
   check.fails(function() net:run{data = x} end, "nothing is given for the input 'gate'")
   check.fails(function() net:run{data = x, gate = 1} end, 'input "gate": a tensor is expected')
   check.equal(net:keep(nil, 'fc'):run(x).fc, torch.FloatTensor{{{3, 7}}})
   net:layer('fc').weights[1]:mul(2)
   check.equal(net:run(x).fc, torch.FloatTensor{{{6, 14}}})
   check.fails(function() net:run(torch.ones(3)) end, "layer 'fc': its weights are for 2 inputs, but its input is 3")
end)

check.case('a script registers a type of layer', function()
   local net = param.loadString('7767517\n3 4\nInput in 0 1 a\nHalves h 1 2 a b c 0=10\nBinaryOp m 2 1 b c d 0=1\n')
   local x = torch.FloatTensor{1, 2, 4, 8}
   check.fails(function() net:run(x) end, "layer 'h'", 'the type Halves')
   net:register('Halves', function(layer, input) return unpack(input:mul(layer.params[0]):chunk(2)) end)
   check.equal(net:clone():run(x).d, torch.FloatTensor{{{-30, -60}}})
   check.equal(x, torch.FloatTensor{1, 2, 4, 8})
   check.equal(net:check(), {})
   check.fails(function() net:register('Halves', function(_, input) return input end):run(x) end,
      '1 tensor for 2 outputs')
   check.fails(function() net:register('Halves', function() return 1, 2 end):run(x) end, 'a number value, not a tensor')
   check.raises(function() net:register('Halves', function() error('mine') end):run(x) end, 'mine')
   net:register('Halves', function(_, input)
      net:remove('m', 'b')
      return input, input
   end)
   check.equal(net:run(x).d, torch.FloatTensor(1, 1, 4):zero(), 'an edit waits for the next run')
end)

check.case('shapes and counts', function()
   local net = param.loadString('7767517\n3 3\nInput in 0 1 a\nConvolution c 1 1 a b 0=4 1=3 6=108\nMine m 1 1 b c\n')
   check.equal(net:shapes(), {a = {3, -1, -1}, b = {4, -1, -1}})
   check.equal(net:counts()[2], {weights = 108})
   for _, sizes in ipairs{'3x5x4', {3, 5, 4}, torch.LongStorage{3, 5, 4}, {a = '3X5X4'}, {{3, 5, 4}}} do
      check.equal(net:shapes(sizes).b, {4, 3, 2})
      check.equal(net:counts(sizes)[2], {weights = 108, multiplyAdds = 648})
   end
   check.fails(function() net:shapes('3 by 4') end, "sizes such as '3x224x224'")
   check.fails(function() net:shapes{z = '3'} end, "no blob is called 'z'")
end)
