local check = require 'check'
local tds = require 'tds'

check.case('it is made from a list or from elements', function()
   check.equal(tds.Vec{1, 2}:concat(','), '1,2')
   check.equal(tds.vec(1, nil, 'c'):concat(','), '1,nil,c')
   check.equal(torch.type(tds.Vec({1}, {a = 1})[2]), 'tds.Hash')
   check.equal(#tds.Vec(), 0)
   check.fails(function() tds.Vec{a = 1} end, 'lua table with number keys expected')
end)

check.case('assigning past the end pads with nils, which loops visit', function()
   local v = tds.Vec()
   v[3] = false
   for _, loop in ipairs{pairs, ipairs} do
      local seen = {}
      for i, value in loop(v) do seen[i] = tostring(value) end
      check.equal(seen, {'nil', 'nil', 'false'})
   end
   check.equal({#v, v[4]}, {3})
end)

check.case('insert, remove and resize', function()
   local v = tds.Vec('b')
   v:insert(1, 'a')
   v:insert('c')
   v:insert(nil)
   v:insert(6, 'f')
   check.equal(v:concat(' '), 'a b c nil nil f')
   v:remove(2)
   v:remove()
   v:remove(99)
   check.equal(v:concat(' '), 'a c nil nil')
   v:resize(1)
   v:resize(2)
   check.equal(v:concat(' '), 'a nil')
end)

check.case('bad keys and sizes are errors', function()
   local v = tds.Vec()
   check.fails(function() local _ = v[0] end, 'positive number expected as key')
   check.fails(function() v[0 / 0] = 1 end, 'positive number expected as key')
   check.fails(function() v.name = 1 end, 'positive number expected as key')
   check.fails(function() v:push(1) end, 'invalid key (number) or method name', 'push')
   check.fails(function() v:remove() end, 'empty')
   check.fails(function() v:insert(1, 2, 3) end, 'invalid arguments')
   check.fails(function() v:resize(-1) end, 'out of range')
   check.fails(function() v[math.huge] = 1 end, 'out of range')
   check.fails(function() v:resize(2 ^ 36) end, 'not enough memory')
   check.equal(#v, 0)
end)

check.case('sort needs no comparator for numbers or strings', function()
   local numbers, words = tds.Vec(10, -1, 2.5), tds.Vec('b', 'B', 'ab', '')
   numbers:sort()
   words:sort()
   check.equal({numbers:concat(' '), words:concat(' ')}, {'-1 2.5 10', ' B ab b'})
   check.fails(function() tds.Vec(1, 'a'):sort() end, 'cannot sort a number (element 1) with a string (element 2)')
end)

check.case('a comparator that fails or edits leaves the order alone', function()
   local v = tds.Vec(torch.ones(3), torch.ones(1), torch.ones(2))
   check.raises(function() v:sort(function() error('no order') end) end, 'no order')
   check.fails(function() v:sort(function() v[4] = torch.ones(4) end) end, 'changed while it was being sorted')
   check.equal(v[1]:size(1), 3)
   v:sort(function(a, b) return a:size(1) > b:size(1) end)
   check.equal({v[1]:size(1), v[4]:size(1)}, {4, 1})
end)

check.case('an arithmetic comparator orders ties as any other does, and may meet other values', function()
   local function sorted(less)
      local v, list = tds.Vec(), {}
      for i = 1, 40 do v[i], list[i] = i * 7 % 41, i * 7 % 41 end
      v:sort(less)
      table.sort(list, less)
      return {v:concat(' '), table.concat(list, ' ')}
   end
   local function byLastDigit(a, b) return a % 10 > b % 10 end
   check.equal(sorted(byLastDigit), sorted(function(...) return byLastDigit(...) end))

   local calls = 0
   sorted(function(a, b) calls = calls + 1; return a < b end)
   check.equal(calls > 2 * 39, true)

   local mixed = tds.Vec(3, '12', 21)
   mixed:sort(byLastDigit)
   check.equal(mixed:concat(' '), '3 12 21')
end)

check.case('concat takes a range, and any element', function()
   local v = tds.Vec('', 0.1, true, 'a\0')
   check.equal({v:concat(), v:concat('|'), v:concat('|', 2), v:concat(nil, 2, 3), v:concat('|', 3, 2)},
      {'0.1truea\0', '|0.1|true|a\0', '0.1|true|a\0', '0.1true', ''})
   check.equal(v:concatstorage('-', 2, 3):string(), '0.1-true')
   check.equal(tds.Vec():concatstorage():size(), 0)
end)

check.case('a script can add methods', function()
   function tds.Vec:last() return self[#self] end
   check.equal(tds.Vec(1, 2):last(), 2)
end)
