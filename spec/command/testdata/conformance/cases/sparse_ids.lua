-- A table with three ids in the millions as its keys stays small.
-- The answer is LuaJIT's.
collectgarbage()
local before, names = collectgarbage('count'), {}
names[1200345], names[4500678], names[9000901] = 'a', 'b', 'c'
collectgarbage()
io.write(names[9000901], ' under 10 MB: ', tostring(collectgarbage('count') - before < 10240), '\n')
