local check, loadcaffe = require 'check', require 'loadcaffe'

local FOLDER = '../core/caffe/testdata/'

-- Returns a model for evaluation, and what was printed.
local function load(name, backend, prototxt)
   local printed, print, model = '', print, FOLDER .. name .. '.caffemodel'
   _G.print = function(line) printed = printed .. line .. '\n' end
   local ok, net = pcall(loadcaffe.load, FOLDER .. (prototxt or name) .. '.prototxt', model, backend)
   _G.print = print
   assert(ok, net)
   net:evaluate()
   return net, printed
end

local function layersOf(net)
   local list = {}
   for i, layer in ipairs(net.modules) do list[i] = layer.name .. ' ' .. torch.type(layer) end
   return table.concat(list, ', ')
end

-- By hand: the convolution and ReLU give 8.5 14.5 8.5 and 1.5 1.5 0; the LRN divides by about 2^0.75.
local ROW, LOGITS = torch.Tensor{{{1, 2, 3}, {0, 0, 0}}}, {0.8599, 1.1188}

check.case('the older format gives the layers, names and positions of the original', function()
   local net, printed = load('old', nil, 'a file that is not needed')
   check.equal(layersOf(net), 'conv nn.SpatialConvolution, relu nn.ReLU, norm nn.SpatialCrossMapLRN, '
      .. 'pool nn.SpatialMaxPooling, torch_view nn.View, fc nn.Linear, drop nn.Dropout, loss nn.SoftMax')
   check.contains(printed, 'Successfully loaded', 'conv: 2 1 3 1\n', 'fc: 1 1 4 2\n', "'accuracy' (Accuracy)")
   check.equal({net:get(3).alpha, net:get(7).p, net:get(4).ceil_mode}, {0.0001, 0.3, true})
   check.near(net:forward(ROW):sum(), 1)
   check.near(net:get(6).output, LOGITS, 1e-3)
end)

check.case('the cudnn backend', function()
   local net = load('old', 'cudnn')
   check.contains(layersOf(net), 'conv cudnn.SpatialConvolution, relu cudnn.ReLU', 'loss cudnn.SoftMax')
   net:forward(ROW:cuda())
   check.near(net:get(6).output, LOGITS, 1e-3)
   check.fails(function() loadcaffe.load('a', 'b', 'ccn2') end, "not 'ccn2'")
end)

check.case('settings that the original ignores are followed', function()
   local net, printed = load('new')
   local x = torch.range(1, 18):view(2, 3, 3)
   check.near(net:forward(x), {10, -8.5, 101.5})
   check.near(net:forward(x:repeatTensor(2, 1, 1, 1))[2], {10, -8.5, 101.5})
   check.contains(printed, "'prob' (Softmax) is left out")
end)

check.case('a file of weights alone takes its layers from the prototxt', function()
   check.near(load('stripped', 'nn', 'old'):forward(ROW), load('old'):forward(ROW))
   check.raises(function() load('stripped', 'nn', 'new') end, "the weights of the layer 'conv'", '2x1x1x3')
   check.raises(function() load('stripped', 'nn', 'none') end, 'has no settings', 'none.prototxt')
   check.fails(function() loadcaffe.load('a', 'none.caffemodel') end, 'loadcaffe: cannot open none.caffemodel')
end)

check.case('a layer that cannot be converted is named, and gives no result', function()
   local net, printed = load('branched')
   check.contains(printed, "'side' (Sigmoid) cannot be converted: its input", "'sum?' (Eltwise) cannot be converted")
   check.near(net:get(1):forward(torch.ones(1)), {math.tanh(1)})
   check.raises(function() net:clone():forward(torch.ones(1)) end, "'side' (Sigmoid) cannot be converted")
end)
