-- param.fromNN, param.export and param.parameters. This file runs for each call, and is given an empty net.
local net, _, foreign, tracer = ...
local api = {}

local function fail(format, ...) error(format:format(...), 0) end

local function expectModel(model)
   require 'nn'
   if not torch.isTypeOf(model, 'nn.Module') and not foreign[torch.type(model)] then
      fail('an nn model is expected, not a %s', torch.type(model))
   end
end

-- Returns a list with the sizes of each input.
local function sampleSizes(given)
   local list = {}
   for i, sizes in ipairs(type(given) == 'table' and type(given[1]) ~= 'number' and given or {given}) do
      list[i] = {}
      if type(sizes) == 'string' then
         for word in (sizes:lower() .. 'x'):gmatch('(.-)x') do
            table.insert(list[i], word:find('^%d+$') and tonumber(word) or 0)
         end
      elseif type(sizes) == 'table' or torch.isStorage(sizes) then
         for d = 1, #sizes do list[i][d] = tonumber(sizes[d]) or 0 end
      end
      if #list[i] == 4 and list[i][1] == 1 then table.remove(list[i], 1) end -- a batch of one image
      local valid = #list[i] >= 1 and #list[i] <= 4
      for _, size in ipairs(list[i]) do valid = valid and size >= 1 and size % 1 == 0 end
      if not valid then fail('the size of an input is 1 to 4 whole numbers, as in 3x224x224') end
   end
   if #list == 0 then fail('the size of an input is needed, as in 3x224x224') end
   return list
end

local REAL = {['torch.FloatTensor'] = true, ['torch.DoubleTensor'] = true, ['torch.HalfTensor'] = true}
local SCRATCH = {output = true, gradInput = true, finput = true, fgradInput = true}

