-- The two base classes, nn.Module and nn.Criterion.
local nn = ...
local kit = getmetatable(nn).kit

local function castFields(self, typeName, cache)
   cache = cache or {}
   for field, value in pairs(self) do self[field] = nn.utils.recursiveType(value, typeName, cache) end
   return self
end

local function addCasts(class)
   --- Casts every tensor to torch.FloatTensor.
   function class:float(...) return self:type('torch.FloatTensor', ...) end

   --- Casts every tensor to torch.DoubleTensor.
   function class:double(...) return self:type('torch.DoubleTensor', ...) end

   --- Raises an error, unless cunn has been required.
   function class:cuda() kit.fail(self, "cuda() needs require 'cunn', which runs the model on the CPU") end
end

local Module = kit.class('Module')
addCasts(Module)

--- Makes a module that does nothing: the parent of every layer.
function Module:__init()
   self.output, self.gradInput = torch.Tensor(), torch.Tensor()
   self._type = self.output:type()
end

-- The passes

--- Computes the field output, and returns it. A layer overrides this.
function Module:updateOutput() return self.output end

--- Computes the field gradInput from input and gradOutput, and returns it. A layer overrides this.
function Module:updateGradInput() return self.gradInput end

--- Adds to the gradients of the parameters, from input, gradOutput and scale. A layer that has any overrides this.
function Module:accGradParameters() end

--- Returns the output for an input.
function Module:forward(input)
   return self:updateOutput(input)
end

--- Returns the gradient of the input that forward last saw, and adds scale times those of the parameters to theirs.
function Module:backward(input, gradOutput, scale)
   self:updateGradInput(input, gradOutput)
   self:accGradParameters(input, gradOutput, scale or 1)
   return self.gradInput
end

--- Is backward, but moves the parameters at once in place of keeping their gradients.
function Module:backwardUpdate(input, gradOutput, rate)
   self:updateGradInput(input, gradOutput)
   self:accUpdateGradParameters(input, gradOutput, rate)
   return self.gradInput
end

--- Runs forward, and backward too if there is a gradOutput.
function Module:__call__(input, gradOutput)
   self:forward(input)
   if not gradOutput then return self.output end
   self:backward(input, gradOutput)
   return self.output, self.gradInput
end

-- Parameters

--- Returns a list of the parameters and one of their gradients, or nothing if there are none.
function Module:parameters()
   if self.weight and self.bias then return {self.weight, self.bias}, {self.gradWeight, self.gradBias} end
   local only = self.weight or self.bias
   if only then return {only}, {self[self.weight and 'gradWeight' or 'gradBias']} end
end

--- Sets the gradients of the parameters to zero.
function Module:zeroGradParameters()
   for _, gradient in ipairs(select(2, self:parameters()) or {}) do gradient:zero() end
end

--- Subtracts rate times its gradient from each parameter.
function Module:updateParameters(rate)
   local parameters, gradients = self:parameters()
   for i, parameter in ipairs(parameters or {}) do parameter:add(-rate, gradients[i]) end
end

--- Subtracts from the parameters rate times their gradients for this input.
function Module:accUpdateGradParameters(input, gradOutput, rate)
   local update = self.shared and self.sharedAccUpdateGradParameters or self.defaultAccUpdateGradParameters
   update(self, input, gradOutput, rate)
end

--- Is accUpdateGradParameters, done by accumulating straight into the weight and the bias.
function Module:defaultAccUpdateGradParameters(input, gradOutput, rate)
   local gradWeight, gradBias = self.gradWeight, self.gradBias
   self.gradWeight, self.gradBias = self.weight, self.bias
   local ok, problem = pcall(self.accGradParameters, self, input, gradOutput, -rate)
   self.gradWeight, self.gradBias = gradWeight, gradBias
   if not ok then error(problem, 0) end
end

--- Is accUpdateGradParameters, done by way of the gradients.
function Module:sharedAccUpdateGradParameters(input, gradOutput, rate)
   if not self:parameters() then return end
   self:zeroGradParameters()
   self:accGradParameters(input, gradOutput, 1)
   self:updateParameters(rate)
end

--- Draws new parameters.
function Module:reset() end

-- Returns how many places of its storage lie from a tensor's first element to its last, and whether it skips any.
local function extent(tensor)
   local span, distinct = 1, 1
   for d = 1, tensor:dim() do
      span = span + (tensor:size(d) - 1) * tensor:stride(d)
      if tensor:stride(d) > 0 then distinct = distinct * tensor:size(d) end
   end
   return span, distinct < span
end

