local check = require 'check'
local image = require 'image'

torch.manualSeed(1)
local flow = torch.rand(2, 6, 7)
local transforms = {
   hflip = {}, vflip = {}, flip = {1}, translate = {1, 2}, rotate = {0.5, 'bilinear'}, warp = {flow, 'bicubic'},
   affinetransform = {torch.Tensor{{1, 0.5}, {0, 1}}}, rgb2yuv = {}, yuv2rgb = {}, rgb2hsv = {}, rgb2lab = {},
   rgb2nrgb = {},
}

check.case('a result may be the picture itself, or a strided view', function()
   for name, args in pairs(transforms) do
      local x = torch.rand(3, 6, 7)
      local want, inPlace, batch = image[name](x, unpack(args)), x:clone(), torch.zeros(3, 6, 7, 2)
      assert(rawequal(image[name](inPlace, inPlace, unpack(args)), inPlace), name)
      check.equal(inPlace, want, name)
      image[name](batch:select(4, 2), x:transpose(2, 3):contiguous():transpose(2, 3), unpack(args))
      check.equal(batch:select(4, 2), want, name)
      check.equal(batch:select(4, 1):sum(), 0, name)
   end
end)

check.case('a result gives its size to scale, crop and polar', function()
   local x, batch = torch.rand(3, 12, 16), torch.zeros(2, 3, 4, 5)
   image.scale(batch[1], x, 'bicubic')
   check.equal(batch[1], image.scale(x, 5, 4, 'bicubic'))
   image.crop(batch[2], x, 3, 2)
   check.equal(batch[2], x[{{}, {3, 6}, {4, 8}}])
   check.equal(image.crop(batch[2], x, 1, 2, 11, 10), image.scale(image.crop(x, 1, 2, 11, 10), 5, 4))
   check.equal(image.polar(batch[1], x):size(), {3, 4, 5})
   check.equal(image.logpolar(x[1]):size(), {16, 16})
   check.fails(function() image.scale(torch.zeros(1, 4, 5), x) end, 'depths do not match')
   check.fails(function() image.scale(torch.Tensor(), x) end, 'the result gives the size')
end)

check.case('nil stands for an argument that is left out', function()
   local x = torch.rand(3, 4, 5)
   check.equal(image.scale(x, 3, 2, nil), image.scale(x, 3, 2))
   check.equal(image.crop(nil, x, 0, 0, 2, 2), image.crop(x, 'tl', 2, 2))
end)

check.case('a single row or column is stretched', function()
   for _, mode in ipairs{'simple', 'bilinear', 'bicubic'} do
      check.equal(image.scale(torch.Tensor{{7}}, 3, 2, mode), {{7, 7, 7}, {7, 7, 7}}, mode)
   end
end)

check.case('a colour conversion keeps alpha', function()
   local x = torch.rand(4, 2, 2)
   check.equal(image.rgb2hsv(x)[4], x[4])
end)

check.case('a field that is not finite stays within the picture', function()
   local field = torch.Tensor{{{0 / 0, math.huge}}, {{-math.huge, 1e30}}}
   for _, mode in ipairs{'simple', 'bilinear', 'bicubic', 'lanczos'} do
      check.equal(image.warp(torch.Tensor{{1, 2}, {3, 4}}, field, mode), {{1, 4}}, mode)
   end
end)

check.case('drawing is clipped at the edges', function()
   local x = torch.zeros(3, 10, 10)
   local whole = image.drawText(torch.zeros(3, 40, 40), 'W', 10, 10, {size = 3})
   check.equal(image.drawText(x, 'W', -4, -5, {size = 3, wrap = false}), image.crop(whole, 14, 15, 24, 25))
   check.equal(image.drawRect(x, -1e9, -1e9, 1e9, 1e9), x)
   check.equal(x:sum(), 0)
   assert(rawequal(image.drawRect(x, 2, 2, 5, 5, {inplace = true}), x))
   check.equal(x:sum(), 12)
end)

check.case('bytes survive a pyramid and a large kernel', function()
   check.equal(image.gaussianpyramid(torch.ByteTensor(16, 16):fill(200), {1, 0.5})[2][4][4], 200)
   check.equal(image.dilate(torch.ByteTensor(16, 16):fill(1), torch.ones(31, 31)):min(), 1)
end)

check.case('the test pictures have the shapes of Torch7', function()
   check.equal({image.lena():size(), image.fabio():size()}, {{3, 512, 512}, {257, 271}})
   assert(image.lena():zero() and image.lena():std() > 0.1 and image.fabio():max() <= 1)
end)

check.case('mistakes are named', function()
   local x = torch.rand(3, 4, 5)
   check.fails(function() image.crop(x, 0, 0, 6, 4) end, 'outside bounds')
   check.fails(function() image.crop(x, 2, 2, 2, 3) end, '0 wide')
   check.fails(function() image.scale(x, 'large') end, '"large"', '^256')
   check.fails(function() image.scale(x, 1e9, 1e9) end, 'memory')
   check.fails(function() image.scale(x:long(), 2, 2) end, 'torch.LongTensor')
   check.fails(function() image.hflip(torch.rand(2, 3, 4, 5)) end, '2 or 3 dimensions, not 4')
   check.fails(function() image.rgb2hsv(x[1]) end, '3 x height x width')
   check.fails(function() image.rgb2yuv(x:byte()) end, 'does not fit in bytes')
   check.fails(function() image.warp(x, x) end, '2 x height x width')
   check.fails(function() image.convolve(x, x[1], 'wrap') end, 'full | valid | same')
   check.fails(function() image.toDisplayTensor(torch.rand(5)) end, 'K x H x W')
end)
