-- luacheck: globals io os print
local check = require 'check'

-- Runs f, and returns what it wrote and the status that it exited with, if it did.
local function capture(f)
   local write, stderr, exit, show = io.write, io.stderr, os.exit, print
   local output, status = {}, nil
   io.write = function(...) table.insert(output, table.concat{...}) end
   io.stderr = {write = function(_, ...) io.write(...) end}
   print = function(text) io.write(tostring(text), '\n') end
   os.exit = function(code) status = code; error('exit') end
   local ok, problem = pcall(f)
   io.write, io.stderr, os.exit, print = write, stderr, exit, show
   if not ok and not status then error(problem, 0) end
   return table.concat(output), status
end

local function command()
   local cmd = torch.CmdLine()
   cmd:text('Trains a model')
   cmd:argument('data', 'the folder')
   cmd:option('-rate', 0.1, 'learning rate')
   cmd:option('-name', 'net', 'a name')
   cmd:option('-gpu', false, 'use a GPU')
   return cmd
end

check.case('CmdLine converts each value to the type of its default', function()
   check.equal(command():parse{'in'}, {data = 'in', rate = 0.1, name = 'net', gpu = false})
   check.equal(command():parse{'-rate', '-0.2', '-gpu', 'in', '-name', '7'},
      {data = 'in', rate = -0.2, name = '7', gpu = true})
   check.equal(command():default(), {rate = 0.1, name = 'net', gpu = false})
end)

check.case('CmdLine prints its help', function()
   check.equal({capture(function() command():parse{[0] = 'train.lua', '-help'} end)}, {[[
Usage: train.lua [options] <data>
Trains a model
  <data> the folder
  -rate  learning rate [0.1]
  -name  a name [net]
  -gpu   use a GPU [false]
]], 0})
end)

check.case('CmdLine exits with a complaint', function()
   for complaint, words in pairs{
      ['not enough arguments'] = {}, ['invalid argument: b'] = {'a', 'b'},
      ['missing argument for option -rate'] = {'a', '-rate'}, ['invalid type for option -rate'] = {'-rate', 'x'},
   } do
      local output, status = capture(function() command():parse(words) end)
      check.contains(output, complaint, 'Usage:')
      check.equal(status, 1)
   end
end)

check.case('CmdLine names an experiment after what was changed', function()
   local cmd, name = command(), nil
   capture(function() name = cmd:string('run', cmd:parse{'in', '-rate', '2', '-gpu', '-name', 'x'}, {name = true}) end)
   check.equal(name, 'run,data=in,gpu=t,rate=2')
end)

check.case('CmdLine logs what is printed', function()
   local cmd, path = command(), check.temp('log')
   capture(function()
      cmd:silent()
      cmd:addTime('job', 'noon')
      cmd:log(path, {rate = 2})
      print('loss', 0.5)
   end)
   local file = assert(io.open(path))
   check.contains(file:read('*a'), 'noon[job]:  rate 2 \n', 'noon[job]:  loss 0.5 \n')
   file:close()
end)

check.case('a Timer counts only while it runs', function()
   local timer = torch.Timer()
   repeat until timer:time().real > 0
   local stopped = timer:stop():time()
   check.equal(timer:time(), stopped)
   check.equal(tostring(timer), 'torch.Timer [status: stopped]')
   check.equal(timer:resume():time().real >= stopped.real, true)
   check.equal(timer:stop():reset():time(), {real = 0, user = 0, sys = 0})
   check.near(torch.toc(torch.tic() - 1000), 1000, 100)
end)

check.case("each of Tester's assertions passes and fails", function()
   local function fails() error('no luck', 0) end
   local function succeeds() end
   local x, y = torch.Tensor{1, 2}, torch.Tensor{1, 2.5}
   for name, calls in pairs{
      assert = {{true}, {false}}, asserteq = {{1, 1}, {1, 2}}, assertne = {{1, 2}, {1, 1}},
      assertlt = {{1, 2}, {2, 2}}, assertle = {{2, 2}, {3, 2}},
      assertgt = {{2, 1}, {2, 2}}, assertge = {{2, 2}, {1, 2}},
      assertalmosteq = {{1, 1.5, 0.6}, {1, 1.5}},
      eq = {{{a = {x}}, {a = {y}}, 0.6}, {{a = {x}}, {a = {y}}}}, ne = {{{1}, {1, 2}}, {x, y, 'message', 0.6}},
      assertTableEq = {{{1}, {1}}, {{1}, {b = 1}}}, assertTableNe = {{{1}, {2}}, {{}, {}}},
      assertTensorEq = {{x, y, 0.5}, {x, y}}, assertTensorNe = {{x, y}, {x, x}},
      assertError = {{fails}, {succeeds}}, assertNoError = {{succeeds}, {fails}},
      assertErrorMsg = {{fails, 'no luck'}, {fails, 'luck'}}, assertErrorPattern = {{fails, 'l.ck'}, {fails, '^luck'}},
   } do
      local tester, suite, results = torch.Tester(), torch.TestSuite(), {}
      function suite.both()
         for i, arguments in ipairs(calls) do results[i] = tester[name](tester, unpack(arguments)) end
      end
      capture(function() pcall(tester.run, tester:add(suite)) end)
      check.equal(results, {true, false}, name)
   end
end)

check.case('Tester runs fixtures, reports each outcome, and raises an error', function()
   local tester, suite, calls = torch.Tester(), torch.TestSuite(), {}
   function suite._setUp(name) table.insert(calls, name) end
   function suite.good() tester:eq(1, 1) end
   function suite.bad() tester:assertlt(2, 1, 'order') end
   function suite.broken() error('crash') end
   function suite.off() error('ran') end
   tester:add(suite):disable('off')
   local output = capture(function() check.raises(function() tester:run() end, 'An error was found') end)
   check.contains(output, 'Running 4 tests', '[PASS]', '[FAIL]', '[ERROR]', '[SKIP]',
      'order\nLT failed: 2 >= 1', 'crash',
      'Completed 2 asserts in 4 tests with 1 failure and 1 error and 1 disabled')
   table.sort(calls)
   check.equal(calls, {'bad', 'broken', 'good'})
   check.raises(function() suite.good = print end, 'already defined')
end)

check.case('Tester runs the tests that match a pattern', function()
   local tester = torch.Tester():add(error, 'bad'):add(function() end, 'good')
   check.contains((capture(function() tester:run('^g') end)), 'in 1 test with 0 failures and 0 errors', 'good')
   check.raises(function() tester:run('other') end, "Couldn't find test")
end)

check.case('a child of Tester can list the tests, wrap their run and read their counts', function()
   local Child, Parent = torch.class('CountingTester', 'torch.Tester')
   function Child:_run(tests)
      Parent._run(self, tests)
      self.seen = {self.assertionPass, self.assertionFail, self.testError}
   end
   local tester = torch.factory('CountingTester')()
   tester:__init()
   tester:add(function() tester:eq(1, 1) tester:eq(1, 2) end, 'mixed'):add(error, 'broken')
   check.equal(tester:_getTests('^b'), {broken = error})
   capture(function() pcall(tester.run, tester) end)
   check.equal(tester.seen, {{mixed = 1, broken = 0}, {mixed = 1, broken = 0}, {mixed = 0, broken = 1}})
end)
