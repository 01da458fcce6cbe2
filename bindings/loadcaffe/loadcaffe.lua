-- Picks an nn layer for each of a Caffe model's.
local loadcaffe = ...
local Reader = loadcaffe.Reader
loadcaffe.Reader = nil

-- Holds the place of a layer that has no twin. The layers before it can be used, and nothing after it gives a result.
local Unconverted, Module = torch.class('loadcaffe.Unconverted', 'nn.Module', loadcaffe)

function Unconverted:__init(problem)
   Module.__init(self)
   self.problem = problem
end

function Unconverted:updateOutput()
   error('loadcaffe: ' .. self.problem, 0)
end
Unconverted.updateGradInput = Unconverted.updateOutput

-- Prints a line in which no name from a file can command the terminal.
local function say(format, ...)
   print((format:format(...):gsub('%c', '?'):gsub('\194[\128-\159]', '?')))
end

-- The settings of the reader's layer, in one group such as 'pooling_param'.
local Settings = {}
Settings.__index = Settings

function Settings:word(name, i)
   return (self.reader:field(self.group .. '.' .. name, i or 1))
end

function Settings:number(name, default, i)
   local word = self:word(name, i)
   if not word then return default end
   return tonumber((word:gsub('f$', ''))) or error(('loadcaffe: %s has a %s of %q'):format(self.title, name, word), 0)
end

function Settings:flag(name, default)
   local word = self:word(name)
   if not word then return default end
   return word:find('^[tT1]') ~= nil
end

-- Returns a width and a height, given as stem_w and stem_h, or in the field whole as one number or as two.
function Settings:sides(stem, whole, default)
   local height = self:number(whole, default)
   return self:number(stem .. '_w', self:number(whole, height, 2)), self:number(stem .. '_h', height)
end

local function settingsOf(layer, group)
   return setmetatable({reader = layer.reader, title = layer.title, group = group}, Settings)
end

-- Returns a layer's weights, and its bias if it has one.
local function blobsOf(layer, settings)
   local weight, bias = layer.reader:blob(1), layer.reader:blob(2)
   if not weight or weight:dim() < 2 or not bias and settings:flag('bias_term', true) then
      error(('loadcaffe: the weights of %s are missing'):format(layer.title), 0)
   end
   return weight, bias and bias:view(-1)
end

local function demand(holds, layer, weight)
   if not holds then
      error(('loadcaffe: the weights of %s, of the sizes %s, do not suit its settings or its bias'):format(
         layer.title, table.concat(weight:size():totable(), 'x')), 0)
   end
end

local function filled(module, weight, bias)
   module.weight:copy(weight)
   if not bias then return module:noBias() end
   module.bias:copy(bias)
   return module
end

local function flatten(model)
   local view = nn.View(-1):setNumInputDims(3)
   view.name, model.owesView = 'torch_view', false
   model.net:add(view)
end

-- Each of these takes a layer and the model so far. It returns a module, or nil and why there is none.
local converters = {}

function converters.Convolution(layer, model)
   local settings = settingsOf(layer, 'convolution_param')
   local weight, bias = blobsOf(layer, settings)
   if weight:dim() ~= 4 or settings:number('axis', 1) ~= 1 then return nil, 'it is not over two dimensions' end
   local outputs, inputs, groups = weight:size(1), weight:size(2), math.max(settings:number('group', 1), 1)
   local kW, kH = settings:sides('kernel', 'kernel_size')
   local dW, dH = settings:sides('stride', 'stride', 1)
   local padW, padH = settings:sides('pad', 'pad', 0)
   local gapW, gapH = settings:sides('dilation', 'dilation', 1)
   demand(kH == weight:size(3) and kW == weight:size(4) and outputs % groups == 0, layer, weight)
   demand(not bias or bias:size(1) == outputs, layer, weight)
   say('%s: %d %d %d %d', layer.name, outputs, inputs, kW, kH)
   model.width = outputs

   local dilated = gapW ~= 1 or gapH ~= 1
   if model.backend ~= nn and not dilated then
      local module = model.backend.SpatialConvolution(inputs * groups, outputs, kW, kH, dW, dH, padW, padH, groups)
      return filled(module, weight, bias)
   end
   local function part(g)
      local count = outputs / groups
      local module = dilated and nn.SpatialDilatedConvolution(inputs, count, kW, kH, dW, dH, padW, padH, gapW, gapH)
         or nn.SpatialConvolution(inputs, count, kW, kH, dW, dH, padW, padH)
      return filled(module, weight:narrow(1, g * count + 1, count), bias and bias:narrow(1, g * count + 1, count))
   end
   if groups == 1 then return part(0) end
   local parts = nn.ConcatTable()
   for g = 0, groups - 1 do parts:add(nn.Sequential():add(nn.Narrow(-3, g * inputs + 1, inputs)):add(part(g))) end
   return nn.Sequential():add(parts):add(nn.JoinTable(1, 3))
end

function converters.InnerProduct(layer, model)
   local settings = settingsOf(layer, 'inner_product_param')
   local weight, bias = blobsOf(layer, settings)
   if settings:number('axis', 1) ~= 1 then return nil, 'its axis is not 1' end
   weight = weight:view(-1, weight:size(weight:dim()))
   if settings:flag('transpose', false) then weight = weight:t() end
   local outputs, inputs = weight:size(1), weight:size(2)
   demand(outputs == settings:number('num_output', outputs) and (not bias or bias:size(1) == outputs), layer, weight)
   say('%s: 1 1 %d %d', layer.name, inputs, outputs)
   if model.width ~= inputs then flatten(model) end
   model.width = outputs
   return filled(nn.Linear(inputs, outputs), weight, bias)
