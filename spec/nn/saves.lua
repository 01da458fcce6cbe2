local check = require 'check'

-- Returns what loading gives for an object of any class name, with the given fields and version. Classes that saved
-- a header first get one.
local function loaded(name, fields, version, header)
   local file = torch.MemoryFile('rw'):binary()
   local function writeText(text)
      file:writeInt(#text)
      file:writeString(text)
   end
   file:writeInt(4) -- an object
   file:writeInt(1000000) -- its index
   writeText('V ' .. (version or 1))
   writeText(name)
   if header then file:writeObject(header) end
   file:writeObject(fields)
   file:seek(1)
   return file:readObject()
end

local function buffers(fields)
   fields.output, fields.gradInput = torch.Tensor(), torch.Tensor()
   return fields
end

check.case('a model runs with no require', function()
   check.equal(package.loaded.nn, nil)
   local layer = loaded('nn.Linear', buffers{weight = torch.Tensor{{1, 2}}, bias = torch.Tensor{3}})
   check.equal({layer:forward(torch.ones(2)), layer:type(), nn.Linear ~= nil}, {{6}, 'torch.DoubleTensor', true})
end)

check.case('a model from the first years of Torch7 computes XOR', function()
   local file = io.open('../../shared/t7/ios_xor_model.t7')
   if not file then check.skip('../shared is absent') end
   file:close()
   local model = torch.load('../../shared/t7/ios_xor_model.t7')
   check.equal(model:forward(torch.FloatTensor{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}}):sign(), {{-1}, {1}, {1}, {-1}})
end)

check.case('fields that older saves lack get their defaults', function()
   local image = torch.range(1, 4):view(1, 2, 2)
   local function run(name, fields, input) return loaded(name, buffers(fields)):forward(input or image) end
   local function window(fields)
      fields.kW, fields.kH, fields.dW, fields.dH = 2, 2, 2, 2
      return fields
   end
   local function filter(fields)
      fields.nInputPlane, fields.nOutputPlane, fields.weight, fields.bias = 1, 1, torch.ones(1, 4), torch.zeros(1)
      return window(fields)
   end
   check.equal(run('nn.SpatialConvolution', filter{}), {{{10}}})
   check.equal(run('nn.SpatialConvolutionMM', filter{padding = 1}), image)
   check.equal(run('nn.SpatialMaxPooling', window{indices = torch.Tensor()}), {{{4}}})
   check.equal(run('nn.SpatialAveragePooling', window{divide = true}), {{{2.5}}})
   check.equal(run('nn.SpatialAveragePooling', window{}), {{{10}}})
   check.equal(run('nn.HardTanh', {}), {{{1, 1}, {1, 1}}})
   check.equal(run('nn.Dropout', {p = 0.25, train = false}), image * 0.75)
   check.equal(run('nn.Reshape', {size = torch.LongStorage{4}}, image[1]), {1, 2, 3, 4})
   check.near(run('nn.SpatialBatchNormalization',
      {running_mean = torch.ones(1), running_std = torch.Tensor{0.5}, eps = 0.1, train = false})[1], (image - 1) / 2)
   check.equal(loaded('nn.Tanh', {}):forward(torch.zeros(1)), {0})
end)

check.case('cudnn layers load as their twins', function()
   local relu = loaded('cudnn.ReLU', buffers{inplace = true, _type = 'torch.CudaTensor'})
   check.equal({torch.type(relu), relu:forward(torch.Tensor{-1, 1e-7})}, {'nn.ReLU', {0, 1e-7}})
   check.equal(loaded('cudnn.ClippedReLU', buffers{ceiling = 2}):forward(torch.Tensor{-1, 3}), {0, 2})
   local pooling = loaded('cudnn.SpatialAveragePooling', buffers{kW = 2, kH = 1, dW = 1, dH = 1, ceil_mode = false})
   check.equal(pooling:forward(torch.Tensor{{{1, 2}}}), {{{1.5}}})
   local grouped = loaded('cudnn.SpatialConvolution', buffers{nInputPlane = 2, nOutputPlane = 2, groups = 2,
      kW = 1, kH = 1, dW = 1, dH = 1, weight = torch.Tensor{2, 3}:view(2, 1, 1, 1)})
   check.equal(grouped:clone():forward(torch.Tensor{{{1}}, {{10}}}), {{{2}}, {{30}}})
   local temporal = loaded('cudnn.TemporalConvolution', buffers{inputFrameSize = 1, outputFrameSize = 1, kW = 1, kH = 2,
      dW = 1, dH = 1, weight = torch.Tensor{1, 10}:view(1, 1, 2, 1)})
   check.equal(temporal:forward(torch.Tensor{{1}, {2}}), {{21}})
end)

check.case('a wrapper for several GPUs loads as its module', function()
   local model = loaded('nn.DataParallelTable', buffers{modules = {nn.MulConstant(2)}, dimension = 1}, 3, {1, 2})
   check.equal({torch.type(model), model:forward(torch.ones(1))}, {'nn.Sequential', {2}})
end)

check.case('a layer that is not implemented loads, and says so when run', function()
   for _, name in ipairs{'nn.Unheard', 'cudnn.Unheard'} do
      local layer = loaded(name, buffers{weight = torch.ones(2), gradWeight = torch.ones(2)})
      local net = nn.Sequential():add(nn.Tanh()):add(layer):float():clone()
      net:evaluate()
      check.equal({torch.type(net:get(2)), net:getParameters()}, {name, {1, 1}, {1, 1}})
      check.fails(function() net:forward(torch.FloatTensor(1)) end,
         name .. ': this layer is not implemented', 'In 2 module')
      net:remove()
      check.equal(net:forward(torch.FloatTensor{0}), {0})
   end
end)

check.case('a file with something else in place of the fields is an error', function()
   check.raises(function() loaded('nn.Linear', 3) end, 'nn.Linear: the file holds a number')
end)

check.case('a missing container of any package can be walked, and its layers replaced', function()
   for _, name in ipairs{'nn.Missing', 'mylib.Missing', 'Missing'} do
      local inner = {nn.Dropout(), loaded('mylib.Gate', buffers{weight = torch.ones(2), gradWeight = torch.ones(2)})}
      local net = nn.Sequential():add(loaded(name, buffers{modules = inner})):float():clearState():clone()
      net:evaluate()
      net:zeroGradParameters()
      check.equal({net:findModules('nn.Dropout')[1].train, net:getParameters()}, {false, {1, 1}, {0, 0}})
      check.raises(function() net:forward(torch.FloatTensor(1)) end, name .. ': this layer is not implemented')
      net:replace(function(layer) return torch.type(layer) == 'mylib.Gate' and nn.Tanh() or layer end)
      check.equal({torch.type(net:get(1)), torch.type(net:get(1):get(2))}, {name, 'nn.Tanh'})
   end
   check.equal(loaded('mylib.Options', {rate = 1}).forward, nil)
end)
