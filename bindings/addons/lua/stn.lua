-- Spatial transformers. Images are batch x height x width x planes, and a grid holds y and then x, from -1 to 1.
require 'nn'
local THNN = require 'nn.THNN'

local function batched(x, dims) return x:dim() == dims and x or nn.utils.addSingletonDimension(x, 1) end

-- Returns the arguments of a loop. A batch that repeats one image, by a stride of 0, becomes that image, with all the
-- grids as one.
local function arranged(images, ...)
   local others = {...}
   if images:dim() ~= 4 or images:stride(1) ~= 0 then return images, ... end
   for i, other in ipairs(others) do
      others[i] = other:stride(1) == 0 and other:narrow(1, 1, 1) or other:view(1, -1, other:size(3), other:size(4))
   end
   return images:narrow(1, 1, 1), unpack(others)
end

local function sample(_, images, grids, output)
   THNN.BilinearSamplerBHWD_updateOutput(arranged(images, grids:contiguous(), output))
end

local function sampleBack(_, images, grids, gradImages, gradGrids, gradOutput)
   THNN.BilinearSamplerBHWD_updateGradInput(
      arranged(images, gradImages, grids:contiguous(), gradGrids, gradOutput:contiguous()))
end

-- Other packages call the two loops by these names.
for _, name in ipairs{'torch.FloatTensor', 'torch.DoubleTensor'} do
   local class = torch.getmetatable(name)
   class.nn = rawget(class, 'nn') or {}
   class.nn.BilinearSamplerBHWD_updateOutput, class.nn.BilinearSamplerBHWD_updateGradInput = sample, sampleBack
end

local Sampler, Module = torch.class('nn.BilinearSamplerBHWD', 'nn.Module')

function Sampler:__init()
   Module.__init(self)
   self.gradInput = {}
end

function Sampler:updateOutput(input)
   local images, grids = batched(input[1], 4), batched(input[2], 4)
   local sizes = input[2]:size()
   sizes[#sizes] = images:size(4)
   sample(self, images, grids, batched(self.output:resize(sizes), 4))
   return self.output
end

function Sampler:updateGradInput(input, gradOutput)
   for i = 1, 2 do self.gradInput[i] = (self.gradInput[i] or input[i].new()):resizeAs(input[i]):zero() end
   sampleBack(self, batched(input[1], 4):contiguous(), batched(input[2], 4), batched(self.gradInput[1], 4),
      batched(self.gradInput[2], 4), batched(gradOutput, 4))
   return self.gradInput
end

local Grid = torch.class('nn.AffineGridGeneratorBHWD', 'nn.Module')

-- Turns each 2 x 3 matrix into the grid of height x width points that it moves a regular one to.
function Grid:__init(height, width)
   Module.__init(self)
   if not (height > 1 and width > 1) then error('nn.AffineGridGeneratorBHWD: the sizes must be at least 2', 0) end
   self.height, self.width, self.baseGrid = height, width, torch.ones(height, width, 3)
   self.baseGrid:select(3, 1):copy(torch.linspace(-1, 1, height):view(-1, 1):expand(height, width))
   self.baseGrid:select(3, 2):copy(torch.linspace(-1, 1, width):view(1, -1):expand(height, width))
   self.batchGrid = batched(self.baseGrid:clone(), 4) -- Torch7 wants this of a saved one
end

local function regularPoints(self, count)
   return self.baseGrid:view(1, -1, 3):expand(count, self.height * self.width, 3)
end

function Grid:updateOutput(input)
   local matrices = batched(input, 3)
   torch.bmm(self.output, regularPoints(self, matrices:size(1)), matrices:transpose(2, 3))
   if input:dim() == 2 then return self.output:resize(self.height, self.width, 2) end
   return self.output:resize(matrices:size(1), self.height, self.width, 2)
end

function Grid:updateGradInput(input, gradOutput)
   local gradPoints = gradOutput:contiguous():view(-1, self.height * self.width, 2)
   return torch.bmm(self.gradInput, gradPoints:transpose(2, 3), regularPoints(self, gradPoints:size(1))):resizeAs(input)
end

local Matrix = torch.class('nn.AffineTransformMatrixGenerator', 'nn.Module')

-- Turns an angle, a scale and two shifts, or those of them that are used, into a 2 x 3 matrix. With none of them it
-- takes the six elements.
function Matrix:__init(useRotation, useScale, useTranslation)
   Module.__init(self)
   self.useRotation, self.useScale, self.useTranslation = useRotation, useScale, useTranslation
   self.fullMode = not (useRotation or useScale or useTranslation)
end

-- Returns which of angle, scale and the two shifts each column of the input is.
local function columnsOf(self)
   local used = {}
   for i, isUsed in pairs{self.useRotation, self.useScale, self.useTranslation, self.useTranslation} do
      used[#used + 1] = isUsed and i or nil
   end
   table.sort(used)
   return torch.LongTensor(used)
end

-- Returns the cosines, the sines, the scales and the two shifts, as vectors.
local function settingsOf(self, input)
   local rows, columns = batched(input, 2), columnsOf(self)
   if rows:size(2) ~= columns:size(1) then
      error(('%s: Expected %d parameters, got %d'):format(torch.type(self), columns:size(1), rows:size(2)), 0)
   end
   local all = input.new{0, 1, 0, 0}:repeatTensor(rows:size(1), 1):indexCopy(2, columns, rows):t()
   return torch.cos(all[1]), torch.sin(all[1]), all[2], all[3], all[4]
end

-- Returns rows of six elements: the matrix with a and b as its first column, which shifts by y and x first.
local function elements(a, b, y, x)
   local rows = a.new(6, a:size(1))
   rows[1], rows[2], rows[3] = a, -b, torch.cmul(a, y):addcmul(-1, b, x)
   rows[4], rows[5], rows[6] = b, a, torch.cmul(b, y):addcmul(a, x)
   return rows:t()
end

function Matrix:updateOutput(input)
   if input:dim() == 1 then self.output:resize(2, 3) else self.output:resize(input:size(1), 2, 3) end
   if self.fullMode then return self.output:copy(input) end
   local cos, sin, scale, y, x = settingsOf(self, input)
   return self.output:copy(elements(cos:cmul(scale), sin:cmul(scale), y, x))
end

function Matrix:updateGradInput(input, gradOutput)
   if self.fullMode then return self.gradInput:resizeAs(input):copy(gradOutput) end
   local cos, sin, scale, y, x = settingsOf(self, input)
   local a, b, gradient = torch.cmul(cos, scale), torch.cmul(sin, scale), gradOutput:contiguous():view(-1, 6)
   local all, gradY, gradX = input.new(4, gradient:size(1)), gradient:select(2, 3), gradient:select(2, 6)
   all[1]:copy(elements(-b, a, y, x):cmul(gradient):sum(2))
   all[2]:copy(elements(cos, sin, y, x):cmul(gradient):sum(2))
   all[3], all[4] = torch.cmul(a, gradY):addcmul(b, gradX), torch.cmul(a, gradX):addcmul(-1, b, gradY)
   return self.gradInput:resizeAs(input):copy(all:index(1, columnsOf(self)):t())
end

return nn
