-- An ncnn model, to ONNX.
local models, text = require 'models', require 'text'

return function(input, output, options)
   local net, given = models.loadNet(input, options.weights), models.inputs(options.input)
   local shapes = net:shapes(given)
   for _, blob in ipairs(net:inputs()) do
      assert(shapes[blob] and math.min(unpack(shapes[blob])) > 0,
         ('the graph does not give the size of %s, so add it, as in --input 3x224x224'):format(blob))
   end
   net:saveONNX(output, given)
   return text.count(#net.layers, 'layer')
end
