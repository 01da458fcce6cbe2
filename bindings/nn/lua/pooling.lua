-- Layers that shrink or enlarge images, and have no parameters.
local nn = ...
local kit = getmetatable(nn).kit
local loops, Module = kit.loops, nn.Module

local function setter(field, value)
   return function(self)
      self[field] = value
      return self
   end
end

local function pooling(name, parent, defaults)
   local class = kit.layer(name, parent, defaults)
   kit.scratch(class, 'indices')

   --- Is clearState.
   function class:empty() self:clearState() end

   return class
end

local function sliding(name)
   local class = pooling(name, 'Module', {padW = 0, padH = 0, ceil_mode = false})
   class.ceil, class.floor = setter('ceil_mode', true), setter('ceil_mode', false)
   function class:__tostring__()
      local parts = {('%dx%d, %d,%d'):format(self.kW, self.kH, self.dW, self.dH)}
      if self.padW ~= 0 or self.padH ~= 0 then table.insert(parts, self.padW .. ',' .. self.padH) end
      if self.dilationW then table.insert(parts, self.dilationW .. ',' .. self.dilationH) end
      return ('%s(%s)'):format(torch.type(self), table.concat(parts, ', '))
   end
   return class
end

local function start(self, kW, kH, dW, dH, padW, padH)
   Module.__init(self)
   self.kW, self.kH, self.dW, self.dH = kit.expectNumber(self, 'kW', kW), kit.expectNumber(self, 'kH', kH), dW, dH
   self.padW, self.padH, self.ceil_mode = padW or 0, padH or 0, false
end

local SpatialMaxPooling = sliding('SpatialMaxPooling')
SpatialMaxPooling.updateGradInput = loops.slidingMaxBack

--- Takes the maximum of each kW x kH window. The steps default to the window's size; ceil() keeps partial windows.
function SpatialMaxPooling:__init(kW, kH, dW, dH, padW, padH)
   start(self, kW, kH, dW or kW, dH or kH, padW, padH)
   self.indices = torch.LongTensor()
end

function SpatialMaxPooling:updateOutput(input)
   loops.slidingMax(self, input)
   self.iheight, self.iwidth = input:size(input:dim() - 1), input:size(input:dim())
   return self.output
end

local SpatialDilatedMaxPooling = kit.layer('SpatialDilatedMaxPooling', 'SpatialMaxPooling')

--- Is SpatialMaxPooling, with the elements of each window dilationW and dilationH apart.
function SpatialDilatedMaxPooling:__init(kW, kH, dW, dH, padW, padH, dilationW, dilationH)
   SpatialMaxPooling.__init(self, kW, kH, dW, dH, padW, padH)
   self.dilationW, self.dilationH = dilationW or 1, dilationH or 1
end

local SpatialAveragePooling = sliding('SpatialAveragePooling')
SpatialAveragePooling.count_include_pad = true
SpatialAveragePooling.setCountIncludePad = setter('count_include_pad', true)
SpatialAveragePooling.setCountExcludePad = setter('count_include_pad', false)

--- Takes the mean of each kW x kH window. The steps default to 1; ceil() keeps partial windows.
function SpatialAveragePooling:__init(kW, kH, dW, dH, padW, padH)
   start(self, kW, kH, dW or 1, dH or 1, padW, padH)
   self.count_include_pad, self.divide = true, true
end

-- Saves without the field divide date from when this layer summed.
local function undivided(self, result)
   return result and not self.divide and result:mul(self.kW * self.kH) or result
end

function SpatialAveragePooling:updateOutput(input) return undivided(self, loops.slidingMean(self, input)) end

function SpatialAveragePooling:updateGradInput(input, gradOutput)
   return undivided(self, loops.slidingMeanBack(self, input, gradOutput))
end

for name, loop in pairs{SpatialAdaptiveMaxPooling = 'adaptiveMax', SpatialAdaptiveAveragePooling = 'adaptiveMean'} do
   local class = pooling(name)
   kit.useLoops(class, loop)

   --- Pools images of any size to W x H.
   function class:__init(W, H)
      Module.__init(self)
      self.W, self.H = W, H
   end
end

local SpatialMaxUnpooling = kit.layer('SpatialMaxUnpooling')
SpatialMaxUnpooling.empty = SpatialMaxPooling.empty

--- Puts each element where a SpatialMaxPooling last found its maximum, with zeros around it.
function SpatialMaxUnpooling:__init(poolingModule)
   Module.__init(self)
   if not torch.isTypeOf(poolingModule, 'nn.SpatialMaxPooling') then
      kit.fail(self, 'an nn.SpatialMaxPooling is expected, not %s', torch.type(poolingModule))
   end
   if poolingModule.kW ~= poolingModule.dW or poolingModule.kH ~= poolingModule.dH then
      kit.fail(self, "the pooling's steps must equal its window")
   end
   self.pooling = poolingModule
end

