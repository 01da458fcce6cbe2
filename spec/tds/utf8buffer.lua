local check = require 'check'
local tds = require 'tds'

local words = {'a', '', 'é', 'Ł日本🕯', 'nul\0', '\255'}

check.case('strings come back as they went in', function()
   for _, b in ipairs{tds.Utf8Buffer(words), tds.Utf8Buffer(tds.Vec(words))} do
      local seen = {}
      for i, s in ipairs(b) do seen[i] = s end
      check.equal({#b, b[4], b[7], seen, b:totable()}, {6, words[4], nil, words, words})
   end
   check.equal(tds.Utf8Buffer(2):totable(), {'', ''})
   check.fails(function() return tds.Utf8Buffer{'a', {}} end, 'element 2 is a table')
   check.fails(function() return tds.Utf8Buffer(-1) end, 'invalid size')
   check.fails(function() return tds.Utf8Buffer(1e15) end, 'memory')
end)

check.case('a view and its source change apart', function()
   local b = tds.Utf8Buffer{'a', 'b', 'c'}
   local view = b:sub(1, -2)
   view:append('x'):append{'y'}
   b[1] = 'longer'
   check.equal({view:totable(), b:totable(), b:narrow(2, 2):totable()},
      {{'a', 'b', 'x', 'y'}, {'longer', 'b', 'c'}, {'b', 'c'}})
   check.fails(function() return b:narrow(3, 2) end, 'out of range')
   check.fails(function() b[5] = 'z' end, 'out of range')
end)

check.case('take gathers by a table or a tensor', function()
   local b = tds.Utf8Buffer(words)
   check.equal(b:take{3, 1, 3}:totable(), {'é', 'a', 'é'})
   check.equal(b:take(torch.LongTensor{4}):totable(), {words[4]})
   check.fails(function() return b:take{7} end, 'index 7 is out of range')
end)

check.case("bytes have ND4J's layout, and their header is checked", function()
   local function header(...)
      local parts = {}
      for i, n in ipairs{...} do parts[i] = string.char(n) .. ('\0'):rep(7) end
      return table.concat(parts)
   end
   local bytes = header(0, 1, 1, 3) .. 'aé'
   check.equal(tds.Utf8Buffer{'skip', 'a', '', 'é'}:sub(2):bytes(), bytes)
   check.equal(tds.Utf8Buffer.fromBytes(bytes, 3):totable(), {'a', '', 'é'})
   check.fails(function() return tds.Utf8Buffer.fromBytes(bytes, 4) end, 'does not fit')
   check.fails(function() return tds.Utf8Buffer.fromBytes(header(0, 2, 1) .. 'ab', 2) end, 'decreases')
   check.fails(function() return tds.Utf8Buffer.fromBytes(bytes:sub(1, -2), 3) end, 'string 3 ends')
end)

check.case('the lines of a file', function()
   local path = check.temp('lines.txt')
   local file = assert(io.open(path, 'wb'))
   file:write('\239\187\191one\r\n\r\ntwö')
   file:close()
   check.equal(tds.Utf8Buffer.fromLines(path):totable(), {'one', '', 'twö'})
   check.fails(function() return tds.Utf8Buffer.fromLines(path .. 'x') end, 'lines.txtx')
end)

check.case('it lives in containers and files', function()
   local b = tds.Utf8Buffer(words)
   local loaded = torch.deserialize(torch.serialize(tds.Hash{first = b, second = b}))
   check.equal({torch.type(loaded.first), loaded.first == loaded.second}, {'tds.Utf8Buffer', true})
   check.equal(loaded.first:totable(), words)
end)
