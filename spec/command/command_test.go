package command

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func TestAScriptGetsItsArguments(t *testing.T) {
	s := newShell(t)
	s.write("a.lua", "#!/usr/bin/env wick\nprint(arg[0], #arg, arg[-1], ...) print(torch.ones(2):sum(), debug.getinfo(1).currentline)")
	s.prints("a.lua\t2\tx=1\t-v\tb c\n2\t2\n", "-e", "x=1", "a.lua", "-v", "b c")
}

func TestOptionsRunInOrder(t *testing.T) {
	s := newShell(t)
	s.write("lib/first.lua", "io.write 'first ' return {n = 7}")
	s.write("second.lua", "io.write 'second '")
	s.env = append(s.env, "LUA_PATH=lib/?.lua;;")
	s.prints("first 7 second tds.Vec\n", "-lfirst", "-eio.write(first.n, ' ')", "-l", "second", "-ltds", "-e", "print(torch.type(tds.Vec()))")
}

func TestStandardInputIsAScript(t *testing.T) {
	s := newShell(t)
	s.stdin = "print(paths.basename('a/b'), ...)"
	s.prints("b\n")
	s.prints("b\tx\n", "-", "x")
	s.prints("print\n", "-e", "print(io.read(5))")
}

func TestAScriptMayHaveAToolsName(t *testing.T) {
	s := newShell(t)
	s.write("inspect", "print 'mine'")
	s.prints("mine\n", "./inspect")
	s.prints("mine\n", "--", "inspect")
}

func TestFailures(t *testing.T) {
	s := newShell(t)
	s.write("bad.lua", "io.write 'before'\nlocal function f() error 'boom' end\nf()")
	got := s.run("bad.lua")
	if got.status != 1 || got.stdout != "before" {
		t.Error(got)
	}
	s.contains(got.stderr, "wick: bad.lua:2: boom\nstack traceback:\n", "bad.lua:3: in main chunk")
	s.fails(1, "(command line):1:", "-e", "x = = 1")
	s.fails(1, "absent.lua", "absent.lua")
	s.fails(1, "module 'absent' not found", "-labsent")
	s.fails(2, `unknown option "-x"`, "-x")
	s.fails(2, "-e needs an argument", "-e")
	s.fails(7, "", "-e", "pcall(os.exit, 7) error 'went on'")
}

func TestVersionAndHelp(t *testing.T) {
	s := newShell(t)
	if got := s.output("-v"); !regexp.MustCompile(`^wick \S+, commit \w+( with changes)?, Lua 5.1, \w+/\w+, \S+.* kernels\n$`).MatchString(got) {
		t.Errorf("the version is %q", got)
	}
	help := s.output("--help")
	s.contains(help, "inspect", "convert", "-i", "who()")
	lines := strings.Split(help, "\n")
	for _, line := range lines {
		if len(line) > 80 || len(lines) > 24 {
			t.Fatalf("%d lines, among them %q, do not fit one screen", len(lines), line)
		}
	}
}

func TestPrintShowsTables(t *testing.T) {
	s := newShell(t)
	s.prints("{\n  1 : \"a\\n\"\n  k :\n    {\n      x : DoubleTensor - size: 2\n    }\n}\t1\tnil\n",
		"-e", `print({k = {x = torch.ones(2)}, 'a\n'}, 1, nil)`)
	s.prints("own\n", "-e", "print(setmetatable({1}, {__tostring = function() return 'own' end}))")
}

func TestUnfinishedJobsRunBeforeTheEnd(t *testing.T) {
	s := newShell(t)
	s.prints("done\n", "-e", "require('threads').Threads(1):addjob(function() require('sys').sleep(0.05) print 'done' end)")
}

// started runs a script until it has printed a line, and returns a function
// that waits for its end.
func started(s *shell, source string) (process *os.Process, stdout io.ReadCloser, wait func() outcome) {
	if runtime.GOOS == "windows" {
		s.Skip("this needs Unix signals")
	}
	var stderr bytes.Buffer
	cmd := s.command("-e", source)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		_, err = bufio.NewReader(stdout).ReadString('\n')
	}
	if err != nil {
		s.Fatal(err)
	}
	return cmd.Process, stdout, func() outcome {
		_ = cmd.Wait() // the status says it all
		return outcome{stderr: stderr.String(), status: cmd.ProcessState.ExitCode()}
	}
}

func TestAClosedPipeEndsItQuietly(t *testing.T) {
	s := newShell(t)
	_, stdout, wait := started(s, "while true do print 'y' end")
	stdout.Close()
	if got := wait(); got.stderr != "" || s.Context().Err() != nil {
		t.Error(got)
	}
}

func TestAnInterruptLeavesFilesFlushed(t *testing.T) {
	s := newShell(t)
	process, _, wait := started(s, "log = io.open('log', 'w') log:write 'kept' print 'ready' while true do pcall(math.sin, 1) end")
	if err := process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if got := wait(); got.status != 130 || s.read("log") != "kept" {
		t.Error(got)
	}
}

func TestAKilledSaveLeavesTheOldFile(t *testing.T) {
	s := newShell(t)
	s.write("model.t7", "old")
	process, _, wait := started(s, `
		torch.class('Slow').write = function() print 'saving' sys.sleep(60) end
		torch.save('model.t7', {torch.ones(1e5), Slow()})`)
	if err := process.Kill(); err != nil {
		t.Fatal(err)
	}
	if wait(); s.read("model.t7") != "old" {
		t.Error("the file was touched")
	}
}
