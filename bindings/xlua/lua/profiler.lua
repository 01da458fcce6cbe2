-- Named stopwatches for real and processor time.
--
-- Scripts read the stopwatches, in the fields events (by name) and list (oldest first). Each keeps when it started
-- under the name of a clock, and its latest lap under that name plus "d".
local xlua = ...
local CLOCKS = {real = require('sys').clock, cpu = os.clock}

local Profiler = {}
Profiler.__index = Profiler

--- Returns a set of named stopwatches, which prints nothing if mode is 'off', and each lap if verbose is true.
function xlua.Profiler(mode, verbose)
   return setmetatable({events = {}, list = {}, off = mode == 'off', verbose = verbose or false}, Profiler)
end

local function find(profiler, name)
   return profiler.events[name] or error(('no stopwatch called %s has been started'):format(name), 0)
end

-- Fills in each {field} of a template. A lap that has not been taken shows as -1.
local function spell(template, watch)
   return (template:gsub('{(%a+)}', function(field)
      if field == 'name' then return tostring(watch.name) end
      return ('%f'):format(field == 'rate' and 1 / watch.reald or watch[field] or -1)
   end))
end

local function show(profiler, describe, name)
   return not profiler.off and print(describe(profiler, name))
end

--- Starts or restarts a stopwatch. With 'fps', the report also gives its laps per second.
function Profiler:start(name, unit)
   local watch = self.events[name] or {name = name, fps = false}
   if not self.events[name] then table.insert(self.list, watch) end
   self.events[name], watch.fps = watch, watch.fps or unit == 'fps'
   if self.verbose then io.write(spell('<{name}>', watch)) end
   for clock, now in pairs(CLOCKS) do watch[clock] = now() end
end

for clock, now in pairs(CLOCKS) do
   --- Records and returns the seconds on this clock since the start, shared among a number of repeats.
   Profiler[clock] = function(self, name, repeats)
      local watch = find(self, name)
      watch[clock .. 'd'] = (now() - watch[clock]) / (repeats or 1)
      return watch[clock .. 'd']
   end
end

--- Records and returns both the real and the processor seconds.
function Profiler:lap(name, repeats)
   local watch = find(self, name)
   for clock in pairs(CLOCKS) do self[clock](self, name, repeats) end
   -- The line goes over the name that start wrote.
   if self.verbose and io.write('\r') then self:print(name) end
   return watch.reald, watch.cpud
end

--- Returns a line about the latest lap of one stopwatch.
function Profiler:format(name) return spell('$ real | cpu: {reald} | {cpud} <{name}>', find(self, name)) end

--- Returns a report on every stopwatch.
function Profiler:formatAll()
   local lines = {'$ profiler report:'}
   for _, watch in ipairs(self.list) do
      local rate = watch.fps and watch.reald and ' = {rate} fps' or ''
      table.insert(lines, spell('$ real {reald} | cpu {cpud} <{name}>' .. rate, watch))
   end
   return table.concat(lines, '\n')
end

--- Prints what format returns.
function Profiler:print(name) show(self, self.format, name) end

--- Prints what formatAll returns.
function Profiler:printAll() show(self, self.formatAll) end
