-- Layers that shrink images, volumes and sequences, and have no parameters.
local nn = ...
local kit = getmetatable(nn).kit
local THNN, Module, result, indices = require 'nn.THNN', nn.Module, kit.result, kit.indices
local IMAGE, VOLUME = {'W', 'H'}, {'T', 'W', 'H'}

local function pooling(name, settings, parent)
   local class = kit.passes(kit.layer(name, parent), name, settings)
   kit.scratch(class, 'indices')

   --- Is clearState.
   function class:empty() self:clearState() end

   return class
end

-- Has the backward pass of a class do nothing where a script has removed gradInput.
local function skippable(class)
   local back = class.updateGradInput
   function class:updateGradInput(input, gradOutput) return self.gradInput and back(self, input, gradOutput) end
   return class
end

local function listed(self, axes, prefix, separator)
   local values = {}
   for i, axis in ipairs(axes) do values[i] = self[prefix .. axis] or 0 end
   return table.concat(values, separator)
end

local function sliding(name, axes, settings, parent)
   local class = pooling(name, settings, parent)
   class.ceil, class.floor = kit.setter('ceil_mode', true), kit.setter('ceil_mode', false)
   function class:__tostring__()
      local parts = {listed(self, axes, 'k', 'x'), listed(self, axes, 'd', ',')}
      local margins = listed(self, axes, 'pad', ',')
      parts[#parts + 1] = margins:find('[1-9]') and margins or nil
      parts[#parts + 1] = self.dilationW and listed(self, axes, 'dilation', ',') or nil
      return ('%s(%s)'):format(torch.type(self), table.concat(parts, ', '))
   end
   return class
end

-- Is sliding for a max pooling, which notes the size of its input for the unpooling.
local function maximum(name, axes, settings, parent)
   local class = sliding(name, axes, function(self) return indices(self), settings(self) end, parent)
   local forward = class.updateOutput
   function class:updateOutput(input)
      forward(self, input)
      local dims = input:dim()
      self.iheight, self.iwidth = input:size(dims - 1), input:size(dims)
      if axes == VOLUME then self.itime = input:size(dims - 2) end
      return self.output
   end
   return class
end

local function start(self, kW, kH, dW, dH, padW, padH)
   Module.__init(self)
   self.kW, self.kH, self.dW, self.dH = kit.expectNumber(self, 'kW', kW), kit.expectNumber(self, 'kH', kH), dW, dH
   self.padW, self.padH, self.ceil_mode = padW or 0, padH or 0, false
end

local function window(self, ...) return self.kW, self.kH, self.dW, self.dH, self.padW or 0, self.padH or 0, ... end

local function box(self, ...)
   return self.kT, self.kW, self.kH, self.dT, self.dW, self.dH, self.padT or 0, self.padW or 0, self.padH or 0, ...
end

local SpatialMaxPooling = maximum('SpatialMaxPooling', IMAGE, function(self)
   return window(self, not not self.ceil_mode)
end)

--- Takes the maximum of each kW x kH window. The steps default to the window's size; ceil() keeps partial windows.
function SpatialMaxPooling:__init(kW, kH, dW, dH, padW, padH)
   start(self, kW, kH, dW or kW, dH or kH, padW, padH)
   self.indices = torch.LongTensor()
end

local SpatialDilatedMaxPooling = maximum('SpatialDilatedMaxPooling', IMAGE, function(self)
   return window(self, self.dilationW or 1, self.dilationH or 1, not not self.ceil_mode)
end, 'SpatialMaxPooling')

--- Is SpatialMaxPooling, with the elements of each window dilationW and dilationH apart.
function SpatialDilatedMaxPooling:__init(kW, kH, dW, dH, padW, padH, dilationW, dilationH)
   SpatialMaxPooling.__init(self, kW, kH, dW, dH, padW, padH)
   self.dilationW, self.dilationH = dilationW or 1, dilationH or 1
end

local VolumetricMaxPooling = maximum('VolumetricMaxPooling', VOLUME, function(self)
   return box(self, not not self.ceil_mode)
end)
VolumetricMaxPooling.__version = 2

--- Is SpatialMaxPooling for volumes.
function VolumetricMaxPooling:__init(kT, kW, kH, dT, dW, dH, padT, padW, padH)
   SpatialMaxPooling.__init(self, kW, kH, dW, dH, padW, padH)
   self.kT, self.dT, self.padT = kit.expectNumber(self, 'kT', kT), dT or kT, padT or 0
end

local VolumetricDilatedMaxPooling = maximum('VolumetricDilatedMaxPooling', VOLUME, function(self)
   return box(self, self.dilationT or 1, self.dilationW or 1, self.dilationH or 1, not not self.ceil_mode)
end, 'VolumetricMaxPooling')

--- Is SpatialDilatedMaxPooling for volumes.
function VolumetricDilatedMaxPooling:__init(kT, kW, kH, dT, dW, dH, padT, padW, padH, dilationT, dilationW, dilationH)
   VolumetricMaxPooling.__init(self, kT, kW, kH, dT, dW, dH, padT, padW, padH)
   self.dilationT, self.dilationW, self.dilationH = dilationT or 1, dilationW or 1, dilationH or 1
end

local function averaging(self) return not not self.ceil_mode, self.count_include_pad ~= false end

local SpatialAveragePooling = skippable(sliding('SpatialAveragePooling', IMAGE, function(self)
   return window(self, averaging(self))
end))
SpatialAveragePooling.setCountIncludePad = kit.setter('count_include_pad', true)
SpatialAveragePooling.setCountExcludePad = kit.setter('count_include_pad', false)

--- Takes the mean of each kW x kH window. The steps default to 1; ceil() keeps partial windows.
function SpatialAveragePooling:__init(kW, kH, dW, dH, padW, padH)
   start(self, kW, kH, dW or 1, dH or 1, padW, padH)
   self.count_include_pad, self.divide = true, true
end

-- Saves without the field divide date from when this layer summed.
for _, name in ipairs{'updateOutput', 'updateGradInput'} do
   local pass = SpatialAveragePooling[name]
   SpatialAveragePooling[name] = function(self, input, gradOutput)
      local means = pass(self, input, gradOutput)
      return means and not self.divide and means:mul(self.kW * self.kH) or means
   end
end

local VolumetricAveragePooling = sliding('VolumetricAveragePooling', VOLUME, function(self)
   return box(self, averaging(self))
end)

--- Takes the mean of each kT x kW x kH window. The steps default to the window's size.
function VolumetricAveragePooling:__init(kT, kW, kH, dT, dW, dH)
   start(self, kW, kH, dW or kW, dH or kH)
   self.kT, self.dT, self.padT = kit.expectNumber(self, 'kT', kT), dT or kT, 0
end

for _, class in ipairs{
   pooling('SpatialAdaptiveMaxPooling', function(self) return indices(self), self.W, self.H end),
   skippable(pooling('SpatialAdaptiveAveragePooling', function(self) return self.W, self.H end)),
} do
   --- Pools images of any size to W x H.
   function class:__init(W, H)
      Module.__init(self)
      self.W, self.H = W, H
   end
end

-- Defines the inverse of a max pooling, whose loops take what settings returns after the indices.
local function unpooling(kind, axes, settings)
   local poolingName = 'nn.' .. kind .. 'MaxPooling'
   local class = pooling(kind .. 'MaxUnpooling', function(self)
      self:setParams()
      return indices(self), settings(self)
   end)
   class.clearState = Module.clearState -- the indices are the pooling's

   --- Puts each element where a max pooling last found its maximum, with zeros around it.
   function class:__init(poolingModule)
      Module.__init(self)
      if not torch.isTypeOf(poolingModule, poolingName) then
         kit.fail(self, 'an %s is expected, not %s', poolingName, torch.type(poolingModule))
      end
      if listed(poolingModule, axes, 'k', ',') ~= listed(poolingModule, axes, 'd', ',') then
         kit.fail(self, "the pooling's steps must equal its window")
      end
      self.pooling = poolingModule
   end

   --- Takes the places and the sizes from the pooling's last forward pass.
   function class:setParams()
      local source = self.pooling
      if not source.iheight then kit.fail(self, 'its pooling has not run yet') end
      self.indices, self.otime, self.oheight, self.owidth = source.indices, source.itime, source.iheight, source.iwidth
   end

   function class:__tostring__() return torch.type(self) .. ' associated to ' .. tostring(self.pooling) end
end

unpooling('Spatial', IMAGE, function(self) return self.owidth, self.oheight end)
unpooling('Volumetric', VOLUME, function(self)
   return self.otime, self.owidth, self.oheight, select(4, box(self.pooling))
end)

-- Defines a max pooling whose windows are spaced at random. The first of the axes is the input's last dimension.
local function fractional(name, axes)
   local class = pooling(name, function(self, input)
      local settings, dims = {}, kit.expectDims(self, input, #axes + 1, #axes + 2):dim()
      for i, axis in ipairs(axes) do
         local ratio = self['ratio' .. axis]
         settings[i] = ratio and math.floor(input:size(dims + 1 - i) * ratio) or self['out' .. axis] or 0
         settings[#axes + i] = self['poolSize' .. axis] or 0
      end
      settings[2 * #axes + 1], settings[2 * #axes + 2] = indices(self), self.randomSamples
      return unpack(settings)
   end)

   --- Takes the window's size for each axis, and then the output's size for each, or else its ratio to the input's.
   function class:__init(...)
      Module.__init(self)
      self.newRandomPool = false
      local arguments, isRatio = {...}, false
      for i = 1, 2 * #axes do
         isRatio = kit.expectNumber(self, 'argument ' .. i, arguments[i]) < 1 or isRatio
      end
      for i, axis in ipairs(axes) do
         local size, out = arguments[i], arguments[#axes + i]
         if size < 2 or isRatio and not (out > 0 and out < 1) then
            kit.fail(self, 'a window must be at least 2 long, and every ratio between 0 and 1')
         end
         self['poolSize' .. axis], self[(isRatio and 'ratio' or 'out') .. axis] = size, out
      end
   end

   --- Keeps the windows where they are from one pass to the next, or with false stops doing so.
   function class:fixPoolingRegions(fixed)
      self.newRandomPool = fixed ~= false
      return self
   end

   local forward = class.updateOutput
   function class:updateOutput(input)
      local batched = kit.expectDims(self, input, #axes + 1, #axes + 2):dim() == #axes + 2
      local size = torch.LongStorage{batched and input:size(1) or 1, input:size(batched and 2 or 1), #axes}
      local samples = result(self, 'randomSamples', input)
      if not (self.newRandomPool and samples:isSize(size)) then samples:resize(size):uniform() end
      return forward(self, input)
   end

   function class:clearState()
      self.indices, self.randomSamples = nil, nil
      return Module.clearState(self)
   end

   function class:__tostring__()
      return ('%s(%s, %s)'):format(torch.type(self), listed(self, axes, self.outW and 'out' or 'ratio', 'x'),
         listed(self, axes, 'poolSize', ','))
   end
end

fractional('SpatialFractionalMaxPooling', IMAGE)
fractional('VolumetricFractionalMaxPooling', VOLUME)

local SpatialLPPooling, Sequential = kit.class('SpatialLPPooling', 'Sequential')

--- Takes the p-norm of each kW x kH window. The steps default to the window's size.
function SpatialLPPooling:__init(_, p, kW, kH, dW, dH)
   Sequential.__init(self)
   self.kW, self.kH, self.dW, self.dH = kW, kH, dW or kW, dH or kH
   self:add(p == 2 and nn.Square() or nn.Power(p))
   self:add(nn.SpatialAveragePooling(kW, kH, self.dW, self.dH)):add(nn.MulConstant(kW * kH))
   self:add(p == 2 and nn.Sqrt() or nn.Power(1 / p))
end

local function featureWindow(self) return self.power, self.width, self.stride, not not self.batch_mode end

local FeatureLPPooling = kit.passes(kit.layer('FeatureLPPooling'), 'FeatureLPPooling', featureWindow)

--- Takes the root of the sum of the powers of each run of width features: along the first dimension, or in
--- batchMode the second.
function FeatureLPPooling:__init(width, stride, power, batchMode)
   Module.__init(self)
   self.width, self.stride = kit.expectNumber(self, 'the width', width), kit.expectNumber(self, 'the stride', stride)
   self.power, self.batch_mode = kit.expectNumber(self, 'the power', power), batchMode or false
end

function FeatureLPPooling:updateGradInput(input, gradOutput)
   THNN.FeatureLPPooling_updateGradInput(gradOutput, input, self.output, result(self, 'gradInput', input),
      featureWindow(self))
   return self.gradInput
end

function FeatureLPPooling:__tostring__()
   return ('%s(w%d s%d power %g%s)'):format(torch.type(self), self.width, self.stride, self.power,
      self.batch_mode and ' batch' or '')
end

local TemporalMaxPooling = skippable(pooling('TemporalMaxPooling', function(self)
   return indices(self), self.kW, self.dW
end))

--- Takes the maximum of each feature over runs of kW frames. The step defaults to kW.
function TemporalMaxPooling:__init(kW, dW)
   Module.__init(self)
   self.kW, self.dW = kW, dW or kW
end

local TemporalDynamicKMaxPooling = kit.layer('TemporalDynamicKMaxPooling')
kit.scratch(TemporalDynamicKMaxPooling, 'indices')

--- Keeps, in order, the largest values of each feature: factor times the number of frames, and at least minK.
function TemporalDynamicKMaxPooling:__init(minK, factor)
   Module.__init(self)
   self.minK, self.factor = kit.expectNumber(self, 'minK', minK), factor or 0
end

function TemporalDynamicKMaxPooling:updateOutput(input)
   local time = kit.expectDims(self, input, 2, 3):dim() - 1
   local kept = math.max(self.minK, math.ceil(self.factor * input:size(time)))
   if kept > input:size(time) then kit.fail(self, 'input is %s, shorter than %d frames', kit.shape(input), kept) end
   self.indices = select(2, input:sort(time, true)):narrow(time, 1, kept):sort(time)
   return result(self, 'output', input):gather(input, time, self.indices)
end

function TemporalDynamicKMaxPooling:updateGradInput(input, gradOutput)
   return self.gradInput and self.gradInput:resizeAs(input):zero():scatter(input:dim() - 1, self.indices, gradOutput)
end
