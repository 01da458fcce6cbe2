-- Making tensors, and asking about their shape.
local check = require 'check'

local TYPES = {'Byte', 'Char', 'Short', 'Int', 'Long', 'Float', 'Double', 'Half'}
local function sizes(...) return torch.LongStorage{...} end

check.case('every type holds nested tables', function()
   for _, name in ipairs(TYPES) do
      local x = torch[name .. 'Tensor']{{1, 2, 3}, {4, 5, 6}}
      check.equal(x, {{1, 2, 3}, {4, 5, 6}})
      check.equal({x:type(), x:dim(), x:nElement(), x:size(2), x:stride(1)}, {'torch.' .. name .. 'Tensor', 2, 6, 3, 3})
      check.equal(x.new(2):type(), x:type())
   end
end)

check.case('sizes end at the first zero', function()
   check.equal(torch.Tensor():dim(), 0)
   check.equal(torch.Tensor(0):dim(), 0)
   check.equal(torch.Tensor{}:dim(), 0)
   check.equal(#torch.Tensor(2, 0, 3), {2})
   check.equal(#torch.Tensor(sizes(2, 3)), {2, 3})
   check.equal(torch.Tensor():storage(), nil)
end)

check.case('a tensor can view a tensor or a storage', function()
   local s = torch.IntStorage{1, 2, 3, 4, 5, 6}
   check.equal(torch.IntTensor(s), s)
   check.equal(torch.IntTensor(s, 2, sizes(2, 2)), {{2, 3}, {4, 5}})
   check.equal(torch.IntTensor(s, 1, sizes(2, 2), sizes(1, 3)), {{1, 4}, {2, 5}})
   check.equal(torch.IntTensor(s, 1, 2, 1, 2, 3), {{1, 4}, {2, 5}})
   local x = torch.IntTensor(torch.IntTensor(s))
   x[1] = 9
   check.equal(s[1], 9)
   check.equal(torch.Tensor(sizes(2, 3), sizes(0, 1)):storage():size(), 3)
end)

check.case('a LongTensor views a LongStorage, where others take it for sizes', function()
   check.equal(torch.LongTensor(sizes(2, 3)), {2, 3})
   check.equal(#torch.IntTensor(sizes(2, 3)), {2, 3})
end)

check.case('set takes what the constructor takes', function()
   local x, y = torch.Tensor{1, 2, 3}, torch.Tensor()
   check.equal(y:set(x):isSetTo(x), true)
   check.equal(y:set(x:storage(), 2, sizes(2)), {2, 3})
   check.equal(y:storageOffset(), 2)
   check.equal(y:set():dim(), 0)
   check.equal(x, {1, 2, 3})
end)

check.case('views follow a storage that grows', function()
   local x = torch.Tensor{1, 2}
   local view = x:narrow(1, 2, 1)
   x:resize(10, 10)[1][2] = 7
   check.equal(view, {7})
   check.equal(torch.FloatTensor():resizeAs(x):isSize(sizes(10, 10)), true)
end)

check.case('a bad table is refused with the place of the fault', function()
   check.fails(function() torch.Tensor{{1, 2}, {3}} end, 'values[2]', 'invalid tensor sizes')
   check.fails(function() torch.Tensor{{1, 2}, {3, {}}} end, 'values[2][2]', 'not a number')
   check.fails(function() torch.Tensor{{1}, 2} end, 'values[2]', 'invalid tensor definition')
   local loop = {}
   loop[1] = loop
   check.fails(function() torch.Tensor(loop) end, 'dimensions')
end)

check.case('a missing or absurd size is an error', function()
   check.fails(function() torch.Tensor(3, nil) end, 'invalid arguments: number, nil')
   check.fails(function() torch.Tensor(2 ^ 40, 2 ^ 40) end, 'torch.DoubleTensor')
   check.fails(function() torch.Tensor(2):size(2) end, 'out of range')
end)

check.case('conversion copies only to another type', function()
   local x = torch.FloatTensor{1.9, -1.9}
   check.equal(x:int(), {1, -1})
   check.equal(rawequal(x:float(), x), true)
   check.equal(x:typeAs(torch.ShortTensor()):type(), 'torch.ShortTensor')
   check.equal(x:real():type(), 'torch.DoubleTensor')
   check.equal(torch.IntTensor(2, 1):copy(x), {{1}, {-1}})
   check.equal(torch.Tensor():byte():dim(), 0)
   check.fails(function() x:type('torch.CudaTensor') end, 'cutorch')
end)

check.case('the default type can change', function()
   torch.setdefaulttensortype('torch.FloatTensor')
   local made = {torch.Tensor(1):type(), torch.type(torch.Storage()), torch.getdefaulttensortype()}
   torch.setdefaulttensortype('torch.DoubleTensor')
   check.equal(made, {'torch.FloatTensor', 'torch.FloatStorage', 'torch.FloatTensor'})
   check.fails(function() torch.setdefaulttensortype('float') end, 'not a tensor type')
end)

check.case('apply stores numbers and skips nil', function()
   local x = torch.Tensor{{1, 2}, {3, 4}}
   x:t():apply(function(v) if v > 2 then return -v end end)
   check.equal(x, {{1, 2}, {-3, -4}})
   check.equal(x:map(torch.Tensor{1, 1, 2, 2}, math.max), {{1, 2}, {2, 2}})
   check.equal(x:map2(x, x, function(a, b, c) return a + b + c end), {{3, 6}, {6, 6}})
   check.fails(function() x:apply(function() return {} end) end, 'should return a number or nil')
   check.fails(function() x:map(torch.Tensor(3), math.max) end, 'inconsistent tensor size')
end)

check.case('apply survives a function that shrinks the storage', function()
   local x, calls = torch.Tensor(100), 0
   x:apply(function() x:storage():resize(0); calls = calls + 1; return 1 end)
   check.equal(calls, 100)
   check.fails(function() return x[1] end)
end)

check.case('storages', function()
   local s = torch.FloatStorage(3):fill(2)
   s[2] = 5
   check.equal({#s, s:size(), s:elementSize(), torch.ShortStorage.elementSize()}, {3, 3, 4, 2})
   check.equal(torch.IntStorage(3):copy(s), {2, 5, 2})
   torch.FloatStorage(s, 2)[2] = 7
   check.equal(s:resize(4), {2, 5, 7, 0})
   check.equal(torch.CharStorage():string('a\0b'):string(), 'a\0b')
   check.equal(s.string, nil)
   check.fails(function() return s[0] end, 'out of range')
   check.fails(function() s[1] = 'x' end, 'a number is expected')
end)

check.case('maskedFill takes a word for 0 only among integers', function()
   local mask = torch.ByteTensor{1, 0}
   check.equal({torch.IntTensor{5, 6}:maskedFill(mask, 'none'), torch.ones(2):maskedFill(mask, '2.5')},
      {{0, 6}, {2.5, 1}})
   check.fails(function() torch.ones(2):maskedFill(mask, 'none') end, 'not a number')
end)
