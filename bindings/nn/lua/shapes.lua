-- Layers that rearrange their input, and change no element.
local nn = ...
local kit = getmetatable(nn).kit
local Module = nn.Module

--- Says how many dimensions one sample has, so that an input with more is taken for a batch.
local function setNumInputDims(self, count)
   self.numInputDims = count
   return self
end

-- Defines a layer whose output is its input under the sizes that sizesFor lists.
local function reshaping(name, sizesFor)
   local class = kit.layer(name)
   kit.scratch(class, '_input', '_gradOutput')
   function class:updateOutput(input)
      local sizes, count, free = sizesFor(self, kit.expectTensor(self, input)), 1, false
      for _, size in ipairs(sizes) do count, free = count * math.abs(size), free or size < 0 end
      if input:dim() == 0 or input:nElement() % count ~= 0 or not free and input:nElement() ~= count then
         kit.fail(self, 'size mismatch: input is %s, and cannot become %s', kit.shape(input), table.concat(sizes, 'x'))
      end
      self.output = (self.output or input.new()):set(kit.viewed(input, unpack(sizes)))
      return self.output
   end
   function class:updateGradInput(input, gradOutput)
      self.gradInput = (self.gradInput or gradOutput.new()):set(kit.viewed(gradOutput, input:size()))
      return self.gradInput
   end
   return class
end

local function sizeList(self, ...)
   local sizes = torch.isStorage(...) and (...):totable() or {...}
   for _, size in ipairs(sizes) do kit.expectNumber(self, 'each size', tonumber(size) or size) end
   return sizes
end

local Identity = kit.class('Identity', 'Module')
Identity.clearState = kit.letGo

--- Passes on its input, whatever that is.
function Identity:__init() Module.__init(self) end

function Identity:updateOutput(input)
   self.output = input
   return input
end

function Identity:updateGradInput(_, gradOutput)
   self.gradInput = gradOutput
   return gradOutput
end

local Copy = kit.layer('Copy')

--- Converts between two tensor types. Within one it copies only with forceCopy. With dontCast, type leaves it alone.
function Copy:__init(inputType, outputType, forceCopy, dontCast)
   Module.__init(self)
   local function new(name)
      return (torch.getmetatable(name) or kit.fail(self, '%s is not a tensor type', name)).new()
   end
   self.gradInput, self.output = new(inputType or self._type), new(outputType or self._type)
   self.dontCast, self.passOn = dontCast, not forceCopy and self.output:type() == self.gradInput:type() or nil
end

local function transfer(self, result, source)
   return self.passOn and result:set(source) or kit.assign(result, source)
end

function Copy:updateOutput(input) return transfer(self, self.output, kit.expectTensor(self, input)) end

function Copy:updateGradInput(_, gradOutput) return transfer(self, self.gradInput, gradOutput) end

function Copy:type(typeName, cache)
   return typeName and self.dontCast and self or Module.type(self, typeName, cache)
end

-- Torch7 saves a Copy that passes its input on with two functions of its own, in LuaJIT's bytecode.
function Copy:read(file)
   Module.read(self, file)
   if rawget(self, 'updateOutput') then self.passOn, self.updateOutput, self.updateGradInput = true, nil, nil end
end

local Contiguous = reshaping('Contiguous', function(_, input) return input:size():totable() end)

--- Copies its input if that is not contiguous.
function Contiguous:__init() Module.__init(self) end

local Reshape = reshaping('Reshape', function(self, input)
   local sizes, batched = self.size:totable(), self.batchMode
   if batched == nil then batched = input:dim() > 0 and (input:nElement() ~= self.nelement or input:size(1) == 1) end
   if batched then table.insert(sizes, 1, input:size(1)) end
   return sizes
end)

