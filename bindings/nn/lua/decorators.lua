-- Containers around one module, and those that come already filled.
local nn = ...
local kit = getmetatable(nn).kit

local Decorator, Container = kit.class('Decorator', 'Container')

--- Makes a container that behaves as its one module does: the parent of those that change something.
function Decorator:__init(module)
   Container.__init(self)
   self.modules[1] = module
end

local function inner(self, method, ...)
   return self:rethrowErrors(self.modules[1], 1, method, ...)
end

function Decorator:updateOutput(input)
   self.output = inner(self, 'updateOutput', input)
   return self.output
end

function Decorator:updateGradInput(input, gradOutput)
   self.gradInput = inner(self, 'updateGradInput', input, gradOutput)
   return self.gradInput
end

local LEARNING = {'accGradParameters', 'accUpdateGradParameters', 'sharedAccUpdateGradParameters'}
for _, method in ipairs(LEARNING) do
   Decorator[method] = function(self, ...) inner(self, method, ...) end
end

function Decorator:__tostring__()
   return ('%s @ %s'):format(torch.type(self), tostring(self.modules[1]))
end

--- Gives a class of another descent the passes and the printing of a Decorator.
function Decorator.decorate(class)
   for _, method in ipairs{'updateOutput', 'updateGradInput', '__tostring__', unpack(LEARNING)} do
      class[method] = Decorator[method]
   end
end

local Bottle = kit.class('Bottle', 'Decorator')

--- Lets a module that maps nInputDim dimensions to nOutputDim take more, by merging the leading ones into its batch.
function Bottle:__init(module, nInputDim, nOutputDim)
   Decorator.__init(self, module)
   self.nInputDim = nInputDim or 2
   self.nOutputDim = nOutputDim or self.nInputDim
   self.dimDelta = self.nInputDim - self.nOutputDim
   self.inShape, self.outShape = torch.Tensor(self.nInputDim), torch.Tensor(self.nOutputDim)
end

local function merged(tensor, dims)
   local sizes = tensor:size():totable()
   return #sizes > dims and kit.viewed(tensor, -1, unpack(sizes, #sizes - dims + 2)) or tensor
end

