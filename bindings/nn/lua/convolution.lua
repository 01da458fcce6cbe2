-- Convolutions.
local nn = ...
local kit = getmetatable(nn).kit
local loops, Module = kit.loops, nn.Module

local function start(self, nInputPlane, nOutputPlane, kW, kH, dW, dH)
   Module.__init(self)
   self.nInputPlane, self.nOutputPlane = kit.expectNumber(self, 'nInputPlane', nInputPlane), nOutputPlane
   self.kW, self.kH = kit.expectNumber(self, 'kW', kW), kit.expectNumber(self, 'kH', kH)
   self.dW, self.dH = dW or 1, dH or 1
end

local function addFilters(self, ...)
   kit.addParameter(self, 'weight', ...)
   kit.addParameter(self, 'bias', self.nOutputPlane or self.nInputPlane)
   self:reset()
end

-- Defines a convolution of images. Its printing ends with the pair of settings that lastPair gives, if any.
local function spatial(name, parent, lastPair)
   local class = kit.layer(name, parent, {padW = 0, padH = 0, dW = 1, dH = 1})
   kit.scratch(class, 'finput', 'fgradInput', '_input', '_gradOutput')
   class.noBias = kit.noBias

   function class:reset(deviation) return kit.randomize(self, deviation, self.kW * self.kH * self.nInputPlane) end

   function class:read(file)
      Module.read(self, file)
      if self.padding then self.padW, self.padH, self.padding = self.padding, self.padding, nil end
   end

   function class:__tostring__()
      local parts = {('%d -> %d, %dx%d'):format(self.nInputPlane, self.nOutputPlane, self.kW, self.kH)}
      local padded = self.padW ~= 0 or self.padH ~= 0
      if padded or self.dW ~= 1 or self.dH ~= 1 then table.insert(parts, ('%d,%d'):format(self.dW, self.dH)) end
      if padded then table.insert(parts, self.padW .. ',' .. self.padH) end
      parts[#parts + 1] = lastPair and lastPair(self) or nil
      return ('%s(%s)%s'):format(torch.type(self), table.concat(parts, ', '), self.bias and '' or ' without bias')
   end

   return class
end

local SpatialConvolution = spatial('SpatialConvolution')
kit.useLoops(SpatialConvolution, 'convolution')

--- Slides kW x kH filters over images, in steps of dW and dH, with padW and padH zeros on each side.
function SpatialConvolution:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   start(self, nInputPlane, nOutputPlane, kW, kH, dW, dH)
   self.padW, self.padH = padW or 0, padH or padW or 0
   addFilters(self, nOutputPlane, nInputPlane, kH, kW)
end

local SpatialConvolutionMM = spatial('SpatialConvolutionMM')
kit.useLoops(SpatialConvolutionMM, 'convolution')

--- Is SpatialConvolution, with its weight as a matrix.
function SpatialConvolutionMM:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   start(self, nInputPlane, nOutputPlane, kW, kH, dW, dH)
   self.padW, self.padH = padW or 0, padH or padW or 0
   addFilters(self, nOutputPlane, nInputPlane * kH * kW)
end

local SpatialDilatedConvolution = spatial('SpatialDilatedConvolution', 'SpatialConvolution', function(self)
   return self.dilationW .. ',' .. self.dilationH
end)

--- Is SpatialConvolution, with the taps of each filter dilationW and dilationH apart.
function SpatialDilatedConvolution:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH, dilationW, dilationH)
   SpatialConvolution.__init(self, nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   self.dilationW, self.dilationH = dilationW or 1, dilationH or 1
end

local SpatialFullConvolution = spatial('SpatialFullConvolution', nil, function(self)
   return (self.adjW ~= 0 or self.adjH ~= 0) and self.adjW .. ',' .. self.adjH
end)
SpatialFullConvolution.adjW, SpatialFullConvolution.adjH = 0, 0

--- Is the transpose of a convolution, which enlarges images. adjW and adjH add to the size of the output; or give it
--- {input, model}, and the output gets the width and height of the model.
function SpatialFullConvolution:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH, adjW, adjH)
   start(self, nInputPlane, nOutputPlane, kW, kH, dW, dH)
   self.padW, self.padH, self.adjW, self.adjH = padW or 0, padH or 0, adjW or 0, adjH or 0
   if self.adjW >= self.dW or self.adjH >= self.dH then kit.fail(self, 'adjW and adjH must be less than dW and dH') end
   self.ones = torch.Tensor() -- Torch7 needs this to run a save
   addFilters(self, nInputPlane, nOutputPlane, kH, kW)
