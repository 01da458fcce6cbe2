-- Criteria that ask for a margin between right and wrong, and those for embeddings.
local nn = ...
local kit = getmetatable(nn).kit

local function start(self, margin, weights)
   kit.startCriterion(self, true, weights)
   self.margin = margin
end

kit.criterion('SoftMarginCriterion', 'softHinge')

local MarginCriterion = kit.criterion('MarginCriterion', 'hinge')

--- Is the mean of max(0, margin - y * x), for targets y of 1 or -1.
function MarginCriterion:__init(margin) start(self, margin or 1) end

local HingeEmbeddingCriterion = kit.criterion('HingeEmbeddingCriterion', 'embedded')

--- Is the mean of x where the target is 1, and of max(0, margin - x) where it is -1.
function HingeEmbeddingCriterion:__init(margin) start(self, margin or 1) end

local MultiMarginCriterion = kit.criterion('MultiMarginCriterion', 'multiMargin')

--- Penalizes each wrong class that scores within margin of the right one, to the power p, which is 1 or 2.
function MultiMarginCriterion:__init(p, weights, margin)
   start(self, margin or 1, weights)
   self.p = p or 1
   if self.p ~= 1 and self.p ~= 2 then kit.fail(self, 'p must be 1 or 2, not %s', tostring(p)) end
end

local MultiLabelMarginCriterion = kit.criterion('MultiLabelMarginCriterion', 'multiLabelMargin')

--- Is MultiMarginCriterion for several right classes, which the target lists and then pads with zeros.
function MultiLabelMarginCriterion:__init()
   start(self)
   self.isTarget = torch.Tensor()
end

local MultiLabelSoftMarginCriterion = kit.criterion('MultiLabelSoftMarginCriterion', 'logit')

--- Is Sigmoid and then BCECriterion.
function MultiLabelSoftMarginCriterion:__init(weights, sizeAverage)
   kit.startCriterion(self, sizeAverage, weights)
   self.sigmoid = nn.Sigmoid()
end

-- Defines a criterion on pairs {x1, x2}. measure is as kit.cosines, and the loop of the given name judges its numbers
-- against what marginOf makes of the margin.
local function onPairs(name, defaultMargin, measure, loop, marginOf)
   local class = kit.layer(name, 'Criterion', {sizeAverage = true})

   --- Makes the criterion, for a pair of inputs and a target of 1 or -1.
   function class:__init(margin)
      start(self, margin or defaultMargin)
      self.gradInput = {torch.Tensor(1), torch.Tensor(1)}
   end

   local function judge(self, pass, input, target)
      local numbers, slopesOf = measure(self, kit.expectAlike(self, input, 2))
      local settings = {margin = marginOf and marginOf(self.margin) or self.margin, sizeAverage = self.sizeAverage}
      return kit.loops[pass](settings, numbers, target), slopesOf
   end

   function class:updateOutput(input, target)
      self.output = judge(self, loop, input, target)
      return self.output
   end

   function class:updateGradInput(input, target)
      local gradient, slopesOf = judge(self, loop .. 'Back', input, target)
      return kit.chainPairs(self, input, gradient, slopesOf())
   end
end

onPairs('MarginRankingCriterion', 1, function(_, a, b)
   return a - b, function()
      local ones = a.new(a:nElement(), 1):fill(1)
      return ones, -ones
   end
end, 'hinge')

onPairs('L1HingeEmbeddingCriterion', 1, function(_, a, b)
   return a.new{a:dist(b, 1)}, function()
      local signs = (a - b):sign():view(1, -1)
      return signs, -signs
   end
end, 'embedded')

-- With 1 - cos for the distance, cos - margin is (1 - margin) - distance.
onPairs('CosineEmbeddingCriterion', 0, function(self, a, b)
   local cosines, slopesOf = kit.cosines(self, a, b)
   return cosines:neg():add(1), function()
      local first, second = slopesOf()
      return first:neg(), second:neg()
   end
end, 'embedded', function(margin) return 1 - margin end)
