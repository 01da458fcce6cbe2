-- cudnn.RNN and its kin: stacks of recurrent layers, in one direction or both, with all their weights in one vector.
--
-- That vector is laid out as cuDNN does it. Each direction of each layer, in turn, has its matrices for the input and
-- then those for the hidden state, one for each gate. After all the matrices come the biases, in the same order.
local cells = require 'cudnn.cells'
local kit = getmetatable(require 'nn').kit
local RNN = {linearLayers = {}}
for name, mode in pairs(cells.MODES) do RNN.linearLayers[name] = 2 * mode.gates end

local function modeOf(self)
   return cells.MODES[self.mode] or kit.fail(self, 'there is no mode %s', tostring(self.mode))
end

local function directionsOf(self) return self.bidirectional == 'CUDNN_BIDIRECTIONAL' and 2 or 1 end

-- Returns for each direction of each layer the width of its input, or 0 if that is added to the gates as it is.
local function widthsOf(self)
   local widths, directions = {}, directionsOf(self)
   for i = 1, self.numLayers * directions do
      widths[i] = i > directions and directions * self.hiddenSize or self.inputMode == 'CUDNN_SKIP_INPUT' and 0
         or self.inputSize
   end
   return widths
end

local function countOf(self)
   local count = 0
   for _, width in ipairs(widthsOf(self)) do
      count = count + modeOf(self).gates * self.hiddenSize * (width + self.hiddenSize + 2)
   end
   return count
end

-- Returns views of a weight or its gradient: {input, hidden, inputBias, hiddenBias} for each direction of each layer.
local function partsOf(self, vector)
   if vector:nElement() ~= countOf(self) then
      kit.fail(self, 'size mismatch: the weight has %d elements, but these settings need %d', vector:nElement(),
         countOf(self))
   end
   local parts, height, first = {}, modeOf(self).gates * self.hiddenSize, 1
   local function take(width)
      first = first + height * width
      return vector:narrow(1, first - height * width, height * width)
   end
   for i, width in ipairs(widthsOf(self)) do
      parts[i] = {input = width > 0 and take(width):view(height, width) or nil}
      parts[i].hidden = take(self.hiddenSize):view(height, self.hiddenSize)
   end
   for _, part in ipairs(parts) do
      part.inputBias = take(1)
      part.hiddenBias = take(1)
   end
   return parts
end

local function start(self, mode, directions, inputSize, hiddenSize, numLayers, batchFirst, dropout, rememberStates)
   nn.Module.__init(self)
   self.inputSize = kit.expectNumber(self, 'inputSize', inputSize)
   self.hiddenSize = kit.expectNumber(self, 'hiddenSize', hiddenSize)
   self.numLayers = kit.expectNumber(self, 'numLayers', numLayers)
   self.mode, self.inputMode, self.numDirections = mode, 'CUDNN_LINEAR_INPUT', directions
   self.bidirectional = directions == 2 and 'CUDNN_BIDIRECTIONAL' or 'CUDNN_UNIDIRECTIONAL'
   self.batchFirst, self.dropout, self.rememberStates = batchFirst or false, dropout or 0, rememberStates or false
   self.train, self._type = true, 'torch.FloatTensor'
   for field in ([[output gradInput weight gradWeight reserve hiddenOutput cellOutput gradHiddenInput
      gradCellInput]]):gmatch('%a+') do
      self[field] = torch.FloatTensor()
   end
   -- A GPU needs these to run a save.
   self.datatype, self.seed, self.seqLength, self.miniBatch = 'CUDNN_DATA_FLOAT', 0x01234567, 1, 1
   self:reset()
end

--- Sizes the weight for the present settings, and draws it uniformly within a bound of 0.
function RNN:reset(bound)
   bound = bound or 1 / math.sqrt(self.hiddenSize)
   self.weight:resize(countOf(self)):uniform(-bound, bound)
   self.gradWeight:resizeAs(self.weight):zero()
end

local function byGate(self, first, second)
   local layers, gates = {}, modeOf(self).gates
   for i, part in ipairs(partsOf(self, self.weight)) do
      layers[i] = {}
      for gate = 1, gates do
         layers[i][gate] = part[first] and part[first]:view(gates, -1)[gate] or self.weight.new()
         layers[i][gates + gate] = part[second]:view(gates, -1)[gate]
      end
   end
   return layers
end

--- Returns, for each direction of each layer, a list of its matrices as vectors. Those for the input come first. An
--- LSTM's gates are input, forget, candidate and output, and a GRU's reset, update and candidate.
function RNN:weights() return byGate(self, 'input', 'hidden') end

