local check = require 'check'
local bit32 = require 'bit32'

check.case('results are unsigned, and operands wrap', function()
   check.equal({bit32.band(), bit32.bor(), bit32.bxor()}, {0xffffffff, 0, 0})
   check.equal({bit32.band(-1), bit32.band(2 ^ 40 + 5, '7'), bit32.bnot(0)}, {0xffffffff, 5, 0xffffffff})
   check.equal({bit32.bor(1, 2, 8), bit32.bxor(5, 6), bit32.btest(1, 2), bit32.btest(3, 2)}, {11, 3, false, true})
   check.equal({bit32.bor(1.5), bit32.bor(2.5), bit32.bor(-1.5)}, {2, 2, 0xfffffffe})
   check.raises(function() bit32.band(1, {}) end, '#2', 'number expected, got table')
end)

check.case('shifts go any distance in either direction', function()
   check.equal({bit32.lshift(1, 31), bit32.lshift(1, 32), bit32.lshift(8, -2)}, {2 ^ 31, 0, 2})
   check.equal({bit32.rshift(-1, 28), bit32.rshift(1, -4), bit32.rshift(-1, 99)}, {15, 16, 0})
   check.equal({bit32.arshift(2 ^ 31, 4), bit32.arshift(-1, 99), bit32.arshift(1, -1)}, {0xf8000000, 0xffffffff, 2})
   check.equal({bit32.lrotate(0x80000001, 33), bit32.rrotate(1, 1), bit32.rrotate(1, -1)}, {3, 2 ^ 31, 2})
end)

check.case('fields are extracted and replaced', function()
   check.equal({bit32.extract(0xabcd, 4, 8), bit32.extract(4, 2), bit32.extract(-1, 0, 32)}, {0xbc, 1, 0xffffffff})
   check.equal(bit32.replace(0xabcd, 0xf12, 4, 8), 0xa12d)
   check.raises(function() bit32.extract(1, 30, 3) end, 'non-existent bits')
   check.raises(function() bit32.replace(1, 1, -1) end, 'field cannot be negative')
   check.raises(function() bit32.extract(1, 1, 0) end, 'width must be positive')
end)

check.case('the short way of a call from Lua agrees with the long way of pcall', function()
   local values = {0, 1, 31, 32, 33, 2 ^ 31, 2 ^ 32 - 1, 2 ^ 32, -1, 1.5, 2 ^ 53, 0 / 0, 1 / 0, '3', true}
   for _, library in ipairs{bit, bit32} do
      for name, f in pairs(library) do
         for _, a in ipairs(values) do
            for j = 1, #values + 1 do
               local ok, long = pcall(f, a, values[j])
               local same, short = pcall(function() return (f(a, values[j])) end)
               check.equal({name, same, same and short}, {name, ok, ok and long})
            end
         end
      end
   end
end)
