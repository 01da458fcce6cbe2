local check, param = require 'check', require 'param'

-- Returns what a script sees of a net, in the lists that it holds and through look-ups.
local function seen(net, layers)
   local lines = {}
   for i, layer in ipairs(layers) do
      local output = layer.outputs[1]
      lines[i] = table.concat({
         layer.name, table.concat(layer.inputs, ','), table.concat(layer.outputs, ','), #net:consumers(output),
         net:producer(output).name, net:layer(layer.name).type,
      }, ' ')
   end
   return lines
end

check.case('the lists and the net keep in step through edits and direct changes', function()
   local edits = 0
   for seed = 1, 12 do
      torch.manualSeed(seed)
      local net = param.loadString('7767517\n3 3\nInput in 0 1 a\nReLU r 1 1 a b\nTanH t 1 1 b c\n')
      local layers = net.layers
      local function layer() return layers[torch.random(#layers)] end
      local function blob() return layer().outputs[1] end
      local steps = {
         function() net:insertAfter(blob(), {type = 'Mish'}) end,
         function() net:add{type = 'Concat', inputs = {blob(), blob()}} end,
         function() net:replace(layer(), {{type = 'ELU'}, {type = 'Swish'}}) end,
         function() net:remove{layers[#layers], layer()} end,
         function(name) net:rename(blob(), name) end,
         function(name) layer().name = name end,
         function() layers[#layers].inputs[1] = 'a' end,
         function() layers[#layers].inputs = layers[1].outputs end,
         function(name) table.insert(layers, {type = 'TanH', name = name, inputs = blob(), outputs = name}) end,
         function() net:tidy() end,
      }
      for step = 1, 40 do
         if #layers > 1 and pcall(steps[torch.random(#steps)], 'name' .. step) then edits = edits + 1 end
         local fresh = param.loadString(net:text())
         check.equal(seen(net, layers), seen(fresh, fresh.layers))
      end
   end
   check.equal(edits > 200, true)
end)

check.case('a list that is wrong is an error until it is mended or its layer is gone', function()
   local net = param.loadString('7767517\n2 2\nInput in 0 1 a\nReLU r 1 1 a b\n')
   local inputs = net:layer('r').inputs
   inputs[3] = 'x'
   for _ = 1, 2 do check.fails(function() net:outputs() end, 'layer "r": inputs must be a list') end
   table.remove(net.layers)
   check.equal(net:outputs(), {'a'})
end)

check.case('two layers may share a list of weights', function()
   local net, shared = param.Net(), {torch.FloatTensor{1}}
   net:add{type = 'Input', name = 'a'}
   net:add{type = 'Bias', name = 'b', inputs = 'a', params = '0=1', weights = shared}
   net:add{type = 'Bias', name = 'c', inputs = 'b', params = '0=1', weights = shared}
   for bias = 2, 4 do
      shared[1] = torch.FloatTensor{bias}
      check.equal(net:run(torch.zeros(1)).c:sum(), 2 * bias)
   end
end)
