-- An HDF5 file, as a tree of groups and datasets. No dataset is read.
local text, tool = require 'text', require 'tool'
local inspector = {}

-- The tree shows this much. The total counts everything.
local MOST_CHILDREN, MOST_NODES, DEEPEST = 1000, 100000, 100

-- A link that leads to another file, or to nothing, is shown with the reason. Damage ends the tool.
local function follow(group, name)
   local ok, found = pcall(group.read, group, name)
   if ok then return found end
   if found:find('damaged at byte', 1, true) then error(found, 0) end
   return nil, found:match('.*: (.*)')
end

-- The walk is breadth first, so that an object with several paths is opened under the shortest.
function inspector.describe(file)
   local description = {kind = 'hdf5', root = {}, datasets = 0}
   local queue, seen, nodes = {{object = file, node = description.root, path = '', depth = 0}}, {}, 1
   for _, place in ipairs(queue) do
      local node, info = place.node, place.object:info()
      node.kind, node.sameAs = info.kind, seen[info.id]
      node.shape, node.type, node.chunk, node.filters = info.shape, info.type, info.chunk, info.filters
      if not node.sameAs then
         seen[info.id], node.attributes = place.path == '' and '/' or place.path, place.object:attributes()
         if info.kind == 'dataset' then description.datasets = description.datasets + 1 end
      end
      if not node.sameAs and info.kind == 'group' then
         local names = place.object:keys()
         node.length, node.children = #names, {}
         for i, name in ipairs(names) do
            local object, problem = follow(place.object, name)
            local child = {name = name, kind = 'link', problem = problem}
            if i <= MOST_CHILDREN and nodes < MOST_NODES and place.depth < DEEPEST then
               node.children[i], nodes = child, nodes + 1
            end
            if object then
               local path = place.path .. '/' .. name
               queue[#queue + 1] = {object = object, node = child, path = path, depth = place.depth + 1}
            end
         end
      end
   end
   return description
end

local function sizes(list)
   local words = {}
   for i, size in ipairs(list) do words[i] = ('%.0f'):format(size) end
   return #list == 0 and 'scalar' or table.concat(words, 'x')
end

local function label(node)
   local words = {node.shape and node.type .. ' ' .. sizes(node.shape) or node.kind}
   words[#words + 1] = node.problem
   words[#words + 1] = node.length and text.count(node.length, 'entry', 'entries')
   words[#words + 1] = node.chunk and 'chunks of ' .. sizes(node.chunk)
   for _, filter in ipairs(node.filters or {}) do words[#words + 1] = filter end
   words[#words + 1] = node.sameAs and 'the same as ' .. node.sameAs
   if node.attributes and #node.attributes > 0 then
      words[#words + 1] = 'attributes: ' .. table.concat(node.attributes, ', ')
   end
   return table.concat(words, ', ')
end

function inspector.show(description)
   require('inspect.tree')(description.root, label)
   tool.say('')
   tool.say('%s', text.count(description.datasets, 'dataset'))
end

return inspector
