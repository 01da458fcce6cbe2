local graph, graphviz = require 'graph.classes', require 'graph.graphviz'

local MISSING = 'graph: the dot command of Graphviz is missing, or failed'

--- Writes name.dot and, if Graphviz is installed, name.svg. Without a name they are temporary files.
function graph.dot(g, title, name) graphviz.save(g:todot(title), name) end

--- Has Graphviz draw a graph in the format that the path's extension names.
function graph.graphvizFile(g, algorithm, path)
   if not graphviz.draw(g:todot(), algorithm or 'dot', path) then error(MISSING, 2) end
end

--- Returns where Graphviz puts each node, as rows of x and y from 0 to 1.
function graph.graphvizLayout(g, algorithm)
   local layout = graphviz.render(g:todot(), algorithm or 'dot', 'plain') or error(MISSING, 2)
   local width, height = layout:match('^graph %S+ (%S+) (%S+)')
   local positions = torch.zeros(#g.nodes, 2)
   for id, x, y in layout:gmatch('\nnode n(%d+) (%S+) (%S+)') do
      positions[tonumber(id)] = torch.Tensor{x / width, y / height}
   end
   return positions
end

rawset(_G, 'graph', graph)
return graph
