-- cudnn's layers for volumes.
local THNN = require 'nn.THNN'
local kit = getmetatable(require 'nn').kit

-- Returns volumes as images, with the frames of a plane one above the other.
local function stacked(volumes)
   local sizes = volumes:size():totable()
   local height = table.remove(sizes, #sizes - 1)
   sizes[#sizes - 1] = sizes[#sizes - 1] * height
   return kit.viewed(volumes, unpack(sizes))
end

return function(cudnn, twin)
   twin('VolumetricConvolution')
   twin('VolumetricFullConvolution')
   twin('VolumetricMaxPooling')

   local Average, PlainAverage = twin('VolumetricAveragePooling', nil, function(self)
      -- Torch7's own nn would ignore the margins and the ceil mode.
      return not self.ceil_mode and (self.padT or 0) + (self.padW or 0) + (self.padH or 0) == 0
   end)

   --- Is nn's, with margins of zeros, which count towards each mean.
   function Average:__init(kT, kW, kH, dT, dW, dH, padT, padW, padH)
      PlainAverage.__init(self, kT, kW, kH, dT, dW, dH)
      self.padT, self.padW, self.padH = padT or 0, padW or 0, padH or 0
   end

   for _, name in ipairs{'SoftMax', 'LogSoftMax'} do
      local class, Module = torch.class('cudnn.Volumetric' .. name, 'nn.Module', cudnn)

      --- Goes over the planes at each point of a volume.
      function class:__init()
         Module.__init(self)
         self.ssm = cudnn['Spatial' .. name]() -- a GPU needs this to run a save
      end

      function class:updateOutput(input)
         local images = stacked(kit.expectDims(self, input, 4, 5))
         THNN[name .. '_updateOutput'](images, kit.result(self, 'output', input))
         return self.output:resizeAs(input)
      end

      function class:updateGradInput(input, gradOutput)
         local gradInput = kit.result(self, 'gradInput', input)
         THNN[name .. '_updateGradInput'](input, gradOutput, gradInput, stacked(self.output))
         return gradInput:resizeAs(input)
      end
   end

   local CrossEntropy, Criterion = torch.class('cudnn.VolumetricCrossEntropyCriterion', 'nn.Criterion', cudnn)

   --- Makes the cross entropy of a batch of volumes of scores, against volumes of classes.
   function CrossEntropy:__init(weights)
      Criterion.__init(self)
      self.scec = cudnn.SpatialCrossEntropyCriterion(weights)
   end

   function CrossEntropy:updateOutput(input, target)
      self.output = self.scec:updateOutput(stacked(kit.expectDims(self, input, 5, 5)), target)
      return self.output
   end

   function CrossEntropy:updateGradInput(input, target)
      self.gradInput = self.scec:updateGradInput(stacked(input), target):viewAs(input)
      return self.gradInput
   end
end
