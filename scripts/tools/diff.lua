-- wick diff. It runs two models on the same inputs, and compares every blob that they have in common.
local models, text, tool = require 'models', require 'text', require 'tool'

local USAGE = [[
Usage: wick diff [OPTIONS] A B

Runs two models on the same inputs, and reports the first blob and the largest
amount by which they differ. Each is an ncnn graph, followed by its weights
unless they lie beside it as NAME.bin, or an nn model in a .t7 file.

  --input [BLOB=]SIZE   the size of a random input, as in 3x224x224
  --input [BLOB=]FILE   a tensor in a .npy or .t7 file
  --tolerance X         what still counts as equal, as a part of a blob's
                        largest value (default 0.0001)
  --model NAME          which model of a checkpoint to take

The exit status is 0 if the models agree, and 1 if they do not or cannot be run.
]]

local USUAL_SIDE = 224

local function set(list)
   local members = {}
   for _, item in ipairs(list) do members[item] = true end
   return members
end

local function sizeText(tensor) return tensor:dim() == 0 and 'empty' or table.concat(tensor:size():totable(), 'x') end

local function isSize(word) return word:find('^%d[%dxX]*$') end

-- Returns the tensor that a value of --input stands for.
local function tensorOf(word, generator)
   if not isSize(word) then
      local tensor = tool.loadSafely(word)
      return assert(torch.isTensor(tensor) and tensor, word .. ' holds no tensor')
   end
   local sizes = {}
   for size in word:gmatch('%d+') do sizes[#sizes + 1] = tonumber(size) end
   return torch.FloatTensor(torch.LongStorage(sizes)):uniform(generator, -1, 1)
end

-- Returns the two models, each with its path, its net and the set of its blobs.
local function load(files, given, options)
   local pair = {}
   while files[1] do
      local model = {path = table.remove(files, 1)}
      if tool.kindOfInput(model.path) == 'graph' then
         local weighed = files[1] and files[1]:lower():find('%.bin$') and tool.kindOf(files[1]) ~= 'graph'
         model.net = models.loadNet(model.path, weighed and table.remove(files, 1) or nil)
      else
         local sizes = {}
         for i, tensor in ipairs(given) do sizes[i] = tensor:size() end
         assert(sizes[1], 'an nn model needs the size of one sample, as in --input 3x224x224')
         model.net = require('param').fromNN(models.loadModule(model.path, options.model), sizes)
      end
      model.blobs, pair[#pair + 1] = set(model.net:blobs()), model
   end
   assert(#pair == 2, 'it compares two models, not ' .. #pair)
   -- A binary graph numbers its blobs, so one number means the same in two graphs only if they are wired alike.
   local a, b = pair[1], pair[2]
   if a.blobs.blob_0 and b.blobs.blob_0 and #a.net:blobs() ~= #b.net:blobs() then a.blobs, b.blobs = {}, {} end
   return a, b
end

-- Returns a tensor for each input of the leading model: the one given, or a random one of the size that either states.
local function inputsFor(leader, other, given, generator)
   local inputs, ours, theirs = {}, leader.net:shapes(), other.net:shapes()
   for key in pairs(given) do
      assert(leader.net:inputs()[key] or set(leader.net:inputs())[key], ('%s has no input %s'):format(leader.path, key))
   end
   for i, blob in ipairs(leader.net:inputs()) do
      local sizes, second = ours[blob], theirs[other.blobs[blob] and blob or other.net:inputs()[i]]
      if not sizes or second and math.min(unpack(sizes)) < 0 and math.min(unpack(second)) > 0 then sizes = second end
      for d = 2, sizes and #sizes == 3 and 3 or 0 do sizes[d] = sizes[d] < 0 and USUAL_SIDE or sizes[d] end
      inputs[blob] = given[blob] or given[i]
      if not inputs[blob] then
         assert(sizes and math.min(unpack(sizes)) > 0, ('give the size of %s, as in --input 3x224x224'):format(blob))
         inputs[blob] = tensorOf(table.concat(sizes, 'x'), generator)
      end
      tool.say('Input %s: %s.', blob, sizeText(inputs[blob]))
   end
   return inputs
end

-- Lists the pairs of blobs to compare, in the order of a. Outputs that only one model has are paired by position.
local function pairUp(a, b)
   local pairsOfBlobs, outputs = {}, set(a.net:outputs())
   for _, layer in ipairs(a.net.layers) do
      for _, blob in ipairs(layer.outputs) do
         local copied = (layer.type == 'Split' or layer.type == 'Input') and not outputs[blob]
         if b.blobs[blob] and not copied then table.insert(pairsOfBlobs, {[a] = blob, [b] = blob, name = blob}) end
      end
   end
   for model, other in pairs{[a] = b, [b] = a} do
      model.alone = {}
      for _, blob in ipairs(model.net:outputs()) do
         if not other.blobs[blob] then table.insert(model.alone, blob) end
      end
   end
   if #a.alone == #b.alone then
      for i, blob in ipairs(a.alone) do
         table.insert(pairsOfBlobs, {[a] = blob, [b] = b.alone[i], name = ('%s (%s)'):format(blob, b.alone[i])})
      end
      a.alone, b.alone = {}, {}
   end
   assert(pairsOfBlobs[1], 'the models have no blob in common, and different numbers of outputs')
   return pairsOfBlobs
end

local function run(model, inputs, pairsOfBlobs, extra)
   local wanted = {unpack(extra or {})}
   for _, pair in ipairs(pairsOfBlobs) do wanted[#wanted + 1] = pair[model] end
   local ok, results = pcall(model.net.run, model.net, inputs, wanted)
   if not ok then error(model.path .. ': ' .. tostring(results):gsub('^.-Net[.:]run: ', ''), 0) end
   model.results = results
end

-- Runs both. If one model is a part cut out of the other, its inputs are what the whole one computes there.
local function runBoth(a, b, pairsOfBlobs, given, generator)
   local leader, follower = a, b
   for _, blob in ipairs(a.net:inputs()) do
      if b.blobs[blob] and not set(b.net:inputs())[blob] then leader, follower = b, a end
   end
   local sources, inputs = {}, {}
   for i, blob in ipairs(follower.net:inputs()) do
      sources[i] = leader.blobs[blob] and blob or leader.net:inputs()[i]
      assert(sources[i], ('only %s has the input %s'):format(follower.path, blob))
   end
   local led = inputsFor(leader, follower, given, generator)
   run(leader, led, pairsOfBlobs, sources)
   for i, blob in ipairs(follower.net:inputs()) do inputs[blob] = led[sources[i]] or leader.results[sources[i]] end
   run(follower, inputs, pairsOfBlobs)
end

-- Returns the largest difference between two tensors of one size, and their largest finite element.
local function gap(x, y)
   if x:dim() == 0 then return 0, 0 end
   local differences = (x - y):abs()
   differences:maskedFill(x:eq(y):add(x:ne(x):cmul(y:ne(y))), 0)
   differences:maskedFill(differences:ne(differences), math.huge)
   local sizes = torch.abs(x)
   return differences:max(), sizes:maskedFill(sizes:lt(math.huge):eq(0), 0):max()
end

local function report(a, b, pairsOfBlobs, tolerance)
   local differing, largest, outputs = {}, nil, set(a.net:outputs())
   for _, pair in ipairs(pairsOfBlobs) do
      local x, y = a.results[pair[a]], b.results[pair[b]]
      if x:isSameSizeAs(y) then
         pair.gap, pair.scale = gap(x, y)
         pair.how = ('by %.3g, in values of up to %.3g'):format(pair.gap, pair.scale)
         if not largest or pair.gap > largest.gap then largest = pair end
      else
         pair.how = ('%s against %s'):format(sizeText(x), sizeText(y))
      end
      if not pair.gap or pair.gap > tolerance * pair.scale then differing[#differing + 1] = pair end
   end
   if differing[1] then
      local first, layer = differing[1], a.net:producer(differing[1][a])
      tool.say('The models differ in %d of %s.', #differing, text.count(#pairsOfBlobs, 'blob'))
      tool.say('First difference: blob %s, from layer %s (%s): %s.', first.name, layer.name, layer.type, first.how)
   else
      tool.say('The models agree in %s.', text.count(#pairsOfBlobs, 'blob'))
   end
   if largest and largest.gap > 0 then
      tool.say('Largest difference: blob %s: %s.', largest.name, largest.how)
   elseif largest then
      tool.say('Largest difference: 0.')
   end
   for _, pair in ipairs(differing[1] and pairsOfBlobs or {}) do
      if outputs[pair[a]] then tool.say('Output %s: %s.', pair.name, pair.gap == 0 and 'the same' or pair.how) end
   end
   for _, model in ipairs{a, b} do
      if model.alone[1] then
         tool.say('Not compared, since only %s has it: %s.', model.path, table.concat(model.alone, ', '))
      end
   end
   return differing[1] and 1 or 0
end

local OPTIONS = {input = 'list', tolerance = 'value', model = 'value'}
local spec = {name = 'diff', usage = USAGE, options = OPTIONS, least = 2, most = 4}

return tool.command(spec, function(options, ...)
   local tolerance = tonumber(options.tolerance or 1e-4)
   assert(tolerance and tolerance >= 0, '--tolerance takes a number that is not negative')
   local generator, given = torch.Generator(), models.inputs(options.input)
   torch.manualSeed(generator, 1)
   for key, word in pairs(given) do given[key] = tensorOf(word, generator) end
   local a, b = load({...}, given, options)
   local pairsOfBlobs = pairUp(a, b)
   runBoth(a, b, pairsOfBlobs, given, generator)
   return report(a, b, pairsOfBlobs, tolerance)
end)
