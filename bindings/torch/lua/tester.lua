-- torch.Tester: assertions, and a runner that reports on them.
--
-- Every assertion ends in _success or _failure. Test suites in the wild replace those two, _assert_sub and _run, call
-- _getTests, and read the fields tests, errors, countasserts, assertionPass, assertionFail and testError, so these
-- keep the names that Torch7 gave them. The phrases that such suites match in messages are Torch7's too.

local difference = ...

local Tester = torch.class('torch.Tester')

local WIDTH = 80
local OWN_SOURCE = debug.getinfo(1, 'S').source

local function newTally(name)
   return {name = name, passed = 0, failed = 0, warnings = 0}
end

--- Makes a tester with no tests.
function Tester:__init()
   self.tests, self.disabledTests, self._fixtures = {}, {}, {}
   self.errors, self.warnings = {}, {}
   self._outside = newTally() -- for what happens while no test is running
   self._tally = self._outside
   self._assertTensorEqIgnoresDims = true
end

--- Says whether to stop after the first test that fails.
function Tester:setEarlyAbort(on) self.earlyAbort = on end

--- Says whether errors and failures propagate at once, as a debugger would want.
function Tester:setRethrowErrors(on) self.rethrow = on end

--- Says whether to leave the details of failures out of the report.
function Tester:setSummaryOnly(on) self.summaryOnly = on end

-- Recording

-- Returns the nearest position on the stack that is in the user's code, and its level as the caller counts.
local function userPosition()
   for level = 2, 20 do
      local frame = debug.getinfo(level, 'Sl')
      if not frame then break end
      if frame.source ~= OWN_SOURCE and frame.currentline > 0 then
         return ('%s:%d'):format(frame.short_src, frame.currentline), level - 1
      end
   end
   return '?', 0
end

local function expect(condition, complaint)
   if not condition then error(complaint, (select(2, userPosition()))) end
end

local function record(tester, list, text)
   local name = tester._tally.name
   table.insert(list, ('%s%s\n\t%s'):format(name and name .. '\n' or '', text, (userPosition())))
end

function Tester:_success()
   self._tally.passed = self._tally.passed + 1
   return true
end

function Tester:_failure(text)
   expect(not self.rethrow, text)
   self._tally.failed = self._tally.failed + 1
   record(self, self.errors, text)
   return false
end

function Tester:_warning(text)
   self._tally.warnings = self._tally.warnings + 1
   record(self, self.warnings, text)
end

function Tester:_assert_sub(holds, text)
   if holds then return self:_success() end
   return self:_failure(text)
end

-- Assertions

-- Reads the optional message that ends an assertion's arguments, as a line to put above the failure.
local function heading(message, ...)
   expect(next{...} == nil, 'Unexpected arguments after the message')
   expect(not message or type(message) == 'string', 'the message must be a string')
   return message and message ~= '' and message .. '\n' or ''
end

-- Reads an optional tolerance and an optional message, which come in either order.
local function toleranceAndHeading(default, ...)
   local given = {}
   for _, value in ipairs{...} do
      local kind = type(value)
      expect(kind == 'number' or kind == 'string', 'a tolerance or a message is expected, not a ' .. kind)
      expect(not given[kind], 'an assertion takes at most one tolerance and one message')
      given[kind] = value
   end
   local tolerance = given.number or default
   expect(tolerance >= 0, 'tolerance cannot be negative')
   return tolerance, heading(given.string)
end

-- Values are formatted only on failure: suites make millions of assertions, some of them on large tensors.
local function judge(tester, holds, title, wording, a, b, c)
   return tester:_assert_sub(holds, not holds and title .. wording:format(tostring(a), tostring(b), tostring(c)))
end

--- Asserts that a condition is true.
function Tester:assert(condition, ...)
   local title = heading(...)
   if type(condition) ~= 'boolean' then
      self:_warning('assert should only be used for booleans: write value ~= nil if that is what is meant')
   end
   return judge(self, condition, title, 'BOOL violation condition=%s', condition)
