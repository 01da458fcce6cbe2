-- An nn model, to ncnn or ONNX.
local models, text, tool = require 'models', require 'text', require 'tool'

return function(input, output, options)
   local ncnn, weights = tool.kindOf(output) == 'graph', models.weightsOf(output)
   assert(not (ncnn and tool.sameFile(input, weights)), weights .. ' is the input, and will not be overwritten')
   local model, name = models.loadModule(input, options.model)
   assert(options.input, 'give the size of one sample, as in --input 3x224x224')
   local net, difference = require('param').export(model, output, options.input)
   local written = text.count(#net.layers, 'layer') .. (ncnn and ', with the weights in ' .. weights or '')
   local notes = {('on random input, the largest difference from the original is %.3g'):format(difference)}
   if name then table.insert(notes, 1, ("the model is the checkpoint's %s"):format(name)) end
   return written, {}, notes
end
