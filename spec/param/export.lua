local check, nn, param = require 'check', require 'nn', require 'param'
torch.manualSeed(1)

local function chain(...)
   local model = nn.Sequential()
   for _, module in ipairs{...} do model:add(module) end
   return model
end

local function each(container, ...)
   for _, module in ipairs{...} do container:add(module) end
   return container
end

local function fork(...) return each(nn.ConcatTable(), ...) end

-- Exports a model through files, and compares it with the original on a sample that the export has not seen.
local function agrees(model, sizes, single)
   local graph, label = check.temp('m.param'), tostring(model)
   param.export(model, graph, sizes)
   local net, x = param.load(graph, check.temp('m.bin')), torch.randn(torch.LongStorage(sizes))
   check.equal(net:check(), {}, label)
   local got = net:run(x).output
   model:evaluate()
   local want = model:forward(single and x or torch.cat(x:view(1, unpack(sizes)), x:view(1, unpack(sizes)), 1))
   want = single and want or want:narrow(1, 2, 1)
   check.near(got:double():view(-1), want:contiguous():view(-1), 1e-4, label)
   return net
end

local function normalization(class, n, affine)
   local module = class(n, 0.01, nil, affine)
   module.running_mean:normal()
   module.running_var:uniform(0.5, 2)
   return module
end

check.case('layers on images', function()
   local slopes = nn.PReLU(4)
   slopes.weight:normal()
   for _, module in ipairs{
      nn.Identity(), nn.Tanh(), nn.Sigmoid(), nn.Abs(), nn.Exp(), nn.Square(), nn.ReLU(true), nn.ReLU6(), nn.ELU(0.5),
      chain(nn.Abs(), nn.Sqrt(), nn.Power(1.5), nn.Log()), nn.Threshold(0.2, -3), nn.Threshold(), nn.HardTanh(),
      nn.Clamp(0, 0.3),
      nn.LeakyReLU(0.2, true), nn.RReLU(), nn.PReLU(), slopes, nn.SoftPlus(2), nn.SoftSign(), nn.LogSigmoid(),
      nn.TanhShrink(),
      nn.SoftShrink(0.3), nn.HardShrink(0.3), nn.MulConstant(3), nn.AddConstant(2), nn.WhiteNoise(1),
      nn.Dropout(), nn.Dropout(0.3, true), nn.SpatialDropout(0.2), nn.Mul(), nn.CMul(1, 4, 1, 1), nn.CAdd(4, 7, 9),
      nn.SoftMax(), nn.SoftMin(), nn.LogSoftMax(), nn.SpatialSoftMax(), nn.SpatialCrossMapLRN(3, 0.5),
      normalization(nn.SpatialBatchNormalization, 4), normalization(nn.SpatialBatchNormalization, 4, false),
      nn.SpatialConvolution(4, 3, 3, 2, 2, 1, 1, 0), nn.SpatialConvolutionMM(4, 2, 3, 3):noBias(),
      nn.SpatialDilatedConvolution(4, 2, 3, 2, 1, 1, 2, 0, 2, 3),
      nn.SpatialFullConvolution(4, 3, 3, 4, 2, 3, 1, 0, 1, 2),
      nn.SpatialAdaptiveMaxPooling(2, 3), nn.SpatialAdaptiveAveragePooling(1, 1), nn.SpatialLPPooling(4, 2, 3, 3, 2, 2),
      nn.SpatialUpSamplingNearest(3), nn.SpatialUpSamplingBilinear(2),
      nn.SpatialUpSamplingBilinear{owidth = 10, oheight = 12},
      nn.PixelShuffle(2), nn.SpatialZeroPadding(1, -2, -1, 3), nn.SpatialReflectionPadding(2, 1, 0, -1),
      nn.SpatialReplicationPadding(1, 2, 3, 4), nn.Padding(1, -2, 3, 5), nn.Padding(3, 1), nn.Narrow(3, 2, 4),
      nn.Narrow(-1, 2, -2),
      nn.Select(2, -1), nn.Transpose({2, 3}, {3, 4}), nn.Replicate(2, 3), nn.GatedLinearUnit(2), nn.Reshape(6, 42),
      chain(nn.Unsqueeze(2), nn.Squeeze(2), nn.Contiguous(), nn.View(-1):setNumInputDims(3), nn.Linear(252, 3)),
      nn.Sum(2), nn.Mean(-1), nn.Max(2, 3), nn.Min(3), nn.Sum(2, nil, false, false),
   } do agrees(module, {4, 7, 9}) end
end)

