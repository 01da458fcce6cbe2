local check = require 'check'

check.case('insert and remove shift their neighbours', function()
   local list = {'b'}
   table.insert(list, 'd')
   table.insert(list, 1, 'a')
   table.insert(list, 3, 'c')
   check.equal(list, {'a', 'b', 'c', 'd'})
   list[#list] = nil
   check.equal({table.remove(list), table.remove(list, 1), table.remove(list, 0)}, {'c', 'a'})
   check.equal(list, {'b'})
   check.raises(function() table.insert(list, 1, 2, 3) end, 'wrong number of arguments')
end)

check.case('concat writes numbers as Lua does', function()
   check.equal(table.concat({1 / 3, 1e15, 'x'}, ' '), '0.33333333333333 1e+15 x')
   check.equal({table.concat({[0] = 'a', 'b', 'c'}, '', 0, 1), table.concat({}, ',')}, {'ab', ''})
   check.raises(function() table.concat{1, {}} end, 'at index 2')
end)

check.case('pack, move, maxn and foreach', function()
   check.equal(table.pack(1, nil, 3), {1, nil, 3, n = 3})
   check.equal({table.move({1, 2, 3}, 1, 3, 2), table.move({1, 2, 3}, 2, 3, 1, {})}, {{1, 1, 2, 3}, {2, 3}})
   check.equal(table.maxn{1, [7.5] = 1, x = 1}, 7.5)
   check.equal(require('table').foreachi({5, 6}, function(i, v) return v == 6 and i or nil end), 2)
end)

check.case("sort leaves ties in LuaJIT's order", function()
   local list = {}
   for i = 1, 12 do list[i] = i end
   table.sort(list, function(a, b) return a % 3 < b % 3 end)
   check.equal(table.concat(list, ' '), '12 9 3 6 1 4 7 10 2 8 11 5')
end)

check.case('sort orders random lists', function()
   math.randomseed(1)
   for length = 0, 60 do
      local list, sum = {}, 0
      for i = 1, length do
         list[i] = math.random(20)
         sum = sum + list[i]
      end
      table.sort(list)
      for i = 1, length do
         sum = sum - list[i]
         check.equal(list[i] >= (list[i - 1] or 0), true)
      end
      check.equal(sum, 0)
   end
end)

check.case('sort reports what has no order', function()
   check.raises(function() table.sort{1, 'a', 2} end, 'attempt to compare')
   check.raises(function() table.sort({1, 2, 3, 4, 5}, function() return true end) end, 'invalid order function')
end)
