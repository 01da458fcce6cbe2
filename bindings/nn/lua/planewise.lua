-- Convolutions that connect only some planes, or whose filters differ from place to place.
local nn = ...
local kit = getmetatable(nn).kit
local Module, filtering = nn.Module, kit.filtering

local function start(self, nInputPlane, nOutputPlane, kW, kH, dW, dH)
   Module.__init(self)
   self.nInputPlane, self.nOutputPlane = kit.expectNumber(self, 'nInputPlane', nInputPlane), nOutputPlane
   self.kW, self.kH = kit.expectNumber(self, 'kW', kW), kit.expectNumber(self, 'kH', kH)
   self.dW, self.dH = dW or 1, dH or 1
end

local function addFilters(self, weightSizes, biasSizes)
   kit.addParameter(self, 'weight', unpack(weightSizes))
   kit.addParameter(self, 'bias', unpack(biasSizes))
   self:reset()
end

for _, name in ipairs{'SpatialConvolutionMap', 'SpatialFullConvolutionMap'} do
   local class = filtering(kit.layer(name), name, function(self, ...)
      return self.connTable, self.nInputPlane, self.nOutputPlane, self.dW or 1, self.dH or 1, ...
   end, 0, 1, 0)

   --- Has a filter only for each row {input plane, output plane} of a table from nn.tables.
   function class:__init(connTable, kW, kH, dW, dH)
      local last = kit.expectDims(self, connTable, 2, 2):max(1)[1]
      start(self, last[1], last[2], kW, kH, dW, dH)
      self.connTable = connTable
      addFilters(self, {connTable:size(1), kH, kW}, {self.nOutputPlane})
   end

   function class:reset(deviation)
      if deviation then return kit.randomize(self, deviation) end
      local outputs = self.connTable:select(2, 2)
      local function bound(plane) return 1 / math.sqrt(self.kW * self.kH * outputs:eq(plane):sum()) end
      for i, plane in ipairs(outputs:totable()) do self.weight[i]:uniform(-bound(plane), bound(plane)) end
      for plane = 1, self.nOutputPlane do self.bias[plane] = torch.uniform(-bound(plane), bound(plane)) end
      return self
   end

   --- Shrinks the weight and the bias by a fraction of themselves.
   function class:decayParameters(decay)
      self.weight:mul(1 - decay)
      self.bias:mul(1 - decay)
   end
end

nn.tables = {}