check.case('pooling, however it rounds and counts', function()
   for _, window in ipairs{{2, 2, 2, 2}, {3, 3, 2, 2, 1, 1}, {2, 3, 2, 3, 1, 1}, {3, 2, 1, 2, 0, 1}} do
      for _, rounding in ipairs{'floor', 'ceil'} do
         for _, module in ipairs{
            nn.SpatialMaxPooling(unpack(window)), nn.SpatialAveragePooling(unpack(window)),
            nn.SpatialAveragePooling(unpack(window)):setCountExcludePad(),
         } do agrees(module[rounding](module), {2, 8, 7}) end
      end
   end
end)

check.case('layers on vectors and sequences', function()
   for _, module in ipairs{
      nn.Linear(6, 2, false), nn.Add(6), nn.CMul(6), nn.Normalize(1), nn.Normalize(2), nn.Normalize(math.huge),
      nn.SoftMax(),
      chain(nn.MulConstant(300), nn.LogSoftMax(), nn.MulConstant(0.01)), normalization(nn.BatchNormalization, 6),
      nn.Sum(2),
      nn.Maxout(6, 2, 3), chain(fork(nn.Tanh(), nn.Identity()), nn.DotProduct()),
   } do agrees(module, {6}) end
   agrees(chain(nn.TemporalConvolution(3, 4, 2, 2), nn.TemporalMaxPooling(2)), {9, 3})
end)

check.case('containers and tables', function()
   local function conv(side) return nn.SpatialConvolution(2, 2, side, side) end
   for _, join in ipairs{
      nn.CAddTable(), nn.CAddTable(true), nn.CSubTable(), nn.CMulTable(), nn.CDivTable(), nn.CMaxTable(),
      nn.CMinTable(),
      nn.JoinTable(2), nn.JoinTable(2, 3), nn.SelectTable(-1),
      chain(nn.MapTable(conv(2)), nn.CSubTable()), chain(each(nn.ParallelTable(), nn.Tanh(), conv(1)), nn.CMulTable()),
      chain(fork(nn.Identity(), nn.SelectTable(1)), nn.FlattenTable(), nn.NarrowTable(2, 2), nn.JoinTable(4)),
   } do agrees(chain(fork(conv(1), nn.Exp()), join), {2, 5, 6}) end
   agrees(each(nn.Concat(2), conv(3), chain(conv(2), conv(2))), {2, 5, 6})
   agrees(each(nn.DepthConcat(2), conv(4), conv(1), conv(3)), {2, 5, 6})
   agrees(each(nn.Parallel(2, 2), nn.Linear(4, 2), nn.Linear(4, 3)), {2, 4})
   agrees(chain(nn.SplitTable(2), nn.CMulTable()), {3, 4})
end)

check.case('a layer that works in place changes what others read, as it does in nn', function()
   local net = agrees(chain(nn.Tanh(), fork(nn.Identity(), chain(nn.View(-1, 4), nn.ReLU(true), nn.Exp())),
      nn.CAddTable()), {4})
   check.equal(net:run(torch.FloatTensor(4):fill(-1)).output, torch.FloatTensor(1, 1, 4):fill(1))
end)

check.case('models that take single samples', function()
   agrees(chain(each(nn.Concat(1), nn.Tanh(), nn.Exp()), nn.SpatialConvolution(4, 2, 3, 3), nn.View(-1),
      nn.Linear(8, 2)), {2, 4, 4}, true)
   agrees(nn.Transpose{1, 3}, {2, 3, 4}, true)
end)

check.case('graphs, with several inputs and outputs', function()
   require 'nngraph'
   local a, b = nn.Identity()(), nn.Identity()()
   local first, second = nn.SplitTable(2)(nn.Reshape(2, 3)(nn.Linear(4, 6)(a))):split(2)
   local gate = nn.Sigmoid()(first)
   local model = nn.gModule({a, b}, {nn.CMulTable(){gate, nn.CAddTable(){second, b}}, gate})
   local net, x = param.fromNN(model, {'4', {3}}), {torch.randn(2, 4), torch.randn(2, 3)}
   check.equal({net:inputs(), net:outputs(), net:check()}, {{'input1', 'input2'}, {'output1', 'output2'}, {}})
   local got, want = net:run{x[1][1], x[2][1]}, model:forward(x)
   for i = 1, 2 do check.near(got['output' .. i]:double():view(-1), want[i][1]) end
end)

