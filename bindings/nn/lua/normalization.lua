-- Batch and cross-map normalization.
local nn = ...
local kit = getmetatable(nn).kit
local loops = kit.loops

local BatchNormalization, Module = kit.layer('BatchNormalization', 'Module',
   {__version = 2, nDim = 2, eps = 1e-5, momentum = 0.1})
kit.layer('SpatialBatchNormalization', 'BatchNormalization', {__version = 2, nDim = 4})
kit.layer('VolumetricBatchNormalization', 'BatchNormalization', {nDim = 5})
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

-- As in Torch7, one sample comes out as a batch of one.
function BatchNormalization:updateOutput(input) return loops.batchNorm(self, asBatch(self, input)) end

for pass, part in pairs{updateGradInput = 'Back', accGradParameters = 'Learn', backward = 'Both'} do
   local loop = loops['batchNorm' .. part]
   BatchNormalization[pass] = function(self, input, gradOutput, scale)
      local gradInput = loop(self, asBatch(self, input), gradOutput, scale)
      return gradInput and gradInput:resizeAs(input)
   end
end

-- The first version kept 1 / sqrt(variance + eps).
function BatchNormalization:read(file)
   Module.read(self, file)
   if self.running_std and not self.running_var then
      self.running_var, self.running_std = torch.pow(self.running_std, -2):add(-self.eps), nil
   end
end

function BatchNormalization:__tostring__()
   return ('%s (%dD) (%d)'):format(torch.type(self), self.nDim, self.running_mean:nElement())
end

local SpatialCrossMapLRN = kit.layer('SpatialCrossMapLRN', 'Module', {alpha = 1e-4, beta = 0.75, k = 1})
kit.useLoops(SpatialCrossMapLRN, 'crossMap')
kit.scratch(SpatialCrossMapLRN, 'scale', 'paddedRatio', 'accumRatio')

--- Divides each element by (k + alpha / size * s) ^ beta, where s sums the squares in size neighbouring planes.
function SpatialCrossMapLRN:__init(size, alpha, beta, k)
   Module.__init(self)
   self.size, self.alpha, self.beta, self.k = size, alpha or 1e-4, beta or 0.75, k or 1
end
