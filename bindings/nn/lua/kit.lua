-- What the files of this folder share, and scripts do not see.
local nn, isDefined = ...
local THNN = require 'nn.THNN'
local kit = {}

-- Torch7's nn draws four numbers as it loads. So must this one, for a seed set earlier to give the same weights.
for _ = 1, 4 do torch.random() end

-- Errors

-- Raises an error about an object, or about whatever a string names.
function kit.fail(subject, format, ...)
   error((type(subject) == 'string' and subject or torch.type(subject)) .. ': ' .. format:format(...))
end

function kit.shape(tensor)
   return tensor:dim() == 0 and 'empty' or table.concat(tensor:size():totable(), 'x')
end

function kit.expectNumber(self, name, value)
   if type(value) ~= 'number' then kit.fail(self, '%s must be a number, not %s', name, torch.type(value)) end
   return value
end

-- Checks an optional boolean, and returns it or its default.
function kit.flag(self, name, value, default)
   if value == nil then return default or false end
   if type(value) ~= 'boolean' then kit.fail(self, '%s must be true or false, not %s', name, torch.type(value)) end
   return value
end

function kit.expectTensor(self, value, name)
   if not torch.isTensor(value) then
      kit.fail(self, '%s must be a tensor, not %s', name or 'input', torch.type(value))
   end
   return value
end

-- Checks that the input is a table, with count entries if that is given.
function kit.expectList(self, input, count)
   if type(input) ~= 'table' then kit.fail(self, 'input must be a table, not %s', torch.type(input)) end
   if count and #input ~= count then kit.fail(self, 'input must have %d entries, not %d', count, #input) end
   return input
end

-- Checks that the input lists tensors of equal counts, and returns the first two.
function kit.expectAlike(self, input, count)
   local first = kit.expectTensor(self, kit.expectList(self, input, count)[1], 'entry 1')
   for i = 2, #input do
      if kit.expectTensor(self, input[i], 'each entry'):nElement() ~= first:nElement() then
         kit.fail(self, 'size mismatch: entry %d is %s, but entry 1 is %s', i, kit.shape(input[i]), kit.shape(first))
      end
   end
   return first, input[2]
end

function kit.expectDims(self, input, least, most)
   local dims = kit.expectTensor(self, input):dim()
   if dims < least or dims > most then
      local wanted = least == most and ('%dD'):format(least) or ('%dD or %dD'):format(least, most)
      kit.fail(self, 'input is %s, but a %s tensor is expected', kit.shape(input), wanted)
   end
   return input
end

-- Results

-- Gives a field a new tensor of the input's type, unless that is not the layer's own.
local function refit(self, field, input)
   local wanted = kit.expectTensor(self, input):type()
   local own = torch.isTensor(self.weight) and self.weight:type() or self._type or wanted
   if own ~= wanted then kit.fail(self, 'input is a %s, but the layer works on %s: cast one of them', wanted, own) end
   self[field] = input.new()
   return self[field]
end

-- Returns the tensor in a field, such as output, for a loop to write a result of input to.
function kit.result(self, field, input)
   local held = self[field]
   if held and getmetatable(held) == getmetatable(input) then return held end
   return refit(self, field, input)
end

-- Returns the field indices, which a cast of the whole layer may have given another type.
function kit.indices(self)
   if torch.type(self.indices) ~= 'torch.LongTensor' then self.indices = torch.LongTensor() end
   return self.indices
end

-- Classes

-- Defines nn.<name>, and returns it and its parent.
--
-- A class holds no defaults for the fields of its objects, since a field that a script has set to nil must read as nil.
-- Where older saves lack a field, the pass that reads it supplies the default.
function kit.class(name, parentName)
   local fullName, parent = 'nn.' .. name, parentName and torch.getmetatable('nn.' .. parentName)
   -- A script may have defined the name before its file here was needed, and then the script's class stands.
   if isDefined(fullName) then return {}, parent end
   return parent and torch.class(fullName, 'nn.' .. parentName, nn) or torch.class(fullName, nn), parent
end

-- Is kit.class, with nn.Module as the parent unless another is named.
function kit.layer(name, parent) return kit.class(name, parent or 'Module') end

local function nothing() end

-- Gives a class the passes of the loops called name, whose arguments are the tensors and then what settings returns.
function kit.passes(class, name, settings)
   local forward, back, result = THNN[name .. '_updateOutput'], THNN[name .. '_updateGradInput'], kit.result
   settings = settings or nothing
   function class:updateOutput(input)
      forward(input, result(self, 'output', input), settings(self, input))
      return self.output
   end
   function class:updateGradInput(input, gradOutput)
      back(input, gradOutput, result(self, 'gradInput', input), settings(self, input))
      return self.gradInput
   end
   return class
