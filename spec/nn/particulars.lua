-- What the catalogues cannot show: methods, edge cases, and layers whose input or gradient is no plain tensor.
local check = require 'check'
require 'nn'
local T = torch.Tensor

check.case('a field that is set to nil reads as nil, also in a copy, and the layer still runs', function()
   for name, class in pairs(nn) do
      for field, value in pairs(class.__typename and torch.getmetatable('nn.' .. name) or {}) do
         local isShared = type(value) == 'function' or field == 'nDim' or field:find('^__') ~= nil
         check.equal(isShared, true, name .. '.' .. field)
      end
   end
   local scale, pool = nn.MulConstant(2), nn.SpatialMaxPooling(2, 2)
   scale.inplace, pool.padW, pool.ceil_mode = nil, nil, nil
   check.equal({scale.inplace, scale:clone().inplace, pool.padW, pool:clone().ceil_mode}, {})
   check.equal(pool:forward(scale:forward(torch.range(1, 4):view(1, 2, 2))), {{{8}}})
end)

check.case('old saves: emptied results of another type, and a sub-sampling weight for each tap', function()
   local net = nn.Sequential():add(nn.Exp()):add(nn.SpatialSubSampling(1, 2, 1)):add(nn.AddConstant(1)):float()
   net:get(2).weight, net:get(2).bias[1] = torch.FloatTensor(1, 1, 2):fill(3), 0
   net:apply(function(m) m.output, m.gradInput, m._type = torch.DoubleTensor(), torch.DoubleTensor(), nil end)
   net = net:clone()
   check.equal({net:type(), net:forward(torch.FloatTensor(1, 1, 2):zero())}, {'torch.FloatTensor', {{{7}}}})
end)

check.case('a batch of one image is normalized by its own statistics', function()
   local layer = nn.SpatialBatchNormalization(1, 0, 0.1, false)
   check.near(layer:forward(T{{{{10, 30}}}}), {{{{-1, 1}}}})
   check.near(nn.BatchNormalization(2, 0, 0.1, false):forward(T{{10, 30}}), {{10, 30}})
end)

check.case('at their edges, criteria give what Torch7 gives', function()
   local cosine, pair = nn.CosineEmbeddingCriterion(), {T{1, 0}, T{0, 1}}
   check.equal({cosine(pair, -1)}, {0, {{0, 0}, {0, 0}}})
   check.near({cosine(pair, 1)}, {1, {{0, -1}, {-1, 0}}})
   check.near({nn.CrossEntropyCriterion()(T{{0}, {0}}, 2)}, {math.log(2), {{0.5}, {-0.5}}})
   check.equal({nn.CrossEntropyCriterion()(T{{3}, {4}}, T{1, 1})}, {0, {{0}, {0}}})
   check.equal({nn.ClassNLLCriterion()(T{-1, -2}, torch.LongTensor{2, 1})}, {2, {0, -1}})
   torch.manualSeed(1)
   local distance, same = nn.PairwiseDistance(1), {torch.ones(4), torch.ones(4)}
   distance:forward(same)
   check.equal(distance:backward(same, T{1})[1], {1, 1, -1, -1})
end)

check.case('a window wholly past the edge has the lowest maximum, and a mean of 0', function()
   local x = T{{{1, 2, 3}}}
   check.equal(nn.SpatialMaxPooling(1, 1, 3, 1):ceil():forward(x), {{{1, -1.7976931348623157e308}}})
   check.equal(nn.SpatialAveragePooling(1, 1, 3, 1):ceil():forward(x), {{{1, 0}}})
end)

check.case('normalized weights add up the gradients of several passes', function()
   for _, layer in ipairs{nn.WeightNorm(nn.Linear(3, 2)), nn.LinearWeightNorm(3, 2)} do
      local _, gradients = layer:getParameters()
      local x, y = torch.rand(3), torch.rand(2)
      layer.g:mul(3)
      layer(x, y)
      local once = gradients:clone()
      layer(x, y)
      check.near(gradients, once * 2)
   end
end)

check.case('stochastic inference has the gradient of its mask', function()
   local layer, x = nn.Dropout(0.5, false, false, true), torch.ones(20)
   layer:evaluate()
   check.equal(layer:forward(x), layer:backward(x, x))
end)

check.case('SparseLinear and IndexLinear learn as Linear does', function()
   local x, gradOutput = T{{0, 2, 0, -1}, {3, 0, 0, 1}}, torch.rand(2, 2)
   local keys, values = {torch.LongTensor{2, 4}, torch.LongTensor{1, 4}}, {T{2, -1}, T{3, 1}}
   for _, case in ipairs{
      {nn.SparseLinear(4, 2), {T{{2, 2}, {4, -1}}, T{{1, 3}, {4, 1}}}},
      {nn.IndexLinear(4, 2), {keys, values}},
      {nn.IndexLinear(4, 2, false, 1), {torch.cat(keys) - 1, torch.cat(values), torch.LongTensor{2, 2}}},
   } do
      local dense, layer, input = nn.Linear(4, 2), unpack(case)
      local weight = layer.running and layer.weight:t() or layer.weight
      weight:copy(dense.weight)
      layer.bias:copy(dense.bias)
      for passes = 1, 3 do
         for subject, seen in pairs{[dense] = x, [layer] = input} do
            subject:zeroGradParameters()
            for _ = 1, passes % 2 + 1 do subject(seen, gradOutput) end
            subject:updateParameters(0.1)
            subject:backwardUpdate(seen, gradOutput, 0.2)
         end
         check.near({layer:forward(input), weight}, {dense:forward(x), dense.weight})
      end
   end
   check.fails(function() nn.SparseLinear(4, 2):forward(T{{5, 1}}) end, 'entry 1 is of feature 5, but there are 4')
   check.fails(function() nn.IndexLinear(4, 2):forward{T{0}, T{1}} end, 'key 1 is 0, but the keys are 1 to 4')
end)

