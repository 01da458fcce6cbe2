-- A dataset: its schema, its size and its first records.
local dataset, text, tool = require 'dataset', require 'text', require 'tool'
local records = {}

local SHOWN, BATCH, WIDEST = 5, 65536, 400

-- Returns the first records of a dataset or a file, the number of all of them, and the nulls in each field. A file
-- is scanned to its end, since a late row can change a column's type, but is never in memory whole.
local function survey(source)
   if type(source) ~= 'string' then return source:narrow(1, math.min(SHOWN, #source)), #source, source:nulls() end
   local head, count, nulls = nil, 0, {}
   for batch in dataset.scan(source, BATCH, {mask = true}) do
      head, count = head or batch:narrow(1, math.min(SHOWN, #batch)):clone(), count + #batch
      for field, n in pairs(batch:nulls()) do nulls[field] = (nulls[field] or 0) + n end
   end
   return head or dataset.load(source), count, nulls
end

function records.describe(source)
   local head, count, nulls = survey(source)
   local description = {kind = 'dataset', records = count, fields = {}, first = {}}
   for _, field in ipairs((head:schema())) do
      local masked = field.name:match('^(.*)%.mask$')
      if not (masked and nulls[masked]) then
         table.insert(description.fields,
            {name = field.name, type = field.type, shape = field.shape, nulls = nulls[field.name] or 0})
      end
   end
   for line in head:json():gmatch('[^\n]+') do table.insert(description.first, text.verbatim(line)) end
   return description
end

function records.show(description)
   tool.say('%s, %s', text.count(description.records, 'record'), text.count(#description.fields, 'field'))
   local width = 0
   for _, field in ipairs(description.fields) do width = math.max(width, #field.name) end
   for _, field in ipairs(description.fields) do
      tool.say('  %s  %s%s%s', field.name .. (' '):rep(width - #field.name), field.type,
         #field.shape > 0 and ' ' .. table.concat(field.shape, 'x') or '',
         field.nulls > 0 and ', ' .. text.count(field.nulls, 'null') or '')
   end
   if #description.first > 0 then tool.say('') end
   for _, record in ipairs(description.first) do
      local line = text.json(record)
      tool.say('%s', #line > WIDEST and line:sub(1, WIDEST):gsub('[\192-\255][\128-\191]*$', '') .. ' ...' or line)
   end
   local rest = description.records - #description.first
   if rest > 0 then tool.say('... %d more', rest) end
end

return records
