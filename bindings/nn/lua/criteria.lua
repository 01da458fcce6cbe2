-- Criteria for regression and classification, and those that combine others.
local nn = ...
local kit = getmetatable(nn).kit
local THNN, Criterion = require 'nn.THNN', nn.Criterion

local MSECriterion = kit.criterion('MSECriterion')
kit.criterion('AbsCriterion')
kit.criterion('SmoothL1Criterion')
kit.criterion('DistKLDivCriterion')

local BCECriterion = kit.criterion('BCECriterion', function(self) return not not self.sizeAverage, self.weights end)

--- Is the cross-entropy of probabilities against targets from 0 to 1, with optional weights for the columns.
function BCECriterion:__init(weights, sizeAverage) kit.startCriterion(self, sizeAverage, weights) end

-- Defines an MSECriterion against what targetFor makes of the target.
local function squaredFrom(name, targetFor)
   local class = kit.class(name, 'MSECriterion')
   for _, pass in ipairs{'updateOutput', 'updateGradInput'} do
      class[pass] = function(self, input, target)
         return MSECriterion[pass](self, input, targetFor(self, target, input))
      end
   end
   return class
end

local WeightedMSECriterion = squaredFrom('WeightedMSECriterion', function(self, target)
   local rows = kit.viewed(target, -1, self.weight:nElement())
   return torch.cmul(rows, kit.viewed(self.weight, 1, -1):expandAs(rows))
end)

--- Is MSECriterion against the target times a weight.
function WeightedMSECriterion:__init(weight)
   MSECriterion.__init(self)
   self.weight = kit.expectTensor(self, weight, 'the weight'):clone()
end

local SpatialAutoCropMSECriterion = squaredFrom('SpatialAutoCropMSECriterion', function(self, target, input)
   local dims = kit.expectDims(self, input, 3, 4):dim()
   for d = dims - 1, dims do
      local surplus = kit.expectTensor(self, target, 'target'):dim() == dims and target:size(d) - input:size(d) or -1
      if surplus < 0 then
         kit.fail(self, 'size mismatch: target is %s, which does not cover %s', kit.shape(target), kit.shape(input))
      end
      target = target:narrow(d, 1 + math.floor(surplus / 2), input:size(d))
   end
   return target
end)

--- Is MSECriterion against the centre of target images, which may be larger than the input.
function SpatialAutoCropMSECriterion:__init(sizeAverage) MSECriterion.__init(self, sizeAverage) end

local ClassSimplexCriterion = squaredFrom('ClassSimplexCriterion', function(self, target)
   local classes = type(target) == 'number' and torch.LongTensor{target} or kit.expectTensor(self, target, 'target')
   return self.simplex:index(1, classes:long())
end)

--- Is MSECriterion against a corner of a regular simplex for each class. The corners are the rows of the field simplex.
function ClassSimplexCriterion:__init(nClasses)
   MSECriterion.__init(self)
   if kit.expectNumber(self, 'nClasses', nClasses) < 2 or nClasses % 1 ~= 0 then
      kit.fail(self, 'nClasses must be a whole number of at least 2, not %g', nClasses)
   end
   self.nClasses, self.simplex, self._target = nClasses, torch.zeros(nClasses, nClasses), torch.Tensor(nClasses)
   -- Corner k is the last to need axis k. It has length 1, and those after it balance it there.
   local remaining = 1
   for k = 1, nClasses - 1 do
      local later, own = nClasses - k, math.sqrt(remaining)
      self.simplex[k][k] = own
      self.simplex:sub(k + 1, nClasses, k, k):fill(-own / later)
      remaining = remaining - remaining / later ^ 2
   end
end

--- Returns the score of each class, in a row for each sample.
function ClassSimplexCriterion:getPredictions(input) return torch.mm(kit.rows(self, input), self.simplex:t()) end

--- Returns the best class of each sample.
function ClassSimplexCriterion:getTopPrediction(input) return select(2, self:getPredictions(input):max(2)):view(-1) end

local L1Cost = kit.class('L1Cost', 'Criterion')

