-- wick convert. Each route reads one kind of file and writes another, and returns what it wrote and what it left out.
local lfs, text, tool = require 'lfs', require 'text', require 'tool'

local USAGE = [[
Usage: wick convert IN OUT

Writes the contents of IN in the format that OUT's extension names, and says
what it had to leave out. It runs nothing in IN, and never overwrites it.

  tensors    .t7 .npz .safetensors .npy   nested tensors get dotted names
  ncnn       .param .param.bin
  datasets   .parquet .arrow .arrows .jsonl .csv .tsv .t7
]]

local MOST_NAMED = 20

local function size(map)
   local n = 0
   for _ in pairs(map) do n = n + 1 end
   return n
end

-- Returns the tensors in a file under their dotted names, and a list of all else that it holds.
local function readTensors(path)
   if select(2, tool.kindOf(path)) == 'safetensors' then
      local tensors, metadata = torch.loadSafetensors(path)
      return tensors, metadata and next(metadata) and {'the metadata'} or {}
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

local function convertTensors(input, output)
   local tensors, omitted = readTensors(input)
   local kind, extension = tool.kindOf(output)
   local count, _, only = size(tensors), next(tensors)
   if extension == 'npy' then
      assert(count == 1, ('%s holds %d tensors, and a .npy file takes one; try .npz'):format(input, count))
   end
   if extension == 'npy' or kind == 'objects' and select(2, tool.kindOf(input)) == 'npy' then
      torch.save(output, only)
   else
      torch.save(output, kind == 'objects' and nest(tensors) or tensors)
   end
   return text.count(count, 'tensor'), omitted
end

local function convertObjects(input, output)
   torch.save(output, tool.loadSafely(input))
   return 'the same objects, in binary', {}
end

local function convertGraph(input, output)
   local net = require('param').load(input)
   net:save(output)
   local binary = select(2, tool.kindOf(output)) == 'param.bin'
   return text.count(#net.layers, 'layer'), binary and {'the names of layers and blobs'} or {}
end

-- Returns the fields that have one value for each record, and the names of the lists and arrays beside them.
local function flatten(records)
   local flat, omitted = {}, {}
   for _, field in ipairs((records:schema())) do
      local list = field.name:match('^(.*):lengths$')
      if field.domain == 1 and (list or #field.shape > 0) and not field.name:find('%.mask$') then
         omitted[#omitted + 1] = list or field.name
      elseif field.domain == 1 and not field.name:find('%.mask$') then
         flat[#flat + 1] = field.name
      end
   end
   assert(#flat > 0 or #omitted == 0, 'every field is a list or an array, which CSV and TSV cannot hold')
   return #omitted > 0 and records:select(flat) or records, omitted
end

local function convertRecords(input, output)
   local records, omitted = require('dataset').load(input, {mask = 'auto'}), {}
   local _, extension = tool.kindOf(output)
   local isTable = extension == 'csv' or extension == 'tsv'
   if isTable then records, omitted = flatten(records) end
   records:save(output)
   if isTable or extension:find('json') then omitted[#omitted + 1] = 'the exact types of the fields' end
   return text.count(#records, 'record'), omitted
end

local ROUTES = {
   graph = {graph = convertGraph},
   arrays = {arrays = convertTensors, objects = convertTensors},
   records = {records = convertRecords, objects = convertRecords},
   objects = {objects = convertObjects, arrays = convertTensors, records = convertRecords},
}

local NOUNS = {graph = 'an ncnn model', arrays = 'tensors', records = 'a dataset', objects = 'Torch7 objects'}

-- Names can differ for one file, through links and letter case.
local function sameFile(a, b)
   local x, y = lfs.attributes(a), lfs.attributes(b)
   if x and y and x.ino ~= 0 then return x.dev == y.dev and x.ino == y.ino end
   return paths.concat(a):lower() == paths.concat(b):lower() and y ~= nil
end

return tool.command({name = 'convert', usage = USAGE, flags = {}, least = 2, most = 2}, function(_, input, output)
   assert(not sameFile(input, output), ('%s is the input, and will not be overwritten'):format(output))
   local from = tool.kindOfInput(input)
   local to = assert(tool.kindOf(output), ('the name %s gives no format; see wick convert --help'):format(output))
   local route = assert(ROUTES[from][to], ('cannot convert %s to %s'):format(NOUNS[from], NOUNS[to]))
   local written, omitted = route(input, output)
   tool.say('Wrote %s: %s.', output, written)
   if #omitted > 0 then
      local rest = #omitted > MOST_NAMED and (', and %d more'):format(#omitted - MOST_NAMED) or ''
      tool.say('Left out: %s%s.', table.concat(omitted, ', ', 1, math.min(#omitted, MOST_NAMED)), rest)
   end
end)
