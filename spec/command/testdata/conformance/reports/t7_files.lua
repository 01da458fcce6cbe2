-- Files that Torch7's users could not open.
require 'torch'
local function check(label, f) print(label, pcall(f)) end
local function write(path, bytes) local f = assert(io.open(path, 'wb')); f:write(bytes); f:close() end
local function fails(path, ...)
   local ok, message = pcall(torch.load, path)
   local named = not ok
   for _, word in ipairs{...} do named = named and message:find(word, 1, true) ~= nil end
   return named
end

check('4-byte longs', function()
   local f = torch.DiskFile('narrow.t7', 'w'):binary()
   f:longSize(4)
   f:writeObject{x = torch.FloatTensor{1, 2, 3}}
   f:close()
   return torch.load('narrow.t7').x:sum()
end)

check('ascii without being told', function()
   torch.save('text.t7', {1, 2}, 'ascii')
   return #torch.load('text.t7')
end)

check('saved on a GPU', function()
   local s = torch.serialize(torch.FloatTensor{1, 2}, 'ascii')
   write('gpu.t7', (s:gsub('17\ntorch.FloatTensor', '16\ntorch.CudaTensor'):gsub('18\ntorch.FloatStorage', '17\ntorch.CudaStorage')))
   local t = torch.load('gpu.t7')
   return t:type(), t:sum()
end)

check('class that is not installed', function()
   local Present = torch.class('Present')
   function Present:__init() self.itself = self end
   write('class.t7', (torch.serialize(_G.Present()):gsub('Present', 'Missing')))
   local object = torch.load('class.t7')
   return torch.type(object), torch.type(torch.deserialize(torch.serialize(object)))
end)

check('function from another Lua', function()
   local f = torch.DiskFile('function.t7', 'w'):binary()
   local bytecode = '\27LuaQ\0\1\4\8\4\8\0 of PUC Lua 5.1'
   for _, word in ipairs{8, 1, #bytecode} do f:writeInt(word) end
   f:writeString(bytecode)
   for _, word in ipairs{3, 2, 0} do f:writeInt(word) end -- no upvalues
   f:close()
   local loaded = torch.load('function.t7')
   return loaded ~= nil, (pcall(loaded))
end)

check('cut short', function()
   write('cut.t7', torch.serialize(torch.ones(100)):sub(1, 300))
   return fails('cut.t7', 'cut.t7', 'truncated')
end)

check('a Python file', function()
   write('model.pth', '\128\2\138\10 more bytes follow')
   return fails('model.pth', 'model.pth', 'pickle')
end)

check('failed save keeps the old file', function()
   torch.save('kept.t7', {7})
   local saved = pcall(torch.save, 'kept.t7', {torch.ones(1000), io.stdout})
   return saved, torch.load('kept.t7')[1]
end)
