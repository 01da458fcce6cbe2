package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/wicklua/wick/repl/internal/frames"
	"github.com/wicklua/wick/repl/internal/show"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Debugger serves debug.debug() in scripts that run with no prompt around them.
type Debugger struct {
	session *session
	detach  func()
}

// Attach makes debug.debug() stop m's scripts at the debugger's prompt, as it does
// during [Run], until the debugger is closed. It touches no stream before the first
// stop. If only the VM's standard error is a terminal, it shows itself there.
//
// Leaving with "exit" ends the call into the VM with [context.Canceled].
func Attach(m *vm.VM, options Options) *Debugger {
	s := newSession(m, options)
	s.attached = true
	return &Debugger{s, s.serveDebug()}
}

// Stopped reports whether a script is stopped at the prompt. An interrupt signal
// is then meant for what was typed there, and not for the script. Any goroutine may call it.
func (d *Debugger) Stopped() bool { return d.session.stopped.Load() }

// Close gives debug.debug and the terminal back. It is a use of the VM.
func (d *Debugger) Close() {
	d.detach()
	d.session.disconnect()
}

// debugging is a session's part in the debugger.
type debugging struct {
	attached bool            // it serves a [Debugger], and has no prompt of its own
	stop     *stop           // nil at the ordinary prompt
	stopped  atomic.Bool     // in a script that can go on
	stops    int             // how many there have been
	failed   []machine.Frame // the calls of the last error
}

// stop is one stay at the debugger's prompt.
type stop struct {
	*frames.Stack
	live bool // the calls are in progress, and have not failed
	// motion is how the script is to go on.
	motion frames.Motion
}

const (
	debugPrompt = "debug> "
	debugHint   = "Type debug to look into the call that failed."
)

const debugTour = `Type Lua to run it in this call, with its variables. Assignments change them.

  where, w           the calls in progress
  up, u, down, d     go to the caller, and back; "up 3" goes further
  list, l            the source around this line; "list 40" around another
  locals             the variables of this call
  step, s            run to the next line, even in a function that this one calls
  next, n            run to the next line of this function
  finish             run until this function has returned
  continue, c        let the script go on; also cont and Ctrl-D
  exit               end the script

A variable comes before a command of one letter. =next shows a variable called next.`

// errResumed ends a stay at the debugger's prompt.
var errResumed = errors.New("repl: resumed")

// serveDebug makes debug.debug the session's own.
func (s *session) serveDebug() (undo func()) {
	library := s.runtime.Loaded().GetString("debug").Table()
	if library == nil {
		return func() {}
	}
	before := library.GetString("debug")
	own := machine.Builtin{Name: "debug", Call: s.breakpoint, Help: machine.Help{
		Name: "debug.debug", Forms: []string{"debug.debug()"},
		Doc: "Stops at a prompt with the caller's variables, from where the script can be stepped or continued.",
	}}.Function().Value()
	library.SetString("debug", own)
	return func() {
		if library.GetString("debug").Is(own) {
			library.SetString("debug", before)
		}
	}
}

// breakpoint is debug.debug. It does not stop what was typed at the debugger's own prompt.
func (s *session) breakpoint(L *machine.Thread) int {
	if s.runtime.Confined() {
		L.Raise(machine.Untrusted("use the debug library"))
	}
	if s.stop == nil {
		s.pause(L, nil)
	}
	return 0
}

// pause stops a running script. If a step has led here, it set out from a function.
func (s *session) pause(L *machine.Thread, from *machine.Function) {
	at := &stop{Stack: frames.NewStack(slices.Collect(L.AllFrames())), live: true}
	if at.Stack == nil {
		return
	}
	frames.StopStepping(s.runtime)
	s.stops++
	s.stopped.Store(true)
	defer s.stopped.Store(false)
	if s.attached {
		if s.lines == nil {
			L.Check(s.connect(L))
		}
		s.enter(L)
		defer s.leave()
	}
	L.Check(s.freshLine())
	switch view := s.view(L, at); from {
	case nil:
		s.say(view.Heading() + view.Source(0, 2) + view.Variables(false))
		s.hint("Stopped by debug.debug(). Type ? for the commands, and c to continue.")
	case at.Current().Function():
		s.say(strings.TrimPrefix(view.Source(0, 0), "\n"))
	default:
		s.say(view.Heading() + view.Source(0, 2))
	}
	switch err := s.stay(s.runtime.Context(), at); {
	case errors.Is(err, errLeft):
		s.abandon()
	case err != nil:
		L.Raise(err)
	case at.motion != frames.Continue:
		from := at.Current().Function()
		at.Step(s.runtime, at.motion, func(L *machine.Thread) { s.pause(L, from) })
	}
	L.Check(s.runtime.Interrupted())
}

