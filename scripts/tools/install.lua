-- wick install. The Go package rocks does the work, and this says what came of it.
local cjson, installer, text, tool = require 'cjson', require 'wick.installer', require 'text', require 'tool'

local USAGE = [[
Usage: wick install NAME|FOLDER|GIT-URL... | --list | --remove NAME...

Copies the Lua files of rocks into ~/.wick/lua, where require finds them. It
runs no build command, and an install that fails changes nothing.

  NAME      a known rock, at a commit that works, with those that it needs
  FOLDER    one with a rockspec or Torch7's CMakeLists.txt; needs no network.
            Write ./rnn for a folder that has the name of a known rock
  GIT-URL   the same from a repository; it may end in #branch, #tag or #commit

  --list     show what is installed, and the names that are known
  --remove   delete the named rocks
]]

local function ask(action, ...)
   local ok, answer = pcall(installer[action], ...)
   if not ok then error((tostring(answer):gsub('^.-wick%.installer%.%a+: ', '')), 0) end
   return cjson.decode(answer)
end

local function listOf(value) return type(value) == 'table' and value or {} end

local function title(rock) return rock.version and rock.name .. ' ' .. rock.version or rock.name end

local function setOf(list)
   local set = {}
   for _, item in ipairs(list) do set[item] = true end
   return set
end

local function list()
   local store, present, others = ask('list'), {}, {}
   if #listOf(store.Installed) == 0 then tool.say('Nothing is installed in %s.', store.Folder) end
   for _, rock in ipairs(listOf(store.Installed)) do
      present[rock.name] = true
      tool.say('%-24s %s%s', title(rock), rock.source, rock.commit and '#' .. rock.commit:sub(1, 10) or '')
   end
   for _, name in ipairs(store.Known) do others[#others + 1] = not present[name] and name or nil end
   if #others > 0 then tool.say('Known, and not installed: %s', table.concat(others, ' ')) end
end

local function install(...)
   local outcome = ask('install', ...)
   for _, name in ipairs(listOf(outcome.BuiltIn)) do tool.say('%s is built in.', name) end
   for _, rock in ipairs(listOf(outcome.Installed)) do
      tool.say('Installed %s: %s.', title(rock), text.count(#rock.files, 'file'))
      for _, part in ipairs(listOf(rock.leftOut)) do
         tool.say('  Left out %s, which is C%s.', part, package.preload[part] and '; wick has its own' or '')
      end
   end
   local known = setOf(ask('list').Known)
   for _, name in ipairs(listOf(outcome.Missing)) do
      tool.say('%s is needed too, and is not installed: wick install %s', name,
         known[name] and name or 'FOLDER or GIT-URL')
   end
end

local spec = {name = 'install', usage = USAGE, options = {list = 'flag', remove = 'flag'}, least = 0, most = math.huge}

return tool.command(spec, function(options, ...)
   local count = select('#', ...)
   if (count == 0) ~= (options.list == true) or options.list and options.remove then
      io.stderr:write(USAGE)
      return 2
   elseif options.list then
      list()
   elseif options.remove then
      for _, name in ipairs(ask('remove', ...)) do tool.say('Removed %s.', name) end
   else
      install(...)
   end
end)
