-- A dataset: its schema, its size and its first records.
local dataset, reading, text, tool = require 'dataset', require 'reading', require 'text', require 'tool'
local records = {}

local SHOWN, WIDEST, LONGEST_STRING = 5, 400, 100

-- Returns the first records of a file, the number of all of them, and the nulls in each field. The file is scanned to
-- its end, but is never in memory whole.
local function survey(path, options)
   local head, count, nulls = dataset.new(), 0, {}
   for batch in dataset.scan(path, options) do
      if #head < SHOWN then head:append(batch:narrow(1, math.min(SHOWN - #head, #batch))) end
      count = count + #batch
      for field, n in pairs(batch:nulls()) do nulls[field] = (nulls[field] or 0) + n end
   end
   return head, count, nulls
end

function records.describe(source, given)
   local options = reading.options(given)
   options.format = options.format or source.format
   local head, count, nulls = survey(source.path, options)
   local description = {kind = 'dataset', records = count, fields = {}, first = {}, notes = options.notes}
   for _, field in ipairs((head:schema())) do
      if not field.masks then
         -- The nulls of a list are told with its lengths, and those among the elements of an array with the array.
         local name = field.opens and field.name:match('^(.*):lengths$') or field.name
         local inner = #field.shape > 0 and nulls[name .. (':values'):rep(#field.shape)] or 0
         table.insert(description.fields, {name = field.name, type = field.type, logical = field.logical,
            shape = field.shape, nulls = (nulls[name] or 0) + inner})
      end
   end
   local ok, json = pcall(head.json, head)
   for line in (ok and json or ''):gmatch('[^\n]+') do table.insert(description.first, text.verbatim(line)) end
   if not ok then table.insert(description.notes, 'no records are shown: ' .. json:match('row.*')) end
   for i, note in ipairs(description.notes) do description.notes[i] = reading.respell(note) end
   return description
end

-- Cuts a line of JSON to what a screen can take: first its long strings, such as pictures, and then the whole.
local function shorten(line)
   local function cut(s, most) return (s:sub(1, most):gsub('[\192-\255][\128-\191]*$', '')) end
   if #line <= WIDEST then return line end
   line = line:gsub('[^"]+', function(run)
      return #run > LONGEST_STRING and not run:find(', ') and cut(run, LONGEST_STRING / 2) .. '...' or nil
   end)
   return #line > WIDEST and cut(line, WIDEST) .. ' ...' or line
end

function records.show(description)
   tool.say('%s, %s', text.count(description.records, 'record'), text.count(#description.fields, 'field'))
   local width = 0
   for _, field in ipairs(description.fields) do width = math.max(width, #field.name) end
   for _, field in ipairs(description.fields) do
      tool.say('  %s  %s%s%s', field.name .. (' '):rep(width - #field.name), field.logical or field.type,
         #field.shape > 0 and ' ' .. table.concat(field.shape, 'x') or '',
         field.nulls > 0 and ', ' .. text.count(field.nulls, 'null') or '')
   end
   if #description.first > 0 then tool.say('') end
   for _, record in ipairs(description.first) do tool.say('%s', shorten(text.json(record))) end
   local rest = description.records - #description.first
   if rest > 0 then tool.say('... %d more', rest) end
end

return records
