-- A command-line parser in the manner of Python's optparse, whose help and complaints it words alike.
--
-- Scripts read the fields option_descriptions (as declared), option_of (by flag) and options (the parsed values).
local xlua = ...

local Parser = {}
Parser.__index = Parser

-- What a flag stores, for the actions that take no operand.
local SWITCHES = {store_true = true, store_false = false}

local function commandLine() return rawget(_G, 'arg') or {} end

-- Lists what pick returns for each item, unless that is false.
local function collect(items, pick)
   local picked = {}
   for _, item in ipairs(items) do picked[#picked + 1] = pick(item) or nil end
   return picked
end

local function leave(parser, status, complaint)
   if complaint then io.stderr:write(complaint, '\n') end
   parser:help()
   os.exit(status)
end

--- Returns a parser of the command line. In usage, %prog stands for the script.
function xlua.OptionParser(usage)
   local help = {'-h', '--help', dest = 'help', action = 'store_true', help = 'show this help message and exit'}
   return setmetatable({
      usage = usage or '%prog [options]', option_descriptions = {help}, option_of = {['-h'] = help, ['--help'] = help},
   }, Parser)
end

--- Declares {flag..., dest=, action=, default=, req=, metavar=, help=}.
--- The action is 'store', 'store_true' or 'store_false'.
function Parser:option(option)
   option.dest = option.dest or option[#option]:match('^%-*(.*)')
   table.insert(self.option_descriptions, option)
   for _, flag in ipairs(option) do self.option_of[flag] = option end
end

--- Prints a message and the help, and exits with status 1.
function Parser:fail(message) leave(self, 1, message) end

-- Stores the options among words in values, and returns the other words.
local function read(parser, words, values)
   local others, waiting = {}, nil
   for _, word in ipairs(words) do
      local long, attached = word:match('^(%-%-[^=]+)=(.*)')
      local flag = long or word
      local option = parser.option_of[flag]
      if waiting then
         values[parser.option_of[waiting].dest], waiting = word, nil
      elseif option and SWITCHES[option.action] ~= nil then
         values[option.dest] = SWITCHES[option.action]
      elseif option and attached then
         values[option.dest] = attached
      elseif option then
         waiting = flag
      elseif flag:find('^%-') then
         parser:fail('invalid option ' .. flag)
      else
         table.insert(others, word)
      end
   end
   -- At the end of the line, a default may stand for the operand.
   local last = parser.option_of[waiting]
   if last then values[last.dest] = last.default or parser:fail('option requires an argument ' .. waiting) end
   return others
end

--- Reads the command line into values, or a new table. Returns that, and the arguments that are not options.
function Parser:parse(values)
   values = values or {}
   self.options, values.__main__ = values, rawget(_G, 'arg') ~= nil
   local others = read(self, commandLine(), values)
   local missing = collect(self.option_descriptions, function(option)
      if values[option.dest] == nil then values[option.dest] = option.default end
      return values.__main__ and option.req and not values[option.dest] and option[#option]
   end)
   if values.help then leave(self, 0) end
   if missing[1] then self:fail(('option %s requires an argument'):format(missing[1])) end
   return values, others
end

--- Returns the flags of an option as the help shows them.
function Parser.flags(_, option)
   if SWITCHES[option.action] ~= nil then return table.concat(option, ', ') end
   return table.concat(collect(option, function(flag)
      return (#flag == 2 and '%s %s' or '%s=%s'):format(flag, option.metavar or option.dest:upper())
   end), ', ')
end

--- Prints the usage and the options.
function Parser:help()
   local words, width = commandLine(), 0
   local rows = collect(self.option_descriptions, function(option)
      local note = option.req and ' [REQUIRED]' or option.default and (' [default = %s]'):format(option.default) or ''
      local row = {flags = self:flags(option), text = (option.help or '') .. note}
      width = math.max(width, #row.flags)
      return row
   end)
   local program = (words[-1] and words[-1] .. ' ' or '') .. (words[0] or 'THISPROG')
   io.stdout:write(('Usage: %s\n\nOptions:\n%s'):format(
      self.usage:gsub('%%prog', function() return program end),
      table.concat(collect(rows, function(row)
         return ('  %s%s  %s\n'):format(row.flags, (' '):rep(width - #row.flags), row.text)
      end))))
end

local function asFileName(parser, flags)
   local wanted = {}
   for _, flag in ipairs(flags or {}) do wanted[flag] = true end
   local settings = collect(parser.option_descriptions, function(option)
      local value = parser.options[option.dest]
      return value and (wanted[option[1]] or not next(wanted)) and ('%s=%s'):format(option[1], value)
   end)
   return (table.concat(settings, ','):gsub('[/ ]', {['/'] = '|', [' '] = '_'}))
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
