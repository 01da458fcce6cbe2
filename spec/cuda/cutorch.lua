local check = require 'check'

check.case('the names of CUDA types need cutorch', function()
   check.fails(function() torch.ones(1):type('torch.CudaTensor') end, "require 'cutorch'")
   check.fails(function() torch.ones(1)[torch.FloatTensor{1}] = 2 end, 'cannot be indexed')
end)

local cutorch = require 'cutorch'

check.case("they are other names for the CPU's", function()
   local x = torch.range(1, 2)
   check.equal({x:cuda():type(), x:cudaLong():type(), x:type('torch.CudaByteTensor'):type(), torch.type(x:cudaHalf())},
      {'torch.FloatTensor', 'torch.LongTensor', 'torch.ByteTensor', 'torch.FloatTensor'})
   check.equal({torch.CudaTensor{1}, torch.CudaStorage{2}, cutorch.createCudaHostTensor(2, 3):size()},
      {{1}, {2}, {2, 3}})
   torch.setdefaulttensortype('torch.CudaTensor')
   check.equal(torch.ones(1):type(), 'torch.FloatTensor')
   torch.setdefaulttensortype('torch.DoubleTensor')
end)

check.case('a move to or from the GPU copies, and staying there does not', function()
   local host = torch.FloatTensor{1}
   local device = host:cuda()
   local back = device:float()
   device:cuda():mul(2)
   back:float():mul(5)
   check.equal({host, device, back}, {{1}, {2}, {5}})
end)

check.case('floats serve as masks and indices', function()
   local x, mask, indices = torch.CudaTensor{10, 30, 20}, torch.CudaTensor{1, 0, 1}, torch.CudaTensor{3, 1}
   check.equal({x[mask], x:maskedSelect(mask), x.new():maskedSelect(x, mask)}, {{10, 20}, {10, 20}, {10, 20}})
   check.equal({x:index(1, indices), x.new():index(x, 1, indices), torch.gather(x, 1, indices)},
      {{20, 10}, {20, 10}, {20, 10}})
   check.equal({x:clone():maskedFill(mask, 0), x:clone():scatter(1, indices, 0)}, {{0, 30, 0}, {0, 30, 0}})
   check.equal({torch.max(x.new(), indices, x, 1)}, {{30}, {2}})
   check.equal({x:max(), indices:multinomial(torch.CudaTensor{0, 0, 1}, 1), x:sort()},
      {30, {3}, {10, 20, 30}, {1, 3, 2}})
end)

check.case("a device is only a number, and its generator is torch's", function()
   check.equal({cutorch.withDevice(2, cutorch.getDevice), cutorch.getDevice(), cutorch.getDeviceCount()}, {2, 1, 1})
   local state = cutorch.getRNGState()
   local first = torch.random()
   cutorch.setRNGState(state)
   check.equal(torch.random(), first)
end)

check.case('cutorch.manualSeed makes draws repeat, but does not start again what torch has seeded', function()
   torch.manualSeed(5)
   local first, second = torch.random(), torch.random()
   torch.manualSeed(5)
   torch.random()
   cutorch.manualSeed(5)
   check.equal(torch.random(), second)
   torch.seed()
   for _ = 1, 2 do
      cutorch.manualSeed(5)
      check.equal(torch.random(), first)
   end
end)
