-- Layers that disturb their input while training.
local nn = ...
local kit = getmetatable(nn).kit
local Module = nn.Module

-- Defines a kind of dropout. The second version of the method scales up what it keeps, and the first scales
-- everything down in evaluation instead. maskSize gives the sizes of the mask for an input.
local function dropout(name, maskSize)
   local class = kit.layer(name)
   kit.scratch(class, 'noise')

   --- Changes the probability of dropping.
   function class:setp(p) self.p = p end

   local function drops(self) return self.p > 0 and (self.train or self.stochastic_inference) end

   local function masked(self, result, source)
      if self.inplace then result:set(source) end
      if drops(self) then
         local mask = self.noise
         return result:cmul(source, mask:nElement() == source:nElement() and mask or mask:expandAs(source))
      end
      if not self.v2 then return result:mul(source, 1 - self.p) end
      return self.inplace and result or result:resizeAs(source):copy(source)
   end

   function class:updateOutput(input)
      local size = maskSize(self, kit.expectTensor(self, input))
      if drops(self) then
         self.noise = (self.noise or input.new()):resize(size):bernoulli(1 - self.p)
         if self.v2 then self.noise:div(1 - self.p) end
      end
      return masked(self, self.output, input)
   end

   function class:updateGradInput(_, gradOutput) return masked(self, self.gradInput, gradOutput) end

   function class:__tostring__() return ('%s(%f)'):format(torch.type(self), self.p) end

   return class
end

local function start(self, p, stochasticInference)
   Module.__init(self)
   self.p, self.stochastic_inference = kit.expectNumber(self, 'p', p or 0.5), stochasticInference or false
   self.train, self.noise = true, torch.Tensor()
end

local Dropout = dropout('Dropout', function(_, input) return input:size() end)

--- Zeroes each element with probability p and scales up the rest. With v1, it scales down in evaluation instead.
function Dropout:__init(p, v1, inplace, stochasticInference)
   start(self, p, stochasticInference)
   if not (self.p >= 0 and self.p < 1) then
      kit.fail(self, 'p is %g, but must be at least 0 and less than 1', self.p)
   end
   self.v2, self.inplace = not v1, inplace
end

for name, axes in pairs{SpatialDropout = 2, VolumetricDropout = 3} do
   local class = dropout(name, function(self, input)
      local size = kit.expectDims(self, input, axes + 1, axes + 2):size()
      for d = #size - axes + 1, #size do size[d] = 1 end
      return size
   end)

   --- Zeroes each whole plane with probability p, and scales down in evaluation.
   function class:__init(p, stochasticInference) start(self, p, stochasticInference) end
end

local WhiteNoise = kit.layer('WhiteNoise')
kit.scratch(WhiteNoise, 'noise')

--- Adds normal noise while training, and its mean in evaluation.
function WhiteNoise:__init(mean, std)
   Module.__init(self)
   self.mean, self.std, self.noise = mean or 0, std or 0.1, torch.Tensor()
end

function WhiteNoise:updateOutput(input)
   if self.train == false then return self.output:add(input, self.mean) end
   return self.output:add(input, self.noise:resizeAs(input):normal(self.mean, self.std))
end

function WhiteNoise:updateGradInput(_, gradOutput) return kit.assign(self.gradInput, gradOutput) end

function WhiteNoise:__tostring__() return ('%s mean: %f, std: %f'):format(torch.type(self), self.mean, self.std) end
