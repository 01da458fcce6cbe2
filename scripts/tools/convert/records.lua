-- A dataset, from one format to another, a few megabytes at a time.
local dataset, reading, text, tool = require 'dataset', require 'reading', require 'text', require 'tool'

-- Returns the fields that have one value for each record, and the names of the lists and arrays beside them.
local function flatten(records)
   local flat, omitted = {}, {}
   for _, field in ipairs((records:schema())) do
      if field.domain == 1 and not field.masks then
         local isFlat = not field.opens and #field.shape == 0
         table.insert(isFlat and flat or omitted, field.opens and field.name:match('^(.+):lengths_*$') or field.name)
      end
   end
   assert(#flat > 0 or #omitted == 0, 'every field is a list or an array, which CSV and TSV cannot hold')
   return #omitted > 0 and flat, omitted
end

local function copy(input, options, writer, isTable)
   local flat, omitted
   for batch in dataset.scan(input, options) do
      if isTable and not omitted then flat, omitted = flatten(batch) end
      writer:write(flat and batch:select(flat) or batch)
   end
   return omitted or {}
end

-- Tells whether a file is among those that a folder or a pattern stands for.
local function isPart(source, file)
   local wildcards = {['*'] = '[^/]*', ['?'] = '[^/]'}
   local pattern = paths.concat(source):gsub('%p', function(c) return wildcards[c] or '%' .. c end)
   return paths.filep(file) and (paths.concat(file) .. '/'):find('^' .. pattern .. '/')
end

local TABLES = {csv = true, tsv = true}

return function(input, output, given)
   assert(not isPart(input, output), ('%s is a part of the input, and will not be overwritten'):format(output))
   local options = reading.options(given)
   local from, to = given.format or select(2, tool.kindOf(input)), given.to or select(2, tool.kindOf(output))
   if not given.format and tool.kindOfInput(input) == 'objects' then options.format = 't7' end
   -- A .t7 file shows its masks as fields, so it gets only those that are needed.
   if to and tool.kindOf('.' .. to) == 'objects' then to, options.mask = 't7', 'auto' end
   local separator = reading.separator(given['out-separator']) or not TABLES[from] and options.separator or nil
   local writer = dataset.writer(output,
      {format = to, notes = options.notes, verbatim = given.verbatim, separator = separator})
   local ok, omitted = pcall(copy, input, options, writer, TABLES[to])
   if not ok then
      writer:abort()
      error(omitted, 0)
   end
   if TABLES[to] or to and to:find('json') then omitted[#omitted + 1] = 'the exact types of the fields' end
   return text.count(writer:close(), 'record'), omitted, options.notes
end
