-- The nodes of a network, and the layers that only graphs need.
--
-- A node's children are its inputs. The forward and the backward graph each have their own nodes, and share data:
--
--    module          the layer; a node without one hands on what it gets
--    mapindex        the data of the inputs in order, and a map from each to its place
--    reverseMap      the set of the nodes that take this one as an input
--    nSplitOutputs   how many parts split expects here
--    selectindex     which of those parts this node takes
--    input           the last forward pass's inputs, as a list
--    gradOutput      the last backward pass's gradients, one from each consumer, and gradOutputBuffer their sum
require 'nn'
require 'graph.classes'
local utils = require 'nngraph.utils'
local nngraph = {}

local Node, GraphNode = torch.class('nngraph.Node', 'graph.Node', nngraph)

--- Makes a node from a table of data. Calling a layer on other nodes is the usual way.
function Node:__init(data)
   GraphNode.__init(self, data)
   data.mapindex, data.reverseMap, data.annotations = data.mapindex or {}, data.reverseMap or {}, data.annotations or {}
   data.annotations._debugLabel = data.annotations._debugLabel or utils.place() .. '_'
end

--- Adds a child, and with isInput makes it the node's next input.
function Node:add(child, isInput)
   GraphNode.add(self, child)
   if not isInput then return end
   local inputs = self.data.mapindex
   if inputs[child.data] then utils.fail("Don't pass the same input twice.") end
   inputs[#inputs + 1] = child.data
   inputs[child.data] = #inputs
   child.data.reverseMap[self] = true
end

local function nodeAfter(input, data, label)
   data.annotations = {_debugLabel = label}
   local node = nngraph.Node(data)
   node:add(input, true)
   return node
end

--- Returns a node for each of the count entries of this one's output, which is a table.
function Node:split(count)
   if type(count) ~= 'number' then utils.fail('split needs the number of outputs, not %s', torch.type(count)) end
   if count == 1 then
      return nodeAfter(self, {module = nngraph.JustElement()})
   end
   local label, parts = self.data.annotations._debugLabel, {}
   local whole = nodeAfter(self, {nSplitOutputs = count}, ('%s split at %s-mnode'):format(label, utils.place()))
   for i = 1, count do parts[i] = nodeAfter(whole, {selectindex = i, input = {}}, label .. '-' .. i) end
   return unpack(parts)
end

--- Sets annotations such as name, description and graphAttributes, and returns the node.
function Node:annotate(annotations)
   for key, value in pairs(annotations) do self.data.annotations[key] = value end
   return self
end

-- The oldest saves have no annotations.
local function annotationsOf(node)
   node.data.annotations = node.data.annotations or {}
   return node.data.annotations
end

function Node:graphNodeName()
   local name = annotationsOf(self).name
   return name and ('%s (%d)'):format(name, self.id) or 'Node' .. self.id
end

function Node:graphNodeAttributes()
   local annotations = annotationsOf(self)
   local attributes = annotations.graphAttributes or {}
   annotations.graphAttributes, attributes.tooltip = attributes, attributes.tooltip or annotations._debugLabel
   return attributes
end

local function trouble(x)
   if x:nElement() == 0 then return '' end
   return x:ne(x):any() and 'NaN' or x:max() == math.huge and 'inf' or x:min() == -math.huge and '-inf' or ''
end

local function listed(list, describe)
   local words = {}
   for i, item in ipairs(list) do words[i] = describe(item) end
   return '{' .. table.concat(words, ',') .. '}'
end

local function describe(value)
   if utils.istable(value) then return listed(value, describe) end
   if not torch.isTensor(value) then return (tostring(value):gsub('\n', '\\l')) end
   local kind = value:type() == torch.getdefaulttensortype() and 'Tensor' or value:type()
   return ('%s[%s]%s'):format(kind, table.concat(value:size():totable(), 'x'), trouble(value))
end

local UNLISTED = {mapindex = true, reverseMap = true, forwardNodeId = true, annotations = true}

--- Returns the node's layer, and the sizes of what last went through it, as text for a drawing.
function Node:label()
   local lines = {}
   for key, value in pairs(self.data) do
      if not UNLISTED[key] then lines[#lines + 1] = key .. ' = ' .. describe(value) end
   end
   if #self.data.mapindex > 1 then
      lines[#lines + 1] = 'mapindex = '
         .. listed(self.data.mapindex, function(data) return 'Node' .. (data.forwardNodeId or '') end)
   end
   table.sort(lines)
   local description = annotationsOf(self).description
   return (description and 'desc = ' .. description .. '\\n' or '') .. table.concat(lines, '\\l')
end

local JustElement = torch.class('nngraph.JustElement', 'nn.Module', nngraph)

--- Makes a layer that turns {x} into x.
function JustElement:__init() self.gradInput = {} end

function JustElement:updateOutput(input)
   if #input ~= 1 then utils.fail('nngraph.JustElement: expecting one element, not %d', #input) end
   self.output = input[1]
   return self.output
end

function JustElement:updateGradInput(_, gradOutput)
   self.gradInput = {gradOutput}
   return self.gradInput
end

local JustTable = torch.class('nngraph.JustTable', 'nn.Module', nngraph)

--- Makes a layer that turns x into {x}.
function JustTable:__init() self.output = {} end

function JustTable:updateOutput(input)
   self.output = {input}
   return self.output
end

function JustTable:updateGradInput(_, gradOutput)
   self.gradInput = gradOutput[1]
   return self.gradInput
end

-- The tensors of these two are their neighbours', which must not be emptied.
function JustElement:clearState()
   self.output, self.gradInput = nil, {}
   return self
end

function JustTable:clearState()
   self.output, self.gradInput = {}, nil
   return self
end

local FromCriterion = torch.class('nn.ModuleFromCriterion', 'nn.Module')

--- Makes a layer from {prediction, target} to a tensor that holds their loss. The target's gradient is zero.
function FromCriterion:__init(criterion)
   self.criterion, self.output, self.gradInput = criterion, torch.Tensor(1), {torch.Tensor(), torch.Tensor()}
end

function FromCriterion:updateOutput(input)
   local loss = self.criterion:updateOutput(input[1], input[2])
   return self.output:resize(1):fill(loss)
end

-- Returns a tensor or a list shaped like source, in buffer if that is of the right kind, and filled by fill.
local function shapedLike(buffer, source, like, fill)
   if utils.istable(source) then
      local list = {}
      for i, item in ipairs(source) do list[i] = shapedLike(utils.istable(buffer) and buffer[i], item, like, fill) end
      return list
   end
   buffer = torch.isTensor(buffer) and buffer or like.new()
   return fill(buffer:resize(torch.isTensor(source) and source:size() or 1), source)
end

function FromCriterion:updateGradInput(input, gradOutput)
   local gradient, gradInput = self.criterion:updateGradInput(input[1], input[2]), self.gradInput
   gradInput[1] = shapedLike(gradInput[1], gradient, self.output, function(to, from)
      return to:copy(from):mul(gradOutput[1])
   end)
   gradInput[2] = shapedLike(gradInput[2], input[2], self.output, function(to) return to:zero() end)
   return gradInput
end

return nngraph
