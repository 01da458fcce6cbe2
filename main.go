// Wick runs Torch7-style Lua programs. Run wick --help for its usage.
package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/bindings/threads"
	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/repl"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
	"github.com/wicklua/wick/vm/profile"
	"github.com/wicklua/wick/vm/profile/pprof"
)

const usage = `Usage: wick [options] [script [arguments]]
       wick inspect FILE    describe a .t7, a model, arrays or a dataset
       wick convert IN OUT  between formats of arrays, datasets or models
       wick diff A B        run two models, and say where they differ
       wick install NAME    a rock in pure Lua, such as penlight or rnn

Runs a Torch7-style Lua script, or standard input if that is piped or the
script is "-". With no script on a terminal, it starts a prompt.

  -e code          run code first
  -l module        require a module first (also -lmodule)
  -i               start the prompt afterwards
  --profile        end with the costliest functions, lines and layers
  --profile=FILE   write them for go tool pprof instead
  --trust          let functions in loaded files do all that the script can
  -v               print the version and the instruction set in use
  -h, --help       print this text; each tool has its own

At the prompt, ? gives a tour, ?name gives help, and who() lists variables.
There, debug opens the call that failed. debug.debug() stops a running script.
Modules that are not built in are found through LUA_PATH (";;" is the default).
NO_COLOR turns colour off. WICK_HISTORY replaces ~/.wick_history.
`

//go:embed scripts/tools
var builtIn embed.FS

var tools = []string{"inspect", "convert", "diff", "install"}

// command is a parsed command line.
type command struct {
	words  []string // all of it, the program's name first
	script int      // the script's place in words, or len(words)
	steps  []step

	tool, interactive, version, help, trust, profile bool

	profileFile string
}

// step is an -e or -l option. They run in the order given.
type step struct {
	option byte
	value  string
}

func main() {
	c, err := parse(os.Args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "wick: %v\nTry wick --help.\n", err)
		os.Exit(2)
	}
	ctx := untilTerminated()
	err = c.execute(ctx)
	if by, ok := errors.AsType[terminated](context.Cause(ctx)); ok {
		die(by.signal)
	}
	atomicfile.Abandon() // A thread that would not stop may still be saving.
	os.Exit(report(err))
}

// terminated is the cause of a context that SIGTERM or SIGHUP ended.
type terminated struct{ signal os.Signal }

func (t terminated) Error() string { return t.signal.String() }

// untilTerminated returns a context that ends when the process is told to, so
// that files are flushed and the terminal is restored. If that takes long, the
// process dies without.
func untilTerminated() context.Context {
	const grace = 2 * time.Second
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as nohup arranges
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		first := <-signals
		cancel(terminated{first})
		time.Sleep(grace) // A closed terminal sends two signals, so a second means no hurry.
		die(first)
	}()
	return ctx
}

