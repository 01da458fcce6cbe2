-- Storages that are mapped from files.
local check = require 'check'

local contents = check.contents

check.case('only a shared mapping writes to its file', function()
   local path = check.temp('letters')
   local shared = torch.ByteStorage(path, true, 4):fill(97)
   local private = torch.ByteStorage(path)
   private[1] = 98
   check.equal({contents(path), private:string(), torch.ShortStorage(path):size()}, {'aaaa', 'baaa', 2})
   torch.ByteTensor(shared):add(2)
   check.equal(contents(path), 'cccc')
   check.fails(function() shared:resize(5) end, 'cannot resize', path)
   check.raises(function() torch.ByteStorage(path, false, 5) end, 'it holds 4')
   check.raises(function() torch.ByteStorage(check.temp('absent')) end, 'absent')
end)

check.case('a number is never taken for a path', function()
   check.equal({torch.IntStorage(2, nil), torch.IntStorage(1, true)}, {{0, 0}, {0}})
   check.fails(function() torch.IntStorage(2, 4096) end, 'not an address inside a live storage')
end)

check.case('a file that is cut short under its mapping gives an error', function()
   local path = check.temp('short')
   local x = torch.FloatTensor(torch.FloatStorage(path, true, 1e6))
   local file = io.open(path, 'wb')
   if not file then check.skip('this system does not truncate a mapped file') end
   file:close()
   check.raises(function() return x[1e6] end)
   check.raises(function() return x:sum() end)
   check.raises(function() return x:narrow(1, 1, 100):add(1) end)
end)
