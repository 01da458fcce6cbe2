local check = require 'check'

check.case('a seed set before nn is loaded gives the stream that it does in Torch7', function()
   torch.manualSeed(1)
   require 'nn'
   check.equal(torch.random(), 491263)
end)

check.case('contrast is normalized as in Torch7, at any size of image', function()
   local layer = nn.SpatialContrastiveNormalization(1, torch.Tensor{1, 2, 1})
   local image = torch.Tensor{{{1, 2, 4}, {3, 0, 5}}}
   layer:forward(torch.rand(2, 1, 4, 4))
   check.near(layer:forward(image), {{{-0.4257997, -0.1309931, 0.4379834}, {0.7030300, -1.2092580, 0.8240597}}})
   check.fails(function() nn.SpatialSubtractiveNormalization(1, torch.ones(3, 4)) end, 'odd sizes, not 3x4')
end)

check.case('Convert casts, reorders and flattens', function()
   local bytes = torch.range(1, 6):view(1, 2, 3):byte()
   check.equal(nn.Convert():float():forward(bytes):type(), 'torch.FloatTensor')
   check.equal(nn.Convert('bhw', 'whb'):forward(bytes), {{{1}, {4}}, {{2}, {5}}, {{3}, {6}}})
   check.equal(nn.Convert('hw', 'f'):forward(bytes), {{1, 2, 3, 4, 5, 6}})
   check.equal(nn.Convert('hw', 'f'):forward(bytes[1]), {1, 2, 3, 4, 5, 6})
   check.equal(nn.Convert('b', 'bt'):forward(bytes[1][2]), {{4}, {5}, {6}})
   check.fails(function() nn.Convert('bf', 'bchw') end, 'cannot convert bf to bchw')
   check.fails(function() nn.Convert('bf', 'b'):forward(bytes[1]) end, 'cannot convert 3 features')
end)
