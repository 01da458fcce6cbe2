-- Does jobs on large files, for /usr/bin/time to measure. Each job reads what the one before it wrote.
--
--    wick scripts/bench/scale.lua FOLDER SCALE [save] [load] [write] [shuffle] [scan]
local dataset = require 'dataset'

local folder, scale = arg[1], tonumber(arg[2])
local tensor, records = paths.concat(folder, 'tensor.t7'), paths.concat(folder, 'records.parquet')
local elements, count, BATCH = 8e7 * scale, 1e6 * scale, 256
local jobs = {}

function jobs.save() torch.save(tensor, torch.FloatTensor(elements):fill(1)) end

function jobs.load() print(torch.load(tensor):nElement() .. ' elements') end

function jobs.write()
   local lengths = torch.IntTensor(count):random(0, 40)
   dataset.new{
      {'id', torch.LongTensor():range(1, count)},
      {'label', torch.FloatTensor(count):uniform()},
      {'tokens:lengths', lengths},
      {'tokens:values', torch.LongTensor(lengths:sum()):random(0, 49999)},
   }:save(records)
end

function jobs.shuffle()
   local cursor, seen = dataset.load(records):cursor{shuffle = true}, 0
   while seen < count do seen = seen + #cursor:read(BATCH) end
   print(seen .. ' records')
end

function jobs.scan()
   local seen = 0
   for batch in dataset.scan(records, BATCH) do seen = seen + #batch end
   print(seen .. ' records')
end

for i = 3, #arg do assert(jobs[arg[i]], 'no such job')() end
