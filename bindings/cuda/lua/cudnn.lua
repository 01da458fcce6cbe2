require 'cunn'
local cudnn = require 'cudnn.classes'

-- Scripts set these, and nothing reads them. Layers have the meaning that they have in this version.
cudnn.benchmark, cudnn.fastest, cudnn.verbose, cudnn.version = false, false, false, 5110

local CONVERTIBLE = {}
for name in ([[BatchNormalization SpatialBatchNormalization VolumetricBatchNormalization SpatialCrossMapLRN
   SpatialConvolution SpatialFullConvolution SpatialDilatedConvolution SpatialMaxPooling SpatialAveragePooling
   VolumetricConvolution VolumetricFullConvolution VolumetricMaxPooling VolumetricAveragePooling
   ReLU Tanh Sigmoid SoftMax LogSoftMax]]):gmatch('%a+') do
   CONVERTIBLE[name] = name
end

local KIN = {
   ['nn.SpatialConvolutionMM'] = 'SpatialConvolution',
   ['inn.SpatialCrossResponseNormalization'] = 'SpatialCrossMapLRN',
}

--- Replaces each layer that has a namesake in backend, which is cudnn or nn, unless the function excluded accepts it.
function cudnn.convert(net, backend, excluded)
   local from, to = '^nn%.(.*)', 'cudnn.'
   if backend == nn then from, to = '^cudnn%.(.*)', 'nn.' end
   return net:replace(function(layer)
      local name = KIN[torch.type(layer)] or CONVERTIBLE[torch.type(layer):match(from) or false]
      if not (name and torch.getmetatable(to .. name)) or excluded and excluded(layer) then return layer end
      local namesake = {}
      for field, value in pairs(layer) do namesake[field] = value end
      return torch.setmetatable(namesake, to .. name)
   end)
end

--- Does nothing: no workspace is kept.
function cudnn.reset() end

rawset(_G, 'cudnn', cudnn)
return cudnn
