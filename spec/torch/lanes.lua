-- apply runs a plain function on blocks of elements. That must give what calling it gives.
local check = require 'check'

local function pick(list) return list[math.random(#list)] end

local function expression(depth)
   local function e() return expression(depth - 1) end
   local function condition()
      local test = e() .. pick{' < ', ' <= ', ' > ', ' >= ', ' == ', ' ~= '} .. e()
      return pick{test, test, 'not (' .. test .. ')', test .. ' and ' .. e() .. ' < 1', 'on and ' .. test}
   end
   local kind = depth == 0 and 1 or math.random(7)
   if kind == 1 then return pick{'x', 'x', 'y', 'z', '0', '2', '0.5', '(-1)', 'k', 'settings.rate', 'math.huge'} end
   if kind <= 3 then return '(' .. e() .. pick{' + ', ' - ', ' * ', ' / ', ' % ', ' ^ '} .. e() .. ')' end
   if kind == 4 then
      return pick{'math.abs', 'math.floor', 'math.exp', 'math.log', 'math.sqrt', '- '} .. '(' .. e() .. ')'
   end
   if kind == 5 then return pick{'math.max', 'math.min', 'math.fmod'} .. '(' .. e() .. ', ' .. e() .. ')' end
   return '(' .. condition() .. ' and ' .. e() .. ' or ' .. e() .. ')'
end

-- Statements on the outer variables n and s. Blocks can do some of them, and must leave the others alone.
local function tallying()
   local term = expression(1)
   return pick{'n = n + 1', 'n = 1 + n', 'n = n - 2', 'n = 5 - n', 'n = n * 2', 's = s + ' .. term, 's = s - ' .. term,
      's = ' .. term .. ' + s', 's = ' .. term .. ' - s', 's = n + 1', 's = s + n', 's = s + s', 'x = n', 'y = s',
      'if x > y then n = n + 1 end', 'if z < 0 then s = s - y else s = s + x end', 'if n % 3 == 0 then z = n end',
      'if x > s then s = x end', 'if z == 1 then return end', 'local u = n + y; local v = u; n = v', 'n = n + 1; x = n',
      'local u = s; s = u + 1; s = u + 2', 'local u = s + x; s = u; y = u', 'if s then n = n + y end'} .. '; '
end

local function body()
   return pick{'', tallying(), tallying() .. tallying(), tallying() .. tallying() .. tallying()}
      .. pick{'', 'x = ' .. expression(2), 'local w = y; y = x; x = w',
         'if x > y then z = ' .. expression(1) .. ' end'}
      .. pick{' ', ' if z == 0 then return end ', ' if y < 0 then return x > 5 and 1 end ',
         ' if x == 3 then return #"ab" end '}
      .. 'return ' .. expression(pick{0, 3, 3})
end

local function expectSame(got, want, source)
   if ('%a'):format(got) ~= ('%a'):format(want) then error(('%a, and not %a, from %s'):format(got, want, source)) end
end

check.case('random functions give the same bits in blocks as one call at a time', function()
   math.randomseed(1)
   torch.manualSeed(1)
   local function sample(kind)
      local x = torch.randn(300):mul(3)
      x:narrow(1, 1, 150):round()
      if math.random(2) == 1 then x[7], x[8], x[9] = 0 / 0, -0.0, math.huge end
      return x:type(kind)
   end
   for _ = 1, 1500 do
      local source = body()
      local kind = pick{'torch.DoubleTensor', 'torch.DoubleTensor', 'torch.FloatTensor', 'torch.IntTensor'}
      local make = assert(loadstring('local k, on, settings, n, s = ... return function(x, y, z) ' .. source
         .. ' end, function() return n, s end'))
      local start = pick{0, -0.0, 0.1}
      local f, wanted = make(3, true, {rate = 0.25}, 0, start)
      local g, got = make(3, true, {rate = 0.25}, 0, start)
      local x, y, z = sample(kind), sample(kind), sample(kind)
      local want = x:clone()
      for i = 1, 300 do want[i] = f(x[i], y[i], z[i]) or x[i] end
      x:map2(y, z, g)
      for i = 1, 300 do expectSame(x[i], want[i], source) end
      for i = 1, 2 do expectSame((select(i, got())), (select(i, wanted())), source) end
   end
end)

check.case('a variable that is no plain number is added to as ever', function()
   local text, total = '1', torch.zeros(2)
   torch.ones(100):apply(function(v) text = text + v end):apply(function(v) total = total + v end)
   check.equal(text, 101)
   check.equal(total[2], 100)
end)

check.case('operands that overlap are read as they are written', function()
   local x = torch.ones(200)
   x:narrow(1, 2, 199):map(x:narrow(1, 1, 199), function(v, previous) return v + previous end)
   check.equal(x[200], 200)
   check.equal(torch.zeros(1):expand(100):apply(function(v) return v + 1 end)[1], 100)
end)
