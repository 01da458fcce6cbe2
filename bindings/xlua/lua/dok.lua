-- The part of dok that libraries call: named arguments and their usage text.
local dok = ...
local xlua = require 'xlua'

dok.usage, dok.error = xlua.usage, xlua.error

--- Is xlua.unpack, but a call with no arguments takes the defaults.
function dok.unpack(args, name, description, ...)
   local given = args
   if #args == 0 then
      local named = {}
      for i, parameter in ipairs{...} do named[parameter.arg] = args[i] end
      given = {named}
   end
   return xlua.unpack(given, name, description, ...)
end
