-- Element-wise maths, comparisons and operators.
local check = require 'check'
local T, Int, Byte = torch.Tensor, torch.IntTensor, torch.ByteTensor

check.case('a function makes a result, and a method works in place', function()
   local x, y, r = T{1, 2}, T{10, 20}, T()
   check.equal({torch.add(x, y), x}, {{11, 22}, {1, 2}})
   check.equal(rawequal(torch.add(r, x, 2, y), r), true)
   check.equal(r, {21, 42})
   check.equal(r:add(x, 5), {6, 7})
   check.equal(rawequal(x:add(-1, y), x), true)
   check.equal(x, {-9, -18})
   check.equal(x:csub(1):csub(2, y), {-30, -59})
end)

check.case('operands pair up by count, and the first gives the shape', function()
   check.equal(torch.cmul(T{{1, 2}, {3, 4}}:t(), T{1, 10, 100, 1000}), {{1, 30}, {200, 4000}})
   check.fails(function() torch.add(T(2, 2), T(2)) end, 'torch.add', 'inconsistent tensor size', '2x2')
end)

check.case('a wrong call says what it got and what it takes', function()
   check.fails(function() T(2):add(Int(2)) end, 'add', 'DoubleTensor~1D, IntTensor~1D', 'expected arguments')
   check.fails(function() torch.sqrt(Int(2)) end, 'torch.sqrt', 'torch.IntTensor')
   check.fails(function() T(2):mul(nil) end, 'mul', 'nil')
end)

check.case('integers wrap, truncate and refuse zero', function()
   check.equal(Byte{250, 3}:add(10), {4, 13})
   check.equal(Byte{3}:csub(4), {255})
   check.equal(Int{7, -7}:div(2), {3, -3})
   check.equal(Int{7}:mul(2.9), {14})
   check.fails(function() Int{1}:div(0) end, 'division by zero')
   check.fails(function() Int{1}:cremainder(Int{0}) end, 'division by zero')
   check.equal(T{1, -1, 0}:div(0), {1 / 0, -1 / 0, 0 / 0})
end)

check.case('fmod follows the dividend, and remainder the divisor', function()
   for _, make in ipairs{T, Int} do
      check.equal({torch.fmod(make{7, -7}, 3), torch.mod(make{7, -7}, -3)}, {{1, -1}, {1, -1}})
      check.equal({torch.remainder(make{7, -7}, 3), make{7, -7} % -3}, {{1, 2}, {-2, -1}})
      check.equal({torch.cfmod(make{-7}, make{3}), torch.cremainder(make{-7}, make{3})}, {{-1}, {2}})
   end
end)

check.case('bits', function()
   local x, y = Int{12, 5}, Int{10, 1}
   check.equal({torch.bitand(x, 6), torch.bitor(x, 6), torch.bitxor(x, 6)}, {{4, 4}, {14, 7}, {10, 3}})
   check.equal({torch.cbitand(x, y), torch.cbitor(x, y), torch.cbitxor(x, y)}, {{8, 1}, {14, 5}, {6, 4}})
   check.equal({torch.lshift(x, 2), torch.rshift(x, 2), torch.rshift(T{1}, 2)}, {{48, 20}, {3, 1}, {0.25}})
   check.equal({torch.clshift(x, Int{1, 0}), torch.crshift(x, Int{1, 0})}, {{24, 5}, {6, 5}})
   check.fails(function() T{1}:bitand(1) end, 'bitand', 'DoubleTensor')
end)

