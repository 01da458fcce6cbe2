-- Layers that reduce a dimension, or divide by such a reduction.
local nn = ...
local kit = getmetatable(nn).kit
local Module = nn.Module

local function reducedDimension(self, input)
   return kit.dimension(self, input, self.dimension or 1, self.nInputDims)
end

-- Drops the reduced dimension from the output, unless it is the only one.
local function squeezed(output, dimension)
   return output:dim() > 1 and output:set(output:select(dimension, 1)) or output
end

-- Returns gradOutput with the reduced dimension back in place.
local function unsqueezed(gradOutput, input, dimension)
   local size = input:size()
   size[dimension] = 1
   return kit.viewed(gradOutput, size)
end

-- A Mean from before it was a kind of Sum has no such field.
local function averages(self)
   return self.sizeAverage or self.sizeAverage == nil and torch.isTypeOf(self, 'nn.Mean')
end

local Sum = kit.layer('Sum')

--- Sums along a dimension, and drops it unless squeeze is false. Samples have nInputDims dimensions.
function Sum:__init(dimension, nInputDims, sizeAverage, squeeze)
   Module.__init(self)
   self.dimension, self.nInputDims = dimension or 1, nInputDims
   self.sizeAverage, self.squeeze = sizeAverage or false, kit.flag(self, 'squeeze', squeeze, true)
end

function Sum:updateOutput(input)
   local dimension = reducedDimension(self, input)
   if not torch.isTensor(self.output) then self.output = input.new() end
   self.output:sum(input, dimension)
   if averages(self) then self.output:div(input:size(dimension)) end
   return self.squeeze ~= false and squeezed(self.output, dimension) or self.output
end

function Sum:updateGradInput(input, gradOutput)
   local dimension = reducedDimension(self, input)
   kit.assign(self.gradInput, unsqueezed(gradOutput, input, dimension):expandAs(input))
   return averages(self) and self.gradInput:div(input:size(dimension)) or self.gradInput
end

local Mean = kit.layer('Mean', 'Sum')

--- Takes the mean along a dimension. Samples have nInputDims dimensions.
function Mean:__init(dimension, nInputDims) Sum.__init(self, dimension, nInputDims, true) end

for name, find in pairs{Max = 'max', Min = 'min'} do
   local class = kit.layer(name)
   kit.scratch(class, '_indices', '_output')

   --- Takes the extreme along a dimension. Samples have nInputDims dimensions.
   function class:__init(dimension, nInputDims)
      Module.__init(self)
      self.dimension, self.nInputDims = dimension or 1, nInputDims
   end

   function class:updateOutput(input)
      local dimension = reducedDimension(self, input)
      self._indices = self._indices and self._indices:long() or torch.LongTensor()
      torch[find](self.output, self._indices, input, dimension)
      return squeezed(self.output, dimension)
   end

   function class:updateGradInput(input, gradOutput)
      local dimension = reducedDimension(self, input)
      self.gradInput:resizeAs(input):zero()
      return self.gradInput:scatter(dimension, self._indices, unsqueezed(gradOutput, input, dimension))
   end

   function class:type(typeName, cache)
      if typeName then self._indices = nil end
      return Module.type(self, typeName, cache)
   end
end

local Normalize = kit.layer('Normalize')
kit.scratch(Normalize, 'norm', 'normp', 'buffer', 'buffer2', 'cross', '_output', '_gradInput', '_indices')

--- Divides each vector by its p-norm, where p may be math.huge.
function Normalize:__init(p, eps)
   Module.__init(self)
   if kit.expectNumber(self, 'p', p) <= 0 then kit.fail(self, 'p must be positive, not %g', p) end
   self.p, self.eps = p, eps or 1e-10
end

function Normalize:updateOutput(input)
   local rows, eps = kit.rows(self, input), self.eps or 1e-10
   if self.p == math.huge then
      self.norm = torch.abs(rows):max(2):add(eps)
   else
      self.norm = torch.abs(rows):pow(self.p):sum(2):add(eps):pow(1 / self.p)
   end
   return self.output:cdiv(input, self.norm:expandAs(rows))
end

function Normalize:updateGradInput(input, gradOutput)
   local rows, unit = kit.rows(self, input), kit.rows(self, self.output)
   -- This is the gradient of the norm.
   local slopes
   if self.p == math.huge then
      slopes = unit.new(unit:size()):zero():scatter(2, select(2, torch.abs(unit):max(2)), 1):cmul(unit)
   elseif self.p < 2 then -- eps keeps the slope at 0 finite
      slopes = torch.abs(rows):add(self.eps or 1e-10):cdiv(self.norm:expandAs(rows)):pow(self.p - 2):cmul(unit)
   else
      slopes = torch.abs(unit):pow(self.p - 2):cmul(unit)
   end
   local along = torch.cmul(unit, gradOutput):sum(2):expandAs(rows)
   return self.gradInput:resizeAs(input):copy(gradOutput):addcmul(-1, slopes, along):cdiv(self.norm:expandAs(rows))
end

function Normalize:__tostring__()
   return (self.p % 1 == 0 and '%s(%d)' or '%s(%f)'):format(torch.type(self), self.p)
end
