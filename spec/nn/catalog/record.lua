-- Runs every case of the catalogues, and sums up what it gave in a line of text. This file runs in Torch7 too, and
-- makes the recordings there, from the folder spec:
--
--    th -e "require('nn.catalog.record').save('nn/testdata/torch7.txt')"
local nested = require 'nn.catalog.nested'
require 'nn'
local record = {}

-- A tensor is summed up as its sizes and a weighted sum, in which any wrong or misplaced element shows.
local function describe(value, words)
   if type(value) == 'table' then
      for _, item in ipairs(value) do describe(item, words) end
   elseif type(value) == 'number' then
      words[#words + 1] = ('%.11g'):format(value)
   elseif value:dim() > 0 then
      words[#words + 1] = table.concat(value:size():totable(), 'x') .. ':'
      describe(torch.range(1, value:nElement()):sin():add(2):dot(value:double()), words)
   end
   return words
end

local function runLayer(layer, input, entry)
   if entry.evaluate then layer:evaluate() end
   layer:zeroGradParameters()
   local output = nested.clone(layer:forward(input))
   local gradInput = layer:backward(input, nested.random(output))
   local gradients = {}
   for i, gradient in ipairs(select(2, layer:parameters()) or {}) do gradients[i] = gradient:clone():view(-1) end
   return {output, gradInput, gradients}
end

local function runCriterion(criterion, arguments)
   return {criterion:forward(unpack(arguments)), (criterion:backward(unpack(arguments)))}
end

-- Calls visit with the name of each case, and a function that returns its line. That ends with a random
-- number, which shows that as many were drawn before it.
function record.each(visit)
   for _, kind in ipairs{{'layers', runLayer}, {'criteria', runCriterion}} do
      for _, entry in ipairs(require('nn.catalog.' .. kind[1])) do
         for i = 2, entry.unlike and 0 or #entry do
            visit(('%s%s #%d'):format(entry[1], entry.evaluate and ':evaluate()' or '', i - 1), function()
               torch.manualSeed(i)
               local subject = assert(load('return ' .. entry[1]))()
               local results = kind[2](subject, nested.build(entry[i]), entry)
               return table.concat(describe({results, torch.random(1000)}, {}), ' ')
            end)
         end
      end
   end
end

function record.save(path)
   local file = assert(io.open(path, 'w'))
   record.each(function(name, run) file:write(name, '\t', run(), '\n') end)
   file:close()
end

return record
