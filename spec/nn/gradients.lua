-- Checks every layer and criterion against finite differences, and then in every other form against that result.
local check = require 'check'
local nested = require 'nn.catalog.nested'
local layers, criteria = require 'nn.catalog.layers', require 'nn.catalog.criteria'
require 'nn'

local STEP = 1e-6

local function make(source) return assert(load('return ' .. source))() end

-- Compares a gradient with the slope of loss() as each tensor of values moves in a random direction.
local function checkSlopes(loss, values, gradient, label)
   nested.each(values, gradient, function(tensor, claimed)
      check.equal(claimed:nElement(), tensor:nElement(), 'the length of ' .. label)
      local start, direction = tensor:clone(), nested.random(tensor)
      tensor:add(start, STEP, direction)
      local ahead = loss()
      tensor:add(start, -STEP, direction)
      local slope = (ahead - loss()) / (2 * STEP)
      tensor:copy(start)
      check.near(claimed:dot(direction), slope, 1e-6, label)
   end)
end

-- Is check.near for nested tensors, and far quicker.
local function checkSame(got, want, tolerance, label)
   nested.each(want, got, function(wanted, found)
      check.equal(found:isSameSizeAs(wanted), true, label .. ': the match of the sizes')
      check.near(found:double():dist(wanted), 0, tolerance, label .. ': the error')
   end)
end

local function single(value) return nested.map(value, function(tensor) return tensor:float() end) end

local function strided(value)
   return nested.map(value, function(tensor)
      local sizes = tensor:size():totable()
      table.insert(sizes, 2)
      return tensor.new(unpack(sizes)):select(#sizes, 2):copy(tensor)
   end)
end

-- The seed gives the layers that draw numbers the same ones each time.
local function forward(layer, input)
   local state = torch.getRNGState()
   torch.manualSeed(7)
   local output = layer:forward(input)
   torch.setRNGState(state)
   return output
end

-- Returns copies of the output, gradInput and the parameters' gradients.
-- It hands the layer copies too, in the given form, since some layers work in place.
local function run(layer, input, gradOutput, form, scale)
   input = form(input)
   local output = nested.clone(forward(layer, input))
   layer:zeroGradParameters()
   local gradInput = nested.clone(layer:backward(input, form(gradOutput), scale))
   return {output, gradInput, nested.clone(select(2, layer:parameters()) or {})}
end

local function checkLayer(layer, input, byRule)
   local gradOutput = nested.random(forward(layer, nested.clone(input)))
   local function loss() return nested.dot(forward(layer, nested.clone(input)), gradOutput) end
   local want = run(layer, input, gradOutput, nested.clone)
   if not byRule then
      checkSlopes(loss, input, want[2], 'gradInput')
      checkSlopes(loss, layer:parameters() or {}, want[3], 'the gradient of a parameter')
   end

   checkSame(run(layer:clone(), input, gradOutput, strided), want, 1e-12, 'with strides')
   checkSame(run(layer:clone():clearState(), input, gradOutput, nested.clone), want, 1e-12, 'once cleared')
   checkSame(run(layer:clone():float(), input, gradOutput, single), want, 1e-4, 'in floats')
   checkSame(run(layer, input, gradOutput, nested.clone, 0.5)[3],
      nested.map(want[3], function(gradient) return gradient / 2 end), 1e-12, 'scaled')
end

for _, entry in ipairs(layers) do
   check.case(entry[1], function()
      for i = 2, #entry do
         torch.manualSeed(i)
         local layer = make(entry[1])
         if entry.evaluate then layer:evaluate() end
         checkLayer(layer, nested.build(entry[i]), entry.byRule)
      end
   end)
end

for _, entry in ipairs(criteria) do
   check.case(entry[1], function()
      for i = 2, #entry do
         torch.manualSeed(i)
         local criterion = make(entry[1])
         local input, target = unpack(nested.build(entry[i]))
         local want = nested.clone{criterion(input, target)}
         checkSlopes(function() return criterion:forward(input, target) end, input, want[2], 'gradInput')
         check.near({criterion:clone()(strided(input), strided(target))}, want, 1e-12, 'with strides, the result')
         check.near({criterion:clone():float()(single(input), single(target))}, want, 1e-4, 'in floats, the result')
      end
   end)
end

check.case('CriterionTable gives the loss and its gradient', function()
   local layer, input = nn.CriterionTable(nn.MSECriterion()), nested.build{'3', '3'}
   layer:forward(input)
   checkSlopes(function() return layer:forward(input) end, {input[1]}, layer:backward(input), 'gradInput')
end)

check.case('the catalogues leave out no layer or criterion', function()
   local seen = {Module = true, Container = true, Criterion = true, StochasticGradient = true, CriterionTable = true,
      IndexLinear = true, PrintSize = true}
   for _, catalogue in ipairs{layers, criteria} do
      for _, entry in ipairs(catalogue) do
         for name in entry[1]:gmatch('nn%.(%w+)') do seen[name] = true end
      end
   end
   for name, value in pairs(nn) do
      check.equal(seen[name] or not value.__typename, true, 'the presence of nn.' .. name)
   end
end)
