-- What convert and diff share: finding a model in its files.
local tool = require 'tool'
local models = {}

--- Returns the name of the weight file that goes with an ncnn graph.
function models.weightsOf(graph)
   local _, extension = tool.kindOf(graph)
   return (extension and graph:sub(1, -#extension - 2) or graph) .. '.bin'
end

--- Loads an ncnn model with its weights, which lie beside the graph unless they are named.
function models.loadNet(graph, weights)
   local param = require 'param'
   if weights or paths.filep(models.weightsOf(graph)) then
      return param.load(graph, weights or models.weightsOf(graph))
   end
   local net = param.load(graph)
   for _, count in ipairs(net:counts()) do
      assert(count.weights == 0, ('%s needs its weights, and there is no %s'):format(graph, models.weightsOf(graph)))
   end
   return net
end

--- Reads the values of --input, each VALUE or BLOB=VALUE, into a list and a table by name, as param takes them.
function models.inputs(words)
   local inputs = {}
   for _, word in ipairs(words or {}) do
      local blob, value = word:match('^(.+)=([^=]+)$')
      inputs[blob or #inputs + 1] = value or word
   end
   return inputs
end

-- Returns the outermost models in a checkpoint by their dotted names, and those names in order.
local function modelsIn(checkpoint)
   local found, names, seen, queue = {}, {}, {[checkpoint] = true}, {{checkpoint, ''}}
   for _, entry in ipairs(queue) do
      for key, value in next, entry[1] do
         if type(value) == 'table' and type(key) ~= 'table' and not torch.isTypeOf(value, 'nn.Criterion') then
            local name = entry[2] .. tostring(key)
            if torch.isTypeOf(value, 'nn.Module') then
               found[name] = value
               if not seen[value] then names[#names + 1] = name end
            elseif not seen[value] then
               queue[#queue + 1] = {value, name .. '.'}
            end
            seen[value] = true
         end
      end
   end
   table.sort(names)
   return found, names
end

--- Returns the nn model in a file, and its name if it is part of a checkpoint. choice is the value of --model.
function models.loadModule(path, choice)
   assert(tool.kindOf(path) ~= 'onnx', path .. ' is an ONNX model, which wick writes but does not read')
   require 'nn'
   -- No function in the file can run. Unlike a safe load, this lets wick's own classes read their old and GPU forms.
   local object = torch.load(path, {inert = true})
   if torch.isTypeOf(object, 'nn.Module') then
      assert(not choice, ('%s is one model, so --model does not apply'):format(path))
      return object
   end
   local found, names = modelsIn(type(object) == 'table' and object or {})
   assert(names[1], ('%s holds no nn model'):format(path))
   local listed = table.concat(names, ', ', 1, math.min(#names, 20))
   assert(choice or #names == 1, ('%s holds %d models, so choose one with --model: %s'):format(path, #names, listed))
   choice = choice or names[1]
   return assert(found[choice], ('%s holds no model called %s, only %s'):format(path, choice, listed)), choice
end

return models
