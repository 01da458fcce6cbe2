local check = require 'check'
local dataset = require 'dataset'

local records = {
   {id = 1, user = {name = 'ana', ok = true}, grid = {{0.5}, {}}, scores = {{'a', 2}}},
   {id = 2, user = {name = '=bø', ok = false}, grid = {}, scores = {}},
}

local function write(name, text)
   local file = assert(io.open(check.temp(name), 'wb'))
   file:write(text)
   file:close()
   return check.temp(name)
end

check.case('records to and from tables', function()
   local ds = dataset.fromRecords(records)
   check.equal(ds:select{'scores', 'user:ok'}:fields(),
      {'scores:lengths', 'scores:values:keys', 'scores:values:values', 'user:ok'})
   check.equal({ds:toRecords(), ds:record(2)}, {records, records[2]})
   for i, record in ipairs(ds) do check.equal(record, records[i]) end
   check.equal(#ds:append(dataset.fromRecords({records[2]}, {like = ds})), 3)
   check.fails(function() return ds:record(4) end, 'record 4 is out of range')
   check.fails(function() return dataset.fromRecords{{a = 1}, {a = print}} end, 'record 2', 'function')
   check.fails(function() return dataset.fromRecords({{di = 1}}, {like = ds}) end, 'no field "di"')
   local cycle = {}
   cycle.next = cycle
   check.fails(function() return dataset.fromRecords{cycle} end, 'contain themselves')
end)

check.case('tensors in records keep their type, and are lists if their lengths differ', function()
   local ds = dataset.fromRecords{
      {image = torch.ByteTensor{{1, 2}}, tokens = torch.IntTensor{7}},
      {image = torch.ByteTensor{{3, 4}}, tokens = torch.IntTensor{8, 9}},
   }
   check.equal({torch.type(ds:column('image')), ds:column('image')}, {'torch.ByteTensor', {{{1, 2}}, {{3, 4}}}})
   check.equal({torch.type(ds:column('tokens:values')), ds:column('tokens:lengths')}, {'torch.IntTensor', {1, 2}})
end)

check.case('every format gives the records back', function()
   local ds = dataset.fromRecords(records)
   for _, extension in ipairs{'t7', 'parquet', 'arrow', 'arrows', 'jsonl', 'JSONL.gz'} do
      ds:save(check.temp('nested.' .. extension))
      check.equal(dataset.load(check.temp('nested.' .. extension)):toRecords(), records, extension)
   end
   check.equal(torch.load(check.temp('nested.t7')):toRecords(), records)
   check.fails(function() ds:save(check.temp('nested.csv')) end, 'nested.csv', 'is a list')
   check.fails(function() ds:save(check.temp('nested.xls')) end, 'unknown dataset format', 'parquet')
   local flat = ds:select{'id', 'user'}
   flat:save(check.temp('flat.txt'), {format = 'tsv'})
   check.equal(dataset.load(check.temp('flat.txt'), {format = 'tsv'}):record(2),
      {id = 2, ['user:name'] = '=bø', ['user:ok'] = false})
end)

check.case("a table of tensors from Torch7's day loads", function()
   torch.save(check.temp('old.t7'), {labels = torch.ByteTensor{1, 2}, data = torch.ones(2, 3)})
   check.equal(dataset.load(check.temp('old.t7')):record(2), {data = {1, 1, 1}, labels = 2})
   torch.save(check.temp('tensor.t7'), torch.ones(2))
   check.fails(function() return dataset.load(check.temp('tensor.t7')) end, 'holds a torch.DoubleTensor')
end)

check.case('int64 stays exact', function()
   local line = '{"id": 9007199254740993}\n'
   dataset.load(write('big.jsonl', line)):save(check.temp('big.parquet'))
   local ds = dataset.load(check.temp('big.parquet'))
   check.equal({ds:json(), ds:record(1, {exact = true})}, {line, {id = '9007199254740993'}})
   check.equal(dataset.fromRecords(ds:toRecords{exact = true}, {like = ds}):json(), line)
   local id = ds:record(1).id
   check.equal({type(id), tostring(id), id == 2 ^ 53}, {'number', '9007199254740993', false})
   check.equal({dataset.fromRecords(ds:toRecords()):json(), dataset.new{{'id', {id}}}:json()}, {line, line})
   check.equal(dataset.fromRecords({{id = id}, {}}, {fill = id}):json(), line .. line)
   check.fails(function() return dataset.fromRecords{{x = id}, {x = 0.5}} end, 'would round')
   local hashes = dataset.new{{'hash', {'18446744073709551615', '1'}, type = 'uint64'}}
   check.equal(dataset.fromRecords(hashes:toRecords()):json(), hashes:json())
end)

check.case('a null is an error, a fill value or a mask', function()
   local path = write('nulls.jsonl', '{"a": 1, "xs": [1, null]}\n{"a": null, "xs": [3]}\n')
   check.fails(function() return dataset.load(path) end, 'nulls.jsonl', 'field "a" is null in row 2')
   check.equal(dataset.load(path, {fill = {a = -1, xs = 9}}):toRecords(), {{a = 1, xs = {1, 9}}, {a = -1, xs = {3}}})
   local ds = dataset.load(path, {mask = 'auto'})
   check.equal({ds:nulls(), ds:column('a.mask')}, {{a = 1, ['xs:values'] = 1}, {1, 0}})
   check.equal(ds:toRecords(), {{a = 1, xs = {1, dataset.null}}, {xs = {3}}})
   check.equal(dataset.fromRecords(ds:toRecords(), {like = ds}):json(), ds:json())
   check.fails(function() return dataset.load(path, {fill = 0.5}) end, 'fill value of field "a"')
end)

check.case('scan streams batches across part files, and shards them', function()
   for part = 1, 3 do
      dataset.new{{'id', torch.range(3 * part - 2, 3 * part)}}:save(check.temp('part-' .. part .. '.parquet'))
   end
   local function scan(options)
      local all = {}
      for batch in dataset.scan(check.temp('part-*.parquet'), 4, options) do all[#all + 1] = batch:column('id') end
      return all
   end
   check.equal(scan(), {{1, 2, 3, 4}, {5, 6, 7, 8}, {9}})
   check.equal(scan{shard = {1, 2}}, {{1, 2, 3, 7}, {8, 9}})
   check.equal(scan{enforce = true, limit = 7}, {{1, 2, 3, 4}})
   check.fails(function() return dataset.scan(check.temp('none-*.parquet'), 4) end, 'no files match')
   write('part-4.parquet', 'PAR1')
   check.raises(scan, 'part-4.parquet', 'truncated')
end)

check.case('a field has a logical type beside its column', function()
   local path = check.temp('typed.parquet')
   dataset.new{
      {'at', {'2024-03-01T00:00:00Z'}, type = 'timestamp[ms, UTC]'}, {'price', {12.5}, type = 'decimal(9, 2)'},
      {'id', {'12345678901234567890.5'}, type = 'decimal(38, 1)'}, {'hash', {'18446744073709551615'}, type = 'uint64'},
   }:save(path)
   local ds = dataset.load(path)
   local at = ds:schema()[1]
   check.equal({at.type, at.logical, ds:column('at'), ds:column('price')},
      {'long', 'timestamp[ms, UTC]', {1709251200000}, {12.5}})
   check.equal(ds:record(1, {exact = true}),
      {at = 1709251200000, price = 12.5, id = '12345678901234567890.5', hash = '18446744073709551615'})
   check.equal(dataset.fromRecords(ds:toRecords(), {like = ds}):json(), ds:json())
   check.fails(function() return ds:column('hash') end, 'too large for a LongTensor')
   check.fails(function() return dataset.load(path, {types = {id = 'double'}}) end, 'field "id", row 1', 'option round')
   check.equal(dataset.load(path, {types = {id = 'double'}, round = true}):column('id'), {12345678901234567890.5})
end)

check.case('a writer takes batches, and notes say what was changed', function()
   local path, notes = check.temp('written.csv'), {}
   local writer = dataset.writer(path, {notes = notes})
   writer:write(dataset.fromRecords{{name = 'a', n = 0.5}}):write(dataset.fromRecords{{n = 2, name = '=b'}})
   check.equal({#writer, paths.filep(path), writer:close(), #notes}, {2, false, 2, 1})
   check.fails(function() writer:write(dataset.new()) end, 'closed')
   for batch in dataset.scan(path, {notes = notes}) do check.equal(batch:record(2), {name = '=b', n = 2}) end
   check.equal({notes[1]:match('got an apostrophe in row 2'), notes[2]:match('lost an apostrophe in line 3')},
      {'got an apostrophe in row 2', 'lost an apostrophe in line 3'})
   dataset.writer(path):write(dataset.fromRecords{{other = 1}}):abort()
   check.equal(#dataset.load(path), 2)
end)

check.case('with adds fields to records that keep their names and types', function()
   local ds = dataset.load(write('named.csv', 'lengths,og:title\n1,a\n2,b\n'))
   ds:with{{'score', torch.FloatTensor{{1, 2}, {3, 4}}}}:save(check.temp('scored.parquet'))
   local scored = dataset.load(check.temp('scored.parquet'))
   check.equal(scored:record(2), {lengths = 2, ['og:title'] = 'b', score = {3, 4}})
   check.equal({scored:column('score'), ds:fields()}, {{{1, 2}, {3, 4}}, {'lengths', 'og:title'}})
   check.fails(function() return ds:with{{'score', {1}}} end, 'field "score" has 1 items')
   check.fails(function() return ds:with{{'og:title', {1, 2}}} end, 'appears twice')
end)
