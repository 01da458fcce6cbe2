-- torch.CmdLine: declares a script's options, parses them, and names and logs an experiment after them.
--
-- Scripts read and extend the fields options (by key), arguments (in order) and helplines (both, and text, in
-- order), so these keep the shapes that Torch7 gave them.

local CmdLine = torch.class('torch.CmdLine')

local HELP_KEYS = {['-h'] = true, ['-help'] = true, ['--help'] = true}

-- The field of the parsed table that holds the value for a key such as '-rate'.
local function fieldOf(key)
   return (key:gsub('^%-+', ''))
end

local function placeholder(argument)
   return '<' .. fieldOf(argument.key) .. '>'
end

--- Makes an empty command line; the separators, ',' and '=' unless given, are those that string uses.
function CmdLine:__init(argseparator, keyseparator)
   self.options, self.arguments, self.helplines = {}, {}, {}
   self.argseparator, self.keyseparator = argseparator or ',', keyseparator or '='
   self.silentio = false
end

--- Adds a line of text to the help.
function CmdLine:text(line)
   if line and type(line) ~= 'string' then error('text must be a string, not a ' .. type(line), 2) end
   table.insert(self.helplines, line or '')
end

--- Declares an option of its default's type; a boolean takes no value, and flips the default.
function CmdLine:option(key, default, help, kind)
   if default == nil then error(('option %s has no default value'):format(key), 2) end
   if kind and kind ~= type(default) then error(('option %s has wrong default type value'):format(key), 2) end
   local option = {key = key, default = default, help = help, type = type(default)}
   self.options[key] = option
   table.insert(self.helplines, option)
end

--- Declares the next positional argument, which is required.
function CmdLine:argument(key, help, kind)
   local argument = {key = key, help = help, type = kind}
   table.insert(self.arguments, argument)
   table.insert(self.helplines, argument)
end

--- Returns a table of every option's default.
function CmdLine:default()
   local values = {}
   for key, option in pairs(self.options) do values[fieldOf(key)] = option.default end
   return values
end

