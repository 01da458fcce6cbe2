-- The part of nnx that other packages use. Most of the rest has moved into nn.
require 'nn'

local ReSampling, Module = torch.class('nn.SpatialReSampling', 'nn.Module')

-- Resizes images bilinearly, to owidth by oheight or by the ratios rwidth and rheight, which a table may name.
function ReSampling:__init(rwidth, rheight, owidth, oheight)
   Module.__init(self)
   local given = type(rwidth) == 'table' and rwidth
      or {rwidth = rwidth, rheight = rheight, owidth = owidth, oheight = oheight}
   self.rwidth, self.rheight, self.owidth, self.oheight = given.rwidth, given.rheight, given.owidth, given.oheight
   if not ((self.owidth or self.rwidth) and (self.oheight or self.rheight)) then
      error('nn.SpatialReSampling: give owidth and oheight, or rwidth and rheight', 0)
   end
end

-- Returns the layer of nn that does the work, in this one's tensors.
local function worker(self, height, width)
   local layer = nn.SpatialUpSamplingBilinear{oheight = math.floor(height), owidth = math.floor(width)}
   layer.output, layer.gradInput = self.output, self.gradInput
   return layer
end

local function plane(x) return x:size(x:dim() - 1), x:size(x:dim()) end

function ReSampling:updateOutput(input)
   local height, width = plane(input) -- the first input fixes the size of the output
   self.oheight, self.owidth = self.oheight or self.rheight * height, self.owidth or self.rwidth * width
   self.output = worker(self, self.oheight, self.owidth):updateOutput(input)
   return self.output
end

function ReSampling:updateGradInput(input, gradOutput)
   self.gradInput = worker(self, plane(gradOutput)):updateGradInput(input, gradOutput)
   return self.gradInput
end

local nnx = {}
rawset(_G, 'nnx', nnx)
return nnx
