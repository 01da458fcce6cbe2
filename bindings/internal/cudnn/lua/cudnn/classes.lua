-- cudnn's layers. Each is a child of the nn layer that computes it, and differs where cudnn's does.
require 'nn'
local cudnn = {}

local function inherited(name) return torch.getmetatable('nn.' .. name) end

-- Defines cudnn.<name> as a child of nn.<twin>. adapt gives saved fields what the twin needs.
--
-- Unless the script has required cudnn, a saved layer loads as its twin, and so can be saved for a Torch7 with no GPU.
-- adapt prevents that by returning false.
local function twin(name, twinName, adapt)
   twinName = twinName or name
   local class, parent = torch.class('cudnn.' .. name, 'nn.' .. twinName, cudnn)
   class.__version = parent.__version
   function class:read(file, version)
      parent.read(self, file, version)
      if (not adapt or adapt(self) ~= false) and not package.loaded.cudnn and torch.type(self) == 'cudnn.' .. name then
         torch.setmetatable(self, 'nn.' .. twinName)
      end
   end
   -- These choose among a GPU's algorithms, or drop its descriptors.
   for _, method in ipairs{'fastest', 'setMode', 'resetMode', 'resetWeightDescriptors', 'clearDesc'} do
      class[method] = function(self) return self end
   end
   return class, parent
end

-- Convolutions

-- Runs a parent's constructor without drawing any weights.
local function prepare(self, parent, ...)
   self.reset = function() end
   parent.__init(self, ...)
   self.reset = nil
end

-- Narrows the filters, so that each reads only the planes of its group, and draws them.
local function group(self, groups)
   self.groups = groups or 1
   if self.nInputPlane % self.groups ~= 0 or self.nOutputPlane % self.groups ~= 0 then
      error(('%s: %d and %d planes cannot be split into %d groups'):format(
         torch.type(self), self.nInputPlane, self.nOutputPlane, self.groups), 0)
   end
   local sizes = self.weight:size()
   sizes[2] = sizes[2] / self.groups
   self.weight, self.gradWeight = self.weight.new(sizes), self.weight.new(sizes)
   self:reset()
end

local function padded(self) self.padW, self.padH = self.padW or 0, self.padH or 0 end

local Convolution = twin('SpatialConvolution', nil, padded)

--- Is nn's, with no padH unless it is given, and with the planes split into groups.
function Convolution:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH, groups)
   prepare(self, inherited 'SpatialConvolution', nInputPlane, nOutputPlane, kW, kH, dW, dH, padW or 0, padH or 0)
   group(self, groups)
end

local Dilated = twin('SpatialDilatedConvolution', nil, padded)

--- Is nn's, with no padH unless it is given, and with the planes split into groups.
function Dilated:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH, dilationW, dilationH, groups)
   prepare(self, inherited 'SpatialDilatedConvolution', nInputPlane, nOutputPlane, kW, kH, dW, dH, padW or 0, padH or 0,
      dilationW, dilationH)
   group(self, groups)
end

local Full = twin('SpatialFullConvolution', nil, padded)

--- Is nn's, with the planes split into groups.
function Full:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH, adjW, adjH, groups)
   prepare(self, inherited 'SpatialFullConvolution', nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH, adjW, adjH)
   group(self, groups)
end

-- cudnn keeps a temporal convolution as one of images, with a row for each frame. So kH and dH are nn's kW and dW.
local Temporal, PlainTemporal = twin('TemporalConvolution', nil, function(self)
   for _, field in ipairs{'weight', 'gradWeight'} do
      self[field] = self[field] and self[field]:view(self.outputFrameSize, -1)
   end
   if (self.padH or 0) ~= 0 or package.loaded.cudnn then return false end
   self.kW, self.dW = self.kH, self.dH
end)

--- Is nn's, with padH frames of zeros at each end of the sequence.
function Temporal:__init(inputFrameSize, outputFrameSize, kH, dH, padH)
   prepare(self, PlainTemporal, inputFrameSize, outputFrameSize, kH, dH)
   self.nInputPlane, self.nOutputPlane = 1, outputFrameSize
   self.kW, self.kH, self.dW, self.dH, self.padW, self.padH = inputFrameSize, kH, 1, dH or 1, 0, padH or 0
   self:reset()
end

-- Runs a pass of nn's layer on the padded input.
local function overFrames(self, pass, input, ...)
   local plain, padding, time = {}, self.padH or 0, input:dim() - 1
   for field, value in pairs(self) do plain[field] = value end
   plain.kW, plain.dW, plain.gradInput = self.kH, self.dH, input.new()
   local sizes = input:size()
   sizes[time] = sizes[time] + 2 * padding
   local frames = input.new(sizes):zero()
   frames:narrow(time, padding + 1, input:size(time)):copy(input)
   return PlainTemporal[pass](torch.setmetatable(plain, 'nn.TemporalConvolution'), frames, ...)
