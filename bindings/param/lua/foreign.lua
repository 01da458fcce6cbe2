-- What the layers that well-known programs define for themselves compute, in evaluation. A saved model names such a
-- class but does not hold its code, and the export needs an original to compare with.
local foreign = {}

local function same(_, input) return input end
local function copy(_, input) return input:clone() end

-- fast-neural-style, and the programs that took its layers

foreign['nn.TotalVariation'] = same

foreign['nn.ShaveImage'] = function(m, images)
   local rows, margin = images:dim() - 1, m.size
   for d = rows, rows + 1 do images = images:narrow(d, margin + 1, images:size(d) - 2 * margin) end
   return images:clone()
end

foreign['nn.InstanceNormalization'] = function(m, images)
   local area = images:size(images:dim() - 1) * images:size(images:dim())
   local planes = images:double():contiguous():view(-1, m.weight:nElement(), area)
   local function each(numbers) return numbers:double():contiguous():view(1, -1, 1):expandAs(planes) end
   planes = planes - planes:mean(3):expandAs(planes)
   planes:cdiv(torch.pow(planes, 2):mean(3):add(m.eps):sqrt():expandAs(planes))
   return planes:cmul(each(m.weight)):add(each(m.bias)):float():viewAs(images)
end

-- dpnn, for openface

local function decorated(m, input) return (m.module or m.modules[1]):updateOutput(input) end

foreign['nn.Inception'], foreign['nn.Serial'] = decorated, decorated

-- waifu2x

foreign['w2nn.GradWeight'], foreign['w2nn.Print'] = copy, copy
foreign['w2nn.InplaceClip01'] = function(_, input) return input:clamp(0, 1) end
foreign['w2nn.AuxiliaryLossTable'] = function(m, list) return list[m.i]:clone() end
foreign['w2nn.ShakeShakeTable'] = function(_, pair) return pair[1] + pair[2] end
foreign['w2nn.ScaleTable'] = function(_, pair) return torch.cmul(pair[1], pair[2]:expandAs(pair[1])) end

foreign['w2nn.LeakyReLU'] = function(m, input)
   return torch.cmax(input, 0):add(m.negative_scale, torch.cmin(input, 0))
end

local function convolve(m, input)
   local twin = require('nn').SpatialConvolution(m.nInputPlane, m.nOutputPlane, m.kW, m.kH):noBias():float()
   twin.weight:copy(m.weight)
   return twin:forward(input)
end

foreign['w2nn.RandomBinaryConvolution'], foreign['w2nn.EdgeFilter'] = convolve, convolve

return foreign
