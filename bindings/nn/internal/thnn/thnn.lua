-- The parts of nn.THNN that are not loops. One table of those serves floats and doubles.
local THNN = ...

THNN.kernels = {['torch.FloatTensor'] = THNN, ['torch.DoubleTensor'] = THNN}
for name in pairs(THNN.kernels) do torch.getmetatable(name).THNN = THNN end

--- Returns its argument, since the loops take nil for a tensor that is absent.
function THNN.optionalTensor(tensor) return tensor or nil end

--- Returns nothing: the loops have no state.
function THNN.getState() end

--- Calls the loop of a name for a type of tensor.
function THNN.runKernel(name, typeName, ...)
   local loops = THNN.kernels[typeName] or error('nn.THNN has no loops for ' .. tostring(typeName), 2)
   local loop = loops[name] or error('nn.THNN has no loop called ' .. tostring(name), 2)
   loop(...)
end
