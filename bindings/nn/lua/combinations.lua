-- Layers that compute one tensor from a table of them.
local nn = ...
local kit = getmetatable(nn).kit
local Module, expectAlike = nn.Module, kit.expectAlike

local function combining(name)
   local class = kit.layer(name)
   function class:__init()
      Module.__init(self)
      self.gradInput = {}
   end
   return class
end

local function startPair(self)
   Module.__init(self)
   self.gradInput = {torch.Tensor(), torch.Tensor()}
end

-- Combines all the entries into the output, with a tensor method such as add.
local function fold(self, input, method)
   local output, result = self.output, expectAlike(self, input)
   if #input == 1 then return output:resizeAs(result):copy(result) end
   for i = 2, #input do result = output[method](output, result, input[i]) end
   return output
end

local CAddTable = kit.layer('CAddTable')

--- Adds tensors. In place, the sum overwrites the first.
function CAddTable:__init(inplace)
   Module.__init(self)
   self.inplace, self.gradInput = inplace, {}
end

function CAddTable:updateOutput(input)
   if self.inplace then self.output:set((expectAlike(self, input))) end
   return fold(self, input, 'add')
end

function CAddTable:updateGradInput(input, gradOutput)
   if self.inplace then
      self.gradInput = {}
      for i = 1, #input do self.gradInput[i] = gradOutput.new(gradOutput) end
   else
      for _, gradient in ipairs(kit.gradInputs(self, input)) do gradient:copy(gradOutput) end
   end
   return self.gradInput
end

local CSubTable = combining('CSubTable')

function CSubTable:updateOutput(input) return self.output:csub(expectAlike(self, input, 2)) end

function CSubTable:updateGradInput(input, gradOutput)
   local gradInput = kit.gradInputs(self, input)
   gradInput[1]:copy(gradOutput)
   gradInput[2]:copy(gradOutput):neg()
   return gradInput
end

local CMulTable = combining('CMulTable')

function CMulTable:updateOutput(input) return fold(self, input, 'cmul') end

function CMulTable:updateGradInput(input, gradOutput)
   for i, gradient in ipairs(kit.gradInputs(self, input)) do
      local product = gradOutput:typeAs(gradient)
      for j = 1, #input do
         if j ~= i then product = gradient:cmul(product, input[j]) end
      end
      if #input == 1 then gradient:copy(product) else gradient:resizeAs(input[i]) end
   end
   return self.gradInput
end

local CDivTable = combining('CDivTable')

function CDivTable:updateOutput(input) return self.output:cdiv(expectAlike(self, input, 2)) end

function CDivTable:updateGradInput(input, gradOutput)
   local gradInput = kit.gradInputs(self, input)
   gradInput[1]:copy(gradOutput):cdiv(input[2])
   gradInput[2]:copy(gradInput[1]):cmul(self.output):neg()
   return gradInput
end

for name, kind in pairs{CMaxTable = 'max', CMinTable = 'min'} do
   local class = kit.layer(name)

   --- Takes the extreme of several tensors, element by element.
   function class:__init()
      Module.__init(self)
      self.gradInput = {}
      -- Torch7 needs these to run a save.
      for _, field in ipairs{'mask', kind .. 'Idx', kind .. 'Vals', 'gradMaxVals'} do self[field] = torch.Tensor() end
   end

   function class:updateOutput(input) return fold(self, input, 'c' .. kind) end

   -- In a tie, the first entry gets the gradient.
   function class:updateGradInput(input, gradOutput)
      local unclaimed = gradOutput:clone()
      for i, gradient in ipairs(kit.gradInputs(self, input)) do
         unclaimed:csub(gradient:eq(input[i], self.output):cmul(unclaimed))
      end
      return self.gradInput
   end
end

local CAddTensorTable = combining('CAddTensorTable')

function CAddTensorTable:updateOutput(input)
   self.output = {}
   for i, term in ipairs(kit.expectList(self, input, 2)[2]) do self.output[i] = input[1] + term end
   return self.output
end

function CAddTensorTable:updateGradInput(input, gradOutput)
   local total = input[1]:clone():zero()
   for _, term in ipairs(gradOutput) do total:add(term) end
   self.gradInput = {total, (nn.utils.recursiveCopy({}, gradOutput))}
   return self.gradInput
end

local MixtureTable = kit.layer('MixtureTable')

--- Takes {gates, experts}, and sums the experts weighted by the gates. They are a list, or slices along dim.
function MixtureTable:__init(dim)
   Module.__init(self)
   self.dim, self.gradInput = dim, {}
   self.size, self.size2, self.batchSize, self.backwardSetup = torch.LongStorage(), torch.LongStorage(), 0, false
end

local function expertList(self, experts, gates)
   if type(experts) == 'table' then return experts end
   local dimension, list = self.dim or gates:dim(), {}
   for i = 1, experts:size(dimension) do
      list[i] = experts:dim() == 1 and experts:narrow(1, i, 1) or experts:select(dimension, i)
   end
   return list
end

-- Returns gate i of each sample, repeated for each element of that sample's expert.
local function gateOf(rows, i, expert)
   return rows:narrow(2, i, 1):expand(rows:size(1), expert:nElement() / rows:size(1))
end

