//go:build unix

package command

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/term"
)

const down, right, left, home, end, del = "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[1~", "\x1b[4~", "\x1b[3~"

func TestEditingKeys(t *testing.T) {
	p := newShell(t).openTerminal()
	for _, c := range []struct{ keys, want string }{
		{"\x12a\x07\x13\x07" + up + down + "1", "1"}, // with no history yet
		{del + "\x00" + "5", "5"},
		{"1\x142", "12"},
		{"123\x14", "132"},
		{"123" + home + right + "\x14", "213"},
		{"99 + 2\x01\x06\x06\x171", "3"},
		{"4 + 2\x01\x06\x17\x19\x19", "46"},
		{"1 + 99\x172", "3"},
		{"2" + home + "1" + end + "3", "123"},
		{"2\x1b[7~1\x1b[8~3\x1bOH9\x1b[F4", "91234"},
		{"123" + home + del + ctrlD + end + del + ctrlD, "3"},
		{"10 + 3\x1b[1;5D2", "33"},
		{"7\x1bOP\x1b[[A\x1b[15~\x1b[5~\x1bx\x0f\x16\x1c", "7"},
		{"8" + up + up + down + down, "8"},
		{"9" + ctrlR + "10 +\x07", "9"},
		{ctrlR + "10 +\x0b1", "1"},
		{ctrlR + "10 +", "33"}, // which that edit has not changed
		{ctrlR + "12" + ctrlR + ctrlR, "12"},
		{up + "\x15" + ctrlR + "2" + down + "\x15" + "4", "4"}, // The entry on show no longer holds it.
	} {
		p.shows(c.keys, c.want)
	}
	p.answer("6\x1a", 1) // Ctrl-Z, with no shell to stop for
	p.shows("6", "66")

	// Keys that do nothing must not make the editor read on behind a script's back.
	p.press(del + "\x14print('read' .. 'ing') return io.read()\r")
	p.expect("reading")
	p.contains(p.enter("typed"), "typed\ntyped")
}

func TestNoKeysButCtrlDEndThePrompt(t *testing.T) {
	s := newShell(t)
	s.write(".wick_history", "do\n..> \tlocal a = 1\n..> end\n'長い\u202e'\n"+strings.Repeat("1 + ", 40)+"1\n")
	p := s.openTerminal()
	p.enter("local kept = 41")
	keys := []string{
		up, up, down, left, right, home, end, del, "\x1b", "\x1b[", "\x1bO", "\x1bb", "\x1bf", "\x1bd", "\x1b\x7f", "\x1b\x14",
		"\x1b[1;5D", "\x1b[5;5R", "\x1b[200~a\x04\t\x1b[201~", "\x7f", "a", "1", " ", "+", "é", "長", "\xff", "\xe2", "\u202e",
	}
	// Outside the editor, the terminal itself acts on Ctrl-C, Ctrl-S, Ctrl-Z and Ctrl-\, so each round is one input.
	for key := range rune(' ') {
		if !strings.ContainsRune("\x03\x04\n\r\x1a", key) {
			keys = append(keys, string(key))
		}
	}
	keys = append(keys, "\x1b\r")
	random := rand.New(rand.NewPCG(20, 1))
	for range 150 {
		var typed strings.Builder
		for range random.IntN(40) {
			typed.WriteString(keys[random.IntN(len(keys))])
		}
		p.raw = ""
		if random.IntN(2) == 0 {
			p.answer(typed.String()+"\x05\r", 1)
			typed.Reset()
		}
		p.answer(typed.String()+ctrlC, 1)
	}
	p.shows("kept + 1", "42")
	if status := p.leave(ctrlD); status != 0 {
		t.Errorf("Ctrl-D gave status %d", status)
	}
}

func TestUpRecallsAWholeBlock(t *testing.T) {
	s := newShell(t)
	p := s.openTerminal()
	p.shows("'before'", "before")
	p.answer("for i = 1, 2 do -- twice\r\tio.write([[a\rb]], i)\rend\r", 4)
	p.shows(up, "a\nb1a\nb2")
	p.leave(ctrlD)

	p = s.openTerminal()
	p.press(up)
	p.expect(fmt.Sprintf("%-100s  ..>     io.write", "wick> for i = 1, 2 do -- twice"))
	p.press(home + up + up + up + right + right)
	p.await("the cursor on the first line", func() bool { return strings.HasSuffix(p.raw, "end\r\x1b[3A\x1b[8C") })
	p.shows(up, "before")
	p.shows(ctrlR+"twice", "a\nb1a\nb2")
	// Join the two lines of the string, and then add a line.
	p.shows(up+home+up+up+end+del, "ab1ab2")
	p.shows(up+left+up+end+"\x1b\rbreak", "ab1")
	p.shows(up+home+left+right+"\x7f ", "ab1")

	p.answer("if true then\r'given up'"+ctrlC, 2)
	p.enter(up + " print 'kept' end")
	p.contains(s.read(".wick_history"), "if true then print 'kept' end\n")
}

