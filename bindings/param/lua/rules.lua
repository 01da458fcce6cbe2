-- What each layer of nn becomes in ncnn.
--
-- A rule gets the module, its input and a tracer (trace.lua), and runs just after the module did. An input is a value,
-- or a table of them where the module got a table of tensors. A value has a blob, the shape of one sample, and the
-- dims of the tensor. A rule returns a blob, and its shape if that is not the shape of a sample of the module's output.
local rules = {}

local OPERATIONS = {add = 0, sub = 1, mul = 2, div = 3, max = 4, min = 5, pow = 6}
local FUNCTIONS = {abs = 0, neg = 1, square = 4, sqrt = 5, exp = 7, log = 8}
local REDUCTIONS = {sum = 0, asum = 1, sumsq = 2, mean = 3, max = 4, min = 5, logsumexp = 10}
local UNSET = -233

local function binary(t, operation, a, b)
   if type(b) ~= 'number' then return t:emit('BinaryOp', {a, b}, {op_type = OPERATIONS[operation]}) end
   return t:emit('BinaryOp', {a}, {op_type = OPERATIONS[operation], with_scalar = 1, b = b})
end

local function scaled(t, blob, factor) return factor == 1 and blob or binary(t, 'mul', blob, factor) end

local function unary(t, name, blob) return t:emit('UnaryOp', {blob}, {op_type = FUNCTIONS[name]}) end

local function reduce(t, name, blob, axis, keep)
   return t:emit('Reduction', {blob},
      {operation = REDUCTIONS[name], reduce_all = 0, axes = {axis}, keepdims = keep and 1 or 0, fixbug0 = 1})
end

local function define(names, rule)
   for name in names:gmatch('%S+') do rules[name:find('.', 1, true) and name or 'nn.' .. name] = rule end
end

-- Returns the Torch dimension that a layer's setting means: it may count from the end, or leave out the batch.
local function dimension(x, d, sampleDims)
   if d < 0 then return x.dims + 1 + d end
   return sampleDims and x.dims == sampleDims + 1 and d + 1 or d
end

local function image(t, x)
   if #x.shape ~= 3 then t:refuse('its input is not one image for each sample') end
   return x.blob
end

-- These only rearrange tables, run the modules in them, or give the same memory other sizes. The tracer sees through.
define([[Identity Contiguous View Reshape Squeeze Unsqueeze Collapse SelectTable NarrowTable FlattenTable ZipTable
   ZipTableOneToMany Sequential ConcatTable ParallelTable gModule Decorator Inception SpatialLPPooling Maxout
   DataParallelTable GPU DontCast Profile Serial nngraph.JustElement nngraph.JustTable]], 'transparent')

define([[Copy Convert GradientReversal L1Penalty ZeroGrad TotalVariation w2nn.GradWeight w2nn.Print]],
   function(_, x) return x.blob, x.shape end)

-- Functions of each element

for name, layer in pairs{Tanh = 'TanH', Sigmoid = 'Sigmoid', Abs = 'AbsVal'} do
   define(name, function(_, x, t) return t:emit(layer, {x.blob}) end)
end
for _, name in ipairs{'Exp', 'Log', 'Sqrt', 'Square'} do
   define(name, function(_, x, t) return unary(t, name:lower(), x.blob) end)
end

local function clip(t, blob, low, high) return t:emit('Clip', {blob}, {min = low, max = high}) end
local function leaky(t, blob, slope) return t:emit('ReLU', {blob}, {slope = slope}) end
local function above(t, blob, threshold) return t:emit('Threshold', {blob}, {threshold = threshold}) end

