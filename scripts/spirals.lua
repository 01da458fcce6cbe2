-- Trains a small network to tell three interleaved spirals apart, and tests it on points that it has not seen.
-- With the default options, it gets at least 98% of them right.
--
--    wick scripts/spirals.lua [-epochs 30] [-save model.t7]
require 'nn'
require 'optim'

local cmd = torch.CmdLine()
cmd:text('Trains a small network to tell three spirals apart.')
cmd:option('-epochs', 30, 'passes over the training points')
cmd:option('-seed', 1, 'seed of the points and of the first weights')
cmd:option('-save', '', 'file to save the trained model in')
local options = cmd:parse(arg or {})
torch.manualSeed(options.seed)

local CLASSES, BATCH = 3, 50

-- Returns points, and the arm that each lies on. An arm makes one turn on its way out.
local function spirals(count)
   local arms, radii = torch.Tensor(count):random(CLASSES), torch.Tensor(count):uniform(0.1, 1)
   local angles = (arms / CLASSES + radii) * (2 * math.pi) + torch.randn(count) * 0.2
   return torch.cat(torch.cos(angles):cmul(radii), torch.sin(angles):cmul(radii), 2), arms
end

local points, arms = spirals(1000)
local model = nn.Sequential()
   :add(nn.Linear(2, 32)):add(nn.ReLU())
   :add(nn.Linear(32, 32)):add(nn.ReLU())
   :add(nn.Linear(32, CLASSES))
local criterion = nn.CrossEntropyCriterion()
local parameters, gradients = model:getParameters()
local adam = {learningRate = 0.01}

local function objectiveOn(batch)
   local input, target = points:index(1, batch), arms:index(1, batch)
   return function()
      gradients:zero()
      local loss = criterion:forward(model:forward(input), target)
      model:backward(input, criterion:backward(model.output, target))
      return loss, gradients
   end
end

for epoch = 1, options.epochs do
   local batches, total = torch.randperm(points:size(1)):long():split(BATCH), 0
   for _, batch in ipairs(batches) do
      local _, losses = optim.adam(objectiveOn(batch), parameters, adam)
      total = total + losses[1]
   end
   if epoch % 5 == 0 then print(('epoch %2d: loss %.4f'):format(epoch, total / #batches)) end
end

local testPoints, testArms = spirals(1000)
local confusion = optim.ConfusionMatrix(CLASSES)
model:evaluate()
confusion:batchAdd(model:forward(testPoints), testArms)
confusion:updateValids()
print(confusion)
print(('accuracy: %.1f%%'):format(100 * confusion.totalValid))
if options.save ~= '' then torch.save(options.save, model:clearState()) end
