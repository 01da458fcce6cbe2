local check, ffi, threads = require 'check', require 'ffi', require 'threads'

local function inThread(job)
   local pool, results = threads.Threads(1), nil
   pool:addjob(job, function(...) results = {...} end)
   pool:terminate()
   return unpack(results)
end

check.case('a thread fills a tensor that it knows by its address, or by that of its elements', function()
   local x = torch.FloatTensor(4):zero()
   local object, data = torch.pointer(x), tonumber(ffi.cast('intptr_t', x:data()))
   inThread(function()
      torch.pushudata(object, 'torch.FloatTensor')[1] = 1
      torch.FloatStorage(2, data + 4):fill(2)
      require('ffi').cast('float*', data)[3] = 3
   end)
   check.equal(x, {1, 2, 2, 3})
end)

check.case('what is retained, or taken from its tensor, outlives its thread', function()
   local kept, moved = inThread(function()
      local x, y = torch.range(1, 2), torch.range(3, 4)
      x:retain()
      local address = torch.pointer(y:storage())
      y:cdata().storage = nil
      return torch.pointer(x), address
   end)
   collectgarbage()
   local buffer = torch.zeros(2)
   ffi.C.THDoubleStorage_free(ffi.cast('THDoubleStorage*', torch.pointer(buffer:storage())))
   buffer:cdata().storage = ffi.cast('THDoubleStorage*', moved)
   check.equal({torch.pushudata(kept, 'torch.DoubleTensor'), buffer}, {{1, 2}, {3, 4}})
end)

check.case('pointers to one element have one address', function()
   local x = torch.zeros(2, 3)
   check.equal(torch.pointer(x:storage():data()), torch.pointer(x[1]:data()))
   x[1][2] = 7
   local handle = ffi.cast('THDoubleTensor*', torch.pointer(x))
   check.equal({handle.nDimension, handle.size[1], handle.stride[0], handle.storage.data[1]}, {2, 3, 3, 7})
end)

check.case('no other number leads anywhere', function()
   local x = torch.FloatTensor(100)
   local data = torch.data(x, true)
   check.fails(function() torch.FloatStorage(101, data) end, 'out of range')
   check.fails(function() torch.FloatStorage(1, data + 1) end, 'not aligned')
   check.fails(function() torch.pushudata(4096, 'torch.FloatTensor') end, 'not the address of a live')
   check.fails(function() torch.pushudata(torch.pointer(x), 'torch.LongTensor') end, 'is a torch.FloatTensor')
   check.fails(function() ffi.cast('THLongStorage*', torch.pointer(x:storage())) end, 'cannot be taken for')
   x:resize(1e5)
   check.fails(function() ffi.cast('float*', data) end, 'has moved')
end)

check.case('a job may hold a class that its thread defines later, or never', function()
   local shapes = {}
   torch.class('shapes.Circle', shapes)
   local problem, made = inThread(function()
      local _, message = pcall(shapes.Circle)
      torch.class('shapes.Circle', {})
      return message, torch.type(shapes.Circle())
   end)
   check.contains(problem, 'shapes.Circle is not defined in this thread')
   check.equal(made, 'shapes.Circle')
end)
