// Package repl is wick's interactive prompt, for any VM and any streams.
//
//	err := repl.Run(ctx, m, repl.Options{Stdin: conn, Stdout: conn, Prompt: "app> "})
//
// On a terminal it has line editing, history, completion and colour. On other
// streams it reads plain lines, and evaluates them in the same way.
//
// It has a debugger, which [Attach] also offers to scripts that run without it.
//
// Whoever is at the prompt can do all that a script can. Limit that with
// vm.Options.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"

	"golang.org/x/term"

	"github.com/wicklua/wick/repl/internal/editor"
	"github.com/wicklua/wick/repl/internal/names"
	"github.com/wicklua/wick/repl/internal/show"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Options configures a session. The zero value uses the VM's own streams.
type Options struct {
	// Stdin, if set, is where input comes from.
	Stdin io.Reader
	// Stdout, if set, gets results, errors and what print prints. io.write
	// still writes to the VM's own output.
	Stdout io.Writer

	// Prompt is shown before each input. If it is empty, a terminal shows
	// "wick> " and other streams show nothing.
	Prompt string
	// HistoryFile, if set, keeps the inputs typed at a terminal.
	HistoryFile string
	// Shell lets "$ command" run a command, if the VM may start processes.
	Shell bool
	// Advice, if set, returns a line to show after an error, or "".
	Advice func(error) string
	// Failure, if set, is the VM's latest error, for the word "debug" to look into.
	// It must have happened after [KeepFailures].
	Failure error
}

// KeepFailures has m's errors keep their calls' variables from now on, for Options.Failure.
func KeepFailures(m *vm.VM) { m.Machine().KeepFrames(true) }

// Run evaluates inputs on m until the input ends, and then returns nil. It
// returns early with ctx's cause, a failure to read, or the [*vm.Error] of
// os.exit. Nothing else may use m meanwhile, though a Go function that a script
// called may call Run.
//
// For as long as it runs, print, who and debug.debug are the prompt's. If the
// input is the process's own, an interrupt signal stops the statement that is
// running and not the process.
func Run(ctx context.Context, m *vm.VM, options Options) error {
	s := newSession(m, options)
	s.failed = s.runtime.FramesOf(options.Failure)
	if err := s.runtime.Do(ctx, func(L *machine.Thread) error {
		err := s.connect(L)
		if err == nil {
			s.enter(L)
		}
		return err
	}); err != nil {
		return err
	}
	defer s.disconnect()
	defer s.leave()
	defer s.serveDebug()()
	if len(s.failed) > 0 {
		s.hint(debugHint)
	}
	if err := s.converse(ctx); !errors.Is(err, errEndOfInput) && !errors.Is(err, errLeft) {
		return err
	}
	return nil
}

// converse reads and answers until an input, or the lack of one, ends that.
func (s *session) converse(ctx context.Context) error {
	for {
		if err := s.runtime.Flush(); err != nil {
			return err
		}
		source, err := s.read(ctx)
		if err == nil {
			err = s.understand(ctx, source)
		}
		if err != nil {
			return err
		}
	}
}

// session is one run of the prompt.
type session struct {
	Options
	vm      *vm.VM
	runtime *machine.Runtime

	out, problems io.Writer
	screen        io.Writer // where out leads
	colour        bool
	editor        *editor.Editor // nil unless both streams are a terminal
	lines         lineReader

	interrupts chan os.Signal
	cancel     context.CancelCauseFunc // of the innermost input that is running
	cancelling sync.Mutex              // held to change that, and by another goroutine to use it

	scope      *machine.Scope
	inherited  names.Values // the globals that were there at the start
	borrowed   names.Values // those that leave gives back
	keptFrames bool         // the VM's own setting

	debugging
}

func newSession(m *vm.VM, options Options) *session {
	return &session{Options: options, vm: m, runtime: m.Machine(), scope: machine.NewScope()}
}

// connect chooses the streams, and how to read.
func (s *session) connect(L *machine.Thread) (err error) {
	in, screen, stderr := s.runtime.Streams()
	s.out, s.problems = s.runtime.Stdout(), s.runtime.Stderr()
	if s.attached && !isTerminal(screen) && isTerminal(stderr) {
		screen, s.out = stderr, s.problems // The script's output is going to a file.
	}
	if s.Stdin != nil {
		in = s.Stdin
	}
	if s.Stdout != nil {
		screen, s.out, s.problems = s.Stdout, s.Stdout, s.Stdout
	}
	s.screen, s.colour = screen, wantsColour(screen)

	keyboard, _ := in.(*os.File)
	switch {
	case isTerminal(keyboard) && isTerminal(screen) && os.Getenv("TERM") != "dumb":
		if s.editor, err = editor.New(keyboard, screen.(*os.File), s.HistoryFile, s.complete); err != nil {
			return err
		}
		s.lines = s.editor
	case s.Stdin == nil:
		s.lines = newSharedInput(L, s)
	default:
		s.lines = newOwnInput(s)
	}
	if s.Prompt == "" && isTerminal(keyboard) {
		s.Prompt = "wick> "
	}
	if keyboard == os.Stdin {
		s.interrupts = make(chan os.Signal, 1)
	}
	return nil
}

func (s *session) disconnect() {
	if s.editor != nil {
		s.editor.Close()
	}
}

// enter takes over interrupts and some globals, until leave.
func (s *session) enter(L *machine.Thread) {
	if s.interrupts != nil {
		signal.Notify(s.interrupts, os.Interrupt)
	}
	s.keptFrames = s.runtime.KeepFrames(true)
	s.inherited = fields(L.Runtime().Globals().Value())
	s.borrowed = names.Values{}
	s.borrow(L, "print", newPrint(s.out, s.screen).Value())
	if s.inherited.Get("who").IsNil() {
		s.borrow(L, "who", s.newWho().Value())
	}
}

func (s *session) borrow(L *machine.Thread, name string, value machine.Value) {
	s.borrowed[name], s.inherited[name] = L.Runtime().Globals().GetString(name), value
	L.Runtime().Globals().SetString(name, value)
}

func (s *session) leave() {
	s.runtime.KeepFrames(s.keptFrames)
	globals := s.runtime.Globals()
	for name, before := range s.borrowed {
		if globals.GetString(name).Is(s.inherited.Get(name)) {
			globals.SetString(name, before)
		}
	}
	if s.interrupts != nil {
		signal.Stop(s.interrupts)
	}
}

// locals returns the scope that inputs run in.
func (s *session) locals() *machine.Scope {
	if s.stop != nil {
		return s.stop.Scope().Scope
	}
	return s.scope
}

func (s *session) printer(L *machine.Thread) show.Printer {
	return show.Printer{L: L, Colour: s.colour, Limits: show.Limits{Depth: 5, Entries: 100, Lines: 200, Bytes: 200}}
}

func (s *session) say(text string) { fmt.Fprintln(s.out, text) }

// fields returns the entries of a table that have strings for keys.
func fields(v machine.Value) names.Values {
	named := names.Values{}
	if table, ok := v.AsTable(); ok {
		for key, value := range table.All() {
			if name, ok := key.AsString(); ok {
				named[name] = value
			}
		}
	}
	return named
}

func isTerminal(stream io.Writer) bool {
	file, _ := stream.(*os.File)
	return file != nil && term.IsTerminal(int(file.Fd()))
}

func wantsColour(screen io.Writer) bool {
	return isTerminal(screen) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" &&
		editor.ShowsColour(screen.(*os.File))
}
