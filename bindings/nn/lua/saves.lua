-- Classes for saved objects whose own class does not exist here.
--
-- This runs once for each such name. It is given a class of that name with no methods, and returns the class to use.
-- The one for nn.StandIn becomes the parent of the missing layers of other packages.
local nn, class = ...
local kit, Module = getmetatable(nn).kit, nn.Module
local name = class.__typename

local function refuse(self)
   kit.fail(self, 'this layer is not implemented in wick; if a package defines it, require that before loading')
end

for _, pass in ipairs{'updateOutput', 'updateGradInput', 'accGradParameters', 'accUpdateGradParameters'} do
   class[pass] = refuse
end

-- It may have been a container, whose modules can still be reached.
for method in ([[parameters training evaluate zeroGradParameters updateParameters reset share clearState
   add get size applyToModules]]):gmatch('%a+') do
   class[method] = function(self, ...)
      local inherited = (type(self.modules) == 'table' and nn.Container or Module)[method]
      return (inherited or refuse)(self, ...)
   end
end

-- A wrapper that spread one module over GPUs becomes a Sequential of that module.
local function readWrapper(self, file, hasHeader)
   if hasHeader then file:readObject() end
   Module.read(self, file)
   local module = self.modules[1]
   for field in pairs(self) do self[field] = nil end
   torch.setmetatable(self, 'nn.Sequential'):__init()
   self:add(module)._type = module._type
end

function class:read(file, version)
   if name == 'nn.DataParallelTable' then
      readWrapper(self, file, version >= 2)
   else
      Module.read(self, file)
   end
end

return class
