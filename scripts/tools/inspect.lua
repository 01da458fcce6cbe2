-- wick inspect. Each kind of file has a module that describes it as plain data, and shows that description.
local reading, text, tool = require 'reading', require 'text', require 'tool'

local USAGE = [[
Usage: wick inspect [OPTIONS] FILE [WEIGHTS]

Describes a file without running anything in it.

  .t7, .npy, .npz, .safetensors   a tree of classes, shapes, types and sizes
  .h5                             a tree of groups and datasets
  .param, .param.bin              an ncnn model's layers and problems; with
                                  WEIGHTS, its .bin file is checked too
  .parquet, .arrow, .jsonl, .csv  a dataset's schema and first records; also of
                                  a folder, or of - for an Arrow stream

  --json   print the same as one JSON object

]] .. reading.USAGE .. [[

The exit status is 1 if the file cannot be read, or if ncnn would not load it.
]]

-- For each kind of tool.kindOf, a function of (path, weights, notes) that returns a module under inspect/ and its
-- subject. It may add sentences to the list notes.
local function openObjects(path)
   local subject = tool.loadSafely(path)
   if torch.type(subject) == 'dataset.Dataset' then return 'records', {path = path, format = 't7'} end
   return 'objects', subject
end

local OPENERS = {
   arrays = function(path, _, notes) return 'objects', (tool.loadArrays(path, notes)) end,
   hdf5 = function(path) return 'hdf5', require('hdf5').open(path, 'r') end,

   graph = function(path, weights) return 'graph', require('param').load(path, weights) end,

   objects = openObjects,
   records = function(path) return 'records', {path = path} end,
}

local OPTIONS = {json = 'flag'}
for name, form in pairs(reading.OPTIONS) do OPTIONS[name] = form end

local spec = {name = 'inspect', usage = USAGE, options = OPTIONS, least = 1, most = 2}

return tool.command(spec, function(options, path, weights)
   local kind = options.format and 'records' or tool.kindOfInput(path)
   assert(kind == 'graph' or not weights, 'only an ncnn model takes a second file, with its weights')
   assert(OPENERS[kind], ('%s is %s, which wick writes but does not read'):format(path, tool.noun(kind)))
   local notes = {}
   local module, subject = OPENERS[kind](path, weights, notes)
   if module ~= 'records' then tool.allowOnly(options, {'json'}, tool.noun(kind)) end
   local inspector = require('inspect.' .. module)
   local description = inspector.describe(subject, options)
   description.notes = description.notes or notes
   if options.json then
      description.file = path
      io.write(text.json(description), '\n')
   else
      inspector.show(description, subject)
      tool.tell(description.notes)
   end
   return description.loads == false and 1 or 0
end)
