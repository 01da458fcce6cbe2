local check = require 'check'
local param = require 'param'

local TEXT = '0=100 1=1.25 -23303=3,0.1,0.2,0.4'

check.case('values keep the types that they were written with', function()
   local d = param.parse(TEXT .. ' 4=abc 5=7,')
   check.equal({d[0], d[1], d[2], d[4], d[5], d[32], d.nothing}, {100, 1.25, nil, 'abc', {7}})
   check.near(d[3], {0.1, 0.2, 0.4})
   check.equal({d:type(0), d:type(1), d:type(2), d:type(3), d:type(4), d:type(5)},
      {'int', 'float', nil, 'floats', 'string', 'ints'})
   check.equal({#d, d:get(0, 5), d:get(9, 5), d:get(9, false), (d:get(9))}, {5, 100, 5, false})
   check.equal(torch.type(d), 'param.Dict')
end)

check.case('assignment', function()
   local d = param.parse('1=1.25 0=100')
   d[1], d[0] = 2, 3
   d[2] = {1, 2}
   d[3] = 'a b'
   check.equal(d:text(), '1=2.0 0=3 -23302=2,1,2 3="a b"')
   d[3] = nil
   check.equal(d:setFloat(0, 2):setInt(1, 7):setFloat(2, {1}):text(), '1=7 0=2.0 -23302=1,1.0')
   check.equal(#d:clear(), 0)
end)

check.case('a bad assignment changes nothing', function()
   local d = param.parse('0=1')
   check.fails(function() d[32] = 1 end, '0..31')
   check.fails(function() d[0.5] = 1 end, '0..31')
   check.fails(function() d[0] = true end, 'not a boolean value')
   check.fails(function() d[0] = 2 ^ 31 end, '32-bit int')
   check.fails(function() d[0] = {1, 'x'} end, 'element 2')
   check.fails(function() d[0] = {1, nil, 3} end, 'no holes')
   check.fails(function() d[0] = ('x'):rep(256) end, '256 bytes')
   check.fails(function() d:setInt(0, 0.5) end, 'integers')
   check.fails(function() d.slope = 1 end, "no parameter is called 'slope'")
   check.fails(function() param.parse('0=1 1=') end, 'line 1, column 7: id 1')
   check.equal(tostring(d), '0=1')
end)

check.case('pairs goes in file order, and the loop may delete', function()
   local d, seen = param.parse('5=1 0=2 9=3 -23301=1,4'), {}
   for id, value in pairs(d) do
      seen[#seen + 1] = {id, value}
      d[9] = nil
   end
   check.equal(seen, {{5, 1}, {0, 2}, {1, {4}}})
end)

check.case('a type of layer gives names and types', function()
   local d = param.Dict({max = 6, [0] = 0}, 'Clip')
   check.equal({d:text(), d.max, d:name(0), d:type('min')}, {'0=0.0 1=6.0', 6, 'min', 'float'})
   check.fails(function() d.maximum = 1 end, "Clip has no parameter 'maximum', only min, max")
   check.equal(param.decode(d:binary(), 'Clip'):text(), '0=0.0 1=6.0')
   check.equal(param.decode(d:binary()):text(), '0=0 1=6.0')
end)

check.case('decode walks through a string', function()
   local first = param.parse(TEXT):binary()
   local bytes = 'x' .. first .. param.parse('7=8'):binary()
   local d, position = param.decode(bytes, 2)
   check.equal({d:text(), position}, {TEXT, #first + 2})
   d, position = param.decode(bytes, position)
   check.equal({d[7], position}, {8, #bytes + 1})
   check.fails(function() param.decode(bytes, position) end, 'not closed')
   check.fails(function() param.decode(bytes, 0) end, 'position 0 is outside')
   check.fails(function() param.decode({}) end, 'an open file')
end)

check.case('decode takes no more of a file than it needs', function()
   local path = check.temp('dicts.bin')
   local file = assert(io.open(path, 'wb'))
   file:write(param.parse(TEXT):binary(), 'end')
   file:close()
   file = assert(io.open(path, 'rb'))
   check.equal({param.decode(file):text(), file:read(1)}, {TEXT, 'e'})
   check.fails(function() param.decode(file) end, 'not closed')
   file:close()
   check.raises(function() param.decode(file) end, 'closed file')
   file = torch.DiskFile(path):binary()
   check.equal({param.decode(file):text(), file:readChar()}, {TEXT, ('e'):byte()})
   file:close()
end)

check.case('containers, files and threads hold dictionaries', function()
   local d = param.parse('0=0.5', 'ReLU')
   local hash = require('tds').Hash{d = d}
   hash.d.slope = 2
   check.equal(d:text(), '0=2.0')
   for _, format in ipairs{'binary', 'ascii'} do
      torch.save(check.temp('d.t7'), {hash, d, param.parse(TEXT)}, format)
      local back = torch.load(check.temp('d.t7'), format)
      check.equal({back[1].d == back[2], back[2].slope, back[3]:text()}, {true, 2, TEXT})
   end
   local threads = require 'threads'
   threads.serialization('threads.sharedserialize')
   local pool = threads.Threads(1)
   pool:addjob(function() hash.d.slope = 3 end)
   pool:terminate()
   check.equal(d.slope, 3)
end)
