-- nn.GPU, which on a GPU machine keeps a module on one device.
local nn = ...
local kit = getmetatable(nn).kit

local GPU, Container = kit.class('GPU', 'Container')

--- Makes a container that only runs its module: every device is the CPU.
function GPU:__init(module, device, outdevice)
   Container.__init(self)
   if not torch.isTypeOf(module, 'nn.Module') then kit.fail(self, 'needs a module, not %s', torch.type(module)) end
   if type(device) ~= 'number' then kit.fail(self, 'the device must be a number, not %s', torch.type(device)) end
   self.modules[1], self.device, self.outdevice = module, device, outdevice or device
end

function GPU:setDevice(device)
   self.device = device or self.device
   return self
end

function GPU:updateOutput(input)
   self.output = self:rethrowErrors(self.modules[1], 1, 'updateOutput', input)
   return self.output
end

function GPU:updateGradInput(input, gradOutput)
   self.gradInput = self:rethrowErrors(self.modules[1], 1, 'updateGradInput', input, gradOutput)
   return self.gradInput
end

for _, pass in ipairs{'accGradParameters', 'accUpdateGradParameters'} do
   GPU[pass] = function(self, ...) self:rethrowErrors(self.modules[1], 1, pass, ...) end
end

function GPU:write(file)
   file:writeObject{self._type, self.device}
   Container.write(self, file)
end

function GPU:read(file)
   file:readObject()
   Container.read(self, file)
end

function GPU:__tostring__() return ('%s(%d) @ %s'):format(torch.type(self), self.device, tostring(self.modules[1])) end
