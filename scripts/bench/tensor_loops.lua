-- Loops over a tensor's elements. Prints name, nanoseconds for one read and one write, checksum.
-- Usage: INTERPRETER tensor_loops.lua [SIDE]
local side = tonumber(arg and arg[1]) or 300
local function time(name, rounds, run)
   local x = torch.DoubleTensor(side, side):fill(1)
   local best = math.huge
   for _ = 1, 3 do
      local start = os.clock()
      for _ = 1, rounds do run(x) end
      best = math.min(best, os.clock() - start)
   end
   print(string.format('%s\t%.1f\t%.0f', name, best / rounds / side ^ 2 * 1e9, x:sum()))
end
time('x[i][j]', 1, function(x) for i = 1, side do for j = 1, side do x[i][j] = x[i][j] * 0.5 + j end end end)
time('x[{i,j}]', 1, function(x) for i = 1, side do for j = 1, side do x[{i, j}] = x[{i, j}] * 0.5 + j end end end)
time('row[j]', 2, function(x)
   for i = 1, side do local row = x[i] for j = 1, side do row[j] = row[j] * 0.5 + j end end
end)
time('x:data()', 3, function(x) local p = x:data() for i = 0, side * side - 1 do p[i] = p[i] * 0.5 + i end end)
time('apply+upvalue', 3, function(x) local i = 0 x:apply(function(v) i = i + 1 return v * 0.5 + i end) end)
