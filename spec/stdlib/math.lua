local check = require 'check'
local bit = require 'bit'

check.case('logarithms of whole powers are whole', function()
   check.equal({math.log(8, 2), math.log10(1e15), math.log10(0.001), math.log(0)}, {3, 15, -3, -math.huge})
end)

check.case('numbers are taken apart', function()
   check.equal({math.modf(-2.5)}, {-2, -0.5})
   check.equal({math.modf(math.huge)}, {1 / 0, 0})
   check.equal({math.frexp(12)}, {0.75, 4})
   check.equal({math.ldexp(0.75, 4), math.fmod(-7, 3), math.floor('2.5'), math.max(1, 3, 2)}, {12, -1, 2, 3})
   check.raises(function() math.floor('x') end, "bad argument #1 to 'floor'")
end)

check.case('powers of ten are the numbers that one writes', function()
   for exponent = -22, 22 do check.equal(math.pow(10, exponent), tonumber('1e' .. exponent), exponent) end
end)

check.case("a seed gives LuaJIT's sequence", function()
   math.randomseed(7)
   check.equal({math.random(1000), math.random(-50, 50), math.floor(math.random() * 1e6)}, {264, 37, 677691})
end)

check.case('bit works on signed 32-bit integers', function()
   check.equal({bit.tobit(2 ^ 32 + 1), bit.tobit(2 ^ 31), bit.bnot(0), bit.band(-1, 255, 15)}, {1, -2 ^ 31, -1, 15})
   check.equal({bit.lshift(1, 33), bit.rshift(-1, 28), bit.arshift(-16, 2), bit.ror(1, 1)}, {2, 15, -4, -2 ^ 31})
   check.equal({bit.tohex(-1), bit.tohex(0xabc, -2), bit.tohex(bit.bswap(0x12345678))}, {'ffffffff', 'BC', '78563412'})
end)
