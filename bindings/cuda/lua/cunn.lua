-- Lets nn's modules and criteria be cast to CUDA's types.
require 'cutorch'
require 'nn'
require 'cunn.parallel'
local places = require 'cutorch.places'

-- Layers compare the name that they are cast to with that of their tensors, which is the CPU's.
local function cpuName(name)
   local class = type(name) == 'string' and torch.getmetatable(name)
   return class and class.__typename or name
end

local recursiveType = nn.utils.recursiveType
function nn.utils.recursiveType(value, name, cache) return recursiveType(value, cpuName(name), cache) end

-- Returns a cast to floats that also notes where the parameters now lie, for the tensors' own cuda and float.
local function mover(place)
   return function(self, ...)
      local result = self:type('torch.FloatTensor', ...)
      for _, list in ipairs{(self.parameters or function() end)(self)} do
         for _, tensor in pairs(list) do
            if torch.isTensor(tensor) then places.set(tensor, place) end
         end
      end
      return result
   end
end

for _, class in ipairs{nn.Module, nn.Criterion} do
   local cast = class.type
   function class:type(name, ...) return cast(self, cpuName(name), ...) end
   function class:cudaDouble(...) return self:type('torch.DoubleTensor', ...) end
   class.cuda, class.cudaHalf, class.float = mover 'device', mover 'device', mover 'host'
end

local flatten = nn.Module.flatten
function nn.Module.flatten(tensors)
   local onDevice = tensors and tensors[1] and places.get(tensors[1]) == 'device'
   return places.set(flatten(tensors), onDevice and 'device' or 'host')
end

return true