local function connections(outputs, perOutput, inputOf)
   local rows = {}
   for output = 1, outputs do
      for i = 1, perOutput do rows[#rows + 1] = {inputOf(output, i), output} end
   end
   return torch.Tensor(rows)
end

--- Returns the table that connects every input plane to every output plane.
function nn.tables.full(nInputPlane, nOutputPlane)
   return connections(nOutputPlane, nInputPlane, function(_, i) return i end)
end

--- Returns the table that connects each plane to itself.
function nn.tables.oneToOne(nPlane)
   return connections(nPlane, 1, function(output) return output end)
end

--- Returns a table that connects each output plane to fanIn input planes, dealt from a shuffled deck.
function nn.tables.random(nInputPlane, nOutputPlane, fanIn)
   local deck, dealt = torch.randperm(nInputPlane), 0
   return connections(nOutputPlane, fanIn, function(_, i)
      dealt = dealt + 1
      local plane = deck[dealt]
      if i == fanIn and dealt + fanIn > nInputPlane then deck, dealt = torch.randperm(nInputPlane), 0 end
      return plane
   end)
end

local function window(self, ...) return self.kW, self.kH, self.dW or 1, self.dH or 1, ... end

local SpatialSubSampling = filtering(kit.layer('SpatialSubSampling'), 'SpatialSubSampling', window, 0, 0, 0)

--- Sums each kW x kH window, then applies a learned factor and bias for each plane.
function SpatialSubSampling:__init(nInputPlane, kW, kH, dW, dH)
   start(self, nInputPlane, nil, kW, kH, dW, dH)
   addFilters(self, {nInputPlane}, {nInputPlane})
end

function SpatialSubSampling:reset(deviation) return kit.randomize(self, deviation, self.kW * self.kH) end

-- Defines a layer with margins. Its printing has what sizes returns before the size of the kernel.
local function padded(name, settings, sizes)
   local class = filtering(kit.layer(name), name, settings, 2, 2, 2)
   kit.scratch(class, 'finput', 'fgradInput', '_input', '_gradOutput')
   class.noBias = kit.noBias

   function class:reset(deviation) return kit.randomize(self, deviation, self.kW * self.kH * self.nInputPlane) end

   function class:__tostring__()
      local text = ('%d -> %d, %s%dx%d'):format(self.nInputPlane, self.nOutputPlane, sizes(self), self.kW, self.kH)
      local hasMargin = self.padW ~= 0 or self.padH ~= 0
      if hasMargin or self.dW ~= 1 or self.dH ~= 1 then text = ('%s, %d,%d'):format(text, self.dW, self.dH) end
      if hasMargin then text = ('%s, %d,%d'):format(text, self.padW, self.padH) end
      return ('%s(%s)%s'):format(torch.type(self), text, self.bias and '' or ' without bias')
   end

   return class
end

local SpatialDepthWiseConvolution = padded('SpatialDepthWiseConvolution', function(self, ...)
   return window(self, self.padW or 0, self.padH or 0, ...)
end, function() return '' end)

--- Convolves each input plane by itself with nOutputPlane filters, which makes nInputPlane * nOutputPlane planes.
function SpatialDepthWiseConvolution:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   start(self, nInputPlane, kit.expectNumber(self, 'nOutputPlane', nOutputPlane), kW, kH, dW, dH)
   self.padW, self.padH = padW or 0, padH or padW or 0
   addFilters(self, {nOutputPlane, nInputPlane * kH * kW}, {nOutputPlane, nInputPlane})
end

local SpatialConvolutionLocal = padded('SpatialConvolutionLocal', function(self, ...)
   return window(self, self.padW or 0, self.padH or 0, self.iW, self.iH, self.oW, self.oH, ...)
end, function(self) return ('%dx%d, '):format(self.iW, self.iH) end)

--- Is SpatialConvolution for images of iW x iH, with other filters at each position.
function SpatialConvolutionLocal:__init(nInputPlane, nOutputPlane, iW, iH, kW, kH, dW, dH, padW, padH)
   start(self, nInputPlane, kit.expectNumber(self, 'nOutputPlane', nOutputPlane), kW, kH, dW, dH)
   self.iW, self.iH, self.padW, self.padH = iW, iH, padW or 0, padH or padW or 0
   self.oW = math.floor((iW + 2 * self.padW - kW) / self.dW) + 1
   self.oH = math.floor((iH + 2 * self.padH - kH) / self.dH) + 1
   if self.oW < 1 or self.oH < 1 then kit.fail(self, 'images of %dx%d are too small for the kernel', iW, iH) end
   addFilters(self, {self.oH, self.oW, nOutputPlane, nInputPlane, kH, kW}, {nOutputPlane, self.oH, self.oW})
end

local function startInTime(self, inputFrameSize, kW, dW)
   Module.__init(self)
   self.inputFrameSize = kit.expectNumber(self, 'inputFrameSize', inputFrameSize)
   self.kW, self.dW = kit.expectNumber(self, 'kW', kW), dW or 1
end

local TemporalSubSampling = filtering(kit.layer('TemporalSubSampling'), 'TemporalSubSampling', function(self, ...)
   return self.kW, self.dW or 1, ...
end, 0, 0, 0)

--- Sums each run of kW frames, then applies a learned factor and bias for each feature.
function TemporalSubSampling:__init(inputFrameSize, kW, dW)
   startInTime(self, inputFrameSize, kW, dW)
   addFilters(self, {inputFrameSize}, {inputFrameSize})
end

function TemporalSubSampling:reset(deviation) return kit.randomize(self, deviation, self.kW) end

local TemporalRowConvolution = filtering(kit.layer('TemporalRowConvolution'), 'TemporalRowConvolution',
   function(self, ...) return self.kW, self.dW or 1, 0, not not self.featFirst, ... end, 2, 2, 2)
kit.scratch(TemporalRowConvolution, 'finput', 'fgradInput', '_input', '_gradOutput')
TemporalRowConvolution.noBias = kit.noBias

--- Slides a filter of kW frames along each feature by itself. With featFirst, a sequence is features x frames.
function TemporalRowConvolution:__init(inputFrameSize, kW, dW, featFirst)
   startInTime(self, inputFrameSize, kW, dW)
   self.featFirst = not not featFirst
   addFilters(self, {inputFrameSize, 1, kW}, {inputFrameSize})
end

function TemporalRowConvolution:reset(deviation)
   return kit.randomize(self, deviation, self.kW * self.inputFrameSize)
end

function TemporalRowConvolution:__tostring__()
   return ('%s(%d, %d%s)%s'):format(torch.type(self), self.inputFrameSize, self.kW,
      self.dW ~= 1 and ', ' .. self.dW or '', self.bias and '' or ' without bias')
end
