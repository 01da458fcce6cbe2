-- Makes calling a layer build a node, and adds the helpers for building and looking at graphs.
local nngraph, hooks = require 'nngraph.node', require 'nngraph.gmodule'
local graph, graphviz, utils = require 'graph.classes', require 'graph.graphviz', require 'nngraph.utils'
local fail = utils.fail
require 'graph'

local Module, Criterion = torch.getmetatable('nn.Module'), torch.getmetatable('nn.Criterion')

local function expectOne(...)
   if select('#', ...) > 1 then fail('Use {input1, input2} to pass multiple inputs.') end
   return (...)
end

function Module:__call__(...)
   local inputs = expectOne(...)
   if inputs == nil and select('#', ...) == 1 then fail('%s', utils.expectingNodeErrorMessage(nil, 'inputs', 1)) end
   if type(inputs) == 'table' and next(inputs) == nil then
      fail('cannot pass an empty table of inputs. '
         .. 'To indicate no incoming connections, leave the second set of parens blank.')
   end
   local node = nngraph.Node{module = self}
   for _, input in ipairs(utils.expectNodes(utils.istable(inputs) and inputs or {inputs}, 'inputs')) do
      node:add(input, true)
   end
   return node
end

function Criterion:__call__(...) return nn.ModuleFromCriterion(self)(...) end

-- A chain can be written as -first - second - third.
local function feed(input, layer) return layer(input) end
function Module:__unm__() return self() end
Module.__sub__, nngraph.Node.__sub__ = feed, feed

--- Returns a node whose output is nested tables, laid out as the nested lists of nodes that it is given.
function nngraph.nest(...)
   local structure = expectOne(...)
   if torch.typename(structure) == 'nngraph.Node' then return structure end
   if not utils.istable(structure) or #structure == 0 then
      fail('what is this in the nest input? A node or a list of them is expected, not %s', tostring(structure))
   end
   local parts = {}
   for i, part in ipairs(structure) do parts[i] = nngraph.nest(part) end
   return (#parts == 1 and nngraph.JustTable() or nn.Identity())(parts)
end

--- Names each unnamed node after the local variable that holds it, in the caller or at a level of the stack.
function nngraph.annotateNodes(level)
   for i = 1, math.huge do
      local name, value = debug.getlocal((level or 1) + 1, i)
      if not name then return end
      if torch.typename(value) == 'nngraph.Node' and not value.data.annotations.name then
         value:annotate{name = name}
      end
   end
end

local function drawFailure(network, failed)
   local stem = network.name
      or ('nngraph_%din_%dout'):format(network.nInputs or #network.innode.children, #network.outnode.children)
   local text = network.fg:todot(stem):sub(1, -2)
   io.stderr:write(('saving %s.svg\n'):format(stem))
   graphviz.save(('%sn%d[style=filled, fillcolor=red];\n}'):format(text, failed.forwardNodeId or 0), stem)
end

--- Has a graph that fails save a drawing of itself, under its name, with the failing node in red.
function nngraph.setDebug(enable) hooks.onError = enable and drawFailure or nil end

--- Draws a network in a temporary file, and says where that is.
function nngraph.display(network) graphviz.save(network.fg:todot(network.name)) end

-- Returns a graph of the nodes that compute, joined directly wherever others lay between them.
local function essentials(g)
   local brief, twins = graph.Graph(), {}
   for _, node in ipairs(g.nodes) do
      if node.data.module and torch.typename(node.data.module) ~= 'nn.Identity' then
         twins[node] = node.new(node.data)
         table.insert(brief.nodes, twins[node])
         twins[node].id = node.id
      end
   end
   local function join(from, node, seen)
      for _, child in ipairs(node.children) do
         local isNew = not seen[child]
         seen[child] = true
         if isNew and twins[child] then
            table.insert(brief.edges, graph.Edge(from, twins[child]))
         elseif isNew then
            join(from, child, seen)
         end
      end
   end
   for _, node in ipairs(g.nodes) do
      if twins[node] then join(twins[node], node, {}) end
   end
   return brief
end

nngraph.simple_print = {
   todot = function(g, title) return essentials(g):todot(title) end,
   dot = function(g, title, name) graphviz.save(essentials(g):todot(title), name) end,
}

rawset(_G, 'nngraph', nngraph)
return nngraph
