local check = require 'check'

local function locals(level)
   local found = {}
   for i = 1, math.huge do
      local name, value = debug.getlocal(level + 1, i)
      if not name then return table.concat(found, ' ') end
      found[i] = name:find('^%(') and name or name .. '=' .. tostring(value)
   end
end

check.case('getlocal sees the variables in scope', function()
   local seen = assert(load([[
      local locals = ...
      local function f(arg, ...)
         local seen = {}
         do local gone = 1 end
         if arg then local a = 2; seen[1] = locals(1) else local b = 3 end
         for i = arg, 1 do
            local c = 4
            c, seen[2] = 5, locals(1)
            break
         end
         local d = 6
         seen[3] = locals(1)
         return seen
      end
      return f(1)]]))(function(level) return (locals(level + 1):gsub('seen=table: %w+', 'seen')) end)
   check.equal(seen, {'arg=1 seen a=2', 'arg=1 seen (for index) (for limit) (for step) i=1 c=4', 'arg=1 seen d=6'})
end)

check.case('getinfo describes functions and calls', function()
   local source = 'local t = {}\nfunction t:m(a, ...)\nlocal i = debug.getinfo(1) return i\nend return t'
   local t = assert(load(source, '@a/b.lua'))()
   local info = t:m()
   check.equal({info.source, info.short_src, info.what, info.name, info.namewhat},
      {'@a/b.lua', 'a/b.lua', 'Lua', 'm', 'method'})
   check.equal({info.linedefined, info.currentline, info.lastlinedefined, info.nparams, info.isvararg},
      {2, 3, 4, 2, true})
   check.equal({info.func == t.m, debug.getinfo(print).what, debug.getinfo(1e6)}, {true, 'C'})
end)

check.case('upvalues can be read, compared and joined', function()
   local a, b = 1, 2
   local function f() return a end
   local function g() return a, b end
   check.equal({debug.getupvalue(g, 2)}, {'b', 2})
   check.equal({debug.upvalueid(f, 1) == debug.upvalueid(g, 1), debug.upvalueid(f, 1) == debug.upvalueid(g, 2)},
      {true, false})
   debug.upvaluejoin(f, 1, g, 2)
   debug.setupvalue(g, 2, 3)
   check.equal({f(), b}, {3, 3})
end)

