-- Linear layers that touch only a part of their weight at a time.
local nn = ...
local kit = getmetatable(nn).kit
local THNN, Module, result = require 'nn.THNN', nn.Module, kit.result

-- Draws the weight as Linear does, and a bias near 0.
local function randomize(self, deviation)
   kit.randomize(self, deviation, self.weight:size(2)).bias:mul(1e-6)
   return self
end

local SparseLinear = kit.layer('SparseLinear')
SparseLinear.reset = randomize

-- The field sparseUpdate says how many passes the gradients hold. After one, only lastInput's features have any.
local NONE, ONE, SEVERAL = 0, 1, 2

--- Is Linear for sparse samples: each a matrix with a row {index, value} for each entry. A batch is a list of those, or
--- a 3D tensor. gradInput is computed, for every index, only if doGradInput is true.
function SparseLinear:__init(inputSize, outputSize, doGradInput)
   Module.__init(self)
   kit.addParameter(self, 'weight', outputSize, inputSize)
   kit.addParameter(self, 'bias', outputSize)
   self.doGradInput = kit.flag(self, 'doGradInput', doGradInput)
   self.weightDecay, self.sparseUpdate, self.gradInput = 0, NONE, {}
   self.output:resize(outputSize)
   self:reset()
end

-- Returns the input as the loops take it, and the number of its samples.
local function entriesOf(self, input)
   if torch.isTensor(input) then
      local dims = kit.expectDims(self, input, 2, 3):dim()
      return dims == 3 and input or nn.utils.addSingletonDimension(input), dims == 3 and input:size(1) or 1
   end
   local total, first = 0, 1
   for _, sample in ipairs(kit.expectList(self, input)) do
      total = total + (kit.expectTensor(self, sample, 'each sample'):dim() > 0 and sample:size(1) or 0)
   end
   -- An entry whose value is 0 is no entry, so one of those stands for none at all.
   local entries = self.weight.new(math.max(total, 1), 3):zero()
   for i, sample in ipairs(input) do
      if sample:dim() > 0 then
         local rows = entries:narrow(1, first, sample:size(1))
         rows:select(2, 1):fill(i)
         rows:narrow(2, 2, 2):copy(sample)
         first = first + sample:size(1)
      end
   end
   return entries, math.max(#input, 1)
end

local function isSample(input)
   return torch.isTensor(input) and input:dim() == 2 or type(input) == 'table' and #input == 0
end

function SparseLinear:updateOutput(input)
   local entries, count = entriesOf(self, input)
   local output = result(self, 'output', entries):resize(count, self.weight:size(1))
   THNN.SparseLinear_updateOutput(entries, output, self.weight, self.bias)
   return isSample(input) and output:resize(output:size(2)) or output
end

function SparseLinear:updateGradInput(input, gradOutput)
   local isBlock = torch.isTensor(input) and input:dim() == 3
   if not self.doGradInput then
      self.gradInput = isBlock and input.new(input:size()):zero() or {}
      return self.gradInput
   end
   local dense = torch.mm(kit.rows(self, gradOutput), self.weight)
   local block = dense.new(dense:size(1), dense:size(2), 2)
   block:select(3, 1):copy(dense.new():range(1, dense:size(2)):view(1, -1):expandAs(dense))
   block:select(3, 2):copy(dense)
   self.gradInput = isBlock and block or {}
   for i = 1, isBlock and 0 or dense:size(1) do self.gradInput[i] = block[i] end
   return self.gradInput
end

function SparseLinear:accGradParameters(input, gradOutput, scale)
   local entries = entriesOf(self, input)
   THNN.SparseLinear_accGradParameters(entries, gradOutput, self.gradWeight, self.gradBias, self.weight, self.bias,
      self.weightDecay or 0, scale or 1)
   self.sparseUpdate = self.sparseUpdate == NONE and ONE or SEVERAL
   self.legacyMode = entries:dim() == 3
   if self.sparseUpdate == ONE then kit.assign(result(self, 'lastInput', entries), entries) end
end

local function holdsOnePass(self) return self.sparseUpdate == ONE and self.lastInput end

function SparseLinear:updateParameters(rate)
   if not holdsOnePass(self) then return Module.updateParameters(self, rate) end
   THNN.SparseLinear_updateParameters(self.weight, self.bias, self.gradWeight, self.gradBias, self.lastInput, rate)
end

function SparseLinear:zeroGradParameters()
   if holdsOnePass(self) then
      THNN.SparseLinear_zeroGradParameters(self.gradWeight, self.gradBias, self.lastInput)
   else
      Module.zeroGradParameters(self)
   end
   self.sparseUpdate = NONE
end

function SparseLinear:clearState()
   self.lastInput, self.formatted_input = nil, nil
   return Module.clearState(self)
end

local IndexLinear = kit.layer('IndexLinear')

--- Is Linear for samples that are {keys, values}, with a row of the weight for each key, which starts at zero. A batch
--- is a list of each, or {keys, values, sizes} laid end to end. keysOffset is added to each key. With normalize, each
--- value is divided by the largest that its key has had in training.
function IndexLinear:__init(inputSize, outputSize, doGradInput, keysOffset, weight, bias, normalize)
   Module.__init(self)
   self.normalize, self.offset = normalize and 4 or 0, (keysOffset or 0) - 1
   self.weight = weight or torch.zeros(inputSize, kit.expectNumber(self, 'outputSize', outputSize) + self.normalize)
   self.inputSize, self.outputSize = self.weight:size(1), self.weight:size(2) - self.normalize
   self.bias, self.gradBias = bias or torch.zeros(self.outputSize), torch.zeros(self.outputSize)
   self.weightDecay, self.doGradInput = 0, doGradInput or false
   -- The gradient of the weight is a row for each key of each pass since it was last cleared.
   self.running = {keys = {}, gradWeight = {}, cumSumSizes = {}, counter = 1}
   -- Torch7 needs these to run a save.
   self.sizesCache, self.cumSumSizesCache = {}, {}
   for _, field in ipairs{'gradWeight', 'gradWeightBuffer', 'valuesBuffer', 'normalizedValues'} do
      self[field] = torch.Tensor()
   end
end

function IndexLinear:reset(deviation)
   randomize(self, deviation)
   if self.normalize > 0 then self.weight:narrow(2, 1, self.normalize):zero() end
   return self
end

-- Returns the keys, the values and the sizes of the samples, end to end.
local function flattened(self, input)
   local keys, values, sizes = unpack(kit.expectList(self, input))
   if type(keys) == 'table' then
      sizes = {}
      for i, sample in ipairs(keys) do sizes[i] = kit.expectTensor(self, sample, 'each list of keys'):nElement() end
      keys, values = torch.cat(keys, 1), torch.cat(kit.expectList(self, values, #keys), 1)
   end
   sizes = sizes or kit.expectTensor(self, keys, 'the keys'):nElement()
   sizes = torch.isTensor(sizes) and sizes:long() or torch.LongTensor(type(sizes) == 'table' and sizes or {sizes})
   return keys:long(), kit.expectTensor(self, values, 'the values'), sizes
end

-- Is flattened, with the values as the forward pass used them.
local function used(self, input)
   local keys, values, sizes = flattened(self, input)
   return keys, self.offset, self.normalize > 0 and self.normalizedValues or values, sizes
end

local function isOneSample(input) return #input == 2 and torch.isTensor(input[1]) end

function IndexLinear:updateOutput(input)
   local keys, values, sizes = flattened(self, input)
   local output = result(self, 'output', values)
   THNN.IndexLinear_updateOutput(keys, self.offset, values, sizes, nil, output, self.weight, self.bias,
      result(self, 'normalizedValues', values), self.train and 1 or 0)
   return isOneSample(input) and output:resize(output:size(2)) or output
end

function IndexLinear:updateGradInput(input, gradOutput)
   self.gradInput = {}
   if not self.doGradInput then return self.gradInput end
   if self.normalize > 0 then kit.fail(self, 'it has no gradInput while it normalizes') end
   local dense = torch.mm(kit.rows(self, gradOutput), self.weight:t())
   local keys = torch.LongTensor():range(1, dense:size(2)):repeatTensor(dense:size(1), 1)
   if isOneSample(input) then
      self.gradInput = {keys[1], dense[1]}
   elseif torch.isTensor(input[1]) then
      self.gradInput = {keys, dense}
   else
      self.gradInput = {{}, {}}
      for i = 1, dense:size(1) do self.gradInput[1][i], self.gradInput[2][i] = keys[i], dense[i] end
   end
   return self.gradInput
end

function IndexLinear:accGradParameters(input, gradOutput, scale)
   local keys, offset, values, sizes = used(self, input)
   local running = self.running
   local rows = running.gradWeight[running.counter] or values.new()
   THNN.IndexLinear_accGradParameters(keys, offset, values, sizes, nil, gradOutput, rows, self.gradBias, self.weight,
      self.bias, nil, self.weightDecay or 0, scale or 1)
   running.keys[running.counter], running.gradWeight[running.counter] = keys:clone(), rows
   running.counter = running.counter + 1
end

function IndexLinear:accUpdateGradParameters(input, gradOutput, rate)
   local keys, offset, values, sizes = used(self, input)
   THNN.IndexLinear_accUpdateGradParameters(keys, offset, values, sizes, nil, gradOutput, self.weight, self.bias,
      self.weightDecay or 0, rate or 1)
end

function IndexLinear:updateParameters(rate)
   local running = self.running
   if running.counter == 1 then return end
   self.gradWeight = torch.cat({unpack(running.gradWeight, 1, running.counter - 1)}, 1)
   local keys = torch.cat({unpack(running.keys, 1, running.counter - 1)}, 1):long()
   THNN.IndexLinear_updateParameters(self.gradWeight, self.gradBias, self.weight, self.bias, keys, nil, self.offset,
      self.weightDecay or 0, kit.expectNumber(self, 'the rate', rate))
end

function IndexLinear:zeroGradParameters()
   self.gradBias:zero()
   self.running.counter = 1
end

function IndexLinear:parameters() return {self.weight, self.bias}, {self.running, self.gradBias} end

function IndexLinear:clearState()
   self.running = {keys = {}, gradWeight = {}, cumSumSizes = {}, counter = 1}
   return nn.utils.clear(self, 'output', 'gradInput', 'gradWeight', 'normalizedValues')
end

-- The keys must keep every digit.
function IndexLinear:type(typeName, cache)
   if not typeName then return self._type end
   local keys = self.running.keys
   self.running.keys = {}
   Module.type(self, typeName, cache).running.keys = keys
   return self
end

local PartialLinear = kit.layer('PartialLinear')

--- Is Linear for batches, and can be told to compute only some of its outputs.
function PartialLinear:__init(inputSize, outputSize, bias)
   Module.__init(self)
   local rows = nn.ParallelTable():add(nn.Identity()):add(nn.LookupTable(outputSize, inputSize))
   self.network = nn.Sequential():add(rows):add(nn.MM(false, true))
   if bias ~= false then kit.addParameter(self, 'bias', 1, outputSize) end
   self.inputsize, self.outputsize, self.allcolumns = inputSize, outputSize, torch.range(1, outputSize)
   self:resetPartition()
end

--- Computes only the outputs that a vector of indices names.
function PartialLinear:setPartition(indices) self.partition = indices:typeAs(self.allcolumns) end

--- Computes every output again.
function PartialLinear:resetPartition() self.partition = self.allcolumns end

local function lookup(self) return self.network:get(1):get(2) end

function PartialLinear:parameters()
   return {lookup(self).weight, self.bias}, {lookup(self).gradWeight, self.gradBias}
end

function PartialLinear:updateOutput(input)
   local output = self.output:set(self.network:updateOutput{input, self.partition})
   return self.bias and output:add(self.bias:index(2, self.partition:long()):expandAs(output)) or output
end

function PartialLinear:updateGradInput(input, gradOutput)
   local gradients = self.network:updateGradInput({input, self.partition}, gradOutput)
   return self.gradInput and self.gradInput:set(gradients[1])
end

local function addToBias(self, bias, gradOutput, scale)
   if self.bias then bias:indexAdd(2, self.partition:long(), gradOutput:sum(1):mul(scale)) end
end

function PartialLinear:accGradParameters(input, gradOutput, scale)
   self.network:accGradParameters({input, self.partition}, gradOutput, scale)
   addToBias(self, self.gradBias, gradOutput, scale or 1)
end

function PartialLinear:accUpdateGradParameters(input, gradOutput, rate)
   self.network:accUpdateGradParameters({input, self.partition}, gradOutput, rate)
   addToBias(self, self.bias, gradOutput, -rate)
end

function PartialLinear:__tostring__()
   return ('%s(%d -> %d)%s'):format(torch.type(self), self.inputsize, self.outputsize,
      self.bias and '' or ' without bias')
end
