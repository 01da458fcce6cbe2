-- Transfer functions.
local nn = ...
local kit = getmetatable(nn).kit
local THNN, Module, result = require 'nn.THNN', nn.Module, kit.result

local function nothing() end

local function transfer(name, settings, loops) return kit.passes(kit.layer(name), loops or name, settings) end

-- Is transfer, for a function whose backward loop takes the output before the settings.
local function fromOutput(name, settings, loops)
   local class, back = transfer(name, settings, loops), THNN[(loops or name) .. '_updateGradInput']
   settings = settings or nothing
   function class:updateGradInput(input, gradOutput)
      back(input, gradOutput, result(self, 'gradInput', input), self.output, settings(self))
      return self.gradInput
   end
   return class
end

for _, name in ipairs{'SoftSign', 'LogSigmoid', 'Abs', 'Log', 'Square'} do transfer(name) end
for _, name in ipairs{'Sigmoid', 'Tanh', 'Exp', 'SoftMax', 'LogSoftMax'} do fromOutput(name) end
fromOutput('SpatialSoftMax', nil, 'SoftMax')
fromOutput('SpatialLogSoftMax', nil, 'LogSoftMax')

local TanhShrink = transfer('TanhShrink')

--- Computes x - tanh(x).
function TanhShrink:__init()
   Module.__init(self)
   self.tanh = nn.Tanh() -- Torch7 needs this to run a save
end

local Threshold = transfer('Threshold', function(self)
   return self.threshold or 0, self.val or 0, not not self.inplace
end)

--- Replaces each element that is not above a threshold by a value.
function Threshold:__init(threshold, value, inplace)
   Module.__init(self)
   self.threshold = kit.expectNumber(self, 'the threshold', threshold or 1e-6)
   self.val = kit.expectNumber(self, 'the value', value or 0)
   self.inplace = kit.flag(self, 'inplace', inplace)
   self:validateParameters()
end

--- Raises an error if working in place would hide from backward which elements were replaced.
function Threshold:validateParameters()
   if self.inplace and self.val > self.threshold then
      kit.fail(self, 'in place, the value (%g) must not exceed the threshold (%g)', self.val, self.threshold)
   end
end

local ReLU = kit.layer('ReLU', 'Threshold')

--- Computes max(x, 0).
function ReLU:__init(inplace) Threshold.__init(self, 0, 0, inplace) end

local HardTanh = transfer('HardTanh', function(self)
   return self.min_val or -1, self.max_val or 1, not not self.inplace
end)

--- Clamps each element, by default to [-1, 1].
function HardTanh:__init(least, most, inplace)
   Module.__init(self)
   self.min_val, self.max_val, self.inplace = least or -1, most or 1, kit.flag(self, 'inplace', inplace)
   if self.min_val >= self.max_val then
      kit.fail(self, 'the range from %g to %g is empty', self.min_val, self.max_val)
   end
end

local Clamp = kit.layer('Clamp', 'HardTanh')

--- Clamps each element to [least, most].
function Clamp:__init(least, most) HardTanh.__init(self, least, most) end

local ReLU6 = transfer('ReLU6', function(self) return 0, 6, not not self.inplace end, 'HardTanh')

--- Clamps each element to [0, 6].
function ReLU6:__init(inplace)
   Module.__init(self)
   self.inplace = kit.flag(self, 'inplace', inplace)
end

local LeakyReLU = transfer('LeakyReLU', function(self) return self.negval or 0.01, not not self.inplace end)

--- Multiplies the negative elements by negval, 0.01 by default.
function LeakyReLU:__init(negval, inplace)
   Module.__init(self)
   if type(negval) == 'boolean' then negval, inplace = nil, inplace or negval end
   self.negval = negval or 0.01
   -- A negative slope changes signs, and backward needs those of the input.
   self.inplace = self.negval >= 0 and inplace or false
end

function LeakyReLU:__tostring__() return ('%s(%g)'):format(torch.type(self), self.negval) end

