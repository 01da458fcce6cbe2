-- Times batches of 256 records, in order and shuffled, from 1,000,000 records
-- of {id: long, label: float, tokens: list of 0 to 40 longs}.
--
--    wick scripts/bench/batches.lua [RECORDS]
--
-- Each figure is the median of nine passes after one to warm up. Making the
-- data and the permutation is not timed. batches.py is the same in pyarrow.
local dataset = require 'dataset'

local N, SIZE, PASSES = tonumber(arg[1]) or 1000000, 256, 9

torch.manualSeed(7)
local lengths = torch.IntTensor(N):random(0, 40)
local values = torch.LongTensor(lengths:sum()):random(0, 49999)
local ds = dataset.new{
   {'id', torch.range(1, N):long()},
   {'label', torch.FloatTensor(N):uniform()},
   {'tokens:lengths', lengths},
   {'tokens:values', values},
}

local function nothing() end

local function columns(batch)
   return batch:column('id'), batch:column('label'), batch:column('tokens:lengths'), batch:column('tokens:values')
end

local function pass(cursor, use)
   cursor:reset()
   for _ = 1, math.ceil(N / SIZE) do use(cursor:read(SIZE)) end
end

local function report(title, cursor, use)
   pass(cursor, use)
   local wall, cpu = {}, {}
   for i = 1, PASSES do
      local timer, clock = torch.Timer(), os.clock()
      pass(cursor, use)
      wall[i], cpu[i] = timer:time().real, os.clock() - clock
   end
   table.sort(wall)
   table.sort(cpu)
   local middle = math.ceil(PASSES / 2)
   print(('%-44s M records/s: median %7.2f  best %7.2f  cpu-median %7.2f'):format(
      title, N / wall[middle] / 1e6, N / wall[1] / 1e6, N / cpu[middle] / 1e6))
end

for _, case in ipairs{{'sequential', ds:cursor()}, {'random', ds:cursor{shuffle = true}}} do
   local title, cursor, sum = case[1], case[2], 0
   pass(cursor, function(batch) sum = sum + batch:column('tokens:values'):sum() end)
   assert(sum == values:sum(), 'a pass did not read every record once')
   report(title, cursor, nothing)
   report(title .. ' + columns', cursor, columns)
end
