-- Text for terminals and for JSON, from strings that may hold any bytes.
local text = {}

-- The well-formed UTF-8 sequences of two bytes or more, less the C1 controls.
local CHARACTERS = {
   '^\194[\160-\191]', '^[\195-\223][\128-\191]',
   '^\224[\160-\191][\128-\191]', '^\237[\128-\159][\128-\191]', '^[\225-\236\238\239][\128-\191][\128-\191]',
   '^\240[\144-\191][\128-\191][\128-\191]', '^[\241-\243][\128-\191][\128-\191][\128-\191]',
   '^\244[\128-\143][\128-\191][\128-\191]',
}

-- Rewrites with escape each byte of s that is a control character or no part of a character.
local function escapeBytes(s, escape)
   return (s:gsub('[%c\128-\255][\128-\191]*', function(run)
      local character = ''
      for _, pattern in ipairs(CHARACTERS) do character = run:match(pattern) or character end
      return character .. run:sub(#character + 1):gsub('.', escape)
   end))
end

local NAMED = {['\n'] = '\\n', ['\r'] = '\\r', ['\t'] = '\\t'}

--- Returns s on one line, with Lua's escapes for what a terminal would not show.
function text.printable(s)
   return escapeBytes(s, function(byte) return NAMED[byte] or ('\\%03d'):format(byte:byte()) end)
end

--- Returns a number with a noun, as in "1 tensor" and "2 tensors".
function text.count(n, noun, plural)
   return ('%d %s'):format(n, n == 1 and noun or plural or noun .. 's')
end

--- Returns a size in memory as people say it.
function text.bytes(n)
   for _, unit in ipairs{'B', 'kB', 'MB', 'GB'} do
      if n < 999.5 then return ('%.3g %s'):format(n, unit) end
      n = n / 1000
   end
   return ('%.3g TB'):format(n)
end

local Verbatim = {}

--- Marks a string as JSON already.
function text.verbatim(json)
   return setmetatable({json}, Verbatim)
end

--- Returns a value as JSON with sorted keys. An empty table is a list, a byte that is not UTF-8 is read as Latin-1,
-- and a number that JSON cannot spell becomes a string.
function text.json(value)
   if type(value) == 'string' then
      local escaped = escapeBytes(value:gsub('["\\]', '\\%0'), function(byte)
         return NAMED[byte] or ('\\u%04x'):format(byte:byte())
      end)
      return '"' .. escaped .. '"'
   elseif type(value) == 'number' then
      if value - value ~= 0 then return '"' .. tostring(value) .. '"' end
      return tonumber(tostring(value)) == value and tostring(value) or ('%.17g'):format(value)
   elseif type(value) ~= 'table' then
      return tostring(value)
   elseif getmetatable(value) == Verbatim then
      return value[1]
   end
   local parts = {}
   if #value > 0 or not next(value) then
      for i, item in ipairs(value) do parts[i] = text.json(item) end
      return '[' .. table.concat(parts, ',') .. ']'
   end
   for key, item in pairs(value) do parts[#parts + 1] = text.json(key) .. ':' .. text.json(item) end
   table.sort(parts)
   return '{' .. table.concat(parts, ',') .. '}'
end

return text
