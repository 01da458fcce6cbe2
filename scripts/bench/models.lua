-- Times ResNet-18 and a network shaped like MobileNetV2 on one thread, in nn and as ncnn models that were read from
-- files. It leaves each in the folder as ncnn and as ONNX, with its input and output, for models.py to compare.
--
--    wick scripts/bench/models.lua FOLDER [-side 224] [-runs 20] [-only mobilenet] [-turns]
local nn, param = require 'nn', require 'param'

local cmd = torch.CmdLine()
cmd:argument('-folder', 'where to write the models')
cmd:option('-side', 224, 'width and height of an image')
cmd:option('-runs', 20, 'timed passes')
cmd:option('-only', '', 'the one network to time')
cmd:option('-turns', false, 'time again for each line of the input, until it ends')
local options = cmd:parse(arg or {})
torch.setnumthreads(1)
torch.setdefaulttensortype('torch.FloatTensor')
torch.manualSeed(1)

local function normalized(from, to, size, stride, groups)
   local pad, each = (size - 1) / 2, from / (groups or 1)
   local convolution = nn.SpatialConvolution(each, to, size, size, stride, stride, pad, pad):noBias()
   convolution.nInputPlane, convolution.groups = from, groups
   convolution.weight:normal(0, math.sqrt(1.5 / (size * size * each)))
   local normalization = nn.SpatialBatchNormalization(to)
   normalization.weight:uniform(0.8, 1.2)
   return nn.Sequential():add(convolution):add(normalization)
end

local function sum(a, b) return nn.Sequential():add(nn.ConcatTable():add(a):add(b)):add(nn.CAddTable(true)) end

local function classify(model, planes)
   return model:add(nn.SpatialAdaptiveAveragePooling(1, 1))
      :add(nn.View(planes):setNumInputDims(3)):add(nn.Linear(planes, 1000))
end

local function resnet()
   local model, from = normalized(3, 64, 7, 2):add(nn.ReLU(true)):add(nn.SpatialMaxPooling(3, 3, 2, 2, 1, 1)), 64
   for _, to in ipairs{64, 64, 128, 128, 256, 256, 512, 512} do
      local residual = normalized(from, to, 3, to / from):add(nn.ReLU(true)):add(normalized(to, to, 3, 1))
      model:add(sum(residual, from == to and nn.Identity() or normalized(from, to, 1, 2))):add(nn.ReLU(true))
      from = to
   end
   return classify(model, from)
end

local function mobilenet()
   local model, from = normalized(3, 32, 3, 2):add(nn.ReLU6(true)), 32
   -- Each stage has its planes, its blocks, and the stride of the first.
   for _, stage in ipairs{{16, 1, 1}, {24, 2, 2}, {32, 3, 2}, {64, 4, 2}, {96, 3, 1}, {160, 3, 2}, {320, 1, 1}} do
      for i = 1, stage[2] do
         local to, wide, block = stage[1], stage[1] == 16 and from or 6 * from, nn.Sequential()
         if wide > from then block:add(normalized(from, wide, 1, 1)):add(nn.ReLU6(true)) end
         block:add(normalized(wide, wide, 3, i == 1 and stage[3] or 1, wide)):add(nn.ReLU6(true))
            :add(normalized(wide, to, 1, 1))
         model:add(i > 1 and sum(block, nn.Identity()) or block)
         from = to
      end
   end
   return classify(model:add(normalized(from, 1280, 1, 1)):add(nn.ReLU6(true)), 1280)
end

-- Returns the median processor time of a call, in milliseconds.
local function time(f)
   local times = torch.DoubleTensor(options.runs)
   f()
   for run = 1, options.runs do
      local start = os.clock()
      f()
      times[run] = 1000 * (os.clock() - start)
   end
   return times:median()[1]
end

local function measure(name, model)
   local stem = paths.concat(options.folder, name)
   local images = torch.randn(1, 3, options.side, options.side)
   model:evaluate()
   param.export(model, stem .. '.param', images:size()):saveONNX(stem .. '.onnx')
   local net = param.load(stem .. '.param', stem .. '.bin')
   torch.save(stem .. '.npz', {input = images, output = net:run(images).output})
   collectgarbage()
   repeat
      print(('%-10s nn %.2f ms, ncnn %.2f ms'):format(name,
         time(function() model:forward(images) end), time(function() net:run(images) end)))
      io.flush()
   until not (options.turns and io.read())
end

if options.only ~= 'mobilenet' then measure('resnet18', resnet()) end
if options.only ~= 'resnet18' then measure('mobilenet', mobilenet()) end
