-- wick inspect. Each kind of file has a module that describes it as plain data, and shows that description.
local text, tool = require 'text', require 'tool'

local USAGE = [[
Usage: wick inspect [--json] FILE [WEIGHTS]

Describes a file without running anything in it.

  .t7, .npy, .npz, .safetensors   a tree of classes, shapes, types and sizes
  .param, .param.bin              an ncnn model's layers and problems; with
                                  WEIGHTS, its .bin file is checked too
  .parquet, .arrow, .jsonl, .csv  a dataset's schema and first records

  --json   print the same as one JSON object

The exit status is 1 if the file cannot be read, or if ncnn would not load it.
]]

local spec = {name = 'inspect', usage = USAGE, flags = {['--json'] = true}, least = 1, most = 2}

return tool.command(spec, function(flags, path, weights)
   local kind = tool.kindOfInput(path)
   assert(kind == 'graph' or not weights, 'only an ncnn model takes a second file, with its weights')
   local inspector, subject
   if kind == 'graph' then
      inspector, subject = require 'inspect.graph', require('param').load(path, weights)
   elseif kind == 'records' then
      inspector, subject = require 'inspect.records', path
   else
      subject = tool.loadSafely(path)
      inspector = require(torch.type(subject) == 'dataset.Dataset' and 'inspect.records' or 'inspect.objects')
   end
   local description = inspector.describe(subject)
   if flags['--json'] then
      description.file = path
      io.write(text.json(description), '\n')
   else
      inspector.show(description, subject)
   end
   return description.loads == false and 1 or 0
end)
