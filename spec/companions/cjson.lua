local check = require 'check'
local cjson = require 'cjson'

check.case('values are encoded', function()
   check.equal(cjson.encode{1, 'a', true, cjson.null, {}, {k = {0.1}}}, '[1,"a",true,null,{},{"k":[0.1]}]')
   check.equal(cjson.encode{1 / 3, 1e15, 1e6, -2.5e-7, 2 ^ 53},
      '[0.33333333333333,1000000000000000,1000000,-2.5e-07,9007199254740992]')
   check.equal(cjson.encode('"\\/\b\f\n\r\t\0\127é'), [["\"\\\/\b\f\n\r\t\u0000\u007fé"]])
   check.equal({cjson.encode(nil), cjson.encode{[0] = 1}, cjson.encode{[1.5] = 1}}, {'null', '{"0":1}', '{"1.5":1}'})
end)

check.case('values are decoded', function()
   check.equal(cjson.decode(' {"a" : [1, -2.5e1, true, false, null], "b": {}, "": "x"}\r\n'),
      {a = {1, -25, true, false, cjson.null}, b = {}, [''] = 'x'})
   check.equal(cjson.decode([["\u00e9\ud83d\ude00\/\n\u0000"]]), 'é😀/\n\0')
   check.equal(cjson.decode('[NaN, Infinity, -Infinity, 0x10]'), {0 / 0, math.huge, -math.huge, 16})
   check.equal(cjson.decode('{"a": 1, "a": 2}'), {a = 2})
end)

check.case('every byte comes back', function()
   local bytes = {}
   for code = 0, 255 do bytes[#bytes + 1] = string.char(code) end
   local text = table.concat(bytes)
   check.equal(cjson.decode(cjson.encode{[text] = text}), {[text] = text})
end)

check.case('a byte order mark is skipped', function()
   check.equal(cjson.decode('\239\187\191[1]'), {1})
end)

check.case('bad text is reported with its place', function()
   for text, message in pairs{
      [''] = 'Expected value but found T_END at character 1',
      ['[1,]'] = 'Expected value but found T_ARR_END at character 4',
      ['[1 2]'] = 'Expected comma or array end but found T_NUMBER at character 4',
      ['{a:1}'] = 'Expected object key string but found invalid token at character 2',
      ['{"a":1,}'] = 'Expected object key string but found T_OBJ_END at character 8',
      ['{"a" 1}'] = 'Expected colon but found T_NUMBER at character 6',
      ['{"a":1]'] = 'Expected comma or object end but found T_ARR_END at character 7',
      ['{} {}'] = 'Expected the end but found T_OBJ_BEGIN at character 4',
      ['"abc'] = 'Expected value but found unexpected end of string at character 5',
      ['"\\q"'] = 'Expected value but found invalid escape code at character 2',
      ['"\\ud83d"'] = 'Expected value but found invalid unicode escape code at character 2',
      ['-'] = 'Expected value but found invalid number at character 1',
      ['[\0]\0'] = 'JSON parser does not support UTF-16 or UTF-32',
      [('['):rep(1001)] = 'Found too many nested data structures (1001) at character 1001',
   } do
      check.raises(function() cjson.decode(text) end, message)
   end
end)

check.case('what JSON cannot hold is refused', function()
   local loop = {}
   loop[1] = loop
   check.raises(function() cjson.encode(loop) end, 'Cannot serialise, excessive nesting (1001)')
   check.raises(function() cjson.encode{print} end, 'Cannot serialise function: type not supported')
   check.raises(function() cjson.encode{[true] = 1} end, 'table key must be a number or string')
   check.raises(function() cjson.encode(0 / 0) end, 'must not be NaN or Inf')
   check.raises(function() cjson.encode{[11] = 1} end, 'excessively sparse array')
   check.equal(cjson.encode{[3] = 1}, '[null,null,1]')
end)

check.case('integers of 64 bits keep every digit', function()
   local text = '[123456789012345,-9007199254740993,18446744073709551615,1e+18,1e+30]'
   check.equal(cjson.encode(cjson.decode(text)), text)
   check.equal(cjson.encode{[-123456789012345] = 1}, '{"-123456789012345":1}')
end)

check.case('each instance has its own settings', function()
   local own = cjson.new()
   check.equal({own.encode_sparse_array(true)}, {true, 2, 10})
   own.encode_number_precision(3)
   own.encode_invalid_numbers('null')
   own.decode_invalid_numbers(false)
   own.decode_max_depth(1)
   check.equal(own.encode{{[11] = math.pi}, 1 / 0, cjson.null}, '[{"11":3.14},null,null]')
   check.raises(function() own.decode('01') end, 'invalid number')
   check.raises(function() own.decode('[[]]') end, 'too many nested')
   check.raises(function() own.encode_max_depth(0) end, 'expected integer between 1 and')
   check.equal(cjson.encode_number_precision(), 14)
end)

check.case('the safe module returns its errors', function()
   local safe = require 'cjson.safe'
   check.equal({safe.decode('[')}, {nil, 'Expected value but found T_END at character 2'})
   check.equal(safe.decode('null'), cjson.null)
end)