// abandon ends the script that is stopped, as Ctrl-C would.
func (s *session) abandon() {
	if s.cancel != nil {
		s.cancel(errInterrupted)
	} else {
		s.runtime.Halt(context.Canceled)
	}
}

// postMortem answers the word "debug".
func (s *session) postMortem(ctx context.Context) error {
	at := &stop{Stack: frames.NewStack(s.failed)}
	if at.Stack == nil {
		s.say("There is no failed call to look into. Put debug.debug() where a script should stop.")
		return nil
	}
	err := s.perform(ctx, "", func(L *machine.Thread, _ string) error {
		view := s.view(L, at)
		s.say(view.Heading() + view.Source(0, 2) + view.Variables(false))
		s.hint("Type ? for the commands, and Ctrl-D to go back.")
		return nil
	})
	if err = cmp.Or(err, s.stay(ctx, at)); errors.Is(err, errLeft) {
		return nil
	}
	return err
}

// stay runs the debugger's prompt, until the user moves on or leaves.
func (s *session) stay(ctx context.Context, at *stop) error {
	defer func(outer *stop, prompt string, failed []machine.Frame) {
		s.stop, s.Prompt, s.failed = outer, prompt, failed
	}(s.stop, s.Prompt, s.failed)
	if s.stop, s.failed = at, nil; s.Prompt != "" {
		s.Prompt = debugPrompt
	}
	if err := s.converse(ctx); !errors.Is(err, errResumed) && !errors.Is(err, errEndOfInput) {
		return err
	}
	return nil
}

func (s *session) view(L *machine.Thread, at *stop) frames.View {
	printer := s.printer(L)
	printer.Limits.Bytes = 60
	return frames.View{Stack: at.Stack, Printer: printer}
}

// hint tells a person at a terminal what to do next.
func (s *session) hint(text string) {
	if s.editor != nil {
		fmt.Fprintln(s.problems, show.Aside.Paint(s.colour, text))
	}
}

var (
	debugCommand = regexp.MustCompile(`^([a-z]+)(?:\s+(\d{1,9}))?$`)
	shortWords   = map[string]string{"w": "where", "u": "up", "d": "down", "l": "list", "s": "step", "n": "next", "c": "continue"}
	motions      = map[string]frames.Motion{
		"step": frames.Into, "next": frames.Over, "finish": frames.Out, "continue": frames.Continue, "cont": frames.Continue,
	}
)

// command obeys an input if it is one of the debugger's commands.
func (s *session) command(ctx context.Context, source string) (obeyed bool, err error) {
	match := debugCommand.FindStringSubmatch(strings.TrimSpace(source))
	if match == nil {
		return false, nil
	}
	at, word := s.stop, match[1]
	number, _ := strconv.Atoi(match[2]) // 0 if there is none
	if long, ok := shortWords[word]; ok && (number > 0 || !s.defines(ctx, word)) {
		word = long
	}
	if motion, ok := motions[word]; ok && number == 0 {
		if !at.live && motion != frames.Continue {
			s.say("This call has failed, and cannot go on. Put debug.debug() before the line to step through it.")
			return true, nil
		}
		at.motion = motion
		return true, errResumed
	}
	var draw func(frames.View) string
	switch word {
	case "where":
		draw = frames.View.Calls
	case "locals":
		draw = func(v frames.View) string { return cmp.Or(v.Variables(true), "This call has no variables.") }
	case "list":
		draw = func(v frames.View) string { return v.Heading() + v.Source(number, 10) }
	case "up", "down":
		by, end := max(number, 1), "This is the outermost call."
		if word == "down" {
			by, end = -by, "This is the innermost call."
		}
		if !at.Move(by) {
			s.say(end)
			return true, nil
		}
		draw = func(v frames.View) string { return v.Heading() + v.Source(0, 2) + v.Variables(false) }
	default:
		return false, nil
	}
	return true, s.perform(ctx, "", func(L *machine.Thread, _ string) error {
		s.say(strings.TrimPrefix(draw(s.view(L, at)), "\n"))
		return nil
	})
}
