-- A dataset, from one format to another.
local text, tool = require 'text', require 'tool'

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

return function(input, output)
   local records, omitted = require('dataset').load(input, {mask = 'auto'}), {}
   local _, extension = tool.kindOf(output)
   local isTable = extension == 'csv' or extension == 'tsv'
   if isTable then records, omitted = flatten(records) end
   records:save(output)
   if isTable or extension:find('json') then omitted[#omitted + 1] = 'the exact types of the fields' end
   return text.count(#records, 'record'), omitted
end
