-- The layers of inn that nn's can compute. Models that came from Caffe hold them.
require 'nn'
local inn = {}

for _, name in ipairs{'SpatialMaxPooling', 'SpatialAveragePooling'} do
   local Pooling, Plain = torch.class('inn.' .. name, 'nn.' .. name, inn)

   function Pooling:__init(...)
      Plain.__init(self, ...)
      self:ceil()
   end

   function Pooling:read(...)
      Plain.read(self, ...)
      self.padW, self.padH, self.ceil_mode = self.padW or 0, self.padH or 0, true
   end
end

torch.class('inn.SpatialCrossResponseNormalization', 'nn.SpatialCrossMapLRN', inn)

local Same, Sequential = torch.class('inn.SpatialSameResponseNormalization', 'nn.Sequential', inn)

--- Divides each element by (1 + alpha * m) ^ beta, where m is the mean square of the size x size window around it.
function Same:__init(size, alpha, beta)
   Sequential.__init(self)
   self.size, self.alpha, self.beta = size or 3, alpha or 5e-5, beta or 0.75
   local margin, divisor = math.floor(self.size / 2), nn.Sequential()
   for _, step in ipairs{nn.Square(), nn.SpatialAveragePooling(self.size, self.size, 1, 1, margin, margin),
      nn.MulConstant(self.alpha), nn.AddConstant(1), nn.Power(self.beta)} do
      divisor:add(step)
   end
   self:add(nn.ConcatTable():add(nn.Identity()):add(divisor)):add(nn.CDivTable())
end

local Pyramid, Concat = torch.class('inn.SpatialPyramidPooling', 'nn.Concat', inn)

--- Joins the maxima over grids of any image, where each grid is given as {width, height}.
function Pyramid:__init(...)
   Concat.__init(self, 1)
   self.pyr = type((...)[1]) == 'table' and ... or {...}
   for _, grid in ipairs(self.pyr) do
      self:add(nn.Sequential():add(nn.SpatialAdaptiveMaxPooling(grid[1], grid[2])):add(nn.View(-1):setNumInputDims(3)))
   end
end

function Pyramid:updateOutput(input)
   self.dimension = input:dim() == 4 and 2 or 1
   return Concat.updateOutput(self, input)
end

local Mean, Module = torch.class('inn.MeanSubtraction', 'nn.Module', inn)

--- Subtracts one image from each input.
function Mean:__init(mean)
   Module.__init(self)
   self.mean = mean or error('inn.MeanSubtraction: the mean is missing', 0)
end

function Mean:updateOutput(input)
   local mean = (self.mean:dim() == 4 and self.mean[1] or self.mean):contiguous():view(1, -1)
   local rows = self.output:resizeAs(input):copy(input):view(-1, mean:size(2))
   rows:csub(mean:expandAs(rows))
   return self.output
end

function Mean:updateGradInput(_, gradOutput) return self.gradInput:resizeAs(gradOutput):copy(gradOutput) end

local Affine = torch.class('inn.ConstAffine', 'nn.Module', inn)

--- Multiplies each plane of a batch by its element of the field a, and adds that of b. Neither is learnt.
function Affine:__init(planes)
   Module.__init(self)
   self.a, self.b = torch.ones(planes), torch.zeros(planes)
end

local function perPlane(values, like)
   local sizes = like:size():fill(1)
   sizes[2] = values:nElement()
   return values:view(sizes):expandAs(like)
end

function Affine:updateOutput(input)
   return self.output:cmul(input, perPlane(self.a, input)):add(perPlane(self.b, input))
end

function Affine:updateGradInput(input, gradOutput) return self.gradInput:cmul(gradOutput, perPlane(self.a, input)) end

rawset(_G, 'inn', inn)
return inn
