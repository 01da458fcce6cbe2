-- Arguments to choose from, listed by kind or by 'parameter: kind'. A function
-- stands for what it makes, and is given some(kind) to invent the parts with.
local torch, tds, dataset = require 'torch', require 'tds', require 'dataset'
local ffi, nn, param, threads = require 'ffi', require 'nn', require 'param', require 'threads'
local pairs, pcall, setmetatable, unpack = pairs, pcall, setmetatable, unpack

local samples = {extras = {}}

local function constant(value)
   return function() return value end
end

local function pick(some, list)
   return list[some('choice') % #list + 1]
end

samples.choice = {}
for i = 1, 420 do samples.choice[i] = i end

samples.boolean = {true, false}
samples.string = {
   '', '2', 'a', 'name', 'a.b', 'b:values', '%', '%d%s', '(a*)(.-)', '*l', '*a', 'r', 'w', 'rw',
   'ascii', '\0\255', '[1,{"a":2}]',
   'return 1', 'int[?]', 'double*', 'torch.FloatTensor', 'torch.DoubleTensor', 'threads.sharedserialize',
}
samples['function'] = {
   constant(function(v) return v end), constant(function() return {} end), constant(function() error('thrown') end),
   constant(function(a, b) return a ~= b end),
}
samples.oddity = {
   function() return coroutine.create(coroutine.yield) end,
   function() local t = {} t[1], t.a = t, t return t end,
   function() return setmetatable({}, torch.getmetatable('torch.DoubleTensor')) end,
   function() return setmetatable({}, torch.getmetatable('tds.Vec')) end,
   function() return torch.factory('torch.MemoryFile')() end,
   function() return newproxy(true) end,
   constant(dataset.null),
}

-- Files

local function records()
   return {{a = 1, b = {1.5, 2}, name = 'x'}, {a = 2, b = {}, name = ''}, {a = 3, b = {4}, name = 'zz'}}
end

local paths = {'absent', 'absent/a.t7', 'x.t7', 'x.npy', 'x.npz', 'x.safetensors'}
for _, path in ipairs{'x.t7', 'x.npy'} do torch.save(path, torch.range(1, 4)) end
for _, path in ipairs{'x.npz', 'x.safetensors'} do torch.save(path, {x = torch.range(1, 4)}) end
for extension in ('t7 parquet arrow arrows jsonl csv'):gmatch('%w+') do
   paths[#paths + 1] = 'd.' .. extension
   dataset.fromRecords(records()):select(extension == 'csv' and 'a' or {'a', 'b', 'name'}):save(paths[#paths])
end
for _, name in ipairs{'path: string', 'path: ', 'file: string', 'filename: string'} do samples[name] = paths end

samples['torch.MemoryFile'] = {
   function() return torch.MemoryFile(torch.CharStorage():string('1 2 x\n\0'), 'rw') end,
   function(some) return torch.MemoryFile(some('CharStorage'), 'rw'):binary():quiet() end,
   function(some)
      local file = torch.MemoryFile()
      file:writeObject(some('any'))
      return file:seek(1)
   end,
}
samples['torch.DiskFile'] = {
   function() return torch.DiskFile('x.t7'):binary() end,
   function() return torch.DiskFile('scratch', 'rw') end,
   function() local file = torch.DiskFile('x.t7') file:close() return file end,
}
samples['torch.File'] = {function(some) return some(pick(some, {'torch.MemoryFile', 'torch.DiskFile'})) end}

-- Containers

samples['tds.Hash'] = {
   function() return tds.Hash() end,
   function(some) return tds.Hash{1, a = some('Tensor'), b = {'x'}} end,
}
samples['tds.Vec'] = {
   function() return tds.Vec() end,
   function(some) return tds.Vec(2, some('number'), 1) end,
   function(some) return tds.Vec('b', 'a', some('Tensor')) end,
}
samples['tds.Utf8Buffer'] = {
   function() return tds.Utf8Buffer() end,
   function() return tds.Utf8Buffer{'a', '', 'é'} end,
   function() return tds.Utf8Buffer{'a', 'b', 'c', 'd'}:narrow(2, 2) end,
}
samples.pointer = {function(some) return some('Tensor'):data() end, function() return ffi.new('int[?]', 3) end}

-- Datasets

local function columns(some)
   return {{'a', some('Tensor')}, {'b:lengths', torch.IntTensor{1, 0, 2}}, {'b:values', some('Tensor')}}
end

samples['dataset.Dataset'] = {
   function() return dataset.fromRecords(records()) end,
   function() return dataset.fromRecords(records()):narrow(2, 2) end,
   function() return dataset.new() end,
   function(some) return dataset.new{{'a', some('Tensor')}, {'name', some('Tensor')}} end,
   -- A script can change a column after the dataset has checked it.
   function(some)
      local ds = dataset.fromRecords(records())
      local column = ds:column(pick(some, {'a', 'b:lengths', 'b:values'}))
      pcall(pick(some, {column.fill, column.resize, function(x) x:storage():resize(1) end}), column, some('number'))
      return ds
   end,
}
samples['dataset.Cursor'] = {function(some) return some('dataset.Dataset'):cursor(some('options')) end,
   function(some) return some('dataset.Dataset'):cursor() end}
samples['dataset.Walker'] = {function(some) return some('dataset.Dataset'):walker() end}
samples['records: table'] = {
   records,
   function(some) return {{a = some('any')}, {a = some('any'), b = some('table')}} end,
}
samples['fields: table'] = {columns, function(some) return {{some('string'), some('Tensor')}} end}
samples['name: string'] = {'a', 'b', 'b:values', 'b:lengths', 'name', 'Name', 'a.Name'}

local options = {
   batchSize = 'number', enforce = 'boolean', exact = 'boolean', fields = 'table', fill = 'any', format = 'string',
   header = 'boolean', indices = 'LongTensor', left = 'boolean', like = 'dataset.Dataset', limit = 'number',
   loop = 'boolean', mask = 'boolean', shape = 'table', shard = 'table', shuffle = 'boolean', skip = 'number',
   sortBy = 'string', type = 'string',
   value = 'number', width = 'number', window = 'number',
}
local optionNames = {}
for name in pairs(options) do optionNames[#optionNames + 1] = name end
table.sort(optionNames)
local function oneOption(some)
   local name = pick(some, optionNames)
   return {[name] = some(options[name])}
end
samples.options = {oneOption, oneOption, oneOption, function() return {} end}
samples['options: table'] = samples.options

local function drain(iterator)
   for _ = 1, 5 do iterator() end
end

samples.extras.dataset = {
   ['batches(ds: dataset.Dataset, size: number, options: table)'] = function(ds, ...) drain(ds:batches(...)) end,
   ['scan(path: string, size: number, options: table)'] = function(...) drain(dataset.scan(...)) end,
   ['collect(x: Tensor, y: Tensor, limit: number)'] = function(x, y, limit)
      local vector = dataset.TensorVector()
      for _, item in ipairs{x, y, x} do dataset.collect({vector}, {item}, limit) end
      vector:concat()
   end,
   ['blob(x: Tensor|tds.Utf8Buffer)'] = function(x) dataset.fromBlob(dataset.toBlob(x)) end,
}

-- ncnn models, whose layers and blobs are called what other strings are.

local graph = [[
7767517
4 5
Input       a    0 1 a 0=4 1=4 2=1
Split       Name 1 2 a b 2
Convolution name 1 1 b name 0=1 1=1 6=1
Concat      b    2 1 name 2 Name
]]

samples['graph: string'] = {graph, 'x.t7', 'm.param', 'm.param.bin'}
samples['text: string'] = {'0=1 1=2.5 -23303=2,1,2', '', 'a'}
samples['param.Dict'] = {function() return param.parse('0=1 1=2.5 -23303=2,1,2') end}
samples['param.Net'] = {
   function() return param.Net() end,
   function() return param.loadString(graph) end,
   function() return param.loadString(graph, ('\0'):rep(8)) end,
   function() return param.loadString((graph:gsub('1 1 b name', '1 1 Name name'))) end, -- a cycle
}
samples['param.Layer'] = {
   function(some) return pick(some, param.loadString(graph, ('\0'):rep(8)).layers) end,
   function(some)
      return param.Layer{type = pick(some, {'ReLU', 'Split', 'Input', 'Scale'}), params = {[0] = some('number')}}
   end,
}
for _, name in ipairs{'blob', 'place', 'reader', 'layers', 'old', 'outputs'} do
   samples[name .. ': string'] = samples['name: string']
end
param.loadString(graph):save('m.param')
param.loadString(graph):save('m.param.bin')

-- The rest

for _, name in ipairs{'torch.Generator', 'torch.Timer', 'tds.AtomicCounter', 'dataset.TensorVector', 'threads.Mutex',
   'threads.Condition'} do
   local new = torch.getconstructortable(name)
   samples[name] = {function() return new() end}
end
samples['threads.Queue'] = {function() return threads.Queue(2) end}
samples['threads.Thread'] = {function() return threads.Thread('return 1') end}
samples['threads.Threads'] = {function() return threads.Threads(1) end}

local operators = {}
for _, source in ipairs{'a + b', 'a - b', 'a * b', 'a / b', 'a % b', '-a', '#a', 'a < b', 'a[b]', 'a(b)', 'tostring(a)',
   'torch.deserialize(torch.serialize(a))'} do
   local operator = loadstring('local a, b = ... return ' .. source)
   operators[source:gsub('[()]', ' ') .. '(a: Tensor|Storage|pointer|any, b: Tensor|number|any)'] = operator
end
samples.extras.torch = operators
samples.extras.ffi = {
   ['store(p: pointer, i: number, v)'] = function(p, i, v) p[i] = v end,
   ['copy(p: pointer, i: number, q: pointer, n: number)'] = function(p, i, q, n) ffi.copy(p + i, q, n) end,
   ['fill(p: pointer, i: number, n: number)'] = function(p, i, n) ffi.fill(p - i, n) ffi.string(p + i, n) end,
}

samples.extras.trepl = {
   ['require(name: string)'] = function(name) require(name) end,
   ['import(name: string, replace)'] = function(...) _G.import(...) end,
   ['colorize(text)'] = function(text) require('trepl.colorize').red(text) end,
}

samples.extras.io = {}
for _, method in ipairs{'read', 'write', 'seek', 'lines', 'setvbuf', 'close'} do
   samples.extras.io[method .. '(...)'] = function(...)
      local file = io.open('x.t7', 'r+')
      file[method](file, ...)
      pcall(file.close, file)
   end
end

samples.size = {1, 1, 2, 2, 3, function(some) return some('number') end}
samples.extras.nn = {}
for name, class in pairs(nn) do
   if torch.getmetatable('nn.' .. name) then
      local form = '(x: Tensor|Tensor|{Tensor}, y: Tensor, a: size, b: size, [c: size], [d: size], [...: size...])'
      samples.extras.nn[name .. form] = function(x, y, ...)
         local built, layer = pcall(class, ...)
         layer = (built and layer or class(unpack({...}, 1, 1))):type(y:type())
         local output = layer:forward(x, y)
         layer:backward(x, torch.isTensor(output) and y:nElement() % 4 > 0 and output or y)
      end
   end
end

return samples
