package repl_test

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/wicklua/wick/repl"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newVM(t *testing.T, options vm.Options) *vm.VM {
	t.Helper()
	m, err := vm.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

// converse returns what a session answers, less any times, which the machine decides.
func converse(t *testing.T, m *vm.VM, options repl.Options, input string) string {
	t.Helper()
	var out, kept strings.Builder
	options.Stdin, options.Stdout = strings.NewReader(input), &out
	if err := repl.Run(t.Context(), m, options); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		if !strings.HasSuffix(line, " s]\n") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func TestInputs(t *testing.T) {
	for _, c := range []struct{ input, want string }{
		{"=1, 2\n\n", "1\t2\n"},
		{"'a' -- not silent;\n';'", "a\n;\n"},
		{"[[a\nb]]", "\"a\\nb\"\n"},
		{"''\n'é\\255'\n'\\226\\128\\174'", "\"\"\n\"é\\255\"\n\"\\226\\128\\174\"\n"},
		{"local _, b = 1, 2\nb + 1\n_", "3\n3\n"},
		{"local x = 1\nfunction f() return x end\nlocal x = 2\nf(), x", "1\t2\n"},
		{"local x = 1\nlocal x = error('no', 0)\nx", "no\n1\n"},
		{"{[2] = 0, [10] = 0, ['2'] = 0, [true] = 0, b = {}}", "{\n  2 : 0\n  10 : 0\n  \"2\" : 0\n  b : {}\n  true : 0\n}\n"},
		{"print({1})", "{\n  1 : 1\n}\n"},
		{"setmetatable({}, {__tostring = function() error('broken', 0) end}) and 1", "1\n"},
		{"if x then", "stdin:1: 'end' expected near '<eof>'\n"},
		{"prnit(1)", "stdin:1: attempt to call global 'prnit' (a nil value)\nDid you mean print?\n"},
		{"('x'):uper()", "stdin:1: attempt to call method 'uper' (a nil value)\nDid you mean upper?\n"},
		{"zzzzzz()", "stdin:1: attempt to call global 'zzzzzz' (a nil value)\n"},
		{"$ echo hello", "shell commands are not available at this prompt\n"},
		{"?os.exit(1)", "? takes a name, as in ?torch.addmm or ?x:sum\n"},
		{"who()", "You have no variables yet.\n"},
	} {
		if got := converse(t, newVM(t, vm.Options{}), repl.Options{}, c.input); got != c.want {
			t.Errorf("%q gave %q, want %q", c.input, got, c.want)
		}
	}
}

func TestATableThatBranchesWithoutEndIsBounded(t *testing.T) {
	input := "t = {} for _ = 1, 9 do local u = {} for i = 1, 50 do u[i] = t end t = u end\nt"
	if lines := strings.Count(converse(t, newVM(t, vm.Options{}), repl.Options{}, input), "\n"); lines < 100 || lines > 250 {
		t.Errorf("%d lines", lines)
	}
}

func TestTheShellObeysTheVM(t *testing.T) {
	got := converse(t, newVM(t, vm.Options{Deny: host.Processes}), repl.Options{Shell: true}, "$ echo hello")
	if !strings.Contains(got, "no access to processes") {
		t.Errorf("got %q", got)
	}
}

func TestTheSessionGivesItsGlobalsBack(t *testing.T) {
	var own strings.Builder
	m := newVM(t, vm.Options{Stdout: &own})
	converse(t, m, repl.Options{}, "kept = 1")
	if _, err := m.Eval(t.Context(), "print(kept, who)"); err != nil || own.String() != "1\tnil\n" {
		t.Errorf("the VM printed %q (%v)", own.String(), err)
	}
}

func TestCancellationEndsASessionThatWaits(t *testing.T) {
	in, feed := io.Pipe()
	defer feed.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(feed, "x = 1") // it returns once the session is reading
		cancel()
	}()
	if err := repl.Run(ctx, newVM(t, vm.Options{}), repl.Options{Stdin: in}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func ExampleRun() {
	m, _ := vm.New(vm.Options{})
	defer m.Close()
	_ = m.Set("limit", 10)

	input := strings.NewReader("local doubled = limit * 2\ndoubled + 1\n")
	_ = repl.Run(context.Background(), m, repl.Options{Stdin: input, Stdout: os.Stdout, Prompt: "> "})
	// Output:
	// > > 21
	// >
}
