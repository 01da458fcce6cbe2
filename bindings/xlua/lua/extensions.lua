-- What xlua adds to Lua's own libraries.
local extensions = {}

function extensions.splice(list, start, length)
   start = start or 1
   local stop = start + (length or 1)
   local kept, taken = {}, {}
   for i, item in ipairs(list) do
      local into = (i >= start and i < stop) and taken or kept
      into[#into + 1] = item
   end
   return kept, taken
end

function extensions.prune(list, key, merge)
   local pruned, places = {}, {}
   for _, item in ipairs(list) do
      local identity = key and key(item) or item
      local place = places[identity]
      if not place then
         place = #pruned + 1
         places[identity] = place
      elseif merge then
         item = merge(item, pruned[place])
      end
      pruned[place] = item
   end
   return pruned
end

function extensions.tosymbol(name)
   local value = assert(loadstring('return ' .. name))()
   return value or error(('symbol "%s" does not exist'):format(name), 3)
end

return extensions
