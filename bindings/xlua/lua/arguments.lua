-- Named arguments with defaults, and the usage text that goes with them.
--
-- A parameter is a table {arg=, type=, help=, req=, default=, defaulta=}, where
-- defaulta names the parameter whose value is this one's default.
local xlua = ...
local colors = require('sys').COLORS

local BANNER = ('+'):rep(69)

local function literal(value)
   if type(value) == 'table' then return xlua.table2string(value) end
   if type(value) ~= 'string' then return tostring(value) end
   local text = value:gsub('\n', '\\n')
   if text:find('"') and not text:find("'") then return "'" .. text .. "'" end
   return '"' .. text:gsub('"', '\\"') .. '"'
end

--- Writes a table as a Lua constructor or, if multiline is true, with a field on each line.
function xlua.table2string(value, multiline)
   local items = {}
   for i, item in ipairs(value) do items[i] = literal(item) end
   local length = #items
   for key, item in pairs(value) do
      if type(key) ~= 'number' or key < 1 or key > length or key % 1 ~= 0 then
         local name = type(key) == 'string' and key:match('^[%a_][%w_]*$') or '[' .. literal(key) .. ']'
         items[#items + 1] = name .. (multiline and ' : ' or '=') .. literal(item)
      end
   end
   if multiline then return '{\n   ' .. table.concat(items, '\n   ') .. '\n}' end
   return '{' .. table.concat(items, ',') .. '}'
end

local function parameterLine(parameter)
   local shown, note = parameter.type or 'any', ''
   if parameter.arg then
      local default = parameter.default
      shown = parameter.arg .. ' = ' .. shown
      if default ~= nil then
         note = ('  [default = %s]'):format(type(default) == 'table' and literal(default) or tostring(default))
      elseif parameter.defaulta then
         note = ('  [default == %s]'):format(parameter.defaulta)
      end
   end
   return ('    %-36s-- %s%s\n'):format(parameter.req and shown or '[' .. shown .. ']', parameter.help or '', note)
end

--- Returns the usage text of a function from its parameters. An empty string among them starts another form.
function xlua.usage(name, description, example, ...)
   local parameters = ... and (...).tabled or {...}
   local open, close = name .. '(\n', ')\n'
   if parameters[1] and parameters[1].arg then open, close = name .. '{\n', '}\n' end
   local lines = {}
   for i, parameter in ipairs(parameters) do
      lines[i] = parameter == '' and close .. open or parameterLine(parameter)
   end
   return table.concat{
      BANNER, '\n', colors.Magenta, name, colors.none, '\n',
      description and '\n' .. description .. '\n' or '',
      '\n', colors.blue, '> ', colors.none, 'usage:\n',
      colors.cyan, open, table.concat(lines), close, colors.none,
      example and '\n' .. colors.cyan .. example .. colors.none .. '\n' or '',
      BANNER,
   }
end

--- Makes a module print as its name and description, and returns that text.
function xlua.usage_module(module, name, description)
   local about = description and '\nDESC:\n' .. description .. '\n' or ''
   local text = ('%s%s\nPACKAGE:\n%s\n%s%s+%s'):format(colors.magenta, BANNER, name, about, BANNER, colors.none)
   local behaviour = getmetatable(module) or {}
   function behaviour.__tostring() return text end
   setmetatable(module, behaviour)
   return text
end

-- Most calls never show their usage, so it is composed when printed.
local function lazyUsage(name, description, parameters)
   return setmetatable({}, {__tostring = function()
      local first, second = parameters[1], parameters[2]
      local example = second and ('%s{%s=%s, %s=%s}\n%s(%s, ...)'):format(
         name, second.arg, second.type, first.arg, first.type, name, first.type)
      return xlua.usage(name, description, example, {tabled = parameters})
   end})
end

local function isNamed(args)
   local only = #args == 1 and args[1]
   local loadedTorch = package.loaded.torch
   return type(only) == 'table' and #only == 0 and not (loadedTorch and loadedTorch.typename(only))
end

--- Matches the arguments {...}, in order or as one table of names, to parameters.
--- Returns a table of the values by name and position, and then each value.
function xlua.unpack(args, name, description, ...)
   local parameters, named = {...}, isNamed(args) and args[1]
   local values = {usage = lazyUsage(name, description, parameters)}
   if #args == 0 then xlua.error('no arguments', name, values.usage) end
   for i, parameter in ipairs(parameters) do
      local value = args[i]
      if named then value = named[parameter.arg] end
      if value == nil and parameter.req then xlua.error('missing argument: ' .. parameter.arg, name, values.usage) end
      if value == nil then value = parameter.default end
      if value == nil and parameter.defaulta then value = values[parameter.defaulta] end
      values[i], values[parameter.arg] = value, value
   end
   return values, table.unpack(values, 1, #parameters)
end

--- Is xlua.unpack, but stores each value in object under its name.
function xlua.unpack_class(object, ...)
   for name, value in pairs((xlua.unpack(...))) do
      if type(name) == 'string' then object[name] = value end
   end
end
