-- The HDF5 side of convert/tensors.lua.
local hdf5 = require 'hdf5'
local side = {}

-- Links can give a small file any number of paths.
local MOST_PATHS = 2e6

--- Returns the numeric datasets under their dotted names, and a list of all else.
function side.read(path)
   local file, tensors, omitted, known = hdf5.open(path, 'r'), {}, {}, {}
   local visits = 0

   -- What wick does not read is left out. Any other failure, such as damage, ends the tool.
   local function try(name, f, ...)
      local ok, result = pcall(f, ...)
      if ok then return result end
      local reason = result:match('.*: (.* is not supported)$') or result:match(".*: (no such child '.*')$")
      omitted[#omitted + 1] = ('%s (%s)'):format(name, reason or error(result, 0))
   end

   local function visit(object, name)
      local info = object:info()
      visits = visits + 1
      assert(visits <= MOST_PATHS, ('%s has more than %d paths'):format(path, MOST_PATHS))
      for _, key in ipairs(object:attributes()) do omitted[#omitted + 1] = name .. '@' .. key end
      if info.kind == 'group' and not known[info.id] then
         known[info.id] = true
         for _, key in ipairs(object:keys()) do
            local dotted = name == '' and key or name .. '.' .. key
            local child = try(dotted, object.read, object, key)
            if child then visit(child, dotted) end
         end
         known[info.id] = nil
      elseif info.kind == 'group' then
         omitted[#omitted + 1] = name .. ' (a link to a group around it)'
      elseif info.kind == 'dataset' and info.type ~= 'string' then
         assert(not tensors[name], ('%s has two datasets that would both be named %s'):format(path, name))
         known[info.id] = known[info.id] or try(name, object.all, object)
         tensors[name] = known[info.id]
      else
         omitted[#omitted + 1] = name
      end
   end

   visit(file, '')
   file:close()
   return tensors, omitted
end

--- Writes nested tables of tensors as groups.
function side.write(path, tree)
   local file = hdf5.open(path, 'w')
   local ok, problem = pcall(file.write, file, '/', tree)
   if not ok then
      file:discard()
      error(problem, 0)
   end
   file:close()
end

return side
