local check = require 'check'

-- The numbers here are those that Torch7 draws from the seed 42.
local streams = {
   {'uniform', {-1, 3}, {0.498160457238555, 2.18617193680257, 2.80285724624991, -0.266260849311948}},
   {'normal', {1, 2}, {-1.51642485902352, 3.53100969906442, 2.21269479389981, 0.611980219708965}},
   {'logNormal', {0.5, 0.25}, {1.20375626973841, 2.26228691826201, 1.91858291654656, 1.57066253547706}},
   {'exponential', {2}, {0.23463404136092, 0.796150260491858, 1.50506076773116, 0.10132425081555}},
   {'cauchy', {1, 2}, {0.16818553085655, 3.69081733867271, 13.8135406305431, -2.0775819988378}},
   {'geometric', {0.8}, {3, 8, 14, 1}},
   {'bernoulli', {}, {1, 0, 0, 1}},
   {'random', {1, 100}, {43, 68, 77, 15}},
   {'random', {}, {1608637542, 3421126067, 4083286876, 787846414}},
}

for _, stream in ipairs(streams) do
   local name, parameters, want = unpack(stream)
   check.case(('%s(%s) follows the seed'):format(name, table.concat(parameters, ', ')), function()
      local x, own = torch.Tensor(2, 2):t(), torch.Generator()
      torch.manualSeed(42)
      torch.manualSeed(own, 42)
      check.near(x[name](x, own, unpack(parameters)):clone():view(4), want, 1e-13)
      for i = 1, 4 do check.near(torch[name](unpack(parameters)), want[i], 1e-13) end
   end)
end

check.case('permutations and categories follow the seed', function()
   local weights = torch.Tensor{1, 2, 3, 0, 4}
   torch.manualSeed(42)
   check.equal(torch.randperm(8), {7, 4, 1, 8, 3, 2, 5, 6})
   torch.manualSeed(42)
   check.equal(torch.multinomial(weights, 4), {3, 5, 2, 1})
   check.equal(torch.multinomial(weights, 6, true), {5, 5, 3, 3, 2, 3})
   torch.manualSeed(42)
   check.equal(torch.randperm(2000):dot(torch.range(1, 2000)), 1994530374)
end)

check.case('random fills each type within its range', function()
   for type, want in pairs{Byte = 102, Char = 102, Short = 23654, Int = 1608637542, Float = 14801927} do
      torch.manualSeed(42)
      check.equal(torch[type .. 'Tensor'](1):random()[1], want, type)
   end
end)

check.case('bernoulli takes a probability for each element', function()
   check.equal(torch.ByteTensor(2, 2):bernoulli(torch.FloatTensor{{1, 1}, {0, 0}}:t()), {{1, 0}, {1, 0}})
end)

check.case('a state holds the waiting half of a pair of normal numbers', function()
   torch.manualSeed(42)
   torch.randn(701)
   local state, other = torch.getRNGState(), torch.Generator()
   check.equal(state:nElement(), 5048)
   torch.setRNGState(other, state)
   check.equal(torch.initialSeed(other), 42)
   check.equal(torch.normal(other), torch.normal())
   check.equal({torch.random(other), torch.random()}, {3678595840, 3678595840})
end)

check.case('seed returns what repeats the stream', function()
   local seed, first = torch.seed(), torch.rand(3)
   torch.manualSeed(seed)
   check.equal(torch.rand(3), first)
end)

check.case('the alias method draws only categories that have weight', function()
   local state = torch.multinomialAliasSetup(torch.Tensor{0, 3, 0, 1})
   local counts = torch.multinomialAlias(torch.LongTensor(20, 20), state):double():histc(4, 1, 4)
   check.equal({counts[1], counts[3], counts[2] > counts[4]}, {0, 0, true})
end)

check.case('impossible parameters are errors', function()
   check.fails(function() torch.normal(0, 0) end, 'strictly positive')
   check.fails(function() torch.Tensor(2):bernoulli(0 / 0) end, '>= 0 and <= 1')
   check.fails(function() torch.Tensor(2):bernoulli(torch.Tensor{0.5, 2}) end, '>= 0 and <= 1')
   check.fails(function() torch.geometric(1) end, '> 0 and < 1')
   check.fails(function() torch.random(5, 4) end, 'lower bound')
   check.fails(function() torch.randperm(0) end, 'strictly positive')
   check.fails(function() torch.randperm(2 ^ 50) end, 'memory')
   check.fails(function() torch.multinomial(torch.ones(2), 3) end, 'without replacement')
   check.fails(function() torch.multinomial(torch.zeros(2), 1) end, 'sum of probabilities')
   check.fails(function() torch.multinomial(torch.Tensor{2, -1}, 1) end, 'probability 2 is -1')
   check.fails(function() torch.multinomialAlias(torch.LongTensor(1), {}) end, 'multinomialAliasSetup')
   check.fails(function() torch.setRNGState(torch.ByteTensor(5048):zero()) end, 'invalid RNG state')
end)

check.case('a generator is saved where it stands', function()
   local own = torch.Generator()
   torch.normal(own)
   for _, format in ipairs{'binary', 'ascii'} do
      local copy = torch.deserialize(torch.serialize(own, format), format)
      check.equal(torch.randn(copy, 4), torch.randn(own, 4))
   end
end)

check.case('a table of their class is neither a generator nor a timer', function()
   check.raises(function() torch.random(torch.setmetatable({}, 'torch.Generator')) end, 'cannot stand for')
   check.raises(function() torch.setmetatable({}, 'torch.Timer'):stop() end, 'cannot stand for')
end)
