-- Finds the ncnn layers of an nn model by running it, and watching what each module does.
--
-- The tracer knows which blob each piece of memory holds. So containers and graphs run their own code, a view needs no
-- rule, and a module that works in place changes what later readers of its input get, exactly as it does in nn.
local _, rules = ...

local Tracer = {}
Tracer.__index = Tracer

local MOST_DIMENSIONS = 4

local function classOf(module) return rawget(module, 'foreignClass') or torch.type(module) end

--- Stops the trace. Unless final, the model may yet work with another size of batch.
function Tracer:refuse(why, final)
   self.failure = self.failure or {message = self.place .. ': ' .. why, final = final, progress = self.progress}
   error(self.failure.message, 0)
end

--- Adds a layer, named after the module at hand, and returns its blob.
function Tracer:emit(layerType, inputs, params, weights)
   local count = (self.uses[self.stem] or 0) + 1
   self.uses[self.stem] = count
   local name = count == 1 and self.stem or ('%s/%d'):format(self.stem, count)
   table.insert(self.layers,
      {type = layerType, name = name, inputs = inputs, outputs = {name}, params = params, weights = weights})
   return name
end

--- Returns the ncnn axis of a Torch dimension.
function Tracer:axis(dimension)
   if self.batch and dimension == 1 then self:refuse('it mixes the samples of a batch') end
   return dimension - (self.batch and 2 or 1)
end

--- Returns the parameters with which an Input, a MemoryData or a Reshape gives a shape.
function Tracer.extent(shape)
   local n = #shape
   return {w = shape[n], h = shape[n - 1], d = n == 4 and shape[2] or nil, c = n > 2 and shape[1] or nil}
end

--- Returns the blob of a value under another shape.
function Tracer:reshaped(x, shape)
   if table.concat(x.shape, 'x') == table.concat(shape, 'x') then return x.blob end
   if #shape > MOST_DIMENSIONS then self:refuse('a sample has more than four dimensions') end
   return #shape == 1 and self:emit('Flatten', {x.blob}) or self:emit('Reshape', {x.blob}, self.extent(shape))
end

function Tracer:sampleShape(tensor)
   local shape = tensor:size():totable()
   if self.batch and table.remove(shape, 1) ~= self.batch then
      local sizes = table.concat(tensor:size():totable(), 'x')
      self:refuse(("a batch of %d has become %s here; is the input's size right?"):format(self.batch, sizes))
   end
   return shape[1] and shape or {1}
end

local function keyOf(tensor) return ('%.0f+%d'):format(torch.pointer(tensor:storage()), tensor:storageOffset()) end

-- The note holds the storage, so that no other takes its address.
function Tracer:note(tensor, blob, shape)
   local value = {blob = blob, shape = shape or self:sampleShape(tensor)}
   if #value.shape > MOST_DIMENSIONS then self:refuse('a sample has more than four dimensions') end
   self.memory[keyOf(tensor)] = {value = value, count = tensor:nElement(), storage = tensor:storage()}
end

--- Returns the value in a tensor, or the same nesting of values for a table.
function Tracer:valueOf(data)
   if type(data) == 'table' then
      local values = {}
      for key, item in pairs(data) do values[key] = self:valueOf(item) end
      return values
   end
   local note = torch.isTensor(data) and data:nElement() > 0 and data:isContiguous() and self.memory[keyOf(data)]
   if not note or note.count ~= data:nElement() then self:refuse('it handles a tensor that no layer made', true) end
   local shape = self:sampleShape(data)
   return {blob = self:reshaped(note.value, shape), shape = shape, dims = data:dim()}
end

function Tracer:outputsOf(modules)
   local values = {}
   for i, module in ipairs(modules) do values[i] = self:valueOf(module.output) end
   return values
end

-- Runs a module by forward, adds the layers of its rule, and returns its output.
function Tracer:follow(module, forward, rule, input)
   local place, stem = self.place, self.stem
   self.stem = stem .. '/input'
   local x = self:valueOf(input)
   local output = forward(module, input)
   self.place, self.stem = place, stem
   if type(output) == 'table' then
      local parts, copies = rule(module, x, self), {}
      for i, tensor in ipairs(output) do
         copies[i] = tensor:clone()
         self:note(copies[i], unpack(parts[i]))
      end
      return copies
   end
   -- A view of a part of the input gets memory of its own, so that it can be told from the whole.
   local known = self.memory[keyOf(output)]
   if not output:isContiguous() or known and known.count ~= output:nElement() then output = output:clone() end
   self.shape = self:sampleShape(output)
   self:note(output, rule(module, x, self))
   return output
end

function Tracer:apply(module, input)
   return self:follow(module:float(), module.updateOutput, rules[torch.type(module)], input)
end

