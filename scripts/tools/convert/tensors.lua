-- Tensors, between files of arrays, HDF5 files and Torch7's files.
local text, tool = require 'text', require 'tool'

local function size(map)
   local n = 0
   for _ in pairs(map) do n = n + 1 end
   return n
end

-- Returns the tensors in a file under their dotted names, and a list of all else that it holds. With
-- keepStrings, the arrays of strings are among the tensors.
local function readTensors(path, keepStrings, notes)
   if tool.kindOfInput(path) == 'hdf5' then return require('convert.hdf5').read(path) end
   if tool.kindOf(path) == 'arrays' then
      local arrays, metadata = tool.loadArrays(path, notes)
      local omitted = {metadata and next(metadata) and 'the metadata' or nil}
      if select(2, tool.kindOf(path)) == 'npy' then arrays = {tensor = arrays} end
      for name, array in pairs(arrays) do
         if not keepStrings and not torch.isTensor(array) then arrays[name], omitted[#omitted + 1] = nil, name end
      end
      table.sort(omitted)
      return setmetatable(arrays, nil), omitted
   end
   local object = tool.loadSafely(path)
   if type(object) == 'userdata' and torch.isTensor(object) then return {tensor = object}, {} end
   assert(torch.type(object) ~= 'dataset.Dataset', path .. ' holds a dataset, which converts to other dataset formats')
   local tensors, omitted = torch.namedTensors{object}
   local named = {}
   for name, tensor in pairs(tensors) do named[name:sub(#'1.' + 1)] = tensor end
   for i, name in ipairs(omitted) do omitted[i] = name == '1' and 'a ' .. torch.type(object) or name:sub(#'1.' + 1) end
   return named, omitted
end

-- Undoes dotted names, so that 'modules.1.weight' becomes modules[1].weight. Where one name is the start of another,
-- the longer keeps its remaining dots.
local function nest(tensors)
   local root = {}
   local function keyOf(word) return word:find('^[1-9]%d*$') and #word < 10 and tonumber(word) or word end
   for name, tensor in pairs(tensors) do
      local place, start = root, 1
      for dot in name:gmatch('()%.') do
         if tensors[name:sub(1, dot - 1)] then break end
         local key = keyOf(name:sub(start, dot - 1))
         place[key] = place[key] or {}
         place, start = place[key], dot + 1
      end
      place[keyOf(name:sub(start))] = tensor
   end
   return root
end

return function(input, output)
   local notes, kind, extension = {}, tool.kindOf(output)
   local tensors, omitted = readTensors(input, kind == 'objects', notes)
   local count, _, only = size(tensors), next(tensors)
   if extension == 'npy' then
      assert(count == 1, ('%s holds %d tensors, and a .npy file takes one; try .npz'):format(input, count))
   end
   if extension == 'npy' or kind == 'objects' and select(2, tool.kindOf(input)) == 'npy' then
      torch.save(output, only)
   elseif kind == 'hdf5' then
      require('convert.hdf5').write(output, nest(tensors))
   else
      torch.save(output, kind == 'objects' and nest(tensors) or tensors)
   end
   return text.count(count, 'tensor'), omitted, notes
end
