//go:build unix

package command

import (
	"strings"
	"testing"
)

const ctrlC, ctrlD, ctrlR, up = "\x03", "\x04", "\x12", "\x1b[A"

func TestResultsAndLocals(t *testing.T) {
	p := newShell(t).openTerminal()
	p.shows("1 + 2, 'a', nil", "3\ta\tnil")
	p.shows("_ * 2; -- quiet", "")
	p.shows("_", "6")
	p.shows("local n = 1", "")
	p.shows("function bump() n = n + 1 end", "")
	p.shows("bump()", "")
	p.shows("n, _G.n", "2\tnil")
	p.shows("io.write('no line break');", "no line break")
	if status := p.leave(ctrlD); status != 0 {
		t.Errorf("Ctrl-D gave status %d", status)
	}
}

func TestUnfinishedAndPastedInput(t *testing.T) {
	p := newShell(t).openTerminal()
	p.shows("1 +", "")
	p.expect("..> ")
	p.shows("2", "3")
	block := "for i = 1, 2 do\r\tlocal\ttor\t= i\t-- torch\r\tif i > 1 then\r\t\tprint(tor, 'a\tb')\r\tend\rend\r"
	for _, paste := range []string{block, "\x1b[200~" + block + "\x1b[201~", strings.ReplaceAll(block, "\r", "\r\n")} {
		if got := p.answer(paste, 6); got != "2\ta\tb" {
			t.Errorf("pasting %q gave %q", paste, got)
		}
	}
}

func TestHistory(t *testing.T) {
	s := newShell(t)
	p := s.openTerminal()
	p.shows("6 * 7", "42")
	p.shows("'other'", "other")
	p.leave(ctrlD)

	p = s.openTerminal()
	p.shows(up, "other")
	p.shows(ctrlR+"6 *", "42")
	s.contains(s.read(".wick_history"), "6 * 7\n")
}

func TestCompletion(t *testing.T) {
	s := newShell(t)
	s.write("data/training.txt", "")
	s.write("my_module.lua", "return 'mine'")
	p := s.openTerminal()
	p.enter("local weights, settings = torch.ones(2, 3), {inner = {learningRate = 0.5}}")
	p.shows("getmeta\t('') ~= nil", "true")
	p.shows("sett\t.in\t.lea\t", "0.5")
	p.shows("weig\t:nEl\t()", "6")
	p.shows("torch.type(torch.CmdL\t())", "torch.CmdLine")
	p.shows("require 'my_m\t'", "mine")
	p.shows("type(require 'threa\t')", "table")
	p.shows("'da\ttr\t'", "data/training.txt")

	p.press("weights:index\t")
	p.expect("indexCopy")
	p.answer(ctrlC, 1)

	p.enter("local function spy() ran = true end trap = setmetatable({}, {__index = spy, __pairs = spy, __call = spy})")
	p.answer("trap.a\t.b\t trap().\t"+ctrlC, 1)
	p.shows("ran", "nil")
}

func TestCtrlC(t *testing.T) {
	p := newShell(t).openTerminal()
	p.enter("local kept = 5")
	p.answer("half a line"+ctrlC, 1)
	p.enter("if true then")
	p.answer(ctrlC, 1)
	for _, endless := range []string{"while true do pcall(math.sin, 1) end", "sys.sleep(600)", "io.read()"} {
		p.press("print('run' .. 'ning') " + endless + "\r")
		p.expect("running")
		p.contains(p.answer(ctrlC, 1), "interrupted")
		p.shows("kept", "5")
	}
}

func TestHelpAndSuggestions(t *testing.T) {
	p := newShell(t).openTerminal()
	help := p.enter("?torch.addmm")
	p.contains(help, "torch.addmm(", "Tensor~2D")
	p.shows("torch.addmm?", help)
	p.contains(p.enter("?"), "who()", "Ctrl-R", "$ ls")
	p.contains(p.enter("? string.rep"), "string.rep(")
	p.contains(p.enter("?nn.Linear"), "nn.Linear(inputSize, outputSize", "forward")
	p.contains(p.enter("?tds.Hash"), "tds.Hash(")
	p.enter("x = torch.ones(2)")
	p.contains(p.enter("?x:sum"), ":sum(")
	p.contains(p.enter("x:nElemnt()"), "Did you mean nElement?")
	p.contains(p.enter("x:clone():tranpsose(1, 1)"), "Did you mean transpose?")
	p.contains(p.enter("?torch.zerso"), "Did you mean torch.zeros?")
}

func TestLargeAndOddValues(t *testing.T) {
	p := newShell(t).openTerminal()
	p.shows("t = {z = 1, a = 2} t.t = t", "")
	p.shows("t", "{\n  a : 2\n  t : <cycle>\n  z : 1\n}")
	for _, large := range []string{"torch.range(1, 1e5):totable()", "torch.zeros(30, 300, 300)", "('x'):rep(1e6)"} {
		if got := p.enter(large); len(got) > 5000 || !strings.Contains(got, "...") {
			t.Errorf("%s took %d bytes", large, len(got))
		}
	}
	p.shows(`'\27]0;title\7'`, `"\027]0;title\a"`)
	p.enter(`{['\27]'] = '\27]', require('tds').Hash{['\27]'] = 1}}`)
	p.enter(`error '\27]'`)
	if strings.Contains(p.raw, "\x1b]") {
		t.Error("a value reached the terminal as a command")
	}
}

func TestColour(t *testing.T) {
	s := newShell(t)
	for _, setting := range []string{"NO_COLOR=", "NO_COLOR=1"} {
		s.env = append(s.env, setting)
		p := s.openTerminal()
		p.enter("{1, 'a'}")
		p.enter("error 'x'")
		if got, want := colours.MatchString(p.raw), setting == "NO_COLOR="; got != want {
			t.Errorf("with %s, colour is %t", setting, got)
		}
	}
}

func TestWhoTimeAndShell(t *testing.T) {
	s := newShell(t)
	s.write("setup.lua", "weights = torch.FloatTensor(100, 10) error 'half way'")
	p := s.openTerminal("-i", "setup.lua")
	p.expect("half way")
	p.enter("local name = 'x'")
	p.shows("who()", "name     \"x\"\nweights  FloatTensor - size: 100x10 (4 kB)")
	p.shows("$ echo a | tr a b", "b")
	p.press("sys.sleep(0.3)\r")
	p.expect(" s]")
	if status := p.leave("os.exit(3)\r"); status != 3 {
		t.Errorf("os.exit(3) gave status %d", status)
	}
}

func TestPipedInputTakesTheSamePath(t *testing.T) {
	s := newShell(t)
	s.stdin = "local a = io.read()\nfor the script\na ..\r\n'!'\nnosuch()\n{1}"
	got := s.run("-i")
	if got.stdout != "for the script!\n{\n  1 : 1\n}\n" || got.status != 0 {
		t.Error(got)
	}
	s.contains(got.stderr, "stdin:1: attempt to call global 'nosuch'")
}
