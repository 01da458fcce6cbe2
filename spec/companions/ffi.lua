local check = require 'check'
local ffi = require 'ffi'

local function unchecked()
   if rawget(_G, 'jit') then check.skip('LuaJIT would read and write other memory') end
end

check.case('data points at the first element, from 0', function()
   for _, name in ipairs{'Byte', 'Char', 'Short', 'Int', 'Long', 'Float', 'Double'} do
      local x = torch[name .. 'Tensor']{{1, 2}, {3, 4}}
      local p = x[2]:data()
      p[1] = 9
      check.equal({tonumber(p[0]), tonumber(p[-1]), x[2][2], tonumber(x:storage():data()[0])}, {3, 2, 9, 1}, name)
   end
   check.equal(torch.Tensor():data(), nil)
end)

check.case('pointers move and compare', function()
   local x = torch.range(1, 5)
   local p = torch.data(x)
   check.equal({(p + 3)[0], (2 + p)[1], (p + 9 - 8)[0], (p + 4) - p}, {4, 4, 2, 4})
   check.equal({p + 1 == x:narrow(1, 2, 1):data(), p < p + 1, p + 1 <= p}, {true, true, false})
   check.equal(tonumber(torch.data(x:narrow(1, 3, 1), true) - torch.data(x, true)), 16)
end)

check.case('strings go into tensors and come back', function()
   local x = torch.CharTensor(8):fill(1)
   local p = x:data()
   for _, word in ipairs{'one', 'two'} do
      ffi.copy(p, word)
      p = p + #word + 1
   end
   check.equal({ffi.string(x:data()), ffi.string(x:data() + 4), ffi.string(x:data(), 5)}, {'one', 'two', 'one\0t'})
   ffi.copy(x:data(), 'abc', 2)
   ffi.copy(x:data() + 4, x:data(), 2)
   ffi.fill(x:data() + 6, 2, 33)
   ffi.fill(x:data(), 1)
   check.equal(ffi.string(x:data(), 8), '\0be\0ab!!')
end)

check.case('sizes, arrays and casts', function()
   check.equal({ffi.sizeof('float'), ffi.sizeof('const unsigned  char'), ffi.sizeof('int64_t[3]')}, {4, 1, 24})
   check.equal({ffi.sizeof('void*'), ffi.sizeof('short[?]', 5), ffi.sizeof(ffi.new('int[?]', 3))}, {8, 10, 12})
   check.equal({ffi.new('double[3]', 7)[2], ffi.new('int[3]', {1, 2})[1], ffi.new('int[3]', 1, 2)[2]}, {7, 2, 0})
   check.equal(ffi.string(ffi.new('char[?]', 4, 'abc')), 'abc')
   local x = torch.FloatTensor{-2}
   check.equal(ffi.cast('uint32_t *', x:data())[0], 0xc0000000)
   ffi.cast('uint32_t *', x:data())[0] = 0xbf800000
   check.equal(x[1], -1)
   check.equal(ffi.cast('const uint8_t*', '\200')[0], 200)
end)

check.case('no access leaves the storage', function()
   unchecked()
   local x = torch.IntTensor{1, 2, 3}
   local p = x:data()
   for _, index in ipairs{-1, 3, 2 ^ 61, 2 ^ 62, -2 ^ 63, 1 / 0, 0 / 0} do
      check.fails(function() return p[index] end, 'out of bounds')
      check.fails(function() (p + index)[0] = 1 end, 'out of bounds')
   end
   check.fails(function() ffi.string(p, 13) end, 'out of bounds')
   check.fails(function() ffi.string(p - 1) end, 'out of bounds')
   check.fails(function() ffi.fill(p, -1) end, 'out of bounds')
   check.fails(function() ffi.copy(p, ('x'):rep(13)) end, 'out of bounds')
   check.fails(function() ffi.copy(p, 'ab', 4) end, 'out of bounds')
   check.fails(function() ffi.copy('ab', p, 1) end, 'pointer expected')
   check.fails(function() ffi.new('char[?]', 2 ^ 50) end, 'ffi.new')
   check.equal(x, {1, 2, 3})
   x:storage():resize(1)
   check.fails(function() return p[1] end, 'out of bounds')
end)

check.case('the end of a storage ends a string', function()
   unchecked()
   local x = torch.ByteTensor(3)
   ffi.copy(x:data(), 'abc')
   check.equal(ffi.string(x:data()), 'abc')
end)

check.case('what needs C says so', function()
   unchecked()
   ffi.cdef 'int puts(const char *);'
   check.equal({type(ffi.os), type(ffi.arch), ffi.abi('64bit')}, {'string', 'string', true})
   check.fails(function() ffi.load('z') end, "'z'", 'cannot run C')
   check.fails(function() return ffi.C.puts end, 'ffi.C.puts', 'cannot run C')
   check.fails(function() ffi.new('struct point') end, 'cannot run C')
   check.fails(function() ffi.metatype('point', {}) end, 'cannot run C')
   check.fails(function() local _ = torch.ones(1):cdata().refcount end, 'no C code')
end)

check.case('typeof takes the simple types', function()
   local floats, pointer = ffi.typeof('float[?]'), ffi.typeof('const float *')
   local array = floats(2, 1.5, 2.5)
   check.equal({array[1], ffi.cast(pointer, array)[0], ffi.sizeof(floats, 3), ffi.sizeof(array)}, {2.5, 1.5, 12, 8})
   check.equal({tostring(pointer), ffi.typeof('float*') == pointer}, {'ctype<float *>', true})
   check.equal({ffi.istype(pointer, torch.FloatTensor(1):data()), ffi.istype('int*', array)}, {true, false})
   check.equal({tonumber(ffi.typeof('uint8_t')(257)), tonumber(ffi.new('int'))}, {1, 0})
end)
