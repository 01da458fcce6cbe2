-- A small perceptron trained one sample at a time, as the tutorials do.
-- Usage: INTERPRETER small_net.lua [STEPS]
require 'nn'
torch.manualSeed(1)
local net = nn.Sequential():add(nn.Linear(10, 32)):add(nn.Tanh()):add(nn.Linear(32, 4)):add(nn.LogSoftMax())
local loss, x, total = nn.ClassNLLCriterion(), torch.randn(1000, 10), 0
local start = os.clock()
for step = 1, tonumber(arg and arg[1]) or 15000 do
   local input = x[step % 1000 + 1]
   local class = (input[1] > 0 and 1 or 2) + (input[2] > 0 and 0 or 2)
   local out = net:forward(input)
   total = total + loss:forward(out, class)
   net:zeroGradParameters()
   net:backward(input, loss:backward(out, class))
   net:updateParameters(0.01)
end
print(string.format('small_net\t%.3f\t%.4f', os.clock() - start, total))
