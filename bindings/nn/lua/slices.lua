-- Layers that take a part of their input, or make it a part of something larger.
local nn = ...
local kit = getmetatable(nn).kit
local Module = nn.Module

-- Defines a layer that copies out the view that partOf takes of a tensor.
local function slicing(name, partOf)
   local class = kit.layer(name)
   function class:updateOutput(input)
      local part = partOf(self, input)
      self.output = kit.assign(self.output:typeAs(input), part)
      return self.output
   end
   function class:updateGradInput(input, gradOutput)
      self.gradInput = self.gradInput:typeAs(input):resizeAs(input):zero()
      partOf(self, self.gradInput):copy(gradOutput)
      return self.gradInput
   end
   return class
end

local Select = slicing('Select', function(self, tensor)
   local dimension = kit.dimension(self, tensor, self.dimension)
   local index = self.index < 0 and tensor:size(dimension) + 1 + self.index or self.index
   return tensor:dim() == 1 and tensor:narrow(1, index, 1) or tensor:select(dimension, index)
end)

--- Takes the slice at an index of a dimension. Either counts from the end if it is negative.
function Select:__init(dimension, index)
   Module.__init(self)
   self.dimension, self.index = dimension, index
end

local Narrow = slicing('Narrow', function(self, tensor)
   local dimension = kit.dimension(self, tensor, self.dimension)
   local size, first, length = tensor:size(dimension), self.index, self.length
   if length < 0 then length = (size + 1 + length) - first + 1 end
   if first < 0 then first, length = 1, size - length end
   return tensor:narrow(dimension, first, length)
end)

--- Takes length slices from offset on. A negative length gives the last one, counted from the end, and a negative
--- offset keeps all but the last length slices.
function Narrow:__init(dimension, offset, length)
   Module.__init(self)
   self.dimension = kit.expectNumber(self, 'the dimension', dimension)
   self.index, self.length = kit.expectNumber(self, 'the offset', offset), length or 1
end

local Index = kit.layer('Index')

--- Takes, from {tensor, indices}, the slices along a dimension that the indices name.
function Index:__init(dimension)
   Module.__init(self)
   self.dimension, self.gradInput = dimension, {torch.Tensor(), torch.Tensor()}
end

function Index:updateOutput(input)
   return self.output:index(kit.expectList(self, input, 2)[1], self.dimension, input[2]:long())
end

-- Returns the gradients of a tensor and of what picks from it, both zero.
local function zeroPair(self, input)
   self.gradInput = {input[1].new(input[1]:size()):zero(), input[1].new(input[2]:size()):zero()}
   return self.gradInput
end

function Index:updateGradInput(input, gradOutput)
   zeroPair(self, input)[1]:indexAdd(self.dimension, input[2]:long(), gradOutput)
   return self.gradInput
end

local MaskedSelect = kit.layer('MaskedSelect')

--- Takes, from {tensor, mask}, the elements where the mask is 1.
function MaskedSelect:__init()
   Module.__init(self)
   -- Torch7 needs these to run a save.
   self._maskIndices, self._maskIndexBuffer = torch.LongTensor(), torch.LongTensor()
   self._maskIndexBufferCPU, self._gradBuffer, self._gradMask = torch.FloatTensor(), torch.Tensor(), torch.ByteTensor()
end

function MaskedSelect:updateOutput(input)
   return self.output:maskedSelect(kit.expectList(self, input, 2)[1], input[2]:byte())
end

function MaskedSelect:updateGradInput(input, gradOutput)
   zeroPair(self, input)[1]:maskedCopy(input[2]:byte(), gradOutput)
   self.gradInput[2] = self.gradInput[2]:byte()
   return self.gradInput
end

local OneHot = kit.layer('OneHot')

--- Replaces each index by a vector of outputSize elements, which is 1 there and 0 elsewhere.
function OneHot:__init(outputSize)
   Module.__init(self)
   self.outputSize = outputSize
end

function OneHot:updateOutput(input)
   local single = type(input) == 'number'
   local sizes = single and {} or kit.expectTensor(self, input):size():totable()
   sizes[#sizes + 1] = self.outputSize
   local indices = kit.viewed(single and torch.LongTensor{input} or input:long(), -1, 1)
   self.output:resize(unpack(sizes)):zero():view(-1, self.outputSize):scatter(2, indices, 1)
   return self.output
end

function OneHot:updateGradInput(input)
   return type(input) == 'number' and 0 or self.gradInput:resize(input:size()):zero()
end

-- Defines a layer that copies parts of its input into a larger output. sizeFor gives that size, and eachPart calls a
-- function on the matching views of a tensor shaped like the input and one shaped like the output.
local function padding(name, sizeFor, eachPart)
   local class = kit.layer(name)
   function class:updateOutput(input)
      self.output:resize(sizeFor(self, input)):fill(self.value or 0)
      eachPart(self, input, self.output, function(inner, outer) outer:copy(inner) end)
      return self.output
   end
   function class:updateGradInput(input, gradOutput)
      eachPart(self, self.gradInput:resizeAs(input):zero(), gradOutput, function(inner, outer) inner:copy(outer) end)
      return self.gradInput
   end
   return class
end

local function paddedDimension(self, input)
   local batched = self.nInputDim and kit.expectTensor(self, input):dim() ~= self.nInputDim
   return kit.dimension(self, input, batched and self.dim + 1 or self.dim)
end

local Padding = padding('Padding', function(self, input)
   local dimension, size = paddedDimension(self, input), input:size()
   size[dimension] = size[dimension] + math.abs(self.pad)
   return size
end, function(self, inner, outer, visit)
   local dimension = paddedDimension(self, inner)
   local length, index = inner:size(dimension), self.index or 1
   local before = self.pad > 0 and length + 1 - index or index - 1
   local after = length - before
   if before > 0 then visit(inner:narrow(dimension, 1, before), outer:narrow(dimension, 1, before)) end
   if after > 0 then
      visit(inner:narrow(dimension, before + 1, after), outer:narrow(dimension, before + math.abs(self.pad) + 1, after))
   end
end)

--- Inserts |pad| slices of a value into a dimension: at the start if pad is negative, else at the end, or at index
--- counted from there. Samples have nInputDim dimensions.
function Padding:__init(dim, pad, nInputDim, value, index)
   Module.__init(self)
   self.dim, self.pad, self.nInputDim, self.value, self.index = dim, pad, nInputDim, value or 0, index or 1
   self.outputSize = torch.LongStorage()
end

local SpatialZeroPadding = padding('SpatialZeroPadding', function(self, input)
   local size = kit.expectDims(self, input, 3, 4):size()
   local h, w = #size - 1, #size
   size[h], size[w] = self.pad_t + size[h] + self.pad_b, self.pad_l + size[w] + self.pad_r
   if size[h] < 1 or size[w] < 1 then kit.fail(self, 'input is %s, too small for what is cropped', kit.shape(input)) end
   return size
end, function(self, inner, outer, visit)
   for i, before in ipairs{self.pad_t, self.pad_l} do
      local dimension, cropped, added = inner:dim() - 2 + i, math.max(-before, 0), math.max(before, 0)
      local length = math.min(inner:size(dimension) - cropped, outer:size(dimension) - added)
      inner, outer = inner:narrow(dimension, 1 + cropped, length), outer:narrow(dimension, 1 + added, length)
   end
   visit(inner, outer)
end)

kit.margins(SpatialZeroPadding)
