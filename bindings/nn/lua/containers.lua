-- Modules that hold other modules.
local nn = ...
local kit = getmetatable(nn).kit

local Container, Module = kit.class('Container', 'Module')

--- Makes an empty container: the parent of all the others.
function Container:__init(...)
   Module.__init(self, ...)
   self.modules = {}
end

--- Appends a module, and returns the container. Subclasses that get their module later pass nil.
function Container:add(module)
   self.modules[#self.modules + 1] = module
   return self
end

--- Returns the module at an index.
function Container:get(index) return self.modules[index] end

--- Returns the number of modules.
function Container:size() return #self.modules end

--- Calls a method of the module at an index. An error in it names that place.
function Container:rethrowErrors(module, index, method, ...) -- luacheck: ignore index (explain.lua reads it)
   local result = module[method](module, ...)
   return result
end

--- Calls a function on each module that the container holds directly.
function Container:applyToModules(visit)
   for _, module in ipairs(self.modules) do visit(module) end
end

for _, method in ipairs{'zeroGradParameters', 'updateParameters', 'reset', 'training', 'evaluate'} do
   local setsMode = method == 'training' or method == 'evaluate'
   Container[method] = function(self, argument)
      self:applyToModules(function(module) module[method](module, argument) end)
      if setsMode then Module[method](self) end
   end
end

function Container:share(other, ...)
   for i, module in ipairs(self.modules) do module:share(other.modules[i], ...) end
   return self
end

local function collect(list, item)
   if torch.type(item) ~= 'table' then
      list[#list + 1] = item
      return
   end
   for _, inner in ipairs(item) do collect(list, inner) end
end

function Container:parameters()
   local parameters, gradients = {}, {}
   for _, module in ipairs(self.modules) do
      local own, ownGradients = module:parameters()
      collect(parameters, own)
      collect(gradients, own and ownGradients)
   end
   return parameters, gradients
end

function Container:clearState()
   for _, module in pairs(self.modules or {}) do module:clearState() end
   return kit.letGo(self)
end

-- Defines the backward passes of a container from one function, which calls a method on each module with that
-- module's input and gradOutput. It is told whether the method gives gradInput, which it must then set.
local function backwardPasses(class, walk, hasOwnBackward)
   function class:updateGradInput(input, gradOutput)
      walk(self, 'updateGradInput', true, input, gradOutput)
      return self.gradInput
   end
   function class:accGradParameters(input, gradOutput, scale)
      walk(self, 'accGradParameters', false, input, gradOutput, scale or 1)
   end
   function class:accUpdateGradParameters(input, gradOutput, rate)
      walk(self, 'accUpdateGradParameters', false, input, gradOutput, rate)
   end
   if not hasOwnBackward then return end
   function class:backward(input, gradOutput, scale)
      walk(self, 'backward', true, input, gradOutput, scale or 1)
      return self.gradInput
   end
end

local function indented(module, margin)
   return (tostring(module):gsub('\n', '\n  ' .. margin))
end

local function drawBranches(self)
   local lines = {torch.type(self) .. ' {', 'input'}
   for i, module in ipairs(self.modules) do
      local trunk = i < #self.modules and '  |' or '   '
      lines[#lines + 1] = ('%s`-> (%d): %s'):format(trunk, i, indented(module, trunk .. '    '))
   end
   return table.concat(lines, '\n  ') .. '\n     ... -> output\n}'
end

local Sequential = kit.class('Sequential', 'Container')

--- Makes a chain, in which each module's output is the next one's input.
function Sequential:__init(...) Container.__init(self, ...) end

function Sequential:__len__() return #self.modules end

local function adoptEnds(self)
   local first, last = self.modules[1], self.modules[#self.modules]
   if first then
      self.gradInput, self.output = first.gradInput, last.output
   else
      self.gradInput, self.output = torch.Tensor(), torch.Tensor()
   end
   return self
end

local function expectModule(self, module)
   if type(module) ~= 'table' then kit.fail(self, 'a module is expected, not %s', torch.type(module)) end
   return module
end

function Sequential:add(module)
   return adoptEnds(Container.add(self, expectModule(self, module)))
end

local function expectIndex(self, index, last)
   if index < 1 or index > last then kit.fail(self, 'index %d is out of range (1 to %d)', index, last) end
   return index
end

--- Inserts a module at an index, or else at the end.
function Sequential:insert(module, index)
   local last = #self.modules + 1
   table.insert(self.modules, expectIndex(self, index or last, last), expectModule(self, module))
   adoptEnds(self)
end

--- Removes the module at an index, or else the last.
function Sequential:remove(index)
   table.remove(self.modules, expectIndex(self, index or #self.modules, #self.modules))
   adoptEnds(self)
end

function Sequential:updateOutput(input)
   for i, module in ipairs(self.modules) do input = self:rethrowErrors(module, i, 'updateOutput', input) end
   self.output = input
   return input
end

backwardPasses(Sequential, function(self, method, givesGradInput, input, gradient, scale)
   local modules = self.modules
   for i = #modules, 1, -1 do
      local module, seen = modules[i], input
      if i > 1 then seen = modules[i - 1].output end
      gradient = self:rethrowErrors(module, i, method, seen, gradient, scale)
      if not givesGradInput then
         gradient = module.gradInput
      elseif method == 'backward' and i > 1 then
         module.gradInput = gradient
      end
   end
   if givesGradInput then self.gradInput = gradient end
end, true)

function Sequential:__tostring__()
   local route, lines = {'[input'}, {}
   for i, module in ipairs(self.modules) do
      route[i + 1] = ('(%d)'):format(i)
      lines[i] = ('  (%d): %s\n'):format(i, indented(module, ''))
   end
   return ('nn.Sequential {\n  %s -> output]\n%s}'):format(table.concat(route, ' -> '), table.concat(lines))
end

-- Adds a branch's gradient to the total, or starts the total afresh with it. Both may be nested tables.
local function accumulate(total, term, afresh)
   if torch.isTensor(term) then
      if not torch.isTensor(total) then return term:clone() end
      return afresh and kit.assign(total, term) or total:add(term)
   end
   if type(term) ~= 'table' then return total end
   if type(total) ~= 'table' then total = {} end
   for key in pairs(afresh and total or {}) do
      if term[key] == nil then total[key] = nil end
   end
   for key, item in pairs(term) do total[key] = accumulate(total[key], item, afresh) end
   return total
end

-- Returns the backward walk of a container whose modules all see its input. share gives each one's gradOutput.
local function sumOfBranches(share)
   return function(self, method, givesGradInput, input, gradOutput, scale)
      local gradients, afresh = share(self, gradOutput), true
      for i, module in ipairs(self.modules) do
         local term = self:rethrowErrors(module, i, method, input, gradients[i], scale)
         if givesGradInput and term then self.gradInput, afresh = accumulate(self.gradInput, term, afresh), false end
      end
   end
end

local function runBranches(self, outputs, input)
   for i, module in ipairs(self.modules) do outputs[i] = self:rethrowErrors(module, i, 'updateOutput', input) end
   return outputs
end

-- Returns the parts of a joined tensor that belong to the first count modules.
local function partsOf(self, joined, dimension, count)
   local parts, first = {}, 1
   for i = 1, count do
      local length = self.modules[i].output:size(dimension)
      parts[i], first = joined:narrow(dimension, first, length), first + length
   end
   return parts
end

local Concat = kit.class('Concat', 'Container')
Concat.__tostring__ = drawBranches

--- Makes a container that gives every module the input, and joins their outputs along a dimension.
function Concat:__init(dimension)
   Container.__init(self)
   self.dimension, self.outputSize = dimension, torch.LongStorage()
end

function Concat:updateOutput(input)
   local outputs = runBranches(self, {}, input)
   self.outputSize = kit.join(self, self.output, outputs, kit.dimension(self, outputs[1], self.dimension)):size()
   return self.output
end

backwardPasses(Concat, sumOfBranches(function(self, gradOutput)
   return partsOf(self, gradOutput, kit.dimension(self, gradOutput, self.dimension), #self.modules)
end), true)

local DepthConcat = kit.class('DepthConcat', 'Concat')

--- Makes a Concat whose outputs may differ in the other dimensions too: each is centred, with zeros around it.
function DepthConcat:__init(dimension) Concat.__init(self, dimension) end

local function centredParts(self, joined)
   local parts = partsOf(self, joined, self.dimension, #self.modules)
   for i, module in ipairs(self.modules) do
      for d, length in ipairs(module.output:size():totable()) do
         parts[i] = parts[i]:narrow(d, 1 + math.floor((parts[i]:size(d) - length) / 2), length)
      end
   end
   return parts
end

function DepthConcat:updateOutput(input)
   local outputs, sizes = runBranches(self, {}, input), {}
   for _, output in ipairs(outputs) do
      kit.expectDims(self, output, outputs[1]:dim(), outputs[1]:dim())
      for d, length in ipairs(output:size():totable()) do
         sizes[d] = d == self.dimension and (sizes[d] or 0) + length or math.max(sizes[d] or 0, length)
      end
   end
   self.outputSize = torch.LongStorage(sizes)
   for i, part in ipairs(centredParts(self, self.output:resize(self.outputSize):zero())) do part:copy(outputs[i]) end
   return self.output
end

backwardPasses(DepthConcat, sumOfBranches(centredParts), true)

local ConcatTable = kit.class('ConcatTable', 'Container')
ConcatTable.__tostring__ = drawBranches

--- Makes a container that gives every module the input, and lists their outputs.
function ConcatTable:__init()
   Container.__init(self)
   self.output = {}
end

local function listIn(self, field)
   if type(self[field]) ~= 'table' then self[field] = {} end
   return self[field]
end

function ConcatTable:updateOutput(input)
   return runBranches(self, listIn(self, 'output'), input)
end

backwardPasses(ConcatTable, sumOfBranches(function(_, gradOutput) return gradOutput end), true)

local Parallel = kit.class('Parallel', 'Container')
Parallel.__tostring__ = drawBranches

--- Makes a container that gives module i slice i of the input, and joins their outputs.
function Parallel:__init(inputDimension, outputDimension)
   Container.__init(self)
   self.inputDimension, self.outputDimension = inputDimension, outputDimension
end

function Parallel:updateOutput(input)
   local outputs, count = {}, input:size(kit.dimension(self, input, self.inputDimension))
   if count > #self.modules then kit.fail(self, 'input has %d slices, for only %d modules', count, #self.modules) end
   for i = 1, count do
      outputs[i] = self:rethrowErrors(self.modules[i], i, 'updateOutput', input:select(self.inputDimension, i))
   end
   return kit.join(self, self.output, outputs, self.outputDimension)
end

backwardPasses(Parallel, function(self, method, givesGradInput, input, gradOutput, scale)
   if givesGradInput then self.gradInput:resizeAs(input) end
   for i, gradient in ipairs(partsOf(self, gradOutput, self.outputDimension, input:size(self.inputDimension))) do
      local term = self:rethrowErrors(self.modules[i], i, method, input:select(self.inputDimension, i), gradient, scale)
      if givesGradInput then self.gradInput:select(self.inputDimension, i):copy(term) end
   end
end)

-- The passes of a container whose first count modules each see their own entry of the input.
local function eachEntry(self, count, results, method, input, gradOutput, scale)
   for i = 1, count do
      results[i] = self:rethrowErrors(self.modules[i], i, method, input[i], gradOutput and gradOutput[i], scale)
   end
   return results
end

local ParallelTable = kit.class('ParallelTable', 'Container')
ParallelTable.__tostring__ = drawBranches

--- Makes a container that gives module i entry i of the input, and lists their outputs.
function ParallelTable:__init()
   Container.__init(self)
   self.output, self.gradInput = {}, {}
end

function ParallelTable:updateOutput(input)
   return eachEntry(self, #self.modules, listIn(self, 'output'), 'updateOutput', input)
end

backwardPasses(ParallelTable, function(self, method, givesGradInput, ...)
   eachEntry(self, #self.modules, givesGradInput and listIn(self, 'gradInput') or {}, method, ...)
end)

local MapTable = kit.class('MapTable', 'Container')
local SHARED = {'weight', 'bias', 'gradWeight', 'gradBias'}

--- Makes a container that applies a clone of one module to each entry. They share parameters unless shared is false.
function MapTable:__init(module, shared)
   Container.__init(self)
   self.output, self.gradInput = {}, {}
   self.shared, self.sharedparams = shared ~= false, {unpack(SHARED)}
   if module then self:add(module) end
end

function MapTable:add(module)
   if self.module then kit.fail(self, 'it takes a single module, and has one') end
   self.module, self.modules[1] = module, module
   return self
end

local function growTo(self, count)
   self.modules[1] = self.module or kit.fail(self, 'it has no module yet')
   for i = #self.modules + 1, count do
      self.modules[i] = self.module:clone(unpack(self.shared ~= false and (self.sharedparams or SHARED) or {}))
   end
   return count
end

--- Keeps exactly count clones.
function MapTable:resize(count)
   for i = #self.modules, growTo(self, count) + 1, -1 do self.modules[i] = nil end
end

function MapTable:updateOutput(input)
   self.output = eachEntry(self, growTo(self, #kit.expectList(self, input)), {}, 'updateOutput', input)
   return self.output
end

backwardPasses(MapTable, function(self, method, givesGradInput, input, ...)
   local results = eachEntry(self, growTo(self, #input), {}, method, input, ...)
   if givesGradInput then self.gradInput = results end
end)

-- Shared parameters must move once, not once for each clone.
function MapTable:updateParameters(rate)
   if self.shared ~= false and self.module then return self.module:updateParameters(rate) end
   Container.updateParameters(self, rate)
end

function MapTable:clearState()
   if self.module and self.shared ~= false then self:resize(1) end
   return Container.clearState(self)
end

function MapTable:__tostring__()
   if not self.module then return torch.type(self) .. ' { }' end
   return ('%s {\n  %s\n}'):format(torch.type(self), indented(self.module, '      '))
end
