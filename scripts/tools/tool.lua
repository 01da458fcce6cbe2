-- What the built-in tools share: their command lines, their failures, and telling files apart.
local text = require 'text'
local tool = {}

local KINDS = {
   graph = {'param', 'param.bin'},
   arrays = {'npy', 'npz', 'safetensors'},
   records = {'parquet', 'parq', 'pq', 'arrow', 'arrows', 'feather', 'ipc', 'jsonl', 'ndjson', 'json', 'csv', 'tsv'},
   objects = {'t7', 'th', 't7b', 'net'},
}

--- Returns what a file's name says that it holds, 'graph', 'arrays', 'records' or 'objects', and its extension.
function tool.kindOf(path)
   local name = path:lower():gsub('%.gz$', '')
   for kind, extensions in pairs(KINDS) do
      for _, extension in ipairs(extensions) do
         if name:sub(-#extension - 1) == '.' .. extension then return kind, extension end
      end
   end
end

--- Is kindOf for a file to be read. Torch7's files go by any name, so they are the default.
function tool.kindOfInput(path)
   if paths.dirp(path) then return 'records' end
   local kind = tool.kindOf(path)
   if kind then return kind end
   local file = assert(io.open(path, 'rb'))
   local start = file:read(10) or ''
   file:close()
   return (start:find('7767517', 1, true) or start:find('^\221\133\118%z')) and 'graph' or 'objects'
end

--- Loads a file of objects or arrays without running anything in it.
function tool.loadSafely(path)
   return torch.load(path, {safe = true, inert = true})
end

--- Prints a line in which no text from a file can command the terminal.
function tool.say(format, ...)
   io.write(text.printable(format:format(...)), '\n')
end

local function quit(status, message)
   for line in message:gmatch('[^\n]+') do io.stderr:write(text.printable(line), '\n') end
   os.exit(status)
end

--- Returns a tool's entry point. spec has its name, usage, flags and the least and most files that it takes.
-- main gets the set of flags and then the files, and may return an exit status.
function tool.command(spec, main)
   local function misuse(problem)
      quit(2, ('wick %s: %s\n%s'):format(spec.name, problem, spec.usage:match('[^\n]*')))
   end
   return function(...)
      local flags, files, onlyFiles = {}, {}, false
      for _, word in ipairs{...} do
         if onlyFiles or not word:find('^%-') then files[#files + 1] = word
         elseif word == '--' then onlyFiles = true
         elseif word == '-h' or word == '--help' then return io.write(spec.usage)
         elseif spec.flags[word] then flags[word] = true
         else misuse('unknown option ' .. word) end
      end
      if #files < spec.least or #files > spec.most then misuse('got ' .. text.count(#files, 'file name')) end
      local ok, outcome = pcall(main, flags, table.unpack(files))
      if not ok then
         -- The line of the tool that failed, and the function that it called, are of no use to its user.
         local message = tostring(outcome):gsub('^[%w/._]+%.lua:%d+: ', '')
         for _, module in ipairs{'torch', 'param', 'dataset'} do
            message = message:gsub('^' .. module .. '%.[%a:]+: (.*: )', '%1')
         end
         quit(1, ('wick %s: %s'):format(spec.name, message))
      end
      os.exit(outcome or 0)
   end
end

return tool
