local check = require 'check'
local param = require 'param'

local function model()
   local net = param.Net()
   net:add{type = 'Input', name = 'in', outputs = 'data'}
   net:add{type = 'InnerProduct', name = 'fc', inputs = 'data',
      params = {num_output = 2, bias_term = 1, weight_data_size = 4},
      weights = {torch.Tensor{{1, 2}, {3, 4}}:t(), torch.Tensor{5, 6}}}
   net:add{type = 'ReLU', name = 'relu', inputs = 'fc', outputs = 'out'}
   return net
end

local function reloaded(net, name)
   local graph, weights = check.temp(name or 'm.param'), check.temp('m.bin')
   net:save(graph, weights)
   return param.load(graph, weights)
end

local function names(layers)
   local list = {}
   for i, layer in ipairs(layers) do list[i] = layer.name end
   return table.concat(list, ' ')
end

check.case('a model survives both formats', function()
   local net = reloaded(model())
   local fc = net.layers[2]
   check.equal({fc.type, fc.name, fc.line, fc.inputs, fc.outputs, fc.params.num_output},
      {'InnerProduct', 'fc', 4, {'data'}, {'fc'}, 2})
   check.equal(fc:weightInfo(),
      {{name = 'weight', size = 4, encoding = 'fp32'}, {name = 'bias', size = 2, encoding = 'raw'}})
   check.equal(fc.weights, {{1, 3, 2, 4}, {5, 6}})
   check.equal(torch.type(fc.weights[1]), 'torch.FloatTensor')
   check.equal({net:inputs(), net:outputs(), net:blobs(), net:check()}, {{'data'}, {'out'}, {'data', 'fc', 'out'}, {}})

   local binary = reloaded(net, 'm.param.bin')
   check.equal(check.contents(check.temp('m.param.bin')), net:binary())
   check.equal({names(binary.layers), binary.layers[2].weights[2]}, {'Input_0 InnerProduct_1 ReLU_2', {5, 6}})
   check.equal(param.loadString(net:text()).layers[2].weights, {})
   check.contains(tostring(net), '3 layers, 3 blobs, 6 weights', 'num_output=2')
   check.contains(net:dot(), 'layer1 -> layer2 [label="fc"]')
end)

check.case('finding', function()
   local net = model()
   check.equal(rawequal(net:layer('fc'), net.layers[2]), true)
   check.equal(net:layer('none'), nil)
   check.equal({names(net:find('ReLU')), names(net:find('fc')), names(net:find('none'))}, {'relu', 'fc', ''})
   check.equal(names(net:find(function(layer) return layer.params.num_output == 2 end)), 'fc')
   check.equal({net:producer('out').name, names(net:consumers('data'))}, {'relu', 'fc'})
   check.raises(function() net:find(function() error('mine') end) end, 'mine')
end)