--- Is the L1 norm of the input, and takes no target.
function L1Cost:__init() Criterion.__init(self) end

function L1Cost:updateOutput(input)
   self.output = THNN.L1Cost_updateOutput(kit.expectTensor(self, input))
   return self.output
end

function L1Cost:updateGradInput(input)
   THNN.L1Cost_updateGradInput(input, nil, kit.result(self, 'gradInput', input))
   return self.gradInput
end

function L1Cost:clearState() return nn.utils.clear(self, 'gradInput') end

local function likelihoodSettings(self) return not not self.sizeAverage, self.weights, nil, self.ignoreIndex or -100 end

local function likelihood(name, least, most)
   local class, forward = kit.criterion(name, likelihoodSettings), THNN[name .. '_updateOutput']

   --- Is minus the log-probability of each right class. Classes may have weights; ignoreIndex counts for nothing.
   function class:__init(weights, sizeAverage, ignoreIndex)
      kit.startCriterion(self, sizeAverage, weights)
      self.ignoreIndex = ignoreIndex or -100
      self.output_tensor, self.total_weight_tensor, self.target = torch.zeros(1), torch.ones(1), torch.LongTensor{0}
   end

   function class:updateOutput(input, target)
      kit.expectDims(self, input, least, most)
      target = target or kit.expectTensor(self, target, 'target')
      local loss, weight = forward(input, target, nil, likelihoodSettings(self))
      self.output = loss
      if self.total_weight_tensor then self.total_weight_tensor[1] = weight end
      return loss, weight
   end
end

likelihood('ClassNLLCriterion', 1, 2)
likelihood('SpatialClassNLLCriterion', 4, 4)

local CrossEntropyCriterion = kit.class('CrossEntropyCriterion', 'Criterion')

--- Is LogSoftMax and then ClassNLLCriterion, which it keeps in the fields lsm and nll.
function CrossEntropyCriterion:__init(weights, sizeAverage)
   Criterion.__init(self)
   self.lsm, self.nll = nn.LogSoftMax(), nn.ClassNLLCriterion(weights, sizeAverage)
   self.sizeAverage, self.oldSizeAverage = self.nll.sizeAverage, self.nll.sizeAverage
end

local function scores(self, input, target)
   -- Scripts set sizeAverage here or on nll, and the last change wins.
   if self.sizeAverage ~= self.oldSizeAverage then
      self.nll.sizeAverage, self.oldSizeAverage = self.sizeAverage, self.sizeAverage
   end
   -- With a single target, a column is the scores of one sample.
   local dims = kit.expectTensor(self, input):dim()
   local isColumn = dims == 2 and input:size(2) == 1 and not (torch.isTensor(target) and target:nElement() > 1)
   if dims <= 2 and not isColumn then return input end
   return input:nElement() == 1 and kit.viewed(input, 1) or kit.expectDims(self, input:squeeze(), 1, 2)
end

function CrossEntropyCriterion:updateOutput(input, target)
   local seen, nll = scores(self, input, target), self.nll
   THNN.LogSoftMax_updateOutput(seen, kit.result(self.lsm, 'output', seen))
   nll.output = THNN.ClassNLLCriterion_updateOutput(self.lsm.output, target or kit.expectTensor(self, target, 'target'),
      nil, likelihoodSettings(nll))
   self.output = nll.output
   return self.output
end

function CrossEntropyCriterion:updateGradInput(input, target)
   local seen = scores(self, input, target)
   local gradient = self.lsm:updateGradInput(seen, self.nll:updateGradInput(self.lsm.output, target))
   return self.gradInput:set(gradient:viewAs(input))
end

local DistanceRatioCriterion = kit.class('DistanceRatioCriterion', 'Criterion')

--- Is log(1 + exp(x - y)) for {x, y}, the distances of like and of unlike pairs. It takes no target.
function DistanceRatioCriterion:__init(sizeAverage) kit.startCriterion(self, sizeAverage) end

local function excess(self, input)
   local like, unlike = kit.expectAlike(self, input, 2)
   return like - unlike, self.sizeAverage and like:size(1) or 1
