-- Layers that hold a matrix of weights.
local nn = ...
local kit = getmetatable(nn).kit
local loops = kit.loops

local Linear, Module = kit.layer('Linear')
kit.useLoops(Linear, 'linear')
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

--- Makes the field addBuffer a vector of ones as long as the batch, for subclasses that add the bias themselves.
function Linear:updateAddBuffer(input)
   self.addBuffer = (self.addBuffer or input.new()):resize(input:size(1)):fill(1)
end

local function biasNote(self) return self.bias and '' or ' without bias' end

function Linear:__tostring__()
   return ('%s(%d -> %d)%s'):format(torch.type(self), self.weight:size(2), self.weight:size(1), biasNote(self))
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

-- A bilinear map is a linear one of the outer products. This returns that layer, the products and their two factors.
local function asLinear(self, input)
   local x, y = kit.expectDims(self, kit.expectList(self, input, 2)[1], 2, 2), kit.expectDims(self, input[2], 2, 2)
   local outputs, m, n = unpack(self.weight:size():totable())
   local count = x:size(1)
   if x:size(2) ~= m or y:size(2) ~= n or y:size(1) ~= count then
      kit.fail(self, 'size mismatch: the inputs are %s and %s, but Nx%d and Nx%d are expected',
         kit.shape(x), kit.shape(y), m, n)
   end
   x, y = kit.viewed(x, count, m, 1), kit.viewed(y, count, 1, n)
   return {weight = self.weight:view(outputs, -1), bias = self.bias}, torch.bmm(x, y):view(count, -1), x, y
end

function Bilinear:updateOutput(input)
   local linear, products = asLinear(self, input)
   linear.output = self.output
   return loops.linear(linear, products)
end

function Bilinear:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local linear, _, x, y = asLinear(self, input)
   local slopes = torch.mm(gradOutput, linear.weight):view(x:size(1), x:size(2), y:size(3))
   local gradInput = kit.gradInputs(self, input)
   gradInput[1]:copy(torch.bmm(slopes, y:transpose(2, 3)))
   gradInput[2]:copy(torch.bmm(x:transpose(2, 3), slopes))
   return gradInput
end

function Bilinear:accGradParameters(input, gradOutput, scale)
   local linear, products = asLinear(self, input)
   linear.gradWeight, linear.gradBias = self.gradWeight:viewAs(linear.weight), self.gradBias
   loops.linearLearn(linear, products, gradOutput, scale)
end

function Bilinear:__tostring__()
   local outputs, m, n = unpack(self.weight:size():totable())
   return ('%s(%dx%d -> %d) %s'):format(torch.type(self), m, n, outputs, biasNote(self))
end

local LookupTable = kit.layer('LookupTable', 'Module', {__version = 4, paddingValue = 0})
LookupTable.accGradParameters = loops.lookupLearn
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
   return loops.lookup(self, kit.expectDims(self, input, 1, 2))
end

--- Shrinks the rows that input names to maxNorm, as forward does.
function LookupTable:renorm(input)
   if self.maxNorm then
      loops.lookup({weight = self.weight, maxNorm = self.maxNorm, normType = self.normType}, input)
   end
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

-- Gives a result that has a row for each sample the rank of the input.
local function unbatched(target, rows, input)
   return kit.assign(target, input:dim() == 1 and rows[1] or rows)
end

local function expectFeatures(self, input, features)
   local rows = kit.rows(self, input)
   if rows:size(2) ~= features then
      kit.fail(self, 'size mismatch: input is %s, but %d features are expected', kit.shape(input), features)
   end
   return rows
end

local Euclidean = kit.layer('Euclidean')
Euclidean.reset = function(self, deviation) return kit.randomize(self, deviation, self.weight:size(1)) end

--- Computes the distance from the input to each column of the weight.
function Euclidean:__init(inputSize, outputSize)
   Module.__init(self)
   kit.addParameter(self, 'weight', inputSize, outputSize)
   self.fastBackward = true
   self:reset()
end

-- Returns input minus weight, as batch x features x outputs.
local function offsets(self, input)
   local features, outputs = self.weight:size(1), self.weight:size(2)
   local rows = kit.viewed(expectFeatures(self, input, features), -1, features, 1)
   local size = torch.LongStorage{rows:size(1), features, outputs}
   return rows:expand(size) - kit.viewed(self.weight, 1, features, outputs):expand(size)
end

local function pulls(self, input, gradOutput)
   local apart = offsets(self, input)
   local distances = apart:norm(2, 2):add(1e-7)
   return apart:cmul(distances:pow(-1):cmul(gradOutput):expandAs(apart))
end

function Euclidean:updateOutput(input)
   return unbatched(self.output, offsets(self, input):norm(2, 2):select(2, 1), input)
end

function Euclidean:updateGradInput(input, gradOutput)
   return self.gradInput and self.gradInput:resizeAs(input):copy(pulls(self, input, gradOutput):sum(3))
end

function Euclidean:accGradParameters(input, gradOutput, scale)
   self.gradWeight:add(-(scale or 1), pulls(self, input, gradOutput):sum(1))
end

local Cosine = kit.layer('Cosine')
Cosine.reset = Euclidean.reset

--- Computes the cosine of the angle between the input and each row of the weight.
function Cosine:__init(inputSize, outputSize)
   Module.__init(self)
   kit.addParameter(self, 'weight', outputSize, inputSize)
   self:reset()
end

-- Returns the rows of a matrix at length 1, and the lengths that they had.
local function directions(matrix)
   local lengths = matrix:norm(2, 2):add(1e-12):expandAs(matrix)
   return torch.cdiv(matrix, lengths), lengths
end

-- Returns the gradient with respect to the rows of a, from that of their cosines with the rows of b.
local function cosineSlopes(a, b, gradient)
   local unit, lengths = directions(a)
   local slopes = torch.mm(gradient, (directions(b)))
   return slopes:addcmul(-1, unit, torch.cmul(slopes, unit):sum(2):expandAs(unit)):cdiv(lengths)
end

function Cosine:updateOutput(input)
   local rows = expectFeatures(self, input, self.weight:size(2))
   return unbatched(self.output, torch.mm(directions(rows), directions(self.weight):t()), input)
end

function Cosine:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   return unbatched(self.gradInput, cosineSlopes(kit.rows(self, input), self.weight, kit.rows(self, gradOutput)), input)
end

function Cosine:accGradParameters(input, gradOutput, scale)
   self.gradWeight:add(scale or 1, cosineSlopes(self.weight, kit.rows(self, input), kit.rows(self, gradOutput):t()))
end
