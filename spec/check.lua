-- Assertions for the specs.
--
--    local check = require 'check'
--    check.case('a view shares its storage', function()
--       check.equal(torch.range(1, 4):view(2, 2), {{1, 2}, {3, 4}})
--       check.fails(function() return torch.ones(2)[3] end, 'out of range')
--    end)
local harness = require 'harness'
local check = {}

local Skip = {}

--- Runs one named case, which must assert something. A failure does not stop later cases.
function check.case(name, body)
   local ok, problem = xpcall(body, function(e)
      return getmetatable(e) == Skip and e or debug.traceback(tostring(e), 2)
   end)
   if ok then
      harness.report(name, 'passed')
   elseif getmetatable(problem) == Skip then
      harness.report(name, 'skipped', problem.reason)
   else
      harness.report(name, 'failed', problem)
   end
end

--- Ends the current case as skipped.
function check.skip(reason)
   error(setmetatable({reason = reason}, Skip))
end

--- Returns the path of a file in a folder that is removed after the spec.
function check.temp(name)
   return harness.folder .. '/' .. name
end

--- Returns the bytes of a file.
function check.contents(path)
   local file = assert(io.open(path, 'rb'))
   local text = file:read('*a')
   file:close()
   return text
end

local function plain(value)
   if torch.isTensor(value) or torch.isStorage(value) then return value:totable() end
   return value
end

local function show(value)
   if type(value) == 'string' then return ('%q'):format(value) end
   if type(value) == 'number' then return ('%.17g'):format(value) end
   return tostring(value)
end

-- Returns where and how two values first differ, or nothing. NaN equals NaN here.
local function difference(got, want, tolerance, place)
   got, want = plain(got), plain(want)
   if got == want or got ~= got and want ~= want then return end
   if type(got) == 'number' and type(want) == 'number' and math.abs(got - want) <= tolerance then return end
   if type(got) ~= 'table' or type(want) ~= 'table' then
      return ('%s is %s, want %s'):format(place, show(got), show(want))
   end
   for _, side in ipairs{want, got} do
      for key in pairs(side) do
         local found = difference(got[key], want[key], tolerance, ('%s[%s]'):format(place, show(key)))
         if found then return found end
      end
   end
end

--- Asserts that two values are equal, looking inside tables, tensors and storages.
function check.equal(got, want, label)
   local found = difference(got, want, 0, label or 'the value')
   if found then error(found, 2) end
end

--- Is check.equal, with numbers allowed to differ by a tolerance of 1e-6 or as given.
function check.near(got, want, tolerance, label)
   local found = difference(got, want, tolerance or 1e-6, label or 'the value')
   if found then error(found, 2) end
end

--- Asserts that a string contains each of the others, as plain text.
function check.contains(text, ...)
   for _, part in ipairs{...} do
      if not text:find(part, 1, true) then error(('%s does not contain %s'):format(show(text), show(part)), 2) end
   end
end

--- Asserts that f raises an error with each of the given texts in it, and returns the message.
function check.raises(f, ...)
   local ok, message = pcall(f)
   if ok then error('no error was raised', 2) end
   check.contains(tostring(message), ...)
   return message
end

--- Is check.raises, and the message must also start with a line of f itself.
function check.fails(f, ...)
   local message = check.raises(f, ...)
   local source = debug.getinfo(f, 'S')
   local file, line = tostring(message):match('^(.-):(%d+):')
   line = tonumber(line)
   if file ~= (source.short_src or source.source) or line < source.linedefined or line > source.lastlinedefined then
      error(('%s does not start with the line that failed'):format(show(message)), 2)
   end
   return message
end

return check
