local check = require 'check'
local File = torch.getmetatable('torch.File')

local function patched(name, patch, body)
   local original = File[name]
   File[name] = function(...) return patch(original, ...) end
   local ok, result = pcall(body)
   File[name] = original
   assert(ok, result)
   return result
end

check.case('a patched writeObject sees every value, and may change it', function()
   local seen = {}
   local bytes = patched('writeObject', function(write, file, value, ...)
      seen[#seen + 1] = torch.type(value)
      return write(file, torch.isTensor(value) and value:float() or value, ...)
   end, function() return torch.serialize{torch.ones(1)} end)
   check.equal(seen, {'table', 'number', 'torch.DoubleTensor', 'torch.FloatStorage'})
   check.equal(torch.deserialize(bytes)[1]:type(), 'torch.FloatTensor')
end)

check.case('so does a patched readObject, unless the load is safe', function()
   local x = torch.ones(1)
   local bytes = torch.serialize{name = 'a', x, x}
   local function shout(read, file)
      local value = read(file)
      return type(value) == 'string' and value:upper() or value
   end
   local loaded = patched('readObject', shout, function() return torch.deserialize(bytes) end)
   check.equal({loaded.NAME, loaded[1], loaded[1] == loaded[2]}, {'A', {1}, true})
   check.equal(patched('readObject', shout, function() return torch.deserialize(bytes, {safe = true}) end).name, 'a')
end)

check.case('a new environment makes a file forget its objects', function()
   local file, list = torch.MemoryFile():binary(), {1}
   file:writeObject(list)
   list[1] = 2
   torch.setenv(file, {})
   file:writeObject(list)
   check.equal(file:seek(1):readObject(), {1})
   torch.setenv(file, {note = 'kept'})
   check.equal({file:readObject(), torch.getenv(file).note}, {{2}, 'kept'})
end)
