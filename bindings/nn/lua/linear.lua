-- Layers that hold a matrix of weights.
local nn = ...
local kit = getmetatable(nn).kit
local THNN, result = require 'nn.THNN', kit.result

local Linear, Module = kit.layer('Linear')
kit.scratch(Linear, 'addBuffer')
Linear.noBias = kit.noBias
Linear.sharedAccUpdateGradParameters = Module.defaultAccUpdateGradParameters

--- Computes weight * x + bias, without the bias if that argument is false.
function Linear:__init(inputSize, outputSize, bias)
   Module.__init(self)
   kit.addParameter(self, 'weight', outputSize, inputSize)
   if bias ~= false then kit.addParameter(self, 'bias', outputSize) end
   self:reset()
end

function Linear:reset(deviation)
   return kit.randomize(self, deviation, self.weight:dim() == 2 and self.weight:size(2) or 1)
end

function Linear:updateOutput(input)
   THNN.Linear_updateOutput(input, result(self, 'output', input), self.weight, self.bias)
   return self.output
end

-- A script removes gradInput to spare the first layer of a network this work.
function Linear:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   THNN.Linear_updateGradInput(input, gradOutput, result(self, 'gradInput', input), self.weight)
   return self.gradInput
end

local function learn(input, gradOutput, gradWeight, gradBias, scale)
   THNN.Linear_accGradParameters(input, gradOutput, nil, nil, nil, gradWeight, gradBias, nil, scale or 1)
end

function Linear:accGradParameters(input, gradOutput, scale)
   learn(input, gradOutput, self.gradWeight, self.bias and self.gradBias, scale)
end

--- Makes the field addBuffer a vector of ones as long as the batch, for subclasses that add the bias themselves.
function Linear:updateAddBuffer(input)
   self.addBuffer = (self.addBuffer or input.new()):resize(input:size(1)):fill(1)
end

local function biasNote(self) return self.bias and '' or ' without bias' end

function Linear:__tostring__()
   return ('%s(%d -> %d)%s'):format(torch.type(self), self.weight:size(2), self.weight:size(1), biasNote(self))
end

local LinearWeightNorm = kit.layer('LinearWeightNorm', 'Linear')
kit.scratch(LinearWeightNorm, 'addBuffer', 'weight', 'norm', 'scale')
LinearWeightNorm.defaultAccUpdateGradParameters = Module.sharedAccUpdateGradParameters
LinearWeightNorm.sharedAccUpdateGradParameters = Module.sharedAccUpdateGradParameters

--- Is Linear, which learns each row of its weight as a direction v and a length g. No length counts as less than eps.
function LinearWeightNorm:__init(inputSize, outputSize, bias, eps)
   Module.__init(self)
   kit.addParameter(self, 'weight', outputSize, inputSize)
   if bias ~= false then kit.addParameter(self, 'bias', outputSize) end
   self.inputSize, self.outputSize, self.eps = inputSize, outputSize, eps or 1e-16
   self.v, self.gradV, self.gradWeight = self.weight:clone(), self.gradWeight, nil
   for _, field in ipairs{'g', 'gradG', 'norm', 'scale'} do self[field] = torch.Tensor(outputSize, 1) end
   self:reset()
end

function LinearWeightNorm:reset(deviation)
   self.weight:resizeAs(self.v)
   return kit.randomize(self, deviation, self.inputSize):initFromWeight()
end

--- Sets v and g from a weight, or else from the layer's own.
function LinearWeightNorm:initFromWeight(weight)
   self.g:norm(self.v:copy(weight or self.weight), 2, 2):cmax(self.eps)
   return self
end

--- Computes the weight from v and g.
function LinearWeightNorm:updateWeightMatrix()
   self.scale:cdiv(self.g, self.norm:norm(self.v, 2, 2):cmax(self.eps))
   self.weight:cmul(self.v, self.scale:expandAs(self.v))
end

local function takeParameters(target, source)
   target.weight:copy(source.weight)
   if source.bias then target.bias:copy(source.bias) end
   return target
end

--- Returns a layer that computes what a Linear does.
function LinearWeightNorm.fromLinear(linear)
   local layer = nn.LinearWeightNorm(linear.weight:size(2), linear.weight:size(1), linear.bias ~= nil)
   return takeParameters(layer, linear):initFromWeight()
end

--- Returns a Linear that computes what this layer does.
function LinearWeightNorm:toLinear()
   self:updateWeightMatrix()
   return takeParameters(nn.Linear(self.inputSize, self.outputSize, self.bias ~= nil), self)
end

function LinearWeightNorm:parameters()
   return {self.v, self.g, self.bias}, {self.gradV, self.gradG, self.gradBias}
end

function LinearWeightNorm:evaluate()
   self:updateWeightMatrix()
   Module.evaluate(self)
end

function LinearWeightNorm:updateOutput(input)
   if self.train ~= false or self.weight:dim() == 0 then self:updateWeightMatrix() end
   return Linear.updateOutput(self, input)
end

function LinearWeightNorm:accGradParameters(input, gradOutput, scale)
   local ofWeight = self.v.new(self.v:size()):zero()
   learn(input, gradOutput, ofWeight, kit.gradBias(self), scale)
   local along = torch.cmul(ofWeight, self.v):sum(2):cdiv(self.norm)
   self.gradG:add(along)
   ofWeight:addcmul(-1, self.v, along:cdiv(self.norm):expandAs(self.v))
   self.gradV:addcmul(ofWeight, self.scale:expandAs(self.v))
