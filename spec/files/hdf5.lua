local check, hdf5 = require 'check', require 'hdf5'

local SAMPLE = '../core/hdf5/testdata/latest.h5' -- written by h5py

check.case('numbers keep the type that torch-hdf5 gives, unless it would change them', function()
   local file = hdf5.open(SAMPLE, 'r')
   for path, want in pairs{
      ['/train/labels'] = torch.IntTensor{1, 2, 3},
      ['train/deep/wide'] = torch.IntTensor{1, 40000},
      flags = torch.ByteTensor{1, 0},
      scalar = torch.DoubleTensor{2.5},
   } do
      check.equal({torch.type(file:read(path):all()), file:read(path):all()}, {torch.type(want), want}, path)
   end
   check.equal(torch.type(file:read('alias/wide'):partial(1)), 'torch.ShortTensor')
   check.equal(torch.type(file:read('packed'):getTensorFactory()()), 'torch.FloatTensor')
   check.equal(file:read('train'):all(), {labels = {1, 2, 3}, deep = {wide = {1, 40000}}})
   file:close()
end)

check.case('strings, attributes and listings', function()
   local file = hdf5.open(SAMPLE, 'r')
   check.equal({file:read('title'):all(), file:read('words'):all()}, {'café', {{'a', 'bc'}, {'', 'def'}}})
   check.equal(file:read('words'):partial(2, {}), {{'', 'def'}})
   local grid = file:read('grid')
   check.equal(grid:attributes(), {'scale', 'unit'})
   check.equal({grid:attribute('unit'), grid:attribute('scale')}, {'metre', {0.5, 2}})
   check.equal(file:read('train'):keys(), {'deep', 'labels'})
   check.equal(file._rootGroup._children.train:read{'deep', 'wide'}:dataspaceSize(), {2})
   local info = file:read('packed'):info()
   check.equal({info.type, info.chunk, info.filters}, {'float32', {3, 4}, {'shuffle', 'gzip', 'fletcher32'}})
   file:close()
end)

check.case('partial keeps every dimension, and checks its ranges', function()
   local file = hdf5.open(SAMPLE, 'r')
   local packed = file:read('packed')
   check.equal(packed:partial({3, 4}, {4, 5}), {{15, 16}, {21, 22}})
   check.equal(packed:partial(2, 3), {{8}})
   check.fails(function() packed:partial({1, 5}, 1) end, 'latest.h5: /packed', '1 to 5 in dimension 1, which has 4')
   check.fails(function() packed:partial({0, 1}, 1) end, 'out of range')
   check.fails(function() packed:partial({1, 2}) end, '1 ranges for a dataset of 2 dimensions')
   check.fails(function() packed:partial({}, 'x') end, 'range 2')
   check.fails(function() file:read('train/none') end, "no such child 'none'")
   check.fails(function() file:read('refused/records'):all() end, 'the compound type is not supported')
   check.fails(function() file:write('x', torch.ones(1)) end, 'only for reading')
   file:close()
   check.fails(function() packed:all() end, 'the file is closed')
end)

check.case('what is written is read back', function()
   local path, tree = check.temp('all.h5'), {group = {{torch.eye(2)}, empty = {}}, none = torch.Tensor()}
   for name in ('Byte Char Short Int Long Float Double'):gmatch('%a+') do
      tree[name] = torch.range(1, 6):view(2, 3):type('torch.' .. name .. 'Tensor'):t()
   end
   local file = hdf5.open(path, 'w')
   file:write('/', tree)
   check.fails(function() file:write('bad', {x = torch.ones(1), y = 'text'}) end, '/bad/y is a string')
   check.fails(function() file:write('Int', torch.ones(1)) end, 'exists already')
   file:close()
   local got = hdf5.open(path):all()
   tree.group = {['1'] = {['1'] = torch.eye(2)}, empty = {}}
   check.equal(got, tree)
   check.equal(torch.type(got.Char), 'torch.CharTensor')
end)

check.case('rows are appended, over several opens', function()
   local path, options = check.temp('rows.h5'), hdf5.DataSetOptions():setChunked(2, 100):setDeflate()
   local rows = torch.range(1, 21):view(7, 3)
   io.open(path, 'w'):close() -- An empty file is as good as none.
   local file = hdf5.open(path)
   file:write('a/rows', rows:sub(1, 3):float(), options)
   file:append('a/rows', rows:sub(4, 4), options)
   file:close()
   for i = 5, 7 do
      file = hdf5.open(path, 'r+')
      file:append('a', {rows = rows:sub(i, i)})
      check.equal(file:read('a/rows'):all(), rows:sub(1, i))
      file:close()
   end
   check.equal(hdf5.open(path, 'r'):read('a/rows'):all(), rows)
end)

check.case('the modes', function()
   local path = check.temp('modes.h5')
   check.fails(function() hdf5.open(path, 'r+') end, 'modes.h5')
   check.fails(function() hdf5.open(path, 'rw') end, "not 'rw'")
   check.fails(function() hdf5.open('check.lua', 'r') end, 'check.lua: not an HDF5 file')
   hdf5.open(path, 'w-'):write('kept', torch.ones(1)) -- and never closed
   check.equal(hdf5.open(path, 'r'):keys(), {'kept'})
   check.fails(function() hdf5.open(path, 'w-') end, 'exists')
   local file = hdf5.open(path, 'w')
   file:write('dropped', torch.ones(1))
   file:discard()
   check.equal(hdf5.open(path, 'r'):keys(), {'kept'})
end)

check.case('a file goes to threads, shared or copied', function()
   local threads, file = require 'threads', hdf5.open(check.temp('threads.h5'), 'w')
   file:write('x', torch.range(1, 40):view(20, 2), hdf5.DataSetOptions():setChunked(3, 2):setDeflate())
   for _, scheme in ipairs{'threads.sharedserialize', 'threads.serialize'} do
      threads.Threads.serialization(scheme)
      local pool, sum = threads.Threads(2), 0
      for i = 1, 20 do
         pool:addjob(function() return file:read('x'):partial(i, {}):sum() end, function(part) sum = sum + part end)
      end
      pool:terminate()
      check.equal(sum, 820)
   end
   file:close()
end)

check.case('a saved handle of version 1 opens its path', function()
   local saved = ('4\n1\n3\nV 1\n11\nhdf5.Handle\n%d\n%s\n'):format(#SAMPLE, SAMPLE)
   check.equal(hdf5.HDF5DataSet(torch.deserialize(saved, 'ascii'), '/train/labels'):all(), {1, 2, 3})
end)
