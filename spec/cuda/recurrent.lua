local check, cudnn = require 'check', require 'cudnn'
local KINDS = {'RNNReLU', 'RNNTanh', 'LSTM', 'BLSTM', 'GRU', 'BGRU'}

check.case('the gates lie in the order of cuDNN', function()
   local function sigmoid(x) return 1 / (1 + math.exp(-x)) end
   local x, h, c = 0.7, -0.4, 0.9
   local function step(layer)
      local w = layer:double().weight:copy(torch.range(1, layer.weight:size(1)):sin())
      layer.hiddenInput, layer.cellInput = torch.Tensor{{{h}}}, torch.Tensor{{{c}}}
      local gates = w:size(1) / 4
      return layer:forward(torch.Tensor{{{x}}}):sum(), function(i) return w[i] * x + w[2 * gates + i] end,
         function(i) return w[gates + i] * h + w[3 * gates + i] end
   end
   local output, direct, recurrent = step(cudnn.LSTM(1, 1, 1))
   local function gate(i) return direct(i) + recurrent(i) end
   check.near(output, sigmoid(gate(4)) * math.tanh(sigmoid(gate(2)) * c + sigmoid(gate(1)) * math.tanh(gate(3))))
   output, direct, recurrent = step(cudnn.GRU(1, 1, 1))
   local candidate = math.tanh(direct(3) + sigmoid(gate(1)) * recurrent(3))
   check.near(output, (1 - sigmoid(gate(2))) * candidate + sigmoid(gate(2)) * h)
end)

check.case('all the matrices come before all the biases', function()
   local layer, places = cudnn.BGRU(3, 2, 2), {}
   for _, part in ipairs{layer:weights(), layer:biases()} do
      for _, vectors in ipairs(part) do places[#places + 1] = vectors[1]:storageOffset() end
   end
   check.equal({places, layer.weight:size(1)}, {{1, 31, 61, 97, 133, 145, 157, 169}, 180})
end)

check.case('each kind has the slopes of its output and its last states', function()
   for i, kind in ipairs(KINDS) do
      torch.manualSeed(i)
      local layer, x = cudnn[kind](3, 2, 2, i % 2 == 0, 0.3):double(), torch.rand(4, 4, 3)
      local function states() return torch.rand(2 * layer.numDirections, 4, 2) end
      layer.hiddenInput, layer.gradHiddenOutput = states(), states()
      if kind:find('LSTM') then layer.cellInput, layer.gradCellOutput = states(), states() end
      local gradOutput = torch.rand(layer:forward(x):size())
      local function loss()
         torch.manualSeed(1)
         return layer:forward(x):dot(gradOutput) + layer.hiddenOutput:dot(layer.gradHiddenOutput)
            + (layer.cellInput and layer.cellOutput:dot(layer.gradCellOutput) or 0)
      end
      loss()
      local slopes = {[x] = layer:backward(x, gradOutput), [layer.weight] = layer.gradWeight}
      slopes[layer.hiddenInput] = layer.gradHiddenInput
      if layer.cellInput then slopes[layer.cellInput] = layer.gradCellInput end
      for varying, claimed in pairs(slopes) do
         local direction = torch.range(1, varying:nElement()):sin()
         varying:add(1e-6, direction)
         local ahead = loss()
         varying:add(-2e-6, direction)
         check.near(claimed:dot(direction), (ahead - loss()) / 2e-6, 1e-5, kind)
         varying:add(1e-6, direction)
      end
   end
end)

check.case('packed sequences give what each gives alone', function()
   for _, kind in ipairs(KINDS) do
      local layer, x, lengths = cudnn[kind](3, 2, 2):double(), torch.rand(4, 3, 3), {4, 2, 1}
      local packed = layer:packPaddedSequence(x, lengths)
      local output, found = layer:padPackedSequence{layer:forward(packed), packed[2]}
      local last = layer.hiddenOutput:clone()
      local gradInput = layer:padPackedSequence{layer:backward(packed, layer.output), packed[2]}
      check.equal({packed[2], found}, {{3, 2, 1, 1}, lengths})
      for i, length in ipairs(lengths) do
         local alone = {{1, length}, {i}}
         check.near({layer:forward(x[alone]), layer.hiddenOutput}, {output[alone], last:narrow(2, i, 1)})
         check.near(layer:backward(x[alone], layer.output), gradInput[alone])
      end
   end
end)

check.case('remembered states carry a sequence on, in a copy too', function()
   local layer, x = cudnn.LSTM(2, 3, 2, false, 0, true), torch.FloatTensor(4, 1, 2):uniform()
   local whole = layer:forward(x):clone()
   layer:resetStates()
   layer:forward(x:narrow(1, 1, 3))
   check.near(layer:clone():forward(x:narrow(1, 4, 1))[1], whole[4])
end)

check.case('the input may skip the first matrices', function()
   local layer = cudnn.RNNReLU(1, 1, 1)
   layer.inputMode = 'CUDNN_SKIP_INPUT'
   layer:reset()
   layer.weight:copy(torch.Tensor{2, 0.25, 0.25})
   check.equal({layer(torch.FloatTensor{{{1}}, {{2}}}, torch.FloatTensor{{{0}}, {{1}}})},
      {{{{1.5}}, {{5.5}}}, {{{2}}, {{1}}}})
end)

check.case('wrong sizes are errors', function()
   local layer = cudnn.GRU(2, 3, 1)
   check.fails(function() layer:forward(torch.FloatTensor(4, 1, 3)) end, 'cudnn.GRU: size mismatch: the steps have 3')
   check.fails(function() layer:forward{torch.FloatTensor(3, 2), {1, 2}} end, 'must not rise')
   layer.hiddenInput = torch.FloatTensor(1, 2, 3)
   check.fails(function() layer:forward(torch.FloatTensor(4, 1, 2)) end, 'hiddenInput is 1x2x3, but 1x1x3 is expected')
   layer.hiddenInput, layer.numLayers = nil, 2
   check.fails(function() layer:forward(torch.FloatTensor(4, 1, 2)) end, 'the weight has 63 elements')
end)

check.case("cudnn's layers for volumes", function()
   local x = torch.Tensor{0, 1, 0, 1}:view(1, 2, 2, 1, 1)
   check.near(cudnn.VolumetricSoftMax():forward(x):view(4), {0.5, 0.5, 0.5, 0.5})
   check.near(cudnn.VolumetricCrossEntropyCriterion():forward(x, torch.Tensor{1, 2}:view(1, 2, 1, 1)), math.log(2))
   check.equal(cudnn.VolumetricAveragePooling(2, 1, 1, 2, 1, 1, 1):forward(x):view(4), {0, 0.5, 0, 0.5})
   for _, layer in ipairs{cudnn.VolumetricLogSoftMax(), cudnn.VolumetricAveragePooling(2, 2, 2, 1, 1, 1, 1, 1, 0)} do
      check.near(nn.Jacobian.testJacobian(layer, torch.Tensor(2, 2, 2, 3)), 0)
   end
end)
