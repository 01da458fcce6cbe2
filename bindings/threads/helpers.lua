-- What the module threads cannot write in Go.
local xpcall, traceback = xpcall, debug.traceback
local helpers = {}

-- Only a Lua closure can travel to another thread, where it takes its own copy of f and the same mutex.
function helpers.guarded(f, mutex)
   return function(...) return mutex:withlock(f, ...) end
end

-- Only a protected call made from Lua lets f yield.
function helpers.attempt(f, ...)
   local ok, problem = xpcall(f, traceback, ...)
   return ok, problem
end

return helpers
