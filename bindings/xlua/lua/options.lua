-- A command-line parser in the manner of Python's optparse.
local xlua = ...
local Parser = {}
Parser.__index = Parser

local switches = {store_true = true, store_false = false}

local function commandLine() return rawget(_G, 'arg') or {} end

--- Returns a parser of the command line. In usage, %prog stands for the script.
function xlua.OptionParser(usage)
   local parser = setmetatable({usage = usage or '%prog [options]', option_descriptions = {}, option_of = {}}, Parser)
   parser:option{'-h', '--help', action = 'store_true', dest = 'help', help = 'show this help message and exit'}
   return parser
end

--- Declares {flag..., dest=, action=, default=, req=, metavar=, help=}.
--- The action is 'store', 'store_true' or 'store_false'.
function Parser:option(option)
   option.dest = option.dest or option[#option]:match('^%-*(.*)')
   table.insert(self.option_descriptions, option)
   for _, flag in ipairs(option) do self.option_of[flag] = option end
end

--- Prints a message and the help, and exits with status 1.
function Parser:fail(message)
   io.stderr:write(message, '\n')
   self:help()
   os.exit(1)
end

--- Reads the command line into options, or a new table. Returns that, and the arguments that are not options.
function Parser:parse(options)
   options = options or {}
   options.__main__ = rawget(_G, 'arg') ~= nil
   self.options = options
   for _, option in ipairs(self.option_descriptions) do
      if options[option.dest] == nil then options[option.dest] = option.default end
   end

   local words, others, i = commandLine(), {}, 1
   while words[i] do
      local flag, value = words[i]:match('^(%-%-[^=]+)=(.*)')
      flag = flag or words[i]
      local option = self.option_of[flag]
      if not option then
         if flag:sub(1, 1) == '-' then self:fail('invalid option ' .. flag) end
         others[#others + 1] = flag
      elseif switches[option.action] ~= nil then
         options[option.dest] = switches[option.action]
      else
         if not value then i = i + 1 end
         options[option.dest] = value or words[i] or option.default or self:fail('option requires an argument ' .. flag)
      end
      i = i + 1
   end

   if options.help then
      self:help()
      os.exit(0)
   end
   for _, option in ipairs(self.option_descriptions) do
      if options.__main__ and option.req and not options[option.dest] then
         self:fail(('option %s requires an argument'):format(option[#option]))
      end
   end
   return options, others
end

--- Returns the flags of an option as the help shows them.
function Parser:flags(option)
   local shown = {}
   for i, flag in ipairs(option) do
      local operand = (#flag == 2 and ' ' or '=') .. (option.metavar or option.dest:upper())
      shown[i] = switches[option.action] == nil and flag .. operand or flag
   end
   return table.concat(shown, ', ')
end

--- Prints the usage and the options.
function Parser:help()
   local words, width = commandLine(), 0
   local program = (words[-1] and words[-1] .. ' ' or '') .. (words[0] or 'THISPROG')
   io.stdout:write('Usage: ', self.usage:gsub('%%prog', function() return program end), '\n\nOptions:\n')
   for _, option in ipairs(self.option_descriptions) do width = math.max(width, #self:flags(option)) end
   for _, option in ipairs(self.option_descriptions) do
      local flags = self:flags(option)
      local note = option.req and ' [REQUIRED]' or option.default and (' [default = %s]'):format(option.default) or ''
      io.stdout:write('  ', flags, (' '):rep(width - #flags + 2), option.help or '', note, '\n')
   end
end

local function asFileName(parser, flags)
   local wanted, parts = {}, {}
   for _, flag in ipairs(flags or {}) do wanted[flag] = true end
   for _, option in ipairs(parser.option_descriptions) do
      local value = parser.options[option.dest]
      if value and (wanted[option[1]] or not next(wanted)) then
         parts[#parts + 1] = ('%s=%s'):format(option[1], value)
      end
   end
   return (table.concat(parts, ','):gsub('[/ ]', {['/'] = '|', [' '] = '_'}))
end

--- Returns the parsed options as a report or, if compact is true, as a file name made of the given flags or of all.
function Parser:tostring(compact, flags)
   if compact then return asFileName(self, flags) end
   local lines = {}
   for name, value in pairs(self.options) do lines[#lines + 1] = (' + %s = %s\n'):format(name, value) end
   table.sort(lines)
   local script = (commandLine()[0] or 'interpreted'):gsub('%.lua$', '')
   return ('<%s> configuration:\n'):format(script) .. table.concat(lines)
end

--- Prints what tostring returns.
function Parser:summarize(compact)
   io.write(self:tostring(compact))
end