function Bottle:updateOutput(input)
   local output = inner(self, 'updateOutput', merged(kit.expectTensor(self, input), self.nInputDim))
   if input:dim() > self.nInputDim then
      if output:dim() ~= self.nOutputDim then
         kit.fail(self, 'the module gave %s, but nOutputDim is %d', kit.shape(output), self.nOutputDim)
      end
      local sizes = {unpack(input:size():totable(), 1, input:dim() - self.nInputDim + 1)}
      for d = 2, output:dim() do sizes[#sizes + 1] = output:size(d) end
      output = kit.viewed(output, unpack(sizes))
   end
   return self.output:set(output)
end

function Bottle:updateGradInput(input, gradOutput)
   local gradient = inner(self, 'updateGradInput', merged(input, self.nInputDim), merged(gradOutput, self.nOutputDim))
   self.gradInput = gradient and kit.viewed(gradient, input:size())
   return self.gradInput
end

for _, method in ipairs(LEARNING) do
   Bottle[method] = function(self, input, gradOutput, scale)
      inner(self, method, merged(input, self.nInputDim), merged(gradOutput, self.nOutputDim), scale)
   end
end

local WeightNorm = kit.class('WeightNorm', 'Decorator')

-- Returns a weight with its output dimension first.
local function byOutput(self, weight)
   for d = self.outputDim, 2, -1 do weight = weight:transpose(d - 1, d) end
   return weight
end

local function lengths(self)
   return self.v:norm(2, 2):pow(2):add(1e-4):sqrt()
end

--- Learns a module's weight as a direction v and a length g for each output, which lie along outputDim.
function WeightNorm:__init(module, outputDim)
   Decorator.__init(self, module)
   local weight = kit.expectTensor(self, module.weight, "the module's weight")
   self.weight, self.gradWeight, self.bias, self.gradBias = weight, module.gradWeight, module.bias, module.gradBias
   self.outputDim = outputDim or 1
   local outputs = weight:size(self.outputDim)
   self.otherDims = weight:nElement() / outputs
   self.weightSize, self.viewOut = weight:size(), byOutput(self, weight):size()
   self.viewIn = torch.LongStorage{outputs, self.otherDims}
   self.v, self.gradV = weight.new(self.viewIn), weight.new(self.viewIn)
   self.g, self.gradG = weight.new(outputs, 1), weight.new(outputs, 1)
   self._norm, self._scale = weight.new(outputs), weight.new(outputs) -- Torch7 needs these to run a save
   self:resetInit()
end

--- Draws new directions, and zeroes the bias.
function WeightNorm:resetInit()
   self.g:norm(self.v:normal(0, math.sqrt(2 / self.otherDims)), 2, 2)
   if self.bias then self.bias:zero() end
end

--- Computes the module's weight from v and g.
function WeightNorm:updateWeight()
   local stretch = lengths(self):pow(-1):cmul(self.g)
   byOutput(self, self.weight):copy(torch.cmul(self.v, stretch:expandAs(self.v)))
end

function WeightNorm:evaluate()
   self:updateWeight()
   Decorator.evaluate(self)
end

function WeightNorm:updateOutput(input)
   if self.train ~= false then self:updateWeight() end
   return Decorator.updateOutput(self, input)
end

-- The module's own gradient is the running total, from which those of v and g follow.
function WeightNorm:accGradParameters(input, gradOutput, scale)
   inner(self, 'accGradParameters', input, gradOutput, scale)
   local total, length = kit.viewed(byOutput(self, self.gradWeight), self.v:size()), lengths(self)
   local along = torch.cmul(total, self.v):sum(2):cdiv(length)
   self.gradG:copy(along)
   self.gradV:resizeAs(self.v):copy(total):addcmul(-1, self.v, along:cdiv(length):expandAs(self.v))
      :cmul(length:pow(-1):cmul(self.g):expandAs(self.v))
end

function WeightNorm:parameters()
   return {self.v, self.g, self.bias}, {self.gradV, self.gradG, self.gradBias}
end

function WeightNorm:zeroGradParameters()
   Decorator.zeroGradParameters(self)
   nn.Module.zeroGradParameters(self)
end

WeightNorm.updateParameters = nn.Module.updateParameters
WeightNorm.accUpdateGradParameters = nn.Module.sharedAccUpdateGradParameters
WeightNorm.sharedAccUpdateGradParameters = nn.Module.sharedAccUpdateGradParameters

-- Torch7 leaves the weight out of its saves.
function WeightNorm:read(file)
   Decorator.read(self, file)
   if self.weight then return end
   self.weight, self.gradWeight = self.v.new(self.weightSize), self.v.new(self.weightSize)
   self.modules[1].weight, self.modules[1].gradWeight = self.weight, self.gradWeight
   self:updateWeight()
end

local Maxout, Sequential = kit.class('Maxout', 'Sequential')

--- Makes outputs that are each the greatest of several linear functions. A module may run before the choice.
function Maxout:__init(inputSize, outputSize, maxoutNumber, preprocess)
   Sequential.__init(self)
   local functions = nn.Linear(inputSize, outputSize * maxoutNumber)
   self:add(functions):add(nn.View(maxoutNumber, outputSize):setNumInputDims(1)):add(nn.Max(1, 2))
   if preprocess then self:insert(preprocess, 3) end
end

local LayerNormalization = kit.class('LayerNormalization', 'Sequential')

--- Gives each vector a mean of 0 and a variance of 1, then scales and shifts it unless affine is false.
function LayerNormalization:__init(nOutput, bias, eps, affine)
   Sequential.__init(self)
   local mean = nn.Sequential():add(nn.Mean(1, 1)):add(nn.Replicate(nOutput, 1, 1))
   self:add(nn.ConcatTable():add(nn.Identity()):add(mean)):add(nn.CSubTable())
   self:add(nn.Normalize(2, eps)):add(nn.MulConstant(math.sqrt(nOutput)))
   if affine == false then return end
   local shift, gain = nn.Add(nOutput, false), nn.CMul(nOutput)
   shift.bias:fill(bias or 0)
   gain.weight:fill(1)
   self:add(gain):add(shift)
end

local CReLU = kit.class('CReLU', 'Sequential')

--- Joins ReLU(x) and ReLU(-x), which doubles the first dimension of samples that have nInputDims.
function CReLU:__init(nInputDims, inplace)
   Sequential.__init(self)
   self.nInputDims, self.inplace = kit.expectNumber(self, 'nInputDims', nInputDims), inplace or false
   self:add(nn.ConcatTable():add(nn.Identity()):add(nn.MulConstant(-1))):add(nn.JoinTable(2)):add(nn.ReLU(self.inplace))
end

local function samples(self, tensor)
   return kit.viewed(tensor, tensor:dim() > self.nInputDims and tensor:size(1) or 1, -1)
end

function CReLU:updateOutput(input)
   local size, d = input:size(), kit.dimension(self, input, 1, self.nInputDims)
   size[d] = 2 * size[d]
   self.output = Sequential.updateOutput(self, samples(self, input)):view(size)
   return self.output
end

function CReLU:updateGradInput(input, gradOutput)
   self.gradInput = Sequential.updateGradInput(self, samples(self, input), samples(self, gradOutput)):viewAs(input)
   return self.gradInput
end

CReLU.backward = nn.Module.backward

function CReLU:__tostring__() return 'CReLU()' end
