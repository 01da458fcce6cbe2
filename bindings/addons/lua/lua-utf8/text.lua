-- Between strings and the codes of their characters.
local text = {}

-- Returns the code of the character at a byte and the position of the next, or nothing if no character starts there.
function text.decode(s, at)
   local lead = s:byte(at)
   if not lead or lead < 0x80 then return lead, at + 1 end
   local more = lead >= 0xF8 and 0 or lead >= 0xF0 and 3 or lead >= 0xE0 and 2 or lead >= 0xC2 and 1 or 0
   local code = lead % 2 ^ (6 - more)
   for i = at + 1, at + more do
      local byte = s:byte(i) or 0
      if byte < 0x80 or byte > 0xBF then return end
      code = code * 64 + byte - 0x80
   end
   local isShortest = more == 1 or more > 1 and code >= 2 ^ (5 * more + 1)
   local isSurrogate = code >= 0xD800 and code < 0xE000
   if isShortest and not isSurrogate and code <= 0x10FFFF then return code, at + more + 1 end
end

function text.encode(code)
   if type(code) ~= 'number' or not (code >= 0 and code <= 0x10FFFF) then error('value out of range', 3) end
   if code < 0x80 then return string.char(code) end
   local tail, room = '', 64
   repeat
      tail, code, room = string.char(0x80 + code % 64) .. tail, math.floor(code / 64), room / 2
   until code < room
   return string.char(256 - 2 * room + code) .. tail
end

-- Returns a list of the codes in a string, and one of where each starts, which ends with the place after the last.
function text.explode(s)
   local codes, starts, at = {}, {}, 1
   while at <= #s do
      starts[#starts + 1] = at
      codes[#starts], at = text.decode(s, at)
      if not at then error('invalid UTF-8 code', 0) end
   end
   starts[#starts + 1] = at
   return codes, starts
end

-- Returns a position that may count from the end as one that counts from the start.
function text.position(i, length) return i >= 0 and i or math.max(length + i + 1, 0) end

return text
