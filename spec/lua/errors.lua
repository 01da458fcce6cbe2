local check = require 'check'

local function message(source)
   return select(2, pcall(assert(load(source, '=c'))))
end

check.case('an error names its variable', function()
   for source, want in pairs{
      ['local t; return t.x'] = "attempt to index local 't' (a nil value)",
      ['do local old end absent.x = 1'] = "attempt to index global 'absent' (a nil value)",
      ['local t = {} t.a[1] = nil'] = "attempt to index field 'a' (a nil value)",
      ['local u = 1; (function() u() end)()'] = "attempt to call upvalue 'u' (a number value)",
      ['absent(a == 1, b or 2)'] = "attempt to call global 'absent' (a nil value)",
      ['local t = {} t:run()'] = "attempt to call method 'run' (a nil value)",
      ['local a, b = 1 return a + b'] = "attempt to perform arithmetic on local 'b' (a nil value)",
      ['local s = "x" return 1 - s'] = "attempt to perform arithmetic on local 's' (a string value)",
      ['local t = {} return 5 % t.n'] = "attempt to perform arithmetic on field 'n' (a nil value)",
      ['local t = {} return "a" .. t .. 1'] = "attempt to concatenate local 't' (a table value)",
      ['return #size'] = "attempt to get length of global 'size' (a nil value)",
      ['return (a or b).x'] = 'attempt to index a nil value',
      ['return {} < {}'] = 'attempt to compare two table values',
      ['for _ = 1, n do end'] = "'for' limit must be a number",
      ['for _ = "x", 2 do end'] = "'for' initial value must be a number",
      ['for _ in 5 do end'] = 'attempt to call a number value',
   } do
      check.equal(message(source), 'c:1: ' .. want)
   end
end)

check.case('an error in a chain of calls has the line of its own call', function()
   check.contains(message('local s = ("a")\n:upper()\n:absent()\n:lower()'), 'c:3:')
end)

check.case('levels count across pcall and metamethods, and skip tail calls', function()
   check.equal(message('local function f() error("m", 3) end\nerror(select(2, pcall(f)), 0)'), 'c:2: m')
   check.equal(message('local o = setmetatable({}, {__concat = function() error("m", 2) end})\nlocal _ = o .. 1'),
      'c:2: m')
   check.equal(message('local function f() error("m", 2) end\nlocal function g() return f() end\ng()'), 'c:3: m')
   check.equal(message('error("m", 50)'), 'm')
   check.equal(message('assert(false, "m")'), 'c:1: m')
end)

check.case('a caught error leaves upvalues shared', function()
   local n, escaped = 0, nil
   local function bump() n = n + 1 end
   for _ = 1, 3 do
      xpcall(function()
         local own = 'own'
         escaped = function() return own end
         error('x')
      end, bump)
      pcall(require, 'no.such')
      bump()
   end
   check.equal({n, escaped()}, {6, 'own'})
end)

check.case('a handler sees the frames that failed, and those outside pcall', function()
   local trace = assert(load([[
      local function inner() error('m') end
      return (select(2, pcall(function()
         return (select(2, xpcall(function() inner() end, debug.traceback)))
      end)))]], '=c'))()
   check.contains(trace, "c:1: m\nstack traceback:\n\t[C]: in function 'error'\n\tc:1: in function 'inner'\n",
      "[C]: in function 'xpcall'\n\tc:3: in function <c:2>\n\t[C]: in function 'pcall'\n\tc:2: in main chunk")
end)

check.case('a handler runs after an overflow, and may fail', function()
   local function endless() return 1 + endless() end
   check.contains(select(2, xpcall(endless, debug.traceback)), 'stack overflow', 'more calls)')
   check.equal({xpcall(error, error)}, {false, 'error in error handling'})
   check.equal({pcall(nil)}, {false, 'attempt to call a nil value'})
end)

check.case('the handler of an overflow has room each time', function()
   local function narrow() return 1 + narrow() end
   local function wide(...) return 1 + wide(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, select('#', ...)) end
   for _, f in ipairs{narrow, narrow, wide, wide} do
      check.contains(select(2, xpcall(f, debug.traceback)), 'stack overflow', 'stack traceback')
   end
end)
