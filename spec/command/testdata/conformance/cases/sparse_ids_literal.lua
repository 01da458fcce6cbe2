-- A file of settings, each group keyed by item numbers near a million, stays small.
-- The answer is LuaJIT's.
collectgarbage()
local before, groups = collectgarbage('count'), {}
for i = 1, 8 do groups[i] = {[1000100] = {price = i}, [1000200] = {price = 2 * i}} end
collectgarbage()
io.write(groups[8][1000200].price, ' under 10 MB: ', tostring(collectgarbage('count') - before < 10240), '\n')