end

-- Returns the layer as the loops should see it for this input, and the images.
local function adjusted(self, input)
   if type(input) ~= 'table' then return self, input end
   local model = kit.expectTensor(self, kit.expectList(self, input, 2)[2], 'the model')
   return setmetatable({
      adjW = (model:size(model:dim()) + 2 * self.padW - self.kW) % self.dW,
      adjH = (model:size(model:dim() - 1) + 2 * self.padH - self.kH) % self.dH,
   }, {__index = self}), input[1]
end

function SpatialFullConvolution:updateOutput(input) return loops.fullConvolution(adjusted(self, input)) end

function SpatialFullConvolution:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local layer, images = adjusted(self, input)
   layer.gradInput = torch.isTensor(self.gradInput) and self.gradInput or self.gradInput[1] or images.new()
   loops.fullConvolutionBack(layer, images, gradOutput)
   if layer ~= self then self.gradInput = {layer.gradInput, images.new(input[2]:size():fill(1)):expandAs(input[2])} end
   return self.gradInput
end

function SpatialFullConvolution:accGradParameters(input, gradOutput, scale)
   local layer, images = adjusted(self, input)
   loops.fullConvolutionLearn(layer, images, gradOutput, scale)
end

-- Defines a layer that is a plain convolution whose filters follow from fewer weights. expand returns that
-- convolution's fields, and contract turns the gradient of its filters into that of the weights.
local function derived(name, expand, contract)
   local class = kit.layer(name)
   local function plain(self) return setmetatable(expand(self), {__index = self}) end
   function class:updateOutput(input) return loops.convolution(plain(self), input) end
   function class:updateGradInput(input, gradOutput) return loops.convolutionBack(plain(self), input, gradOutput) end
   function class:accGradParameters(input, gradOutput, scale)
      local layer = plain(self)
      layer.gradWeight = self.weight.new(layer.weight:size()):zero()
      loops.convolutionLearn(layer, input, gradOutput, scale)
      self.gradWeight:add(contract(self, layer.gradWeight))
   end
   return class
end

-- Returns the place of each connection among the filters of the fully connected layer.
local function places(self)
   local links = self.connTable:long()
   return (links:select(2, 2) - 1):mul(self.nInputPlane):add(links:select(2, 1))
end

local SpatialConvolutionMap = derived('SpatialConvolutionMap', function(self)
   local filters = self.weight.new(self.nOutputPlane * self.nInputPlane, self.kH, self.kW):zero()
   return {weight = filters:indexAdd(1, places(self), self.weight)}
end, function(self, gradient)
   return gradient:index(1, places(self))
end)

--- Is a convolution with a filter only for each row {input plane, output plane} of a table from nn.tables.
function SpatialConvolutionMap:__init(connTable, kW, kH, dW, dH)
   local last = kit.expectDims(self, connTable, 2, 2):max(1)[1]
   start(self, last[1], last[2], kW, kH, dW, dH)
   self.connTable = connTable
   addFilters(self, connTable:size(1), kH, kW)
end

function SpatialConvolutionMap:reset(deviation)
   if deviation then return kit.randomize(self, deviation) end
   local outputs = self.connTable:select(2, 2)
   local function bound(plane) return 1 / math.sqrt(self.kW * self.kH * outputs:eq(plane):sum()) end
   for i, plane in ipairs(outputs:totable()) do self.weight[i]:uniform(-bound(plane), bound(plane)) end
   for plane = 1, self.nOutputPlane do self.bias[plane] = torch.uniform(-bound(plane), bound(plane)) end
   return self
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

local SpatialSubSampling = derived('SpatialSubSampling', function(self)
   local planes = self.nInputPlane
   local filters = kit.viewed(self.weight, planes, 1):expand(planes, self.kH * self.kW)
   return {nOutputPlane = planes, groups = planes, weight = filters}
end, function(_, gradient)
   return gradient:sum(2)
end)

--- Sums each kW x kH window, then applies a learned factor and bias for each plane.
function SpatialSubSampling:__init(nInputPlane, kW, kH, dW, dH)
   start(self, nInputPlane, nil, kW, kH, dW, dH)
   addFilters(self, nInputPlane)
end

function SpatialSubSampling:reset(deviation) return kit.randomize(self, deviation, self.kW * self.kH) end

local TemporalConvolution = kit.layer('TemporalConvolution', 'Module', {dW = 1})
kit.useLoops(TemporalConvolution, 'temporal')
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
