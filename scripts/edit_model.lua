-- Prepares an ncnn model for shipping. It drops the layers that do nothing at inference, folds each ReLU into the
-- layer before it where ncnn allows, and can cut the model short and halve its weights. The result is checked.
--
--    wick scripts/edit_model.lua in.param out.param [-weights in.bin -saveWeights out.bin] [-output blob] [-fp16]
local param = require 'param'

local cmd = torch.CmdLine()
cmd:text('Prepares an ncnn model for shipping.')
cmd:argument('-from', 'the graph to read')
cmd:argument('-to', 'the graph to write')
cmd:option('-weights', '', 'the weight file to read')
cmd:option('-saveWeights', '', 'the weight file to write')
cmd:option('-output', '', 'a blob at which to cut off the rest of the model')
cmd:option('-fp16', false, 'store the weights as halves')
local options = cmd:parse(arg or {})

local function given(option) return option ~= '' and option or nil end

local net = param.load(options.from, given(options.weights))
local layersBefore = #net.layers
if given(options.output) then net:keep(nil, options.output) end

-- Removes a layer with one input and one output. Applications ask for an output by name, so that name stays.
local function bypass(layer)
   local input, output = layer.inputs[1], layer.outputs[1]
   local isOutput, writer = #net:consumers(output) == 0, net:producer(input)
   if isOutput and (writer.type == 'Input' or writer.type == 'Split') then return end
   net:remove(layer)
   if isOutput then net:rename(input, output) end
end

for _, dropout in ipairs(net:find('Dropout')) do
   if dropout.params:get('scale', 1) == 1 then bypass(dropout) end
end

local ACTIVATES = {Convolution = true, ConvolutionDepthWise = true, Deconvolution = true, InnerProduct = true}
local NONE, RELU, LEAKY_RELU = 0, 1, 2
for _, relu in ipairs(net:find('ReLU')) do
   local before, slope = net:producer(relu.inputs[1]), relu.params:get('slope', 0)
   if before and ACTIVATES[before.type] and before.params:get('activation_type', NONE) == NONE then
      before.params.activation_type = slope == 0 and RELU or LEAKY_RELU
      before.params.activation_params = slope ~= 0 and {slope} or nil
      bypass(relu)
   end
end

if options.fp16 then net:convert('fp16') end
net:save(options.to, given(options.saveWeights))

local problems = param.load(options.to, given(options.saveWeights)):check()
for _, problem in ipairs(problems) do print(tostring(problem)) end
print(('%d layers became %d, with %d problems'):format(layersBefore, #net.layers, #problems))