define('Threshold ReLU', function(m, x, t)
   local threshold, value = m.threshold or 0, m.val or 0
   if threshold == 0 and value == 0 then return leaky(t, x.blob) end
   local kept = binary(t, 'mul', binary(t, 'sub', x.blob, value), above(t, x.blob, threshold))
   return value == 0 and kept or binary(t, 'add', kept, value)
end)
define('HardTanh', function(m, x, t) return clip(t, x.blob, m.min_val or -1, m.max_val or 1) end)
define('ReLU6', function(_, x, t) return clip(t, x.blob, 0, 6) end)
define('w2nn.InplaceClip01', function(_, x, t) return clip(t, x.blob, 0, 1) end)
define('LeakyReLU w2nn.LeakyReLU', function(m, x, t) return leaky(t, x.blob, m.negval or m.negative_scale) end)
define('RReLU', function(m, x, t) return leaky(t, x.blob, (m.lower + m.upper) / 2) end)
define('ELU', function(m, x, t) return t:emit('ELU', {x.blob}, {alpha = m.alpha or 1}) end)
define('Power', function(m, x, t) return binary(t, 'pow', x.blob, m.pow) end)
define('MulConstant', function(m, x, t) return scaled(t, x.blob, m.constant_scalar) end)
define('WhiteNoise', function(m, x, t) return binary(t, 'add', x.blob, m.mean) end)
define('TanhShrink', function(_, x, t) return binary(t, 'sub', x.blob, t:emit('TanH', {x.blob})) end)
define('SoftSign', function(_, x, t)
   return binary(t, 'div', x.blob, binary(t, 'add', unary(t, 'abs', x.blob), 1))
end)
define('SoftShrink', function(m, x, t) return binary(t, 'sub', x.blob, clip(t, x.blob, -m.lambda, m.lambda)) end)
define('HardShrink', function(m, x, t)
   return binary(t, 'mul', x.blob, above(t, unary(t, 'abs', x.blob), m.lambda))
end)
-- ncnn's BNLL is its Softplus without the overflow.
define('SoftPlus', function(m, x, t)
   return scaled(t, t:emit('BNLL', {scaled(t, x.blob, m.beta or 1)}), 1 / (m.beta or 1))
end)
define('LogSigmoid', function(_, x, t) return unary(t, 'neg', t:emit('BNLL', {unary(t, 'neg', x.blob)})) end)
define('PReLU', function(m, x, t)
   return t:emit('PReLU', {x.blob}, {num_slope = m.weight:nElement()}, {m.weight})
end)
define('Dropout SpatialDropout VolumetricDropout', function(m, x, t)
   if m.stochastic_inference then t:refuse('it stays random in evaluation', true) end
   return scaled(t, x.blob, m.v2 and 1 or 1 - m.p)
end)

-- Combines x with a tensor that covers each sample, or that repeats along its dimensions of size 1.
local function withTensor(t, operation, x, tensor)
   if tensor:nElement() == 1 then return binary(t, operation, x.blob, tensor:sum()) end
   local shape = x.shape
   if tensor:nElement() ~= torch.LongTensor(shape):prod() then
      shape = tensor:size():totable()
      while #shape > #x.shape and shape[1] == 1 do table.remove(shape, 1) end
      while #shape < #x.shape do table.insert(shape, 1, 1) end
      if #shape > #x.shape then t:refuse('its weights differ from one sample of a batch to the next') end
   end
   return binary(t, operation, x.blob, t:emit('MemoryData', {}, t.extent(shape), {tensor}))
end

define('Add CAdd', function(m, x, t) return withTensor(t, 'add', x, m.bias) end)
define('Mul CMul', function(m, x, t) return withTensor(t, 'mul', x, m.weight) end)
define('AddConstant', function(m, x, t)
   local constant = m.constant_scalar
   return withTensor(t, 'add', x, torch.isTensor(constant) and constant or torch.FloatTensor{constant})
end)

-- Tables of tensors. They pair elements in order, whatever their shapes.

for names, operation in pairs{
   ['CAddTable w2nn.ShakeShakeTable'] = 'add', CSubTable = 'sub', CMulTable = 'mul', CDivTable = 'div',
   CMaxTable = 'max', CMinTable = 'min',
} do
   define(names, function(_, list, t)
      local blob = list[1].blob
      for i = 2, #list do blob = binary(t, operation, blob, t:reshaped(list[i], list[1].shape)) end
      return blob
   end)
