-- An ncnn model, between its text and its binary form.
local text, tool = require 'text', require 'tool'

return function(input, output)
   local net = require('param').load(input)
   net:save(output)
   local binary = select(2, tool.kindOf(output)) == 'param.bin'
   return text.count(#net.layers, 'layer'), binary and {'the names of layers and blobs'} or {}
end