end

--- Asserts that a < b.
function Tester:assertlt(a, b, ...) return judge(self, a < b, heading(...), 'LT failed: %s >= %s', a, b) end

--- Asserts that a > b.
function Tester:assertgt(a, b, ...) return judge(self, a > b, heading(...), 'GT failed: %s <= %s', a, b) end

--- Asserts that a <= b.
function Tester:assertle(a, b, ...) return judge(self, a <= b, heading(...), 'LE failed: %s > %s', a, b) end

--- Asserts that a >= b.
function Tester:assertge(a, b, ...) return judge(self, a >= b, heading(...), 'GE failed: %s < %s', a, b) end

--- Asserts that a == b.
function Tester:asserteq(a, b, ...) return judge(self, a == b, heading(...), 'EQ failed: %s ~= %s', a, b) end

--- Asserts that a ~= b.
function Tester:assertne(a, b, ...)
   local title = heading(...)
   if type(a) == 'userdata' or type(a) == 'table' and type(b) == 'table' then
      self:_warning('assertne should only be used to compare basic values: ne looks at contents')
   end
   return judge(self, a ~= b, title, 'NE failed: %s == %s', a, b)
end

--- Asserts that two numbers differ by no more than a tolerance, 1e-16 unless given.
function Tester:assertalmosteq(a, b, ...)
   local tolerance, title = toleranceAndHeading(1e-16, ...)
   local wording = 'ALMOST_EQ failed: %s ~= %s with tolerance=%s'
   return judge(self, math.abs(a - b) <= tolerance, title, wording, a, b, tolerance)
end

local function compareValues(tester, wantAlike, a, b, ...)
   local tolerance, title = toleranceAndHeading(0, ...)
   local alike, why = difference.values(a, b, tolerance)
   return judge(tester, alike == wantAlike, title, '%s', why)
end

local function compareTables(tester, wantAlike, a, b, ...)
   expect(type(a) == 'table', 'First argument should be a Table')
   expect(type(b) == 'table', 'Second argument should be a Table')
   return compareValues(tester, wantAlike, a, b, ...)
end

local function compareTensors(tester, wantAlike, a, b, ...)
   expect(torch.isTensor(a), 'First argument should be a Tensor')
   expect(torch.isTensor(b), 'Second argument should be a Tensor')
   local tolerance, title = toleranceAndHeading(0, ...)
   local alike, why = difference.tensors(a, b, tolerance, tester._assertTensorEqIgnoresDims)
   if alike and wantAlike and not a:isSameSizeAs(b) then
      tester:_warning('equal elements but different dimensions, which eq would count as a failure')
   end
   return judge(tester, alike == wantAlike, title, '%s', why)
end

--- Asserts that two values have the same contents, to any depth, within an optional tolerance.
function Tester:assertGeneralEq(got, expected, ...) return compareValues(self, true, got, expected, ...) end

--- Asserts that two values differ somewhere by more than an optional tolerance.
function Tester:assertGeneralNe(got, unexpected, ...) return compareValues(self, false, got, unexpected, ...) end

Tester.eq, Tester.ne = Tester.assertGeneralEq, Tester.assertGeneralNe

--- Asserts that two tables have the same contents, within an optional tolerance.
function Tester:assertTableEq(a, b, ...) return compareTables(self, true, a, b, ...) end

--- Asserts that two tables differ somewhere by more than an optional tolerance.
function Tester:assertTableNe(a, b, ...) return compareTables(self, false, a, b, ...) end

--- Asserts that two tensors have the same elements, within an optional tolerance.
function Tester:assertTensorEq(a, b, ...) return compareTensors(self, true, a, b, ...) end

--- Asserts that two tensors differ somewhere by more than an optional tolerance.
function Tester:assertTensorNe(a, b, ...) return compareTensors(self, false, a, b, ...) end