--- Gives each sample these sizes. A last argument of true or false says whether inputs are batches.
function Reshape:__init(...)
   Module.__init(self)
   local arguments = {...}
   if type(arguments[#arguments]) == 'boolean' then self.batchMode = table.remove(arguments) end
   local sizes = sizeList(self, unpack(arguments))
   self.size, self.batchsize, self.nelement = torch.LongStorage(sizes), torch.LongStorage{0, unpack(sizes)}, 1
   for _, size in ipairs(sizes) do self.nelement = self.nelement * size end
end

-- The first saves have no count of elements, as they knew no batches.
function Reshape:read(file)
   Module.read(self, file)
   self.nelement = self.nelement or torch.LongTensor(self.size):prod()
end

function Reshape:__tostring__() return ('%s(%s)'):format(torch.type(self), table.concat(self.size:totable(), 'x')) end

local View = reshaping('View', function(self, input)
   local sizes, free = self.size:totable(), false
   for _, size in ipairs(sizes) do free = free or size < 0 end
   local leading, batch = input:dim() - (self.numInputDims or input:dim()), 1
   for d = 1, leading do batch = batch * input:size(d) end
   -- Without a size of -1 to take them up, surplus elements make more samples.
   local perSample = input:nElement() / batch
   if not free and perSample % self.numElements == 0 then batch = batch * perSample / self.numElements end
   if batch > 1 or leading > 0 then table.insert(sizes, 1, batch) end
   return sizes
end)
View.setNumInputDims = setNumInputDims

--- Gives each sample these sizes, of which one may be -1, without copying.
function View:__init(...)
   Module.__init(self)
   self:resetSize(...)
end

--- Changes the sizes.
function View:resetSize(...)
   local sizes, count, free = sizeList(self, ...), 1, 0
   for _, size in ipairs(sizes) do
      if size < 0 then free = free - size else count = count * size end
   end
   if free > 1 then kit.fail(self, 'the sizes must be positive, but for one that may be -1') end
   self.size, self.numElements = torch.isStorage(...) and ... or torch.LongStorage(sizes), count
   return self
end

function View:__tostring__() return ('%s(%s)'):format(torch.type(self), table.concat(self.size:totable(), ', ')) end

local Collapse = reshaping('Collapse', function(self, input)
   return input:dim() > self.nInputDim and {input:size(1), -1} or {-1}
end)

--- Makes a vector of each sample, which has nInputDim dimensions.
function Collapse:__init(nInputDim)
   Module.__init(self)
   self.nInputDim = nInputDim
end

local Squeeze = reshaping('Squeeze', function(self, input)
   local only = self.dim and kit.dimension(self, input, self.dim, self.numInputDims)
   local batched, sizes = input:dim() - 1 == self.numInputDims, {}
   for d, size in ipairs(input:size():totable()) do
      if size > 1 or only and d ~= only or batched and d == 1 then sizes[#sizes + 1] = size end
   end
   return sizes[1] and sizes or {1}
end)
Squeeze.setNumInputDims = setNumInputDims

--- Removes dimension dim if its size is 1, or else every such dimension.
function Squeeze:__init(dim, numInputDims)
   Module.__init(self)
   self.dim, self.numInputDims = dim, numInputDims
end

local Unsqueeze = reshaping('Unsqueeze', function(self, input)
   -- As in Torch7, the first input settles what a sample is.
   self.numInputDims = self.numInputDims or input:dim()
   local sizes, leading = input:size():totable(), input:dim() - self.numInputDims
   if leading < 0 or self.pos + leading < 1 or self.pos > self.numInputDims + 1 then
      kit.fail(self, 'input is %s, and has no position %d in samples of %d dimensions', kit.shape(input), self.pos,
         self.numInputDims)
   end
   table.insert(sizes, self.pos + leading, 1)
   return sizes
end)
Unsqueeze.setNumInputDims = setNumInputDims

--- Inserts a dimension of size 1 at a position.
function Unsqueeze:__init(pos, numInputDims)
   Module.__init(self)
   self.pos, self.numInputDims = kit.expectNumber(self, 'the position', pos), numInputDims
end

function Unsqueeze:__tostring__() return ('%s(dim %d)'):format(torch.type(self), self.pos) end

local Transpose = kit.layer('Transpose')
Transpose.setNumInputDims = setNumInputDims

--- Exchanges each pair of dimensions in turn, as in nn.Transpose({1, 2}, {2, 3}).
function Transpose:__init(...)
   Module.__init(self)
   self.permutations = {...}
end

local function transposed(self, tensor)
   local leading = tensor:dim() - (self.numInputDims or tensor:dim())
   for _, pair in ipairs(self.permutations) do tensor = tensor:transpose(leading + pair[1], leading + pair[2]) end
   return tensor
end

function Transpose:updateOutput(input)
   return kit.assign(self.output, transposed(self, kit.expectTensor(self, input)))
end

function Transpose:updateGradInput(input, gradOutput)
   transposed(self, self.gradInput:resizeAs(input)):copy(gradOutput)
   return self.gradInput
end

local Replicate = kit.layer('Replicate')

--- Repeats the input nFeatures times along a new dimension dim, without copying. Samples have ndim dimensions.
function Replicate:__init(nFeatures, dim, ndim)
   Module.__init(self)
   self.nfeatures, self.dim, self.ndim = nFeatures, dim or 1, ndim
   if self.dim < 1 then kit.fail(self, 'the dimension must be positive, not %d', self.dim) end
end

local function newDimension(self, input)
   local dims = kit.expectTensor(self, input):dim()
   local dimension = (self.dim or 1) + (dims > (self.ndim or dims) and 1 or 0)
   if dimension > dims + 1 then
      kit.fail(self, 'input is %s, too few dimensions to add one at %d', kit.shape(input), self.dim or 1)
   end
   return dimension
end

function Replicate:updateOutput(input)
   local dimension = newDimension(self, input)
   local single = nn.utils.addSingletonDimension(input, dimension)
   local size = single:size()
   size[dimension] = self.nfeatures
   return self.output:set(single:expand(size))
end

function Replicate:updateGradInput(input, gradOutput)
   return self.gradInput:sum(kit.viewed(gradOutput, self.output:size()), newDimension(self, input)):resizeAs(input)
end

local PixelShuffle = kit.layer('PixelShuffle')

--- Makes an image upscaleFactor times as high and as wide, out of that many squared times as many planes.
function PixelShuffle:__init(upscaleFactor)
   Module.__init(self)
   self.upscaleFactor = kit.expectNumber(self, 'the factor', upscaleFactor)
   self.upscaleFactorSquared = upscaleFactor ^ 2
end

-- Returns a view of contiguous images whose elements come in the order of the output.
local function interleaved(self, images)
   local factor, dims = self.upscaleFactor, images:dim()
   return images:view(-1, factor, factor, images:size(dims - 1), images:size(dims)):permute(1, 4, 2, 5, 3)
end

function PixelShuffle:updateOutput(input)
   local size, factor = kit.expectDims(self, input, 3, 4):size(), self.upscaleFactor
   local planes = #size - 2
   if size[planes] % factor ^ 2 ~= 0 then
      kit.fail(self, 'size mismatch: input is %s, but its planes must come in groups of %d',
         kit.shape(input), factor ^ 2)
   end
   size[planes] = size[planes] / factor ^ 2
   size[planes + 1], size[planes + 2] = size[planes + 1] * factor, size[planes + 2] * factor
   return self.output:resize(size):copy(interleaved(self, input:contiguous()))
end

function PixelShuffle:updateGradInput(input, gradOutput)
   interleaved(self, self.gradInput:resizeAs(input)):copy(gradOutput)
   return self.gradInput
end
