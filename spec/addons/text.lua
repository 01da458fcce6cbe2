local check, utf8 = require 'check', require 'lua-utf8'

check.case('libcsvigo finds lines however they end', function()
   local function lookup(text) return require('libcsvigo').create_lookup(torch.CharStorage():string(text)) end
   check.equal(lookup 'ab\n\nc', {{0, 2}, {3, 0}, {4, 1}})
   check.equal(lookup '\239\187\191ab\r\nc\rd\r\n', {{3, 2}, {7, 1}, {9, 1}})
   check.equal(lookup '', {})
end)

check.case('utf8 counts characters', function()
   local s, seen = 'aé中😀', {}
   for at, code in utf8.next, s do seen[#seen + 1] = at .. utf8.char(code) end
   check.equal(seen, {'1a', '2é', '4中', '7😀'})
   check.equal({utf8.len(s), utf8.sub(s, 2, -2), utf8.reverse(s), utf8.upper(s), utf8.width(s), utf8.offset(s, -1)},
      {4, 'é中', '😀中éa', 'AÉ中😀', 6, 7})
   check.equal({utf8.insert(s, 2, '-'), utf8.remove(s, 2, 3), utf8.escape '%x{4E2D}%233%%', utf8.byte(s, 3)},
      {'a-é中😀', 'a😀', '中é%', 0x4E2D})
   check.equal({utf8.reverse 'ae\204\129', (utf8.len '\237\160\128')}, {'e\204\129a'})
   check.equal({utf8.len 'a\255'}, {nil, 2})
   check.equal({utf8.clean('a\255\254b', '?')}, {'a?b', false})
   check.raises(function() utf8.sub('\228\184', 1) end, 'invalid UTF-8')
end)

check.case('its patterns know Unicode', function()
   check.equal({utf8.find('naïve Éte', '(%u)(%l+)')}, {7, 9, 'É', 'te'})
   check.equal({utf8.gsub('中文 ok', '[一-龥]', '<%0>')}, {'<中><文> ok', 2})
end)

check.case("on ASCII they are Lua's", function()
   math.randomseed(1)
   local parts = {'a', 'b', '.', '%a', '%W', '[ab]', '[^a-c]', '[%d-]', '()', '(a*)', '(.-)', '%b()', '%f[%a]',
      '^', '$', 'a*', 'b+', '.?', '.-'}
   local function draw(list, count)
      local text = ''
      for _ = 1, math.random(0, count) do text = text .. list[math.random(#list)] end
      return text
   end
   for _ = 1, 500 do
      local s, pattern = draw({'a', 'b', '(', ')', '1', '-', ' '}, 8), draw(parts, 4)
      check.equal({utf8.find(s, pattern)}, {s:find(pattern)}, s .. ' ' .. pattern)
      check.equal({utf8.gsub(s, pattern, '<%1>')}, {s:gsub(pattern, '<%1>')}, s .. ' ' .. pattern)
   end
end)
