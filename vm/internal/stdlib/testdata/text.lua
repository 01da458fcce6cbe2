-- Times one workload, in any Lua: text.lua WORKLOAD MEGABYTES FILE
-- Prints the processor seconds that it took, and a count that all interpreters must agree on.
local name, megabytes, path = ...

local sentence = 'the quick brown fox jumps over 13 lazy dogs, twice\n'
local lines = math.floor(megabytes * 1e6 / #sentence)

-- No two lines are alike, since an interpreter that interns strings would make only one.
local function line(i) return ('%08d'):format(i) .. sentence:sub(9) end

local function list()
   local all = {}
   for i = 1, lines do all[i] = line(i) end
   return all
end

local function text() return table.concat(list()) end

local function write(all)
   local file = assert(io.open(path, 'wb'))
   for i = 1, #all do file:write(all[i]) end
   local size = file:seek()
   file:close()
   return size
end

local function count(...)
   local n = 0
   for _ in ... do n = n + 1 end
   return n
end

local workloads = {
   ['gsub'] = {text, function(s) return #s:gsub('%s+', '_') end},
   ['gsub-captures'] = {text, function(s) return #s:gsub('(%a+) (%a+)', '%2 %1') end},
   ['gsub-function'] = {text, function(s) return #s:gsub('%a+', function(word) return #word > 4 and 'long' end) end},
   ['gmatch'] = {text, function(s) return count(s:gmatch('%S+')) end},
   ['lines'] = {function() return write(list()) end, function() return count(io.lines(path)) end},
   ['concat'] = {list, function(all) return #table.concat(all, ' ') end},
   ['write'] = {list, write},
   ['write-numbers'] = {function() end, function()
      local file = assert(io.open(path, 'wb'))
      for i = 1, lines * 2 do file:write(i, ' ', i / 7, '\n') end
      return file:seek(), file:close()
   end},
}

local prepare, run = workloads[name][1], workloads[name][2]
local input = prepare()
collectgarbage()
local started = os.clock()
local result = run(input)
io.write(os.clock() - started, ' ', result, '\n')
