local check = require 'check'
local sys = require 'sys'

check.case('execute returns output and errors, trimmed', function()
   check.equal(sys.execute('printf " a\\n b\\n\\n"'), 'a\n b')
   check.contains(sys.execute('ls /no/such/place'), '/no/such/place')
   check.equal(sys.fexecute('seq 100000', '*line'), '1')
end)

check.case('ls takes wildcards', function()
   io.open(check.temp('a.t7'), 'w'):close()
   io.open(check.temp('b.txt'), 'w'):close()
   check.equal(sys.ls(check.temp('*.t7')), check.temp('a.t7'))
   check.equal(sys.la(check.temp('')):sub(1, 5), '.\n..\n')
end)

check.case('a name given to ls stays a name', function()
   local folder = check.temp("it's $(echo odd); here")
   paths.mkdir(folder .. '/inside')
   check.equal(sys.ls(folder), 'inside')
end)

check.case('the stopwatch and the clock see a sleep', function()
   local before = sys.clock()
   sys.tic()
   sys.sleep(0.01)
   sys.usleep(1000)
   check.equal({sys.toc() >= 0.011, sys.clock() - before >= 0.01}, {true, true})
   check.near(before, os.time(), 600)
end)

check.case('split drops only an empty first or last piece', function()
   check.equal(sys.split(',a,,b,', ','), {'a', '', 'b'})
   check.equal(sys.split(',,a', ','), {'', 'a'})
   check.equal(sys.split('  a \t b ', '%s+'), {'a', 'b'})
   check.equal(sys.split('a::b', '::'), {'a', 'b'})
   check.equal(sys.split('a^1b', '^%d'), {'a', 'b'})
   check.equal(sys.split('a-b', '-'), {'a', 'b'})
   check.equal(sys.split('', ','), {})
end)

check.case('an empty separator splits between bytes', function()
   if rawget(_G, 'jit') then check.skip('Torch7 never returns') end
   check.equal(sys.split('abc', ''), {'a', 'b', 'c'})
   check.equal(sys.split('a b', '%s*'), {'a', 'b'})
end)

check.case('the small things', function()
   check.equal({sys.isNaN(0 / 0), sys.isNaN(1), sys.isNaN('x')}, {true, false, false})
   check.equal({sys.COLORS.red, sys.COLORS.Blue, sys.COLORS._green}, {'\27[0;31m', '\27[1;34m', '\27[42m'})
   check.equal({sys.fpath()}, {paths.dirname(paths.thisfile()), 'sys.lua'})
   check.equal(sys.OS, sys.uname())
end)