end

function LinearWeightNorm:__tostring__()
   return ('%s(%d -> %d)%s'):format(torch.type(self), self.inputSize, self.outputSize, biasNote(self))
end

local Bilinear = kit.layer('Bilinear')
Bilinear.reset = function(self, deviation) return kit.randomize(self, deviation, self.weight:size(2)) end
kit.scratch(Bilinear, 'buff1', 'buff2')

--- Computes x' * weight[k] * y + bias[k] for each output k, from a pair of batches {x, y}.
function Bilinear:__init(inputSize1, inputSize2, outputSize, bias)
   Module.__init(self)
   kit.addParameter(self, 'weight', outputSize, inputSize1, inputSize2)
   if bias ~= false then kit.addParameter(self, 'bias', outputSize) end
   self.gradInput = {torch.Tensor(), torch.Tensor()}
   self:reset()
end

-- A bilinear map is a linear one of the outer products. This returns its weight, the products and their two factors.
local function asLinear(self, input)
   local x, y = kit.expectDims(self, kit.expectList(self, input, 2)[1], 2, 2), kit.expectDims(self, input[2], 2, 2)
   local outputs, m, n = unpack(self.weight:size():totable())
   local count = x:size(1)
   if x:size(2) ~= m or y:size(2) ~= n or y:size(1) ~= count then
      kit.fail(self, 'size mismatch: the inputs are %s and %s, but Nx%d and Nx%d are expected',
         kit.shape(x), kit.shape(y), m, n)
   end
   x, y = kit.viewed(x, count, m, 1), kit.viewed(y, count, 1, n)
   return self.weight:view(outputs, -1), torch.bmm(x, y):view(count, -1), x, y
end

function Bilinear:updateOutput(input)
   local weight, products = asLinear(self, input)
   THNN.Linear_updateOutput(products, result(self, 'output', products), weight, self.bias)
   return self.output
end

function Bilinear:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local weight, _, x, y = asLinear(self, input)
   local slopes = torch.mm(gradOutput, weight):view(x:size(1), x:size(2), y:size(3))
   local gradInput = kit.gradInputs(self, input)
   gradInput[1]:copy(torch.bmm(slopes, y:transpose(2, 3)))
   gradInput[2]:copy(torch.bmm(x:transpose(2, 3), slopes))
   return gradInput
end

function Bilinear:accGradParameters(input, gradOutput, scale)
   local weight, products = asLinear(self, input)
   learn(products, gradOutput, self.gradWeight:viewAs(weight), kit.gradBias(self), scale)
end

function Bilinear:__tostring__()
   local outputs, m, n = unpack(self.weight:size():totable())
   return ('%s(%dx%d -> %d) %s'):format(torch.type(self), m, n, outputs, biasNote(self))
end

local LookupTable = kit.layer('LookupTable')
LookupTable.__version = 4
LookupTable.sharedAccUpdateGradParameters = Module.defaultAccUpdateGradParameters
kit.scratch(LookupTable, '_count', '_input', '_gradOutput')

--- Replaces each index by that row of the weight. Row paddingValue does not learn; rows are kept within maxNorm.
function LookupTable:__init(nIndex, nOutput, paddingValue, maxNorm, normType)
   Module.__init(self)
   kit.addParameter(self, 'weight', nIndex, nOutput)
   self.paddingValue, self.maxNorm, self.normType = paddingValue or 0, maxNorm or nil, normType or nil
   self:reset()
end

function LookupTable:reset(deviation)
   self.weight:normal(0, deviation or 1)
end

for method, field in pairs{setPadding = 'paddingValue', setMaxNorm = 'maxNorm', setNormType = 'normType'} do
   LookupTable[method] = function(self, value)
      self[field] = value
      return self
   end
end

--- Divides the gradient of each row by how often the input names it.
function LookupTable:scaleGradByFreq()
   self.shouldScaleGradByFreq = true
   return self
end

--- Drops gradWeight, for a table that only accUpdateGradParameters will train.
function LookupTable:accUpdateOnly()
   self.gradWeight = nil
   return self
end

function LookupTable:updateOutput(input)
   THNN.LookupTable_updateOutput(kit.expectDims(self, input, 1, 2), result(self, 'output', self.weight), self.weight,
      self.maxNorm or 0, self.normType or 2)
   return self.output
end

function LookupTable:accGradParameters(input, gradOutput, scale)
   THNN.LookupTable_accGradParameters(input, gradOutput, self.gradWeight, nil, nil, nil,
      not not self.shouldScaleGradByFreq, self.paddingValue or 0, scale or 1)
end

--- Shrinks the rows that input names to maxNorm, as forward does.
function LookupTable:renorm(input)
   if self.maxNorm then THNN.LookupTable_renorm(input, self.weight, self.maxNorm, self.normType or 2) end
end

-- Indices have no gradient, but the containers need one to add up.
function LookupTable:updateGradInput(input)
   if torch.type(self.gradInput) ~= torch.type(input) then self.gradInput = input.new() end
   return self.gradInput:resizeAs(input):zero()
end

-- Torch7 keeps indices in these two fields, and expects a cast to have spared them.
function LookupTable:type(typeName, cache)
   if typeName then self._count, self._input = nil, nil end
   return Module.type(self, typeName, cache)
end
