local check = require 'check'
local dataset = require 'dataset'
local tds = require 'tds'

local function sample()
   return dataset.new{
      {'id', torch.LongTensor{1, 2, 3, 4, 5}},
      {'tokens:lengths', torch.IntTensor{2, 0, 3, 1, 4}},
      {'tokens:values', torch.range(1, 10):float()},
      {'pixels', torch.range(1, 10):byte():view(5, 2)},
   }
end

local function ids(batches)
   local all = {}
   for batch in batches do all[#all + 1] = batch:column('id'):totable() end
   return all
end

check.case('an inconsistent dataset names the field and both counts', function()
   check.fails(function() return dataset.new{{'a', {1, 2, 3}}, {'b', {1, 2}}} end, '"b" has 2 items', '"a" has 3')
   check.fails(function() return dataset.new{{'x:lengths', {2, 2}}, {'x:values', {1}}} end,
      '"x:values" has 1', 'adds up to 4')
   check.fails(function() return dataset.new{{'x:lengths', {3, -1}}, {'x:values', {1, 2}}} end, 'negative')
   check.fails(function() return dataset.new{id = torch.ones(2)} end, 'list of {name, column} pairs')
   check.fails(function() return sample():column('token') end, 'no field "token"', 'tokens:values')
end)

check.case('the tree of fields and domains', function()
   local fields, domains = dataset.tree{'id', 'x:lengths', 'x:values'}
   check.equal(fields, {
      {name = 'id', domain = 1}, {name = 'x:lengths', domain = 1, opens = 2}, {name = 'x:values', domain = 2},
   })
   check.equal(domains, {{fields = {'id', 'x:lengths'}}, {fields = {'x:values'}, lengths = 'x:lengths', parent = 1}})
   check.equal(sample():offsets(), {{0, 0}, {1, 2}, {2, 2}, {3, 5}, {4, 6}, {5, 10}})
end)

check.case('a cursor reads views, and keeps types and shapes at the end', function()
   local ds = sample()
   local cursor = ds:cursor()
   check.equal(cursor:offsets(), {})
   cursor:read(3):column('id'):fill(0)
   check.equal({ds:column('id'), cursor:offsets()}, {{0, 0, 0, 4, 5}, {3, 5}})
   local last = cursor:read(3, {enforce = true})
   check.equal({#last, torch.type(last:column('pixels')), last:schema()[4].shape}, {0, 'torch.ByteTensor', {2}})
   check.equal(cursor:reset():read():column('tokens:values'), {1, 2})
   check.equal(cursor:seek{4, 6}:read(9):column('id'), {5})
   check.fails(function() return cursor:read(-1) end, 'invalid batch size')
   check.fails(function() return cursor:read(1, {enfroce = true}) end, '"enfroce"', 'enforce, loop')
end)

check.case('take, and random batches that loop', function()
   local ds = sample()
   check.equal(ds:take{3, 1, 3}:column('tokens:values'), {3, 4, 5, 1, 2, 3, 4, 5})
   check.equal({#ds:take(torch.randperm(5)), #ds:take{}}, {5, 0})
   check.fails(function() return ds:take{0} end, 'record 0 is out of range')
   check.fails(function() return ds:take{1.5} end, 'not an integer')
   local next = ds:batches(2, {indices = torch.LongTensor{5, 2, 1}, loop = true})
   check.equal({next():column('id'), next():column('id'), next():column('id')}, {{5, 2}, {1}, {5, 2}})
end)

check.case("batches sort, shard, and shuffle by torch's generator", function()
   local ds = sample()
   check.equal(ids(ds:batches(2, {sortBy = 'tokens:lengths'})), {{2, 4}, {1, 3}, {5}})
   check.equal(ids(ds:batches(2, {shard = {2, 2}})), {{4, 5}})
   check.equal(ids(ds:batches(2, {enforce = true})), {{1, 2}, {3, 4}})
   check.fails(function() return ds:batches(2, {shard = {0, 2}}) end, 'shard')
   ds = dataset.new{{'id', torch.range(1, 50):int()}}
   torch.manualSeed(1)
   local first, second = ids(ds:batches(50, {shuffle = true}))[1], ids(ds:batches(50, {shuffle = true}))[1]
   assert(table.concat(first, ' ') ~= table.concat(second, ' '), 'two epochs have one order')
   torch.manualSeed(1)
   check.equal(ids(ds:batches(50, {shuffle = true}))[1], first)
   check.equal(ds:sortAndShuffle{sortBy = 'id', batchSize = 8}:narrow(1, 49, 2):sort(), {49, 50})
end)

check.case('the walker', function()
   local walker = sample():walker()
   check.equal({#walker, walker:advance(), walker:advance()}, {5, true, true})
   local field = walker:fields()['tokens:values']
   check.equal({field.type, field.shape, field.size, field.offset, field.data}, {'float', {}, 3, 2, {3, 4, 5}})
end)

check.case('append is atomic, and trim cuts every domain', function()
   local ds = dataset.new{{'a', {1}}, {'b', {'x'}}}
   check.fails(function() return ds:append{{'a', {2}}, {'b', {3}}} end, 'field "b"')
   check.equal(ds:append{{'b', {'y'}}, {'a', {2}}}:toRecords(), {{a = 1, b = 'x'}, {a = 2, b = 'y'}})
   check.equal(sample():trim(3):column('tokens:values'), {1, 2, 3, 4, 5})
end)

check.case('pack and unpack', function()
   local ds = sample()
   local records = ds:pack()
   check.equal(dataset.unpack(tds.Vec{records[4], records[1]}):column('tokens:values'), {6, 1, 2})
   check.equal(dataset.unpack(ds:pack(true)):json(), ds:json())
   check.equal(dataset.unpack({}, ds):fields(), ds:fields())
   check.fails(function() return dataset.unpack{} end, 'no prototype')
end)

check.case('padding', function()
   local ds = sample():narrow(1, 3)
   check.equal({ds:pad('tokens')}, {{{1, 2, 0}, {0, 0, 0}, {3, 4, 5}}, {2, 0, 3}})
   check.equal({ds:pad('tokens', {width = 2, left = true, value = -1})}, {{{1, 2}, {-1, -1}, {4, 5}}, {2, 0, 2}})
   check.fails(function() return ds:pad('id') end, 'not in a list')
end)

check.case('tensor vectors copy, and sample in step', function()
   local x, inputs, labels = torch.zeros(1), dataset.TensorVector(), dataset.TensorVector()
   for i = 1, 50 do dataset.collect({inputs, labels}, {x:fill(i), -x}, 3) end
   check.equal({#inputs, inputs:concat(), inputs[4]}, {3, -labels:concat()})
   check.fails(function() return dataset.TensorVector():concat() end, 'empty')
end)

check.case('a job resumes where it stopped', function()
   local ds = sample()
   local cursor, kept = ds:cursor{shuffle = true}, dataset.TensorVector():collect(torch.ones(2), 4)
   cursor:read(2)
   for _, mode in ipairs{'binary', 'ascii'} do
      local job = torch.deserialize(torch.serialize({ds = ds, cursor = cursor, kept = kept}, mode), mode)
      check.equal({job.cursor:dataset() == job.ds, job.kept:concat()}, {true, {1, 1}})
      check.equal(job.cursor:read(3):json(), cursor:seek{2}:read(3):json())
      cursor:seek{2}
   end
end)

check.case('tensors and cursors as BlobProto', function()
   local x, about = dataset.fromBlob(dataset.toBlob(torch.IntTensor{{1, 2}, {3, 4}}:t(), 'w'))
   check.equal({x, about}, {{{1, 3}, {2, 4}}, {name = 'w', type = 'int', shape = {2, 2}}})
   local scalar = dataset.toBlob(torch.ByteTensor{1}, {name = 'b', type = 'bool', shape = {}})
   check.equal(dataset.toBlob(dataset.fromBlob(scalar)), scalar)
   local ds = sample()
   local bytes = dataset.toBlob(ds:cursor():seek{3, 5})
   check.equal(dataset.fromBlob(bytes, ds):read():column('id'), {4})
   check.fails(function() return dataset.fromBlob(bytes, ds:select('id')) end, 'over the fields')
end)

check.case('threads that share a cursor get disjoint batches', function()
   local threads = require 'threads'
   threads.serialization('threads.sharedserialize')
   local cursor, seen = dataset.new{{'id', torch.range(1, 400)}}:cursor(), torch.zeros(400)
   local pool = threads.Threads(3)
   for _ = 1, 40 do
      pool:addjob(function() return cursor:read(10) end, function(batch)
         seen:indexAdd(1, batch:column('id'):long(), torch.ones(#batch))
      end)
   end
   pool:terminate()
   check.equal(seen, torch.ones(400))
end)
