-- Plain-Lua workloads typical of Torch7 scripts and of embedders.
-- Usage: LUA lua_suite.lua [scale] [name ...]
-- Prints: name, processor seconds, checksum. The checksums depend on scale only.
-- Each takes 0.3 to 1.1 s on lua5.1 at scale 1 (AMD Zen 2). Time each in a process of its own.
local floor, sqrt = math.floor, math.sqrt
local suite = {}
local function workload(name, size, run) suite[#suite + 1] = {name = name, size = size, run = run} end

-- Floating-point arithmetic and a branch on locals.
workload('numeric', 15000000, function(n)
   local sum, x = 0, 0.5
   for i = 1, n do
      x = x * 0.999 + i * 0.001
      if x > 1000 then x = x - 1000 end
      sum = sum + x
   end
   return floor(sum)
end)

-- Calls of a recursive local function.
workload('fib', 20, function(n)
   local function fib(k)
      if k < 2 then return k end
      return fib(k - 1) + fib(k - 2)
   end
   local sum = 0
   for _ = 1, n do sum = sum + fib(25) end
   return sum
end)

-- Methods found through two levels of metatables, as torch.class makes them.
workload('methods', 2500000, function(n)
   local Base = {}
   Base.__index = Base
   function Base:add(v)
      self.total = self.total + v * self.weight
      self.count = self.count + 1
   end
   local Meter = setmetatable({}, Base)
   Meter.__index = Meter
   function Meter:mean() return self.total / self.count end
   local m = setmetatable({total = 0, count = 0, weight = 0.5}, Meter)
   local sum = 0
   for i = 1, n do
      m:add(i)
      sum = sum + m:mean()
   end
   return floor(sum)
end)

-- Making closures, and writing their upvalues.
workload('closures', 1500000, function(n)
   local function counter(step)
      local value = 0
      return function()
         value = value + step
         return value
      end
   end
   local sum = 0
   for i = 1, n do
      local c = counter(i)
      c()
      sum = sum + c()
   end
   return sum
end)

-- Appending to, reading and updating arrays of numbers.
workload('arrays', 60, function(n)
   local sum = 0
   for _ = 1, n do
      local t = {}
      for i = 1, 100000 do t[i] = i * 0.5 end
      for i = 2, #t do t[i] = t[i] + t[i - 1] * 0.5 end
      for i = 1, #t do sum = sum + t[i] end
   end
   return floor(sum)
end)

-- Counting words: string keys that are known only at run time.
workload('strkeys', 50, function(n)
   local words, seed = {}, 1
   for i = 1, 100000 do
      seed = seed * 16807 % 2147483647
      words[i] = 'w' .. floor(seed % 20000)
   end
   local sum = 0
   for _ = 1, n do
      local counts = {}
      for i = 1, #words do
         local w = words[i]
         counts[w] = (counts[w] or 0) + 1
      end
      for _, c in pairs(counts) do sum = sum + c * c end
   end
   return sum
end)

-- A queue and a cache that both stay small while many keys pass through.
workload('queue', 1500000, function(n)
   local q, first, last, live, sum = {}, 1, 0, {}, 0 -- luacheck: ignore 241 (live is only written)
   for i = 1, n do
      last = last + 1
      q[last] = i
      live[-i] = true
      if last - first >= 100 then
         local v = q[first]
         q[first], live[-v] = nil, nil
         first, sum = first + 1, sum + v
      end
   end
   return sum
end)

-- Building text with format, .. and concat.
workload('strbuild', 30, function(n)
   local total = 0
   for r = 1, n do
      local lines = {}
      for i = 1, 10000 do
         lines[#lines + 1] = string.format('%d/%d loss=%.4f', i, r, i / 7) .. ' id' .. i
      end
      total = total + #table.concat(lines, '\n')
   end
   return total
end)

-- Tokenising with gmatch, gsub, lower, sub and byte.
workload('tokenise', 25, function(n)
   local text = ('The quick, brown Fox (aged 12) jumps over 3 lazy dogs; nobody cares. '):rep(1000)
   local total = 0
   for _ = 1, n do
      local spaced = text:gsub('(%p)', ' %1 ')
      for word in spaced:gmatch('%S+') do
         word = word:lower():gsub('%d', '0')
         total = total + #word + word:byte(1)
      end
      for i = 1, #text do
         if text:sub(i, i) == ' ' then total = total + 1 end
      end
   end
   return total
end)

-- Sorting records with a comparator.
workload('sort', 10, function(n)
   local seed, sum = 7, 0
   for _ = 1, n do
      local t = {}
      for i = 1, 25000 do
         seed = seed * 16807 % 2147483647
         t[i] = {score = seed, id = i}
      end
      table.sort(t, function(a, b) return a.score < b.score end)
      for i, e in ipairs(t) do sum = sum + e.id * (i % 7) end
   end
   return sum
end)

-- Protected calls, one in fifty failing. nn's containers make one for each layer.
workload('pcall', 3000000, function(n)
   local function step(i)
      if i % 50 == 0 then error('bad', 0) end
      return i
   end
   local sum = 0
   for i = 1, n do
      local ok, v = pcall(step, i)
      sum = sum + (ok and v or 1)
   end
   return sum
end)

-- Generators: many switches, and a new coroutine for each hundred.
workload('coroutines', 30000, function(n)
   local sum = 0
   for _ = 1, n do
      for v in coroutine.wrap(function() for i = 1, 100 do coroutine.yield(i) end end) do sum = sum + v end
   end
   return sum
end)

-- select, {...} and unpack.
workload('varargs', 600000, function(n)
   local unpack = unpack or table.unpack
   local function total(...)
      local s = 0
      for i = 1, select('#', ...) do s = s + select(i, ...) end
      return s
   end
   local function pass(...)
      local args = {...}
      return total(unpack(args))
   end
   local sum = 0
   for i = 1, n do sum = sum + pass(i, 2, 3, 4) end
   return sum
end)

-- Allocating and walking small tables.
workload('trees', 40, function(n)
   local function make(depth)
      if depth == 0 then return {} end
      return {left = make(depth - 1), right = make(depth - 1)}
   end
   local function count(node)
      if not node.left then return 1 end
      return 1 + count(node.left) + count(node.right)
   end
   local sum = 0
   for _ = 1, n do sum = sum + count(make(14)) end
   return sum
end)

-- Arithmetic on the fields of records.
workload('nbody', 120000, function(n)
   local bodies = {}
   for i = 1, 5 do
      bodies[i] = {x = i, y = i * i * 0.25, z = 1 / i, vx = 0, vy = 0.1 * i, vz = 0, mass = 1 / (i * i)}
   end
   for _ = 1, n do
      for i = 1, #bodies do
         local a = bodies[i]
         for j = i + 1, #bodies do
            local b = bodies[j]
            local dx, dy, dz = a.x - b.x, a.y - b.y, a.z - b.z
            local d2 = dx * dx + dy * dy + dz * dz + 0.01
            local f = 0.001 / (d2 * sqrt(d2))
            local fa, fb = f * b.mass, f * a.mass
            a.vx = a.vx - dx * fa; a.vy = a.vy - dy * fa; a.vz = a.vz - dz * fa
            b.vx = b.vx + dx * fb; b.vy = b.vy + dy * fb; b.vz = b.vz + dz * fb
         end
         a.x = a.x + a.vx * 0.001; a.y = a.y + a.vy * 0.001; a.z = a.z + a.vz * 0.001
      end
   end
   return floor(bodies[1].y * 1e6)
end)

local args, scale, chosen = {...}, 1, nil
for _, a in ipairs(args) do
   if tonumber(a) then scale = tonumber(a) else chosen = chosen or {}; chosen[a] = true end
end
for _, w in ipairs(suite) do
   if not chosen or chosen[w.name] then
      local start = os.clock()
      local sum = w.run(math.ceil(w.size * scale))
      print(string.format('%s\t%.4f\t%.0f', w.name, os.clock() - start, sum))
   end
end
