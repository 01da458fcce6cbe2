local check = require 'check'

local contents = check.contents

local function memory(text)
   return torch.MemoryFile(torch.CharStorage():string(text .. '\0'), 'r')
end

check.case('every type goes through every kind of file and format', function()
   for _, format in ipairs{'ascii', 'binary'} do
      for _, file in ipairs{torch.MemoryFile(), torch.DiskFile(check.temp(format), 'rw')} do
         file[format](file)
         for _, kind in ipairs{'Byte', 'Char', 'Short', 'Int', 'Long', 'Float', 'Double', 'Half'} do
            local read, write, Storage = file['read' .. kind], file['write' .. kind], torch[kind .. 'Storage']
            local start, into = file:position(), Storage(1)
            write(file, 10)
            check.equal({write(file, Storage{32, 100}), write(file, Storage{7})}, {2, 1})
            file:seek(start)
            check.equal({read(file), read(file, 2), read(file, into), into}, {10, {32, 100}, 1, {7}}, kind)
            check.equal(file:position(), file:seekEnd():position())
         end
         file:close()
      end
   end
end)

check.case('text is spaced unless told otherwise', function()
   local file = torch.MemoryFile()
   file:writeFloat(torch.FloatStorage{0.1, 2})
   file:writeBool(true)
   file:noAutoSpacing():writeInt(torch.IntStorage{1, 2})
   check.equal(file:writeString(' end'), 4)
   check.equal(file:storage():string(), '0.100000001 2\n1\n12 end\0')
   check.equal({file:isAutoSpacing(), file:isBinary(), file:isReadable(), file:isWritable()},
      {false, false, true, true})
end)

check.case('byte order and the size of a long can be chosen', function()
   local path = check.temp('order')
   local file = torch.DiskFile(path, 'w'):binary():bigEndianEncoding():longSize(4)
   file:writeLong(258)
   file:littleEndianEncoding():writeShort(258)
   check.fails(function() file:writeLong(2 ^ 40) end, 'does not fit in a 4-byte long')
   check.fails(function() file:longSize(2) end, 'invalid long size')
   file:close()
   check.equal(contents(path), '\0\0\1\2\2\1')
   check.equal(torch.DiskFile.isLittleEndianCPU(), not torch.DiskFile.isBigEndianCPU())
end)

check.case('a write lands where the last read stopped', function()
   local file = torch.DiskFile(check.temp('mixed'), 'rw'):binary()
   file:writeInt(torch.IntStorage{1, 2, 3})
   file:seek(1):readInt()
   file:writeInt(20)
   check.equal(file:readInt(), 3)
   check.equal(file:seek(1):readInt(3), {1, 20, 3})
end)

check.case('lines and the rest', function()
   local file = memory('one\n\nthree\nrest\n')
   check.equal({file:readString('*l'), file:readString('*line'), file:readString('*a')}, {'one', '', 'three\nrest\n'})
   check.fails(function() file:readString('*l') end, 'read error: read 0 blocks instead of 1')
   check.fails(function() file:readString('*n') end, "format must be '*a' or '*l'")
end)

check.case('a short read is an error, or in a quiet file a flag', function()
   check.fails(function() memory('1 2'):readInt(3) end, 'read 2 blocks instead of 3')
   check.fails(function() memory('1 2'):readInt(2 ^ 50) end, 'read 2 blocks instead of')
   check.fails(function() memory('x'):readInt() end, 'offset 0', 'found "x"')
   local file = memory('1 2'):quiet()
   check.equal({file:readInt(5), file:hasError(), file:readInt(), file:readString('*a')}, {{1, 2}, true, 0, ''})
   check.equal({file:clearError():hasError(), file:readObject(), file:hasError()}, {false, nil, true})
   check.equal(file:clearError():seek(99):hasError(), true)
   check.fails(function() file:pedantic():seek(99) end, 'unable to seek')
end)

check.case('misuse is an error even in a quiet file', function()
   local file = memory(''):quiet()
   check.fails(function() file:writeInt(1) end, 'attempt to write in a read-only file')
   check.fails(function() torch.MemoryFile('w'):readInt() end, 'attempt to read in a write-only file')
   check.equal(tostring(file:close()), 'torch.MemoryFile [status: closed -- mode: r ]')
   check.fails(function() file:readInt() end, 'attempt to use a closed file')
   check.fails(function() file:close() end, 'attempt to use a closed file')
   check.fails(function() torch.MemoryFile(torch.CharStorage{1}) end, 'must be terminated by 0')
   check.fails(function() torch.MemoryFile('a') end, 'file mode should be')
end)

check.case('a missing file is an error, or nil if quiet', function()
   local path = check.temp('absent')
   check.fails(function() torch.DiskFile(path) end, 'cannot open <' .. path .. '> in mode r')
   check.equal(torch.DiskFile(path, 'r', true), nil)
end)

check.case('a storage that shrinks under its file does no harm', function()
   local file = torch.MemoryFile():binary()
   file:writeDouble(torch.DoubleStorage{1, 2})
   file:storage():resize(0)
   check.fails(function() file:seek(1):readDouble() end, 'read error')
   file:seekEnd():writeDouble(3)
   check.equal(file:seek(17):readDouble(), 3)
end)

check.case('objects keep their identity across calls unless told not to', function()
   local file, t = torch.MemoryFile(), {1}
   file:writeObject(t)
   t[1] = 2
   file:writeObject(t)
   file:referenced(false):writeObject(t)
   file:seek(1):referenced(true)
   local first = file:readObject()
   check.equal({file:readObject() == first, first, file:readObject()}, {true, {1}, {2}})
   check.equal({file:isWritableObject(t), file:isWritableObject(torch.ones(1)), file:isWritableObject(print)}, {3, 4})
end)

check.case('tensors and storages have read and write', function()
   local file, x, s = torch.MemoryFile(), torch.IntTensor(), torch.FloatStorage()
   torch.IntTensor{{1, 2}}:write(file)
   torch.FloatStorage{3}:write(file)
   x:read(file:seek(1))
   s:read(file)
   check.equal({x, s}, {{{1, 2}}, {3}})
end)

check.case('a pipe reads from a command and writes to one', function()
   if package.config:sub(1, 1) ~= '/' then check.skip('there is no POSIX shell') end
   local path = check.temp('piped')
   local pipe = torch.PipeFile(("cat > '%s'"):format(path), 'w'):binary()
   pipe:writeObject{torch.range(1, 3)}
   pipe:close()
   pipe = torch.PipeFile(("cat '%s'"):format(path)):binary()
   check.equal({pipe:readObject(), torch.isTypeOf(pipe, 'torch.DiskFile')}, {{{1, 2, 3}}, true})
   check.fails(function() pipe:seek(1) end, 'unable to seek')
   pipe:close()
end)

check.case('a file left open is flushed before it is loaded', function()
   local path = check.temp('unclosed')
   local file = torch.DiskFile(path, 'w')
   file:writeObject('kept')
   check.equal(torch.load(path), 'kept')
   file:close()
end)