--- Prints how to call the script, whose name is words[0].
function CmdLine:help(words)
   local usage = {'Usage:', words and words[0]}
   table.insert(usage, '[options]')
   for _, argument in ipairs(self.arguments) do table.insert(usage, placeholder(argument)) end
   io.write(table.concat(usage, ' '), '\n')

   local labels, width = {}, 0
   for i, entry in ipairs(self.helplines) do
      if type(entry) == 'table' then
         labels[i] = entry.default == nil and placeholder(entry) or entry.key
         width = math.max(width, #labels[i])
      end
   end
   for i, entry in ipairs(self.helplines) do
      if labels[i] then
         local columns = {labels[i] .. (' '):rep(width - #labels[i]), entry.help}
         if entry.default ~= nil then table.insert(columns, '[' .. tostring(entry.default) .. ']') end
         io.write('  ', table.concat(columns, ' '), '\n')
      else
         io.write(entry, '\n')
      end
   end
end

--- Prints a complaint and the help, and exits with status 1.
function CmdLine:error(complaint)
   print('')
   io.stderr:write(complaint)
   print('')
   self:help()
   os.exit(1)
end

-- Returns a word as a value of the declared type, or nil.
local function convert(word, kind)
   if kind == 'number' then return tonumber(word) end
   if kind == nil or kind == 'string' or kind == type(word) then return word end
end

-- Stores what the words say in values, and returns a complaint if they make no sense.
local function read(cmd, words, values)
   local awaiting, positionals = nil, 0
   for _, word in ipairs(words) do
      local option = cmd.options[word]
      if awaiting then
         local value = convert(word, awaiting.type)
         if value == nil then
            return ('invalid type for option %s (should be %s)'):format(awaiting.key, awaiting.type)
         end
         values[fieldOf(awaiting.key)], awaiting = value, nil
      elseif HELP_KEYS[word] then
         cmd:help(words)
         os.exit(0)
      elseif option and option.type == 'boolean' then
         values[fieldOf(word)] = not option.default
      elseif option then
         awaiting = option
      else
         positionals = positionals + 1
         local argument = cmd.arguments[positionals]
         if not argument then return 'invalid argument: ' .. tostring(word) end
         local value = convert(word, argument.type)
         if value == nil then
            return ('invalid argument type for argument %s (should be %s)'):format(argument.key, argument.type)
         end
         values[fieldOf(argument.key)] = value
      end
   end
   if awaiting then return 'missing argument for option ' .. awaiting.key end
   if positionals < #cmd.arguments then return 'not enough arguments' end
end

--- Returns the values that a list of words, usually arg, gives; exits with the help on -help or a mistake.
function CmdLine:parse(words)
   local values = self:default()
   local complaint = read(self, words or arg or {}, values)
   if complaint then self:error(complaint) end
   return values
end

local function sortedKeys(values)
   local keys = {}
   for key in pairs(values) do table.insert(keys, key) end
   table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
   return keys
end

--- Returns a name made of prefix, the arguments and the changed options; ignore[k] drops (true) or forces (false) one.
function CmdLine:string(prefix, values, ignore)
   ignore = ignore or {}
   local function setting(field)
      local value = values[field]
      if type(value) == 'boolean' then value = value and 't' or 'f' end
      return field .. self.keyseparator .. tostring(value)
   end

   local parts, positional = {prefix or ''}, {}
   for _, argument in ipairs(self.arguments) do
      local field = fieldOf(argument.key)
      positional[field] = true
      if values[field] ~= nil and not ignore[field] then table.insert(parts, setting(field)) end
   end

   local changed = {}
   for _, field in ipairs(sortedKeys(values)) do
      local option = self.options['-' .. field] or self.options['--' .. field]
      if ignore[field] then
         print('-- ignore option ' .. field)
      elseif option and (values[field] ~= option.default or ignore[field] == false) then
         table.insert(changed, setting(field))
         print(field, changed[#changed]:sub(#field + #self.keyseparator + 1), option.default)
      elseif not option and not positional[field] then
         print(('WARNING: %s is neither an option nor an argument, so the name leaves it out'):format(field))
      end
   end
   table.sort(changed)
   -- After arguments Torch7 writes a separator even if no option follows, and folders on disk bear those names.
   if #changed > 0 or #parts > 1 then table.insert(parts, table.concat(changed, self.argseparator)) end
   return table.concat(parts, self.argseparator)
end

--- Keeps what is printed after log off the screen.
function CmdLine:silent()
   self.silentio = true
end

--- Starts each line of the log with the time, in an os.date format, and an optional name.
function CmdLine:addTime(name, format)
   if format and type(format) ~= 'string' then error('format must be a string, not a ' .. type(format), 2) end
   self.dateformat = (format or '%Y-%m-%d %H:%M:%S') .. (name and '[' .. name .. ']: ' or '')
end

-- The print that the first log replaced, so that a second log takes over from the first.
local screenPrint

--- Makes print write to a file or path as well, and starts that log with the given values.
function CmdLine:log(file, values)
   local name = type(file) == 'string' and file or 'the log'
   if io.type(file) ~= 'file' then
      local opened, problem = io.open(file, 'w')
      file = opened or error(problem, 2)
   end
   screenPrint = screenPrint or print
   rawset(_G, 'print', function(...)
      if not self.silentio then screenPrint(...) end
      local words = {self.dateformat and os.date(self.dateformat) .. ' ' or ''}
      for i = 1, select('#', ...) do words[i + 1] = tostring((select(i, ...))) .. ' ' end
      local written, problem = file:write(table.concat(words), '\n')
      if written then written, problem = file:flush() end
      if not written then error(('torch.CmdLine: cannot write %s: %s'):format(name, problem), 2) end
   end)

   print(('[program started on %s]'):format(os.date()))
   print('[command line arguments]')
   for _, field in ipairs(sortedKeys(values or {})) do print(field, values[field]) end
   print('[----------------------]')
end
