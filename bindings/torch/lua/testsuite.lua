-- torch.TestSuite: a table of tests that notices when one would replace another.

local guard = {}

function guard.__index(suite, name)
   return suite.__tests[name]
end

function guard.__newindex(suite, name, test)
   if suite[name] ~= nil then
      error(('Test %s is already defined.'):format(tostring(name)), 2)
   elseif type(test) == 'table' then
      error('Nested tables of tests are not supported', 2)
   elseif type(test) ~= 'function' then
      error('Only functions are supported as members of a TestSuite', 2)
   end
   suite.__tests[name] = test
end

--- Returns an empty table for tests, which refuses a name that is already taken.
function torch.TestSuite()
   return setmetatable({__isTestSuite = true, __tests = {}}, guard)
end
