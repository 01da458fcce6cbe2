local check = require 'check'
local tds = require 'tds'
local threads = require 'threads'

threads.serialization('threads.sharedserialize')
local pool = threads.Threads(3)

check.case('a mutex, sent or found by id, makes a read and a write one step', function()
   local mutex, h = threads.Mutex(), tds.Hash{n = 0}
   local id = mutex:id()
   for job = 1, 6 do
      pool:addjob(function()
         local lock = job % 2 == 0 and mutex or threads.Mutex(id)
         for _ = 1, 200 do
            lock:lock()
            h.n = h.n + 1
            lock:unlock()
         end
         if job % 2 == 1 then lock:free() end
      end)
   end
   pool:synchronize()
   check.equal({h.n, threads.Mutex(id) == mutex}, {1200, true})
   mutex:free()
   mutex:free()
   check.fails(function() threads.Mutex(id) end, 'no threads.Mutex has the id')
   check.fails(function() mutex:unlock() end, 'not locked')
end)

check.case('safe guards a function, and lets go after an error', function()
   local x = torch.zeros(1)
   local add = threads.safe(function(n)
      x[1] = x[1] + assert(n, 'no number')
      return x[1], nil, 'third'
   end)
   check.raises(add, 'no number')
   for _ = 1, 50 do pool:addjob(add, nil, 2) end
   pool:synchronize()
   check.equal({add(0)}, {100, nil, 'third'})
end)

check.case('a condition wakes a waiting thread', function()
   local mutex, condition, box = threads.Mutex(), threads.Condition(), tds.Vec()
   mutex:lock()
   pool:addjob(function()
      mutex:withlock(function() box:insert('ready') end)
      condition:signal()
   end)
   while #box == 0 do condition:wait(mutex) end
   mutex:unlock()
   pool:synchronize()
   check.equal(box[1], 'ready')
   check.fails(function() condition:wait(mutex) end, 'not locked')
end)

check.case('a bare thread serves a queue', function()
   local Queue = require 'threads.queue'
   local jobs, answers = Queue(1, 'threads.serialize'), Queue(2)
   local thread = threads.Thread(([[
      local Queue = require 'threads.queue'
      Queue(%d):addjob(function(n) return n end, Queue(%d):dojob())]]):format(answers:id(), jobs:id()))
   check.equal({answers.size, answers.isempty, answers.isfull}, {2, 1, 0})
   jobs:addjob(function(a, b) return a * b end, 6, 7)
   check.equal(answers:dojob(), 42)
   thread:free()
   thread:free()
   check.fails(function() threads.Thread('x =') end, 'threads.Thread: thread')
end)
