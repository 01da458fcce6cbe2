-- Local contrast normalization, which compares each pixel with a weighted window around it, over all planes.
local nn = ...
local kit = getmetatable(nn).kit

local function start(self, planes, kernel)
   nn.Module.__init(self)
   self.nInputPlane, self.kernel = planes or 1, kit.expectTensor(self, kernel or torch.ones(9, 9), 'kernel')
   local dims = self.kernel:dim()
   if dims < 1 or dims > 2 or self.kernel:nElement() % 2 == 0 then
      kit.fail(self, 'kernel must be 1D or 2D with odd sizes, not %s', kit.shape(self.kernel))
   end
end

local function withKernel(convolution, kernel)
   local weights = convolution.weight:view(-1, kernel:nElement())
   weights:copy(kit.viewed(kernel, 1, -1):typeAs(weights):expandAs(weights))
   convolution.bias:zero()
   return convolution
end

-- Adds to a chain the layers that give every plane the weighted sums of the windows. A 1D kernel serves both axes.
local function addWindowSums(self, chain)
   local planes, kernel = self.nInputPlane, self.kernel
   local height, width = kernel:size(1), kernel:size(kernel:dim())
   local across, down = (width - 1) / 2, (height - 1) / 2
   chain:add(nn.SpatialZeroPadding(across, across, down, down))
   if kernel:dim() == 1 then
      chain:add(withKernel(nn.SpatialConvolutionMap(nn.tables.oneToOne(planes), width, 1), kernel))
      width = 1
   end
   return chain:add(withKernel(nn.SpatialConvolution(planes, 1, width, height), kernel)):add(nn.Replicate(planes, 1, 3))
end

-- Returns how much of each window's weight falls inside the image, which is less near the edges.
local function coverage(self, input)
   if not kit.expectDims(self, input, 3, 4):isSameSizeAs(self.coef) then
      self.coef = self.meanestimator:updateOutput(input.new(input:size()):fill(1)):clone():viewAs(input)
      self._inpsz = nil -- Torch7 would take it for the size of coef
   end
   return self.coef
end

local function emptying(class, ...)
   local parts = {...}
   function class:clearState()
      for _, part in ipairs(parts) do self[part]:clearState() end
      self.coef, self._inpsz = self.kernel.new(), nil
      return kit.letGo(self)
   end
end

local Subtractive = kit.class('SpatialSubtractiveNormalization', 'Module')
emptying(Subtractive, 'meanestimator', 'divider', 'subtractor')

--- Subtracts from each pixel the mean of its window. The kernel, 9x9 ones unless given, is scaled in place.
function Subtractive:__init(nInputPlane, kernel)
   start(self, nInputPlane, kernel)
   self.kernel:div(self.kernel:sum() * self.nInputPlane)
   self.meanestimator = addWindowSums(self, nn.Sequential())
   self.divider, self.subtractor, self.coef = nn.CDivTable(), nn.CSubTable(), torch.Tensor()
end

function Subtractive:updateOutput(input)
   local inside = coverage(self, input)
   local mean = self.divider:updateOutput{self.meanestimator:updateOutput(input), inside}
   self.output = self.subtractor:updateOutput{input, mean}
   return self.output
end

function Subtractive:updateGradInput(input, gradOutput)
   local throughMean = self.meanestimator:updateGradInput(input, torch.cdiv(gradOutput, self.coef))
   return kit.assign(self.gradInput, gradOutput):add(-1, throughMean)
end

local Divisive = kit.class('SpatialDivisiveNormalization', 'Module')
emptying(Divisive, 'meanestimator', 'stdestimator', 'divider', 'thresholder', 'normalizer')

--- Divides each pixel by the root mean square of its window, or by thresval where that is no more than threshold.
function Divisive:__init(nInputPlane, kernel, threshold, thresval)
   start(self, nInputPlane, kernel)
   self.threshold, self.thresval = threshold or 1e-4, thresval or threshold or 1e-4
   self.kernel:div(self.kernel:sum() * self.nInputPlane ^ (self.kernel:dim() / 2))
   self.meanestimator = addWindowSums(self, nn.Sequential())
   self.stdestimator = addWindowSums(self, nn.Sequential():add(nn.Square())):add(nn.Sqrt())
   self.divider, self.normalizer, self.coef = nn.CDivTable(), nn.CDivTable(), torch.Tensor()
   self.thresholder = nn.Threshold(self.threshold, self.thresval)
end

function Divisive:updateOutput(input)
   local inside = coverage(self, input)
   local spread = self.divider:updateOutput{self.stdestimator:updateOutput(input), inside}
   self.output = self.normalizer:updateOutput{input, self.thresholder:updateOutput(spread)}
   return self.output
end

function Divisive:updateGradInput(input, gradOutput)
   local direct, ofDivisor = unpack(self.normalizer:updateGradInput({input, self.thresholder.output}, gradOutput))
   local ofSpread = self.thresholder:updateGradInput(self.divider.output, ofDivisor)
   local throughSpread = self.stdestimator:updateGradInput(input, torch.cdiv(ofSpread, self.coef))
   return kit.assign(self.gradInput, direct):add(throughSpread)
end

local Contrastive = kit.class('SpatialContrastiveNormalization', 'Module')

--- Is SpatialSubtractiveNormalization and then SpatialDivisiveNormalization.
function Contrastive:__init(nInputPlane, kernel, threshold, thresval)
   start(self, nInputPlane, kernel)
   local centre = nn.SpatialSubtractiveNormalization(self.nInputPlane, self.kernel)
   local scale = nn.SpatialDivisiveNormalization(self.nInputPlane, self.kernel, threshold, thresval)
   self.threshold, self.thresval = scale.threshold, scale.thresval
   self.normalizer = nn.Sequential():add(centre):add(scale)
end

function Contrastive:updateOutput(input)
   self.output = self.normalizer:updateOutput(input)
   return self.output
end

function Contrastive:updateGradInput(input, gradOutput)
   self.gradInput = self.normalizer:updateGradInput(input, gradOutput)
   return self.gradInput
end

function Contrastive:clearState()
   self.normalizer:clearState()
   return kit.letGo(self)
end