end

local function groups(self)
   if self.groups then return self.groups end
end

-- Returns settings with some nils before its results.
local function afterUnused(count, settings)
   if count == 0 then return settings end
   if count == 1 then return function(...) return nil, settings(...) end end
   return function(...) return nil, nil, settings(...) end
end

-- Is kit.passes for loops that have a weight and a bias. settings returns the layer's, and then its own other
-- arguments. The three numbers say how many arguments that are not used come before the settings in each pass.
function kit.filtering(class, name, settings, inForward, inBack, inLearn)
   local forward, back = THNN[name .. '_updateOutput'], THNN[name .. '_updateGradInput']
   local learn, result = THNN[name .. '_accGradParameters'], kit.result
   inForward, inBack = afterUnused(inForward, settings), afterUnused(inBack, settings)
   inLearn = afterUnused(inLearn, settings)

   function class:updateOutput(input)
      forward(input, result(self, 'output', input), self.weight, self.bias, inForward(self, groups(self)))
      return self.output
   end

   -- A script removes gradInput to spare the first layer of a network this work.
   function class:updateGradInput(input, gradOutput)
      if not self.gradInput then return end
      back(input, gradOutput, result(self, 'gradInput', input), self.weight, inBack(self, groups(self)))
      return self.gradInput
   end

   function class:accGradParameters(input, gradOutput, scale)
      learn(input, gradOutput, self.gradWeight, self.bias and self.gradBias, inLearn(self, scale or 1, groups(self)))
   end

   return class
end

-- Returns a method that sets a field to a value, and returns the object.
function kit.setter(field, value)
   return function(self)
      self[field] = value
      return self
   end
end

function kit.startCriterion(self, sizeAverage, weights)
   nn.Criterion.__init(self)
   if weights and kit.expectTensor(self, weights, 'the weights'):dim() ~= 1 then
      kit.fail(self, 'the weights are %s, but a vector is expected', kit.shape(weights))
   end
   self.sizeAverage, self.weights = sizeAverage ~= false, weights or nil
end

-- Defines a criterion that the loops of its name compute. Their last arguments are what settings returns.
function kit.criterion(name, settings)
   local class = kit.class(name, 'Criterion')
   local forward, back = THNN[name .. '_updateOutput'], THNN[name .. '_updateGradInput']
   settings = settings or function(self) return not not self.sizeAverage end

   --- Makes the criterion, which sums in place of taking the mean if sizeAverage is false.
   function class:__init(sizeAverage) kit.startCriterion(self, sizeAverage) end

   function class:updateOutput(input, target)
      self.output = forward(input, target or kit.expectTensor(self, target, 'target'), nil, settings(self))
      return self.output
   end

   function class:updateGradInput(input, target)
      back(input, target, kit.result(self, 'gradInput', input), settings(self))
      return self.gradInput
   end

   return class
end

-- Has clearState empty these fields too.
function kit.scratch(class, ...)
   local fields = {'output', 'gradInput', ...}
   function class:clearState() return nn.utils.clear(self, fields) end
end

-- The clearState of a module whose results may be another's tensors, which it must leave as they are.
function kit.letGo(self)
   for _, field in ipairs{'output', 'gradInput'} do
      local value = self[field]
      self[field] = torch.isTensor(value) and value.new() or type(value) == 'table' and {} or nil
   end
   return self
end

-- Returns a deep copy of an object.
function kit.copy(object)
   local file = torch.MemoryFile('rw'):binary()
   file:writeObject(object)
   file:seek(1)
   local copy = file:readObject()
   file:close()
   return copy
end

-- Parameters

local GRADIENT_OF = {weight = 'gradWeight', bias = 'gradBias'}

