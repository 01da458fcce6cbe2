-- Builds the inputs that the catalogues describe, and computes with tensors nested in tables.
local nested = {}

function nested.build(description)
   if type(description) == 'function' then return description() end
   if type(description) == 'number' then return description end
   if type(description) == 'string' then
      local sizes = {}
      for size in description:gmatch('%d+') do sizes[#sizes + 1] = tonumber(size) end
      local positive = description:sub(1, 1) == '+'
      return torch.Tensor(unpack(sizes)):uniform(positive and 0.1 or -1, positive and 0.9 or 1)
   end
   local list = {}
   for i, item in ipairs(description) do list[i] = nested.build(item) end
   return list
end

local function isReal(value) return torch.type(value):find('Double') or torch.type(value):find('Float') end

-- Applies f to each tensor of real numbers, and keeps indices, masks and numbers as they are.
function nested.map(value, f)
   if type(value) ~= 'table' then return isReal(value) and f(value) or value end
   local mapped = {}
   for i, item in ipairs(value) do mapped[i] = nested.map(item, f) end
   return mapped
end

-- Calls f on each tensor of real numbers in a, with what b has in its place.
function nested.each(a, b, f)
   if type(a) ~= 'table' then return isReal(a) and f(a, b) end
   for i, item in ipairs(a) do nested.each(item, b[i], f) end
end

function nested.clone(value) return nested.map(value, function(tensor) return tensor:clone() end) end

function nested.random(value)
   return nested.map(value, function(tensor) return tensor.new(tensor:size()):uniform(-1, 1) end)
end

function nested.dot(a, b)
   local sum = 0
   nested.each(a, b, function(x, y) sum = sum + x:dot(y) end)
   return sum
end

return nested
