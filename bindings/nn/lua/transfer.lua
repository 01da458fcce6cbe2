-- Transfer functions.
local nn = ...
local kit = getmetatable(nn).kit
local loops, Module = kit.loops, nn.Module

-- Defines a layer on the loops of a function. Where the field inplace is set, its results overwrite its arguments.
local function transfer(name, defaults, loop)
   local class = kit.layer(name, 'Module', defaults)
   local forward, back = loops[loop or name], loops[(loop or name) .. 'Back']
   if not (defaults and defaults.inplace == false) then
      class.updateOutput, class.updateGradInput = forward, back
      return class
   end
   function class:updateOutput(input)
      if self.inplace then self.output:set(kit.expectTensor(self, input)) end
      return forward(self, input)
   end
   function class:updateGradInput(input, gradOutput)
      if self.inplace then self.gradInput = gradOutput.new(gradOutput) end
      return back(self, input, gradOutput)
   end
   return class
end

for _, name in ipairs{'SoftSign', 'Sigmoid', 'LogSigmoid', 'Tanh', 'Abs', 'Exp', 'Log', 'Square',
   'SoftMax', 'LogSoftMax'} do
   transfer(name)
end
transfer('SpatialSoftMax', nil, 'SoftMax')
transfer('SpatialLogSoftMax', nil, 'LogSoftMax')

local TanhShrink = transfer('TanhShrink')

--- Computes x - tanh(x).
function TanhShrink:__init()
   Module.__init(self)
   self.tanh = nn.Tanh() -- Torch7 needs this to run a save
end

local Threshold = transfer('Threshold', {threshold = 1e-6, val = 0, inplace = false})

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

local ReLU = kit.layer('ReLU', 'Threshold', {threshold = 0})

--- Computes max(x, 0).
function ReLU:__init(inplace) Threshold.__init(self, 0, 0, inplace) end

local HardTanh = transfer('HardTanh', {min_val = -1, max_val = 1, inplace = false})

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

local ReLU6 = transfer('ReLU6', {min_val = 0, max_val = 6, inplace = false}, 'HardTanh')

--- Clamps each element to [0, 6].
function ReLU6:__init(inplace)
   Module.__init(self)
   self.inplace = kit.flag(self, 'inplace', inplace)
end

local LeakyReLU = transfer('LeakyReLU', {negval = 0.01, inplace = false})

--- Multiplies the negative elements by negval, 0.01 by default.
function LeakyReLU:__init(negval, inplace)
   Module.__init(self)
   if type(negval) == 'boolean' then negval, inplace = nil, inplace or negval end
   self.negval = negval or 0.01
   -- A negative slope changes signs, and backward needs those of the input.
   self.inplace = self.negval >= 0 and inplace or false
end

function LeakyReLU:__tostring__() return ('%s(%g)'):format(torch.type(self), self.negval) end

local ELU = transfer('ELU', {alpha = 1, inplace = false})

--- Replaces each negative element by alpha * (exp(x) - 1).
function ELU:__init(alpha, inplace)
   Module.__init(self)
   self.alpha, self.inplace = kit.expectNumber(self, 'alpha', alpha or 1), kit.flag(self, 'inplace', inplace)
end

function ELU:__tostring__() return ('%s (alpha:%f)'):format(torch.type(self), self.alpha) end

for _, name in ipairs{'HardShrink', 'SoftShrink'} do
   local class = transfer(name, {lambda = 0.5})

   --- Zeroes the elements within lambda of 0. The soft kind also moves the others that far towards it.
   function class:__init(lambda)
      Module.__init(self)
      self.lambda = lambda or 0.5
   end
end

local SoftPlus = transfer('SoftPlus', {beta = 1, threshold = 20})

--- Computes log(1 + exp(beta * x)) / beta.
function SoftPlus:__init(beta)
   Module.__init(self)
   self.beta, self.threshold = beta or 1, 20
end

local Sqrt = transfer('Sqrt', {eps = 0})

--- Computes the square root. As in Torch7, eps is kept and has no effect.
function Sqrt:__init(eps)
   Module.__init(self)
   self.eps = eps or 0
end

local Power = transfer('Power')

--- Raises each element to a power.
function Power:__init(power)
   Module.__init(self)
   self.pow = kit.expectNumber(self, 'the power', power)
end

local SoftMin = kit.layer('SoftMin')
kit.scratch(SoftMin, 'mininput')

--- Is SoftMax of the negated input.
function SoftMin:__init() Module.__init(self) end

function SoftMin:updateOutput(input) return loops.SoftMax(self, -kit.expectTensor(self, input)) end