end
define('w2nn.ScaleTable', function(_, pair, t) return binary(t, 'mul', pair[1].blob, pair[2].blob) end)
define('w2nn.AuxiliaryLossTable', function(m, list) return list[m.i].blob, list[m.i].shape end)
define('DotProduct', function(_, pair, t)
   return reduce(t, 'sum', binary(t, 'mul', pair[1].blob, pair[2].blob), t:axis(pair[1].dims))
end)

local function join(t, list, axis)
   local blobs = {}
   for i, x in ipairs(list) do blobs[i] = x.blob end
   return blobs[2] and t:emit('Concat', blobs, {axis = axis}) or blobs[1]
end

define('JoinTable', function(m, list, t)
   return join(t, list, t:axis(dimension(list[1], m.dimension, m.nInputDims)))
end)

-- Parts and margins

-- Drops some elements from each end of an axis. Counting from the far end suits inputs of other sizes too.
local function crop(t, blob, axis, before, after)
   if before == 0 and after == 0 then return blob end
   return t:emit('Crop', {blob}, {axes = {axis}, starts = {before}, ends = {after == 0 and UNSET or -after}})
end

local function part(t, x, axis, first, length)
   local shape = {unpack(x.shape)}
   shape[axis + 1] = length
   -- An end of exactly -233 would mean none, so this one counts from the start.
   return t:emit('Crop', {x.blob}, {axes = {axis}, starts = {first - 1}, ends = {first - 1 + length}}), shape
end

local SIDES = {{'left', 'right'}, {'top', 'bottom'}, {'front', 'behind'}}

