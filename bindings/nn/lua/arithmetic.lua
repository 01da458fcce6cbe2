-- Layers that add to their input or multiply it, element by element.
local nn = ...
local kit = getmetatable(nn).kit
local Module = nn.Module

local function copyGradient(self, _, gradOutput)
   return self.gradInput and kit.assign(self.gradInput, gradOutput)
end

local function zeroGradient(self, input)
   return self.gradInput:resize(input:size()):zero()
end

-- Returns a parameter repeated so that it pairs with the elements of the input: along its dimensions of size 1 if
-- the two have one rank, and otherwise once for each sample.
local function spread(self, parameter, input)
   local count, total = parameter:nElement(), kit.expectTensor(self, input):nElement()
   if count == total then return parameter end
   if count == 1 then return kit.viewed(parameter, 1):expand(total) end
   local fits = parameter:dim() == input:dim()
   for d = 1, fits and input:dim() or 0 do
      fits = fits and (parameter:size(d) == 1 or parameter:size(d) == input:size(d))
   end
   if fits then return parameter:expandAs(input) end
   if total == 0 or total ~= count * input:size(1) then
      kit.fail(self, 'size mismatch: input is %s, which %s does not cover', kit.shape(input), kit.shape(parameter))
   end
   return kit.viewed(parameter, 1, count):expand(input:size(1), count)
end

-- Adds to a parameter's gradient the terms of all the elements that it was spread over.
local function gather(self, gradient, terms, scale)
   local repeated = spread(self, gradient, terms)
   terms = kit.viewed(terms, repeated:size())
   for d = 1, repeated:dim() do
      if repeated:stride(d) == 0 then terms = terms:sum(d) end
   end
   gradient:add(scale or 1, terms)
end

local function shifting(class)
   function class:updateOutput(input) return self.output:add(input, spread(self, self.bias, input)) end
   class.updateGradInput = copyGradient
   function class:accGradParameters(input, gradOutput, scale)
      gather(self, self.gradBias, kit.viewed(gradOutput, input:size()), scale)
   end
   return class
end

local function scaling(class)
   function class:reset(deviation) return kit.randomize(self, deviation, self.weight:nElement()) end
   function class:updateOutput(input) return self.output:cmul(input, spread(self, self.weight, input)) end
   function class:updateGradInput(input, gradOutput)
      return self.gradInput and self.gradInput:resizeAs(input):copy(gradOutput):cmul(spread(self, self.weight, input))
   end
   function class:accGradParameters(input, gradOutput, scale)
      gather(self, self.gradWeight, torch.cmul(input, gradOutput), scale)
   end
   return class
end

local Add = shifting(kit.layer('Add'))

--- Adds a learned bias of inputSize elements, or a single learned number if scalar is true.
function Add:__init(inputSize, scalar)
   Module.__init(self)
   kit.addParameter(self, 'bias', scalar and 1 or inputSize)
   self.scalar, self._ones = scalar, torch.ones(1)
   self:reset()
end

function Add:reset(deviation) return kit.randomize(self, deviation, self.bias:size(1)) end

local CAdd = shifting(kit.layer('CAdd'))

--- Adds a learned bias of the given sizes, which repeats along those that are 1.
function CAdd:__init(...)
   Module.__init(self)
   kit.addParameter(self, 'bias', ...)
   self.size = self.bias:size()
   self:reset()
end

function CAdd:reset(deviation) return kit.randomize(self, deviation, self.bias:nElement()) end

local Mul = scaling(kit.layer('Mul'))

--- Multiplies by a single learned number.
function Mul:__init()
   Module.__init(self)
   kit.addParameter(self, 'weight', 1)
   self:reset()
end

local CMul = scaling(kit.layer('CMul'))

--- Multiplies by a learned weight of the given sizes, which repeats along those that are 1.
function CMul:__init(...)
   Module.__init(self)
   kit.addParameter(self, 'weight', ...)
   self.size = self.weight:size()
   self:reset()
end

local AddConstant = kit.layer('AddConstant')