function SoftMin:updateGradInput(input, gradOutput) return loops.SoftMaxBack(self, input, gradOutput):neg() end

local PReLU = kit.layer('PReLU', 'Module', {nOutputPlane = 0})
kit.scratch(PReLU, 'gradWeightBuf', 'gradWeightBuf2')

--- Multiplies the negative elements by a learned slope: one for each of nOutputPlane planes, or else one for all.
function PReLU:__init(nOutputPlane)
   Module.__init(self)
   self.nOutputPlane = nOutputPlane or 0
   kit.addParameter(self, 'weight', math.max(self.nOutputPlane, 1))
   self.weight:fill(0.25)
end

-- Returns a tensor as samples x planes x the rest.
local function byPlane(self, tensor)
   local planes = self.weight:nElement()
   if planes == 1 then return kit.viewed(tensor, 1, 1, -1) end
   if tensor:dim() > 1 and tensor:size(2) == planes then return kit.viewed(tensor, tensor:size(1), planes, -1) end
   if tensor:dim() % 2 == 1 and tensor:size(1) == planes then return kit.viewed(tensor, 1, planes, -1) end
   kit.fail(self, 'size mismatch: input is %s, but %d planes are expected', kit.shape(tensor), planes)
end

local function slopesAt(self, input)
   return kit.viewed(self.weight, 1, -1, 1):expandAs(byPlane(self, kit.expectTensor(self, input)))
end

function PReLU:updateOutput(input)
   local slopes = slopesAt(self, input)
   return self.output:cmax(input, 0):addcmul(torch.cmin(input, 0), slopes)
end

function PReLU:updateGradInput(input, gradOutput)
   local open = torch.sign(input):cmax(0)
   return self.gradInput:mul(open, -1):add(1):cmul(slopesAt(self, input)):add(open):cmul(gradOutput)
end

function PReLU:accGradParameters(input, gradOutput, scale)
   self.gradWeight:add(scale or 1, byPlane(self, torch.cmin(input, 0):cmul(gradOutput)):sum(3):sum(1))
end

local RReLU = kit.layer('RReLU', 'Module', {inplace = false})
kit.scratch(RReLU, 'noise')

--- Multiplies each negative element by a slope drawn from [lower, upper], or by their mean in evaluation.
function RReLU:__init(lower, upper, inplace)
   Module.__init(self)
   self.lower, self.upper, self.inplace = lower or 1 / 8, upper or 1 / 3, inplace or false
   if self.lower < 0 or self.lower > self.upper then kit.fail(self, 'the slopes must satisfy 0 <= lower <= upper') end
   self.train, self.noise = true, torch.Tensor()
end

function RReLU:updateOutput(input)
   local closed = kit.expectTensor(self, input):le(0)
   self.noise:resizeAs(input):fill(1)
   if not self.train then
      self.noise:maskedFill(closed, (self.lower + self.upper) / 2)
   elseif closed:any() then
      self.noise:maskedCopy(closed, torch.DoubleTensor(closed:sum()):uniform(self.lower, self.upper):typeAs(input))
   end
   if self.inplace then self.output:set(input) end
   return self.output:cmul(input, self.noise)
end

function RReLU:updateGradInput(_, gradOutput)
   if self.inplace then self.gradInput:set(gradOutput) end
   return self.gradInput:cmul(gradOutput, self.noise)
end

function RReLU:__tostring__() return ('%s (l:%f, u:%f)'):format(torch.type(self), self.lower, self.upper) end

local GatedLinearUnit = kit.layer('GatedLinearUnit')

--- Multiplies the first half of a dimension, by default the last, by the sigmoid of the second half.
function GatedLinearUnit:__init(dim)
   Module.__init(self)
   self.dim = dim
end

local function halves(self, tensor)
   local dimension = kit.dimension(self, tensor, self.dim or -1)
   local half = tensor:size(dimension) / 2
   if half % 1 ~= 0 then kit.fail(self, 'input is %s, but dimension %d must be even', kit.shape(tensor), dimension) end
   return tensor:narrow(dimension, 1, half), tensor:narrow(dimension, half + 1, half)
end

function GatedLinearUnit:updateOutput(input)
   local values, gates = halves(self, input)
   return self.output:sigmoid(gates):cmul(values)
end

function GatedLinearUnit:updateGradInput(input, gradOutput)
   local values, gates = halves(self, input)
   local ofValues, ofGates = halves(self, self.gradInput:resizeAs(input))
   ofValues:sigmoid(gates)
   ofGates:fill(1):csub(ofValues):cmul(values):cmul(ofValues:cmul(gradOutput))
   return self.gradInput
end
