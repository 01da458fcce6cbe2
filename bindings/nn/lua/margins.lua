-- Criteria that ask for a margin between right and wrong, and those for embeddings.
local nn = ...
local kit, THNN = getmetatable(nn).kit, require 'nn.THNN'

local function start(self, margin, weights)
   kit.startCriterion(self, true, weights)
   self.margin = margin
end

local function withMargin(self) return not not self.sizeAverage, self.margin or 1 end

kit.criterion('SoftMarginCriterion')

local MarginCriterion = kit.criterion('MarginCriterion', withMargin)

--- Is the mean of max(0, margin - y * x), for targets y of 1 or -1.
function MarginCriterion:__init(margin) start(self, margin or 1) end

local HingeEmbeddingCriterion = kit.criterion('HingeEmbeddingCriterion', withMargin)

--- Is the mean of x where the target is 1, and of max(0, margin - x) where it is -1.
function HingeEmbeddingCriterion:__init(margin) start(self, margin or 1) end

local MultiMarginCriterion = kit.criterion('MultiMarginCriterion', function(self)
   return not not self.sizeAverage, self.p or 1, self.weights, self.margin or 1
end)

--- Penalizes each wrong class that scores within margin of the right one, to the power p, which is 1 or 2.
function MultiMarginCriterion:__init(p, weights, margin)
   start(self, margin or 1, weights)
   self.p = p or 1
   if self.p ~= 1 and self.p ~= 2 then kit.fail(self, 'p must be 1 or 2, not %s', tostring(p)) end
end

local MultiLabelMarginCriterion = kit.criterion('MultiLabelMarginCriterion', function(self)
   return self.isTarget, not not self.sizeAverage
end)

--- Is MultiMarginCriterion for several right classes, which the target lists and then pads with zeros.
function MultiLabelMarginCriterion:__init()
   start(self)
   self.isTarget = torch.Tensor()
end

local MultiLabelSoftMarginCriterion = kit.criterion('MultiLabelSoftMarginCriterion', function(self)
   return not not self.sizeAverage, self.weights
end)

--- Is Sigmoid and then BCECriterion.
function MultiLabelSoftMarginCriterion:__init(weights, sizeAverage)
   kit.startCriterion(self, sizeAverage, weights)
   self.sigmoid = nn.Sigmoid()
end

-- Defines a criterion on pairs {x1, x2}. measure is as kit.cosines, and another criterion's loops judge its numbers.
local function onPairs(name, defaultMargin, judge, measure)
   local class = kit.class(name, 'Criterion')
   local forward, back = THNN[judge .. '_updateOutput'], THNN[judge .. '_updateGradInput']

   --- Makes the criterion, for a pair of inputs and a target of 1 or -1.
   function class:__init(margin)
      start(self, margin or defaultMargin)
      self.gradInput = {torch.Tensor(1), torch.Tensor(1)}
   end

   function class:updateOutput(input, target)
      self.output = forward(measure(self, kit.expectAlike(self, input, 2)), target, nil, withMargin(self))
      return self.output
   end

   function class:updateGradInput(input, target)
      local numbers, slopesOf = measure(self, kit.expectAlike(self, input, 2))
      local gradient = numbers.new()
      back(numbers, target, gradient, withMargin(self))
      return kit.chainPairs(self, input, gradient, slopesOf())
   end
end

onPairs('MarginRankingCriterion', 1, 'MarginCriterion', function(_, a, b)
   return a - b, function()
      local ones = a.new(a:nElement(), 1):fill(1)
      return ones, -ones
   end
end)

onPairs('L1HingeEmbeddingCriterion', 1, 'HingeEmbeddingCriterion', function(_, a, b)
   return a.new{a:dist(b, 1)}, function()
      local signs = kit.signs(a - b):view(1, -1)
      return signs, -signs
   end
end)

local CosineEmbeddingCriterion = kit.class('CosineEmbeddingCriterion', 'Criterion')

--- Is the mean of 1 - cos for a pair of inputs where the target is 1, and of max(0, cos - margin) where it is -1.
function CosineEmbeddingCriterion:__init(margin)
   start(self, margin or 0)
   self.gradInput = {torch.Tensor(), torch.Tensor()}
end

-- Returns the loss of each pair, the slope of that in its cosine, and the second result of kit.cosines.
local function cosineLosses(self, input, target)
   local cosines, slopesOf = kit.cosines(self, kit.expectAlike(self, input, 2))
   local signs = type(target) == 'number' and cosines.new{target} or kit.expectTensor(self, target, 'target')
   if signs:nElement() ~= cosines:nElement() then
      kit.fail(self, 'size mismatch: target is %s, for %d pairs', kit.shape(signs), cosines:nElement())
   end
   local like, unlike = signs:eq(1):typeAs(cosines), signs:eq(-1):typeAs(cosines)
   local losses = torch.add(cosines, -(self.margin or 0)):cmax(0):cmul(unlike):addcmul(like, 1 - cosines)
   local slopes = (unlike - like):maskedFill(losses:le(0), 0)
   return losses, self.sizeAverage and slopes:div(slopes:nElement()) or slopes, slopesOf
end

function CosineEmbeddingCriterion:updateOutput(input, target)
   local losses = cosineLosses(self, input, target)
   self.output = self.sizeAverage and losses:mean() or losses:sum()
   return self.output
end

function CosineEmbeddingCriterion:updateGradInput(input, target)
   local _, slopes, slopesOf = cosineLosses(self, input, target)
   return kit.chainPairs(self, input, slopes, slopesOf())
end
