-- Text for terminals and for JSON, from strings that may hold any bytes.
local text = {}

-- The well-formed UTF-8 sequences of two bytes or more, less the C1 controls.
local CHARACTERS = {
   '^\194[\160-\191]', '^[\195-\223][\128-\191]',
   '^\224[\160-\191][\128-\191]', '^\237[\128-\159][\128-\191]', '^[\225-\236\238\239][\128-\191][\128-\191]',
   '^\240[\144-\191][\128-\191][\128-\191]', '^[\241-\243][\128-\191][\128-\191][\128-\191]',
   '^\244[\128-\143][\128-\191][\128-\191]',
}

-- Characters that a terminal obeys: the C1 controls, and those that change the direction of text.
local COMMANDS = {'^\194[\128-\159]', '^\216\156', '^\226\128[\142\143\170-\174]', '^\226\129[\166-\169]'}

local function startOf(run, patterns)
   for _, pattern in ipairs(patterns) do
      if run:find(pattern) then return run:match(pattern) end
   end
end

-- Rewrites with escape each byte of s that is a control character or no part of a character, and with escapeCommand,
-- if given, each of the COMMANDS.
local function escapeBytes(s, escape, escapeCommand)
   return (s:gsub('[%c\128-\255][\128-\191]*', function(run)
      local command = startOf(run, COMMANDS)
      local character = command or startOf(run, CHARACTERS) or ''
      local shown = command and (escapeCommand and escapeCommand(command) or command:gsub('.', escape)) or character
      return shown .. run:sub(#character + 1):gsub('.', escape)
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

local function escapeInJSON(s)
   return escapeBytes(s, function(byte) return NAMED[byte] or ('\\u%04x'):format(byte:byte()) end, function(character)
      local a, b, c = character:byte(1, 3)
      return ('\\u%04x'):format(c and a % 16 * 4096 + b % 64 * 64 + c % 64 or a % 32 * 64 + b % 64)
   end)
end

local Verbatim = {}

--- Marks a string as JSON already, on one line.
function text.verbatim(json)
   return setmetatable({json}, Verbatim)
end

--- Returns a value as JSON with sorted keys. An empty table is a list, a byte that is not UTF-8 is read as Latin-1,
-- and a number that JSON cannot spell becomes a string.
function text.json(value)
   if type(value) == 'string' then
      return '"' .. escapeInJSON(value:gsub('["\\]', '\\%0')) .. '"'
   elseif type(value) == 'number' then
      if value - value ~= 0 then return '"' .. tostring(value) .. '"' end
      return tonumber(tostring(value)) == value and tostring(value) or ('%.17g'):format(value)
   elseif type(value) ~= 'table' then
      return tostring(value)
   elseif getmetatable(value) == Verbatim then
      return escapeInJSON(value[1])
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
