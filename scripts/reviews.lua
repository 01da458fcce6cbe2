-- From part files to a classifier: writes made-up reviews as Parquet, streams
-- them back, and trains a bag of words on padded batches of similar length.
--
--    wick scripts/reviews.lua
local dataset = require 'dataset'
local nn = require 'nn'
local paths = require 'paths'

local PADDING, WORDS, PARTS, PER_PART = 1, 40, 3, 200

torch.manualSeed(1)

-- Good reviews lean to the low words, and bad ones to the high.
local function review()
   local label, tokens = torch.random(2), {}
   for i = 1, torch.random(3, 12) do
      tokens[i] = label == 1 and torch.random(2, 26) or torch.random(16, WORDS)
   end
   return {label = label, tokens = tokens}
end

local folder = paths.tmpname()
os.remove(folder)
assert(paths.mkdir(folder))
for part = 1, PARTS do
   local records = {}
   for i = 1, PER_PART do records[i] = review() end
   dataset.fromRecords(records):save(('%s/part-%d.parquet'):format(folder, part))
end

local tokens = 0
for batch in dataset.scan(folder, 256) do tokens = tokens + batch:column('tokens:lengths'):sum() end
local all = dataset.load(folder)
paths.rmall(folder, 'yes')
print(('%d reviews, %d tokens'):format(#all, tokens))

local train, test = all:narrow(1, #all - PER_PART), all:narrow(#all - PER_PART + 1, PER_PART)
local model = nn.Sequential():add(nn.LookupTable(WORDS, 2, PADDING)):add(nn.Sum(2))
local criterion = nn.CrossEntropyCriterion()
model:get(1).weight:zero()

for epoch = 1, 3 do
   for batch in train:batches(32, {shuffle = true, sortBy = 'tokens:lengths'}) do
      local input, labels = batch:pad('tokens', {value = PADDING}), batch:column('label')
      model:zeroGradParameters()
      criterion:forward(model:forward(input), labels)
      model:backward(input, criterion:backward(model.output, labels))
      model:updateParameters(0.5)
   end
   local _, guesses = model:forward((test:pad('tokens', {value = PADDING}))):max(2)
   print(('epoch %d: %d of %d right'):format(epoch, guesses:eq(test:column('label')):sum(), #test))
end
