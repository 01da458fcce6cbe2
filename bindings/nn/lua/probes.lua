-- Modules that watch another at work, or shield it from casts.
local nn = ...
local kit, Decorator = getmetatable(nn).kit, nn.Decorator

local DontCast = kit.class('DontCast', 'Decorator')

-- Returns the type of the first tensor in a value, or nil.
local function typeIn(value)
   if torch.isTensor(value) then return value:type() end
   for _, item in pairs(type(value) == 'table' and value or {}) do
      local found = typeIn(item)
      if found then return found end
   end
end

-- Returns nested tensors in another type, in the memory of spare where that fits.
local function copied(spare, value, typeName)
   if torch.isTensor(value) then
      local target = torch.type(spare) == typeName and spare or torch.getmetatable(typeName).new()
      return value:dim() == 0 and target:set() or kit.assign(target, value)
   end
   if type(value) ~= 'table' then return spare end
   local copy = {}
   for key, item in pairs(value) do copy[key] = copied(type(spare) == 'table' and spare[key] or nil, item, typeName) end
   return copy
end

--- Keeps a module's type through casts. With castin it converts the input to that type, and with castout, which
--- defaults to castin, the output from it.
function DontCast:__init(module, castin, castout, moduleType)
   Decorator.__init(self, module)
   self.castin, self.castout = castin, castout or castout == nil and castin
   self.moduleType = moduleType or typeIn(module.output) or typeIn((module:parameters()))
   if (self.castin or self.castout) and not self.moduleType then
      kit.fail(self, "give the module's type as the fourth argument")
   end
end

local function inward(self, wanted, field, value)
   if not wanted or typeIn(value) == self.moduleType then return value end
   self[field] = copied(self[field], value, self.moduleType)
   return self[field]
end

local function outward(self, wanted, field, value)
   self[field] = wanted and copied(self[field], value, typeIn(self[field]) or self._type) or value
   return self[field]
end

function DontCast:updateOutput(input)
   local output = self:rethrowErrors(self.modules[1], 1, 'updateOutput', inward(self, self.castin, '_input', input))
   return outward(self, self.castout, 'output', output)
end

local function backward(self, method, input, gradOutput, scale)
   return self:rethrowErrors(self.modules[1], 1, method, inward(self, self.castin, '_input', input),
      inward(self, self.castout, '_gradOutput', gradOutput), scale)
end

function DontCast:updateGradInput(input, gradOutput)
   return outward(self, self.castin, 'gradInput', backward(self, 'updateGradInput', input, gradOutput))
end

for _, method in ipairs{'accGradParameters', 'accUpdateGradParameters'} do
   DontCast[method] = function(self, ...) backward(self, method, ...) end
end

function DontCast:type(typeName)
   if not typeName then return self._type end
   if self.castout then self.output = copied(nil, self.output, typeName) end
   if self.castin then self.gradInput = copied(nil, self.gradInput, typeName) end
   self._type = typeName
   return self
end

local NaN = kit.class('NaN', 'Decorator')
local lastId = 0

--- Returns the next number to tell such modules apart by.
function NaN.newId()
   lastId = lastId + 1
   return lastId
end

--- Raises an error when a module gives a NaN, and says where that came from.
function NaN:__init(module, id)
   Decorator.__init(self, module)
   self.id = id or NaN.newId()
end

--- Tells whether there is a NaN in nested tensors.
function NaN:recursiveIsNaN(value)
   if torch.isTensor(value) then return value:dim() > 0 and value:ne(value):any() end
   for _, item in pairs(type(value) == 'table' and value or {}) do
      if self:recursiveIsNaN(item) then return true end
   end
   return false
end

-- Blames a NaN in a result on the first of the suspects, each a name and a value, that has one too.
local function inspect(self, name, value, suspects)
   if not self:recursiveIsNaN(value) then return value end
   for i = #suspects - 1, 1, -2 do name = self:recursiveIsNaN(suspects[i + 1]) and suspects[i] or name end
   kit.fail(self, 'NaN found in %s of module :\n%s', name, tostring(self))
end

function NaN:updateOutput(input)
   local output = Decorator.updateOutput(self, input)
   return inspect(self, 'output', output, {'input', input, 'parameters', (self:parameters())})
end

function NaN:updateGradInput(input, gradOutput)
   return inspect(self, 'gradInput', Decorator.updateGradInput(self, input, gradOutput), {'gradOutput', gradOutput})
end

function NaN:accGradParameters(input, gradOutput, scale)
   Decorator.accGradParameters(self, input, gradOutput, scale)
   inspect(self, 'gradParameters', select(2, self:parameters()), {})
end

function NaN:__tostring__() return ('%s(%s) @ %s'):format(torch.type(self), self.id, tostring(self.modules[1])) end

local Profile = kit.class('Profile', 'Decorator')

--- Prints the time that a module has taken, after every printInterval passes in each direction.
function Profile:__init(module, printInterval, name)
   Decorator.__init(self, module)
   self.module, self.print_interval, self.name = module, printInterval or 100, name or torch.type(module)
   self.numFwds, self.numBwds, self.summedFwdTime, self.summedBwdTime, self.timer = 0, 0, 0, 0, torch.Timer()
end

for method, names in pairs{updateOutput = {'Fwd', 'forward'}, updateGradInput = {'Bwd', 'backward'}} do
   local count, total = 'num' .. names[1] .. 's', 'summed' .. names[1] .. 'Time'
   Profile[method] = function(self, input, gradOutput)
      self.timer:reset()
      local result = Decorator[method](self, input, gradOutput)
      self[count], self[total] = self[count] + 1, self[total] + self.timer:time().real
      if self[count] >= self.print_interval then
         print(('%s took %.3f seconds for %d %s passes'):format(self.name, self[total], self[count], names[2]))
         self[count], self[total] = 0, 0
      end
      return result
   end
end

local PrintSize, Module = kit.layer('PrintSize')
PrintSize.clearState = kit.letGo

--- Passes on what it is given in each direction, and prints its size after a prefix.
function PrintSize:__init(prefix)
   Module.__init(self)
   self.prefix = prefix or 'PrintSize'
end

local function show(self, name, value)
   print(('%s:%s\n'):format(self.prefix, name), torch.isTensor(value) and value:size() or value or 'missing size')
   return value
end

function PrintSize:updateOutput(input)
   self.output = show(self, 'input', input)
   return self.output
end

function PrintSize:updateGradInput(_, gradOutput)
   self.gradInput = show(self, 'gradOutput', gradOutput)
   return self.gradInput
end
