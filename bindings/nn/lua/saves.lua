-- Classes for saved objects whose own class does not exist here: cudnn's layers, and whatever is not implemented.
--
-- This runs once for each such name. It is given a class of that name with no methods, and returns the class to use.
-- The one for nn.StandIn becomes the parent of the missing layers of other packages.
local nn, class = ...
local kit, Module = getmetatable(nn).kit, nn.Module
local name = class.__typename

local function refuse(self)
   kit.fail(self, 'this layer is not implemented in wick; if a package defines it, require that before loading')
end

for _, pass in ipairs{'updateOutput', 'updateGradInput', 'accGradParameters', 'accUpdateGradParameters'} do class[pass] = refuse end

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

-- How the fields of a cudnn layer become those of its twin, where they differ. Each may return another twin.
local CONVERSIONS = {
   ReLU = function(self) self.threshold, self.val = 0, 0 end,
   ClippedReLU = function(self)
      self.min_val, self.max_val = 0, self.ceiling
      return 'nn.HardTanh'
   end,
   SpatialAveragePooling = function(self)
      self.divide, self.count_include_pad = true, not tostring(self.mode):find('EXCLUDE_PADDING')
   end,
   -- It is stored as a convolution of images, with a row for each frame. nn's has no padding.
   TemporalConvolution = function(self)
      if (self.padH or 0) ~= 0 then return name end
      self.kW, self.dW = self.kH, self.dH
      for _, field in ipairs{'weight', 'gradWeight'} do
         self[field] = self[field] and self[field]:view(self.outputFrameSize, -1)
      end
   end,
}

local function readCudnn(self, file, version, leaf)
   local twin = torch.getmetatable('nn.' .. leaf)
   ;(twin and twin.read or Module.read)(self, file, version)
   local target = CONVERSIONS[leaf] and CONVERSIONS[leaf](self) or 'nn.' .. leaf
   if torch.getmetatable(target) then torch.setmetatable(self, target) end
end

function class:read(file, version)
   if name == 'nn.GPU' or name == 'nn.DataParallelTable' then
      readWrapper(self, file, name == 'nn.GPU' or version >= 2)
   elseif name:find('^cudnn%.') then
      readCudnn(self, file, version, name:sub(#'cudnn.' + 1))
   else
      Module.read(self, file)
   end
end

return class