function MixtureTable:updateOutput(input)
   local rows = kit.rows(self, kit.expectList(self, input, 2)[1])
   local experts = expertList(self, input[2], input[1])
   if #experts ~= rows:size(2) then kit.fail(self, 'size mismatch: %d gates for %d experts', rows:size(2), #experts) end
   self.output:resizeAs((expectAlike(self, experts))):zero()
   for i, expert in ipairs(experts) do self.output:addcmul(expert, gateOf(rows, i, expert)) end
   return self.output
end

function MixtureTable:updateGradInput(input, gradOutput)
   self.gradInput = nn.utils.recursiveResizeAs(self.gradInput, input)
   local rows, ofGates = kit.rows(self, input[1]), kit.rows(self, self.gradInput[1])
   local ofExperts = expertList(self, self.gradInput[2], input[1])
   for i, expert in ipairs(expertList(self, input[2], input[1])) do
      ofGates:select(2, i):copy(torch.cmul(expert, gradOutput):view(rows:size(1), -1):sum(2))
      ofExperts[i]:copy(gradOutput):cmul(gateOf(rows, i, expert))
   end
   return self.gradInput
end

local function flipped(matrices, flip)
   return flip and matrices:transpose(matrices:dim() - 1, matrices:dim()) or matrices
end

-- Sets result to the product of two matrices, or of two batches of them.
local function multiply(self, result, a, b)
   local dims = a:dim()
   if b:dim() ~= dims or a:size(dims) ~= b:size(dims - 1) or dims == 3 and a:size(1) ~= b:size(1) then
      kit.fail(self, 'size mismatch: cannot multiply %s by %s', kit.shape(a), kit.shape(b))
   end
   if dims == 2 then return result:resize(a:size(1), b:size(2)):mm(a, b) end
   return result:resize(a:size(1), a:size(2), b:size(3)):bmm(a, b)
end

local MM = kit.layer('MM')

--- Multiplies two matrices, or two batches of them, after transposing either if asked to.
function MM:__init(transA, transB)
   startPair(self)
   self.transA, self.transB = transA or false, transB or false
end

function MM:updateOutput(input)
   local a, b = kit.expectDims(self, kit.expectList(self, input, 2)[1], 2, 3), kit.expectDims(self, input[2], 2, 3)
   return multiply(self, self.output, flipped(a, self.transA), flipped(b, self.transB))
end

function MM:updateGradInput(input, gradOutput)
   local gradInput = kit.gradInputs(self, input)
   multiply(self, flipped(gradInput[1], self.transA), gradOutput, flipped(input[2], not self.transB))
   multiply(self, flipped(gradInput[2], self.transB), flipped(input[1], not self.transA), gradOutput)
   return gradInput
end

local MV = kit.layer('MV')

--- Multiplies a matrix by a vector, or a batch of each, after transposing the matrix if asked to.
function MV:__init(trans)
   startPair(self)
   self.trans = kit.flag(self, 'trans', trans)
end

local function column(vectors) return nn.utils.addSingletonDimension(vectors, vectors:dim() + 1) end

function MV:updateOutput(input)
   kit.expectList(self, input, 2)
   local matrix, vector = kit.expectDims(self, input[1], 2, 3), kit.expectDims(self, input[2], 1, 2)
   multiply(self, self.output, flipped(matrix, self.trans), column(vector))
   return self.output:set(self.output:select(matrix:dim(), 1))
end

function MV:updateGradInput(input, gradOutput)
   local gradInput = kit.gradInputs(self, input)
   multiply(self, flipped(gradInput[1], self.trans), column(gradOutput), flipped(column(input[2]), true))
   multiply(self, column(gradInput[2]), flipped(input[1], not self.trans), column(gradOutput))
   return gradInput
end

-- Defines a layer that gives a number for each pair of vectors. measure is as kit.cosines.
local function pairwise(name, measure)
   local class = kit.layer(name)
   class.__init = startPair
   function class:updateOutput(input)
      return kit.assign(self.output, measure(self, expectAlike(self, input, 2)):select(2, 1))
   end
   function class:updateGradInput(input, gradOutput)
      local _, slopesOf = measure(self, input[1], input[2])
      return kit.chainPairs(self, input, gradOutput, slopesOf())
   end
   return class
end

pairwise('CosineDistance', kit.cosines)

pairwise('DotProduct', function(self, a, b)
   a, b = kit.rows(self, a), kit.rows(self, b)
   return torch.cmul(a, b):sum(2), function() return b, a end
end)

local PairwiseDistance = pairwise('PairwiseDistance', function(self, a, b)
   local apart = kit.rows(self, a) - b
   local distances = apart:norm(self.norm, 2)
   return distances, function()
      local slopes = self.norm == 1 and kit.signs(apart) or torch.abs(apart):pow(self.norm - 1):cmul(torch.sign(apart))
      -- The small constant gives equal vectors no gradient.
      slopes:cmul(torch.add(distances, 1e-6):pow(1 - self.norm):expandAs(apart))
      return slopes, -slopes
   end
end)

--- Computes the p-norm, by default the 2-norm, of the difference of two vectors.
function PairwiseDistance:__init(p)
   Module.__init(self)
   self.norm, self.gradInput = p or 2, {}
end
