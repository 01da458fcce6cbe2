-- torch.TestSuite: a table of tests that notices when one would replace another.
--
-- The tests lie in the field __tests, and not in the suite itself, so that every assignment is seen.

-- Returns what is wrong with adding a test, if anything. Scripts match the first sentence, which is Torch7's.
local function objection(tests, name, test)
   return tests[name] and ('Test %s is already defined.'):format(tostring(name))
      or type(test) ~= 'function' and ('the test %s must be a function, not a %s'):format(tostring(name), type(test))
end

--- Returns an empty table for tests, which refuses a name that is already taken.
function torch.TestSuite()
   local tests = {}
   return setmetatable({__isTestSuite = true, __tests = tests}, {__index = tests, __newindex = function(_, name, test)
      local problem = objection(tests, name, test)
      if problem then error(problem, 2) end
      tests[name] = test
   end})
end
