local check = require 'check'

local function counting(type)
   return torch.DoubleTensor{{1, 2, 3}, {4, 5, 6}}:type('torch.' .. type .. 'Tensor')
end

local formats = {
   npz = {torch.saveNpz, torch.loadNpz},
   safetensors = {torch.saveSafetensors, torch.loadSafetensors},
}

check.case('a .npy file keeps the type and the values of any view', function()
   local path = check.temp('x.npy')
   for _, type in ipairs{'Byte', 'Char', 'Short', 'Int', 'Long', 'Half', 'Float', 'Double'} do
      torch.saveNpy(path, counting(type):t())
      local x = torch.loadNpy(path)
      check.equal(x:type(), 'torch.' .. type .. 'Tensor')
      check.equal(x:double(), {{1, 4}, {2, 5}, {3, 6}})
   end
   torch.saveNpy(path, torch.IntTensor())
   check.equal(torch.loadNpy(path):dim(), 0)
end)

for extension, functions in pairs(formats) do
   local save, load, path = functions[1], functions[2], check.temp('x.' .. extension)

   check.case(extension .. ' gives nested tensors dotted names', function()
      local layer = {weight = counting 'Float'}
      save(path, {layers = {layer, layer}, step = torch.LongTensor{7}})
      check.equal(load(path), {['layers.1.weight'] = layer.weight, ['layers.2.weight'] = layer.weight, step = {7}})
   end)

   check.case(extension .. ' refuses what it would lose, and keeps the old file', function()
      local x, cycle = counting 'Int', {}
      cycle.inner = {cycle}
      save(path, {x = x})
      check.fails(function() save(path, {a = {epoch = 3}}) end, path, '"a.epoch" is a number', 'namedTensors')
      check.fails(function() save(path, cycle) end, '"inner.1" contains itself')
      check.fails(function() save(path, {a = {b = x}, ['a.b'] = x}) end, 'two tensors would be called "a.b"')
      check.fails(function() save(path, {[true] = x}) end, 'a boolean for a key')
      check.fails(function() save(path, x) end, 'expected a table of tensors')
      check.fails(function() save(path, {['\255'] = x}) end, 'not UTF-8')
      check.equal(load(path), {x = x})
   end)
end

check.case('safetensors carries metadata', function()
   local path = check.temp('m.safetensors')
   torch.saveSafetensors(path, {}, {format = 'pt', epoch = 3})
   check.equal({torch.loadSafetensors(path)}, {{}, {format = 'pt', epoch = '3'}})
   check.fails(function() torch.saveSafetensors(path, {}, {a = {}}) end, 'not a table')
end)

check.case('namedTensors opens each table once, and lists what it leaves out', function()
   local layer = {weight = counting 'Float', train = true}
   local model = {modules = {layer}, graph = {nodes = {layer}}}
   layer.owner = model
   local tensors, omitted = torch.namedTensors(model)
   check.equal(tensors, {['modules.1.weight'] = layer.weight})
   check.equal(omitted, {'graph.nodes.1', 'modules.1.owner', 'modules.1.train'})
end)

check.case('endless names are refused', function()
   local deep = {}
   for _ = 1, 1000 do deep = {deep} end
   check.fails(function() torch.namedTensors(deep) end, '1000 bytes in a name')
end)

check.case('errors name the file', function()
   local path = check.temp('cut.npy')
   check.fails(function() torch.loadNpy(path) end, 'cannot open', path)
   local file = assert(io.open(path, 'wb'))
   file:write('\147NUMPY\1\0\100\0{')
   file:close()
   check.fails(function() torch.loadNpy(path) end, path, 'truncated')
   check.fails(function() torch.loadNpz(path) end, path, 'not a .npz file')
end)

check.case('save follows the extension, and load the contents', function()
   local x, moved = counting 'Short', check.temp('moved.t7')
   for name, value in pairs{['a.npy'] = x, ['a.NPZ'] = {x = x}, ['a.safetensors'] = {x = x}, ['none.npz'] = {}} do
      torch.save(check.temp(name), value)
      assert(os.rename(check.temp(name), moved))
      check.equal({torch.load(moved)}, {value})
      check.fails(function() torch.DiskFile(moved):binary():readObject() end)
   end
   torch.save(check.temp('old.npy'), 'text', 'binary')
   check.equal(torch.load(check.temp('old.npy')), 'text')
   check.fails(function() torch.save(check.temp('a.npy'), {x}) end, 'holds one tensor')
end)

check.case('tds containers are named like tables', function()
   local tds, x = require 'tds', counting 'Int'
   local hash = tds.Hash{rows = tds.Vec{x, x}}
   torch.save(check.temp('tds.npz'), hash)
   check.equal(torch.load(check.temp('tds.npz')), {['rows.1'] = x, ['rows.2'] = x})
   hash.self = hash
   check.equal(select(2, torch.namedTensors(hash)), {'self'})
end)
