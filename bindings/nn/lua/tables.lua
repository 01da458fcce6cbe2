-- Layers that make tables of tensors, take them apart or rearrange them.
local nn = ...
local kit = getmetatable(nn).kit
local Module = nn.Module

-- Defines a layer whose results hold other modules' tensors, which neither clearing nor a cast may touch.
local function rearranging(name)
   local class = kit.layer(name)
   class.clearState = kit.letGo
   function class:type(typeName, cache)
      if typeName then self.output, self.gradInput = {}, {} end
      return Module.type(self, typeName, cache)
   end
   return class
end

local function startEmpty(self)
   Module.__init(self)
   self.output, self.gradInput = {}, {}
end

-- Returns zeros in the nesting and the sizes of model, in the memory of spare where that fits.
local function zerosLike(spare, model)
   if torch.isTensor(model) then
      return (torch.type(spare) == torch.type(model) and spare or model.new()):resizeAs(model):zero()
   end
   if type(model) ~= 'table' then return nil end
   local zeros = {}
   for key, item in pairs(model) do zeros[key] = zerosLike(type(spare) == 'table' and spare[key], item) end
   return zeros
end

-- Sets gradInput to copies of the gradients that are given by key, and to zeros for the rest of the input.
local function scatterGradients(self, input, gradients)
   self.gradInput = zerosLike(self.gradInput, input)
   for key, gradient in pairs(gradients) do
      self.gradInput[key] = nn.utils.recursiveCopy(self.gradInput[key], gradient)
   end
   return self.gradInput
end

local function tableDimension(self, tensor) return kit.dimension(self, tensor, self.dimension, self.nInputDims) end

local SplitTable = kit.layer('SplitTable')

--- Lists the slices of a tensor along a dimension. Samples have nInputDims dimensions.
function SplitTable:__init(dimension, nInputDims)
   Module.__init(self)
   self.dimension, self.nInputDims = dimension, nInputDims
end

function SplitTable:updateOutput(input)
   local dimension, slices = tableDimension(self, input), {}
   for i = 1, input:size(dimension) do slices[i] = input:select(dimension, i) end
   self.output = slices
   return slices
end

function SplitTable:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local dimension = tableDimension(self, input)
   self.gradInput:resizeAs(input)
   for i = 1, input:size(dimension) do self.gradInput:select(dimension, i):copy(gradOutput[i]) end
   return self.gradInput
end

local JoinTable = kit.layer('JoinTable')

--- Joins a list of tensors along a dimension. Samples have nInputDims dimensions.
function JoinTable:__init(dimension, nInputDims)
   Module.__init(self)
   self.dimension, self.nInputDims, self.size, self.gradInput = dimension, nInputDims, torch.LongStorage(), {}
end

function JoinTable:updateOutput(input)
   return kit.join(self, self.output, input, tableDimension(self, kit.expectList(self, input)[1]))
end

function JoinTable:updateGradInput(input, gradOutput)
   local dimension, first = tableDimension(self, input[1]), 1
   for _, gradient in ipairs(kit.gradInputs(self, input)) do
      gradient:copy(gradOutput:narrow(dimension, first, gradient:size(dimension)))
      first = first + gradient:size(dimension)
   end
   return self.gradInput
end

local SelectTable = rearranging('SelectTable')

--- Takes one entry of a table. A negative index counts from the end.
function SelectTable:__init(index)
   Module.__init(self)
   self.index, self.gradInput = index, {}
end

local function selectedKey(self, input)
   local key = self.index
   if type(key) == 'number' and key < 0 then key = #kit.expectList(self, input) + 1 + key end
   if input[key] == nil then kit.fail(self, 'the input has no entry %s', tostring(self.index)) end
   return key
end

function SelectTable:updateOutput(input)
   self.output = input[selectedKey(self, input)]
   return self.output
end

function SelectTable:updateGradInput(input, gradOutput)
   return scatterGradients(self, input, {[selectedKey(self, input)] = gradOutput})
end

function SelectTable:__tostring__() return ('%s(%s)'):format(torch.type(self), self.index) end

local NarrowTable = rearranging('NarrowTable')

--- Takes length entries of a list, from offset on.
function NarrowTable:__init(offset, length)
   startEmpty(self)
   self.offset, self.length = kit.expectNumber(self, 'the offset', offset), length or 1
