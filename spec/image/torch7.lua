-- Results beside Torch7's. Each was recorded there with the function digest, for bytes, floats and doubles.
local check = require 'check'
local image = require 'image'

-- Returns levels with no pattern that a mistake could keep, from 0 to 1.
local function noise(...)
   local x, state = torch.DoubleTensor(...), 1
   return x:apply(function()
      state = state * 48271 % 2147483647
      return state % 256 / 255
   end)
end

local function digest(x)
   local weights = torch.DoubleTensor():range(1, x:nElement()):sin()
   return x:double():contiguous():view(-1):dot(weights) + x:size(x:dim())
end

local function on(x, name, ...)
   local args = {...}
   return function(as)
      local converted = {}
      for i, v in ipairs(args) do converted[i] = torch.isTensor(v) and v:type(as(x):type()) or v end
      return image[name](as(x), unpack(converted))
   end
end

local x, grey, flow = noise(3, 23, 31), noise(20, 17), noise(2, 14, 19):mul(12)
local binary, brush = noise(12, 13):gt(0.4):double(), torch.Tensor{{1, 1, 0}, {0, 1, 0}, {0, 0, 0}}

local types = {
   byte = function(levels) return (levels * 255):round():byte() end,
   float = function(levels) return levels:float() end,
   double = function(levels) return levels end,
}