func TestTheHistoryStaysPrivateWhenTrimmed(t *testing.T) {
	s := newShell(t)
	s.write(".wick_history", "'oldest'\n"+strings.Repeat("n = 1\n", 4999)+"'newest'\n")
	p := s.openTerminal()
	p.shows(up, "newest")
	p.leave(ctrlD)
	info, err := os.Stat(filepath.Join(s.folder, ".wick_history"))
	if kept := s.read(".wick_history"); err != nil || info.Mode() != 0o600 || strings.Count(kept, "\n") != 5000 || strings.Contains(kept, "oldest") {
		t.Errorf("the history has %d lines: %v (%v)", strings.Count(kept, "\n"), info, err)
	}
	s.hasNoTemporaryFile()
}

func TestHelpAndExit(t *testing.T) {
	p := newShell(t).openTerminal()
	p.shows("help", p.enter("?"))
	help := p.enter("?torch.addmm")
	for _, way := range []string{"help(torch.addmm)", "help torch.addmm", "help 'torch.addmm'"} {
		p.shows(way, help)
	}
	p.enter("help, exit = 1, 2")
	p.shows("help", "1")
	p.shows("exit", "2")
	p.enter("exit = nil")
	if status := p.leave("exit\r"); status != 0 {
		t.Errorf("exit gave status %d", status)
	}
}

func TestTextFromFilesStaysText(t *testing.T) {
	const hostile = "a\x1b]0;b\a\u009b\u202ec"
	s := newShell(t)
	s.write(".wick_history", "#'"+hostile+"'\n")
	s.write("files/"+hostile, hostile)
	s.write("in.csv", hostile+"\n"+hostile+"\n")
	p := s.openTerminal()
	p.shows(up, fmt.Sprint(len(hostile)))
	p.shows(ctrlR+"0;b", fmt.Sprint(len(hostile)))
	p.shows("\x1b[200~#'"+hostile+ctrlD+"'\x1b[201~", fmt.Sprint(len(hostile)+1))
	p.answer("'files/\t\t"+ctrlC, 1)
	for _, line := range []string{
		"s = io.lines('in.csv')() _G[s], t = 1, {[s] = s}", "s", "t", "print(t)", "who()", "?t", "t.ac()", "error(s)",
		"h = require('tds').Hash(t)", "h", "print(h)", "print(require('tds').Vec{s})",
		"d = require('dataset').load 'in.csv'", "d", "print(d)", "d[1]", "torch.save('t.t7', t)",
		"print(setmetatable({}, {__tostring = function() return s end}))",
		"$ " + binary + " inspect t.t7", "$ " + binary + " inspect in.csv", "$ " + binary + " inspect --json t.t7",
		"$ " + binary + " files/*",
	} {
		before := len(p.raw)
		if p.enter(line); strings.ContainsAny(p.raw[before:], "\u009b\u202e") || strings.Contains(p.raw[before:], "\x1b]") {
			t.Errorf("%s sent the terminal a command: %q", line, p.raw[strings.LastIndex(p.raw, "\x1b[?2004l"):])
		}
	}
	if start := p.raw[:strings.Index(p.raw, "io.lines")]; strings.ContainsAny(start, "\u009b\u202e") || strings.Contains(start, "\x1b]") {
		t.Errorf("the editor sent the terminal a command: %q", start)
	}
}

func TestTerminationGivesTheTerminalBack(t *testing.T) {
	s := newShell(t)
	p := s.openTerminal()
	raw, err := term.GetState(int(p.keys.Fd()))
	p.press("io.open('ran', 'w')")
	p.expect("'w')")
	if err != nil || p.cmd.Process.Signal(syscall.SIGTERM) != nil {
		t.Fatal(err)
	}
	p.leave("")
	if now, err := term.GetState(int(p.keys.Fd())); err == nil && *now == *raw {
		t.Error("the terminal is still raw")
	}
	if _, err := os.Stat(filepath.Join(s.folder, "ran")); err == nil {
		t.Error("a line ran without Enter")
	}
}
