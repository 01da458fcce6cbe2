-- The functions for choosing and asking about GPUs. There is one, which is the CPU, whatever number a script gives it.
require 'cutorch.types'
local cutorch = {hasHalf = true}

-- A script's threads come after it, and need not say so again.
if not rawget(_G, '__threadid') then io.stderr:write('wick: there is no GPU; cutorch, cunn and cudnn use the CPU\n') end

-- Work is never queued.
for name in ([[synchronize synchronizeAll deviceReset setHeapTracking seedAll
   reserveStreams setStream setDefaultStream streamSynchronize streamWaitFor streamWaitForMultiDevice streamBarrier
   streamBarrierMultiDevice reserveBlasHandles setBlasHandle setPeerToPeerAccess setKernelPeerToPeerAccess]]
):gmatch('%a+') do
   cutorch[name] = function() end
end

for name, answer in pairs{
   getDeviceCount = 1, getStream = 0, getNumStreams = 0, getBlasHandle = 1, getNumBlasHandles = 1,
   getDriverVersion = 8000, getRuntimeVersion = 8000, isCachingAllocatorEnabled = false,
   getPeerToPeerAccess = true, getKernelPeerToPeerAccess = true,
   hasHalfInstructions = false, hasFastHalfInstructions = false,
} do
   cutorch[name] = function() return answer end
end

local device = 1

--- Notes the number that getDevice will return. Any number means the CPU.
function cutorch.setDevice(number)
   device = tonumber(number) or error('cutorch.setDevice: a number is expected, not ' .. torch.type(number), 2)
end

--- Returns the number that setDevice was last given, or 1.
function cutorch.getDevice() return device end

local function restore(previous, ok, ...)
   device = previous
   if not ok then error((...), 0) end
   return ...
end

--- Calls a function with a device chosen, and returns its results.
function cutorch.withDevice(number, body)
   local previous = device
   cutorch.setDevice(number)
   return restore(previous, pcall(body))
end

-- Scripts choose the device with the most room, or print the difference between two readings.
local NOMINAL_BYTES = 2 ^ 34

--- Returns the bytes that are free and their total, taking the device to have 16 GiB less what the process uses.
function cutorch.getMemoryUsage()
   return math.max(NOMINAL_BYTES - collectgarbage('count') * 1024, 0), NOMINAL_BYTES
end

--- Returns a table that describes the device, whose name is 'CPU'.
function cutorch.getDeviceProperties()
   local free, total = cutorch.getMemoryUsage()
   return {name = 'CPU', major = 3, minor = 0, multiProcessorCount = torch.getnumcores(), totalGlobalMem = total,
      freeGlobalMem = free}
end

local ownSeed

--- Is torch.manualSeed, as there is one generator. The seed that a script has already given to torch is passed over, so
--- that the weights drawn after the two calls are those of Torch7.
function cutorch.manualSeed(seed)
   if seed == ownSeed or seed ~= torch.initialSeed() then
      torch.manualSeed(seed)
      ownSeed = seed
   end
end
cutorch.manualSeedAll = cutorch.manualSeed

--- Is torch.initialSeed.
function cutorch.initialSeed() return torch.initialSeed() end
cutorch.seed = cutorch.initialSeed

--- Is torch.getRNGState.
function cutorch.getRNGState() return torch.getRNGState() end

--- Is torch.setRNGState, but passes over a state that a real GPU gave.
function cutorch.setRNGState(state)
   if state:nElement() == torch.getRNGState():nElement() then torch.setRNGState(state) end
end

for _, name in ipairs{'Byte', 'Int', 'Long', 'Half', 'Float', 'Double'} do
   cutorch['createCudaHost' .. name .. 'Tensor'] = function(...)
      local x = torch[name .. 'Tensor']()
      return ... and x:resize(...) or x
   end
end
cutorch.createCudaHostTensor = cutorch.createCudaHostFloatTensor

rawset(_G, 'cutorch', cutorch)
return cutorch
