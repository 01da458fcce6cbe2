-- Times one sum of squares, written in five ways, from a plain Lua loop to a single tensor operation. It runs
-- unchanged on Torch7, whose LuaJIT compiles the loops that wick interprets.
--
--    wick scripts/bench/loops.lua [elements]
require 'torch'

local n = tonumber(arg and arg[1]) or 1e6
torch.setnumthreads(1)
torch.manualSeed(1)
local x = torch.rand(n)
local list, squares = x:totable(), torch.Tensor(n)

local function loop(values, first, last)
   local sum = 0
   for i = first, last do
      local value = values[i]
      sum = sum + value * value
   end
   return sum
end

local ways = {
   {'table', function() return loop(list, 1, n) end},
   {'x[i]', function() return loop(x, 1, n) end},
   {'x:data()', function() return loop(x:data(), 0, n - 1) end},
   {'apply', function() return squares:copy(x):apply(function(value) return value * value end):sum() end},
   {'dot', function() return x:dot(x) end},
}

for _, way in ipairs(ways) do
   local best, sum = math.huge, nil
   for _ = 1, 5 do
      local timer = torch.Timer()
      sum = way[2]()
      best = math.min(best, timer:time().real)
   end
   print(('%-9s %7.2f ns an element, sum %.4f'):format(way[1], best / n * 1e9, sum))
end