--- Is weights, for the biases.
function RNN:biases() return byGate(self, 'inputBias', 'hiddenBias') end

--- Forgets the states, so that the next sequence starts from zeros.
function RNN:resetStates()
   self.hiddenInput, self.cellInput, self.gradHiddenOutput, self.gradCellOutput = nil, nil, nil, nil
   nn.utils.clear(self, 'hiddenOutput', 'cellOutput')
end

--- Returns {rows, counts} for padded sequences whose lengths do not rise: their steps end to end, and how many
--- sequences have each.
function RNN:packPaddedSequence(input, lengths, batchFirst)
   input = batchFirst and input:transpose(1, 2) or input
   local steps, counts, count = {}, {}, #lengths
   if count ~= input:size(2) then kit.fail(self, 'there are %d lengths, for %d sequences', count, input:size(2)) end
   for i = 2, count do
      if lengths[i] > lengths[i - 1] then kit.fail(self, 'the lengths must be sorted in decreasing order') end
   end
   for step = 1, lengths[1] do
      while lengths[count] < step do count = count - 1 end
      steps[step], counts[step] = input[step]:narrow(1, 1, count), count
   end
   return {torch.cat(steps, 1), counts}
end

--- Is the inverse of packPaddedSequence: returns the sequences, padded with zeros, and their lengths.
function RNN:padPackedSequence(packed, batchFirst) -- luacheck: ignore self
   local rows, counts = unpack(packed)
   local padded = rows.new(#counts, counts[1], unpack(rows:size():totable(), 2)):zero()
   local lengths, first = {}, 1
   for step, count in ipairs(counts) do
      padded[step]:narrow(1, 1, count):copy(rows:narrow(1, first, count))
      for i = 1, count do lengths[i] = step end
      first = first + count
   end
   return batchFirst and padded:transpose(1, 2) or padded, lengths
end

local function timeFirst(self, sequences) return self.batchFirst and sequences:transpose(1, 2) or sequences end

-- Returns an input packed, and the number of sequences that have each step.
local function packed(self, input)
   local rows, counts
   if type(input) == 'table' then
      rows, counts = kit.expectDims(self, input[1], 2, 2), kit.expectList(self, input[2])
   else
      local sequences = timeFirst(self, kit.expectDims(self, input, 3, 3))
      rows, counts = kit.viewed(sequences, -1, input:size(3)), {}
      for step = 1, sequences:size(1) do counts[step] = sequences:size(2) end
   end
   local total = 0
   for step, count in ipairs(counts) do total = total + (count <= (counts[step - 1] or count) and count or 0 / 0) end
   if total ~= rows:size(1) then
      kit.fail(self, 'the counts of a packed input must not rise, and must add up to its rows')
   end
   if rows:size(2) ~= self.inputSize then
      kit.fail(self, 'size mismatch: the steps have %d features, but %d are expected', rows:size(2), self.inputSize)
   end
   return rows, counts
end

-- Copies packed rows to a field, in the layout of the input.
local function unpacked(self, field, rows, input)
   local result = kit.result(self, field, rows)
   if type(input) == 'table' then return kit.assign(result, rows) end
   timeFirst(self, result:resize(input:size(1), input:size(2), rows:size(2))):copy(rows)
   return result
end

-- Makes the field target a copy of the states in the field source, or zeros if there are none.
local function startFrom(self, target, source, rows, count)
   local size = torch.LongStorage{self.numLayers * directionsOf(self), count, self.hiddenSize}
   local states, given = kit.result(self, target, rows):resize(size), self[source]
   if given and not kit.expectTensor(self, given, source):isSize(size) then
      kit.fail(self, 'size mismatch: %s is %s, but %s is expected', source, kit.shape(given), kit.shape(states))
   end
   return given and states:copy(given) or states:zero()
end

function RNN:updateOutput(input)
   local rows, counts = packed(self, input)
   if self.rememberStates then
      local last = self.hiddenOutput
      local fits = last and last:dim() == 3 and last:size(2) == counts[1]
      self.hiddenInput, self.cellInput = fits and last:clone() or nil, fits and self.cellOutput:clone() or nil
   end
   local states = startFrom(self, 'hiddenOutput', 'hiddenInput', rows, counts[1])
   local cellStates = startFrom(self, 'cellOutput', 'cellInput', rows, counts[1])
   local mode, weights, directions, runs = modeOf(self), partsOf(self, self.weight), directionsOf(self), {}
   local kept = self.train and 1 - (self.dropout or 0) or 1
   for first = 1, #weights, directions do
      local mask = first > 1 and kept < 1 and rows.new(rows:size()):bernoulli(kept):div(kept > 0 and kept or 1) or nil
      rows = mask and torch.cmul(rows, mask) or rows
      for i = first, first + directions - 1 do
         runs[i] = cells.forward(mode, weights[i], rows, counts, i > first, states[i], cellStates[i])
      end
      runs[first].mask = mask
      rows = directions == 1 and runs[first].output or torch.cat(runs[first].output, runs[first + 1].output, 2)
   end
   if self.mode ~= 'CUDNN_LSTM' then cellStates:zero() end
   self.runs, self.seqLength, self.miniBatch = runs, #counts, counts[1]
   return unpacked(self, 'output', rows, input)
end

function RNN:updateGradInput(input, gradOutput)
   local rows, counts = packed(self, input)
   local runs = self.runs or kit.fail(self, 'backward needs a forward pass first')
   if not kit.expectTensor(self, gradOutput, 'gradOutput'):isSameSizeAs(self.output) then
      kit.fail(self, 'size mismatch: gradOutput is %s, but output %s', kit.shape(gradOutput), kit.shape(self.output))
   end
   local ofStates = startFrom(self, 'gradHiddenInput', 'gradHiddenOutput', rows, counts[1])
   local ofCells = startFrom(self, 'gradCellInput', 'gradCellOutput', rows, counts[1])
   local mode, weights, directions = modeOf(self), partsOf(self, self.weight), directionsOf(self)
   local gradient = type(input) == 'table' and gradOutput or kit.viewed(timeFirst(self, gradOutput), rows:size(1), -1)
   for first = #runs + 1 - directions, 1, -directions do
      local below = rows.new(runs[first].input:size()):zero()
      for i = first, first + directions - 1 do
         local share = gradient:narrow(2, 1 + (i - first) * self.hiddenSize, self.hiddenSize)
         cells.backward(mode, weights[i], runs[i], below, share, counts, i > first, ofStates[i], ofCells[i])
      end
      gradient = runs[first].mask and below:cmul(runs[first].mask) or below
   end
   if self.mode ~= 'CUDNN_LSTM' then ofCells:zero() end
   return unpacked(self, 'gradInput', gradient, input)
end

function RNN:accGradParameters(input, gradOutput, scale)
   if not (self.runs and self.runs[1].ofGates) then self:updateGradInput(input, gradOutput) end
   for i, gradients in ipairs(partsOf(self, self.gradWeight)) do cells.learn(gradients, self.runs[i], scale or 1) end
end

function RNN:clearState()
   self.runs = nil
   return nn.utils.clear(self, 'output', 'gradInput', 'reserve', 'dropoutStates', '_input', '_gradOutput')
end

-- What a pass leaves for the next is large, and is not saved.
function RNN:write(file)
   local fields = {}
   for field, value in pairs(self) do fields[field] = value end
   fields.runs = nil
   file:writeObject(fields)
end

-- These concern a GPU's descriptors and streams.
for method in ([[setSync clearDesc resetWeightDescriptor resetDropoutDescriptor resetRNNDescriptor resetInputDescriptor
   resetOutputDescriptor resetIODescriptors resetHiddenDescriptors resetCellDescriptors]]):gmatch('%a+') do
   RNN[method] = function() end
end

return function(cudnn)
   for _, kind in ipairs{
      {'RNN', 'CUDNN_RNN_RELU', 1}, {'RNNReLU', 'CUDNN_RNN_RELU', 1}, {'RNNTanh', 'CUDNN_RNN_TANH', 1},
      {'LSTM', 'CUDNN_LSTM', 1}, {'BLSTM', 'CUDNN_LSTM', 2}, {'GRU', 'CUDNN_GRU', 1}, {'BGRU', 'CUDNN_GRU', 2},
   } do
      local name, mode, directions = unpack(kind)
      local class = torch.class('cudnn.' .. name, name == 'RNN' and 'nn.Module' or 'cudnn.RNN', cudnn)
      for field, value in pairs(name == 'RNN' and RNN or {}) do class[field] = value end

      --- Takes steps x batch x inputSize, or with batchFirst the first two the other way round, or packed sequences.
      --- It starts from hiddenInput and cellInput, and leaves the last states in hiddenOutput and cellOutput.
      function class:__init(inputSize, hiddenSize, numLayers, batchFirst, dropout, rememberStates)
         start(self, mode, directions, inputSize, hiddenSize, numLayers, batchFirst, dropout, rememberStates)
      end
   end
end
