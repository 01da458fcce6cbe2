-- Adds a model's scores to every record of a dataset, a batch at a time.
--
--    wick scripts/ray/score.lua MODEL.t7 FIELD IN OUT
--
-- FIELD holds the model's input, as lists of one length. IN and OUT are what
-- dataset.scan and dataset.writer take, so "-" makes this a worker between two
-- Arrow streams. score.py runs one for each worker of a Ray cluster.
require 'nn'
local dataset = require 'dataset'

local modelPath, field, input, output = ...
assert(output, 'usage: wick score.lua MODEL.t7 FIELD IN OUT')
local model = torch.load(modelPath):float()
model:evaluate()

local function inputsOf(batch)
   local part = batch:select(field)
   for name, nulls in pairs(part:nulls()) do assert(nulls == 0, name .. ' has nulls') end
   for _, about in ipairs((part:schema())) do
      if about.opens then -- lists, where the file does not declare their size
         local matrix, lengths = part:pad(field)
         assert(lengths:min() == lengths:max(), field .. ' has lists of several lengths')
         return matrix:float()
      end
   end
   return part:column(field):float()
end

local writer = dataset.writer(output)
-- With no size, a scan gives records as they arrive, and never waits to fill a batch.
for batch in dataset.scan(input, {mask = true}) do
   if #batch > 0 then writer:write(batch:with{{'score', model:forward(inputsOf(batch))}}) end
end
writer:close()
