-- Lua's string functions, over the characters of UTF-8 text.
local text, tables = require 'lua-utf8.text', require 'lua-utf8.tables'
local decode, explode, position = text.decode, text.explode, text.position
local utf8 = {charpattern = '[%z\1-\127\194-\244][\128-\191]*'}

for name, search in pairs(require 'lua-utf8.patterns') do utf8[name] = search end

for _, case in ipairs{'lower', 'upper', 'title', 'fold'} do
   utf8[case] = function(value)
      if type(value) == 'number' then return (decode(tables.recase(case, text.encode(value)), 1)) end
      return tables.recase(case, value)
   end
end

--- Returns the string of the characters with these codes.
function utf8.char(...)
   local pieces = {...}
   for i = 1, select('#', ...) do pieces[i] = text.encode(pieces[i]) end
   return table.concat(pieces)
end

--- Returns how many characters start from byte i to byte j, or nil and the position of the first invalid byte.
function utf8.len(s, i, j)
   local count, at, last = 0, math.max(position(i or 1, #s), 1), math.min(position(j or -1, #s), #s)
   while at <= last do
      local _, following = decode(s, at)
      if not following then return nil, at end
      count, at = count + 1, following
   end
   return count
end

-- Returns the first and last of some characters, kept within their count.
local function span(count, i, j) return math.max(position(i, count), 1), math.min(position(j, count), count) end

--- Is string.sub, over characters.
function utf8.sub(s, i, j)
   local codes, starts = explode(s)
   local first, last = span(#codes, i, j or -1)
   return first > last and '' or s:sub(starts[first], starts[last + 1] - 1)
end

--- Returns the codes of the characters from the ith to the jth.
function utf8.byte(s, i, j)
   local codes = explode(s)
   return unpack(codes, span(#codes, i or 1, j or i or 1))
end

--- Returns the codes of the characters that start from byte i to byte j.
function utf8.codepoint(s, i, j)
   local codes, at, last = {}, position(i or 1, #s), position(j or i or 1, #s)
   if at < 1 or last > #s then error('position out of range', 2) end
   while at <= last do
      codes[#codes + 1], at = decode(s, at)
      if not at then error('invalid UTF-8 code', 2) end
   end
   return unpack(codes)
end

--- Returns the characters in the opposite order. Each keeps its combining marks after it.
function utf8.reverse(s)
   local codes, starts = explode(s)
   local pieces, stop = {}, #s
   for i = #codes, 1, -1 do
      if i == 1 or not tables.is('t', codes[i]) then
         pieces[#pieces + 1], stop = s:sub(starts[i], stop), starts[i] - 1
      end
   end
   return table.concat(pieces)
end

--- Puts a string before the nth character, or at the end.
function utf8.insert(s, n, piece)
   if piece == nil or n == 0 then return s .. (piece or n) end
   local codes, starts = explode(s)
   local at = starts[position(n, #codes)] or error('invalid index', 2)
   return s:sub(1, at - 1) .. piece .. s:sub(at)
end

--- Removes the characters from the ith to the jth, which are both the last unless they are given.
function utf8.remove(s, i, j)
   local codes, starts = explode(s)
   local first, last = span(#codes, i or -1, j or -1)
   return first > last and s or s:sub(1, starts[first] - 1) .. s:sub(starts[last + 1])
end

local function continues(s, at) return s:find('^[\128-\191]', at) ~= nil end

-- Returns the byte n characters on from another, or nothing past either end. For 0 it is the start of the same one.
local function step(s, at, n)
   local direction = n > 0 and 1 or -1
   if n == 0 then at, n = at + 1, -1 end
   for _ = 1, math.abs(n) do
      repeat
         at = at + direction
         if at < 1 or at > #s + 1 then return end
      until not continues(s, at)
   end
   return at
end

local function characterAt(s, at)
   if not at or at > #s then return end
   return at, decode(s, at) or error('invalid UTF-8 code', 3)
end

--- Returns the position and code of the character n after that at byte i: for at, code in utf8.next, s do.
function utf8.next(s, i, n)
   return characterAt(s, step(s, math.max(position(i or 1, #s), 1), n or i and 1 or 0))
end

--- Returns the position and code of the nth character: (s, n), or of the one n after that at byte i: (s, i, n).
function utf8.charpos(s, i, n)
   if n then return utf8.next(s, i or 1, n) end
   i = i or 0
   return characterAt(s, i < 0 and step(s, #s + 1, i) or i >= 0 and step(s, 1, math.max(i - 1, 0)))
end

--- Returns the byte at which the nth character starts, counting from byte i.
function utf8.offset(s, n, i)
   local at = position(i or n >= 0 and 1 or #s + 1, #s)
   if at < 1 or at > #s + 1 then error('position out of range', 2) end
   if n ~= 0 and continues(s, at) then error('initial position is a continuation byte', 2) end
   return n == 1 and at or step(s, at, n > 0 and n - 1 or n) or nil
end

--- Iterates over the positions and codes of the characters.
function utf8.codes(s)
   local following = 1
   return function()
      if following > #s then return end
      local at, code = following
      code, following = decode(s, at)
      return at, code or error('invalid UTF-8 code', 2)
   end
end

--- Turns %ddd, %{ddd}, %uddd and %xhhh into characters, and % before anything else into that thing.
function utf8.escape(s)
   return (s:gsub('%%(.[%x{]*}?)', function(body)
      local base, number = body:find('^[xX]') and 16 or 10, body:gsub('^[uUxX]', '')
      local digits = base == 16 and '%x+' or '%d+'
      local code, rest = number:match('^{(' .. digits .. ')}(.*)')
      if not code then code, rest = number:match('^(' .. digits .. ')(.*)') end
      return code and text.encode(tonumber(code, base)) .. rest or body
   end))
end

--- Compares two strings without regard to case, and returns -1, 0 or 1.
function utf8.ncasecmp(a, b)
   a, b = utf8.fold(a), utf8.fold(b)
   return a < b and -1 or a > b and 1 or 0
end

--- Returns the columns that a string, or the character with a code, takes in a terminal.
function utf8.width(value, ambiguousIsDouble)
   local total = 0
   for _, code in ipairs(type(value) == 'number' and {value} or explode(value)) do
      total = total + tables.columns(code, ambiguousIsDouble == true and 2 or 1)
   end
   return total
end

--- Returns the position of the first invalid byte from i on, or nil.
function utf8.invalidoffset(s, i)
   local from = math.max(position(i or 1, #s), 1)
   local at = from + tables.validBytes(s, from)
   return at <= #s and at or nil
end

--- Tells whether a string is valid UTF-8.
function utf8.isvalid(s) return not utf8.invalidoffset(s) end

--- Replaces each run of invalid bytes, by default with U+FFFD, and also tells whether there were none.
function utf8.clean(s, replacement)
   local pieces, at = {}, 1
   for bad in function() return utf8.invalidoffset(s, at) end do
      if bad > at or at == 1 then pieces[#pieces + 1] = s:sub(at, bad - 1) .. (replacement or '\239\191\189') end
      at = bad + 1
   end
   return table.concat(pieces) .. s:sub(at), at == 1
end

--- Returns a string in Normalization Form C, and whether it was so already.
function utf8.normalize_nfc(s)
   local composed = tables.compose(s)
   return composed, composed == s
end

--- Tells whether a string is in Normalization Form C.
function utf8.isnfc(s) return tables.compose(s) == s end

return utf8
