-- wick convert. A route is a module under convert/ that reads one kind of file and writes another. It is a function of
-- (input, output, options) that returns what it wrote, and then, if it has any, a list of what it left out and a list
-- of sentences on what it changed.
local reading, tool = require 'reading', require 'tool'

local USAGE = [[
Usage: wick convert [OPTIONS] IN OUT

Writes the contents of IN in the format that OUT's extension names, and says
what it had to leave out. It runs nothing in IN, and never overwrites it.

  tensors    .t7 .npz .safetensors .npy .h5   nested tensors get dotted names
  ncnn       .param .param.bin
  models     .t7 to .onnx or .param, and .param to .onnx
  datasets   .parquet .arrow .arrows .jsonl .csv .tsv .t7

For models:
  --input SIZE     the size of one sample, as in 3x224x224; once for each input
  --model NAME     which model of a checkpoint to take
  --weights FILE   an ncnn model's weights, unless they are NAME.bin beside it
  --parameters     write only the weights and running statistics, for PyTorch

A dataset may also be a folder of part files, a quoted pattern, or - for an
Arrow stream on standard input or output.

]] .. reading.USAGE .. [[
  --out-separator C    the character between the cells of OUT
  --to NAME            the output's format, in place of its extension
]]

local OPTIONS = {input = 'list', model = 'value', weights = 'value', parameters = 'flag'}

local FOR_RECORDS = reading.names('to', 'out-separator')
for _, name in ipairs(FOR_RECORDS) do OPTIONS[name] = reading.OPTIONS[name] or 'value' end

-- The kinds are those of tool.kindOf. A route is refused the options that it does not list, and one with a flag is
-- taken only if that is given.
local ROUTES = {
   {from = 'objects', to = 'arrays', flag = 'parameters', module = 'parameters', options = {'parameters', 'model'}},
   {from = 'arrays', to = 'arrays', module = 'tensors'},
   {from = 'arrays', to = 'objects', module = 'tensors'},
   {from = 'objects', to = 'arrays', module = 'tensors'},
   {from = 'objects', to = 'objects', module = 'objects'},
   {from = 'hdf5', to = 'arrays', module = 'tensors'},
   {from = 'hdf5', to = 'objects', module = 'tensors'},
   {from = 'arrays', to = 'hdf5', module = 'tensors'},
   {from = 'objects', to = 'hdf5', module = 'tensors'},

   {from = 'graph', to = 'graph', module = 'graph'},
   {from = 'graph', to = 'onnx', module = 'onnx', options = {'input', 'weights'}},
   {from = 'objects', to = 'graph', module = 'model', options = {'input', 'model'}},
   {from = 'objects', to = 'onnx', module = 'model', options = {'input', 'model'}},

   {from = 'records', to = 'records', module = 'records', options = FOR_RECORDS},
   {from = 'records', to = 'objects', module = 'records', options = FOR_RECORDS},
   {from = 'objects', to = 'records', module = 'records', options = FOR_RECORDS},
}

local MOST_NAMED = 20

local function routeOf(from, to, options)
   for _, route in ipairs(ROUTES) do
      if route.from == from and route.to == to and (not route.flag or options[route.flag]) then return route end
   end
   error(('cannot convert %s to %s'):format(tool.noun(from), tool.noun(to)))
end

local spec = {name = 'convert', usage = USAGE, options = OPTIONS, least = 2, most = 2}

return tool.command(spec, function(options, input, output)
   local piped = output == '-'
   assert(piped or not tool.sameFile(input, output),
      ('%s is the input, and will not be overwritten'):format(output))
   local from = options.format and 'records' or tool.kindOfInput(input)
   local to = (piped or options.to) and 'records' or tool.kindOf(output)
   assert(to, ('the name %s gives no format; see wick convert --help'):format(output))
   if piped then tool.output = io.stderr end
   local route = routeOf(from, to, options)
   tool.allowOnly(options, route.options or {}, ('converting %s to %s'):format(tool.noun(from), tool.noun(to)))
   local written, omitted, changes = require('convert.' .. route.module)(input, output, options)
   tool.say('Wrote %s: %s.', piped and 'standard output' or output, written)
   if omitted and #omitted > 0 then
      local rest = #omitted > MOST_NAMED and (', and %d more'):format(#omitted - MOST_NAMED) or ''
      tool.say('Left out: %s%s.', table.concat(omitted, ', ', 1, math.min(#omitted, MOST_NAMED)), rest)
   end
   tool.tell(changes or {})
end)