check.case('functions of three operands, and bounds', function()
   check.equal(T{1, 2}:addcmul(2, T{3, 4}, T{5, 6}), {31, 50})
   check.equal(T{1, 2}:addcdiv(T{3, 4}, T{2, 8}), {2.5, 2.5})
   check.equal(torch.lerp(T{0, 10}, T{4, 20}, 0.25), {1, 12.5})
   check.equal(T{-5, 0.5, 5}:clamp(0, 1), {0, 0.5, 1})
   check.equal({T{1, 4}:cmax(T{3, 2}), T{1, 4}:cmin(2)}, {{3, 4}, {1, 2}})
   check.equal({torch.pow(T{2, 3}, 2), torch.pow(2, T{2, 3}), torch.cpow(T{2, 3}, T{3, 2})}, {{4, 9}, {4, 8}, {8, 9}})
   check.equal({T{-2, 0, 3}:sign(), T{2}:neg(), T{4}:cinv(), Int{-2}:abs()}, {{-1, 0, 1}, {-2}, {0.25}, {2}})
end)

check.case('functions of analysis take tensors and numbers', function()
   for name in ('abs exp log sqrt sin cos tan asin acos atan sinh cosh tanh floor ceil'):gmatch('%w+') do
      local want = math[name](0.3)
      check.near({torch[name](0.3), torch[name](T{0.3})}, {want, {want}}, 1e-15, name)
   end
   check.near({torch.sigmoid(0), torch.rsqrt(4)}, {0.5, 0.5})
   check.near({torch.log1p(1), torch.atan2(1, -1)}, {math.log(2), 0.75 * math.pi})
   check.equal({torch.round(T{-2.5, 0.5, 1.4}), torch.trunc(-2.75), torch.frac(-2.75)}, {{-3, 1, 1}, -2, -0.75})
   check.equal({torch.pow(2, 10), torch.lerp(1, 3, 0.5)}, {1024, 2})
end)

check.case('a comparison gives bytes, or the type of a result that is supplied', function()
   local x = T{1, 2, 0 / 0}
   check.equal({x:lt(2), x:le(2), x:gt(1), x:ge(1), x:eq(x), x:ne(x)},
      {{1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {1, 1, 0}, {1, 1, 0}, {0, 0, 1}})
   check.equal({x:lt(2):type(), torch.lt(T(), x, 2):type()}, {'torch.ByteTensor', 'torch.DoubleTensor'})
   check.equal({T{1, 2}:equal(T{1, 2}), T{1, 2}:equal(T{{1, 2}}), x:equal(x)}, {true, false, false})
end)

check.case('operators make new tensors', function()
   local x, m = T{1, 2}, T{{1, 2}, {3, 4}}
   check.equal({x + x, x + 1, 1 + x}, {{2, 4}, {2, 3}, {2, 3}})
   check.equal({x - x, x - 1, 1 - x, -x}, {{0, 0}, {0, 1}, {0, -1}, {-1, -2}})
   check.equal({x * 2, 2 * x, x / 2, x % 2, x + '1'}, {{2, 4}, {2, 4}, {0.5, 1}, {1, 0}, {2, 3}})
   check.equal({x * x, m * x, m * m, x}, {5, {5, 11}, {{7, 10}, {15, 22}}, {1, 2}})
   check.raises(function() return x * m end, 'between 1D and 2D')
   check.raises(function() return 1 / x end, 'number, DoubleTensor')
end)

check.case('apply gives the same results on short and long tensors', function()
   for _, n in ipairs{4, 400} do
      local count, stats = 0, {sum = 0}
      local x = torch.zeros(n / 2, 2):t():apply(function() count = count + 1 return count end)
      x:apply(function(v) stats.sum = stats.sum + v end)
      check.equal({count, x[1][2], stats.sum}, {n, 2, n * (n + 1) / 2})
      x:map(x:clone(), function(a, b) return a % 2 == 0 and -math.sqrt(a * b) end)
      check.equal({x[1][1], x[1][2]}, {1, -2})
      check.raises(function() x:apply(function(v) return v > 0 end) end, 'should return a number or nil')
   end
end)

check.case('map sees what it has just written to an overlapping operand', function()
   local x = torch.ones(1000)
   x:narrow(1, 2, 999):map(x:narrow(1, 1, 999), function(v, before) return v + before end)
   check.equal(x, torch.range(1, 1000))
end)
