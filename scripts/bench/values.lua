-- Two figures for any Lua: the bytes in a record of three fields, and the nanoseconds for a read and a write in a
-- loop over a table and, where there is torch, over x:data().
local function used() collectgarbage(); collectgarbage(); return collectgarbage('count') * 1024 end
local count, records = 200000, {}
for i = 1, count do records[i] = false end
local before = used()
for i = 1, count do records[i] = {x = i, y = i, z = i} end
print(('record\t%.0f bytes'):format((used() - before) / #records))

local function time(name, p)
   local best = math.huge
   for _ = 1, 7 do
      local start = os.clock()
      for _ = 1, 20 do for i = 1, 90000 do p[i] = p[i] * 0.5 + i end end
      best = math.min(best, os.clock() - start)
   end
   print(('%s\t%.1f ns'):format(name, best / 20 / 90000 * 1e9))
end
local list = {}
for i = 1, 90000 do list[i] = 1 end
time('table', list)
if torch then
   local x = torch.DoubleTensor(90001):fill(1)
   time('x:data()', x:data())
end
