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

local function body()
   return pick{'', 'x = ' .. expression(2), 'local w = y; y = x; x = w',
         'if x > y then z = ' .. expression(1) .. ' end'}
      .. pick{' ', ' if z == 0 then return end ', ' if y < 0 then return x > 5 and 1 end ',
         ' if x == 3 then return #"ab" end '}
      .. 'return ' .. expression(3)
end

check.case('random functions give the same bits in blocks as one call at a time', function()
   math.randomseed(1)
   torch.manualSeed(1)
   local function sample(kind)
      local x = torch.randn(300):mul(3)
      x:narrow(1, 1, 150):round()
      x[7], x[8], x[9] = 0 / 0, -0.0, math.huge
      return x:type(kind)
   end
   for _ = 1, 400 do
      local source = body()
      local kind = pick{'torch.DoubleTensor', 'torch.DoubleTensor', 'torch.FloatTensor', 'torch.IntTensor'}
      local make = assert(loadstring('local k, on, settings = ... return function(x, y, z) ' .. source .. ' end'))
      local f = make(3, true, {rate = 0.25})
      local x, y, z = sample(kind), sample(kind), sample(kind)
      local want = x:clone()
      for i = 1, 300 do want[i] = f(x[i], y[i], z[i]) or x[i] end
      x:map2(y, z, f)
      for i = 1, 300 do
         if ('%a'):format(x[i]) ~= ('%a'):format(want[i]) then check.equal(x[i], want[i], source) error(source) end
      end
   end
end)

check.case('operands that overlap are read as they are written', function()
   local x = torch.ones(200)
   x:narrow(1, 2, 199):map(x:narrow(1, 1, 199), function(v, previous) return v + previous end)
   check.equal(x[200], 200)
   check.equal(torch.zeros(1):expand(100):apply(function(v) return v + 1 end)[1], 100)
end)
