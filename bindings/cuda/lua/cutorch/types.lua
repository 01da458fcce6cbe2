-- CUDA's tensor types, as other names for the CPU's.
local torch, places = require 'torch', require 'cutorch.places'

local CPU_TYPES = {'Byte', 'Char', 'Short', 'Int', 'Long', 'Half', 'Float', 'Double'}

-- The CPU's halves have no arithmetic, so floats stand for CUDA's.
local TWINS = {Cuda = 'Float', CudaHalf = 'Float', CudaByte = 'Byte', CudaChar = 'Char', CudaShort = 'Short',
   CudaInt = 'Int', CudaLong = 'Long', CudaDouble = 'Double'}

for cuda, cpu in pairs(TWINS) do
   for _, family in ipairs{'Tensor', 'Storage'} do
      local name = 'torch.' .. cpu .. family
      local class = torch.getmetatable(name)
      torch.metatype('torch.' .. cuda .. family, class)
      torch.metatype(name, class) -- the latest name is the one that torch.type gives
      torch[cuda .. family] = torch[cpu .. family]
   end
end

-- Between a FloatTensor and a CudaTensor, float() and cuda() copy, and scripts count on that to keep an output from
-- the next pass. They also count on getting the tensor itself where it is in the right place already, as with a
-- model's parameters. One class cannot tell the two apart, so these copy unless the storage is known to be there.
local function mover(place)
   return function(x)
      if x:type() ~= 'torch.FloatTensor' then return places.set(x:type('torch.FloatTensor'), place) end
      return places.get(x) == place and x or places.set(x:clone(), place)
   end
end

local function asIndices(x) return torch.isTensor(x) and x:long() or x end
local function asMask(x) return torch.isTensor(x) and x:type() ~= 'torch.ByteTensor' and x:ne(0) or x end

-- cutorch took indices and masks of any type. Each of these returns a function like the given one that does so too.
local function takingIndices(original) -- they follow the dimension
   return function(a, b, c, d, ...)
      if type(b) == 'number' then
         if d == nil then return original(a, b, asIndices(c)) end
         return original(a, b, asIndices(c), d, ...)
      end
      return original(a, b, c, asIndices(d), ...)
   end
end

local function takingMask(original)
   return function(x, mask, value) return original(x, asMask(mask), value) end
end

local function endingInMask(original)
   return function(a, b, c)
      if c == nil then return original(a, asMask(b)) end
      return original(a, b, asMask(c))
   end
end

local function givingIndices(original) -- into its second argument, where it has three tensors
   return function(...)
      local values, indices, x = ...
      if not (torch.isTensor(x) and torch.isTensor(indices)) or indices:type() == 'torch.LongTensor' then
         return original(...)
      end
      local _, found = original(values, torch.LongTensor(), select(3, ...))
      return values, indices:resize(found:size()):copy(found)
   end
end

local function drawingIndices(original) -- into its first argument, where it has two tensors
   return function(...)
      local indices, x = ...
      if not (torch.isTensor(x) and torch.isTensor(indices)) or indices:type() == 'torch.LongTensor' then
         return original(...)
      end
      local drawn = torch.multinomial(select(2, ...))
      return indices:resize(drawn:size()):copy(drawn)
   end
end

local LENIENT = {
   index = takingIndices, indexCopy = takingIndices, indexAdd = takingIndices, indexFill = takingIndices,
   gather = takingIndices, scatter = takingIndices,
   maskedFill = takingMask, maskedCopy = takingMask, maskedSelect = endingInMask,
   max = givingIndices, min = givingIndices, sort = givingIndices, topk = givingIndices, multinomial = drawingIndices,
}

local function makeLenient(owner)
   for name, adapt in pairs(LENIENT) do
      if rawget(owner, name) then owner[name] = adapt(owner[name]) end
   end
end

makeLenient(torch)
for _, cpu in ipairs(CPU_TYPES) do
   local class = torch.getmetatable('torch.' .. cpu .. 'Tensor')
   makeLenient(class)
   for cuda, twin in pairs(TWINS) do class['c' .. cuda:sub(2)] = class[twin:lower()] end
   class.cuda, class.cudaHalf, class.float = mover 'device', mover 'device', mover 'host'
   class.getDevice = function(x) return x:storage() and 1 or 0 end
   torch.getmetatable('torch.' .. cpu .. 'Storage').getDevice = function() return 1 end
end