-- These containers do arithmetic between their modules' turns, so the tracer takes their place.
local CONTAINERS = {
   ['nn.Parallel'] = function(m, input, t)
      local parts = t:apply(require('nn').SplitTable(m.inputDimension), input)
      for i, part in ipairs(parts) do parts[i] = m.modules[i]:updateOutput(part) end
      return t:apply(require('nn').JoinTable(m.outputDimension), parts)
   end,
   ['nn.MapTable'] = function(m, input, t)
      local outputs = {}
      for i, item in ipairs(input) do
         outputs[i] = require('nn').utils.recursiveCopy(nil, m.modules[1]:updateOutput(item))
         t:noteCopies(outputs[i], m.modules[1].output)
      end
      return outputs
   end,
}

function Tracer:noteCopies(copy, original)
   if torch.isTensor(copy) then return self:note(copy, self:valueOf(original).blob) end
   for key, item in pairs(copy) do self:noteCopies(item, original[key]) end
end

-- Returns the rule of a module's class, or of the ancestor whose forward pass it inherits, and that class's name.
local function ruleOf(module)
   if module.foreignClass then return rules[module.foreignClass], module.foreignClass end
   local class = module
   while class and not rawget(class, 'updateOutput') do
      class = getmetatable(class)
      local name = class and rawget(class, '__typename') or ''
      if rules[name] or CONTAINERS[name] then return rules[name], name end
   end
end

-- Puts a hook on a module and on those in it. steps are the positions that lead to it.
function Tracer:watch(module, steps)
   if self.hooked[module] then return end
   local class, forward, rule, ruled = classOf(module), module.updateOutput, ruleOf(module)
   local place = ('model%s (%s)'):format(steps:gsub('%d+', 'modules[%0]'), class)
   local stem = class:gsub('^.*%.', ''):gsub('[^%w_]', '_'):sub(1, 40) .. steps:sub(-160)
   self.hooked[module] = {rawget(module, 'updateOutput')}
   local function run(input)
      if CONTAINERS[ruled] then return CONTAINERS[ruled](module, input, self) end
      if rule == 'transparent' then return forward(module, input) end
      return self:follow(module, forward, rule, input)
   end
   module.updateOutput = function(_, input)
      self.place, self.stem, self.progress = place, stem, self.progress + 1
      if not ruled then self:refuse('this layer has no counterpart in ncnn or ONNX', true) end
      local ok, output = pcall(run, input)
      -- This is the innermost module's own message, before the containers add to it.
      if not ok then self:refuse((tostring(output):gsub('^[^\n]-:%d+: ', ''):gsub('^%w+%.%w+: ', ''))) end
      module.output = output
      return output
   end
   for i, child in ipairs(type(module.modules) == 'table' and module.modules or {}) do
      self:watch(child, steps .. '.' .. i)
   end
end

local function leaves(data, list)
   if type(data) ~= 'table' then list[#list + 1] = data end
   for _, item in ipairs(type(data) == 'table' and data or {}) do leaves(item, list) end
   return list
end

local function numbered(word, i, count) return count == 1 and word or word .. i end

-- Gives the outputs their names, and drops the layers that they do not need.
function Tracer:finish(outputs)
   local reads, names, kept = {}, {}, {}
   for _, x in ipairs(outputs) do reads[x.blob] = (reads[x.blob] or 0) + 1 end
   for i = #self.layers, 1, -1 do
      local layer = self.layers[i]
      for _, blob in ipairs(reads[layer.name] and layer.inputs or {}) do reads[blob] = (reads[blob] or 0) + 1 end
   end
   local writers = {}
   for _, layer in ipairs(self.layers) do
      if reads[layer.name] or layer.type == 'Input' then kept[#kept + 1], writers[layer.name] = layer, layer end
   end
   for i, x in ipairs(outputs) do
      names[i] = numbered('output', i, #outputs)
      if reads[x.blob] == 1 and writers[x.blob].type ~= 'Input' then
         writers[x.blob].outputs = {names[i]}
      else
         kept[#kept + 1] = {type = 'Noop', name = names[i], inputs = {x.blob}, outputs = {names[i]}}
      end
   end
   return kept, names
end

function Tracer:trace(model, inputs)
   for i, tensor in ipairs(inputs) do
      self.stem = numbered('input', i, #inputs)
      self:note(tensor, self:emit('Input', {}, self.extent(self:sampleShape(tensor))))
   end
   self:watch(model, '')
   local outputs = leaves(model:updateOutput(inputs[2] and inputs or inputs[1]), {})
   self.place, self.stem = "the model's output", 'reshape'
   if #outputs == 0 then self:refuse('there is none', true) end
   return self:finish(self:valueOf(outputs))
end

-- Runs a model on a list of tensors, which are batches of that size unless batch is false. Returns the layers and the
-- names of the outputs, or nil and a failure: its message, whether it is final, and how much progress was made.
local function trace(model, inputs, batch)
   local t = setmetatable(
      {batch = batch, layers = {}, memory = {}, uses = {}, hooked = {}, progress = 0, place = 'the input'}, Tracer)
   local ok, layers, outputs = pcall(t.trace, t, model, inputs)
   for module, own in pairs(t.hooked) do module.updateOutput = own[1] end
   if ok then return layers, outputs end
   return nil, t.failure or error(layers, 0)
end

return {trace = trace, leaves = leaves}
