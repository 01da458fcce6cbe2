-- nn.gModule, the container that runs a graph of nodes. nngraph/node.lua lists the fields of their data.
local nesting, nngraph, utils = require 'nngraph.nesting', require 'nngraph.node', require 'nngraph.utils'
local fail, isTensor = utils.fail, torch.isTensor

-- What nngraph.setDebug has called with a graph and its failing node.
local hooks = {}

local gModule, Container = torch.class('nn.gModule', 'nn.Container')

local function labelOf(data) return data.annotations and data.annotations._debugLabel or 'an unknown line' end

local function checkWiring(self, start)
   local included = {}
   for _, node in ipairs(self.forwardnodes) do included[node.data] = true end
   for _, root in ipairs(self.fg:roots()) do
      if root.data == start.data then
         self.innode = root
      elseif torch.typename(root.data.module) ~= 'nnop.Parameters' then
         fail('nn.gModule: the node declared on %s has no input, and is not among the inputs of the graph',
            labelOf(root.data))
      end
   end
   if not self.innode then fail('nn.gModule: no output depends on the inputs') end
   for _, node in ipairs(self.forwardnodes) do
      local parts = node.data.nSplitOutputs
      if parts and parts ~= #node.children then
         fail('%d of split(%d) outputs from the node declared at %s are unused', parts - #node.children, parts,
            labelOf(node.data))
      end
      for consumer in pairs(node.data.reverseMap) do
         if not included[consumer.data] then
            fail('node declared on %s does not connect to gmodule output', labelOf(consumer.data))
         end
      end
   end
end

