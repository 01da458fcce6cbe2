local check = require 'check'

local function holding(text)
   local name = check.temp('file')
   assert(assert(io.open(name, 'wb')):write(text)):close()
   return name
end

check.case('read takes every format', function()
   local file = io.open(holding('one\r\ntwo\n 0x10\n-1.5e1 rest'))
   check.equal({file:read('*line', '*L', '*number', '*n', 2, 0, '*all')}, {'one\r', 'two\n', 16, -15, ' r', '', 'est'})
   check.equal({file:read('*a'), file:read(0), (file:read())}, {''})
   file:close()
   check.raises(function() file:read() end, 'closed file')
   check.equal({io.type(file), io.type(io.stdin), io.type(1)}, {'closed file', 'file'})
end)

check.case('lines may be long, empty or unfinished', function()
   local lengths = {}
   for line in io.lines(holding(('x'):rep(50000) .. '\n\na\0b')) do lengths[#lengths + 1] = #line end
   check.equal(lengths, {50000, 0, 3})
   check.raises(function() io.lines(check.temp('absent')) end, 'No such file or directory')
end)

check.case('reads and writes share one position', function()
   local file = io.open(holding('abcdef'), 'r+b')
   check.equal({file:read(2), file:seek()}, {'ab', 2})
   check.equal(file:write('X', 1), file)
   check.equal({file:seek('end', -1), file:seek('set'), file:read('*a')}, {5, 0, 'abX1ef'})
   file:close()
end)

check.case('appending goes to the end', function()
   local name = holding('a')
   io.open(name, 'a'):write(1 / 3):close()
   check.equal(io.open(name):read('*a'), 'a0.33333333333333')
end)

check.case('failures give a message and a number', function()
   check.equal({io.open('/no/such')}, {nil, '/no/such: No such file or directory', 2})
   check.equal({io.open(holding('')):write('x')}, {nil, 'Bad file descriptor', 9})
   check.equal({io.open(check.temp('.')):read(1)}, {nil, 'Is a directory', 21})
end)

check.case('popen reads and writes, and tells how the command ended', function()
   local pipe = io.popen('echo hi; exit 3')
   check.equal({pipe:read('*a'), pipe:close()}, {'hi\n', nil, 'exit', 3})
   local name = check.temp('piped')
   check.equal({io.popen(('cat > %q'):format(name), 'w'):write('through'):close()}, {true, 'exit', 0})
   check.equal(io.open(name):read('*a'), 'through')
end)

check.case('the default files can be redirected', function()
   local name = check.temp('default')
   io.output(name)
   io.write('a', 2, '\n')
   io.close()
   io.output(io.stdout)
   io.input(name)
   check.equal(io.read(), 'a2')
   io.input(io.stdin)
end)
