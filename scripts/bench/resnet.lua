-- Times the float forward pass of a network shaped like ResNet-18. It runs unchanged on Torch7, and prints a checksum
-- of the output to compare.
--
--    wick scripts/bench/resnet.lua [-batch 1] [-side 224] [-runs 10] [-threads N]
require 'nn'

local cmd = torch.CmdLine()
cmd:option('-batch', 1, 'images in one pass')
cmd:option('-side', 224, 'width and height of an image')
cmd:option('-runs', 10, 'timed passes')
cmd:option('-threads', torch.getnumthreads(), 'cores to use')
local options = cmd:parse(arg or {})
torch.setnumthreads(options.threads)
torch.setdefaulttensortype('torch.FloatTensor')
torch.manualSeed(1)

local function normalized(from, to, size, stride)
   local pad = (size - 1) / 2
   local convolution = nn.SpatialConvolution(from, to, size, size, stride, stride, pad, pad):noBias()
   convolution.weight:normal(0, math.sqrt(2 / (size * size * from)))
   return nn.Sequential():add(convolution):add(nn.SpatialBatchNormalization(to))
end

local function block(from, to)
   local stride = to / from
   local residual = normalized(from, to, 3, stride):add(nn.ReLU(true)):add(normalized(to, to, 3, 1))
   local shortcut = from == to and nn.Identity() or normalized(from, to, 1, stride)
   return nn.Sequential():add(nn.ConcatTable():add(residual):add(shortcut)):add(nn.CAddTable(true)):add(nn.ReLU(true))
end

local model = normalized(3, 64, 7, 2):add(nn.ReLU(true)):add(nn.SpatialMaxPooling(3, 3, 2, 2, 1, 1))
local planes = 64
for _, wider in ipairs{64, 128, 256, 512} do
   model:add(block(planes, wider)):add(block(wider, wider))
   planes = wider
end
local last = math.ceil(options.side / 32)
model:add(nn.SpatialAveragePooling(last, last)):add(nn.View(planes):setNumInputDims(3)):add(nn.Linear(planes, 1000))
model:evaluate()

local images = torch.randn(options.batch, 3, options.side, options.side)
local checksum = model:forward(images):norm()
local wall, cpu = torch.DoubleTensor(options.runs), torch.DoubleTensor(options.runs)
for run = 1, options.runs do
   local timer = torch.Timer()
   model:forward(images)
   local time = timer:time()
   wall[run], cpu[run] = 1000 * time.real, 1000 * (time.user + time.sys)
end
print(('best %.1f ms, median %.1f ms, median CPU %.1f ms, checksum %.4f')
   :format(wall:min(), wall:median()[1], cpu:median()[1], checksum))
