-- Layers that enlarge images and volumes from their own elements.
local nn = ...
local kit = getmetatable(nn).kit
local THNN, Module, result = require 'nn.THNN', nn.Module, kit.result

-- Sets the size of the output from a whole factor, or from a table with owidth, oheight and perhaps odepth.
local function startEnlarging(self, size, dims)
   Module.__init(self)
   if type(size) == 'table' then
      self.owidth, self.odepth = kit.expectNumber(self, 'owidth', size.owidth), size.odepth
      self.oheight = kit.expectNumber(self, 'oheight', size.oheight)
   elseif kit.expectNumber(self, 'the factor', size) < 1 or size % 1 ~= 0 then
      kit.fail(self, 'the factor must be a whole number of at least 1, not %g', size)
   else
      self.scale_factor = size
   end
   self.inputSize, self.outputSize = torch.LongStorage(dims), torch.LongStorage(dims)
end

local function factor(self) return self.scale_factor or kit.fail(self, 'repeating elements needs a whole factor') end

-- Returns the two passes that interpolate, for the loops of a name and the fields that give the size of the output.
local function interpolation(name, fields)
   local forward, back, passes = THNN[name .. '_updateOutput'], THNN[name .. '_updateGradInput'], {}
   local function outputSizes(self, input, before)
      local leading = kit.expectDims(self, input, #fields + 1, #fields + 2):dim() - #fields
      for i, field in ipairs(fields) do
         before[#before + 1] = self.scale_factor and self.scale_factor * input:size(leading + i)
            or kit.expectNumber(self, field, self[field])
      end
      return unpack(before)
   end
   function passes:updateOutput(input)
      forward(input, result(self, 'output', input), outputSizes(self, input, {}))
      return self.output
   end
   function passes:updateGradInput(input, gradOutput)
      local gradInput, sizes = result(self, 'gradInput', input), input:size():totable()
      if #sizes == #fields + 1 then table.insert(sizes, 1, 1) end
      back(gradOutput, gradInput, outputSizes(self, input, sizes))
      return gradInput:resizeAs(input)
   end
   return passes
end

-- The passes of each mode, for images and for volumes.
local MODES = {
   nearest = {
      kit.passes({}, 'SpatialUpSamplingNearest', factor),
      kit.passes({}, 'VolumetricUpSamplingNearest', factor),
   },
   linear = {
      interpolation('SpatialUpSamplingBilinear', {'oheight', 'owidth'}),
      interpolation('VolumetricUpSamplingTrilinear', {'odepth', 'oheight', 'owidth'}),
   },
}

local SpatialUpSamplingNearest = kit.passes(kit.layer('SpatialUpSamplingNearest'), 'SpatialUpSamplingNearest', factor)

--- Enlarges images by a whole factor, by repeating their elements.
function SpatialUpSamplingNearest:__init(scale) startEnlarging(self, scale, 4) end

local SpatialUpSamplingBilinear = kit.layer('SpatialUpSamplingBilinear')
for name, pass in pairs(MODES.linear[1]) do SpatialUpSamplingBilinear[name] = pass end

--- Enlarges images by interpolation: by a whole factor, or to {owidth = w, oheight = h}.
function SpatialUpSamplingBilinear:__init(size) startEnlarging(self, size, 4) end

function SpatialUpSamplingBilinear:__tostring__()
   return ('%s(%s)'):format(torch.type(self), self.scale_factor or self.oheight .. ', ' .. self.owidth)
end

local UpSampling = kit.layer('UpSampling')

--- Enlarges batches of images or of volumes: by repeating elements or, if mode is 'linear', 'bilinear' or 'trilinear',
--- by interpolation. That also takes a size, as {odepth = d, oheight = h, owidth = w}.
function UpSampling:__init(size, mode)
   startEnlarging(self, size, 5)
   self.mode = tostring(mode):find('linear$') and 'linear' or 'nearest'
   if self.mode == 'nearest' then factor(self) end
end

for _, name in ipairs{'updateOutput', 'updateGradInput'} do
   UpSampling[name] = function(self, input, gradOutput)
      local passes = (MODES[self.mode] or MODES.nearest)[kit.expectTensor(self, input):dim() == 5 and 2 or 1]
      return passes[name](self, input, gradOutput)
   end
end

function UpSampling:__tostring__()
   local size = self.scale_factor and self.scale_factor .. 'x'
      or (self.odepth and self.odepth .. 'x' or '') .. self.oheight .. 'x' .. self.owidth
   return ('%s(%s, %s)'):format(torch.type(self), size, self.mode)
end

for _, name in ipairs{'SpatialReflectionPadding', 'SpatialReplicationPadding'} do
   kit.margins(kit.passes(kit.layer(name), name, function(self)
      return self.pad_l, self.pad_r, self.pad_t, self.pad_b
   end))
end

local function margins(self) return self.pleft, self.pright, self.ptop, self.pbottom, self.pfront, self.pback end

local Replication = kit.passes(kit.layer('VolumetricReplicationPadding'), 'VolumetricReplicationPadding', margins)

--- Adds copies of its edges to each side of a volume, or crops it. The other sides default to left.
function Replication:__init(left, right, top, bottom, front, back)
   Module.__init(self)
   self.pleft, self.pright, self.ptop, self.pbottom = left, right or left, top or left, bottom or left
   self.pfront, self.pback = front or left, back or left
end

function Replication:__tostring__()
   return torch.type(self) .. ('(left=%d, right=%d, top=%d, bottom=%d, front=%d, back=%d)'):format(margins(self))
end
