local check = require 'check'
local tds = require 'tds'

local function copy(value, format) return torch.deserialize(torch.serialize(value, format)) end

local function write(name, bytes)
   local path = check.temp(name)
   local file = assert(io.open(path, 'wb'))
   file:write(bytes)
   file:close()
   return path
end

-- A text file, from its lines with | between them.
local function text(lines) return lines:gsub('|', '\n') .. '\n' end

local zoo = {}
local Plain = torch.class('zoo.Plain', zoo)
function Plain:__init(value) self.value = value end

local Packed = torch.class('zoo.Packed', zoo)
Packed.__version = 3
function Packed:write(file)
   file:writeInt(self.n)
   file:writeObject(self.x)
end
function Packed:read(file, version) self.n, self.x, self.version = file:readInt(), file:readObject(), version end

local function packed(n, x)
   local object = zoo.Packed()
   object.n, object.x = n, x
   return object
end

for _, format in ipairs{'binary', 'ascii'} do
   check.case(format .. ' keeps scalars', function()
      for _, value in ipairs{0.1, -1 / 0, 0 / 0, 2 ^ 63, '', '\n1\0\r', true, false} do
         check.equal(copy(value, format), value)
      end
      check.equal(copy(nil, format), nil)
   end)

   check.case(format .. ' keeps sharing and cycles', function()
      local x = torch.range(1, 6)
      local graph = {x = x, view = x:view(2, 3):t(), box = tds.Vec(x), [x] = 'key', object = packed(1, x)}
      graph[graph] = zoo.Plain(graph)
      local got = copy(graph, format)
      got.x[2] = 20
      check.equal({got.view[2][1], got.box[1][2], got.object.x[2], got[got.x], x[2]}, {20, 20, 20, 'key', 2})
      check.equal({got[got].value == got, torch.type(got[got]), got.object.version}, {true, 'zoo.Plain', 3})
   end)

   check.case(format .. ' keeps closures, and the variables that they share', function()
      local count, unset = 5, nil
      local function factorial(n) return n < 2 and 1 or n * factorial(n - 1) end
      local got = copy({
         function() count = count + 1 end, function() return count, unset, tostring(1) end, factorial}, format)
      got[1]()
      check.equal({{got[2]()}, got[3](5), count}, {{6, nil, '1'}, 120, 5})
   end)

   check.case(format .. ' says that each proper prefix is truncated', function()
      local whole = torch.serialize({torch.IntTensor{1}, packed(1, tds.Hash{a = 1}), zoo.Plain(2)}, format)
      for n = 0, #whole - 2 do
         check.fails(function() torch.deserialize(whole:sub(1, n)) end, 'truncated', 'offset')
      end
      local path = write('cut', whole:sub(1, 50))
      check.fails(function() torch.load(path) end, path .. ': offset', 'truncated')
   end)
end

check.case('the format is found, whatever the call says', function()
   local path = check.temp('any')
   for _, setup in ipairs{
      function(f) f:ascii() end,
      function(f) f:binary():longSize(4) end,
      function(f) f:binary():bigEndianEncoding() end,
   } do
      local file = torch.DiskFile(path, 'w')
      setup(file)
      file:writeObject(packed(7, torch.LongTensor{{1, 2}, {3, 4}}))
      file:close()
      check.equal(torch.load(path).x, {{1, 2}, {3, 4}})
      check.equal(torch.load(path, 'binary').n, 7)
   end
end)

check.case('text from Windows loads', function()
   local saved = torch.serialize({'two\nlines', torch.ones(2)}, 'ascii')
   check.equal(torch.load(write('windows', '\239\187\191' .. saved:gsub('\n', '\r\n'))), {'two\nlines', {1, 1}})
end)

check.case('other formats are named', function()
   check.fails(function() torch.load(write('a.pth', '\128\2}q\0')) end, 'a.pth', 'pickle')
   check.fails(function() torch.load(write('b.pth', 'PK\3\4\0\0\0\0')) end, 'b.pth', 'zip')
   check.fails(function() torch.load(check.temp('absent')) end, 'cannot open <', 'absent> in mode r')
end)

check.case('CUDA types load as those of the CPU', function()
   local saved = text('4|1|3|V 1|20|torch.CudaLongTensor|1|2|1|1|4|2|3|V 1|21|torch.CudaLongStorage|2|5 6')
   local x = torch.deserialize(saved)
   check.equal({x:type(), x}, {'torch.LongTensor', {5, 6}})
end)

check.case('a missing class loads as its fields, and saves as it was', function()
   local saved = text('4|1|3|V 7|10|gone.Layer|3|2|1|2|4|size|1|3')
   local object = torch.deserialize(saved)
   check.equal({torch.type(object), object.size, torch.serialize(object, 'ascii')}, {'gone.Layer', 3, saved})
   check.equal(torch.getmetatable('gone.Layer'), nil)
   check.fails(function() torch.deserialize(text('4|1|3|V 1|4|Gone|1|3')) end, '"Gone" writes its own layout')
end)

check.case('a class from before versions has version 0', function()
   check.equal(torch.deserialize(text('4|1|10|zoo.Packed|5|0')).version, 0)
end)