local cases = {
   {'shrink', on(x, 'scale', 10, 7), byte = 136.1903, float = 10.4666, double = 10.4666},
   {'enlarge', on(x, 'scale', 50, 47), byte = -7127.3993, float = 21.6474, double = 21.6474},
   {'bicubic', on(x, 'scale', 44, 9, 'bicubic'), byte = 2074.4483, float = 52.0437, double = 52.0437},
   {'simple', on(grey, 'scale', 30, 11, 'simple'), byte = 615.0217, float = 32.2942, double = 32.2942},
   {'longer side', on(x, 'scale', 20), byte = -82.7306, float = 19.6076, double = 19.6076},
   {'shorter side', on(x, 'scale', '^30'), byte = 265.2549, float = 40.8914, double = 40.8914},
   {'fraction', on(x, 'scale', '*2/3', 'bicubic'), byte = 2277.2053, float = 28.7685, double = 28.7685},
   {'factor', on(grey, 'scale', '*1.5'), byte = 2588.5214, float = 35.0986, double = 35.0986},
   {'both sides', on(x, 'scale', '9x40'), byte = 119.1633, float = 9.3876, double = 9.3876},
   {'crop', on(x, 'crop', 2.5, 3, 12.2, 17), byte = 139.2809, float = 9.5109, double = 9.5109},
   {'crop centre', on(x, 'crop', 'c', 10, 8), byte = 282.4708, float = 11.0685, double = 11.0685},
   {'crop corner', on(grey, 'crop', 'bl', 5, 6), byte = 37.9937, float = 5.1294, double = 5.1294},
   {'translate', on(x, 'translate', 3, -2), byte = -2708.8525, float = 20.2555, double = 20.2555},
   {'hflip', on(x, 'hflip'), byte = -2769.9965, float = 20.0157, double = 20.0157},
   {'vflip', on(grey, 'vflip'), byte = 2879.0786, float = 28.2238, double = 28.2238},
   {'flip', on(x, 'flip', 1), byte = 4357.6886, float = 47.9674, double = 47.9674},
   {'rotate', on(x, 'rotate', 0.4), byte = -2970.3370, float = 19.2301, double = 19.2301},
   {'rotate bilinear', on(x, 'rotate', -2, 'bilinear'), byte = -1227.7697, float = 26.1026, double = 26.1026},
   {'polar', on(x, 'polar', 'simple', 'full'), byte = 972.7437, float = 34.6931, double = 34.6931},
   {'polar bilinear', on(x, 'polar', 'bilinear', 'valid'), byte = -342.2471, float = 29.5008, double = 29.5008},
   {'logpolar', on(x, 'logpolar', 'bilinear', 'full'), byte = 196.9913, float = 31.6129, double = 31.6129},
   {'warp simple', on(x, 'warp', flow, 'simple', false), byte = -2311.9767, float = 16.5324, double = 16.5324},
   {'warp', on(x, 'warp', flow), byte = 1660.2765, float = 20.5468, double = 20.5468},
   {'warp bicubic', on(grey, 'warp', flow, 'bicubic', true, 'pad', 1),
      byte = 615.5220, float = 17.9897, double = 17.9897},
   {'warp lanczos', on(grey, 'warp', flow, 'lanczos'), byte = 1114.3022, float = 22.0744, double = 22.0744},
   {'affine', on(x, 'affinetransform', torch.Tensor{{0.9, 0.2}, {-0.3, 1}}, 'bilinear', torch.Tensor{1.3, -2}),
      double = 12.9027},
   {'rgb2hsl', on(x, 'rgb2hsl'), byte = -345.1344, float = 29.4908, double = 29.4908},
   {'hsl2rgb', on(x, 'hsl2rgb'), byte = 4706.1907, float = 49.2948, double = 49.2948},
   {'rgb2hsv', on(x, 'rgb2hsv'), byte = -193.8223, float = 30.1006, double = 30.1006},
   {'hsv2rgb', on(x, 'hsv2rgb'), byte = 4897.9733, float = 50.1248, double = 50.1248},
   {'rgb2y', on(x, 'rgb2y'), byte = -1266.2502, float = 25.9375, double = 25.9375},
   {'rgb2yuv', on(x, 'rgb2yuv'), float = 25.0855, double = 25.0855},
   {'yuv2rgb', on(x, 'yuv2rgb'), float = 16.1863, double = 16.1863},
   {'rgb2lab', on(x, 'rgb2lab'), float = -3587.6680, double = -3587.6681},
   {'lab2rgb', on(x * 90 - 20, 'lab2rgb'), float = 19.1029, double = 19.1029},
   {'rgb2nrgb', on(x, 'rgb2nrgb'), float = 41.3621, double = 41.3621},
   {'convolve', on(x, 'convolve', noise(4, 5), 'same'), float = 103.5170, double = 103.5170},
   {'erode', on(binary, 'erode', brush), float = 14.7548, double = 14.7548},
   {'dilate', on(1 - binary, 'dilate', brush, 1), float = 10.6412, double = 10.6412},
   {'lcn', on(grey, 'lcn'), byte = 3.1767, float = 3.1767, double = 3.1767},
   {'y2jet', on((grey * 9 + 1):floor(), 'y2jet'), float = 22.2938, double = 22.2938},
   {'drawRect', on(x, 'drawRect', 2, 5, 20, 40, {lineWidth = 2, color = {1, 100, 200}}),
      byte = 3407.7918, float = 44.2423, double = 44.2423},
   {'drawText', on(x, 'drawText', 'Wick 7!', 2, 3, {bg = {9, 8, 7}}),
      byte = 2561.6717, float = 40.9242, double = 40.9242},
   {'grid', on(noise(5, 3, 4, 6), 'toDisplayTensor', 3, 2, true), byte = 28.5269, float = 28.5269, double = 28.5269},
   {'grid of planes', on(noise(4, 5, 6), 'toDisplayTensor', 1, 3, false, 0.2, 0.7),
      byte = 21.5108, float = 23.3163, double = 23.3163},
   {'pyramid', function(as) return image.gaussianpyramid(as(x), {1, 0.5, 0.3})[3] end, float = 8.9411, double = 8.9411},
   {'minmax', function(as) return image.minmax{tensor = as(x - 0.2), symm = true} end,
      float = 40.3033, double = 40.3033},
   {'gaussian', function() return image.gaussian{width = 6, height = 4, sigma_horz = 0.3, mean_vert = 0.2} end,
      double = 5.6075},
   {'gaussian1D', function() return image.gaussian1D(7, 0.1, 2, true) end, double = 6.4069},
   {'laplacian', function() return image.laplacian(6, 0.2) end, double = 7.0359},
   {'colormap', function() return image.colormap(30) end, double = 3.8037},
   {'jetColormap', function() return image.jetColormap(17) end, double = 2.7885},
}

for _, case in ipairs(cases) do
   check.case(case[1], function()
      for name, as in pairs(types) do
         if case[name] then check.near(digest(case[2](as)), case[name], 5e-4, name) end
      end
   end)
end
