-- nn.Convert, which names a tensor's dimensions by letters: b for the batch, f for features, t for targets.
local nn = ...
local kit = getmetatable(nn).kit

local Convert, Container = kit.layer('Convert', 'Container')

local function batched(letters) return letters:find('b') and letters or 'b' .. letters end

local function isReordering(from, to)
   for letter in from:gmatch('.') do
      if not to:find(letter, 1, true) then return false end
   end
   return #from == #to
end

--- Casts the input to the layer's type and, given shapes, reorders it ('bhwc' to 'bchw') or flattens it (to 'bf').
function Convert:__init(inputShape, outputShape)
   Container.__init(self)
   local from = batched(inputShape or 'b*')
   local to = batched(outputShape or from)
   self.inputShape, self.inputBatchDim, self.nInputDim = from, from:find('b'), from == 'b*' and -1 or #from
   self.outputShape, self.outputBatchDim, self.nOutputDim = to, to:find('b'), to == 'b*' and -1 or #to
   self.transposition = isReordering(from, to)
   local possible = to == 'bf' or to == 'b' and #from == 2 or to == 'bt' and from == 'b'
   if not (self.transposition or possible and from ~= 'b*') then kit.fail(self, 'cannot convert %s to %s', from, to) end
end

-- Returns a view of the elements that the output takes, in its order, and the output's sizes.
local function arranged(self, tensor)
   local from, to = self.inputShape, self.outputShape
   if from == 'b*' then return tensor, tensor:size():totable() end
   local isSample = kit.expectDims(self, tensor, math.max(#from - 1, 1), #from):dim() < #from
   if isSample then tensor = nn.utils.addSingletonDimension(tensor, self.inputBatchDim) end
   local sizes
   if self.transposition then
      local order = {}
      for d = 1, #to do order[d] = from:find(to:sub(d, d), 1, true) end
      tensor = tensor:permute(unpack(order))
      sizes = tensor:size():totable()
   else
      tensor = tensor:transpose(1, self.inputBatchDim)
      sizes = {tensor:size(1), to ~= 'b' and tensor:nElement() / tensor:size(1) or nil}
      if to == 'b' then
         if from:find('f') and tensor:size(2) > 1 then
            kit.fail(self, 'cannot convert %d features to b', tensor:size(2))
         end
         tensor = tensor:select(2, 1)
      end
   end
   if isSample and #sizes > 1 then table.remove(sizes, self.outputBatchDim) end
   return tensor, sizes
end

function Convert:updateOutput(input)
   local view, sizes = arranged(self, kit.expectTensor(self, input))
   -- In a save from Torch7, output may be the very tensor of the layer before.
   self.converted = self.converted or self.output.new()
   self.output = self.converted:resize(unpack(sizes)):copy(view)
   return self.output
end

function Convert:updateGradInput(input, gradOutput)
   self.restored = (self.restored or gradOutput.new()):resize(input:size()):zero()
   arranged(self, self.restored):copy(gradOutput)
   self.gradInput = self.restored
   return self.gradInput
end

function Convert:clearState()
   self.converted, self.restored = nil, nil
   return Container.clearState(self)
end