check.case('IndexLinear divides by the largest value seen in training', function()
   local layer, keys = nn.IndexLinear(2, 1, false, nil, nil, nil, true), torch.LongTensor{2}
   layer.weight[2][5] = 10
   layer:training()
   layer:forward{keys, T{-4}}
   layer:evaluate()
   check.equal({layer:forward{keys, T{1}}[1], layer:forward{keys, T{-9}}[1]}, {2.5, -10})
end)

check.case('IndexLinear normalizes, decays and learns as in Torch7', function()
   torch.manualSeed(1)
   local layer = nn.IndexLinear(3, 2, false, nil, nil, nil, true):reset()
   local input = {{torch.LongTensor{1, 3}, torch.LongTensor{3}}, {T{2, -1}, T{4}}}
   layer.train, layer.weightDecay = true, 0.1
   layer:backward(input, layer:forward(input))
   layer:updateParameters(0.5)
   layer:backwardUpdate(input, layer:forward(input), 0.3)
   check.near(layer:forward(input):view(4), {0.0349791196, 0.1115242647, 0.0240563456, -0.0386400019}, 1e-9)
end)

check.case('SparseJacobian checks a sparse layer', function()
   local layer, input, jacobian = nn.SparseLinear(5, 2, true), T{{4, 1}, {2, 1}}, nn.SparseJacobian
   check.near({jacobian.testJacobian(layer, input), jacobian.testJacobianUpdateParameters(layer, input, layer.weight),
      jacobian.testJacobianParameters(layer, input, layer.weight, layer.gradWeight), jacobian.testIO(layer, input)},
      {0, 0, 0, 0, 0})
end)

check.case('Kmeans finds two clusters', function()
   torch.manualSeed(1)
   local layer, x = nn.Kmeans(2, 1), T{{0}, {2}, {10}, {14}}
   layer:initKmeansPlus(x)
   layer(x, x)
   layer:updateParameters(1)
   check.near(layer.weight:view(2):sort(), {1, 12}, 1e-5)
   layer:forward(x)
   check.near(layer.loss, 10, 1e-5)
end)

check.case('NaN names where a NaN came from', function()
   local layer = nn.NaN(nn.Sqrt(), 7)
   check.fails(function() layer:forward(T{-1}) end, 'NaN found in output of module :\nnn.NaN(7) @ nn.Sqrt')
   check.fails(function() layer:forward(T{0 / 0}) end, 'NaN found in input')
end)

check.case('DontCast keeps its module in its type', function()
   local layer = nn.DontCast(nn.MulConstant(2), true):float()
   local output, gradInput = layer(torch.FloatTensor{1}, torch.FloatTensor{3})
   check.equal({output, gradInput, output:type(), gradInput:type(), layer:get(1):type()},
      {{2}, {6}, 'torch.FloatTensor', 'torch.FloatTensor', 'torch.DoubleTensor'})
end)

check.case('PrintSize and Profile print, and pass everything on', function()
   local realPrint, lines, x = print, {}, torch.ones(2, 3)
   local net = nn.Profile(nn.PrintSize('here'), 2, 'probe')
   _G.print = function(text, size) lines[#lines + 1] = text .. (size and table.concat(size:totable(), 'x') or '') end
   local ok, output = pcall(function() return net:forward(net:forward(x)) end)
   _G.print = realPrint
   check.equal({ok, output, lines[1], (lines[3]:gsub('[%d.]+ sec', 'sec'))},
      {true, x, 'here:input\n2x3', 'probe took seconds for 2 forward passes'})
end)

check.case('nn.hessian passes squared slopes back', function()
   nn.hessian.enable()
   for _, case in ipairs{{nn.Linear(3, 2), T(2, 3)}, {nn.SpatialConvolution(2, 2, 2, 2), T(2, 3, 3)}} do
      for _, part in ipairs{'Input', 'Weight', 'Bias'} do
         check.near(nn.Jacobian['testDiagHessian' .. part](unpack(case)), 0)
      end
   end
   local net, criterion, x = nn.Sequential():add(nn.Linear(1, 1)):add(nn.Square()), nn.MSECriterion(), T{3}
   net:initDiagHessianParameters()
   local parameters, _, curvatures = net:getParameters()
   parameters:copy(T{2, -1})
   local ofOutput = criterion:updateDiagHessianInput(net:forward(x), T{0})
   check.equal(net:updateDiagHessianInput(x, ofOutput), {2 * 10 ^ 2 * 2 ^ 2})
   net:accDiagHessianParameters(x, ofOutput)
   check.equal(curvatures, {2 * 10 ^ 2 * 3 ^ 2, 2 * 10 ^ 2})
end)
