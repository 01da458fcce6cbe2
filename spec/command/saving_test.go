//go:build unix

package command

import (
	"bytes"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func (s *shell) hasNoTemporaryFile() {
	s.Helper()
	if left, _ := filepath.Glob(filepath.Join(s.folder, ".wick-*")); len(left) > 0 {
		s.Errorf("it left %v", left)
	}
}

// runInto is run with standard output appended to a file.
func (s *shell) runInto(path string, args ...string) outcome {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		s.Skip(err)
	}
	defer file.Close()
	var stderr bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = file, &stderr
	_ = cmd.Run() // the status says it all
	return outcome{stderr: stderr.String(), status: cmd.ProcessState.ExitCode()}
}

func TestEveryWriterRefusesAProtectedFile(t *testing.T) {
	s := newShell(t)
	s.write("in.csv", "a\n1\n")
	s.write("in.param", "7767517\n1 1\nInput data 0 1 data\n")
	names := []string{"x.t7", "x.npy", "x.npz", "x.safetensors", "x.csv", "x.parquet", "x.param"}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(s.folder, name), []byte("old"), 0o444); err != nil {
			t.Fatal(err)
		}
	}
	s.prints(strings.Repeat("write-protected\n", len(names)), "-e", `
		local function try(...) print((select(2, pcall(...)):match 'write%-protected')) end
		local x, d, net = torch.ones(2), require('dataset').load 'in.csv', require('param').load 'in.param'
		try(torch.save, 'x.t7', x) try(torch.save, 'x.npy', x)
		try(torch.save, 'x.npz', {x = x}) try(torch.save, 'x.safetensors', {x = x})
		try(d.save, d, 'x.csv') try(d.save, d, 'x.parquet') try(net.save, net, 'x.param')`)
	for _, name := range names {
		if s.read(name) != "old" {
			t.Errorf("%s was replaced", name)
		}
	}
}

func TestASaveToStandardOutputTakesItsTurn(t *testing.T) {
	s := newShell(t)
	s.write("out", "earlier\n")
	got := s.runInto(filepath.Join(s.folder, "out"), "-e", "print 'before' torch.save('/dev/stdout', 7, 'ascii') print 'after'")
	if want := "earlier\nbefore\n1\n7\nafter\n"; got.status != 0 || s.read("out") != want {
		t.Errorf("%v: it wrote %q, want %q", got, s.read("out"), want)
	}
}

func TestCtrlCEndsASaveToAPipe(t *testing.T) {
	s := newShell(t)
	if err := syscall.Mkfifo(filepath.Join(s.folder, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	process, _, wait := started(s, "print 'ready' torch.save('pipe', 1)")
	if err := process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if got := wait(); got.status != 130 {
		t.Error(got)
	}
}

func TestTerminationLeavesNoTemporaryFile(t *testing.T) {
	// Under nohup, wick would inherit an ignored SIGHUP. One that is caught here is not inherited.
	if hangups := make(chan os.Signal, 1); signal.Ignored(syscall.SIGHUP) {
		signal.Notify(hangups, syscall.SIGHUP)
	}
	for name, c := range map[string]struct {
		signal syscall.Signal
		wait   string
	}{
		"SIGTERM": {syscall.SIGTERM, "sys.sleep(60)"},
		"SIGHUP":  {syscall.SIGHUP, "while true do end"},
		// Nobody reads this output, and such a write cannot be cancelled.
		"stuck": {syscall.SIGTERM, "io.write(('x'):rep(1e7))"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShell(t)
			s.write("model.t7", "old")
			process, _, wait := started(s, `
				log = io.open('log', 'w') log:write 'kept'
				torch.class('Slow').write = function() print 'saving' `+c.wait+` end
				torch.save('model.t7', {torch.ones(1e5), Slow()})`)
			if err := process.Signal(c.signal); err != nil {
				t.Fatal(err)
			}
			const bySignal = -1
			if got := wait(); got.status != bySignal || s.read("model.t7") != "old" || name != "stuck" && s.read("log") != "kept" {
				t.Error(got)
			}
			s.hasNoTemporaryFile()
		})
	}
}

func TestAWriteThatFailsIsAFailure(t *testing.T) {
	s := newShell(t)
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip(err)
	}
	const full = "No space left on device"
	for _, source := range []string{
		"require('optim').Logger('/dev/full'):add{loss = 1}",
		"torch.CmdLine():log('/dev/full', {})",
		"xlua.log('/dev/full') print(('x'):rep(1e5))",
		"io.open('/dev/full', 'w'):write 'x'",
		"io.open('/dev/full', 'w'):write 'x' os.exit(0)",
		"io.output('/dev/full') io.write(('x'):rep(1e5))",
		"torch.DiskFile('/dev/full', 'w'):writeInt(1)",
		"f = io.open('/dev/full', 'w') f:write 'x' f:flush() assert(f:close())",
		"require('threads').Threads(1):addjob(function() f = io.open('/dev/full', 'w'):write 'x' end)",
	} {
		s.fails(1, full, "-e", source)
	}
	s.prints("false\n", "-e", "print((pcall(function() require('optim').Logger('/dev/full'):add{loss = 1} end)))")
	s.fails(3, full, "-e", "io.open('/dev/full', 'w'):write 'x' os.exit(3)")

	s.write("in.csv", "a\n1\n")
	for _, args := range [][]string{
		{"inspect", "in.csv"}, {"--help"}, {"-v"}, {"-e", "io.write 'x' io.flush()"}, {"-e", "print 'x' os.exit(true)"},
	} {
		if got := s.runInto("/dev/full", args...); got.status != 1 || !strings.Contains(got.stderr, full[1:]) {
			t.Errorf("wick %q: %v", args, got)
		}
	}
}
