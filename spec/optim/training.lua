local check = require 'check'

check.case('scripts/spirals.lua reaches its stated accuracy', function()
   local last
   local script = assert(loadfile('../scripts/spirals.lua'))
   setfenv(script, setmetatable({arg = {}, print = function(line) last = line end}, {__index = _G}))()
   check.near(tonumber(last:match('^accuracy: (.*)%%$')), 100, 2, 'the accuracy')
end)
