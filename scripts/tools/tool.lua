-- What the built-in tools share: their command lines, their failures, and telling files apart.
local lfs, reading, text = require 'lfs', require 'reading', require 'text'
local tool = {output = io.stdout}

local KINDS = {
   arrays = {noun = 'tensors', 'npy', 'npz', 'safetensors'},
   hdf5 = {noun = 'an HDF5 file', 'h5', 'hdf5', 'hdf', 'he5'},

   graph = {noun = 'an ncnn model', 'param', 'param.bin'},
   onnx = {noun = 'an ONNX model', 'onnx'},

   objects = {noun = 'Torch7 objects', 't7', 'th', 't7b', 'net'},
   records = {
      noun = 'a dataset',
      'parquet', 'parq', 'pq', 'arrow', 'arrows', 'feather', 'ipc', 'jsonl', 'ndjson', 'json', 'csv', 'tsv',
   },
}

--- Returns what a file's name says that it holds, as a key of KINDS, and its extension.
function tool.kindOf(path)
   local name = path:lower():gsub('%.gz$', '')
   for kind, extensions in pairs(KINDS) do
      for _, extension in ipairs(extensions) do
         if name:sub(-#extension - 1) == '.' .. extension then return kind, extension end
      end
   end
end

--- Returns what messages call a kind of file.
function tool.noun(kind)
   return KINDS[kind].noun
end

--- Is kindOf for a file to be read. Torch7's files go by any name, so they are the default.
function tool.kindOfInput(path)
   if path == '-' or paths.dirp(path) then return 'records' end
   local kind = tool.kindOf(path)
   if kind then return kind end
   if path:find('[*?[]') and not paths.filep(path) then return 'records' end
   local file = assert(io.open(path, 'rb'))
   local start = file:read(10) or ''
   file:close()
   if start:find('^\137HDF') then return 'hdf5' end
   return (start:find('7767517', 1, true) or start:find('^\221\133\118%z')) and 'graph' or 'objects'
end

--- Tells whether two names are of one file, as they can be through links and letter case.
function tool.sameFile(a, b)
   local x, y = lfs.attributes(a), lfs.attributes(b)
   if x and y and x.ino ~= 0 then return x.dev == y.dev and x.ino == y.ino end
   return paths.concat(a):lower() == paths.concat(b):lower() and y ~= nil
end

--- Loads a file of objects or arrays without running anything in it.
function tool.loadSafely(path)
   return torch.load(path, {safe = true, inert = true})
end

--- Loads a file of arrays, and adds to the list notes what had to change. A .safetensors file also gives its metadata.
function tool.loadArrays(path, notes)
   local loaders = {npy = torch.loadNpy, npz = torch.loadNpz, safetensors = torch.loadSafetensors}
   return loaders[select(2, tool.kindOf(path))](path, notes)
end

--- Prints a line in which no text from a file can command the terminal.
function tool.say(format, ...)
   tool.output:write(text.printable(format:format(...)), '\n')
end

local MOST_NOTES = 50

--- Prints a list of sentences on what was passed over or changed.
function tool.tell(notes)
   for i = 1, math.min(#notes, MOST_NOTES) do tool.say('Note: %s.', reading.respell(notes[i])) end
   if #notes > MOST_NOTES then tool.say('... and %s.', text.count(#notes - MOST_NOTES, 'more note')) end
end

local function quit(status, message)
   for line in message:gmatch('[^\n]+') do io.stderr:write(text.printable(line), '\n') end
   os.exit(status)
end

--- Fails if an option was given that is not in the list allowed. task completes "does not apply to".
function tool.allowOnly(options, allowed, task)
   local set = {}
   for _, name in ipairs(allowed) do set[name] = true end
   for name in pairs(options) do assert(set[name], ('--%s does not apply to %s'):format(name, task)) end
end

local TRUTHS = {['true'] = true, yes = true, ['false'] = false, no = false}

-- Splits a command line into options and files. It returns nothing if the line asks for help.
local function parse(words, forms, misuse)
   local options, files, onlyFiles, i = {}, {}, false, 1
   while words[i] do
      local word = words[i]
      local name, value = word:match('^%-%-([^=]+)=(.*)$')
      name = name or word:match('^%-%-(.+)$')
      if onlyFiles or not word:find('^%-.') then files[#files + 1] = word
      elseif word == '--' then onlyFiles = true
      elseif word == '-h' or word == '--help' then return
      elseif not forms[name] then misuse('unknown option ' .. word)
      elseif forms[name] == 'truth' then
         if not value and TRUTHS[words[i + 1]] ~= nil then i, value = i + 1, words[i + 1] end
         options[name] = TRUTHS[value or 'true']
         if options[name] == nil then misuse(('--%s takes true or false'):format(name)) end
      elseif forms[name] == 'flag' then options[name] = not value or misuse(('--%s takes no value'):format(name))
      else
         if not value then i, value = i + 1, words[i + 1] or misuse(('--%s needs a value'):format(name)) end
         if forms[name] == 'list' then
            options[name] = options[name] or {}
            table.insert(options[name], value)
         else
            options[name] = options[name] and misuse(('--%s is given twice'):format(name)) or value
         end
      end
      i = i + 1
   end
   return options, files
end

--- Returns a tool's entry point. spec has its name, usage, options and the least and most files that it takes.
-- options maps a name, without its dashes, to 'flag', to 'value', to 'list' for one that may be repeated, or to
-- 'truth' for a flag that may be followed by true or false.
-- main gets a table of the options given, and then the files. It may return an exit status.
function tool.command(spec, main)
   local function misuse(problem)
      quit(2, ('wick %s: %s\n%s'):format(spec.name, problem, spec.usage:match('[^\n]*')))
   end
   return function(...)
      local options, files = parse({...}, spec.options or {}, misuse)
      if not options then return io.write(spec.usage) end
      if #files < spec.least or #files > spec.most then misuse('got ' .. text.count(#files, 'file name')) end
      local ok, outcome = pcall(main, options, table.unpack(files))
      if not ok then
         -- The line of the tool that failed, and the function that it called, are of no use to its user.
         local message = tostring(outcome):gsub('^[%w/._]+%.lua:%d+: ', '')
         message = message:gsub('^hdf5: ', '')
         for _, module in ipairs{'torch', 'param', 'dataset'} do
            message = message:gsub('^' .. module .. '%.[%a:]+: (.*: )', '%1')
         end
         quit(1, ('wick %s: %s'):format(spec.name, reading.respell(message)))
      end
      os.exit(outcome or 0)
   end
end

return tool
