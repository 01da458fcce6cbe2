-- Draws a tree. A node may have a name, children, and a length that counts the children left out too.
local tool = require 'tool'

-- On a screen, a long list is told by its start.
local LISTED, LISTED_WHOLE = 20, 200

local function showChildren(node, label, indent)
   local children = node.children or {}
   local shown = math.min(#children, (node.length or 0) > LISTED_WHOLE and LISTED or LISTED_WHOLE)
   for i = 1, shown do
      local last, name = i == node.length, children[i].name
      name = name:find('^[%w_<\128-\255][^:]*$') and name or '"' .. name .. '"'
      tool.say('%s%s %s: %s', indent, last and '└─' or '├─', name, label(children[i]))
      showChildren(children[i], label, indent .. (last and '   ' or '│  '))
   end
   if node.children and shown < node.length then tool.say('%s└─ ... %d more', indent, node.length - shown) end
end

return function(root, label)
   tool.say('%s', label(root))
   showChildren(root, label, '')
end