check.case('the export suits inputs of other sizes where the model does', function()
   local model = chain(nn.SpatialReflectionPadding(2, 2, 2, 2), nn.SpatialConvolution(1, 2, 3, 3),
      nn.SpatialMaxPooling(2, 2):ceil(),
      nn.SpatialUpSamplingNearest(2), nn.SpatialZeroPadding(-1, -1, -1, 0))
   local x = torch.randn(1, 11, 14)
   check.near(param.fromNN(model, '1x6x6'):run(x).output:double(), model:forward(x))
end)

check.case('the model and the random numbers are left as they were', function()
   local model = chain(nn.Linear(2, 2), nn.Dropout())
   model:training()
   local before, state = torch.serialize(model), torch.getRNGState()
   local net, difference = param.fromNN(model, '2')
   check.near(difference, 0)
   net:find('InnerProduct')[1].weights[1]:zero()
   check.equal({torch.serialize(model) == before, torch.getRNGState()}, {true, state})
end)

check.case("other programs' layers need no code", function()
   local function saved(class, fields)
      local module = torch.setmetatable(nn.Identity(),
         torch.getmetatable(class) and class or torch.class(class, 'nn.Module', {}).__typename)
      for key, value in pairs(fields) do module[key] = value end
      return module
   end
   local model = chain(
      saved('nn.ShaveImage', {size = 1}), saved('nn.TotalVariation', {}),
      saved('nn.InstanceNormalization', {weight = torch.Tensor{2}, bias = torch.Tensor{0.5}, eps = 0}),
      saved('nn.Inception', {modules = {nn.MulConstant(0.25)}}), saved('w2nn.InplaceClip01', {}))
   local x = torch.FloatTensor{{{9, 9, 9, 9}, {9, 1, 3, 9}, {9, 9, 9, 9}}}
   check.near(param.fromNN(model, x:size()):run(x).output, torch.FloatTensor{{{0, 0.625}}})
end)

check.case('what cannot be exported is named by its path', function()
   local function refused(model, sizes, ...)
      check.fails(function() param.export(model, check.temp('no.onnx'), sizes) end, ...)
   end
   refused(chain(nn.Tanh(), fork(nn.Tanh(), nn.Euclidean(2, 2))), '2', 'model.modules[2].modules[2] (nn.Euclidean)',
      'no counterpart')
   local Odd = torch.class('spec.Odd', 'nn.Linear', {})
   agrees(Odd.new(2, 2), {2})
   function Odd.updateOutput(_, input) return input end
   refused(chain(Odd.new(2, 2)), '2', 'model.modules[1] (spec.Odd)', 'no counterpart')
   refused(chain(nn.Tanh(), nn.Linear(3, 2)), '4', 'model.modules[2] (nn.Linear)', 'size mismatch')
   refused(nn.Dropout(0.5, false, false, true), '4', 'stays random')
   refused(nn.Tanh(), '3x', 'as in 3x224x224')
   refused({}, '3', 'an nn model is expected')
   local forward = nn.Tanh.updateOutput
   nn.Tanh.updateOutput = nn.Sigmoid.updateOutput
   refused(nn.Tanh(), '4', 'the export differs from the model')
   nn.Tanh.updateOutput = forward
   check.equal(paths.filep(check.temp('no.onnx')), false)
   check.fails(function() param.export(nn.Tanh(), 'm.txt', '3') end, 'neither .onnx nor .param')
end)

check.case("parameters have PyTorch's names and shapes", function()
   local temporal = nn.TemporalConvolution(3, 4, 2)
   local model = chain(nn.SpatialConvolutionMM(2, 3, 5, 4), nn.ReLU(),
      chain(nn.SpatialBatchNormalization(3), nn.Linear(6, 7, false)), temporal,
      nn.SpatialFullConvolution(2, 3, 5, 4):noBias())
   local named, sizes = param.parameters(model), {}
   for name, tensor in pairs(named) do sizes[name] = table.concat(tensor:size():totable(), 'x') end
   check.equal(sizes, {
      ['0.weight'] = '3x2x4x5', ['0.bias'] = '3', ['2.0.weight'] = '3', ['2.0.bias'] = '3', ['2.0.running_mean'] = '3',
      ['2.0.running_var'] = '3', ['2.1.weight'] = '7x6', ['3.weight'] = '4x3x2', ['3.bias'] = '4',
      ['4.weight'] = '2x3x4x5',
   })
   check.equal(named['3.weight'][{4, 1, 2}], temporal.weight[{4, 4}], 'feature 1 of frame 2')
end)