end

function Temporal:updateOutput(input)
   self.output = overFrames(self, 'updateOutput', input)
   return self.output
end

function Temporal:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local gradient, time = overFrames(self, 'updateGradInput', input, gradOutput), input:dim() - 1
   return self.gradInput:resizeAs(input):copy(gradient:narrow(time, (self.padH or 0) + 1, input:size(time)))
end

function Temporal:accGradParameters(...) overFrames(self, 'accGradParameters', ...) end

-- Pooling and normalization

local function pooled(self)
   padded(self)
   self.ceil_mode = self.ceil_mode or false
end

twin('SpatialMaxPooling', nil, pooled)

local Average, PlainAverage = twin('SpatialAveragePooling', nil, function(self)
   pooled(self)
   self.divide, self.count_include_pad = true, not tostring(self.mode):find('EXCLUDE_PADDING')
end)

--- Is nn's, but moves by a whole window, and not by 1, unless steps are given.
function Average:__init(kW, kH, dW, dH, padW, padH)
   PlainAverage.__init(self, kW, kH, dW or kW, dH or kH, padW, padH)
end

local LRN, PlainLRN = twin('SpatialCrossMapLRN', nil, function(self) self.k, self.K = self.K or self.k, nil end)

--- Is nn's, over 5 planes unless a size is given.
function LRN:__init(size, ...) PlainLRN.__init(self, size or 5, ...) end

for _, kind in ipairs{'', 'Spatial', 'Volumetric'} do twin(kind .. 'BatchNormalization') end

-- Activations

twin('ReLU', nil, function(self) self.threshold, self.val = 0, 0 end)

-- Working in place only saves memory, so these two record the wish and make an output of their own.
for _, name in ipairs{'Tanh', 'Sigmoid'} do
   local class, parent = twin(name)
   function class:__init(inplace)
      parent.__init(self)
      self.inplace = inplace or false
   end
end

local Clipped, HardTanh = twin('ClippedReLU', 'HardTanh', function(self)
   self.min_val, self.max_val = 0, self.ceiling
end)

--- Keeps each element between 0 and a ceiling.
function Clipped:__init(ceiling, inplace)
   if type(ceiling) ~= 'number' then error('cudnn.ClippedReLU: the ceiling must be a number', 0) end
   HardTanh.__init(self, 0, ceiling, inplace)
   self.ceiling = ceiling
end

-- Returns a tensor with a row for each sample. One of 1 or 3 dimensions is a single sample.
local function samples(x) return x:contiguous():view(x:dim() % 2 == 0 and x:size(1) or 1, -1) end

for _, name in ipairs{'SoftMax', 'LogSoftMax'} do
   -- cudnn's Spatial ones go over the planes of each pixel, as nn's plain ones do.
   local Spatial = twin('Spatial' .. name)
   function Spatial:__init() nn.Module.__init(self) end

   -- Its plain ones go over all the values of a sample, which no layer of nn does.
   local Whole, Plain = twin(name, nil, function() return false end)
   function Whole:__init() nn.Module.__init(self) end

   function Whole:updateOutput(input)
      return Plain.updateOutput(self, samples(input)):resizeAs(input)
   end

   function Whole:updateGradInput(input, gradOutput)
      local rows = samples(input)
      self.output:resizeAs(rows)
      Plain.updateGradInput(self, rows, samples(gradOutput))
      self.output:resizeAs(input)
      return self.gradInput:resizeAs(input)
   end
end

local CrossEntropy, Criterion = torch.class('cudnn.SpatialCrossEntropyCriterion', 'nn.Criterion', cudnn)

--- Makes the cross entropy of a batch of images of scores, against images of classes.
function CrossEntropy:__init(weights)
   Criterion.__init(self)
   self.slsm, self.nll, self.sizeAverage = cudnn.SpatialLogSoftMax(), nn.SpatialClassNLLCriterion(weights), true
end

function CrossEntropy:updateOutput(input, target)
   self.nll.sizeAverage = self.sizeAverage
   self.output = self.nll:updateOutput(self.slsm:updateOutput(input), target)
   return self.output
end

function CrossEntropy:updateGradInput(input, target)
   self.gradInput = self.slsm:updateGradInput(input, self.nll:updateGradInput(self.slsm.output, target))
   return self.gradInput
end

require('cudnn.volumes')(cudnn, twin)
require('cudnn.recurrent')(cudnn)

return cudnn
