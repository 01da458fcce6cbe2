local check = require 'check'
local gm = require 'graphicsmagick'
local image = require 'image'

torch.manualSeed(1)
local rgba = torch.rand(4, 6, 8):mul(256):byte()
local rgb = rgba:narrow(1, 1, 3)

check.case('pixels pass through a PNG', function()
   local read = require('graphicsmagick.Image')():fromBlob(gm.Image(rgba, 'RGBA', 'DHW'):format('png'):toBlob())
   check.equal(read:toTensor('byte', 'RGBA', 'DHW'), rgba)
   check.equal(read:toTensor(), rgb:permute(2, 3, 1))
   check.equal(read:toTensor('byte', 'BR', 'DHW'), rgb:index(1, torch.LongTensor{3, 1}))
   check.equal({read:type(), read:format(), read:depth(), read:colorspace(), read:gamma(), read:size()},
      {'TrueColorMatte', 'PNG', 8, 'RGB', 0, 8, 6})
end)

check.case('16 bits, the gamma and the profile pass through a PNG', function()
   local x, profile = torch.FloatTensor{{{0, 1, 32768, 65534}}} / 65535, ('colours '):rep(9)
   local written = gm.Image(torch.cat({x, x, 1 - x}, 1), 'RGB', 'DHW'):depth(16):gamma(0.5):profile('icm', profile)
   local read = gm.Image():fromString(written:format('PNG'):toString())
   check.near(read:toTensor('float', 'R', 'DHW'), x, 1e-7)
   check.equal({read:depth(), read:gamma(), read:profile('icm')}, {16, 0.5, profile})
   check.equal(read:removeProfile():profile('icm'), nil)
end)

check.case('a grey picture is saved as one', function()
   gm.Image(rgb, 'RGB', 'DHW'):type('Grayscale'):save(check.temp('grey.png'))
   check.near(image.load(check.temp('grey.png'), nil, 'byte'), image.rgb2y(rgb), 1)
   check.equal(gm.Image(check.temp('grey.png')):type(), 'Grayscale')
   check.equal(gm.info(check.temp('grey.png')), {width = 8, height = 6, format = 'PNG'})
   check.equal(gm.load(check.temp('grey.png')):size(), {3, 6, 8})
end)

check.case('sampling factors choose the resolution of colour', function()
   local function errorWith(factors)
      local x = gm.Image(rgb, 'RGB', 'DHW'):format('jpeg'):samplingFactors(factors)
      return (x:fromBlob(x:toBlob(100)):toTensor('float', 'RGB', 'DHW') * 255 - rgb:float()):abs():max()
   end
   assert(errorWith{1, 1, 1} < 5 and errorWith{2, 1, 1} > 50)
end)

check.case('resizing', function()
   local function resized(levels, width, filter)
      return gm.Image(torch.ByteTensor{{levels}}, 'I', 'DHW'):size(width, 1, filter):toTensor('byte', 'I', 'DHW')[1][1]
   end
   check.equal(resized({10, 30, 100, 200}, 2, 'Box'), {20, 150})
   check.equal(resized({0, 100}, 4, 'Triangle'), {0, 25, 75, 100})
   -- GraphicsMagick gives these.
   check.near(resized({50, 200, 90, 120}, 7, 'Lanczos'), {29, 103, 195, 162, 86, 101, 127}, 1)
   check.near(resized({50, 200, 90, 120}, 7, 'Catrom'), {38, 100, 197, 153, 88, 107, 122}, 1)
   check.equal({gm.Image(rgb, 'RGB', 'DHW'):size(4):size()}, {4, 3})
   local halfClear = torch.ByteTensor{{{255, 0}}, {{0, 255}}, {{0, 0}}, {{255, 0}}}
   check.equal(gm.Image(halfClear, 'RGBA', 'DHW'):size(1, 1, 'Box'):toTensor(), {{{255, 0, 0}}})
end)

check.case('flips and crops leave a clone alone', function()
   local x = gm.Image(rgba, 'RGBA', 'DHW')
   local kept = x:clone()
   check.equal(x:flip():flop():crop(3, 9, 1, 2):toTensor('byte', 'RGBA', 'DHW'),
      image.crop(image.hflip(image.vflip(rgba)), 1, 2, 4, 6))
   check.equal(kept:toTensor('byte', 'RGBA', 'DHW'), rgba)
end)

check.case('gamma and sharpening', function()
   local step = gm.Image(torch.FloatTensor{{{0.25, 0.25, 0.64, 0.64}}}, 'I', 'DHW')
   check.near(step:clone():gammaCorrection(2):toTensor('float', 'I', 'DHW'), {{{0.5, 0.5, 0.8, 0.8}}})
   local sharp = step:unsharpMask(1, 1, 1, 0):toTensor('float', 'I', 'DHW')
   check.near(sharp, {{{0.25, 0.1431, 0.7469, 0.64}}}, 1e-4)
end)

check.case('mistakes are named', function()
   check.fails(function() gm.Image():toTensor() end, 'empty')
   check.raises(function() gm.Image():fromString('text') end, 'not a PNG')
   check.raises(function() gm.Image(rgb, 'RGB', 'DHW'):size(2, 2, 'Soft') end, 'Soft', 'Lanczos')
   check.raises(function() gm.Image(rgb, 'RGB', 'DHW'):format('GIF'):toString() end, 'GIF')
end)
