-- An ncnn model: its layers, its shapes and its problems.
local text, tool = require 'text', require 'tool'
local graph = {}

local function describeLayer(layer, counts)
   local params = {}
   for id, value in pairs(layer.params) do
      params[#params + 1] = {id = id, type = layer.params:type(id), value = value}
   end
   return {
      type = layer.type, name = layer.name, inputs = layer.inputs, outputs = layer.outputs, params = params,
      weights = counts.weights, multiplyAdds = counts.multiplyAdds,
   }
end

function graph.describe(net)
   local description = {kind = 'model', inputs = net:inputs(), outputs = net:outputs(), layers = {}, problems = {}}
   local shapes, counts = net:shapes(), net:counts()
   description.shapes = next(shapes) and shapes or nil
   for i, layer in ipairs(net.layers) do description.layers[i] = describeLayer(layer, counts[i]) end
   description.loads = true
   for i, p in ipairs(net:check()) do
      description.problems[i] = {line = p.line, layer = p.layer, severity = p.severity, message = p.message}
      description.loads = description.loads and p.severity ~= 'error'
   end
   return description
end

function graph.show(description, net)
   for line in tostring(net):gmatch('[^\n]+') do tool.say('%s', line) end
   tool.say('')
   for _, problem in ipairs(net:check()) do tool.say('%s', tostring(problem)) end
   if #description.problems == 0 then
      tool.say('No problems.')
   else
      local count = #description.problems
      tool.say('%s', description.loads and text.count(count, 'warning') .. ', and no errors.'
         or text.count(count, 'problem') .. '. ncnn would not load this model as it is, or would get it wrong.')
   end
end

return graph