-- margins has a pair for each axis, from the last. A negative one crops.
local function pad(t, x, margins, kind, value)
   local blob, params, grows = x.blob, {pad_type = kind, value = value}, false
   for i, pair in pairs(margins) do
      for side, count in ipairs(pair) do
         if count > 0 and not SIDES[i] then t:refuse('ncnn does not pad the first of four dimensions', true) end
         if count > 0 then params[SIDES[i][side]], grows = count, true end
      end
   end
   if grows then blob = t:emit('Padding', {blob}, params) end
   for i = 1, #x.shape do
      if margins[i] then
         blob = crop(t, blob, #x.shape - i, math.max(-margins[i][1], 0), math.max(-margins[i][2], 0))
      end
   end
   return blob
end

for name, kind in pairs{SpatialZeroPadding = 0, SpatialReplicationPadding = 1, SpatialReflectionPadding = 2} do
   define(name, function(m, x, t) return pad(t, x, {{m.pad_l, m.pad_r}, {m.pad_t, m.pad_b}}, kind) end)
end
define('ShaveImage', function(m, x, t) return pad(t, x, {{-m.size, -m.size}, {-m.size, -m.size}}) end)
define('Padding', function(m, x, t)
   if (m.index or 1) ~= 1 then t:refuse('it pads in the middle', true) end
   local axis = t:axis(m.nInputDim and x.dims ~= m.nInputDim and m.dim + 1 or m.dim)
   return pad(t, x, {[#x.shape - axis] = {math.max(-m.pad, 0), math.max(m.pad, 0)}}, 0, m.value)
end)
define('Narrow', function(m, x, t)
   local axis = t:axis(dimension(x, m.dimension))
   return part(t, x, axis, math.max(m.index, 1), t.shape[axis + 1])
end)
define('Select', function(m, x, t)
   local axis = t:axis(dimension(x, m.dimension))
   return part(t, x, axis, m.index < 0 and x.shape[axis + 1] + 1 + m.index or m.index, 1)
end)
define('SplitTable', function(m, x, t)
   local axis, parts = t:axis(dimension(x, m.dimension, m.nInputDims)), {}
   for i = 1, x.shape[axis + 1] do parts[i] = {part(t, x, axis, i, 1)} end
   return parts
end)
define('GatedLinearUnit', function(m, x, t)
   local axis = t:axis(dimension(x, m.dim or -1))
   local half = x.shape[axis + 1] / 2
   return binary(t, 'mul', part(t, x, axis, 1, half), t:emit('Sigmoid', {(part(t, x, axis, half + 1, half))}))
end)
define('Transpose', function(m, x, t)
   local order, leading = {0, 1, 2, 3}, x.dims - (m.numInputDims or x.dims)
   for _, pair in ipairs(m.permutations) do
      local a, b = t:axis(leading + pair[1]) + 1, t:axis(leading + pair[2]) + 1
      order[a], order[b] = order[b], order[a]
   end
   -- ncnn numbers the orders of the axes as a dictionary would.
   local number = 0
   for i = 1, #x.shape do
      number = number * (#x.shape - i + 1)
      for j = i + 1, #x.shape do number = number + (order[j] < order[i] and 1 or 0) end
   end
   return t:emit('Permute', {x.blob}, {order_type = number})
end)
define('Replicate', function(m, x, t)
   local axis, shape = t:axis((m.dim or 1) + (x.dims > (m.ndim or x.dims) and 1 or 0)), {unpack(t.shape)}
   shape[axis + 1] = 1
   return t:emit('Tile', {t:reshaped(x, shape)}, {axis = axis, tiles = m.nfeatures})
end)

-- The rules of these containers get the outputs of their modules.
local function joining(rule) return function(m, _, t) return rule(m, t:outputsOf(m.modules), t) end end

define('Concat', joining(function(m, list, t) return join(t, list, t:axis(dimension(list[1], m.dimension))) end))
define('DepthConcat', joining(function(m, list, t)
   local axis, centred = t:axis(m.dimension), {}
   for i, x in ipairs(list) do
      local margins = {}
      for d, size in ipairs(x.shape) do
         local spare = d == axis + 1 and 0 or t.shape[d] - size
         margins[#x.shape + 1 - d] = {math.floor(spare / 2), math.ceil(spare / 2)}
      end
      centred[i] = {blob = pad(t, x, margins, 0)}
   end
   return join(t, centred, axis)
end))

-- Reductions and normalizations

for name, reduction in pairs{Sum = 'sum', Mean = 'mean', Max = 'max', Min = 'min'} do
   define(name, function(m, x, t)
      local axis = t:axis(dimension(x, m.dimension or 1, m.nInputDims))
      return reduce(t, m.sizeAverage and 'mean' or reduction, x.blob, axis, #t.shape == #x.shape)
   end)
end

local function softMax(t, blob, axis) return t:emit('Softmax', {blob}, {axis = axis, fixbug0 = 1}) end

-- Vectors and images have their classes first, and batches of them second.
local function classes(t, x) return t:axis(x.dims % 2 == 1 and 1 or 2) end

define('SoftMax SpatialSoftMax', function(_, x, t) return softMax(t, x.blob, classes(t, x)) end)
define('SoftMin', function(_, x, t) return softMax(t, unary(t, 'neg', x.blob), classes(t, x)) end)

-- The logarithm of a Softmax would be infinite wherever that underflows.
local function logSoftMax(t, blob, axis)
   local shifted = binary(t, 'sub', blob, reduce(t, 'max', blob, axis, true))
   return binary(t, 'sub', shifted, reduce(t, 'logsumexp', shifted, axis, true))
end

define('LogSoftMax SpatialLogSoftMax', function(_, x, t) return logSoftMax(t, x.blob, classes(t, x)) end)
-- These two take all the elements of a sample for its classes.
for name, scores in pairs{['cudnn.SoftMax'] = softMax, ['cudnn.LogSoftMax'] = logSoftMax} do
   define(name, function(_, x, t)
      local shape = {torch.LongTensor(x.shape):prod()}
      classes(t, x)
      return scores(t, t:reshaped(x, shape), 0), shape
   end)
end
define('Normalize', function(m, x, t)
   local axis, eps = t:axis(x.dims), m.eps or 1e-10
   local sizes = m.p == 2 and x.blob or unary(t, 'abs', x.blob)
   if m.p == math.huge then
      return binary(t, 'div', x.blob, binary(t, 'add', reduce(t, 'max', sizes, axis, true), eps))
   end
   local total = m.p == 2 and reduce(t, 'sumsq', sizes, axis, true)
      or reduce(t, 'sum', binary(t, 'pow', sizes, m.p), axis, true)
   return binary(t, 'div', x.blob, binary(t, 'pow', binary(t, 'add', total, eps), 1 / m.p))
end)
define('BatchNormalization SpatialBatchNormalization VolumetricBatchNormalization', function(m, x, t)
   local n = m.running_mean:nElement()
   if x.shape[1] ~= n then t:refuse('its input is not one sample after another') end
   local weights = {m.weight or torch.FloatTensor(n):fill(1), m.running_mean, m.running_var,
      m.bias or torch.FloatTensor(n):zero()}
   return t:emit('BatchNorm', {x.blob}, {channels = n, eps = m.eps}, weights), x.shape
end)
define('InstanceNormalization', function(m, x, t)
   return t:emit('InstanceNorm', {image(t, x)}, {channels = x.shape[1], eps = m.eps}, {m.weight, m.bias})
end)
define('SpatialCrossMapLRN', function(m, x, t)
   if m.size % 2 == 0 then t:refuse('its size is even', true) end
   return t:emit('LRN', {image(t, x)}, {local_size = m.size, alpha = m.alpha, beta = m.beta, bias = m.k})
end)

-- Layers with filters

define('Linear', function(m, x, t)
   t:axis(x.dims)
   local params = {num_output = m.weight:size(1), bias_term = m.bias and 1 or 0, weight_data_size = m.weight:nElement()}
   return t:emit('InnerProduct', {x.blob}, params, {m.weight, m.bias})
end)

local function filters(m)
   local groups = m.groups or 1
   return groups > 1 and 'DepthWise' or '', {
      num_output = m.nOutputPlane, group = groups > 1 and groups or nil,
      kernel_w = m.kW, kernel_h = m.kH, stride_w = m.dW, stride_h = m.dH,
      dilation_w = m.dilationW, dilation_h = m.dilationH,
      pad_left = m.padW or m.padding or 0, pad_top = m.padH or m.padding or 0,
      bias_term = m.bias and 1 or 0, weight_data_size = m.weight:nElement(),
   }
end

define([[SpatialConvolution SpatialConvolutionMM SpatialDilatedConvolution
   w2nn.RandomBinaryConvolution w2nn.EdgeFilter]], function(m, x, t)
   local suffix, params = filters(m)
   return t:emit('Convolution' .. suffix, {image(t, x)}, params, {m.weight, m.bias})
end)
define('SpatialFullConvolution', function(m, x, t)
   if not x.blob then t:refuse('it takes the size of its output from a second input', true) end
   local suffix, params = filters(m)
   params.output_pad_right, params.output_pad_bottom = m.adjW or 0, m.adjH or 0
   local groups = m.groups or 1
   local weight = m.weight:contiguous():view(groups, m.nInputPlane / groups, m.nOutputPlane / groups, -1)
   return t:emit('Deconvolution' .. suffix, {image(t, x)}, params, {weight:transpose(2, 3):contiguous(), m.bias})
end)
-- A sequence is an image of one channel, whose rows a filter covers whole.
define('TemporalConvolution', function(m, x, t)
   if #x.shape ~= 2 then t:refuse('its input is not one sequence for each sample') end
   local shape = {m.outputFrameSize, t.shape[1], 1}
   local filtered = t:emit('Convolution', {t:reshaped(x, {1, unpack(x.shape)})}, {
      num_output = shape[1], kernel_w = x.shape[2], kernel_h = m.kW, stride_w = 1, stride_h = m.dW,
      bias_term = m.bias and 1 or 0, weight_data_size = m.weight:nElement(),
   }, {m.weight, m.bias})
   return t:emit('Permute', {t:reshaped({blob = filtered, shape = shape}, {shape[1], shape[2]})}, {order_type = 1})
end)

-- Pooling and enlarging

local MAX, MEAN = 0, 1

-- ncnn's own way of rounding up keeps a last window that starts in the padding, where Torch7 drops it.
local function pool(t, m, blob, shape, params, padH, padW)
   local spareH, spareW = shape[2] + 2 * padH - m.kH, shape[3] + 2 * padW - m.kW
   params.kernel_w, params.kernel_h, params.stride_w, params.stride_h = m.kW, m.kH, m.dW, m.dH
   params.pad_left, params.pad_top, params.pad_mode = padW, padH, 1
   if m.ceil_mode and math.ceil(spareH / m.dH) + 1 == t.shape[2] and math.ceil(spareW / m.dW) + 1 == t.shape[3] then
      params.pad_mode = 0
   elseif m.ceil_mode then
      params.pad_bottom = padH + math.max((t.shape[2] - 1) * m.dH - spareH, 0)
      params.pad_right = padW + math.max((t.shape[3] - 1) * m.dW - spareW, 0)
   end
   return t:emit('Pooling', {blob}, params)
end

define('SpatialMaxPooling SpatialDilatedMaxPooling', function(m, x, t)
   if (m.dilationW or 1) ~= 1 or (m.dilationH or 1) ~= 1 then t:refuse('its windows are dilated', true) end
   return pool(t, m, image(t, x), x.shape, {pooling_type = MAX}, m.padH or 0, m.padW or 0)
end)
define('SpatialAveragePooling', function(m, x, t)
   local blob, shape, padH, padW = image(t, x), x.shape, m.padH or 0, m.padW or 0
   local counted = m.count_include_pad ~= false and padH + padW > 0
   if counted and m.ceil_mode then
      -- Torch7 counts the padding, but not the part of a last window that lies beyond it.
      blob, shape = pad(t, x, {{padW, padW}, {padH, padH}}, 0), {shape[1], shape[2] + 2 * padH, shape[3] + 2 * padW}
      padH, padW, counted = 0, 0, false
   end
   blob = pool(t, m, blob, shape, {pooling_type = MEAN, avgpool_count_include_pad = counted and 1 or 0}, padH, padW)
   return scaled(t, blob, m.divide and 1 or m.kW * m.kH)
end)
for name, kind in pairs{SpatialAdaptiveMaxPooling = MAX, SpatialAdaptiveAveragePooling = MEAN} do
   define(name, function(m, x, t)
      if m.W * m.H == 1 then
         return t:emit('Pooling', {image(t, x)}, {pooling_type = kind, global_pooling = 1}), {x.shape[1]}
      end
      return t:emit('Pooling', {image(t, x)}, {pooling_type = kind, adaptive_pooling = 1, out_w = m.W, out_h = m.H})
   end)
end
define('TemporalMaxPooling', function(m, x, t)
   if #x.shape ~= 2 then t:refuse('its input is not one sequence for each sample') end
   local params = {pooling_type = MAX, kernel_w = 1, kernel_h = m.kW, stride_w = 1, stride_h = m.dW, pad_mode = 1}
   return t:emit('Pooling', {t:reshaped(x, {1, unpack(x.shape)})}, params), {1, unpack(t.shape)}
end)

local function enlarge(t, m, x, smooth)
   local params = {resize_type = smooth and 2 or 1, align_corner = smooth and 1 or nil}
   if m.scale_factor then
      params.height_scale, params.width_scale = m.scale_factor, m.scale_factor
   else
      params.output_height, params.output_width = t.shape[2], t.shape[3]
   end
   return t:emit('Interp', {image(t, x)}, params)
end

define('SpatialUpSamplingNearest', function(m, x, t) return enlarge(t, m, x, false) end)
define('SpatialUpSamplingBilinear', function(m, x, t) return enlarge(t, m, x, true) end)
define('UpSampling', function(m, x, t) return enlarge(t, m, x, m.mode ~= 'nearest') end)
define('PixelShuffle', function(m, x, t)
   return t:emit('PixelShuffle', {image(t, x)}, {upscale_factor = m.upscaleFactor})
end)

return rules
