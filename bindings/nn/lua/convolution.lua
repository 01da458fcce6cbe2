-- Convolutions of images, volumes and sequences. Those of images and volumes honour a field groups, as cudnn's do.
local nn = ...
local kit = getmetatable(nn).kit
local Module, filtering = nn.Module, kit.filtering
local IMAGE, VOLUME = {'W', 'H'}, {'T', 'W', 'H'}

-- Returns the settings under a prefix, such as kW and kH, as text, and whether any differs from the usual value.
local function listed(self, axes, prefix, usual, separator)
   local values, unusual = {}, false
   for i, axis in ipairs(axes) do
      values[i] = self[prefix .. axis] or usual
      unusual = unusual or values[i] ~= usual
   end
   return table.concat(values, separator or ','), unusual
end

-- Defines a convolution. Its printing ends with the settings under the prefix last, if it has such a thing.
local function convolution(name, parent, axes, last)
   local class = kit.layer(name, parent)
   kit.scratch(class, 'finput', 'fgradInput', '_input', '_gradOutput')
   class.noBias = kit.noBias

   function class:reset(deviation)
      return kit.randomize(self, deviation, (self.kT or 1) * self.kW * self.kH * self.nInputPlane)
   end

   function class:__tostring__()
      local parts = {('%d -> %d'):format(self.nInputPlane, self.nOutputPlane), (listed(self, axes, 'k', 1, 'x'))}
      local steps, strided = listed(self, axes, 'd', 1)
      local margins, padded = listed(self, axes, 'pad', 0)
      local extra, hasExtra = listed(self, axes, last or '', 0)
      parts[#parts + 1] = (strided or padded) and steps or nil
      parts[#parts + 1] = padded and margins or nil
      parts[#parts + 1] = hasExtra and extra or nil
      return ('%s(%s)%s'):format(torch.type(self), table.concat(parts, ', '), self.bias and '' or ' without bias')
   end

   return class
end

local function start(self, nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   Module.__init(self)
   self.nInputPlane, self.nOutputPlane = kit.expectNumber(self, 'nInputPlane', nInputPlane), nOutputPlane
   self.kW, self.kH = kit.expectNumber(self, 'kW', kW), kit.expectNumber(self, 'kH', kH)
   self.dW, self.dH, self.padW, self.padH = dW or 1, dH or 1, padW or 0, padH or 0
end

local function addFilters(self, ...)
   kit.addParameter(self, 'weight', ...)
   kit.addParameter(self, 'bias', self.nOutputPlane)
   self:reset()
end

-- Images

local function window(self, ...)
   return self.kW, self.kH, self.dW or 1, self.dH or 1, self.padW or 0, self.padH or 0, ...
end

local function spatial(name, parent, last)
   local class = convolution(name, parent, IMAGE, last)
   function class:read(file)
      Module.read(self, file)
      if self.padding then self.padW, self.padH, self.padding = self.padding, self.padding, nil end
   end
   return class
end

local SpatialConvolution = filtering(spatial('SpatialConvolution'), 'SpatialConvolutionMM', window, 2, 2, 2)

--- Slides kW x kH filters over images, in steps of dW and dH, with padW and padH zeros on each side.
function SpatialConvolution:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   start(self, nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH or padW)
   addFilters(self, nOutputPlane, nInputPlane, kH, kW)
end

local SpatialConvolutionMM = filtering(spatial('SpatialConvolutionMM'), 'SpatialConvolutionMM', window, 2, 2, 2)

--- Is SpatialConvolution, with its weight as a matrix.
function SpatialConvolutionMM:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   start(self, nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH or padW)
   addFilters(self, nOutputPlane, nInputPlane * kH * kW)
end

local SpatialDilatedConvolution = spatial('SpatialDilatedConvolution', 'SpatialConvolution', 'dilation')
filtering(SpatialDilatedConvolution, 'SpatialDilatedConvolution', function(self, ...)
   return window(self, self.dilationW or 1, self.dilationH or 1, ...)
end, 2, 1, 2)

--- Is SpatialConvolution, with the taps of each filter dilationW and dilationH apart.
function SpatialDilatedConvolution:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH, dilationW, dilationH)
   SpatialConvolution.__init(self, nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   self.dilationW, self.dilationH = dilationW or 1, dilationH or 1
end

-- Lets a transposed convolution take {input, model} too, and then give its output the size of the model.
local function takeModels(class, axes)
   local forward, back, learn = class.updateOutput, class.updateGradInput, class.accGradParameters

   -- Returns the layer as the passes should see it for this input, and the tensor to run them on.
   local function adjusted(self, input)
      if type(input) ~= 'table' then return self, input end
      local model = kit.expectTensor(self, kit.expectList(self, input, 2)[2], 'the model')
      local fitted = {}
      for field, value in pairs(self) do fitted[field] = value end
      for _, axis in ipairs(axes) do
         local length = model:size(model:dim() + 1 - ('WHT'):find(axis))
         fitted['adj' .. axis] = (length + 2 * (self['pad' .. axis] or 0) - self['k' .. axis]) % self['d' .. axis]
      end
      return setmetatable(fitted, getmetatable(self)), input[1]
   end

   function class:updateOutput(input)
      self.output = forward(adjusted(self, input))
      return self.output
   end

   function class:updateGradInput(input, gradOutput)
      if not self.gradInput then return end
      local layer, tensor = adjusted(self, input)
      layer.gradInput = torch.isTensor(self.gradInput) and self.gradInput or self.gradInput[1] or tensor.new()
      local gradient = back(layer, tensor, gradOutput)
      if layer ~= self then self.gradInput = {gradient, tensor.new(input[2]:size():fill(1)):expandAs(input[2])} end
      return self.gradInput
   end

   function class:accGradParameters(input, gradOutput, scale)
      local layer, tensor = adjusted(self, input)
      learn(layer, tensor, gradOutput, scale)
   end
end

local function setAdjustments(self, axes, ...)
   for i, axis in ipairs(axes) do
      self['adj' .. axis] = select(i, ...) or 0
      if self['adj' .. axis] >= self['d' .. axis] then kit.fail(self, 'adj%s must be less than d%s', axis, axis) end
   end
   -- Torch7 needs these to run a save.
   self.ones, self.finput, self.fgradInput = torch.Tensor(), torch.Tensor(), torch.Tensor()
end

local SpatialFullConvolution = spatial('SpatialFullConvolution', nil, 'adj')
takeModels(filtering(SpatialFullConvolution, 'SpatialFullConvolution', function(self, ...)
   return window(self, self.adjW or 0, self.adjH or 0, ...)
end, 2, 1, 2), IMAGE)

--- Is the transpose of a convolution, which enlarges images. adjW and adjH add to the size of the output; or give it
--- {input, model}, and the output gets the width and height of the model.
function SpatialFullConvolution:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH, adjW, adjH)
   start(self, nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   setAdjustments(self, IMAGE, adjW, adjH)
   addFilters(self, nInputPlane, nOutputPlane, kH, kW)
end

-- Volumes

local function steps(self, ...)
   return self.dT or 1, self.dW or 1, self.dH or 1, self.padT or 0, self.padW or 0, self.padH or 0, ...
end

local function box(self, ...) return self.kT, self.kW, self.kH, steps(self, ...) end

local function startInTime(self, kT, dT, padT)
   self.kT, self.dT, self.padT = kit.expectNumber(self, 'kT', kT), dT or 1, padT or 0
end

local VolumetricConvolution = convolution('VolumetricConvolution', nil, VOLUME)
filtering(VolumetricConvolution, 'VolumetricConvolutionMM', box, 1, 2, 1)

--- Is SpatialConvolution for volumes. Each margin defaults to the one before it.
function VolumetricConvolution:__init(nInputPlane, nOutputPlane, kT, kW, kH, dT, dW, dH, padT, padW, padH)
   start(self, nInputPlane, nOutputPlane, kW, kH, dW, dH, padW or padT, padH or padW or padT)
   startInTime(self, kT, dT, padT)
   addFilters(self, nOutputPlane, nInputPlane, kT, kH, kW)
end

local Dilated = convolution('VolumetricDilatedConvolution', 'VolumetricConvolution', VOLUME, 'dilation')
filtering(Dilated, 'VolumetricDilatedConvolution', function(self, ...)
   return box(self, self.dilationT or 1, self.dilationW or 1, self.dilationH or 1, ...)
end, 2, 1, 2)

--- Is SpatialDilatedConvolution for volumes.
function Dilated:__init(nInputPlane, nOutputPlane, kT, kW, kH, dT, dW, dH, padT, padW, padH, dilT, dilW, dilH)
   VolumetricConvolution.__init(self, nInputPlane, nOutputPlane, kT, kW, kH, dT, dW, dH, padT, padW, padH)
   self.dilationT, self.dilationW, self.dilationH = dilT or 1, dilW or 1, dilH or 1
end

local Full = convolution('VolumetricFullConvolution', nil, VOLUME, 'adj')
takeModels(filtering(Full, 'VolumetricFullConvolution', function(self, ...)
   return steps(self, self.adjT or 0, self.adjW or 0, self.adjH or 0, ...)
end, 2, 2, 2), VOLUME)

--- Is SpatialFullConvolution for volumes.
function Full:__init(nInputPlane, nOutputPlane, kT, kW, kH, dT, dW, dH, padT, padW, padH, adjT, adjW, adjH)
   start(self, nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   startInTime(self, kT, dT, padT)
   setAdjustments(self, VOLUME, adjT, adjW, adjH)
   addFilters(self, nInputPlane, nOutputPlane, kT, kH, kW)
end

-- The first saves have the planes of the weight the other way round, and other names for the margins.
function Full:read(file)
   Module.read(self, file)
   if self.adjW or self.padW then return end
   self.padT, self.padW, self.padH, self.adjT, self.adjW, self.adjH = self.pT, self.pW, self.pH, 0, 0, 0
   for _, field in ipairs{'weight', 'gradWeight'} do
      self[field] = self[field] and self[field]:transpose(1, 2):clone()
   end
end

-- Sequences

local TemporalConvolution = filtering(kit.layer('TemporalConvolution'), 'TemporalConvolution', function(self, ...)
   return self.kW, self.dW or 1, ...
end, 0, 0, 0)
TemporalConvolution.sharedAccUpdateGradParameters = Module.defaultAccUpdateGradParameters

--- Applies one linear map to every run of kW frames in a sequence, in steps of dW.
function TemporalConvolution:__init(inputFrameSize, outputFrameSize, kW, dW)
   Module.__init(self)
   self.inputFrameSize, self.outputFrameSize = kit.expectNumber(self, 'inputFrameSize', inputFrameSize), outputFrameSize
   self.kW, self.dW = kit.expectNumber(self, 'kW', kW), dW or 1
   kit.addParameter(self, 'weight', outputFrameSize, inputFrameSize * kW)
   kit.addParameter(self, 'bias', outputFrameSize)
   self:reset()
end

function TemporalConvolution:reset(deviation) return kit.randomize(self, deviation, self.kW * self.inputFrameSize) end
