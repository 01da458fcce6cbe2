-- Kernels, and the filters that are convolutions.
local image = ...
local dok = require 'dok'

local function number(name, default, help)
   return {arg = name, type = 'number', help = help, [type(default) == 'string' and 'defaulta' or 'default'] = default}
end

local amplitude = number('amplitude', 1, 'the value at the peak')
local normalize = {arg = 'normalize', type = 'boolean', default = false, help = 'makes the sum 1'}
local result = {arg = 'tensor', type = 'torch.Tensor', help = 'holds the result, and gives its size'}

local function options2D(args, name, sigma)
   return (dok.unpack(args, name, 'returns a kernel', number('size', 3, 'the side'),
      number('sigma', sigma, 'the deviation, as a part of the side'), amplitude, normalize,
      number('width', 'size', 'the width'), number('height', 'size', 'the height'),
      number('sigma_horz', 'sigma', 'sigma across'), number('sigma_vert', 'sigma', 'sigma down'),
      number('mean_horz', 0.5, 'the peak, as a part of the width'),
      number('mean_vert', 0.5, 'the peak, as a part of the height'), result))
end

-- Returns, for each of count places, half its squared distance from a peak in deviations.
local function spread(count, side, mean, sigma)
   return torch.DoubleTensor():range(1, count):add(-(mean * side + 0.5)):div(sigma * side):pow(2):div(2)
end

local function bell(size, mean, sigma) return spread(size, size, mean, sigma):neg():exp() end

local function finish(values, options)
   values:mul(options.amplitude)
   if options.normalize then values:div(values:sum()) end
   if torch.type(options.tensor) == 'torch.ByteTensor' then values:round():clamp(0, 255) end
   return options.tensor and options.tensor:copy(values) or values:type(torch.getdefaulttensortype())
end

--- Returns a Gaussian kernel. Takes, in order or as a table of names: size = 3, sigma = 0.25 (as a part of the size),
--- amplitude = 1, normalize = false, width, height, sigma_horz, sigma_vert, mean_horz = 0.5, mean_vert = 0.5, tensor.
function image.gaussian(...)
   local o = options2D({...}, 'image.gaussian', 0.25)
   if o.tensor and o.tensor:dim() ~= 2 then error('image.gaussian: expecting 2D tensor', 2) end
   local height, width = o.tensor and o.tensor:size(1) or o.height, o.tensor and o.tensor:size(2) or o.width
   local down = bell(math.floor(height), o.mean_vert, o.sigma_vert)
   return finish(torch.ger(down, bell(math.floor(width), o.mean_horz, o.sigma_horz)), o)
end

--- Returns a Gaussian vector. Takes, in order or as a table of names: size = 3, sigma = 0.25, amplitude = 1,
--- normalize = false, mean = 0.5, tensor.
function image.gaussian1D(...)
   local o = dok.unpack({...}, 'image.gaussian1D', 'returns a kernel', number('size', 3, 'the length'),
      number('sigma', 0.25, 'the deviation, as a part of the length'), amplitude, normalize,
      number('mean', 0.5, 'the peak, as a part of the length'), result)
   if o.tensor and o.tensor:dim() ~= 1 then error('image.gaussian1D: expecting 1D tensor', 2) end
   return finish(bell(o.tensor and o.tensor:size(1) or o.size, o.mean, o.sigma), o)
end

--- Returns a Laplacian of Gaussian kernel. Takes the arguments of gaussian, with sigma = 0.1. As in Torch7, the
--- horizontal mean and sigma act down the columns, and the vertical ones along the rows.
function image.laplacian(...)
   local o = options2D({...}, 'image.laplacian', 0.1)
   local down = spread(o.height, o.width, o.mean_horz, o.sigma_horz):view(-1, 1):expand(o.height, o.width)
   local sum = down + spread(o.width, o.height, o.mean_vert, o.sigma_vert):view(1, -1):expandAs(down)
   return finish((1 - sum):cmul(sum:neg():exp()), o)
end

