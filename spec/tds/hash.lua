local check = require 'check'
local tds = require 'tds'

local function keys(h)
   local list = {}
   for key in pairs(h) do list[#list + 1] = key end
   return list
end

check.case('keys keep their type, and every string is data', function()
   local h = tds.Hash()
   h[1], h['1'], h[true], h[false], h['a\0b'], h[''], h.insert, h.__len__ = 1, 2, 3, false, 5, 6, 7, 8
   check.equal({h[1], h['1'], h[true], h[false], h['a\0b'], h[''], h.insert, h.__len__}, {1, 2, 3, false, 5, 6, 7, 8})
   check.equal({#h, h.a, h.new, h.__typename}, {8})
   h[-0.0] = 'zero'
   check.equal(h[0], 'zero')
end)

check.case('pairs come in the order of insertion', function()
   local h = tds.hash()
   for _, key in ipairs{'z', 5, 'a', 1} do h[key] = true end
   h.z = nil
   h.z, h.a = true, false
   check.equal(keys(h), {5, 'a', 1, 'z'})
end)

check.case('a loop may delete, change and add', function()
   local h, visited = tds.Hash(), 0
   for i = 1, 500 do h[i] = i end
   for key in pairs(h) do
      visited = visited + 1
      h[key], h[key + 1] = nil, nil
      h['new' .. key] = key
   end
   check.equal({visited, #h, h.new499}, {250, 250, 499})
end)

check.case('ipairs stops at the first gap', function()
   local seen = {}
   for i, value in ipairs(tds.Hash{'a', 'b', [4] = 'd'}) do seen[i] = value end
   check.equal(seen, {'a', 'b'})
end)

check.case('every tensor and storage type is held by reference', function()
   local h = tds.Hash()
   for _, kind in ipairs{'Byte', 'Char', 'Short', 'Int', 'Long', 'Float', 'Double', 'Half'} do
      for _, family in ipairs{'Tensor', 'Storage'} do
         local object = torch[kind .. family](2)
         h[object] = object
         h[object][2] = 7
         check.equal({object[2], h[object] == object, torch.type(h[object])}, {7, true, 'torch.' .. kind .. family})
      end
   end
   check.equal(#h, 16)
end)

check.case('nested tables become containers', function()
   local h = tds.Hash{list = {1, {x = 2}}, empty = {}, fromZero = {[0] = 'a'}, [{7}] = 'table key'}
   check.equal({torch.type(h.list), h.list[2].x, torch.type(h.empty), h.fromZero[0]}, {'tds.Vec', 2, 'tds.Vec', 'a'})
   local found
   for key, value in pairs(h) do
      if value == 'table key' then found = key[1] end
   end
   check.equal(found, 7)
end)

check.case('a table inside itself becomes a cycle, and one used twice is copied', function()
   local twice = {1}
   local t = {a = twice, b = twice}
   t.self = t
   local h = tds.Hash(t)
   check.equal({h.self == h, h.a == h.b}, {true, false})
end)

check.case('what cannot be stored is named', function()
   local h = tds.Hash()
   check.fails(function() h.x = {} end, 'unsupported key/value type <table> (set)')
   check.fails(function() h[print] = 1 end, 'unsupported key/value type <function> (set)')
   check.fails(function() h.x = torch.MemoryFile() end, 'unsupported key/value type <torch.MemoryFile> (set)')
   check.fails(function() h[nil] = 1 end, 'hash index is nil')
   check.fails(function() local _ = h[nil] end, 'hash index is nil')
   check.fails(function() h[0 / 0] = 1 end, 'hash index is NaN')
   check.fails(function() tds.Hash(5) end, 'tds.Hash', 'invalid arguments')
   check.equal(#h, 0)
   local deep = {}
   for _ = 1, 20001 do deep = {deep} end
   check.fails(function() tds.Hash(deep) end, 'nested more than 20000 deep')
end)

check.case('printing lines up keys and nested values', function()
   local h = tds.Hash()
   h.a = true
   h.list = tds.Vec('x')
   h[2.5] = torch.IntTensor{1}
   check.equal(tostring(h), table.concat({
      'tds.Hash[3]{', 'a    : true', 'list : tds.Vec[1]{', '           1 : x', '       }',
      '2.5  :  1', '       [torch.IntTensor of size 1]', '', '}'}, '\n'))
   for i = 1, 30 do h[i] = i end
   check.contains(tostring(h), 'tds.Hash[33]{', '\n17   : 17\n...\n}')
end)

check.case('cycles print and save', function()
   local h, v = tds.Hash(), tds.Vec()
   h.v, v[1] = v, h
   check.equal(tostring(h), 'tds.Hash[1]{\nv : tds.Vec[1]{\n        1 : tds.Hash[1]{...}\n    }\n}')
   for _, format in ipairs{'binary', 'ascii'} do
      local copy = torch.deserialize(torch.serialize(h, format))
      check.equal({copy.v[1] == copy, copy == h}, {true, false})
   end
end)

check.case('a counter returns the value from before', function()
   local counter = tds.atomic_counter()
   check.equal({counter:inc(), counter:inc(), counter:get()}, {0, 1, 2})
   counter:set(-2 ^ 40)
   check.equal(tostring(torch.deserialize(torch.serialize(tds.Vec(counter)))[1]), 'tds.AtomicCounter=-1099511627776')
end)
