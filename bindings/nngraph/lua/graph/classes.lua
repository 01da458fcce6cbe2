-- Nodes, edges and graphs.
--
-- A node's children, and a graph's nodes and edges, are lists that also map each member to its place. No walk
-- recurses, since an unrolled network can be deeper than the stack.
local torch = require 'torch'
local graph = {}

local function enlist(list, member)
   if not list[member] then
      list[#list + 1] = member
      list[member] = #list
   end
   return list[member]
end

-- Calls finish on each node that can be reached from starts, after its children, and tells whether it met a cycle.
local function descend(starts, finish)
   local open, path, cursors, cyclic = {}, {{children = starts}}, {0}, false
   while #path > 0 do
      local depth = #path
      local node = path[depth]
      cursors[depth] = cursors[depth] + 1
      local child = node.children[cursors[depth]]
      if not child then
         path[depth], open[node] = nil, false
         if finish and depth > 1 then finish(node) end
      elseif open[child] == nil then
         path[depth + 1], cursors[depth + 1], open[child] = child, 0, true
      elseif open[child] then
         cyclic = true
      end
   end
   return cyclic
end

local Edge = torch.class('graph.Edge', graph)

--- Makes an edge from one node to another.
function Edge:__init(from, to, weight)
   self.from, self.to, self.weight = from, to, weight
end

local Node = torch.class('graph.Node', graph)

--- Makes a node that carries any value.
function Node:__init(data)
   self.data, self.id, self.children = data, 0, {}
   self.visited, self.marked = false, false
end

--- Adds a child, or a list of them, unless it is one already.
function Node:add(child)
   if torch.type(child) ~= 'table' then
      enlist(self.children, child)
      return
   end
   for _, each in ipairs(child) do self:add(each) end
end

--- Returns the text that stands for the node in a drawing.
function Node:label() return tostring(self.data) end

--- Calls before and after around the visits to the children, unless the field visited is set.
function Node:visit(before, after)
   if self.visited then return end
   if before then before(self) end
   for _, child in ipairs(self.children) do child:visit(before, after) end
   if after then after(self) end
end

--- Calls a function once on each node from here, after that node's children.
function Node:dfs(visit) descend({self}, visit) end

--- Calls a function once on each node from here, nearest first.
function Node:bfs(visit)
   local queue = {}
   enlist(queue, self)
   for _, node in ipairs(queue) do
      visit(node)
      for _, child in ipairs(node.children) do enlist(queue, child) end
   end
end

--- Tells whether a path from here meets itself.
function Node:hasCycle() return descend{self} end

--- Returns the graph of all that can be reached from here.
function Node:graph()
   local reached = graph.Graph()
   self:bfs(function(node)
      for _, child in ipairs(node.children) do reached:add(graph.Edge(node, child)) end
   end)
   return reached
end

local Graph = torch.class('graph.Graph', graph)

--- Makes an empty directed graph.
function Graph:__init()
   self.nodes, self.edges = {}, {}
end

--- Adds an edge, or a list of them, with the nodes at its ends.
function Graph:add(edge)
   if type(edge) ~= 'table' then error('graph.Edge or {graph.Edges} expected', 2) end
   if not torch.typename(edge) then
      for _, each in ipairs(edge) do self:add(each) end
      return
   end
   enlist(self.edges, edge)
   edge.from.id = enlist(self.nodes, edge.from)
   edge.to.id = enlist(self.nodes, edge.to)
   edge.from:add(edge.to)
end

local function rebuild(self, tail, head)
   local copy, twins = graph.Graph(), {}
   for _, node in ipairs(self.nodes) do twins[node] = node.new(node.data) end
   for _, edge in ipairs(self.edges) do copy:add(edge.new(twins[edge[tail]], twins[edge[head]], edge.weight)) end
   return copy, twins
end

--- Returns a copy, whose nodes share their data with these.
function Graph:clone() return (rebuild(self, 'from', 'to')) end

--- Returns a copy with every edge turned round, and a table from each node to its copy.
function Graph:reverse() return rebuild(self, 'to', 'from') end

local function neverAt(self, side)
   local met, others = {}, {}
   for _, edge in ipairs(self.edges) do met[edge[side]] = true end
   for _, node in ipairs(self.nodes) do
      if not met[node] then others[#others + 1] = node end
   end
   return others
end

--- Returns a list of the nodes that no edge enters.
function Graph:roots() return neverAt(self, 'to') end

--- Returns a list of the nodes that no edge leaves.
function Graph:leaves() return neverAt(self, 'from') end

--- Tells whether any path meets itself.
function Graph:hasCycle() return descend(self.nodes) end

--- Returns the nodes with each before its children, then the reversed graph and its roots.
function Graph:topsort()
   local reversed, twins = self:reverse()
   local originals, sorted, ends = {}, {}, reversed:roots()
   for node, twin in pairs(twins) do originals[twin] = node end
   local cyclic = descend(ends, function(twin) sorted[#sorted + 1] = originals[twin] end)
   if cyclic or #sorted < #self.nodes then error('Graph has cycles', 2) end
   return sorted, reversed, ends
end

-- Graphviz gives \l and \n in a label their meaning, so only a backslash that could escape a quote is doubled.
function graph._dotEscape(text)
   if text:find('^%a+$') then return text end
   return '"' .. (text .. '"'):gsub('(\\*)"', '%1%1\\"'):sub(1, -3):gsub('\n', '\\n') .. '"'
end

local function dotNode(node)
   local name = node.graphNodeName and node:graphNodeName() or 'Node' .. node.id
   local attributes = {'label=' .. graph._dotEscape(name .. '\n' .. node:label())}
   for key, value in pairs(node.graphNodeAttributes and node:graphNodeAttributes() or {}) do
      attributes[#attributes + 1] = ('%s=%s'):format(key, graph._dotEscape(tostring(value)))
   end
   table.sort(attributes)
   return ('n%d[%s];'):format(node.id, table.concat(attributes, ' '))
end

--- Returns the graph in Graphviz's language.
function Graph:todot(title)
   local lines = {'digraph G {'}
   if title then lines[2] = ('labelloc="t";\nlabel=%s;'):format(graph._dotEscape(title)) end
   lines[#lines + 1] = 'node [shape = oval]; '
   for _, node in ipairs(self.nodes) do lines[#lines + 1] = dotNode(node) end
   for _, edge in ipairs(self.edges) do lines[#lines + 1] = ('n%d -> n%d;'):format(edge.from.id, edge.to.id) end
   return table.concat(lines, '\n') .. '\n}'
end

return graph
