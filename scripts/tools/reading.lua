-- The options with which inspect and convert read and write a dataset: those of dataset.load, on a command line.
local reading = {}

reading.USAGE = [[
Options for datasets:
  --fields A,B         read only these
  --types A=TYPE,...   such as float, string, binary, timestamp[ms], decimal(9,2)
  --round              let --types round integers and decimals
  --limit N            read only the first N records
  --format NAME        the input's format, in place of its extension
and for CSV and TSV:
  --header true|false  whether the first row names the fields
  --separator C        the character between cells, or "tab"
  --skip N             pass over N lines at the start
  --decimal C          the decimal mark: . or ,
  --encoding NAME      such as windows-1252
  --quotes false       read quotation marks as text
  --verbatim           neither add nor remove the apostrophe that keeps a
                       spreadsheet from running text as a formula
]]

reading.OPTIONS = {
   fields = 'list', types = 'list', round = 'flag', limit = 'value', format = 'value', header = 'truth',
   separator = 'value', skip = 'value', decimal = 'value', encoding = 'value', quotes = 'truth', verbatim = 'flag',
}

--- The names of the options, and of any more that are given.
function reading.names(...)
   local names = {...}
   for name in pairs(reading.OPTIONS) do names[#names + 1] = name end
   return names
end

-- Returns the items of some lists, which commas divide, but not those within brackets or after a backslash.
local function items(lists)
   local all = {}
   for _, list in ipairs(lists) do
      local function hide(text) return (text:gsub(',', '\0')) end
      for item in list:gsub('\\,', '\0'):gsub('%b()', hide):gsub('%b[]', hide):gmatch('[^,]+') do
         all[#all + 1] = item:gsub('%z', ',')
      end
   end
   return all
end

--- Returns the character that the value of a separator option stands for.
function reading.separator(word)
   return (word == 'tab' or word == '\\t') and '\t' or word
end

--- Returns the options of dataset.scan, with a list that will get its notes. Nulls are kept.
function reading.options(given)
   local options = {mask = true, notes = {}, progress = true, separator = reading.separator(given.separator)}
   for _, name in ipairs{'round', 'format', 'header', 'decimal', 'encoding', 'quotes', 'verbatim'} do
      options[name] = given[name]
   end
   for _, name in ipairs{'limit', 'skip'} do options[name] = tonumber(given[name]) or given[name] end
   options.fields, options.types = given.fields and items(given.fields), {}
   for _, item in ipairs(items(given.types or {})) do
      local name, type = item:match('^(.*)=([^=]*)$')
      options.types[assert(name, ('--types takes NAME=TYPE, not %s'):format(item))] = type
   end
   return options
end

--- Respells the options that a message of dataset names, as a command line has them.
function reading.respell(message)
   return (message:gsub('the option (%l+)', function(name) return reading.OPTIONS[name] and '--' .. name end))
end

return reading
