-- The layers exercise most loops. This calls the others, and all of them as another package does.
local check = require 'check'
local THNN = require 'nn.THNN'

check.case('the loops come without nn, as a field of real tensors', function()
   local x, y = torch.FloatTensor{-2, 3}, torch.FloatTensor()
   x.THNN.Abs_updateOutput(x:cdata(), y:cdata())
   check.equal({y, package.loaded.nn, torch.LongTensor().THNN}, {{2, 3}})
   THNN.runKernel('Square_updateOutput', 'torch.FloatTensor', x, y)
   check.equal(y, {4, 9})
   check.fails(function() THNN.runKernel('Cube_updateOutput', 'torch.FloatTensor') end, 'no loop called Cube')
   check.fails(function() THNN.Abs_updateOutput(x, torch.Tensor()) end, 'invalid arguments', 'output: FloatTensor')
end)

check.case("a layer written as Torch7's are runs", function()
   require 'nn'
   local Theirs = torch.class('nn.Theirs', 'nn.SpatialConvolution')
   function Theirs:updateOutput(input)
      self.finput, self.fgradInput = input.new(), input.new()
      input.THNN.SpatialConvolutionMM_updateOutput(input:cdata(), self.output:cdata(), self.weight:cdata(),
         THNN.optionalTensor(self.bias), self.finput:cdata(), self.fgradInput:cdata(), 3, 2, 2, 1, 1, 0)
      return self.output
   end
   local layer, x = nn.Theirs(2, 3, 3, 2, 2, 1, 1, 0), torch.rand(2, 5, 4)
   check.equal(layer:forward(x):clone(), nn.SpatialConvolution.updateOutput(layer, x))
   check.equal(layer:noBias():forward(x):clone(), nn.SpatialConvolution.updateOutput(layer, x))
end)

check.case('a criterion stores its loss', function()
   local loss, weight = torch.Tensor(1), torch.Tensor(1)
   THNN.MSECriterion_updateOutput(torch.Tensor{1, 2}, torch.Tensor{0, 0}, loss, true)
   check.equal(loss, {2.5})
   THNN.ClassNLLCriterion_updateOutput(torch.Tensor{-1, -2}, torch.LongTensor{2, 1}, loss, false, torch.Tensor{1, 3},
      weight, -100)
   check.equal({loss, weight}, {{6}, {3}})
end)

check.case('a dilated transposed convolution is the gradient of a dilated one', function()
   local plain, x = nn.SpatialDilatedConvolution(2, 3, 2, 3, 2, 1, 1, 0, 3, 2), torch.rand(2, 7, 7)
   local y, back = plain:forward(x), torch.Tensor()
   THNN.SpatialFullDilatedConvolution_updateOutput(y, back, plain.weight, nil, nil, nil, 2, 3, 2, 1, 1, 0, 3, 2, 1, 0)
   check.near(back, plain:updateGradInput(x, y))

   plain, x = nn.VolumetricDilatedConvolution(1, 2, 2, 2, 1, 2, 1, 1, 1, 0, 0, 3, 2, 1), torch.rand(1, 5, 2, 4)
   y = plain:forward(x)
   THNN.VolumetricFullDilatedConvolution_updateOutput(y, back, plain.weight, nil, nil, nil,
      2, 1, 1, 1, 0, 0, 3, 2, 1, 1, 0, 0)
   check.near(back, plain:updateGradInput(x, y))
end)

check.case('VolumetricConvolution takes the size of its kernel from the weight', function()
   local layer, x, y = nn.VolumetricConvolution(2, 1, 3, 2, 1, 1, 2, 1, 1, 0, 0), torch.rand(2, 4, 3, 5), torch.Tensor()
   THNN.VolumetricConvolution_updateOutput(x, y, layer.weight, layer.bias, nil, nil, 1, 2, 1, 1, 0, 0)
   check.near(y, layer:forward(x))
end)

check.case('the grid sampler takes x before y, and has the slopes of its samples', function()
   local y = torch.Tensor()
   THNN.SpatialGridSamplerBilinear_updateOutput(torch.Tensor{{{{1, 2}, {3, 4}}}},
      torch.Tensor{{{{1, -1}, {0, 0}, {3, 0}}}}, y)
   check.equal(y, {{{{2, 2.5, 0}}}})
   local images, grid, sampler = torch.rand(2, 2, 3, 4), torch.rand(2, 2, 3, 2):mul(2.6):add(-1.3), nn.Module()
   local gradients = {[images] = torch.Tensor(), [grid] = torch.Tensor()}
   function sampler:updateOutput()
      THNN.SpatialGridSamplerBilinear_updateOutput(images, grid, self.output)
      return self.output
   end
   function sampler.updateGradInput(_, varying, gradOutput)
      THNN.SpatialGridSamplerBilinear_updateGradInput(images, gradients[images], grid, gradients[grid], gradOutput)
      return gradients[varying]
   end
   check.near({nn.Jacobian.testJacobian(sampler, images), nn.Jacobian.testJacobian(sampler, grid, -1.2, 1.2)}, {0, 0})
end)
