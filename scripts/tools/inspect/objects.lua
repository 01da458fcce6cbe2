-- Saved objects, as a tree of classes, shapes, types and sizes.
--
-- Tables are read with next alone: their fields came from the file, and so did the choice of their class.
local text, tool = require 'text', require 'tool'
local objects = {}

-- The tree shows this much. The totals count everything.
local MOST_CHILDREN, MOST_NODES, DEEPEST, LONGEST_STRING = 1000, 100000, 100, 200

local function keyOrder(a, b)
   local x, y = type(a.key), type(b.key)
   if x ~= y then return x == 'number' or x == 'string' and y ~= 'number' end
   return (x == 'number' or x == 'string') and a.key < b.key
end

-- Returns the entries of a table, sorted, or those of a tds container in its own order. Anything else has none.
local function entriesOf(value)
   local entries, class = {}, torch.type(value)
   if type(value) == 'table' then
      for key, item in next, value do entries[#entries + 1] = {key = key, value = item} end
      table.sort(entries, keyOrder)
   elseif class == 'tds.Hash' or class == 'tds.Vec' then
      for key, item in pairs(value) do entries[#entries + 1] = {key = key, value = item} end
   else
      return nil
   end
   return entries
end

local function isArray(value)
   return type(value) == 'userdata' and (torch.isTensor(value) or torch.isStorage(value))
end

local function describeLeaf(value)
   local node = {type = torch.type(value)}
   if type(value) == 'string' then
      node.value, node.bytes = value:sub(1, LONGEST_STRING), #value
   elseif type(value) == 'number' or type(value) == 'boolean' then
      node.value = value
   elseif isArray(value) then
      local elements = torch.isTensor(value) and value:nElement() or value:size()
      node.shape = torch.isTensor(value) and value:size():totable() or {elements}
      node.bytes = elements * value:elementSize()
   elseif type(value) == 'userdata' and getmetatable(value).__len__ then
      node.length = #value
   end
   return node
end

local function identityOf(value)
   if type(value) == 'userdata' then return torch.pointer(value) end
   return type(value) == 'table' and value or nil
end

local function nameOf(key)
   return (type(key) == 'string' or type(key) == 'number' or type(key) == 'boolean') and tostring(key)
      or '<' .. torch.type(key) .. '>'
end

local function pathOf(place)
   local names = {}
   while place.parent and #names < DEEPEST do
      table.insert(names, 1, place.name)
      place = place.parent
   end
   return table.concat(names, '.')
end

-- Adds a tensor or a storage to the totals. Memory that several of them share counts once.
local function tally(totals, storages, value)
   local storage = value
   if torch.isTensor(value) then totals.tensors, storage = totals.tensors + 1, value:storage() end
   if storage and not storages[torch.pointer(storage)] then
      storages[torch.pointer(storage)] = true
      totals.bytes = totals.bytes + storage:size() * storage:elementSize()
   end
end

-- The walk is breadth first, so that an object with several names is opened under the shortest.
function objects.describe(root)
   local description = {kind = 'objects', root = describeLeaf(root), tensors = 0, bytes = 0}
   local queue, seen, storages, nodes = {{value = root, node = description.root, depth = 0}}, {}, {}, 1

   local function open(place, entries)
      local node = place.node
      if node then node.length, node.children = #entries, {} end
      for i, entry in ipairs(entries) do
         local child
         if node and i <= MOST_CHILDREN and nodes < MOST_NODES and place.depth < DEEPEST then
            child, nodes = describeLeaf(entry.value), nodes + 1
            child.name, node.children[i] = nameOf(entry.key), child
         end
         if identityOf(entry.value) then
            queue[#queue + 1] =
               {value = entry.value, node = child, name = child and child.name, parent = place, depth = place.depth + 1}
         end
      end
   end

   for _, place in ipairs(queue) do
      local identity = identityOf(place.value)
      if identity and seen[identity] then
         if place.node then place.node.sameAs = pathOf(seen[identity]) end
      elseif identity then
         seen[identity] = place
         local entries = entriesOf(place.value)
         if entries then open(place, entries) end
         if isArray(place.value) then tally(description, storages, place.value) end
      end
   end
   return description
end

local function label(node)
   local words = node.type
   if node.type == 'string' then
      words = '"' .. node.value .. (node.bytes > #node.value and ('"... (%d bytes)'):format(node.bytes) or '"')
   elseif node.value ~= nil then
      words = tostring(node.value)
   elseif node.shape and #node.shape == 0 then
      words = words .. ', empty'
   elseif node.shape then
      words = ('%s %s, %s'):format(words, table.concat(node.shape, 'x'), text.bytes(node.bytes))
   elseif node.length then
      words = words .. ', ' .. text.count(node.length, 'entry', 'entries')
   end
   if node.sameAs then words = ('%s, the same as %s'):format(words, node.sameAs == '' and 'the root' or node.sameAs) end
   return words
end

function objects.show(description)
   require('inspect.tree')(description.root, label)
   if description.root.children and description.tensors > 0 then
      tool.say('')
      tool.say('%s, %s', text.count(description.tensors, 'tensor'), text.bytes(description.bytes))
   end
end

return objects
