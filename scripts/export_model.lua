-- Trains an nn model to tell rings from frames and crosses, exports it to ncnn, and classifies a picture with both.
--
--    wick scripts/export_model.lua [FOLDER [PICTURE]]
--
-- It writes shapes.param and shapes.bin to the folder. Without a picture it draws one, and saves it there as ring.png.
local image, nn, param = require 'image', require 'nn', require 'param'

local folder, picturePath = arg[1] or '.', arg[2]
local CLASSES, SIDE = {'ring', 'frame', 'cross'}, 20
torch.setdefaulttensortype('torch.FloatTensor')
torch.manualSeed(1)

-- Draws a light figure of a class, of random size and place, on a dark and noisy ground.
local function draw(class, side)
   local function axis() return torch.linspace(-1, 1, side):add(torch.uniform(-0.2, 0.2)):abs() end
   local x, y = axis():view(1, side):repeatTensor(side, 1), axis():view(side, 1):repeatTensor(1, side)
   local radius = torch.uniform(0.45, 0.7)
   local distances = {
      ring = (torch.pow(x, 2) + torch.pow(y, 2)):sqrt():add(-radius):abs(),
      frame = torch.cmax(x, y):add(-radius):abs(),
      cross = torch.cmin(x, y):cmax(torch.cmax(x, y):add(-radius)),
   }
   return distances[class]:lt(0.1):float():mul(0.8):add(0.2, torch.rand(side, side)):view(1, side, side)
end

local model = nn.Sequential()
   :add(nn.SpatialConvolution(1, 8, 5, 5)):add(nn.SpatialBatchNormalization(8)):add(nn.ReLU(true))
   :add(nn.SpatialMaxPooling(2, 2))
   :add(nn.SpatialConvolution(8, 16, 3, 3)):add(nn.ReLU(true)):add(nn.SpatialAdaptiveMaxPooling(1, 1))
   :add(nn.View(16):setNumInputDims(3)):add(nn.Linear(16, #CLASSES))
local criterion = nn.CrossEntropyCriterion()

for _ = 1, 120 do
   local batch, labels = torch.Tensor(12, 1, SIDE, SIDE), torch.LongTensor(12):random(#CLASSES)
   for i = 1, batch:size(1) do batch[i] = draw(CLASSES[labels[i]], SIDE) end
   model:zeroGradParameters()
   criterion:forward(model:forward(batch), labels)
   model:backward(batch, criterion:backward(model.output, labels))
   model:updateParameters(0.1)
end
model:add(nn.SoftMax()):evaluate()

local graph, weights = paths.concat(folder, 'shapes.param'), paths.concat(folder, 'shapes.bin')
local _, difference = param.export(model, graph, {1, SIDE, SIDE})
print(('exported, with a largest difference of %.1e'):format(difference))

if not picturePath then
   picturePath = paths.concat(folder, 'ring.png')
   image.save(picturePath, draw('ring', 64))
end
local picture = image.scale(image.load(picturePath, 1, 'float'), SIDE, SIDE):view(1, SIDE, SIDE)

local function report(name, probabilities)
   local best, class = probabilities:view(-1):max(1)
   print(('%-5s %s, %.4f'):format(name .. ':', CLASSES[class[1]], best[1]))
end

report('nn', model:forward(picture:view(1, 1, SIDE, SIDE)))
report('ncnn', param.load(graph, weights):run(picture).output)