end

function converters.Pooling(layer, model)
   local settings = settingsOf(layer, 'pooling_param')
   local method = ({MAX = 'Max', AVE = 'Average'})[settings:word('pool') or 'MAX']
   if not method then return nil, 'its method is ' .. settings:word('pool') end
   if settings:flag('global_pooling', false) then
      model.width = nil
      return nn['SpatialAdaptive' .. method .. 'Pooling'](1, 1)
   end
   local kW, kH = settings:sides('kernel', 'kernel_size')
   local dW, dH = settings:sides('stride', 'stride', 1)
   if not (kW and kH) then return nil, 'it has no kernel size' end
   local module = model.backend['Spatial' .. method .. 'Pooling'](kW, kH, dW, dH, settings:sides('pad', 'pad', 0))
   return settings:word('round_mode') == 'FLOOR' and module or module:ceil()
end

function converters.LRN(layer, model)
   local settings = settingsOf(layer, 'lrn_param')
   if settings:word('norm_region') == 'WITHIN_CHANNEL' then return nil, 'its region is WITHIN_CHANNEL' end
   local size, k = settings:number('local_size', 5), settings:number('k', 1)
   return model.backend.SpatialCrossMapLRN(size, settings:number('alpha', 1), settings:number('beta', 0.75), k)
end

function converters.ReLU(layer, model)
   local slope = settingsOf(layer, 'relu_param'):number('negative_slope', 0)
   return slope == 0 and model.backend.ReLU(true) or nn.LeakyReLU(slope, slope > 0)
end

function converters.Softmax(layer, model)
   if settingsOf(layer, 'softmax_param'):number('axis', 1) ~= 1 then return nil, 'its axis is not 1' end
   if model.owesView then flatten(model) end
   return model.backend.SoftMax()
end
converters.SoftmaxWithLoss = converters.Softmax

function converters.Dropout(layer)
   return nn.Dropout(settingsOf(layer, 'dropout_param'):number('dropout_ratio', 0.5))
end

function converters.Sigmoid(_, model) return model.backend.Sigmoid() end

function converters.TanH(_, model) return model.backend.Tanh() end

-- Sources, measures and sinks have no part in a forward pass. The view before a Linear does the work of Flatten.
local function isPassive(kind)
   return kind:find('Data$') or kind:find('Loss$') and not converters[kind]
      or ({Input = true, Accuracy = true, Silence = true, HDF5Output = true, Split = true, Flatten = true})[kind]
end

-- Follows the names of blobs, and tells whether a layer takes what the model so far gives.
local function follows(model, reader, kind)
   local bottom = reader:field('bottom')
   local takesLast = not bottom or not model.names or model.names[bottom]
   if takesLast and not isPassive(kind) then model.names = reader:field('top') and {} end
   if takesLast and model.names and (not isPassive(kind) or kind == 'Split' or kind == 'Flatten') then
      for i = 1, math.huge do
         local top = reader:field('top', i)
         if not top then break end
         model.names[top] = true
      end
   end
   return takesLast
end

local function convert(layer, model)
   local takesLast, module, reason = follows(model, layer.reader, layer.kind), nil, 'wick has no twin for its type'
   if isPassive(layer.kind) then
      if layer.kind == 'Flatten' and takesLast then model.owesView, model.width = true, nil end
      return say('warning: %s has no place in an nn.Sequential, and is left out', layer.title)
   elseif not takesLast then
      reason = 'its input is not the output of the layer before it'
   elseif converters[layer.kind] then
      module, reason = converters[layer.kind](layer, model)
   end
   if not module then
      module = loadcaffe.Unconverted(('%s cannot be converted: %s'):format(layer.title, reason))
      say('warning: %s; only the layers before it can be used', module.problem)
   end
   module.name = layer.name
   model.net:add(module)
end

--- Returns a Caffe model as an nn.Sequential whose layers have their names. The backend is 'nn' or 'cudnn'.
function loadcaffe.load(prototxt, caffemodel, backend)
   backend = backend or 'nn'
   if backend ~= 'nn' and backend ~= 'cudnn' then
      error(("loadcaffe.load: the backend is 'nn' or 'cudnn', not '%s'"):format(backend), 2)
   end
   local model, reader = {net = nn.Sequential(), backend = require(backend)}, Reader(prototxt, caffemodel)
   say('Successfully loaded %s', caffemodel)
   local ended
   while reader:next() do
      local layer = {reader = reader, name = reader:field('name') or '', kind = reader:field('type') or ''}
      layer.title = ("the layer '%s' (%s)"):format(layer.name, layer.kind)
      -- The original ends a model of the newer format before its softmax, and programs add their own.
      ended = ended or not reader:isOld() and layer.kind:find('^Softmax')
      if ended then
         say('warning: %s is left out: the model ends before its softmax', layer.title)
      else
         convert(layer, model)
      end
   end
   if model.owesView then flatten(model) end
   return backend == 'cudnn' and model.net:cuda() or model.net
end
