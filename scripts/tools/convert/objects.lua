-- Torch7's files, rewritten in today's binary form.
local tool = require 'tool'

return function(input, output)
   torch.save(output, tool.loadSafely(input))
   return 'the same objects, in binary'
end