check.case('foreign bytecode fails only when called, and saves as it was', function()
   for _, saved in ipairs{text('8|1|4|\27LJ\2|3|2|1|1|1|3|3|1|2|5|value|1|9'), text('6|4|\27Lua|3|1|0')} do
      local f = torch.deserialize(saved)
      check.equal({type(f), torch.serialize(f, 'ascii')}, {'function', saved})
      check.fails(function() f() end, 'cannot call a saved function', 'bytecode')
   end
end)

check.case('what cannot be saved is named, and the old file stays', function()
   local path, log = check.temp('kept'), io.stderr
   torch.save(path, 'old')
   check.fails(function() torch.save(path, {a = {function() return log end}}) end,
      'Unwritable object <userdata> at <?>.a.1.log: a file cannot be saved')
   check.fails(function() torch.save(path, {torch.add}) end, 'the built-in function torch.add')
   check.fails(function() torch.save(path, coroutine.create(print)) end, 'a coroutine')
   check.fails(function() torch.save(path, torch.MemoryFile()) end, 'the class torch.MemoryFile')
   check.raises(function() torch.save(path, packed('not a number')) end, 'writeInt')
   check.equal(torch.load(path), 'old')
end)

check.case('an error in a read method arrives as it was thrown', function()
   local thrown = {}
   torch.class('zoo.Angry', zoo).read = function() error(thrown) end
   check.equal(select(2, pcall(copy, zoo.Angry())) == thrown, true)
end)

check.case('a write method may go back and patch the file', function()
   local Patched = torch.class('zoo.Patched', zoo)
   function Patched.write(_, file)
      local start = file:position()
      file:writeInt(0)
      file:writeString('abc')
      file:seek(start):writeInt(3)
      file:seekEnd()
   end
   function Patched:read(file) self.text = file:readChar(file:readInt()):string() end
   torch.save(check.temp('patched'), {zoo.Patched(), 5})
   check.equal(torch.load(check.temp('patched')), {{text = 'abc'}, 5})
   check.equal(copy(zoo.Patched()).text, 'abc')
end)

check.case('a hook replaces values, and they keep their identity', function()
   local file, x = torch.MemoryFile(), torch.DoubleTensor{1}
   file:writeObject({x, x}, nil, function(value) return torch.isTensor(value) and value:float() or value end)
   local got = file:seek(1):readObject()
   check.equal({got[1]:type(), got[1] == got[2]}, {'torch.FloatTensor', true})
end)

check.case('without references, objects are written each time and a cycle is an error', function()
   local path, t = check.temp('unreferenced'), {}
   torch.save(path, {t, t}, 'binary', false)
   local got = torch.load(path)
   check.equal(got[1] == got[2], false)
   t[1] = t
   check.fails(function() torch.save(path, t, nil, false) end, 'nested more than')
end)

check.case('saves within saves share the limit on nesting', function()
   local Again = torch.class('zoo.Again', zoo)
   local chain = {zoo.Again()}
   for _ = 1, 8000 do chain = {chain} end
   function Again.write() torch.serialize(chain) end
   check.raises(function() torch.serialize(chain) end, 'nested more than')
end)

check.case('a safe load refuses functions and runs no method', function()
   local Watched, ran = torch.class('zoo.Watched', zoo), false
   local object = zoo.Watched()
   object.x = torch.ones(2)
   local saved = torch.serialize{object, tds.Vec(1)}
   for _, name in ipairs{'read', '__factory', '__newindex__'} do Watched[name] = function() ran = true end end
   local got = torch.load(write('safe', saved), {safe = true})
   check.equal({torch.type(got[1]), got[1].x, got[2][1], ran}, {'zoo.Watched', {1, 1}, 1, false})

   local function refuses(value, ...)
      check.fails(function() torch.deserialize(torch.serialize(value), 'binary', {safe = true}) end, ...)
   end
   refuses({f = function() end}, 'a function, which a safe load refuses')
   refuses(packed(1), 'zoo.Packed', 'a safe load runs none')
   check.fails(function() torch.load(check.temp('safe'), {save = true}) end, 'unknown option "save"')
end)

check.case('hostile data is refused', function()
   for problem, lines in pairs{
      ['nil or NaN for a key'] = '3|1|1|0|1|1',
      ['does not fit'] = '3|1|2000000000',
      ['cannot be loaded'] = '4|1|3|V 1|14|torch.DiskFile|3|2|0',
      ['unsupported key/value type <table>'] = '4|1|3|V 0|7|tds.Vec|1|3|2|0',
      ['a table of upvalues expected'] = '8|1|1|x|1|1',
   } do
      check.fails(function() torch.deserialize(text(lines)) end, problem, 'offset')
   end
end)

check.case('storages serve as well as strings', function()
   local storage = torch.serializeToStorage({1}, 'ascii')
   check.equal({storage:string(), torch.deserializeFromStorage(storage)}, {torch.serialize({1}, 'ascii'), {1}})
end)

check.case('deserializeFromStorage takes a view of bytes', function()
   local bytes = torch.CharTensor(torch.serializeToStorage{answer = 42})
   local padded = torch.CharTensor(bytes:size(1), 2)
   check.equal(torch.deserializeFromStorage(padded:select(2, 2):copy(bytes)), {answer = 42})
   check.raises(function() torch.deserializeFromStorage(torch.CharTensor()) end, 'deserializeFromStorage')
end)
