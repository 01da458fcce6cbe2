local check = require 'check'

check.case('values pass both ways', function()
   local co = coroutine.create(function(...) return 'end', coroutine.yield(select('#', ...)) end)
   check.equal({coroutine.resume(co, nil, nil)}, {true, 2})
   check.equal({coroutine.resume(co, 1, 2)}, {true, 'end', 1, 2})
   check.equal({coroutine.status(co), coroutine.resume(co)}, {'dead', false, 'cannot resume dead coroutine'})
end)

check.case('a yield crosses pcall, metamethods and iterators', function()
   local function ask(_, key) return (coroutine.yield(key)) end
   local o = setmetatable({}, {__index = ask, __concat = ask, __mod = ask, __call = ask})
   local step = coroutine.wrap(function()
      return pcall(function()
         for v in o, 'for' do error(o.index + (o .. 'concat') + o % 'mod' + v, 0) end
      end)
   end)
   check.equal({step(), step(1), step(2), step(3), step(4)}, {'for', 'index', 'concat', 'mod', false, 10})
end)

check.case('a yield does not cross a library function', function()
   check.raises(coroutine.wrap(function() table.sort({1, 2}, coroutine.yield) end), 'across C-call boundary')
   check.raises(coroutine.yield, 'outside a coroutine')
   check.equal({coroutine.isyieldable(), coroutine.wrap(coroutine.isyieldable)()}, {false, true})
end)

check.case('coroutines know each other', function()
   local main, isMain = coroutine.running()
   local outer
   outer = coroutine.create(function()
      return coroutine.running() == outer, coroutine.wrap(function()
         return coroutine.status(outer), coroutine.status(main), coroutine.resume(outer)
      end)()
   end)
   check.equal({isMain, coroutine.resume(outer)},
      {true, true, true, 'normal', 'normal', false, 'cannot resume running coroutine'})
end)

check.case('a suspended or failed coroutine can be inspected', function()
   local co = coroutine.create(assert(load('local v = 5\ncoroutine.yield()\nerror(v)', '=c')))
   coroutine.resume(co)
   check.equal({debug.getinfo(co, 1).currentline, debug.getlocal(co, 1, 1)}, {2, 'v', 5})
   debug.setlocal(co, 1, 1, 'm')
   check.equal({coroutine.resume(co)}, {false, 'c:3: m'})
   check.equal(debug.traceback(co), "stack traceback:\n\t[C]: in function 'error'\n\tc:3: in main chunk")
end)
