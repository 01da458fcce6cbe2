-- Batch and cross-map normalization.
local nn = ...
local kit = getmetatable(nn).kit
local THNN, result = require 'nn.THNN', kit.result

local BatchNormalization, Module = kit.layer('BatchNormalization')
local SpatialBatchNormalization = kit.layer('SpatialBatchNormalization', 'BatchNormalization')
BatchNormalization.__version, SpatialBatchNormalization.__version = 2, 2
BatchNormalization.nDim, SpatialBatchNormalization.nDim = 2, 4
kit.layer('VolumetricBatchNormalization', 'BatchNormalization').nDim = 5
kit.scratch(BatchNormalization, 'save_mean', 'save_std', 'buffer', 'buffer2', 'centered', 'std', 'normalized', '_input',
   '_gradOutput')

--- Gives each of nOutput features a mean of 0 and a variance of 1 over the batch, or by the running statistics in
--- evaluation. It then applies a learned factor and bias, unless affine is false.
function BatchNormalization:__init(nOutput, eps, momentum, affine)
   Module.__init(self)
   if kit.expectNumber(self, 'nOutput', nOutput) < 1 then
      kit.fail(self, 'nOutput must be at least 1, not %g', nOutput)
   end
   self.eps, self.momentum = eps or 1e-5, momentum or 0.1
   self.affine, self.train = kit.flag(self, 'affine', affine, true), true
   self.running_mean, self.running_var = torch.zeros(nOutput), torch.ones(nOutput)
   if not self.affine then return end
   kit.addParameter(self, 'weight', nOutput)
   kit.addParameter(self, 'bias', nOutput)
   self:reset()
end

function BatchNormalization:reset()
   self.running_mean:zero()
   self.running_var:fill(1)
   if self.weight then self.weight:uniform() end
   if self.bias then self.bias:zero() end
end

--- Raises an error unless input is a batch or, in evaluation, one sample.
function BatchNormalization:checkInputDim(input)
   kit.expectDims(self, input, self.train == false and self.nDim - 1 or self.nDim, self.nDim)
end

local function asBatch(self, input)
   self:checkInputDim(input)
   return input:dim() == self.nDim and input or nn.utils.addSingletonDimension(input)
end

-- Returns the four statistics, and whether to take them from the batch: not if that has one value for each feature.
local function statistics(self, batch)
   return self.running_mean, self.running_var, result(self, 'save_mean', batch), result(self, 'save_std', batch),
      self.train and batch:nElement() > batch:size(2) or false
end

-- As in Torch7, one sample comes out as a batch of one.
function BatchNormalization:updateOutput(input)
   local batch = asBatch(self, input)
   local output = result(self, 'output', batch)
   local mean, variance, savedMean, savedDeviation, train = statistics(self, batch)
   THNN.BatchNormalization_updateOutput(batch, output, self.weight, self.bias, mean, variance, savedMean,
      savedDeviation, train, self.momentum or 0.1, self.eps or 1e-5)
   return output
end

local function backward(self, input, gradOutput, scale, ofInput, gradWeight, gradBias)
   local batch = asBatch(self, input)
   local gradInput = ofInput and self.gradInput and result(self, 'gradInput', batch) or nil
   local mean, variance, savedMean, savedDeviation, train = statistics(self, batch)
   THNN.BatchNormalization_backward(batch, gradOutput, gradInput, gradWeight, gradBias, self.weight, mean, variance,
      savedMean, savedDeviation, train, scale or 1, self.eps or 1e-5)
   return gradInput and gradInput:resizeAs(input)
end

function BatchNormalization:updateGradInput(input, gradOutput) return backward(self, input, gradOutput, 1, true) end

function BatchNormalization:accGradParameters(input, gradOutput, scale)
   backward(self, input, gradOutput, scale, false, self.gradWeight, self.gradBias)
end

function BatchNormalization:backward(input, gradOutput, scale)
   return backward(self, input, gradOutput, scale, true, self.gradWeight, self.gradBias)
end

-- The first version kept 1 / sqrt(variance + eps).
function BatchNormalization:read(file)
   Module.read(self, file)
   if self.running_std and not self.running_var then
      self.running_var, self.running_std = torch.pow(self.running_std, -2):add(-(self.eps or 1e-5)), nil
   end
end

function BatchNormalization:__tostring__()
   return ('%s (%dD) (%d)'):format(torch.type(self), self.nDim, self.running_mean:nElement())
end

local SpatialCrossMapLRN = kit.layer('SpatialCrossMapLRN')
kit.scratch(SpatialCrossMapLRN, 'scale', 'paddedRatio', 'accumRatio')

--- Divides each element by (k + alpha / size * s) ^ beta, where s sums the squares in size neighbouring planes.
function SpatialCrossMapLRN:__init(size, alpha, beta, k)
   Module.__init(self)
   self.size, self.alpha, self.beta, self.k = size, alpha or 1e-4, beta or 0.75, k or 1
end

local function neighbourhood(self) return self.size, self.alpha or 1e-4, self.beta or 0.75, self.k or 1 end

function SpatialCrossMapLRN:updateOutput(input)
   THNN.SpatialCrossMapLRN_updateOutput(input, result(self, 'output', input), result(self, 'scale', input),
      neighbourhood(self))
   return self.output
end

function SpatialCrossMapLRN:updateGradInput(input, gradOutput)
   THNN.SpatialCrossMapLRN_updateGradInput(input, gradOutput, result(self, 'gradInput', input),
      result(self, 'scale', input), self.output, neighbourhood(self))
   return self.gradInput
end
