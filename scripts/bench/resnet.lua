-- Times the float forward pass of a network shaped like ResNet-18. It runs unchanged on Torch7, and prints a checksum
-- of the output to compare.
--
--    wick scripts/bench/resnet.lua [-batch 1] [-side 224] [-runs 10] [-threads N] [-train] [-scaling]
require 'nn'

local cmd = torch.CmdLine()
cmd:option('-batch', 1, 'images in one pass')
cmd:option('-side', 224, 'width and height of an image')
cmd:option('-runs', 10, 'timed passes')
cmd:option('-threads', torch.getnumthreads(), 'cores to use')
cmd:option('-train', false, 'time the backward pass too')
cmd:option('-scaling', false, 'take turns with one thread, and print how many times faster the threads are')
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
if not options.train then model:evaluate() end

local images = torch.randn(options.batch, 3, options.side, options.side)
local checksum = model:forward(images):norm()
local function timed(threads)
   torch.setnumthreads(threads)
   local timer = torch.Timer()
   model:forward(images)
   if options.train then model:backward(images, model.output) end
   local time = timer:time()
   return 1000 * time.real, 1000 * (time.user + time.sys)
end

local wall, cpu, alone = torch.DoubleTensor(options.runs), torch.DoubleTensor(options.runs), math.huge
for run = 1, options.runs do
   wall[run], cpu[run] = timed(options.threads)
   if options.scaling then alone = math.min(alone, (timed(1))) end
end
print(('best %.1f ms, median %.1f ms, best CPU %.1f ms, checksum %.4f')
   :format(wall:min(), wall:median()[1], cpu:min(), checksum))
if options.scaling then
   print(('%d threads are %.2f times as fast as one'):format(options.threads, alone / wall:min()))
end
