-- What the interpreter itself does: hooks, yields, weak tables, tail calls and wide integers.
local check = require 'check'

check.case('hooks see calls, returns, lines and counts', function()
   local function events(mask, source, count)
      local seen, chunk = {}, assert(loadstring(source))
      debug.sethook(function(event, line)
         if debug.getinfo(2, 'S').source == source then seen[#seen + 1] = line or event end
      end, mask, count)
      chunk()
      debug.sethook()
      return seen
   end
   check.equal(events('l', 'local a = 1\nfor i = 1, 2 do\n a = a + i\nend\nreturn a'), {1, 2, 3, 2, 3, 2, 5})
   check.equal(events('l', 'for i = 1, 3 do end'), {1, 1, 1})
   check.equal(events('cr', 'local function f() end f()'), {'call', 'call', 'return', 'return'})
   check.equal(events('l', 'coroutine.wrap(function()\nreturn 1 end)()'), {1, 2, 1, 2, 2}, 'in a coroutine')
   local counted = #events('', 'for i = 1, 10000 do end', 100)
   check.equal(counted >= 99 and counted <= 101, true)
   debug.sethook(math.abs and function() end, 'cl', 7)
   local _, mask, count = debug.gethook()
   debug.sethook()
   check.equal({mask, count, (debug.gethook())}, {'cl', 7})
end)

check.case('a coroutine yields across every metamethod, pcall and iterator', function()
   local function ask() return coroutine.yield() end
   local meta = {}
   for name in ('index newindex add sub mul div mod pow unm concat len eq lt le call tostring pairs'):gmatch('%a+') do
      meta['__' .. name] = ask
   end
   local a, b = setmetatable({}, meta), setmetatable({}, meta)
   local Class = torch.class('Asking', nil, {})
   function Class:__init() self.answer = ask() end
   Class.__add__ = ask
   local run = coroutine.wrap(function()
      a.x = 1
      local item
      for v in ask do item = v break end -- luacheck: ignore 512
      return 'done', {a.x, a + 1, 1 - a, a * a, a / 2, a % 2, 2 ^ a, -a, 'x' .. 'y' .. a .. 'z' .. b, #a, a == b, a < 1,
         1 <= a, a(), tostring(a), (pairs(a)), select(2, pcall(ask)), item, Class.new() + 1}
   end)
   local state, results = run()
   while state ~= 'done' do state, results = run(7) end
   check.equal(results, {7, 7, 7, 7, 7, 7, 7, 7, 'xy7', 7, true, true, true, 7, 7, 7, 7, 7, 7})
end)

check.case('tail calls take no room', function()
   local callable = {}
   local function plain(n) if n == 0 then return 'done' end return callable(n - 1, 1, 2) end
   setmetatable(callable, {__call = function(_, n, ...) return plain(n, ...) end})
   check.equal(plain(500000), 'done')
end)

check.case('weak tables lose what nothing else holds', function()
   local held, late = {}, {}
   local keys, values = setmetatable({}, {__mode = 'k'}), setmetatable({}, {__mode = 'v'})
   local told = setmetatable({}, late)
   late.__mode = 'v'
   local function fill()
      keys[held], keys[{}], keys.name, values[1], values[2], values.name, told[1] = 1, 2, {}, held, {}, 'text', {}
   end
   fill()
   collectgarbage()
   local count = 0
   for _ in pairs(keys) do count = count + 1 end
   check.equal({count, keys[held], #values, values[1] == held, values.name, next(told)}, {2, 1, 1, true, 'text'})
end)

check.case('the extra arguments are locals with negative numbers', function()
   local function second(...) debug.setlocal(1, -2, 'new') return (debug.getlocal(1, -1)), ... end
   check.equal({second(1, 2)}, {'(*vararg)', 1, 'new'})
end)

check.case('integers beyond 2^53 are exact', function()
   local id, same, largest =
      assert(loadstring('return 1234567890123456789LL, 0x112210F47DE98115LL, 18446744073709551615ULL'))()
   check.equal({type(id), id == same, id == id + 1, id + 1 > id, id - same, id % 1000, ({[id] = 1})[same]},
      {'number', true, false, true, 0, 789, 1})
   check.equal({tostring(-id), id .. '', ('%d %X'):format(id + 1, largest), tostring(math.max(id, math.floor(id + 1)))},
      {'-1234567890123456789', '1234567890123456789', '1234567890123456790 FFFFFFFFFFFFFFFF', '1234567890123456790'})
   local power = id - id % 2^60
   check.equal({power == 2^60, ({[2^60] = 1})[power], id / 1e18 > 1.2, torch.LongTensor{id}:eq(id + 1):sum()},
      {true, 1, true, 0})
   check.fails(function() return largest + 1 end, 'integer overflow')
end)

check.case('an integer beyond 2^53 stays whole wherever it is put', function()
   local tds, id, largest = require 'tds', loadstring('return -1234567890123456789LL, 18446744073709551615ULL')()
   local hash = tds.Hash{[id] = largest}
   check.equal({hash[id + 0], hash[id + 1] == nil, tds.Vec{id}[1], math.abs(id)}, {largest, true, id, -id})
   for _, mode in ipairs{'binary', 'ascii'} do
      local saved = torch.serialize({[id] = largest, hash = hash}, mode)
      local back = torch.deserialize(saved, mode, true, {safe = true})
      check.equal({back[id], back.hash[id]}, {largest, largest})
   end
   local pool, got = require('threads').Threads(1)
   pool:addjob(function() return id + 1 end, function(n) got = n end)
   pool:terminate()
   check.equal(got, id + 1)
   local x = torch.LongTensor(1)
   x:data()[0] = id
   check.equal({x:eq(id):sum(), x:eq(id + 1):sum()}, {1, 0})

   local released = '4\n1\n3\nV 1\n12\nwick.Integer\n2\n20\n-1234567890123456789\n' -- never to be rewritten
   check.equal({torch.deserialize(released, 'ascii'), torch.serialize(id, 'ascii')}, {id, released})
   check.fails(function() torch.deserialize((released:gsub('9\n$', 'x\n')), 'ascii') end, 'no integer')
end)

check.case('no bits in a tensor or a file pass for another value', function()
   local ffi = require 'ffi'
   for _, kind in ipairs{'Double', 'Float', 'Half'} do
      local x = torch[kind .. 'Tensor'](1024)
      local size = x:elementSize()
      local bytes = ffi.cast('unsigned char *', x:data())
      for i = 0, 1024 * size - 1 do bytes[i] = 255 end
      for i = 0, 1023 do
         bytes[i * size], bytes[i * size + math.max(size - 2, 0)] = i % 256, 255 - math.floor(i / 128)
      end
      local list, data = x:totable(), x:data()
      local function see(v) assert(type(v) == 'number' and type(-v) == 'number' and #tostring(v) < 30) end
      for i = 1, 1024 do
         see(x[i]); see(list[i]); see(data[i - 1]); see(x:storage()[i])
         if kind == 'Double' then see(torch.deserialize('\1\0\0\0' .. ffi.string(bytes + (i - 1) * 8, 8))) end
      end
      x:clone():apply(see)
      if kind ~= 'Half' then see(x:sum()); see(x:clone():apply(function(v) return -v end)[3]) end
   end
end)
