-- Views and subscripts.
local check = require 'check'

local function grid() return torch.Tensor{{1, 2, 3}, {4, 5, 6}} end

check.case('subscripts count from either end', function()
   local x = grid()
   check.equal({x[1][2], x[-1][-1], x[{2, 1}], x[torch.LongStorage{1, -1}]}, {2, 6, 4, 3})
   check.equal(x[{{}, 2}], {2, 5})
   check.equal(x[{{2}, {2, -1}}], {{5, 6}})
   check.equal(x[{}], x)
   check.equal(x[true], nil)
end)

check.case('a numeral is a subscript too', function()
   local x = grid()
   x['2']['-1'] = 7
   check.equal({x['2'], x:storage()['6'], x['2nd']}, {{4, 5, 7}, 7})
end)

check.case('assignment fills or copies', function()
   local x = grid()
   x[1] = 0
   x[{2, {1, 2}}] = torch.IntTensor{7, 8}
   x[torch.LongStorage{1, 1}] = 9
   x[2][3] = torch.Tensor{-1}
   check.equal(x, {{9, 0, 0}, {7, 8, -1}})
end)

check.case('a bad subscript says what is wrong', function()
   local x = grid()
   check.fails(function() return x[0] end, 'index 0 is out of range for a dimension of size 2')
   check.fails(function() return x[0 / 0] end, 'out of range')
   check.fails(function() return x[{1, 4}] end, 'subscript 2', 'index 4')
   check.fails(function() return x[{1, 1, 1}] end, 'too many indices')
   check.fails(function() return x[{{2, 1}}] end, 'ends before it starts')
   check.fails(function() return torch.Tensor()[1] end, 'empty tensor')
   check.fails(function() x[1] = {} end, 'a number or a tensor is expected')
   check.fails(function() x.name = 1 end, 'cannot be indexed')
end)

check.case('views share their storage', function()
   local x = grid()
   for _, case in ipairs{
      {x:narrow(2, 2, 2), {{2, 3}, {5, 6}}},
      {x:sub(2, 2, 1, -2), {{4, 5}}},
      {x:select(2, 3), {3, 6}},
      {x:t(), {{1, 4}, {2, 5}, {3, 6}}},
      {x:transpose(1, 2), x:permute(2, 1)},
      {x[1]:unfold(1, 2, 1), {{1, 2}, {2, 3}}},
      {x:view(-1, 2), {{1, 2}, {3, 4}, {5, 6}}},
      {torch.Tensor():viewAs(x, torch.ByteTensor(6)), {1, 2, 3, 4, 5, 6}},
      {x:narrow(2, 1, 1):expandAs(x), {{1, 1, 1}, {4, 4, 4}}},
      {torch.squeeze(x:view(1, 6, 1)), {1, 2, 3, 4, 5, 6}},
   } do
      check.equal(case[1], case[2])
      check.equal(case[1]:storage() == x:storage(), true)
   end
   check.fails(function() x:t():view(6) end, 'contiguous')
end)

check.case('one element is squeezed to a number, unless a dimension of a matrix is named', function()
   check.equal(torch.Tensor{{5}}:squeeze(), 5)
   check.equal(torch.Tensor{5}:squeeze(1), 5)
   check.equal(torch.isTensor(torch.Tensor{{5}}:squeeze(1)), true)
   check.equal(torch.Tensor{5, 6}:select(1, 2), 6)
end)

check.case('split and chunk', function()
   check.equal(#grid():split(1, nil), 2)
   check.equal(grid():split(2, 2), {{{1, 2}, {4, 5}}, {{3}, {6}}})
   check.equal(torch.chunk({'old', key = 1}, grid()[1], 2), {{1, 2}, {3}})
   check.fails(function() grid():split(0) end, 'positive')
end)