end

-- Returns how many of the entries that the layer asks for are there.
local function available(self, input)
   local count = 0
   while count < self.length and input[self.offset + count] ~= nil do count = count + 1 end
   return count
end

function NarrowTable:updateOutput(input)
   self.output = {}
   for i = 1, available(self, input) do self.output[i] = input[self.offset + i - 1] end
   return self.output
end

function NarrowTable:updateGradInput(input, gradOutput)
   local gradients = {}
   for i = 1, available(self, input) do gradients[self.offset + i - 1] = gradOutput[i] end
   return scatterGradients(self, input, gradients)
end

-- Returns the nesting of lists in value, with what leaf gives for each thing in them, in order.
local function mapLeaves(value, leaf)
   if type(value) ~= 'table' then return leaf(value) end
   local mapped = {}
   for i, item in ipairs(value) do mapped[i] = mapLeaves(item, leaf) end
   return mapped
end

local function isSame(a, b)
   if type(a) ~= 'table' or type(b) ~= 'table' then return rawequal(a, b) end
   for i = 1, math.max(#a, #b) do
      if not isSame(a[i], b[i]) then return false end
   end
   return true
end

local FlattenTable = rearranging('FlattenTable')

--- Lists the tensors in nested lists, in order.
function FlattenTable:__init()
   startEmpty(self)
   self.input_map = {}
end

function FlattenTable:updateOutput(input)
   local leaves = {}
   local map = mapLeaves(kit.expectList(self, input), function(leaf)
      leaves[#leaves + 1] = leaf
      return #leaves
   end)
   -- Scripts hold on to the list, so it stays while it has the same tensors in the same places.
   if not (isSame(map, self.input_map) and isSame(leaves, self.output)) then
      self.input_map, self.output = map, leaves
   end
   return self.output
end

function FlattenTable:updateGradInput(_, gradOutput)
   self.gradInput = mapLeaves(self.input_map, function(place) return gradOutput[place] end)
   return self.gradInput
end

local function zipped(lists)
   local columns = {}
   for i, list in ipairs(lists) do
      for j, item in ipairs(list) do
         columns[j] = columns[j] or {}
         columns[j][i] = item
      end
   end
   return columns
end

local ZipTable = rearranging('ZipTable')

--- Turns {{a1, a2, ...}, {b1, b2, ...}} into {{a1, b1}, {a2, b2}, ...}.
function ZipTable:__init() startEmpty(self) end

function ZipTable:updateOutput(input)
   self.output = zipped(kit.expectList(self, input))
   return self.output
end

function ZipTable:updateGradInput(_, gradOutput)
   self.gradInput = zipped(gradOutput)
   return self.gradInput
end

local ZipTableOneToMany = rearranging('ZipTableOneToMany')

--- Turns {x, {a, b, ...}} into {{x, a}, {x, b}, ...}.
function ZipTableOneToMany:__init()
   startEmpty(self)
   self.gradInputEl = torch.Tensor()
end

function ZipTableOneToMany:updateOutput(input)
   self.output = {}
   for i, item in ipairs(kit.expectList(self, input, 2)[2]) do self.output[i] = {input[1], item} end
   return self.output
end

function ZipTableOneToMany:updateGradInput(input, gradOutput)
   local ofOne, ofMany = unpack(zipped(gradOutput))
   self.gradInputEl = zerosLike(self.gradInputEl, input[1])
   for _, term in ipairs(ofOne) do nn.utils.recursiveAdd(self.gradInputEl, term) end
   self.gradInput = {self.gradInputEl, ofMany}
   return self.gradInput
end

local CriterionTable = kit.class('CriterionTable', 'Module')

--- Makes a module of a criterion: it takes {input, target}, and gives the loss.
function CriterionTable:__init(criterion)
   Module.__init(self)
   self.criterion, self.gradInput = criterion, {criterion.gradInput}
end

function CriterionTable:updateOutput(input)
   self.output = self.criterion:updateOutput(unpack(kit.expectList(self, input)))
   return self.output
end

function CriterionTable:updateGradInput(input)
   self.gradInput = {(self.criterion:updateGradInput(unpack(input)))}
   return self.gradInput
end
