-- Uses every instruction that LuaJIT compiles source to, and returns what it saw. Each .bin beside
-- this file is its bytecode, from luajit -b with a chunk called tour.lua: a change here needs new ones.
-- luacheck: ignore
local seen = {}
local function note(...)
   local words = {}
   for i = 1, select('#', ...) do words[i] = tostring((select(i, ...))) end
   seen[#seen + 1] = table.concat(words, ' ')
end
local function three() return 1, nil, 3 end

local a, b, nan = 7, -2.5, 0 / 0
note(a + 1, a - 1, a * 2, a / 2, a % 4, 1 + a, 1 - a, 2 * a, 14 / a, 15 % a, a + b, a - b, a * b, a / b, a % b, a ^ 2)
note(-a, not a, #'four', a .. 'x' .. b, -32768, 1e300, -1 / 0, '\0\n"\\\255' == string.char(0, 10, 34, 92, 255))
note(a < b, a <= b, a > b, a >= b, nan < a, not (nan >= a), not (nan < a), not (nan <= a), a == b, a ~= b)
note(a == 7, a ~= 7, a == 'a', a ~= 'a', a == nil, a ~= false, a and b, a or b, not a and b, seen.none or a)

-- Each turn of a loop has variables of its own, however the turn ends.
local getters, setters = {}, {}
for i = 1, 4 do
   local x = i * 10
   getters[i], setters[i] = function() return x + i end, function(v) x = v end
   if i == 2 then goto continue end
   if i == 3 then break end
   x = x + 1
   ::continue::
end
setters[2](0)
note(getters[1](), getters[2](), getters[3]())
local n = 0
repeat
   local own = n
   getters[n], n = function() own = own + 1 return own end, n + 1
until own >= 1
note(getters[0](), getters[0](), getters[1]())
local function outer(shared)
   if not shared then return three() end
   return function()
      return function(how)
         if how == 1 then shared = 'text' elseif how == 2 then shared = 2.5 else shared = true end
      end
   end, function() return shared end
end
local make, get = outer(0)
for how = 1, 3 do make()(how) note(get()) end
note(outer())

for i = 3, 1, -1 do note(i) end
for i = '1', 2, 0.75 do note(i) end
for _ = 1, 0 do note('never') end
for k, v in pairs{key = 'value'} do note(k, v) end
for i, v, extra in ipairs{'p', 'q'} do note(i, v, extra) end
while n < 5 do n = n + 1 end

-- Open lists.
local function pass(...) local first, second = ... return second, first, ... end
local function tail(...) return pass(0, ...) end
local function fixed(x) return pass(x) end
note(tail(three())) note(fixed(1)) note((three()))
local key = 'computed'
local t = {'a', n, nil, [key] = 1, constant = true, variable = n, [0] = 'zero', [5] = 'lost', [9] = 9, three()}
note(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[9], t[key], t.constant, t.variable, #{n, n})

-- No name of the translation's hides a global, and it needs none itself.
note(setfenv(function(x)
   r0, r1, cell2_0 = 'r0', 'r1', 'cell'
   local list = {x, three()}
   return (function() return r0, r1, cell2_0, x, list[4], upvalue1 end)()
end, {})('x'))
local p, q, r
note(p, q, r)

local function fails(x)
   return x +
      {}
end
return table.concat(seen, '\n'), fails
