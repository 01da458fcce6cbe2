//go:build unix

package command

import (
	"strings"
	"testing"
)

const failingScript = `local function mean(rows, ...)
   local sum = 0
   for i, row in ipairs(rows) do
      sum = sum + row.loss -- ` + "\x1b[2J\u202e" + `
   end
   return sum / #rows
end
local rows = {{loss = 0.5}, {lost = 0.25}}
coroutine.wrap(function() print(mean(rows, 'extra')) end)()
`

func TestDebugOpensTheFailedCall(t *testing.T) {
	s := newShell(t)
	s.write("mean.lua", failingScript)
	p := s.openTerminal("-i", "mean.lua")
	p.expect("Type debug")
	s.contains(p.enter("debug"), "mean.lua:4: in function 'mean'\n", `>    4        sum = sum + row.loss -- \027[2J\226\128\174`,
		"\nsum   0.5\ni     2\n", `...   "extra"`)
	p.expect("debug> ")
	p.shows("row.lo\t + sum, ...", "0.75\textra")
	p.shows("local twice = 2 * sum", "")
	p.shows("twice", "1")
	p.shows("down", "This is the innermost call.")
	s.contains(p.enter("up 2"), "mean.lua:9: in main chunk")
	p.shows("sum, #rows", "nil\t2")
	p.shows("w", "mean.lua:4: in function 'mean'\n  mean.lua:9: in function <mean.lua:9>\n> mean.lua:9: in main chunk")
	s.contains(p.enter("next"), "cannot go on")
	p.answer(ctrlD, 1)
	p.expect("wick> ")
	p.shows("rows, twice, type(debug.traceback)", "nil\tnil\tfunction")

	s.contains(p.enter("require 'nn' function run(x) local net = nn.Linear(3, 2) return (net:forward(x)) end run(torch.ones(4))"), "Type debug")
	s.contains(p.enter("debug"), "stdin:1: in function 'run'", "DoubleTensor - size: 4")
	s.contains(p.enter("down"), "nn/", "input")
	p.enter("exit")
	p.expect("wick> ")
	if strings.Contains(p.raw, "\x1b[2J") || strings.Contains(p.raw, "\u202e") {
		t.Error("the source's control characters reached the terminal")
	}
	s.contains(s.read(".wick_history"), "up 2\n")
}

const steppedScript = `local function double(x)
   local y = x * 2
   return y
end
local a = 1
debug.debug()
local b = double(a)
local c = double(b) + double(b)
a = double(c)
print('result', a)
`

func TestStepping(t *testing.T) {
	s := newShell(t)
	s.write("steps.lua", steppedScript)
	p := s.openTerminal("steps.lua")
	p.expect(">    6  debug.debug()")
	p.shows("a = 10", "")
	p.shows("n", ">    7  local b = double(a)")
	s.contains(p.enter("s"), "steps.lua:2: in function 'double'")
	p.shows("next", ">    3     return y")
	p.shows("y = y + 1", "")

	p.press("print('spin' .. 'ning') while true do end\r")
	p.expect("spinning")
	s.contains(p.answer(ctrlC, 1), "interrupted")

	s.contains(p.enter("finish"), "steps.lua:8: in main chunk")
	p.shows("n", ">    9  a = double(c)")
	p.shows("c", "84")
	if status := p.leave("continue\r"); status != 0 {
		t.Errorf("status %d", status)
	}
	s.contains(p.screen(), "result\t168")

	p = s.openTerminal("steps.lua")
	if status := p.leave("exit\r"); status != 130 || strings.Contains(p.screen(), "result") {
		t.Errorf("exit gave status %d, and\n%s", status, p.screen())
	}
}

func TestTheDebuggerShowsWhenOutputGoesToAFile(t *testing.T) {
	s := newShell(t)
	s.write("steps.lua", steppedScript)
	p := s.openTerminal("-e", "os.execute([['"+binary+"' steps.lua > log]])")
	p.shows("a + 1", "2")
	if p.leave(ctrlD); s.read("log") != "result\t16\n" {
		t.Errorf("the log is %q", s.read("log"))
	}
}

func TestStoppingAStatementOfThePrompt(t *testing.T) {
	p := newShell(t).openTerminal()
	p.enter("function f(n) debug.debug() return n + 1 end")
	s := p.enter("f(1)")
	p.contains(s, "in function 'f'", "\nn  1")
	p.press("print('spin' .. 'ning') while true do end\r")
	p.expect("spinning")
	p.answer(ctrlC, 1)
	p.shows("n = f(4)", "")
	p.shows("step", "6") // off the end, which must not stop the next statement
	p.shows("1", "1")
	p.enter("f(1)")
	p.contains(p.enter("exit"), "interrupted")
	p.shows("2", "2")
}

func TestProfileAtThePrompt(t *testing.T) {
	p := newShell(t).openTerminal()
	p.shows("profile for _ = 1, 2 do", "")
	p.contains(p.enter("sys.sleep(0.03) end"), "Profile: ", "sys.sleep", "stdin:2")
	p.shows("profile = 3", "")
	p.shows("profile or 4", "3")
}
