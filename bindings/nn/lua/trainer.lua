-- nn.StochasticGradient: training an example at a time.
local nn = ...
local StochasticGradient = getmetatable(nn).kit.class('StochasticGradient')

--- Makes a trainer. Its settings are the fields learningRate, learningRateDecay, maxIteration, shuffleIndices, verbose,
--- hookExample and hookIteration.
function StochasticGradient:__init(module, criterion)
   self.module, self.criterion = module, criterion
   self.learningRate, self.learningRateDecay, self.maxIteration = 0.01, 0, 25
   self.shuffleIndices, self.verbose = true, true
end

-- Learns from each example once, and returns the mean loss.
local function sweep(self, dataset, order, rate)
   local total = 0
   for place = 1, dataset:size() do
      local example = dataset[self.shuffleIndices and order[place] or place]
      local input, target = example[1], example[2]
      local output = self.module:forward(input)
      total = total + self.criterion:forward(output, target)
      self.module:backwardUpdate(input, self.criterion:backward(output, target), rate)
      if self.hookExample then self:hookExample(example) end
   end
   return total / dataset:size()
end

--- Trains on a dataset, which has a method size and an {input, target} at each index.
function StochasticGradient:train(dataset)
   local order = torch.randperm(dataset:size())
   local iteration, loss = 0
   print('# StochasticGradient: training')
   repeat
      iteration = iteration + 1
      local slowing = iteration > 1 and iteration * self.learningRateDecay or 0
      loss = sweep(self, dataset, order, self.learningRate / (1 + slowing))
      if self.hookIteration then self:hookIteration(iteration, loss) end
      if self.verbose then print('# current error = ' .. loss) end
   until self.maxIteration > 0 and iteration >= self.maxIteration
   print('# StochasticGradient: you have reached the maximum number of iterations')
   print('# training error = ' .. loss)
end