--- Asserts that f returns without an error.
function Tester:assertNoError(f, ...)
   local title = heading(...)
   local returned, problem = pcall(f)
   return judge(self, returned, title, 'ERROR violation: err=%s', problem)
end

--- Asserts that f raises an error for which accept returns true.
function Tester:assertErrorObj(f, accept, ...)
   local title = heading(...)
   local returned, problem = pcall(f)
   return judge(self, not returned and accept(problem), title, 'ERROR violation: err=%s', problem)
end

--- Asserts that f raises an error.
function Tester:assertError(f, ...)
   return self:assertErrorObj(f, function() return true end, ...)
end

--- Asserts that f raises exactly the given error.
function Tester:assertErrorMsg(f, expected, ...)
   return self:assertErrorObj(f, function(problem) return problem == expected end, ...)
end

--- Asserts that f raises an error that matches a pattern.
function Tester:assertErrorPattern(f, pattern, ...)
   return self:assertErrorObj(f, function(problem) return tostring(problem):find(pattern) end, ...)
end

-- Choosing tests

local FIXTURES = {_setUp = 'set-up', _tearDown = 'tear-down'}

local function addSuite(tester, suite)
   if not suite.__isTestSuite then
      tester:_warning('to notice a repeated name, use TestSuite rather than plain lua tables')
   end
   for name, test in pairs(suite.__isTestSuite and suite.__tests or suite) do
      expect(type(test) ~= 'table', 'Nested sets of tests are not supported')
      tester:add(test, name)
   end
end

--- Adds a TestSuite, or one function under a name; _setUp and _tearDown run around every test.
function Tester:add(test, name)
   if type(test) == 'table' then
      expect(name == nil, 'a table of tests takes no name')
      addSuite(self, test)
      return self
   end
   expect(type(test) == 'function', 'a test must be a function, not a ' .. type(test))
   name = tostring(name or 'unknown')
   if FIXTURES[name] then
      expect(not self._fixtures[name], ('Only one %s function allowed'):format(FIXTURES[name]))
      self._fixtures[name] = test
   else
      expect(not self.tests[name], ('Test with name %s already exists!'):format(name))
      self.tests[name] = test
   end
   return self
end

local function listOf(names)
   expect(type(names) == 'string' or type(names) == 'table', 'Expecting a test name or a list of them')
   return type(names) == 'table' and names or {names}
end

--- Marks a test, or a list of tests, to be skipped.
function Tester:disable(names)
   for _, name in ipairs(listOf(names)) do
      expect(self.tests[name], ("Unrecognized test '%s'"):format(name))
      self.disabledTests[name] = true
   end
   return self
end

-- Returns all the tests, or those whose names match a pattern or a list of patterns, in the order of their adding.
function Tester:_getTests(patterns)
   if not patterns then return self.tests end
   local chosen, used = {}, {}
   patterns = listOf(patterns)
   for name, test in pairs(self.tests) do
      for _, pattern in ipairs(patterns) do
         if name:find(pattern) then chosen[name], used[pattern] = test, true end
      end
   end
   for _, pattern in ipairs(patterns) do
      expect(used[pattern], ("Couldn't find test '%s'"):format(pattern))
   end
   return chosen
end

-- Running

local COLOURS = {PASS = 32, FAIL = 31, ERROR = 35, SKIP = 33, WAIT = 36}

local function paint(text, outcome)
   if not (torch.isatty and torch.isatty(io.stdout)) then return text end
   return ('\27[0;%dm%s\27[0m'):format(COLOURS[outcome], text)
end

local function counted(count, noun)
   return ('%d %s%s'):format(count, noun, count == 1 and '' or 's')
end

local function withTraceback(problem)
   return debug.traceback(tostring(problem), 2)
end

