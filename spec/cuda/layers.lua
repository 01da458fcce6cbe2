local check, cudnn = require 'check', require 'cudnn'

local function copied(layer) return torch.deserialize(torch.serialize(layer)) end

check.case('a model on the GPU keeps its parameters, and an output that is fetched stays as it was', function()
   local net = nn.Sequential():add(nn.Mul()):add(nn.Identity()):cuda()
   local parameters = net:getParameters()
   parameters:cuda():fill(2)
   parameters:float():fill(7)
   local first = net:forward(torch.CudaTensor{1}):float()
   check.equal({net:forward(torch.CudaTensor{5}), first}, {{10}, {2}})
   check.equal({net:type('torch.CudaTensor'):type(), nn.MSECriterion():cuda().gradInput:type()},
      {'torch.FloatTensor', 'torch.FloatTensor'})
   parameters:fill(3)
   check.equal(net:forward(torch.CudaTensor{1}), {3})
end)

check.case('DataParallelTable runs its one module', function()
   local layer = nn.Linear(2, 1)
   local parallel = nn.DataParallelTable(1, true):add(layer, {1, 2}):threads(error)
   local x = torch.rand(4, 2)
   check.equal(copied(parallel):forward(x), layer:forward(x))
   check.equal({parallel:backward(x, torch.ones(4, 1))[1], parallel:get(1) == layer}, {layer.weight[1], true})
   check.equal(parallel.impl:exec(function(_, device) return device end), {1})
end)

check.case("the constructors' defaults are cudnn's", function()
   local x = torch.range(1, 16):view(1, 4, 4)
   check.equal(cudnn.SpatialAveragePooling(2, 2):forward(x), {{{3.5, 5.5}, {11.5, 13.5}}})
   check.equal(cudnn.SpatialConvolution(1, 1, 3, 3, 1, 1, 1):forward(x):size(), {1, 2, 4})
   check.equal(cudnn.SpatialConvolution(4, 6, 3, 3, 1, 1, 0, 0, 2):fastest().weight:size(), {6, 2, 3, 3})
   check.equal(copied(cudnn.ClippedReLU(2)):forward(torch.Tensor{-1, 1, 3}), {0, 1, 2})
end)

check.case('SoftMax covers a whole sample, and SpatialSoftMax a pixel', function()
   local x = torch.zeros(1, 2, 1, 2)
   check.equal({cudnn.SoftMax():forward(x[1]), cudnn.SpatialSoftMax():forward(x[1])},
      {{{{0.25, 0.25}}, {{0.25, 0.25}}}, {{{0.5, 0.5}}, {{0.5, 0.5}}}})
   check.near(cudnn.LogSoftMax():forward(x):exp():sum(), 1)
   check.near(cudnn.SpatialCrossEntropyCriterion():forward(x, torch.ones(1, 1, 2)), math.log(2))
end)

check.case('gradients agree with differences', function()
   for layer, x in pairs{
      [cudnn.SoftMax()] = torch.Tensor(2, 2, 2, 2), [cudnn.LogSoftMax()] = torch.Tensor(2, 2, 2),
      [cudnn.TemporalConvolution(2, 3, 3, 2, 1)] = torch.Tensor(2, 5, 2),
      [cudnn.SpatialConvolution(2, 4, 2, 2, 1, 1, 0, 0, 2)] = torch.Tensor(2, 3, 3),
   } do
      check.near(nn.Jacobian.testJacobian(layer, x), 0, 1e-5)
      if layer.weight then
         check.near(nn.Jacobian.testJacobianParameters(layer, x, layer.weight, layer.gradWeight), 0)
      end
   end
end)

check.case('convert goes both ways', function()
   local net = nn.Sequential():add(nn.SpatialConvolutionMM(1, 2, 2, 2)):add(nn.ReLU()):add(nn.Tanh())
   local x = torch.rand(1, 3, 3)
   local want = net:forward(x):clone()
   cudnn.convert(net, cudnn, function(layer) return torch.type(layer) == 'nn.Tanh' end)
   check.equal({torch.type(copied(net):get(1)), torch.type(net:get(3)), net:forward(x)},
      {'cudnn.SpatialConvolution', 'nn.Tanh', want})
   check.equal({torch.type(cudnn.convert(net, nn):get(2)), net:forward(x)}, {'nn.ReLU', want})
end)
