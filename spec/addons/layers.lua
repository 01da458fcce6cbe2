local check, inn = require 'check', require 'inn'
require 'nnx'
require 'stn'

local function differentiable(layer, ...) check.near(nn.Jacobian.testJacobian(layer, torch.Tensor(...)), 0, 1e-5) end

check.case('nnx resamples up and down', function()
   check.equal(nn.SpatialReSampling{owidth = 3, oheight = 1}:forward(torch.Tensor{{{0, 4}}}), {{{0, 2, 4}}})
   check.near(nn.SpatialReSampling{rwidth = 0.5, rheight = 1}:forward(torch.Tensor{{{1, 2, 3, 4}}}), {{{1, 4}}})
   differentiable(nn.SpatialReSampling{owidth = 2, oheight = 5}, 2, 1, 3, 4)
end)

check.case("inn's layers", function()
   local x = torch.range(1, 9):view(1, 3, 3)
   check.equal(inn.SpatialMaxPooling(2, 2, 2, 2):forward(x), {{{5, 6}, {8, 9}}})
   check.equal(inn.SpatialAveragePooling(2, 2, 2, 2):forward(x), {{{3, 4.5}, {7.5, 9}}})
   check.equal(inn.SpatialPyramidPooling({1, 1}, {3, 1}):forward(x), {9, 7, 8, 9})
   check.equal(inn.MeanSubtraction(x):forward(x:repeatTensor(2, 1, 1, 1)):abs():sum(), 0)
   check.near(inn.SpatialSameResponseNormalization(3, 9, 1):forward(x)[1][2][2], 5 / 286)
   local affine = inn.ConstAffine(2)
   affine.a[2], affine.b[1] = 3, 1
   check.equal(affine:forward(torch.ones(1, 2)), {{2, 3}})
   differentiable(affine, 1, 2, 2, 2)
end)

check.case('a sampler blends the pixels around each point, with zeros outside', function()
   local image = torch.Tensor{{1, 2}, {3, 4}}:view(2, 2, 1)
   local grid = torch.Tensor{{{-1, 1}, {0, 0}, {2, 1}, {9, 9}, {0 / 0, 0}}}
   check.equal(nn.BilinearSamplerBHWD():forward{image, grid}, {{{2}, {2.5}, {2}, {0}, {0}}})
end)

check.case('a whole transformer has the right gradients', function()
   torch.manualSeed(1)
   check.near(nn.AffineTransformMatrixGenerator(true, true, true):forward(torch.Tensor{math.pi / 2, 2, 3, 5}),
      {{0, -2, -10}, {2, 0, 6}})
   differentiable(nn.AffineTransformMatrixGenerator(false, true, true), 2, 3)
   local images = nn.Sequential():add(nn.Narrow(2, 1, 18)):add(nn.Reshape(3, 3, 2, true))
   local grids = nn.Sequential():add(nn.Narrow(2, 19, 4)):add(nn.MulConstant(0.5))
      :add(nn.AffineTransformMatrixGenerator(true, true, true)):add(nn.AffineGridGeneratorBHWD(2, 3))
   differentiable(nn.Sequential():add(nn.ConcatTable():add(images):add(grids)):add(nn.BilinearSamplerBHWD()), 2, 22)
end)
