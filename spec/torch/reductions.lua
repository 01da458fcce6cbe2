-- Reductions, sorting and histograms.
local check = require 'check'
local T = torch.Tensor

local function grid() return T{{1, 5, 3}, {4, 2, 6}} end

check.case('a reduction gives a number, or keeps its dimension with size 1', function()
   local x = grid()
   check.equal({x:sum(), x:prod(), x:mean(), x:min(), x:max(), x:numel()}, {21, 720, 3.5, 1, 6, 6})
   check.equal({x:sum(1), x:prod(2), x:mean(2)}, {{{5, 7, 9}}, {{15}, {48}}, {{3}, {4}}})
   check.equal({x:max(2)}, {{{5}, {6}}, {{2}, {3}}})
   check.equal({x:cumsum(), x:cumprod(2)}, {{{1, 5, 3}, {5, 7, 9}}, {{1, 5, 15}, {4, 8, 48}}})
   check.fails(function() x:sum(3) end, 'sum', 'dimension 3 out of range')
end)

check.case('results may be supplied', function()
   local values, indices = T(), torch.LongTensor()
   torch.min(values, indices, grid(), 1)
   check.equal({values, indices}, {{{1, 2, 3}}, {{1, 2, 1}}})
   check.equal(values:sum(grid(), 2), {{9}, {12}})
end)

check.case('a total is kept in a wide type', function()
   check.equal(torch.ByteTensor(1000):fill(255):sum(), 255000)
   check.equal(torch.FloatTensor{2 ^ 24, 1, 1}:sum(), 2 ^ 24 + 2)
end)

check.case('empty tensors and NaN', function()
   check.equal({T():sum(), T():prod(), T():norm()}, {0, 1, 0})
   check.fails(function() T():max() end, 'one dimension')
   check.equal({T{1, 0 / 0, 3}:max(), T{1, 0 / 0, 3}:min(1)}, {0 / 0, {0 / 0}, {2}})
end)

check.case('spread, norms and distances', function()
   local x = grid()
   check.near({x:var(), x:var(true), x:std(2), x:var(1, true)}, {3.5, 35 / 12, {{2}, {2}}, {{2.25, 2.25, 2.25}}})
   check.near({T{3, -4}:norm(), T{3, -4}:norm(1), T{3, 0}:norm(0), x:norm(1, 2)}, {5, 7, 1, {{9}, {12}}})
   check.near({T{1, 1}:dist(T{4, 5}), T{1, 1}:dist(T{4, 5}, 1)}, {5, 7})
   check.near(T{{3, 4}, {0.3, 0.4}}:renorm(2, 1, 1), {{0.6, 0.8}, {0.3, 0.4}})
   check.equal(torch.match(T{{0, 0}, {1, 2}}, T{{3, 4}}, 2), {{50}, {16}})
   check.equal({x:trace(), torch.cross(T{1, 0, 0}, T{0, 1, 0})}, {3, {0, 0, 1}})
   check.equal({x:gt(0):all(), x:gt(1):all(), x:gt(5):any(), x:gt(6):any()}, {true, false, true, false})
end)

check.case('sorting and selection work along the last dimension', function()
   local x = grid()
   check.equal({x:sort()}, {{{1, 3, 5}, {2, 4, 6}}, {{1, 3, 2}, {2, 1, 3}}})
   check.equal({x:sort(1, true)}, {{{4, 5, 6}, {1, 2, 3}}, {{2, 1, 2}, {1, 2, 1}}})
   check.equal({x:topk(2, 2, true, true)}, {{{5, 3}, {6, 4}}, {{2, 3}, {3, 1}}})
   check.equal({x:kthvalue(3)}, {{{5}, {6}}, {{2}, {3}}})
   check.equal({T{4, 1, 3, 2}:median()}, {{2}, {4}})
   check.equal({T{3, 1, 3, 1, 2}:mode()}, {{1}, {4}})
   check.fails(function() x:topk(4) end, 'out of range')
end)

-- The expected orders are those that Torch7 gives.
check.case('ties fall in the order of Torch7', function()
   local x = torch.range(1, 30):fmod(3)
   local function order(_, indices) return table.concat(indices:totable(), ' ') end
   check.equal(order(x:sort()), '9 15 27 24 21 18 12 30 6 3 19 28 25 4 22 10 1 13 7 16 14 29 11 26 17 23 2 5 20 8')
   check.equal(order(x:sort(true)), '26 11 20 17 2 14 23 8 5 29 16 19 25 4 22 10 28 13 7 1 24 27 15 21 18 12 9 6 3 30')
   check.equal(order(x:topk(12, true)), '16 13 14 29 26 11 17 23 2 5 20 8')

   local long = torch.range(1, 200000):mul(7919):fmod(101)
   local _, indices = long:sort()
   check.equal(indices:double():cmul(torch.range(1, 200000)):fmod(9973):sum(), 996820129)
end)

check.case('histograms', function()
   check.equal(T{1, 2, 2, 5}:histc(4), {1, 2, 0, 1})
   check.equal(T{-1, 0, 1, 2, 3}:histc(2, 0, 2), {1, 2})
   check.equal(T{7, 7}:histc(3), {0, 2, 0})
   check.equal(grid():bhistc(2, 0, 6), {{1, 2}, {1, 2}})
   check.equal(T{1}:histc():size(1), 100)
end)
