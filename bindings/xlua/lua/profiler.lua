-- Named stopwatches for real and processor time.
local xlua = ...
local sys = require 'sys'
local Profiler = {}
Profiler.__index = Profiler

--- Returns a set of named stopwatches, which prints nothing if mode is 'off', and each lap if verbose is true.
function xlua.Profiler(mode, verbose)
   return setmetatable({events = {}, list = {}, off = mode == 'off', verbose = verbose or false}, Profiler)
end

local function started(profiler, name)
   return profiler.events[name] or error(('no stopwatch called %s has been started'):format(name), 0)
end

--- Starts or restarts a stopwatch. With 'fps', the report also gives its laps per second.
function Profiler:start(name, fps)
   local event = self.events[name]
   if not event then
      event = {name = name}
      self.events[name], self.list[#self.list + 1] = event, event
   end
   if self.verbose then io.write('<', name, '>') end
   event.fps = event.fps or fps == 'fps'
   event.cpu, event.real = os.clock(), sys.clock()
end

--- Records and returns the processor seconds since the start, over divider if given.
function Profiler:cpu(name, divider)
   local event = started(self, name)
   event.cpud = (os.clock() - event.cpu) / (divider or 1)
   return event.cpud
end

--- Records and returns the real seconds since the start, over divider if given.
function Profiler:real(name, divider)
   local event = started(self, name)
   event.reald = (sys.clock() - event.real) / (divider or 1)
   return event.reald
end

--- Records and returns both the real and the processor seconds.
function Profiler:lap(name, divider)
   local real, cpu = self:real(name, divider), self:cpu(name, divider)
   if self.verbose then
      io.write('\r')
      self:print(name)
   end
   return real, cpu
end

--- Returns a line about the latest lap of one stopwatch.
function Profiler:format(name)
   local event = started(self, name)
   return ('$ real | cpu: %f | %f <%s>'):format(event.reald or -1, event.cpud or -1, name)
end

--- Returns a report on every stopwatch.
function Profiler:formatAll()
   local lines = {'$ profiler report:'}
   for i, event in ipairs(self.list) do
      local rate = event.fps and event.reald and (' = %f fps'):format(1 / event.reald) or ''
      lines[i + 1] = ('$ real %f | cpu %f <%s>%s'):format(event.reald or -1, event.cpud or -1, event.name, rate)
   end
   return table.concat(lines, '\n')
end

--- Prints what format returns.
function Profiler:print(name)
   if not self.off then print(self:format(name)) end
end

--- Prints what formatAll returns.
function Profiler:printAll()
   if not self.off then print(self:formatAll()) end
end
