local check = require 'check'
local tds = require 'tds'
local threads = require 'threads'

-- Runs one job, and returns its results.
local function run(pool, ...)
   local job, results = ...
   pool:addjob(job, function(...) results = {n = select('#', ...), ...} end, select(2, ...))
   pool:synchronize()
   return unpack(results, 1, results.n)
end

local function newPool(scheme, ...)
   threads.serialization(scheme)
   return threads.Threads(...)
end

local copying, sharing = newPool('threads.serialize', 1), newPool('threads.sharedserialize', 2)

check.case('each function runs in each thread, in order', function()
   local pool, results = threads(3, function(id) _G.twice = 2 * id end, function() return _G.twice, _G.__threadid end)
   check.equal({results, pool.N, pool:isrunning()}, {{{2, 1}, {4, 2}, {6, 3}}, 3, true})
   pool:terminate()
   pool:terminate()
   check.equal(pool:isrunning(), false)
   check.fails(function() pool:addjob(print) end, 'thread system is not running')
end)

check.case('arguments and results keep their nils', function()
   local function job(...) return select('#', ...), nil, (select(2, ...)) end
   check.equal({run(copying, job, nil, 'b', nil)}, {3, nil, 'b'})
end)

check.case('upvalues are copies, and globals stay behind', function()
   local t = {1}
   _G.left = true
   check.equal({run(sharing, function() t[1] = 2; return t, _G.left end)}, {{2}})
   check.equal(t, {1})
end)

check.case('objects are copied or shared, as the pool was made', function()
   for pool, want in pairs{[copying] = 0, [sharing] = 1} do
      local x, s, h, n = torch.zeros(1), torch.IntStorage(1), tds.Hash(), tds.AtomicCounter()
      local holder = {x = x}
      local back = run(pool, function()
         holder.x:add(1)
         s[1], h.key = 1, 1
         n:inc()
         return holder.x
      end)
      check.equal({x[1], s[1], #h, n:get(), back == x}, {want, want, want, want, want == 1})
   end
end)

check.case('a generator is always copied', function()
   local generator = torch.Generator()
   check.equal(run(sharing, function() return torch.random(generator) end), torch.random(generator))
end)

check.case('built-in modules and constructors travel by name', function()
   local Tensor, text = torch.FloatTensor, string
   check.equal({run(copying, function() return tds.Vec(1)[1], Tensor(1):type(), text.upper('a') end)},
      {1, 'torch.FloatTensor', 'A'})
end)

check.case('an instance travels through its own methods, or as its fields', function()
   local function define()
      _G.zoo = {}
      local Tally = torch.class('zoo.Tally')
      function Tally:write(file) file:writeInt(self.n or 0) end
      function Tally:read(file) self.n = file:readInt() + 1 end
   end
   define()
   run(copying, define)
   check.equal(run(copying, function(tally) return tally end, _G.zoo.Tally()).n, 2)
   torch.class('zoo.Unknown')
   local back = run(copying, function(x) return x end, _G.zoo.Unknown())
   check.equal(getmetatable(back) == torch.getmetatable('zoo.Unknown'), true)
end)

check.case('a value that cannot travel is named', function()
   local log = io.stderr
   check.fails(function() sharing:addjob(function() return log end) end, 'callback.log: a file cannot be sent')
   check.fails(function() sharing:addjob(function() end, nil, 1, {file = torch.MemoryFile()}) end,
      'argument 2.file', 'torch.MemoryFile')
   check.equal(sharing:hasjob(), false)
   check.raises(function() run(sharing, function() return 1, print end) end, 'result 2', 'built-in function')
end)

check.case('a failure names the thread and the stack, and the pool goes on', function()
   copying:addjob(function()
      function _G.inner() error('boom') end
      _G.inner()
   end)
   check.fails(function() copying:synchronize() end, '[thread 1 callback]', 'boom', 'stack traceback', 'inner')
   copying:addjob(function() end, function() error('late') end)
   check.fails(function() copying:dojob() end, '[thread 1 endcallback]', 'late')
   check.equal(run(copying, function() return 'well' end), 'well')
   check.fails(function() threads.Threads(2, function() error('at the start') end) end, 'at the start')
end)

check.case('terminate after a failure stops what is left', function()
   local pool = threads.Threads(2)
   pool:addjob(function() repeat until false end)
   pool:addjob(function() error('boom') end)
   check.raises(function() pool:synchronize() end, 'boom')
   pool:terminate()
   check.equal(pool:isrunning(), false)
end)

check.case('in specific mode a job names its thread', function()
   local ran = {}
   sharing:specific(true)
   for i = 1, 9 do
      sharing:addjob(i % 2 + 1, function() return _G.__threadid end, function(id) ran[i] = id end)
   end
   check.fails(function() sharing:addjob(function() end) end, 'thread index expected')
   check.fails(function() sharing:acceptsjob(3) end, 'thread index expected')
   sharing:specific(false)
   check.equal({ran, sharing:specific()}, {{2, 1, 2, 1, 2, 1, 2, 1, 2}, false})
   check.fails(function() sharing:addjob(1, function() end) end, 'specific(true)')
end)

check.case('no more than three jobs a thread are ever outstanding', function()
   local taken, most = 0, 0
   for added = 1, 200 do
      sharing:addjob(function() end, function() taken = taken + 1 end)
      most = math.max(most, added - taken)
   end
   sharing:synchronize()
   check.equal({taken, most <= 6, sharing:acceptsjob()}, {200, true, true})
   check.fails(function() sharing:dojob() end, 'no job')
end)

check.case('an end callback may yield and add jobs', function()
   local function enqueue(n)
      copying:addjob(function() return n end, function(got)
         if got < 3 then enqueue(got + 1) end
         coroutine.yield(got)
      end)
   end
   local seen = {}
   for n in coroutine.wrap(function() enqueue(1); copying:synchronize() end) do seen[#seen + 1] = n end
   check.equal(seen, {1, 2, 3})
end)

check.case('the serializations are modules, and a script may name its own', function()
   local x = torch.zeros(1)
   for name, same in pairs{['threads.serialize'] = false, ['threads.sharedserialize'] = true} do
      check.equal(require(name).load(require(name).save{x})[1] == x, same)
   end
   local file = assert(io.open(check.temp('relay.lua'), 'w'))
   file:write("local inner = require 'threads.sharedserialize' return {save = inner.save, load = inner.load}")
   file:close()
   package.path = check.temp('?.lua;') .. package.path
   run(newPool('relay', 1), function() x:add(1) end)
   check.equal({x[1], threads.Threads.serialization()}, {1, 'relay'})
   threads.serialization('threads.serialize')
end)

check.case('sizes have limits', function()
   check.fails(function() threads.Threads(0) end, 'from 1 to 1024 threads')
   check.fails(function() threads.Threads(1e9) end, 'from 1 to 1024 threads')
   local function breed() require('threads').Threads(1, breed) end
   check.raises(breed, 'more than 8 deep')
   local pools = {}
   check.fails(function() for i = 1, 5 do pools[i] = threads.Threads(1024) end end, 'together may have 4096')
   for _, pool in ipairs(pools) do pool:terminate() end
   threads.Threads(1024):terminate()
end)

check.case('datasets and cursors are shared', function()
   local records = require('dataset').new{{'n', {1, 2, 3}}}
   local cursor = records:cursor()
   check.equal({run(sharing, function() return records, cursor end)}, {records, cursor})
end)
