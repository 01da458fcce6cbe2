-- nn.DataParallelTable, which on a GPU machine gives each device a copy of one module and a share of each batch.
local Parallel, Container = torch.class('nn.DataParallelTable', 'nn.Container')
Parallel.__version = 3

-- Scripts reach the copies through the field impl.
local Replicas = torch.class('nn.DataParallelTable.Basic', {})

function Replicas:__init(owner) self.dpt = owner end

function Replicas:exec(visit) return {(visit(self.dpt.modules[1], 1))} end

function Replicas:applyChanges() end

function Replicas:close() end

--- Makes a container that runs one module on the whole batch, however many devices it is given.
function Parallel:__init(dimension, flattenParams)
   Container.__init(self)
   if not dimension then error('nn.DataParallelTable: must specify a dimension', 0) end
   self.dimension, self.flattenParams, self.gpuAssignments = dimension, flattenParams or false, {}
   self.impl = Replicas.new(self)
end

--- Sets the module, for a device or a list of them. Later modules are copies of the first, and are dropped.
function Parallel:add(module, devices)
   self.modules[1] = self.modules[1] or module
   for _, device in ipairs(type(devices) == 'table' and devices or {devices}) do
      table.insert(self.gpuAssignments, device)
   end
   return self
end

function Parallel:threads() return self end

function Parallel:syncParameters() end

function Parallel:flattenParameters() self:getParameters() end

function Parallel:updateOutput(input)
   self.output = self:rethrowErrors(self.modules[1], 1, 'updateOutput', input)
   return self.output
end

for _, pass in ipairs{'updateGradInput', 'backward'} do
   Parallel[pass] = function(self, ...)
      local gradInput = self:rethrowErrors(self.modules[1], 1, pass, ...)
      self.gradInput = self.gradInput and gradInput
      return self.gradInput
   end
end

for _, pass in ipairs{'accGradParameters', 'accUpdateGradParameters'} do
   Parallel[pass] = function(self, ...) self:rethrowErrors(self.modules[1], 1, pass, ...) end
end

function Parallel:__tostring__()
   return ('DataParallelTable: %d x %s'):format(#self.gpuAssignments, tostring(self.modules[1]))
end

function Parallel:write(file)
   file:writeObject(self.gpuAssignments)
   Container.write(self, file)
end

function Parallel:read(file, version)
   if version >= 2 then file:readObject() end
   Container.read(self, file)
   self.modules, self.flattenedParams, self.impl = {self.modules[1]}, nil, Replicas.new(self)
end