-- Returns a copy of a model in floats and in evaluation mode, in which no two tensors share memory. Unlike clone, it
-- needs nothing of the classes, whose code may be absent.
local function workingCopy(model)
   local copies, pending = {[model] = {}}, {model}
   local function copyOf(value, key)
      if type(value) == 'table' and not copies[value] then copies[value], pending[#pending + 1] = {}, value end
      if type(value) == 'table' then return copies[value] end
      if torch.isStorage(value) then return value.new(value:size()):copy(value) end
      if not torch.isTensor(value) then return value end
      local copy = REAL[torch.type(value)] and torch.FloatTensor() or value.new()
      return (SCRATCH[key] or value:dim() == 0) and copy or copy:resize(value:size()):copy(value)
   end
   while pending[1] do
      local original = table.remove(pending)
      local copy, class = copies[original], torch.type(original)
      for key, value in next, original do copy[copyOf(key)] = copyOf(value, key) end
      if foreign[class] then
         copy.foreignClass = class
         function copy:updateOutput(input)
            self.output = foreign[class](self, input)
            return self.output
         end
      end
      setmetatable(copy, foreign[class] and torch.getmetatable('nn.Module') or getmetatable(original))
      if torch.isTypeOf(copy, 'nn.Module') then copy.train, copy._type = false, 'torch.FloatTensor' end
   end
   return copies[model]
end

-- The same numbers come each time, and the script's own random numbers are left alone.
local function randomInputs(sizes, batch, least)
   local generator, inputs = torch.Generator(), {}
   torch.manualSeed(generator, 1)
   for i, sample in ipairs(sizes) do
      local size = torch.LongStorage(batch and {batch, unpack(sample)} or sample)
      inputs[i] = torch.FloatTensor(size):uniform(generator, least, 1)
   end
   return inputs
end

-- Returns the largest difference between the outputs of the net and the model, and the largest of those outputs.
local function compare(model, outputs, sizes, batch, least)
   local inputs, given = randomInputs(sizes, batch, least), {}
   for i, tensor in ipairs(inputs) do given[i] = batch and tensor[batch] or tensor end
   local results, difference, scale = net:run(given, outputs), 0, 0
   for i, expected in ipairs(tracer.leaves(model:updateOutput(inputs[2] and inputs or inputs[1]), {})) do
      expected = batch and expected:narrow(1, batch, 1) or expected
      if expected:nElement() ~= results[outputs[i]]:nElement() then return math.huge, 0 end
      local gap = (results[outputs[i]] - expected):abs():max()
      if gap ~= gap then return gap end
      difference, scale = math.max(difference, gap), math.max(scale, torch.abs(expected):max())
   end
   return difference, scale
end

-- Rounding stays far below this part of the largest output, and a layer that was misread does not.
local TOLERANCE = 0.01

function api.fromNN(original, given)
   expectModel(original)
   local sizes, worst = sampleSizes(given), nil
   -- A batch of two shows which dimension is the batch. Some models take single samples, and a few only batches of one.
   for _, batch in ipairs{2, false, 1} do
      local model = workingCopy(original)
      local layers, outcome = tracer.trace(model, randomInputs(sizes, batch, -1), batch)
      if layers then
         net.layers = layers
         net:tidy()
         local difference, scale = compare(model, outcome, sizes, batch, -1)
         -- Roots and logarithms need positive numbers.
         if not scale then difference, scale = compare(model, outcome, sizes, batch, 0.01) end
         if not scale then fail("the model's output is not a number, so the export cannot be checked") end
         if difference <= TOLERANCE * scale + 1e-6 then return net, difference end
         outcome = {progress = math.huge, message =
            ('the export differs from the model by %.3g, on outputs of up to %.3g'):format(difference, scale)}
      end
      if outcome.final then fail('%s', outcome.message) end
      if not worst or outcome.progress > worst.progress then worst = outcome end
   end
   fail('%s', worst.message)
end

function api.export(model, path, sizes)
   local stem = path:match('^(.*)%.[Pp][Aa][Rr][Aa][Mm]$') or path:match('^(.*)%.[Pp][Aa][Rr][Aa][Mm]%.[Bb][Ii][Nn]$')
   if not stem and not path:lower():find('%.onnx$') then fail('the name %s ends in neither .onnx nor .param', path) end
   local _, difference = api.fromNN(model, sizes)
   return stem and net:save(path, stem .. '.bin') or net:saveONNX(path), difference
end

-- Returns a module's weight in PyTorch's shape. Only those of some convolutions differ.
local function shapedWeight(m)
   local weight = m.weight:contiguous()
   if m.inputFrameSize and m.outputFrameSize then
      return weight:view(m.outputFrameSize, -1, m.inputFrameSize):transpose(2, 3):contiguous()
   elseif weight:dim() == 2 and m.nOutputPlane and m.kH and m.kW then
      return m.kT and weight:view(m.nOutputPlane, -1, m.kT, m.kH, m.kW) or weight:view(m.nOutputPlane, -1, m.kH, m.kW)
   end
   return weight
end

function api.parameters(model)
   expectModel(model)
   local named, open = {}, {}
   local function visit(m, prefix)
      if open[m] then fail('the model contains itself') end
      open[m] = true
      for _, field in ipairs{'weight', 'bias', 'running_mean', 'running_var'} do
         if torch.isTensor(m[field]) and m[field]:dim() > 0 then
            named[prefix .. field] = field == 'weight' and shapedWeight(m) or m[field]
         end
      end
      if torch.type(m) == 'nn.DataParallelTable' then
         visit(m.modules[1], prefix .. '0.') -- The others are its copies.
      elseif type(m.modules) == 'table' then
         for i, child in ipairs(m.modules) do visit(child, prefix .. i - 1 .. '.') end
      end
      open[m] = nil
   end
   visit(model, '')
   return named
end

-- An error comes back without a line of this file, so that the caller can give it that of the script.
return function(name, ...)
   local ok, result, difference = pcall(api[name], ...)
   if not ok then return false, (tostring(result):gsub('^param/%a+%.lua:%d+: [%w.:]*: ', '')) end
   if difference then return true, result, difference end
   return true, result
end