local ELU = fromOutput('ELU', function(self) return self.alpha or 1, not not self.inplace end)

--- Replaces each negative element by alpha * (exp(x) - 1).
function ELU:__init(alpha, inplace)
   Module.__init(self)
   self.alpha, self.inplace = kit.expectNumber(self, 'alpha', alpha or 1), kit.flag(self, 'inplace', inplace)
end

function ELU:__tostring__() return ('%s (alpha:%f)'):format(torch.type(self), self.alpha) end

for _, name in ipairs{'HardShrink', 'SoftShrink'} do
   local class = transfer(name, function(self) return self.lambda or 0.5 end)

   --- Zeroes the elements within lambda of 0. The soft kind also moves the others that far towards it.
   function class:__init(lambda)
      Module.__init(self)
      self.lambda = lambda or 0.5
   end
end

local SoftPlus = fromOutput('SoftPlus', function(self) return self.beta or 1, self.threshold or 20 end)

--- Computes log(1 + exp(beta * x)) / beta.
function SoftPlus:__init(beta)
   Module.__init(self)
   self.beta, self.threshold = beta or 1, 20
end

local Sqrt = fromOutput('Sqrt')

--- Computes the square root. As in Torch7, eps is kept and has no effect.
function Sqrt:__init(eps)
   Module.__init(self)
   self.eps = eps or 0
end

local Power = transfer('Power', function(self) return self.pow end)

--- Raises each element to a power.
function Power:__init(power)
   Module.__init(self)
   self.pow = kit.expectNumber(self, 'the power', power)
end

local SoftMin = kit.layer('SoftMin')
kit.scratch(SoftMin, 'mininput')

--- Is SoftMax of the negated input.
function SoftMin:__init() Module.__init(self) end

function SoftMin:updateOutput(input)
   local output = result(self, 'output', input)
   THNN.SoftMax_updateOutput(-input, output)
   return output
end

function SoftMin:updateGradInput(input, gradOutput)
   THNN.SoftMax_updateGradInput(input, gradOutput, result(self, 'gradInput', input), self.output)
   return self.gradInput:neg()
end

local PReLU = transfer('PReLU', function(self) return self.weight, self.nOutputPlane or 0 end)
kit.scratch(PReLU, 'gradWeightBuf', 'gradWeightBuf2')

--- Multiplies the negative elements by a learned slope: one for each of nOutputPlane planes, or else one for all.
function PReLU:__init(nOutputPlane)
   Module.__init(self)
   self.nOutputPlane = nOutputPlane or 0
   kit.addParameter(self, 'weight', math.max(self.nOutputPlane, 1))
   self.weight:fill(0.25)
end

function PReLU:accGradParameters(input, gradOutput, scale)
   THNN.PReLU_accGradParameters(input, gradOutput, nil, self.weight, self.gradWeight, nil, nil, self.nOutputPlane or 0,
      scale or 1)
end

local RReLU = transfer('RReLU', function(self, input)
   return result(self, 'noise', input), self.lower, self.upper, not not self.train, not not self.inplace
end)
kit.scratch(RReLU, 'noise')

--- Multiplies each negative element by a slope drawn from [lower, upper], or by their mean in evaluation.
function RReLU:__init(lower, upper, inplace)
   Module.__init(self)
   self.lower, self.upper, self.inplace = lower or 1 / 8, upper or 1 / 3, inplace or false
   if self.lower < 0 or self.lower > self.upper then kit.fail(self, 'the slopes must satisfy 0 <= lower <= upper') end
   self.train, self.noise = true, torch.Tensor()
end

function RReLU:__tostring__() return ('%s (l:%f, u:%f)'):format(torch.type(self), self.lower, self.upper) end

local GatedLinearUnit = transfer('GatedLinearUnit', function(self, input)
   return kit.dimension(self, input, self.dim or -1)
end, 'GatedLinear')

--- Multiplies the first half of a dimension, by default the last, by the sigmoid of the second half.
function GatedLinearUnit:__init(dim)
   Module.__init(self)
   self.dim = dim
end