local function runTest(tester, tally)
   local name, fixtures = tally.name, tester._fixtures
   if tester.disabledTests[name] then return 'SKIP' end

   local returned, problem = true, nil
   tester._tally = tally
   if fixtures._setUp then fixtures._setUp(name) end
   if tester.rethrow then
      tester.tests[name]()
   else
      returned, problem = xpcall(tester.tests[name], withTraceback)
   end
   if fixtures._tearDown then fixtures._tearDown(name) end
   tester._tally = tester._outside

   if returned then return tally.failed == 0 and 'PASS' or 'FAIL' end
   table.insert(tester.errors, ('%s\n Function call failed\n%s\n'):format(name, problem))
   return 'ERROR'
end

local function runWithProgress(tester, tally, index, total)
   local counter = ('%' .. #tostring(total) .. 'd/%d '):format(index, total)
   local dots = ('.'):rep(WIDTH - #counter - #tally.name - #'  [WAIT]')
   local label = ('%s%s %s '):format(paint(counter, 'WAIT'), tally.name, dots)
   io.write(('%s[%s]'):format(label, paint('WAIT', 'WAIT')))
   io.flush()
   tally.outcome = runTest(tester, tally)
   io.write(('\r%s[%s]\n'):format(label, paint(tally.outcome, tally.outcome)))
   if tally.outcome == 'PASS' and tally.warnings > 0 then
      io.write(('%s[%s]\n'):format((' '):rep(WIDTH - #'[+warning]'), paint('+warning', 'SKIP')))
   end
   io.flush()
end

-- Prints the summary and the details, and returns whether all went well.
local function report(tester, tallies)
   local asserts, failures, errors, warnings, disabled = 0, 0, 0, tester._outside.warnings, 0
   for _, tally in ipairs(tallies) do
      asserts = asserts + tally.passed + tally.failed
      failures = failures + math.min(tally.failed, 1)
      warnings = warnings + math.min(tally.warnings, 1)
      if tally.outcome == 'ERROR' then errors = errors + 1 end
      if tester.disabledTests[tally.name] then disabled = disabled + 1 end
   end
   tester.countasserts = asserts

   local totals = {
      paint(counted(failures, 'failure'), failures == 0 and 'PASS' or 'FAIL'),
      paint(counted(errors, 'error'), errors == 0 and 'PASS' or 'ERROR'),
   }
   if warnings > 0 then table.insert(totals, paint(counted(warnings, 'warning'), 'SKIP')) end
   if disabled > 0 then table.insert(totals, paint(disabled .. ' disabled', 'SKIP')) end
   io.write(('Completed %s in %s with %s\n'):format(
      counted(asserts, 'assert'), counted(#tallies, 'test'), table.concat(totals, ' and ')))

   if not tester.summaryOnly and #tester.errors + #tester.warnings > 0 then
      local rule = ('-'):rep(WIDTH) .. '\n'
      io.write(rule)
      for _, list in ipairs{tester.errors, tester.warnings} do
         for _, text in ipairs(list) do io.write(text .. '\n' .. rule) end
      end
   end
   return failures + errors == 0
end

function Tester:_run(tests)
   local tallies = {}
   self._tallies, self.assertionPass, self.assertionFail, self.testError = tallies, {}, {}, {}
   for name in pairs(tests) do table.insert(tallies, newTally(name)) end
   io.write(('Running %s\n'):format(counted(#tallies, 'test')))
   for index, tally in ipairs(tallies) do
      runWithProgress(self, tally, index, #tallies)
      if self.earlyAbort and index < #tallies and (tally.outcome == 'FAIL' or tally.outcome == 'ERROR') then
         io.write(('Stopped early, with %s left to run\n'):format(counted(#tallies - index, 'test')))
         break
      end
   end
   for _, tally in ipairs(tallies) do
      self.assertionPass[tally.name], self.assertionFail[tally.name] = tally.passed, tally.failed
      self.testError[tally.name] = tally.outcome == 'ERROR' and 1 or 0
   end
end

--- Runs every test, or those that match a pattern or a list of patterns, and raises an error if any fails.
function Tester:run(patterns)
   self:_run(self:_getTests(patterns))
   expect(report(self, self._tallies), 'An error was found while running tests!')
   return 0
end