--- Takes the places and the sizes from the pooling's last forward pass.
function SpatialMaxUnpooling:setParams()
   if not self.pooling.iheight then kit.fail(self, 'its pooling has not run yet') end
   self.indices, self.oheight, self.owidth = self.pooling.indices, self.pooling.iheight, self.pooling.iwidth
end

function SpatialMaxUnpooling:updateOutput(input)
   self:setParams()
   return loops.unpool(self, input)
end

SpatialMaxUnpooling.updateGradInput = loops.unpoolBack

function SpatialMaxUnpooling:__tostring__() return torch.type(self) .. ' associated to ' .. tostring(self.pooling) end

local SpatialLPPooling, Sequential = kit.class('SpatialLPPooling', 'Sequential')

--- Takes the p-norm of each kW x kH window. The steps default to the window's size.
function SpatialLPPooling:__init(_, p, kW, kH, dW, dH)
   Sequential.__init(self)
   self.kW, self.kH, self.dW, self.dH = kW, kH, dW or kW, dH or kH
   self:add(p == 2 and nn.Square() or nn.Power(p))
   self:add(nn.SpatialAveragePooling(kW, kH, self.dW, self.dH)):add(nn.MulConstant(kW * kH))
   self:add(p == 2 and nn.Sqrt() or nn.Power(1 / p))
end

local TemporalMaxPooling = pooling('TemporalMaxPooling')

--- Takes the maximum of each feature over runs of kW frames. The step defaults to kW.
function TemporalMaxPooling:__init(kW, dW)
   Module.__init(self)
   self.kW, self.dW = kW, dW or kW
end

-- A sequence is an image with a row for each frame, and a batch of them is its planes.
local function asPlanes(sequences)
   return sequences:dim() == 2 and nn.utils.addSingletonDimension(sequences) or sequences
end

local function unbatched(result, input)
   return input:dim() == 2 and result:set(result[1]) or result
end

function TemporalMaxPooling:updateOutput(input)
   local layer = {kH = self.kW, dH = self.dW, kW = 1, dW = 1, output = self.output, indices = self.indices}
   loops.slidingMax(layer, asPlanes(kit.expectDims(self, input, 2, 3)))
   self.indices = layer.indices
   return unbatched(self.output, input)
end

function TemporalMaxPooling:updateGradInput(input, gradOutput)
   return self.gradInput and unbatched(loops.slidingMaxBack(self, asPlanes(input), asPlanes(gradOutput)), input)
end

-- Sets the size of the output from a whole factor, or from a table with owidth and oheight.
local function startEnlarging(self, size)
   Module.__init(self)
   if type(size) == 'table' then
      self.owidth = kit.expectNumber(self, 'owidth', size.owidth)
      self.oheight = kit.expectNumber(self, 'oheight', size.oheight)
   elseif kit.expectNumber(self, 'the factor', size) < 1 or size % 1 ~= 0 then
      kit.fail(self, 'the factor must be a whole number of at least 1, not %g', size)
   else
      self.scale_factor = size
   end
   self.inputSize, self.outputSize = torch.LongStorage(4), torch.LongStorage(4)
end

local SpatialUpSamplingNearest = kit.layer('SpatialUpSamplingNearest')
kit.useLoops(SpatialUpSamplingNearest, 'nearest')

--- Enlarges images by a whole factor, by repeating their elements.
function SpatialUpSamplingNearest:__init(scale) startEnlarging(self, scale) end

local SpatialUpSamplingBilinear = kit.layer('SpatialUpSamplingBilinear')
kit.useLoops(SpatialUpSamplingBilinear, 'bilinear')

--- Enlarges images by interpolation: by a whole factor, or to {owidth = w, oheight = h}.
function SpatialUpSamplingBilinear:__init(size) startEnlarging(self, size) end

function SpatialUpSamplingBilinear:__tostring__()
   return ('%s(%s)'):format(torch.type(self), self.scale_factor or self.oheight .. ', ' .. self.owidth)
end

local UpSampling = kit.layer('UpSampling')

--- Is SpatialUpSamplingNearest or, if mode is 'linear' or 'bilinear', SpatialUpSamplingBilinear.
function UpSampling:__init(size, mode)
   startEnlarging(self, size)
   self.mode = tostring(mode):find('linear$') and 'linear' or 'nearest'
end

local function sampling(self) return self.mode == 'linear' and 'bilinear' or 'nearest' end

function UpSampling:updateOutput(input) return loops[sampling(self)](self, input) end

function UpSampling:updateGradInput(input, gradOutput)
   return loops[sampling(self) .. 'Back'](self, input, gradOutput)
end

function UpSampling:__tostring__()
   local size = self.scale_factor and self.scale_factor .. 'x' or self.oheight .. 'x' .. self.owidth
   return ('%s(%s, %s)'):format(torch.type(self), size, self.mode)
end

for name, loop in pairs{SpatialReflectionPadding = 'reflect', SpatialReplicationPadding = 'replicate'} do
   local class = kit.layer(name)
   kit.useLoops(class, loop)
   kit.margins(class)
end
