-- Layers that compare their input with learned templates.
local nn = ...
local kit, Module = getmetatable(nn).kit, nn.Module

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

-- Turns differences into the gradient with respect to them.
local function pulls(apart, gradOutput)
   local distances = apart:norm(2, 2):add(1e-7)
   return apart:cmul(distances:pow(-1):cmul(gradOutput):expandAs(apart))
end

function Euclidean:updateOutput(input)
   return unbatched(self.output, offsets(self, input):norm(2, 2):select(2, 1), input)
end

function Euclidean:updateGradInput(input, gradOutput)
   return self.gradInput and self.gradInput:resizeAs(input):copy(pulls(offsets(self, input), gradOutput):sum(3))
end

function Euclidean:accGradParameters(input, gradOutput, scale)
   self.gradWeight:add(-(scale or 1), pulls(offsets(self, input), gradOutput):sum(1))
end

local WeightedEuclidean = kit.layer('WeightedEuclidean')
WeightedEuclidean.accUpdateGradParameters = Module.sharedAccUpdateGradParameters

--- Is Euclidean, with each difference times a learned factor from the field diagCov.
function WeightedEuclidean:__init(inputSize, outputSize)
   Module.__init(self)
   kit.addParameter(self, 'weight', inputSize, outputSize)
   self.diagCov, self.gradDiagCov = self.weight:clone(), self.weight:clone()
   self:reset()
end

function WeightedEuclidean:reset(deviation)
   self.diagCov:fill(1)
   return Euclidean.reset(self, deviation)
end

function WeightedEuclidean:parameters() return {self.weight, self.diagCov}, {self.gradWeight, self.gradDiagCov} end

local function factorsFor(self, apart) return nn.utils.addSingletonDimension(self.diagCov):expandAs(apart) end

function WeightedEuclidean:updateOutput(input)
   local apart = offsets(self, input)
   return unbatched(self.output, apart:cmul(factorsFor(self, apart)):norm(2, 2):select(2, 1), input)
end

-- Returns the gradients with respect to the differences and to their factors, for each sample.
local function weightedPulls(self, input, gradOutput)
   local apart = offsets(self, input)
   local factors = factorsFor(self, apart)
   local pull = pulls(torch.cmul(apart, factors), gradOutput)
   return torch.cmul(pull, factors), pull:cmul(apart)
end

function WeightedEuclidean:updateGradInput(input, gradOutput)
   return self.gradInput and self.gradInput:resizeAs(input):copy(weightedPulls(self, input, gradOutput):sum(3))
end

function WeightedEuclidean:accGradParameters(input, gradOutput, scale)
   local ofDifferences, ofFactors = weightedPulls(self, input, gradOutput)
   self.gradWeight:add(-(scale or 1), ofDifferences:sum(1))
   self.gradDiagCov:add(scale or 1, ofFactors:sum(1))
end

local Kmeans = kit.layer('Kmeans')

--- Gives the nearest of k centres for each row of a batch, and keeps the sum of squared distances in the field loss.
--- Its gradient moves each centre towards the mean of its rows, by scale if that is given.
function Kmeans:__init(k, dim, scale)
   Module.__init(self)
   if not (kit.expectNumber(self, 'k', k) > 0 and kit.expectNumber(self, 'dim', dim) > 0) then
      kit.fail(self, 'k and dim must be positive')
   end
   kit.addParameter(self, 'weight', k, dim)
   self.k, self.dim, self.scale, self.loss, self.clusterSampleCount = k, dim, scale, 0, torch.Tensor(k)
   self:reset()
end

--- Draws the centres uniformly, within a bound of 0.
function Kmeans:reset(bound) self.weight:uniform(-(bound or 1), bound or 1) end

local function expectSamples(self, input) return expectFeatures(self, kit.expectDims(self, input, 2, 2), self.dim) end

local function squaredDistances(samples, centre)
   return (samples - centre:view(1, -1):expandAs(samples)):pow(2):sum(2):view(-1)
end

--- Takes rows of a batch at random for the centres.
function Kmeans:initRandom(input)
   local count = expectSamples(self, input):size(1)
   if count < self.k then kit.fail(self, '%d samples are too few for %d centres', count, self.k) end
   self.weight:copy(input:index(1, torch.LongTensor(self.k):random(1, count)))
end

--- Takes rows of a batch for the centres: each from the fraction 1 - p that lies furthest from those before it.
function Kmeans:initKmeansPlus(input, p)
   self.p = p or self.p or 0.95
   if not (self.p >= 0 and self.p <= 1) then kit.fail(self, 'p is %g, but must be from 0 to 1', self.p) end
   local count = expectSamples(self, input):size(1)
   local nearest, candidates = input.new(count):fill(math.huge), math.max(math.ceil((1 - self.p) * count), 1)
   self.weight[1]:copy(input[torch.random(count)])
   for i = 2, self.k do
      local _, furthest = nearest:cmin(squaredDistances(input, self.weight[i - 1])):sort(true)
      self.weight[i]:copy(input[furthest[torch.random(candidates)]])
   end
end

function Kmeans:updateOutput(input)
   local distances = input.new(self.k, expectSamples(self, input):size(1))
   for i = 1, self.k do distances[i]:copy(squaredDistances(input, self.weight[i])) end
   local least, nearest = distances:min(1)
   self.loss = least:sum()
   return kit.assign(self.output, nearest[1])
end

function Kmeans:updateGradInput(input) return self.gradInput:resizeAs(input):zero() end

function Kmeans:accGradParameters(input, _, scale)
   local nearest, counts = self.output:long(), self.clusterSampleCount
   counts:zero():indexAdd(1, nearest, input.new(nearest:size()):fill(1))
   local sums = self.weight.new(self.weight:size()):zero()
   sums:indexAdd(1, nearest, self.weight:index(1, nearest):csub(input))
   self.gradWeight:addcdiv(self.scale or scale or 1, sums, torch.add(counts, 1e-7):view(-1, 1):expandAs(sums))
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