local function convolve(into, x, kernel, mode)
   if not torch.isTensor(x) or not torch.isTensor(kernel) then
      error('image.convolve: a picture and a kernel are expected', 3)
   elseif mode and mode ~= 'valid' and mode ~= 'full' and mode ~= 'same' then
      error('image.convolve: mode has to be one of: full | valid | same', 3)
   end
   kernel = kernel:typeAs(x)
   if kernel:dim() == 2 and x:dim() == 3 then kernel = kernel:repeatTensor(x:size(1), 1, 1) end
   local y = torch.conv2(into or x.new(), x, kernel, (mode == 'full' or mode == 'same') and 'F' or 'V')
   if mode ~= 'same' then return y end
   for back = 0, 1 do
      y = y:narrow(y:dim() - back, math.ceil(kernel:size(kernel:dim() - back) / 2), x:size(x:dim() - back))
   end
   return y
end

--- Takes ([r,] x, kernel [, mode]). Convolves each channel with a kernel. The mode is 'valid', 'full' or 'same'.
function image.convolve(...)
   if torch.isTensor((select(3, ...))) then return (convolve(...)) end
   return (convolve(nil, ...))
end

--- Takes ([list,] x, scales). Returns a list of x at each scale, each sampled from a blur of the one before.
function image.gaussianpyramid(...)
   local levels, x, scales = ...
   if not scales then levels, x, scales = {}, ... end
   if not torch.isTensor(x) or x:dim() ~= 2 and x:dim() ~= 3 then
      error('image.gaussianpyramid: src image must be 2D or 3D', 2)
   end
   local blur, source = image.gaussian{normalize = true}, x
   for i, scale in ipairs(scales) do
      if i > 1 and torch.type(x) == 'torch.ByteTensor' then
         source = image.convolve(levels[i - 1]:float(), blur, 'same'):round():byte()
      elseif i > 1 then
         source = image.convolve(levels[i - 1], blur, 'same')
      end
      local size = x:size()
      for d = x:dim() - 1, x:dim() do size[d] = math.max(size[d] * scale, 1) end
      levels[i] = image.scale((levels[i] or x.new()):resize(size), source, 'simple')
   end
   return levels
end

--- Normalizes the local contrast of a grey picture under a kernel, by default a Gaussian of 9 x 9. The result is a
--- DoubleTensor without the border that the kernel does not fit in.
function image.lcn(x, kernel)
   if x:dim() == 3 and x:size(1) == 1 then x = x[1] end
   if x:dim() ~= 2 then error('image.lcn: grayscale image expected', 2) end
   kernel = (kernel or image.gaussian{size = 9, sigma = 1.591 / 9, normalize = true}):double()
   x = torch.DoubleTensor(x:size()):copy(x)
   local deviation = x:std()
   x:add(-x:mean()):div(deviation)
   local mean = torch.conv2(x, kernel)
   local contrast = torch.conv2(torch.cmul(x, x), kernel):addcmul(-1, mean, mean):cmax(1):sqrt()
   for d = 1, 2 do x = x:narrow(d, math.floor(kernel:size(d) / 2) + 1, mean:size(d)) end
   return mean:neg():add(x):cdiv(contrast)
end

-- Filters x, on a surround of one value, and returns the sums and that of the kernel.
local function sums(name, filter, x, kernel, surround)
   kernel = kernel or torch.ones(3, 3)
   if not torch.isTensor(x) or x:dim() ~= 2 then error(name .. ': a picture of height x width is expected', 3) end
   if kernel:dim() ~= 2 or kernel:nElement() % 2 == 0 then error(name .. ': a kernel has two odd sides', 3) end
   -- Bytes would overflow under a large kernel.
   kernel = torch.type(x) == 'torch.DoubleTensor' and kernel:double() or kernel:float()
   local padded = kernel.new(x:size(1) + kernel:size(1) - 1, x:size(2) + kernel:size(2) - 1):fill(surround)
   padded:narrow(1, (kernel:size(1) + 1) / 2, x:size(1)):narrow(2, (kernel:size(2) + 1) / 2, x:size(2)):copy(x)
   return filter(padded, kernel), kernel:sum()
end

--- Erodes a picture of zeros and ones by a kernel of them, by default 3 x 3. Beyond the edge is padding, by default 1.
function image.erode(x, kernel, padding)
   local covered, all = sums('image.erode', torch.conv2, x, kernel, padding or 1)
   return covered:eq(all):typeAs(x)
end

--- Dilates a picture of zeros and ones by a kernel of them, by default 3 x 3. Beyond the edge is padding, by default 0.
function image.dilate(x, kernel, padding)
   return sums('image.dilate', torch.xcorr2, x, kernel, padding or 0):gt(0):typeAs(x)
end