end

function DistanceRatioCriterion:updateOutput(input)
   local apart, count = excess(self, input)
   self.loss = input[1].new()
   THNN.SoftPlus_updateOutput(apart, self.loss, 1, math.huge)
   self.output = self.loss:sum() / count
   return self.output
end

function DistanceRatioCriterion:updateGradInput(input)
   local apart, count = excess(self, input)
   local gradInput = kit.gradInputs(self, input)
   gradInput[2]:copy(gradInput[1]:sigmoid(apart):div(count)):neg()
   return gradInput
end

local function addTerm(self, criterion)
   if type(criterion) ~= 'table' then kit.fail(self, 'a criterion is expected, not %s', torch.type(criterion)) end
   table.insert(self.criterions, criterion)
   return #self.criterions
end

-- Defines a weighted sum of criteria. argumentsOf gives the input and the target of each.
local function sumOfCriteria(name, argumentsOf)
   local class = kit.class(name, 'Criterion')
   function class:updateOutput(input, target)
      local total = 0
      for i, criterion in ipairs(self.criterions) do
         total = total + self.weights[i] * criterion:updateOutput(argumentsOf(self, i, input, target))
      end
      self.output = total
      return total
   end
   function class:updateGradInput(input, target)
      self.gradInput = nn.utils.recursiveFill(nn.utils.recursiveResizeAs(self.gradInput, input), 0)
      for i, criterion in ipairs(self.criterions) do
         local term = criterion:updateGradInput(argumentsOf(self, i, input, target))
         nn.utils.recursiveAdd(argumentsOf(self, i, self.gradInput, target), self.weights[i], term)
      end
      return self.gradInput
   end
   return class
end

local MultiCriterion = sumOfCriteria('MultiCriterion', function(_, _, input, target) return input, target end)

--- Is a weighted sum of criteria, which all see the same input and target.
function MultiCriterion:__init()
   Criterion.__init(self)
   self.criterions, self.weights = {}, torch.DoubleStorage()
end

--- Appends a criterion, with a weight of 1 or as given.
function MultiCriterion:add(criterion, weight)
   local count = addTerm(self, criterion)
   self.weights:resize(count)[count] = weight or 1
   return self
end

local ParallelCriterion = sumOfCriteria('ParallelCriterion', function(self, i, input, target)
   return input[i], self.repeatTarget and target or target[i]
end)

--- Is a weighted sum of criteria, each on its own entry of the input and, unless repeatTarget, of the target.
function ParallelCriterion:__init(repeatTarget)
   Criterion.__init(self)
   self.criterions, self.weights, self.gradInput, self.repeatTarget = {}, {}, {}, repeatTarget
end

--- Appends a criterion, with a weight of 1 or as given.
function ParallelCriterion:add(criterion, weight)
   self.weights[addTerm(self, criterion)] = weight or 1
   return self
end

local ModuleCriterion = kit.class('ModuleCriterion', 'Criterion')

--- Is a criterion whose input and target first go through modules, which do not learn. Either may be nil.
function ModuleCriterion:__init(criterion, inputModule, targetModule, castTarget)
   Criterion.__init(self)
   self.criterion, self.inputModule, self.targetModule = criterion, inputModule, targetModule
   self.castTarget = castTarget ~= false
end

function ModuleCriterion:updateOutput(input, target)
   self.input = self.inputModule and self.inputModule:forward(input)
   self.target = self.targetModule and self.targetModule:forward(target)
   self.output = self.criterion:forward(self.input or input, self.target or target)
   return self.output
end

function ModuleCriterion:updateGradInput(input, target)
   local gradient = self.criterion:backward(self.input or input, self.target or target)
   self.gradInput = self.inputModule and self.inputModule:backward(input, gradient) or gradient
   return self.gradInput
end

function ModuleCriterion:type(typeName, cache)
   local spared = not self.castTarget and self.targetModule
   if spared then self.targetModule = nil end
   Criterion.type(self, typeName, cache)
   self.targetModule = spared or self.targetModule
   return self
end
