-- Decoded annotations are many small records. LuaJIT needs about 110 bytes for each; the bound is four times that.
-- The answer is Torch7's.
local cjson = require 'cjson'
local text = '[' .. ('{"answer": "red", "answer_id": 3},'):rep(99999) .. '{"answer": "red", "answer_id": 4}]'
collectgarbage()
local before = collectgarbage('count')
local records = cjson.decode(text)
collectgarbage()
local each = (collectgarbage('count') - before) * 1024 / #records
io.write(#records, ' ', #text, ' under 450 bytes each: ', tostring(each < 450), '\n')
