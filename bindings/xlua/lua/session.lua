-- Printing, errors, modules and globals.
local xlua = ...
local paths, colors = require 'paths', require('sys').COLORS
local builtin = debug.getregistry()['xlua.builtin']

local FIELD_WIDTH = 40

local function summary(value)
   if type(value) == 'userdata' then return '<userdata>' end
   local text = tostring(value):gsub('\n', '\\n')
   return #text > FIELD_WIDTH and text:sub(1, FIELD_WIDTH) .. colors.none .. ' ... ' or text
end

local function describe(value)
   local text = tostring(value)
   if type(value) ~= 'table' then return text end
   local class = getmetatable(value)
   if type(class) == 'table' and class.__tostring__ then return class.__tostring__(value) end

   local heading, fields = '', {}
   if not text:find('table: ', 1, true) then
      heading = type(value.usage) == 'string' and value.usage .. '\n\nFIELDS:\n' or text .. ':\n'
   end
   for key, field in pairs(value) do
      fields[#fields + 1] = ('[%s] = %s'):format(tostring(key), summary(field))
   end
   return heading .. '{' .. table.concat(fields, ',\n ') .. '}'
end

--- Prints its arguments, and of a table one short line for each field.
function xlua.print(...)
   local values = {...}
   for i = 1, math.max(1, select('#', ...)) do values[i] = describe(values[i]) end
   io.write(table.concat(values, '    '), '\n')
end

--- Copies all that print and io.write show from now on to a file, after what it holds if append is true.
function xlua.log(file, append)
   paths.mkdir(paths.dirname(file))
   local log, write = assert(io.open(file, append and 'a' or 'w')), io.write
   -- luacheck: push ignore 122 142
   io._write, _G._print, _G.print = write, print, xlua.print
   function io.write(...)
      assert(assert(log:write(...)):flush())
      return write(...)
   end
   -- luacheck: pop
end

--- Raises message in red, after <domain> and above usage if they are given.
function xlua.error(message, domain, usage)
   local prefix = domain and ('<%s> '):format(domain) or ''
   error(colors.Red .. prefix .. tostring(message) .. colors.none .. (usage and '\n' .. tostring(usage) or ''), 2)
end

--- Calls try, and then catch with the error if there was one.
function xlua.trycatch(try, catch)
   local ok, problem = pcall(try)
   if not ok then catch(problem) end
end

--- Returns a module as require does, or prints why it cannot and returns false.
function xlua.require(name)
   local ok, result = pcall(require, name)
   if ok then return result end
   print(result)
   print(('warning: <%s> could not be loaded (is it installed?)'):format(name))
   return false
end

--- Tells whether require would find a module, and in which file unless it is built in.
function xlua.installed(name)
   if package.loaded[name] or package.preload[name] then return true end
   local file = package.searchpath(name, package.path)
   return file ~= nil, file
end

--- Removes the global of that name.
function xlua.clear(name)
   _G[name] = nil
   collectgarbage()
end

--- Removes every global that was made since xlua was loaded, and forgets the modules among them.
function xlua.clearall()
   for name in pairs(_G) do
      if not builtin[name] then _G[name], package.loaded[name] = nil, nil end
   end
   collectgarbage()
end

--- Prints the global modules, and the globals that were made since xlua was loaded.
function xlua.who()
   local modules, variables = {}, {}
   for name, value in pairs(_G) do
      if name ~= '_G' and package.loaded[name] then
         modules[#modules + 1] = name
      elseif not builtin[name] then
         variables[name] = value
      end
   end
   table.sort(modules)
   io.write('\nGlobal Libs:\n', describe(modules), '\n\nGlobal Vars:\n', describe(variables), '\n\n')
end

local truths = {['true'] = true, ['false'] = false}
local readers = {number = tonumber, boolean = function(text) return truths[text:lower()] end}

--- Returns a copy of defaults in which environment variables replace the fields of their names, keeping their types.
function xlua.envparams(defaults)
   local params = {}
   for name, value in pairs(defaults) do
      local text, kind = os.getenv(name), type(value)
      if text then value = (readers[kind] or tostring)(text) end
      if value == nil then
         error(('xlua.envparams: the environment variable %s is %q, which is not a %s'):format(name, text, kind), 2)
      end
      params[name] = value
   end
   return params
end
