-- Arithmetic on a tensor or on nested tables of them. Other packages require it, so the names are Torch7's.
local fail, isTensor = require('nngraph.utils').fail, torch.isTensor
local nesting = {}

-- Returns buffer with the nesting and the sizes of source. Where it had another form, it gets a copy.
function nesting.resizeNestedAs(buffer, source)
   if isTensor(source) then
      return torch.type(buffer) == torch.type(source) and buffer:resizeAs(source) or source:clone()
   end
   buffer = type(buffer) == 'table' and buffer or {}
   for key in pairs(buffer) do
      if source[key] == nil then buffer[key] = nil end
   end
   for key, item in pairs(source) do buffer[key] = nesting.resizeNestedAs(buffer[key], item) end
   return buffer
end

function nesting.cloneNested(source) return nesting.resizeNestedAs(nil, source) end

local function zip(method, target, source)
   if isTensor(target) then return target[method](target, source) end
   for key, item in pairs(source) do
      zip(method, target[key] or fail('nested tensors differ: only one side has the entry %s', tostring(key)), item)
   end
   return target
end

function nesting.copyNested(target, source) return zip('copy', target, source) end

function nesting.addNestedTo(target, source) return zip('add', target, source) end

function nesting.fillNested(target, value)
   if isTensor(target) then return target:fill(value) end
   for _, item in pairs(target) do nesting.fillNested(item, value) end
   return target
end

return nesting
