// Wick runs Torch7-style Lua programs. Run wick --help for its usage.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"golang.org/x/term"

	"github.com/wicklua/wick/bindings/all"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

const usage = `Usage: wick [options] [script [arguments]]

Runs a Torch7-style Lua script, or standard input if the script is "-" or
input is piped. The globals torch, paths, sys and xlua are loaded already.

Options:
  -e code     run code first
  -l module   require a module first (also -lmodule)
  -v          print the version and the instruction set in use
  -h, --help  print this text
  --          end the options

Modules are found through LUA_PATH, where ";;" stands for the default path.
`

// command is a parsed command line.
type command struct {
	words   []string // all of it, the program's name first
	script  int      // the script's place in words, or len(words)
	steps   []step
	version bool
	help    bool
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
	os.Exit(report(c.execute()))
}

// parse follows lua(1) and not package flag, which has no -lname.
func parse(words []string) (*command, error) {
	c := &command{words: words}
	for c.script = 1; c.script < len(words); c.script++ {
		switch word := words[c.script]; {
		case word == "-" || !strings.HasPrefix(word, "-"):
			return c, nil
		case word == "--":
			c.script++
			return c, nil
		case word == "-v" || word == "--version":
			c.version = true
		case word == "-h" || word == "--help":
			c.help = true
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
	return c, nil
}

func (c *command) execute() (err error) {
	if c.help {
		fmt.Print(usage)
		return nil
	}
	if c.version {
		fmt.Println(version())
	}
	m, err := vm.New(vm.Options{Modules: all.Modules()})
	if err != nil {
		return err
	}
	defer func() {
		if closing := m.Close(); err == nil {
			err = closing
		}
	}()
	ctx := context.Background()
	if err := errors.Join(all.Preload(ctx, m), m.Do(ctx, c.setArg)); err != nil {
		return err
	}
	ranCode := false
	for _, s := range c.steps {
		if err := s.run(ctx, m); err != nil {
			return err
		}
		ranCode = ranCode || s.option == 'e'
	}
	switch {
	case c.script < len(c.words):
		return runScript(ctx, m, c.words[c.script], c.words[c.script+1:])
	case ranCode || c.version:
		return nil
	case term.IsTerminal(int(os.Stdin.Fd())):
		fmt.Print(usage)
		return nil
	}
	return runScript(ctx, m, "-", nil)
}

// setArg sets the global arg: the script at 0, its arguments after it, and
// what came before at negative indices.
func (c *command) setArg(L *lua.LState) error {
	zero := c.script
	if zero == len(c.words) {
		zero = 0
	}
	arg := L.NewTable()
	for i, word := range c.words[:max(zero, 1)] {
		arg.RawSetInt(i-zero, lua.LString(word))
	}
	for i, word := range c.words[c.script:] {
		arg.RawSetInt(i, lua.LString(word))
	}
	L.SetGlobal("arg", arg)
	return nil
}

func (s step) run(ctx context.Context, m *vm.VM) error {
	if s.option == 'e' {
		return runSource(ctx, m, "=(command line)", s.value)
	}
	return m.Do(ctx, func(L *lua.LState) error {
		host.Of(L).Require(L, s.value)
		return nil
	})
}

func runScript(ctx context.Context, m *vm.VM, path string, words []string) error {
	args := make([]any, len(words))
	for i, word := range words {
		args[i] = word
	}
	if path != "-" {
		_, err := m.RunFile(ctx, path, args...)
		return err
	}
	source, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	return runSource(ctx, m, "=stdin", string(source), args...)
}

func runSource(ctx context.Context, m *vm.VM, name, source string, args ...any) error {
	program, err := vm.Compile(name, source)
	if err == nil {
		_, err = m.Run(ctx, program, args...)
	}
	return err
}

// report prints a failure, and returns the exit status.
func report(err error) int {
	if err == nil {
		return 0
	}
	message := err.Error()
	if failure, ok := errors.AsType[*vm.Error](err); ok {
		if code, exited := failure.ExitCode(); exited {
			return code
		}
		message = strings.TrimSpace(message + "\n" + failure.Traceback())
	}
	fmt.Fprintln(os.Stderr, "wick:", message)
	return 1
}

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return fmt.Sprintf("wick %s, Lua 5.1, %s/%s, %s kernels", release, runtime.GOOS, runtime.GOARCH, kernel.InstructionSet())
}