local function collectModules(self)
   self.modules = {}
   for _, node in ipairs(self.forwardnodes) do self.modules[#self.modules + 1] = node.data.module end
end

--- Makes a network of the nodes that lead from a list of inputs to a list of outputs.
function gModule:__init(inputs, outputs)
   Container.__init(self)
   local start, finish = nngraph.Node{input = {}}, nngraph.Node{input = {}}
   for _, node in ipairs(utils.expectNodes(outputs, 'outputs')) do finish:add(node, true) end
   if #utils.expectNodes(inputs, 'inputs') == 0 or #outputs == 0 then
      fail('nn.gModule: a graph needs at least one input and one output')
   end
   local sources = #inputs == 1 and {start} or {start:split(#inputs)}
   for i, node in ipairs(inputs) do
      if #inputs > 1 and #node.children > 0 then fail('nn.gModule: inputs[%d] should have no inputs of its own', i) end
      node:add(sources[i], true)
   end

   self.bg = finish:graph()
   self.fg = self.bg:reverse()
   self.forwardnodes, self.backwardnodes = self.fg:topsort(), self.bg:topsort()
   self.outnode, self.nInputs, self.verbose = finish, #inputs, false
   checkWiring(self, start)
   for _, node in ipairs(self.forwardnodes) do node.data.forwardNodeId = node.id end
   collectModules(self)
   self.output, self.gradInput = #outputs > 1 and finish.data.input or nil, nil
end

function gModule:read(file)
   for field, value in pairs(file:readObject()) do self[field] = value end
   if not self.modules then collectModules(self) end -- the oldest saves
   if type(self._type) == 'string' and self._type:find('Cuda') then self._type = 'torch.FloatTensor' end
end

function gModule:__tostring__() return self.name or torch.type(self) end

-- The passes

local function visitAll(self, nodes, progress, visit, ...)
   for i = 1, #nodes do
      progress[1] = nodes[i]
      visit(nodes[i], ...)
      if self.verbose then print(' V : ' .. nodes[i]:label()) end
   end
end

-- Calls visit on each node, and adds the failing one to any error.
local function pass(self, nodes, visit, ...)
   local progress = {}
   local ok, problem = pcall(visitAll, self, nodes, progress, visit, ...)
   if ok then return end
   local data = progress[1].data
   if hooks.onError then hooks.onError(self, data) end
   if type(problem) == 'string' and #problem < 10000 then
      local name = data.annotations and data.annotations.name
      problem = ('%s\nIn the node %sof %s declared on %s'):format(problem, name and tostring(name) .. ' ' or '',
         tostring(self), (labelOf(data):gsub('_$', '')))
   end
   error(problem, 0)
end

-- The lists are kept, since callers hold the graph's output from one pass to the next.
local function emptyLists(nodes, field)
   for i = 1, #nodes do
      local list = nodes[i].data[field]
      for j = list and #list or 0, 1, -1 do list[j] = nil end
   end
end

local function listIn(data, field)
   local list = data[field]
   if not list then
      list = {}
      data[field] = list
   end
   return list
end

local function inputOf(data)
   local input = data.input or {}
   if #input == 1 then return input[1] end
   return input
end

local function forward(node, run)
   local data = node.data
   local value = inputOf(data)
   if data.selectindex then
      value = value[data.selectindex]
   elseif data.module then
      value = run(data.module, value)
   elseif data.nSplitOutputs then
      if type(value) ~= 'table' then fail('the input for a split should be a table, not %s', torch.type(value)) end
      if #value ~= data.nSplitOutputs then fail('split(%d) cannot split %d outputs', data.nSplitOutputs, #value) end
   end
   local consumers = node.children
   for i = 1, #consumers do
      local consumer = consumers[i].data
      listIn(consumer, 'input')[consumer.mapindex[data]] = value
   end
end

--- Runs the graph forward with a function of a layer and its input, or with the layers' method of that name.
function gModule:runForwardFunction(run, input)
   if type(run) == 'string' then
      local method = run
      run = function(module, value) return module[method](module, value) end
   end
   local count = self.nInputs or #self.innode.children
   if count > 1 and type(input) ~= 'table' then fail('expecting table of %d inputs', count) end
   -- The input may be one of the lists that are about to be emptied: the graph's own last output.
   local inputs = count > 1 and {unpack(input)} or {input}
   if #inputs ~= count then fail('Got %d inputs instead of %d', #inputs, count) end
   emptyLists(self.forwardnodes, 'input')
   local first = listIn(self.innode.data, 'input')
   for i = 1, count do first[i] = inputs[i] end

   pass(self, self.forwardnodes, forward, run)
   local outputs = self.outnode.data.input
   if #self.outnode.children == 1 then outputs = outputs[1] end
   self.output = outputs
   return outputs
end

local function updateOutput(module, input) return module:updateOutput(input) end

function gModule:updateOutput(input) return self:runForwardFunction(updateOutput, input) end

-- A layer says that it has no gradient with a single zero, expanded to any size.
local function isBlank(gradient)
   local storage = isTensor(gradient) and gradient:storage()
   return storage and storage:size() == 1 and storage[1] == 0
end

-- Returns the one gradient that counts, or nothing if there is a sum to be made.
local function soleGradient(data)
   local gradients = data.gradOutput or fail('updateGradInput must come before accGradParameters')
   if #gradients <= 1 then return gradients[1], true end
   if data.gradOutputBuffer then return end
   local sole
   for _, gradient in ipairs(gradients) do
      if not isBlank(gradient) then
         if sole then return end
         sole = gradient
      end
   end
   return sole or gradients[1], true
end

local function backward(node)
   local data, producers = node.data, node.children
   listIn(data, 'gradOutput')
   local gradient, isSole = soleGradient(data)
   if not isSole then
      local first = data.gradOutput[1]
      gradient = nesting.copyNested(nesting.resizeNestedAs(data.gradOutputBuffer, first), first)
      for i = 2, #data.gradOutput do nesting.addNestedTo(gradient, data.gradOutput[i]) end
      data.gradOutputBuffer = gradient
   end
   if data.selectindex then
      listIn(listIn(producers[1].data, 'gradOutput'), 1)[data.selectindex] = gradient
      return
   end
   if data.module then gradient = data.module:updateGradInput(inputOf(data), gradient) end
   for i = 1, #producers do
      local producer = producers[i].data
      local gradients = listIn(producer, 'gradOutput')
      if #producers == 1 then
         gradients[#gradients + 1] = gradient
      else
         gradients[#gradients + 1] = gradient[data.mapindex[producer]]
      end
   end
end

local function expectGradients(self, gradOutput)
   local count = #self.outnode.children
   if count > 1 and (type(gradOutput) ~= 'table' or #gradOutput ~= count) then
      fail('Got %d gradOutputs instead of %d', type(gradOutput) == 'table' and #gradOutput or 1, count)
   end
end

function gModule:updateGradInput(_, gradOutput)
   expectGradients(self, gradOutput)
   emptyLists(self.backwardnodes, 'gradOutput')
   listIn(self.outnode.data, 'gradOutput')[1] = gradOutput
   pass(self, self.backwardnodes, backward)
   self.gradInput = self.innode.data.gradOutput[1]
   return self.gradInput
end

local function learn(node, method, scale)
   local data = node.data
   if not data.module then return end
   local gradient, isSole = soleGradient(data)
   if not isSole then gradient = data.gradOutputBuffer end
   data.module[method](data.module, inputOf(data), gradient, scale)
end

for _, method in ipairs{'accGradParameters', 'accUpdateGradParameters'} do
   gModule[method] = function(self, _, gradOutput, scale)
      expectGradients(self, gradOutput)
      pass(self, self.backwardnodes, learn, method, scale)
   end
end

-- The layers, and the state between them

function gModule:replace(choose)
   local replacement, places = choose(self), {}
   for i, module in ipairs(self.modules) do table.insert(listIn(places, module), i) end
   for _, node in ipairs(self.forwardnodes) do
      local module = node.data.module
      if module then
         node.data.module = module:replace(choose)
         local place = table.remove(listIn(places, module), 1)
         if place then self.modules[place] = node.data.module end
      end
   end
   return replacement
end

--- Calls a function on each layer and its counterpart in another graph of the same structure.
function gModule:map(other, visit)
   for i, node in ipairs(self.forwardnodes) do
      local counterpart = other.forwardnodes[i]
      if not counterpart or node.data.module and not counterpart.data.module then
         fail('trying to map another gModule with a different structure')
      end
      if node.data.module then visit(node.data.module, counterpart.data.module) end
   end
end

-- Makes new lists, since those that a pass left behind may be the caller's.
local function cast(value, typeName, cache)
   if isTensor(value) then return nn.utils.recursiveType(value, typeName, cache) end
   if not utils.istable(value) then return value end
   local list = {}
   for key, item in pairs(value) do list[key] = cast(item, typeName, cache) end
   return list
end

local STRUCTURE = {modules = true, forwardnodes = true, backwardnodes = true}

function gModule:type(typeName, cache)
   if not typeName then return self._type end
   cache = cache or {}
   for _, module in ipairs(self.modules) do module:type(typeName, cache) end
   for field, value in pairs(self) do
      local holdsTensors = isTensor(value) or not STRUCTURE[field] and utils.istable(value) and value[1] ~= nil
      if holdsTensors then self[field] = cast(value, typeName, cache) end
   end
   for _, node in ipairs(self.forwardnodes) do
      for _, field in ipairs{'input', 'gradOutput', 'gradOutputBuffer'} do
         node.data[field] = cast(node.data[field], typeName, cache)
      end
   end
   self._type = torch.getmetatable(typeName).__typename
   return self
end

function gModule:clearState()
   for _, node in ipairs(self.forwardnodes) do
      node.data.input, node.data.gradOutput, node.data.gradOutputBuffer = nil, nil, nil
   end
   return Container.clearState(self)
end

return hooks