// untilInterrupted returns a context that Ctrl-C ends. A second Ctrl-C ends the
// process. One that comes while taken reports true is somebody else's.
func untilInterrupted(parent context.Context, taken func() bool) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancel(parent)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt)
	go func() {
		again := false
		for interrupt := range signals {
			if again {
				die(interrupt)
			}
			if again = !taken(); again {
				cancel()
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		cancel()
	}
}

// die ends the process by a signal, as its parent expects to hear, and leaves no
// temporary file.
func die(by os.Signal) {
	atomicfile.Abandon()
	signal.Reset(by)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(by) == nil {
		time.Sleep(time.Second) // Delivery is not instant, and a first process is immune.
	}
	os.Exit(128 + int(by.(syscall.Signal)))
}

// parse follows lua(1) and not package flag, which has no -lname.
func parse(words []string) (*command, error) {
	c := &command{words: words}
	for c.script = 1; c.script < len(words); c.script++ {
		switch word := words[c.script]; {
		case word == "-" || !strings.HasPrefix(word, "-"):
			c.tool = slices.Contains(tools, word)
			return c, nil
		case word == "--":
			c.script++
			return c, nil
		case word == "-i" || word == "--interactive":
			c.interactive = true
		case word == "-v" || word == "--version":
			c.version = true
		case word == "-h" || word == "--help":
			c.help = true
		case word == "--trust":
			c.trust = true
		case word == "--profile=":
			return nil, errors.New("--profile= needs the name of a file")
		case word == "--profile" || strings.HasPrefix(word, "--profile="):
			c.profile = true
			_, c.profileFile, _ = strings.Cut(word, "=")
		case word == "-e" || word == "-l":
			if c.script++; c.script == len(words) {
				return nil, fmt.Errorf("%s needs an argument", word)
			}
			c.steps = append(c.steps, step{word[1], words[c.script]})
		case word[1] == 'e' || word[1] == 'l':
			c.steps = append(c.steps, step{word[1], word[2:]})
		default:
			return nil, fmt.Errorf("unknown option %q", word)
		}
	}
	// Given nothing to do, it does what standard input says.
	if !c.interactive && !c.version && !slices.ContainsFunc(c.steps, func(s step) bool { return s.option == 'e' }) {
		if c.interactive = term.IsTerminal(int(os.Stdin.Fd())); !c.interactive {
			c.words = append(c.words, "-")
		}
	}
	if c.profile && c.script == len(c.words) && len(c.steps) == 0 {
		return nil, errors.New(`--profile needs a script; at the prompt, put "profile" before a statement`)
	}
	return c, nil
}

func (c *command) execute(ctx context.Context) (err error) {
	if c.help {
		_, err := fmt.Print(usage)
		return err
	}
	if c.version {
		if _, err := fmt.Println(version()); err != nil {
			return err
		}
	}
	vm.TuneCollector()
	options := vm.Options{Modules: all.Modules(), TrustFiles: c.trust}
	if c.tool {
		options.FS, _ = fs.Sub(builtIn, "scripts/tools") // it fails only on a malformed name
	}
	m, err := vm.New(options)
	if err != nil {
		return err
	}
	defer func() {
		closing := m.Close()
		if code, ok := exitCode(err); err == nil || ok && code == 0 && closing != nil {
			err = closing
		} else if closing != nil && !errors.Is(err, closing) {
			report(closing)
		}
	}()
	if err := errors.Join(all.Preload(ctx, m), repl.ReplacePrint(m), m.Machine().Do(ctx, c.setArg)); err != nil {
		return err
	}
	if c.interactive {
		repl.KeepFailures(m)
	}
	if err = c.runProfiled(ctx, m); !c.interactive || exited(err) || ctx.Err() != nil {
		return err
	}
	report(err) // the state that failed is what the user came to look at
	return prompt(ctx, m, err)
}

// runProfiled is run, with the profile if one was asked for, however the script ends.
func (c *command) runProfiled(ctx context.Context, m *vm.VM) error {
	if !c.profile {
		return c.run(ctx, m)
	}
	save := func(p *profile.Profile) error {
		_, err := fmt.Fprint(m.Machine().Stderr(), "\n", p)
		return err
	}
	if c.profileFile != "" {
		path, err := writablePath(c.profileFile)
		if err != nil {
			return err
		}
		save = func(p *profile.Profile) error {
			return atomicfile.Save(nil, path, func(w io.Writer) error { return pprof.Write(w, p) })
		}
	}
	profiler, err := profile.Start(m)
	if err != nil {
		return err
	}
	err = c.run(ctx, m)
	m.Machine().Lost(save(profiler.Stop()))
	return err
}

// writablePath finds out before a long run that a file cannot be saved after it.
// The path that it returns holds if the script changes folder.
func writablePath(name string) (string, error) {
	if info, err := os.Stat(name); err != nil || info.Mode().IsRegular() || info.IsDir() {
		draft, err := atomicfile.Create(name)
		if err != nil {
			return "", err
		}
		draft.Discard()
	}
	return filepath.Abs(name)
}

// run does the options' steps and then the script. The first Ctrl-C stops it
// with its output flushed and its files whole, and a second one kills it.
func (c *command) run(ctx context.Context, m *vm.VM) error {
	debugger := repl.Attach(m, promptOptions())
	defer debugger.Close()
	ctx, release := untilInterrupted(ctx, debugger.Stopped)
	defer release()

	for _, s := range c.steps {
		if err := s.run(ctx, m); err != nil {
			return err
		}
	}
	if err := c.runScript(ctx, m); err != nil || c.interactive {
		return err
	}
	return threads.Finish(ctx, m)
}

func (c *command) runScript(ctx context.Context, m *vm.VM) error {
	if c.script == len(c.words) {
		return nil
	}
	path, args := c.words[c.script], []machine.Value{}
	for _, word := range c.words[c.script+1:] {
		args = append(args, machine.String(word))
	}
	switch {
	case c.tool:
		// A tool must not run Lua files that happen to lie in the current folder.
		return runSource(ctx, m, "="+path, "package.path = '' require('"+path+"')(...)", args...)
	case path == "-":
		source, err := io.ReadAll(os.Stdin)
		if err != nil {
			return err
		}
		return runSource(ctx, m, "=stdin", string(source), args...)
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return runSource(ctx, m, "@"+path, string(source), args...)
}

// setArg sets the global arg: the script at 0, its arguments after it, and
// what came before at negative indices.
func (c *command) setArg(L *machine.Thread) error {
	arg := machine.NewTable(0, 0)
	if c.script == len(c.words) {
		arg.SetInt(0, machine.String(c.words[0]))
	} else {
		for i, word := range c.words {
			arg.SetInt(i-c.script, machine.String(word))
		}
	}
	L.SetGlobal("arg", arg.Value())
	return nil
}

func (s step) run(ctx context.Context, m *vm.VM) error {
	if s.option == 'e' {
		return runSource(ctx, m, "=(command line)", s.value)
	}
	return m.Machine().Do(ctx, func(L *machine.Thread) error {
		module := L.Require(s.value)
		if L.Runtime().Globals().GetString(s.value).IsNil() {
			L.Runtime().Globals().SetString(s.value, module) // as Lua 5.2 does, so that -ltds is of use
		}
		return nil
	})
}

// runSource drops the chunk's results, which vm.VM.Run would hand to gopher-lua.
func runSource(ctx context.Context, m *vm.VM, name, source string, args ...machine.Value) error {
	return m.Machine().Do(ctx, func(L *machine.Thread) error {
		chunk, err := L.Load(source, name)
		if err != nil {
			return machine.Bare(err)
		}
		L.CallFirst(chunk.Value(), args...)
		return nil
	})
}

func promptOptions() repl.Options {
	history, chosen := os.LookupEnv("WICK_HISTORY")
	if home, err := os.UserHomeDir(); !chosen && err == nil {
		history = filepath.Join(home, ".wick_history")
	}
	return repl.Options{HistoryFile: history, Shell: true, Advice: all.Advice}
}

// prompt starts the prompt, after a script that may have failed.
func prompt(ctx context.Context, m *vm.VM, failure error) error {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Printf("%s\nType ? for a tour, and Ctrl-D to leave.\n", version())
	}
	options := promptOptions()
	options.Failure = failure
	return repl.Run(ctx, m, options)
}

func exited(err error) bool {
	_, ok := exitCode(err)
	return ok
}

// exitCode returns the status that a script gave os.exit, if it ended that way.
func exitCode(err error) (int, bool) {
	if failure, ok := errors.AsType[*vm.Error](err); ok {
		return failure.ExitCode()
	}
	return 0, false
}

// report prints a failure, and returns the exit status.
func report(err error) int {
	if code, ok := exitCode(err); ok || err == nil {
		return code
	}
	repl.PrintError(os.Stderr, fmt.Errorf("wick: %w", err))
	if advice := all.Advice(err); advice != "" {
		fmt.Fprintln(os.Stderr, advice)
	}
	if errors.Is(err, context.Canceled) {
		return 130 // what a shell makes of an interrupt
	}
	return 1
}

// These are set by scripts/release. Any other build has what Go recorded.
var release, commit string

// pseudoVersion matches what Go calls a commit that has no tag.
var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})`)

func version() string {
	name, revision, modified := "(devel)", "unknown", ""
	if info, ok := debug.ReadBuildInfo(); ok {
		name = cmp.Or(info.Main.Version, name)
		if match := pseudoVersion.FindStringSubmatch(name); match != nil {
			revision = match[1]
		}
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				revision = setting.Value
			case setting.Key == "vcs.modified" && setting.Value == "true":
				modified = " with changes"
			}
		}
	}
	return fmt.Sprintf("wick %s, commit %.12s%s, Lua 5.1, %s/%s, %s kernels",
		cmp.Or(release, name), cmp.Or(commit, revision), modified, runtime.GOOS, runtime.GOARCH, kernel.InstructionSet())
}