-- Gives a layer its weight or its bias, and the gradient of that.
function kit.addParameter(self, name, ...)
   local sizes = torch.isStorage(...) and (...):totable() or {...}
   for i = 1, math.max(#sizes, select('#', ...)) do
      if not (tonumber(sizes[i]) and tonumber(sizes[i]) >= 0) then
         kit.fail(self, 'the sizes must be numbers, and not negative, but one is %s', tostring(sizes[i]))
      end
   end
   self[name], self[GRADIENT_OF[name]] = torch.Tensor(unpack(sizes)), torch.Tensor(unpack(sizes))
end

-- Draws the weight and the bias uniformly, with a standard deviation or else within 1/sqrt(fanIn) of 0.
function kit.randomize(self, deviation, fanIn)
   local bound = deviation and deviation * math.sqrt(3) or 1 / math.sqrt(fanIn)
   if self.weight then self.weight:uniform(-bound, bound) end
   if self.bias then self.bias:uniform(-bound, bound) end
   return self
end

-- Returns the gradient of the bias, or nil for a layer that has no bias, whatever that field holds.
function kit.gradBias(self) return self.bias and self.gradBias or nil end

--- Removes the bias.
function kit.noBias(self)
   self.bias, self.gradBias = nil, nil
   return self
end

-- Shapes

-- Returns the dimension of input that a layer means: one from the end if negative, and one further on in a batch.
function kit.dimension(self, input, dimension, sampleDims)
   local dims = kit.expectTensor(self, input):dim()
   local found = dimension < 0 and dims + 1 + dimension or dims - 1 == sampleDims and dimension + 1 or dimension
   if found < 1 or found > dims then
      kit.fail(self, 'input is %s, and has no dimension %d', kit.shape(input), dimension)
   end
   return found
end

-- Returns a tensor under other sizes, copied only if its strides demand it.
function kit.viewed(tensor, ...)
   return tensor:contiguous():view(...)
end

-- Returns a vector as a matrix of one row, and a matrix as it is.
function kit.rows(self, tensor)
   return kit.expectDims(self, tensor, 1, 2):dim() == 1 and kit.viewed(tensor, 1, -1) or tensor
end

-- Makes target a copy of source, which may have another type.
function kit.assign(target, source)
   return target:resize(source:size()):copy(source)
end

-- Makes gradInput a list of count tensors shaped like the inputs, and returns it.
function kit.gradInputs(self, input, count)
   local list = type(self.gradInput) == 'table' and self.gradInput or {}
   count = count or #input
   for i = 1, count do list[i] = (list[i] or input[i].new()):resizeAs(input[i]) end
   for i = #list, count + 1, -1 do list[i] = nil end
   self.gradInput = list
   return list
end

-- Lays tensors end to end along a dimension of output.
function kit.join(self, output, pieces, dimension)
   local size = kit.expectTensor(self, pieces[1], 'piece 1'):size()
   for i = 2, #pieces do
      local piece = kit.expectTensor(self, pieces[i], 'each piece')
      size[dimension] = size[dimension] + (piece:dim() >= dimension and piece:size(dimension) or 0)
   end
   output:resize(size)
   local first = 1
   for i, piece in ipairs(pieces) do
      local place = piece:dim() >= dimension and output:narrow(dimension, first, piece:size(dimension))
      if not place or place:nElement() ~= piece:nElement() then
         kit.fail(self, 'size mismatch: piece %d is %s, which does not join %s along dimension %d', i, kit.shape(piece),
            kit.shape(pieces[1]), dimension)
      end
      place:copy(piece)
      first = first + piece:size(dimension)
   end
   return output
end

-- Returns the cosine of each pair of rows, as a column, and a function that returns the gradients of the cosines with
-- respect to the rows of a and of b.
function kit.cosines(self, a, b)
   a, b = kit.rows(self, a), kit.rows(self, b)
   local aa, bb, ab = torch.cmul(a, a):sum(2):add(1e-12), torch.cmul(b, b):sum(2):add(1e-12), torch.cmul(a, b):sum(2)
   local lengths = torch.cmul(aa, bb):sqrt()
   local function slopes(own, other, squared)
      return torch.addcmul(other, -1, own, torch.cdiv(ab, squared):expandAs(own)):cdiv(lengths:expandAs(own))
   end
   return torch.cdiv(ab, lengths), function() return slopes(a, b, aa), slopes(b, a, bb) end
end

-- Sets gradInput to the two matrices of slopes, each row times its element of gradient.
function kit.chainPairs(self, input, gradient, ...)
   local gradInput = kit.gradInputs(self, input)
   for i, slopes in ipairs{...} do gradInput[i]:copy(slopes):cmul(kit.viewed(gradient, -1, 1):expandAs(slopes)) end
   return gradInput
end

-- Returns the signs of a tensor's elements. As in Torch7, that of a zero is drawn at random.
function kit.signs(tensor)
   local signs = torch.sign(tensor)
   local zeros = signs:eq(0)
   if zeros:any() then signs:maskedCopy(zeros, signs.new(zeros:sum()):random(2):mul(2):add(-3)) end
   return signs
end

-- Gives a class that pads images its constructor and its printing.
function kit.margins(class)
   --- Adds to each side of an image, or crops it where the number is negative. The other sides default to left.
   function class:__init(left, right, top, bottom)
      nn.Module.__init(self)
      self.pad_l, self.pad_r, self.pad_t, self.pad_b = left, right or left, top or left, bottom or left
   end
   function class:__tostring__()
      return ('%s(l=%d, r=%d, t=%d, b=%d)'):format(torch.type(self), self.pad_l, self.pad_r, self.pad_t, self.pad_b)
   end
end

return kit