--- Adds a number, or a vector to each sample. In place, backward restores the input.
function AddConstant:__init(constant, inplace)
   Module.__init(self)
   self.constant_scalar, self.inplace = constant, kit.flag(self, 'inplace', inplace)
end

local function addend(self, input)
   local constant = self.constant_scalar
   return torch.isTensor(constant) and spread(self, constant, input) or kit.expectNumber(self, 'the constant', constant)
end

function AddConstant:updateOutput(input)
   if self.inplace then self.output:set(input) end
   return self.output:add(input, addend(self, input))
end

function AddConstant:updateGradInput(input, gradOutput)
   if not self.inplace then return copyGradient(self, input, gradOutput) end
   input:csub(addend(self, input))
   return self.gradInput:set(gradOutput)
end

local MulConstant = kit.layer('MulConstant')

--- Multiplies by a number. In place, backward restores the input.
function MulConstant:__init(constant, inplace)
   Module.__init(self)
   self.constant_scalar = kit.expectNumber(self, 'the constant', constant)
   self.inplace = kit.flag(self, 'inplace', inplace)
end

function MulConstant:updateOutput(input)
   if self.inplace then self.output:set(input) end
   return self.output:mul(kit.expectTensor(self, input), self.constant_scalar)
end

function MulConstant:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   if self.inplace then
      input:div(self.constant_scalar)
      self.gradInput:set(gradOutput)
   end
   return self.gradInput:mul(gradOutput, self.constant_scalar)
end

local Constant = kit.layer('Constant')
Constant.updateGradInput = zeroGradient

--- Gives a number or a tensor whatever the input, once for each sample if that has more than nInputDim dimensions.
function Constant:__init(value, nInputDim)
   Module.__init(self)
   self.value = type(value) == 'number' and torch.Tensor{value} or kit.expectTensor(self, value, 'the value')
   self.nInputDim = nInputDim
end

function Constant:updateOutput(input)
   if not self.nInputDim or input:dim() <= self.nInputDim then return kit.assign(self.output, self.value) end
   self.output:resize(input:size(1), unpack(self.value:size():totable()))
   return self.output:copy(spread(self, self.value, self.output))
end

local function passOn(self, input) return self.output:set(input) end

local GradientReversal = kit.layer('GradientReversal')
GradientReversal.__version, GradientReversal.updateOutput = 2, passOn

--- Passes the input on, and multiplies its gradient by -lambda.
function GradientReversal:__init(lambda)
   Module.__init(self)
   self.lambda = lambda or 1
end

--- Changes lambda.
function GradientReversal:setLambda(lambda) self.lambda = lambda end

function GradientReversal:updateGradInput(_, gradOutput) return self.gradInput:mul(gradOutput, -(self.lambda or 1)) end

local ZeroGrad = kit.layer('ZeroGrad')
ZeroGrad.updateOutput = passOn

--- Passes the input on, and lets no gradient back.
function ZeroGrad:__init() Module.__init(self) end

function ZeroGrad:updateGradInput(input)
   self.gradInput = nn.utils.recursiveFill(nn.utils.recursiveResizeAs(self.gradInput, input), 0)
   return self.gradInput
end

local L1Penalty = kit.layer('L1Penalty')
L1Penalty.clearState = kit.letGo

--- Passes the input on, keeps l1weight times its L1 norm in the field loss, and adds that penalty's gradient.
function L1Penalty:__init(l1weight, sizeAverage, provideOutput)
   Module.__init(self)
   self.l1weight, self.sizeAverage, self.provideOutput = l1weight, sizeAverage or false, provideOutput ~= false
end

local function strength(self, input) return self.l1weight / (self.sizeAverage and input:nElement() or 1) end

function L1Penalty:updateOutput(input)
   self.loss, self.output = strength(self, input) * input:norm(1), input
   return input
end

function L1Penalty:updateGradInput(input, gradOutput)
   self.gradInput:sign(input):mul(strength(self, input))
   return self.provideOutput ~= false and self.gradInput:add(gradOutput) or self.gradInput
end
