local check = require 'check'

-- Torch7 saved a frozen Linear with a weight of 2, a set with a size method, two closures over one counter, and a
-- function that fails on line 10 of saver.lua.
local SAVED, DUMPS = 'files/testdata/functions.t7', '../vm/internal/luajit/testdata/'

check.case('functions that Torch7 saved can be called', function()
   local saved = torch.load(SAVED)
   check.equal(saved.set:size(), 3)
   local frozen, x = saved.frozen:clone(), torch.ones(1)
   check.equal(frozen:backward(x, frozen:forward(x)), {4})
   frozen:updateParameters(1)
   check.equal(frozen.weight, {{2}})
   check.raises(function() saved.fail{} end, 'saver.lua:10:')
end)

check.case('they share upvalues, also after another save', function()
   local saved = torch.load(SAVED)
   saved.count(2)
   local bytes = torch.serialize(saved)
   local again = torch.deserialize(bytes)
   again.count(3)
   check.equal({saved.total(), again.total(), debug.getupvalue(again.total, 1)}, {2, 5, 'calls', 5})
   check.contains(check.contents(SAVED), string.dump(again.count))
end)

check.case('they go to threads', function()
   local set, pool, size = torch.load(SAVED).set, require('threads').Threads(1), nil
   pool:addjob(function() return set:size() end, function(n) size = n end)
   pool:terminate()
   check.equal(size, 3)
end)

check.case('a safe load refuses them, and an inert one cannot call them', function()
   check.raises(function() torch.load(SAVED, {safe = true}) end, 'holds a function')
   check.raises(torch.load(SAVED, {safe = true, inert = true}).total, 'inert')
end)

check.case('loadstring takes both versions, and refuses damage', function()
   for _, name in ipairs{'2.0', '2.1', '2.1-gc64', '2.1-stripped'} do
      local dump = check.contents(DUMPS .. name .. '.bin')
      check.equal(assert(loadstring(dump))() .. '\n', check.contents(DUMPS .. 'tour.out'), name)
      check.contains(select(2, loadstring(dump:sub(1, -9))), 'LuaJIT bytecode', 'truncated')
      check.equal(load(dump, '=text only', 't'), nil)
   end
end)