check.case('plain assignments are saved', function()
   local net = reloaded(model():convert('fp16'))
   local fc, relu = net.layers[2], net.layers[3]
   fc.name, fc.outputs[1], relu.inputs = 'dense', 'x', {'x'}
   relu.type = 'Clip'
   relu.params.max = 6
   fc.weights[1]:mul(2)
   fc.weights[2] = torch.Tensor{7, 8}
   local back = reloaded(net)
   check.equal({back:check(), back:blobs(), back:layer('dense').weights},
      {{}, {'data', 'x', 'out'}, {{2, 6, 4, 8}, {7, 8}}})
   check.equal(tostring(back.layers[3]), 'Clip relu (x -> out) max=6.0')

   fc.weights[1] = torch.ones(4)
   fc.weights[1][4] = 9
   fc.params.bias_term = 0
   check.contains(net:check()[1].message, 'it has 2 weight tensors, but its parameters call for 1')
   table.remove(fc.weights)
   table.remove(net.layers, 3)
   back = reloaded(net)
   check.equal({#back.layers, back.layers[2]:weightInfo()[1].encoding, back.layers[2].weights},
      {2, 'fp16', {{1, 1, 1, 9}}})
end)

check.case('the list of layers takes tables, and copies of the layers of another net', function()
   local net, other = model(), model()
   table.insert(net.layers, {type = 'TanH', name = 't', inputs = 'data', outputs = 'side'})
   check.contains(tostring(net:check()[1]), 'no Split')
   check.equal(names(net:tidy().layers), 'in split_data fc relu t')
   other.layers = {other.layers[1], net:layer('fc')}
   other.layers[2].inputs[1] = 'data'
   other.layers[2].weights[2]:zero()
   check.equal({other:check(), net:check(), net:layer('fc').weights[2]}, {{}, {}, {5, 6}})
end)

check.case('lists that were fetched earlier follow an edit', function()
   local net = model()
   local layers, inputs = net.layers, net:layer('relu').inputs
   local tanh = net:insertAfter('fc', {type = 'TanH'})
   check.equal({names(layers), inputs}, {'in fc tanh relu', {'tanh'}})
   net:remove(tanh):rename('fc', 'hidden')
   check.equal({names(layers), inputs}, {'in fc relu', {'hidden'}})
end)

check.case('weights follow their layers', function()
   local net = reloaded(model())
   local copy = net:clone()
   local bias = param.Layer{type = 'Bias', params = '0=2', weights = {torch.zeros(2)}}
   net:insertBefore('fc', bias)
   bias.weights[1]:fill(3)
   check.equal(reloaded(net):layer('bias').weights, {{3, 3}})
   net:replace({'fc', 'relu'},
      {{type = 'Sigmoid'}, {type = 'PReLU', params = {num_slope = 1}, weights = {torch.ones(1)}}})
   check.equal({names(net.layers), net:outputs()}, {'in bias sigmoid prelu', {'out'}})
   check.equal(reloaded(net:keep('sigmoid')).layers[2].weights, {{1}})
   check.equal(#check.contents(check.temp('m.bin')), 4)
   check.equal(names(copy:keep(nil, {'fc'}).layers), 'in fc')
end)

check.case('problems have fields, and print', function()
   local problems = param.loadString('7767517\n3 2\nInput in 0 1 a\nShape s 1 1 a b\n'):check()
   check.equal({#problems, problems[1].severity, problems[1].line, problems[1].layer}, {2, 'error', 2})
   check.equal({problems[2].severity, problems[2].line, problems[2].layer}, {'error', 4, 's'})
   check.equal(tostring(problems[2]), "line 4: error: layer 's': " .. problems[2].message)
end)

check.case('mistakes are errors, and change nothing', function()
   local net = reloaded(model())
   local before, fc = net:text(), net:layer('fc')
   check.fails(function() fc.nmae = 'x' end, 'no field "nmae"')
   check.fails(function() fc.name = 'a b' end, 'blank')
   check.fails(function() fc.weights = {1} end, 'not a tensor')
   check.fails(function() net.layer = {} end, 'only net.layers')
   check.fails(function() net:remove('none') end, 'no layer is called "none"')
   check.fails(function() net:insertAfter('none', {type = 'ReLU'}) end, 'no layer or blob')
   check.fails(function() net:insertAfter(fc, {type = 'Bias', params = '0=2'}) end, 'call for 1: bias of 2')
   check.fails(function() net:add{type = 'ReLU', input = 'fc'} end, 'no field "input"')
   check.fails(function() net:add(fc) end, 'in the net already')
   check.fails(function() param.load(check.temp('none.param')) end, 'none.param')
   check.fails(function() param.load(check.temp('m.bin')) end, 'm.bin: not an ncnn graph', 'weight file')
   check.fails(function() param.loadString(before, 'abcd') end, "layer 'fc'", 'missing')
   check.equal(net:text(), before)
   net.layers[2] = nil
   check.fails(function() net:text() end, 'no holes')
   net.layers[2] = net.layers[1]
   check.fails(function() net:text() end, 'twice')
end)
