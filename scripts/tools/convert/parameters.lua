-- The weights and running statistics of an nn model, as PyTorch names them.
local models, text = require 'models', require 'text'

return function(input, output, options)
   local model, name = models.loadModule(input, options.model)
   local tensors, count = require('param').parameters(model), 0
   for _ in pairs(tensors) do count = count + 1 end
   assert(count > 0, 'the model has no parameters')
   torch.save(output, tensors)
   return text.count(count, 'tensor'), {}, {name and ("the model is the checkpoint's %s"):format(name)}
end
