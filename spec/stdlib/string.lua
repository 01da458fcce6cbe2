local check = require 'check'

check.case('strings are bytes', function()
   check.equal({('abc'):byte()}, {97})
   check.equal({('abc'):byte(-2, 10)}, {98, 99})
   check.equal({('\233é-z'):upper(), ('\201É-Z'):lower(), ('é'):reverse()}, {'\233é-Z', '\201É-z', '\169\195'})
   check.equal({('hello'):sub(-3, -2), ('hello'):sub(0), ('hello'):sub(4, 2), ('hello'):sub('2', 2.9)},
      {'ll', 'hello', '', 'e'})
   check.raises(function() string.char(256) end, "bad argument #1 to 'char'")
end)

check.case('rep joins, and refuses what cannot be had', function()
   check.equal({('ab'):rep(3, ','), ('ab'):rep(0), (''):rep(1e9)}, {'ab,ab,ab', '', ''})
   check.equal(('abc'):rep(1e5, '-'):sub(-9), 'c-abc-abc')
   if not rawget(_G, 'jit') then check.fails(function() return #('x'):rep(2 ^ 46) end, 'not enough memory') end
end)

check.case("format is C's", function()
   for want, call in pairs{
      ['   42|42   |00042|+42'] = {'%5d|%-5d|%05d|%+d', 42, 42, 42, 42.9},
      ['ff FF 0xff 17 A'] = {'%x %X %#x %o %c', 255, 255, 255, 15, 65},
      ['1e+06 0.0001 1e-05 1.50000'] = {'%g %g %g %#g', 1e6, 1e-4, 1e-5, 1.5},
      ['3.142 3.14e+00 3'] = {'%.3f %.2e %.0f', math.pi, math.pi, 2.5},
      ['inf -inf   nan'] = {'%f %g %5.1f', 1 / 0, -1 / 0, 0 / 0},
      ['  ab|nil|0.1|%'] = {'%4.2s|%s|%s|%%', 'abc', 'nil', 0.1},
      ['"a\\"\\\n\\0001"'] = {'%q', 'a"\n\0001'},
      ['object'] = {'%s', setmetatable({}, {__tostring = function() return 'object' end})},
   } do
      check.equal(string.format(table.unpack(call)), want)
   end
   check.raises(function() string.format('%d', 'x') end, "bad argument #2 to 'format'")
   check.raises(function() string.format('%y', 1) end, 'invalid option')
end)

check.case('find and match', function()
   check.equal({('key = 12'):find('(%w+)%s*=%s*()')}, {1, 6, 'key', 7})
   check.equal({('a.b'):find('.', 1, true)}, {2, 2})
   check.equal({('ab'):find('', 3)}, {3, 2})
   check.equal(select('#', ('a'):match('b')), 1)
   check.equal({('f(a(b))c'):match('%b()'), ('THE (quick) fox'):match('%f[%a]%l+')}, {'(a(b))', 'quick'})
   check.equal({('say "it" now'):match('(["\'])(.-)%1')}, {'"', 'it'})
   check.equal(#(('x'):rep(2e6)):match('.*'), 2e6)
   check.raises(function() ('a'):match('[a') end, 'malformed pattern')
end)

check.case('gmatch is an ordinary function, and passes over empty matches', function()
   local step, seen = ('a,,b'):gmatch('[^,]*'), {}
   for piece in step do seen[#seen + 1] = piece end
   check.equal(seen, {'a', '', '', 'b', ''})
   check.equal({('k=v'):gmatch('(%w)=(%w)')()}, {'k', 'v'})
end)

check.case('gsub takes strings, tables and functions', function()
   check.equal({('hello world'):gsub('(%w+) (%w+)', '%2 %1 %0 %%')}, {'world hello hello world %', 1})
   check.equal({('abc'):gsub('', '-')}, {'-a-b-c-', 4})
   check.equal({('aaa'):gsub('a', 1, 2)}, {'11a', 2})
   check.equal({('aaa'):gsub('^a', 'b')}, {'baa', 1})
   check.equal({('a b c'):gsub('%a', {a = 'A', b = false})}, {'A b c', 3})
   check.equal({('a1'):gsub('()%d', function(at) return at * 2 end)}, {'a4', 1})
   check.equal({('ab'):gsub('(a', 'x')}, {'xb', 1})
   check.raises(function() ('ab'):gsub('(a', '%1') end, 'unfinished capture')
   check.raises(function() ('a'):gsub('a', '%2') end, 'invalid capture index')
   check.raises(function() ('a'):gsub('a', {a = {}}) end, 'invalid replacement value')
end)
