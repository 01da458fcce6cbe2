-- nn.utils: helpers for tensors nested in tables.
local nn = ...
local kit = getmetatable(nn).kit
local utils = {}
nn.utils = utils

-- Views of one storage become views of one storage, because the cache remembers what each turned into.
local function castTensor(tensor, typeName, cache)
   local class = torch.getmetatable(typeName)
   if not (class and typeName:find('Tensor$')) then
      kit.fail('nn.utils.recursiveType', '%s is not a tensor type', typeName)
   end
   local cast, storage = class.new(), tensor:storage()
   if not storage or storage:size() == 0 then return cast end
   local key = torch.pointer(storage)
   if not cache[key] then
      cache[key] = class.new(storage:size()):copy(tensor.new(storage)):storage()
      cache[cache[key]] = storage -- while it lives, no other storage can get its address
   end
   return tensor:dim() > 0 and cast:set(cache[key], tensor:storageOffset(), tensor:size(), tensor:stride()) or cast
end

--- Casts a tensor, or those in a table or a module, and keeps what they share. Calls may share a cache.
function utils.recursiveType(value, typeName, cache)
   cache = cache or {}
   if torch.isTensor(value) then
      if value:type() == typeName then return value end
      cache[value] = cache[value] or castTensor(value, typeName, cache)
      return cache[value]
   elseif torch.type(value) == 'table' then
      for key, item in pairs(value) do value[key] = utils.recursiveType(item, typeName, cache) end
   elseif torch.isTypeOf(value, 'nn.Module') or torch.isTypeOf(value, 'nn.Criterion') then
      value:type(typeName, cache)
   end
   return value
end

-- Gives target the nesting of source, with what combine makes of each pair of leaves.
local function zip(target, source, combine, prune)
   if torch.isTensor(source) then return combine(torch.isTensor(target) and target or nil, source) end
   if torch.type(source) ~= 'table' then
      kit.fail('nn.utils', 'a tensor or a table of them is expected, not %s', torch.type(source))
   end
   if torch.type(target) ~= 'table' then target = {target} end
   for key, item in pairs(source) do target[key] = zip(target[key], item, combine, prune) end
   for key in pairs(prune and target or {}) do
      if source[key] == nil then target[key] = nil end
   end
   return target
end

local function resizeLeaf(target, source) return (target or source.new()):resize(source:size()) end
local function copyLeaf(target, source) return resizeLeaf(target, source):copy(source) end

--- Gives target the nesting and the sizes of source, and returns both.
function utils.recursiveResizeAs(target, source)
   return zip(target, source, resizeLeaf, true), source
end

--- Copies nested tensors into target, and returns both.
function utils.recursiveCopy(target, source)
   return zip(target, source, copyLeaf), source
end

--- Fills nested tensors with a number.
function utils.recursiveFill(target, value)
   return zip(target, target, function(tensor) return tensor:fill(value) end)
end

--- Adds nested tensors to target, times a scale that may be left out, and returns both.
function utils.recursiveAdd(target, scale, source)
   if source == nil then scale, source = 1, scale end
   return zip(target, source, function(sum, term)
      return kit.expectTensor('nn.utils.recursiveAdd', sum, 'the sum'):add(scale or 1, term)
   end), source
end

--- Returns a view with one more dimension, of size 1, at dim or else first. A tensor to set may come before the others.
function utils.addSingletonDimension(...)
   local name, view, tensor, dim = 'nn.utils.addSingletonDimension', ...
   if select('#', ...) < 3 then view, tensor, dim = nil, view, tensor end
   local sizes, strides = kit.expectTensor(name, tensor):size():totable(), tensor:stride():totable()
   dim = dim or 1
   if dim < 1 or dim > #sizes + 1 then
      kit.fail(name, 'invalid dimension %d for a tensor of %s', dim, kit.shape(tensor))
   end
   table.insert(sizes, dim, 1)
   table.insert(strides, dim, 1)
   return kit.expectTensor(name, view or tensor.new(), 'the result')
      :set(tensor:storage(), tensor:storageOffset(), torch.LongStorage(sizes), torch.LongStorage(strides))
end

--- Makes output a view of input under the given sizes, or of a copy if input is not contiguous.
function utils.contiguousView(output, input, ...)
   return (output or input.new()):set(kit.viewed(input, ...))
end

--- Empties the named fields of an object. The names may come in a list.
function utils.clear(object, ...)
   for _, field in ipairs(type((...)) == 'table' and ... or {...}) do
      local value = object[field]
      if torch.isTensor(value) then
         value:set()
      elseif value then
         object[field] = torch.type(value) == 'table' and {} or nil
      end
   end
   return object
end