-- Returns the stretches of storage that tensors cover, in order: each has a storage, first, stop and members.
local function stretchesOf(tensors)
   local rank, storages, views = {}, 0, {}
   for _, tensor in ipairs(tensors) do
      if tensor:dim() > 0 then
         local key, first = torch.pointer(tensor:storage()), tensor:storageOffset()
         if not rank[key] then rank[key], storages = storages, storages + 1 end
         local span, sparse = extent(tensor)
         views[#views + 1] = {tensor = tensor, rank = rank[key], first = first, stop = first + span, sparse = sparse}
      end
   end
   table.sort(views, function(a, b) return a.rank < b.rank or a.rank == b.rank and a.first < b.first end)
   local stretches, open = {}, nil
   for _, view in ipairs(views) do
      if not open or open.rank ~= view.rank or view.first >= open.stop then
         open = {storage = view.tensor:storage(), rank = view.rank, first = view.first, stop = view.stop, members = {}}
         stretches[#stretches + 1] = open
      end
      open.stop, open.sparse = math.max(open.stop, view.stop), open.sparse or view.sparse
      table.insert(open.members, view)
   end
   return stretches
end

local function hasHoles(stretch)
   local used = torch.ByteTensor(stretch.stop - stretch.first):zero()
   for _, view in ipairs(stretch.members) do
      used.new(used:storage(), view.first - stretch.first + 1, view.tensor:size(), view.tensor:stride()):fill(1)
   end
   return used:min() == 0
end

--- Moves a list of tensors into one new storage, keeping what they share, and returns that as a vector.
function Module.flatten(tensors)
   if not (tensors and tensors[1]) then return torch.Tensor() end
   local stretches, length = stretchesOf(tensors), 0
   for _, stretch in ipairs(stretches) do
      if stretch.sparse and hasHoles(stretch) then
         kit.fail('nn.Module.flatten', 'a parameter is not compact: it skips elements that no other one holds')
      end
      stretch.place, length = length + 1, length + stretch.stop - stretch.first
   end
   local flat = tensors[1].new(length)
   for _, stretch in ipairs(stretches) do
      local count = stretch.stop - stretch.first
      flat:narrow(1, stretch.place, count):copy(flat.new(stretch.storage, stretch.first, count))
      for _, view in ipairs(stretch.members) do
         local offset = stretch.place + view.first - stretch.first
         view.tensor:set(flat:storage(), offset, view.tensor:size(), view.tensor:stride())
      end
   end
   return flat
end

--- Returns all the parameters as one vector, and their gradients as another. Each call moves them to new memory.
function Module:getParameters()
   local parameters, gradients = self:parameters()
   local flat, flatGradient = nn.Module.flatten(parameters), nn.Module.flatten(gradients)
   local aligned = flat:nElement() == flatGradient:nElement()
   for i, parameter in ipairs(parameters or {}) do
      aligned = aligned and gradients[i] and parameter:storageOffset() == gradients[i]:storageOffset()
   end
   if not aligned then
      kit.fail(self, 'parameters and gradients are misaligned: share gradWeight with weight, and gradBias with bias')
   end
   return flat, flatGradient
end

-- Copies

--- Makes the named tensors views of those of another module.
function Module:share(other, ...)
   for _, field in ipairs{...} do
      if self[field] ~= nil then
         self[field]:set(other[field])
         self.shared, other.shared = true, true
      end
   end
   return self
end

--- Returns a deep copy, which shares the named tensors with this module.
function Module:clone(...)
   if select('#', ...) == 0 then return kit.copy(self) end
   -- What will be shared need not be copied first, so empty tensors stand in for it meanwhile.
   local withheld = {}
   for _, module in ipairs(self:listModules()) do
      for _, field in ipairs(module.modules and {} or {...}) do
         local tensor = rawget(module, field)
         if torch.isTensor(tensor) then
            table.insert(withheld, {module = module, field = field, tensor = tensor})
            module[field] = tensor.new()
         end
      end
   end
   local ok, copy = pcall(kit.copy, self)
   for i = #withheld, 1, -1 do withheld[i].module[withheld[i].field] = withheld[i].tensor end
   if not ok then error(copy, 0) end
   copy:share(self, ...)
   return copy
end

--- Returns the module's tensor type or, given one, casts every tensor to it and keeps what they share.
function Module:type(typeName, cache)
   if not typeName then return self._type end
   castFields(self, typeName, cache)._type = typeName
   return self
end

--- Writes the module's fields to a file.
function Module:write(file)
   local fields = {}
   for field, value in pairs(self) do fields[field] = value end
   file:writeObject(fields)
end

-- Lists a module and those inside it, none of which need have been read whole yet.
local function descendants(module, found, seen)
   if type(module) ~= 'table' or seen[module] then return found end
   found[#found + 1], seen[module] = module, true
   for _, child in ipairs(type(module.modules) == 'table' and module.modules or {}) do
      descendants(child, found, seen)
   end
   return found
end

-- Scripts made old saves smaller by emptying their results to the default type. The weights tell the real one.
local function retypeEmptied(self)
   local modules, typeName = descendants(self, {}, {}), nil
   for _, module in ipairs(modules) do
      local own = torch.isTensor(module.weight) and module.weight:type()
      if own and own ~= (typeName or own) or torch.type(module) == 'nn.Copy' then return end
      typeName = own or typeName
   end
   for _, module in ipairs(typeName and modules or {}) do
      module._type = typeName
      for _, field in ipairs{'output', 'gradInput'} do
         local held = module[field]
         if torch.isTensor(held) and held:dim() == 0 then module[field] = held:type(typeName) end
      end
   end
end

--- Reads the module's fields from a file.
function Module:read(file)
   local fields = file:readObject()
   if type(fields) ~= 'table' then kit.fail(self, 'the file holds a %s in place of its fields', torch.type(fields)) end
   for field, value in pairs(fields) do self[field] = value end
   if self._type == nil then retypeEmptied(self) end
   -- Older saves lack the type, and tensors saved on a GPU have changed theirs.
   if type(self._type) ~= 'string' or self._type:find('Cuda') then
      local first = type(self.modules) == 'table' and self.modules[1]
      local sample = torch.isTensor(self.weight) and self.weight or self.output
      self._type = torch.isTensor(sample) and sample:type() or type(first) == 'table' and first._type
         or self._type and 'torch.FloatTensor' or torch.getdefaulttensortype()
   end
   -- Scripts removed this to make their files smaller.
   if self.output == nil and torch.getmetatable(self._type) then self.output = torch.getmetatable(self._type).new() end
end

--- Empties the output and the other tensors that a pass leaves behind.
function Module:clearState()
   return nn.utils.clear(self, 'output', 'gradInput')
end

-- Modes and traversal

--- Puts the module in training mode.
function Module:training() self.train = true end

--- Puts the module in evaluation mode.
function Module:evaluate() self.train = false end

local function children(self)
   return ipairs(type(self.modules) == 'table' and self.modules or {})
end

local function append(list, more)
   for _, item in ipairs(more or {}) do list[#list + 1] = item end
end

--- Calls a function on this module, and then on every one inside it.
function Module:apply(visit)
   visit(self)
   for _, child in children(self) do child:apply(visit) end
end

--- Puts what a function returns for each module in that module's place, and returns what it gave for this one.
function Module:replace(choose)
   local replacement = choose(self)
   for i, child in children(self) do self.modules[i] = child:replace(choose) end
   return replacement
end

--- Returns a list of this module and every one inside it.
function Module:listModules()
   local found = {self}
   for _, child in children(self) do append(found, child:listModules()) end
   return found
end

--- Returns a list of the modules of a type, and one of the container of each.
function Module:findModules(typeName, container)
   local found, containers = {}, {}
   if torch.typename(self) == typeName then found[1], containers[1] = self, container or self end
   for _, child in children(self) do
      local inner, around = child:findModules(typeName, self)
      append(found, inner)
      append(containers, around)
   end
   return found, containers
end

local Criterion = kit.class('Criterion')
addCasts(Criterion)

--- Makes a criterion that does nothing: the parent of every loss.
function Criterion:__init()
   self.output, self.gradInput = 0, torch.Tensor()
end

--- Computes the field output from input and target, and returns it. A criterion overrides this.
function Criterion:updateOutput() end

--- Computes the field gradInput from input and target, and returns it. A criterion overrides this.
function Criterion:updateGradInput() end

--- Returns the loss of an input.
function Criterion:forward(input, target)
   return self:updateOutput(input, target)
end

--- Returns the gradient of the loss with respect to the input.
function Criterion:backward(input, target)
   return self:updateGradInput(input, target)
end

--- Returns the loss and its gradient.
function Criterion:__call__(input, target)
   self.output = self:forward(input, target)
   self.gradInput = self:backward(input, target)
   return self.output, self.gradInput
end

--- Returns a deep copy.
function Criterion:clone() return kit.copy(self) end

--- Casts every tensor to a type.
function Criterion:type(typeName, cache)
   if not typeName then kit.fail(self, 'type needs the name of a tensor type') end
   return castFields(self, typeName, cache)
end
