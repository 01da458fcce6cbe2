-- Making tensors, and moving elements by index or mask.
local check = require 'check'
local T, Long, Byte = torch.Tensor, torch.LongTensor, torch.ByteTensor

local function grid() return T{{1, 2, 3}, {4, 5, 6}} end

check.case('constants and sequences', function()
   check.equal({torch.zeros(2), torch.ones(torch.LongStorage{1, 2})}, {{0, 0}, {{1, 1}}})
   check.equal(torch.eye(2, 3), {{1, 0, 0}, {0, 1, 0}})
   check.equal({grid():zeros(2), grid():fill(7)[2], grid():zero()[1]}, {{0, 0}, {7, 7, 7}, {0, 0, 0}})
   check.equal({torch.range(1, 3), torch.range(5, 0, -2), Long():range(1, 2)}, {{1, 2, 3}, {5, 3, 1}, {1, 2}})
   check.near({torch.linspace(0, 1, 3), torch.logspace(0, 2, 3)}, {{0, 0.5, 1}, {1, 10, 100}})
   check.equal(T(2, 2):range(1, 4), {{1, 2}, {3, 4}})
   check.fails(function() torch.range(1, 0) end, 'incoherent')
   check.fails(function() torch.range(1, 2, 0) end, 'step')
end)

check.case('a size beyond memory is an error', function()
   check.fails(function() torch.zeros(2 ^ 25, 2 ^ 25) end, 'memory')
   check.fails(function() torch.range(1, 1e300) end, 'memory')
   check.fails(function() grid():repeatTensor(2 ^ 40, 2 ^ 40) end, 'memory')
end)

check.case('reshape, repeat and join', function()
   local x = grid()
   check.equal({x:t():reshape(6), T{1, 2}:repeatTensor(2, 2)}, {{1, 4, 2, 5, 3, 6}, {{1, 2, 1, 2}, {1, 2, 1, 2}}})
   check.equal(torch.cat(x, T{7, 8}), {{1, 2, 3, 7}, {4, 5, 6, 8}})
   check.equal(torch.cat({T{1}, T(), T{2, 3}}, 1), {1, 2, 3})
   check.equal(T{1, 2}:cat(T{3, 4}, 2), {{1, 3}, {2, 4}})
   check.equal(torch.cat(x, x, x, 1):size(), {4, 3})
   check.fails(function() torch.cat(grid(), T(3, 3)) end, '2x3 and 3x3')
   check.fails(function() grid():reshape(4) end, 'different numbers of elements')
end)

check.case('diagonals and triangles', function()
   local x = grid()
   check.equal({x:diag(), x:diag(1), torch.diag(T{7}, -1)}, {{1, 5}, {2, 6}, {{0, 0}, {7, 0}}})
   check.equal({x:tril(), x:triu(1)}, {{{1, 0, 0}, {4, 5, 0}}, {{0, 2, 3}, {0, 0, 6}}})
end)

check.case('slices by index', function()
   check.equal(grid():index(2, Long{3, 1, 3}), {{3, 1, 3}, {6, 4, 6}})
   check.equal(T():index(grid(), 1, Long{2}), {{4, 5, 6}})
   check.equal(grid():indexCopy(2, Long{2}, T{{8}, {9}}), {{1, 8, 3}, {4, 9, 6}})
   check.equal(T{0, 0}:indexAdd(1, Long{2, 2}, T{3, 4}), {0, 7})
   check.equal(grid():indexFill(1, Long{1}, 0), {{0, 0, 0}, {4, 5, 6}})
end)

check.case('a bad index changes nothing', function()
   local x = grid()
   check.fails(function() x:indexFill(1, Long{1, 3}, 0) end, 'index 3 out of range', 'size 2')
   check.fails(function() x:index(1, Long{0}) end, 'index 0 out of range')
   check.equal(x, grid())
end)

check.case('elements by index', function()
   check.equal(grid():gather(2, Long{{3}, {1}}), {{3}, {4}})
   check.equal(grid():scatter(2, Long{{3}, {1}}, 0), {{1, 2, 0}, {0, 5, 6}})
   check.equal(grid():scatter(1, Long{{2, 1, 2}}, T{{7, 8, 9}}), {{1, 8, 3}, {7, 5, 9}})
   check.equal({T{{0, 2}, {3, 0}}:nonzero(), T{0}:nonzero():dim()}, {{{1, 2}, {2, 1}}, 0})
   check.fails(function() grid():gather(2, Long{{4}, {1}}) end, 'index 4 out of range')
end)

check.case('masks', function()
   local x = grid()
   check.equal({x[x:gt(4)], x:maskedSelect(x:lt(2)), x[x:gt(9)]:dim()}, {{5, 6}, {1}, 0})
   x[x:gt(4)] = 0
   x[x:eq(0)] = T{8, 9}
   check.equal(x, {{1, 2, 3}, {4, 8, 9}})
   check.fails(function() x[x:gt(0)] = T{1} end, 'the mask has 6 ones')
   check.fails(function() x:maskedFill(Byte(6):fill(2), 0) end, '0 and 1 values only')
end)

check.case('a HalfTensor stores and converts, and has no arithmetic', function()
   local x = T{{0.1, 65504}, {1e6, -2}}:half()
   check.equal(x:t():clone(), {{0.0999755859375, 1 / 0}, {65504, -2}})
   check.equal({x:elementSize(), x[2]:fill(3):float()}, {2, {3, 3}})
   check.fails(function() torch.add(x, 1) end, 'torch.HalfTensor')
end)
