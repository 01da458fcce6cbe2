-- Criteria for regression and classification, and those that combine others.
local nn = ...
local kit = getmetatable(nn).kit
local loops, Criterion = kit.loops, nn.Criterion

local MSECriterion = kit.criterion('MSECriterion', 'squared')
kit.criterion('AbsCriterion', 'absolute')
kit.criterion('SmoothL1Criterion', 'smoothL1')
kit.criterion('DistKLDivCriterion', 'divergence')

local BCECriterion = kit.criterion('BCECriterion', 'binary')

--- Is the cross-entropy of probabilities against targets from 0 to 1, with optional weights for the columns.
function BCECriterion:__init(weights, sizeAverage) kit.startCriterion(self, sizeAverage, weights) end

local WeightedMSECriterion = kit.layer('WeightedMSECriterion', 'MSECriterion')

--- Is MSECriterion against the target times a weight.
function WeightedMSECriterion:__init(weight)
   MSECriterion.__init(self)
   self.weight = kit.expectTensor(self, weight, 'the weight'):clone()
end

local function weighted(self, target)
   local rows = kit.viewed(target, -1, self.weight:nElement())
   return torch.cmul(rows, kit.viewed(self.weight, 1, -1):expandAs(rows))
end

function WeightedMSECriterion:updateOutput(input, target) return loops.squared(self, input, weighted(self, target)) end

function WeightedMSECriterion:updateGradInput(input, target)
   return loops.squaredBack(self, input, weighted(self, target))
end

local L1Cost = kit.layer('L1Cost', 'Criterion')

--- Is the L1 norm of the input, and takes no target.
function L1Cost:__init() Criterion.__init(self) end

function L1Cost:updateOutput(input)
   self.output = kit.expectTensor(self, input):norm(1)
   return self.output
end

function L1Cost:updateGradInput(input) return self.gradInput:sign(input) end

function L1Cost:clearState() return nn.utils.clear(self, 'gradInput') end

local function likelihood(name, least, most)
   local class = kit.criterion(name, 'classNLL')

   --- Is minus the log-probability of each right class. Classes may have weights; ignoreIndex counts for nothing.
   function class:__init(weights, sizeAverage, ignoreIndex)
      kit.startCriterion(self, sizeAverage, weights)
      self.ignoreIndex = ignoreIndex or -100
      self.output_tensor, self.total_weight_tensor, self.target = torch.zeros(1), torch.ones(1), torch.LongTensor{0}
   end

   function class:updateOutput(input, target)
      local loss, weight = loops.classNLL(self, kit.expectDims(self, input, least, most), target)
      if self.total_weight_tensor then self.total_weight_tensor[1] = weight end
      return loss, weight
   end
end

likelihood('ClassNLLCriterion', 1, 2)
likelihood('SpatialClassNLLCriterion', 4, 4)

local CrossEntropyCriterion = kit.layer('CrossEntropyCriterion', 'Criterion')

--- Is LogSoftMax and then ClassNLLCriterion, which it keeps in the fields lsm and nll.
function CrossEntropyCriterion:__init(weights, sizeAverage)
   Criterion.__init(self)
   self.lsm, self.nll = nn.LogSoftMax(), nn.ClassNLLCriterion(weights, sizeAverage)
   self.sizeAverage, self.oldSizeAverage = self.nll.sizeAverage, self.nll.sizeAverage
end

local function scores(self, input)
   -- Scripts set sizeAverage here or on nll, and the last change wins.
   if self.sizeAverage ~= self.oldSizeAverage then
      self.nll.sizeAverage, self.oldSizeAverage = self.sizeAverage, self.sizeAverage
   end
   return kit.expectDims(self, kit.expectTensor(self, input):dim() > 2 and input:squeeze() or input, 1, 2)
end

function CrossEntropyCriterion:updateOutput(input, target)
   self.output = loops.classNLL(self.nll, loops.LogSoftMax(self.lsm, scores(self, input)), target)
   return self.output
end

function CrossEntropyCriterion:updateGradInput(input, target)
   local seen = scores(self, input)
   local gradient = loops.classNLLBack(self.nll, self.lsm.output, target)
   return self.gradInput:set(loops.LogSoftMaxBack(self.lsm, seen, gradient):viewAs(input))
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
