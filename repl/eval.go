package repl

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/wicklua/wick/repl/internal/show"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

const (
	chunkName = "=stdin"
	// slow is how long a statement must take for its time to be shown.
	slow = 250 * time.Millisecond
)

var errInterrupted = errors.New("interrupted")

// kind is what an input asks for.
type kind int

const (
	nothing kind = iota
	aChunk
	aQuestion
	aCommand
)

var trailingQuestion = regexp.MustCompile(`^[\w.:]+\s*\?$`)

func classify(source string) kind {
	switch source = strings.TrimSpace(source); {
	case source == "":
		return nothing
	case source[0] == '?' || trailingQuestion.MatchString(source):
		return aQuestion
	case source[0] == '$':
		return aCommand
	}
	return aChunk
}

// respond handles one input. It returns only the errors that end the session.
func (s *session) respond(ctx context.Context, source string) error {
	var do func(L *machine.Thread, source string) error
	switch classify(source) {
	case nothing:
		return nil
	case aChunk:
		do = s.evaluate
	case aQuestion:
		do = s.explain
	case aCommand:
		do = s.shell
	}
	return s.perform(ctx, source, do)
}

// perform is the part of respond that runs in the VM, and reports how that went.
func (s *session) perform(ctx context.Context, source string, do func(L *machine.Thread, source string) error) error {
	running, stop := s.interruptible(ctx)
	start, stops := time.Now(), s.stops
	err := s.runtime.Do(running, func(L *machine.Thread) error { return do(L, source) })
	took := time.Since(start)
	stop()
	if failure, ok := errors.AsType[*vm.Error](err); ok {
		if _, exited := failure.ExitCode(); exited {
			return err
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := s.freshLine(); err != nil {
		return err
	}
	if err != nil {
		s.complain(ctx, source, err)
	}
	if took >= slow && s.stops == stops { // Time at the debugger's prompt is not the statement's.
		fmt.Fprintln(s.problems, show.Aside.Paint(s.colour, fmt.Sprintf("[%.2f s]", took.Seconds())))
	}
	return s.runtime.Flush()
}

func (s *session) freshLine() error {
	err := s.runtime.Flush()
	if s.editor != nil {
		s.editor.FreshLine()
	}
	return err
}

// interruptible returns a context that Ctrl-C ends, from now until stop.
func (s *session) interruptible(parent context.Context) (ctx context.Context, stop func()) {
	select {
	case <-s.interrupts: // meant for an earlier statement
	default:
	}
	ctx, cancel := context.WithCancelCause(parent)
	outer := s.swapCancel(cancel)
	var watching sync.WaitGroup
	if outer == nil { // An input at a stop lies inside the one that stopped, whose watch serves both.
		watching.Go(func() { s.watch(ctx) })
	}
	return ctx, func() {
		cancel(nil)
		watching.Wait()
		s.swapCancel(outer)
	}
}

func (s *session) swapCancel(cancel context.CancelCauseFunc) (before context.CancelCauseFunc) {
	s.cancelling.Lock()
	defer s.cancelling.Unlock()
	before, s.cancel = s.cancel, cancel
	return before
}

// watch has each interrupt end the innermost input, until ctx ends.
func (s *session) watch(ctx context.Context) {
	for {
		select {
		case <-s.interrupts:
			s.cancelling.Lock()
			s.cancel(errInterrupted)
			s.cancelling.Unlock()
		case <-ctx.Done():
			return
		}
	}
}

// asChunk returns the source to run for an input: an expression if it is one,
// and otherwise statements.
func asChunk(source string) (string, error) {
	// Lua 5.1's own prompt needs "=" before an expression, and fingers remember.
	expression := "return " + strings.TrimPrefix(strings.TrimLeft(source, " \t"), "=")
	_, notExpression := vm.Compile(chunkName, expression)
	if notExpression == nil {
		return expression, nil
	}
	_, err := vm.Compile(chunkName, source)
	if err != nil && errors.Is(notExpression, vm.ErrIncomplete) && !errors.Is(err, vm.ErrIncomplete) {
		err = notExpression
	}
	return source, err
}

func (s *session) evaluate(L *machine.Thread, source string) error {
	chunk, err := asChunk(source)
	if err != nil {
		return plainError{err}
	}
	fn, err := s.locals().Load(L, chunk, chunkName)
	if err != nil {
		return plainError{err}
	}
	if s.stop != nil {
		s.stop.Scope().Call(L, fn)
	} else {
		L.Push(fn.Value())
		L.Call(0, machine.MultRet)
	}
	results := L.Top()
	if results == 0 {
		return nil
	}
	s.setLast(L, L.Get(1))
	if strings.HasSuffix(strings.TrimSpace(scan(source).code), ";") {
		return nil
	}
	texts, separator := make([]string, results), "\t"
	for i := range texts {
		if texts[i] = s.printer(L).Result(L.Get(i + 1)); strings.Contains(texts[i], "\n") {
			separator = "\n"
		}
	}
	s.say(strings.Join(texts, separator))
	return nil
}

// setLast sets _, and also the local that an input such as "local _, i = x:max(1)"
// has put in front of it. A script that is stopped keeps its own.
func (s *session) setLast(L *machine.Thread, value machine.Value) {
	if s.stop != nil {
		s.locals().Cells()["_"] = machine.NewCell(value)
		return
	}
	L.Runtime().Globals().SetString("_", value)
	if local := s.scope.Cells()["_"]; local != nil {
		local.Set(value)
	}
}

func (s *session) shell(L *machine.Thread, source string) error {
	if !s.Shell {
		return plainError{errors.New("shell commands are not available at this prompt")}
	}
	L.Push(L.Field(L.Require("os"), "execute"))
	L.Push(machine.String(strings.TrimSpace(source)[1:]))
	L.Call(1, 3)
	if !L.Get(1).Truth() {
		return plainError{fmt.Errorf("%s %s", L.Get(2), L.Get(3))}
	}
	return nil
}

// plainError is a failure that has no place in a script, and so no traceback.
type plainError struct{ error }

// complain reports a failed input, with a traceback if it failed somewhere
// else than on the lines just typed. At the debugger's prompt, "where" shows that.
func (s *session) complain(ctx context.Context, source string, err error) {
	message, trace := err.Error(), ""
	if plain, ok := errors.AsType[plainError](err); ok {
		message = plain.Error()
	} else if failure, ok := errors.AsType[*vm.Error](err); ok {
		if s.failed = s.runtime.FramesOf(err); s.stop == nil && isDeep(failure.Traceback()) {
			trace = failure.Traceback()
		}
	}
	if errors.Is(err, errInterrupted) {
		message = errInterrupted.Error()
	}
	fmt.Fprintln(s.problems, show.Failure.Paint(s.colour, show.Text(message)))
	if trace != "" {
		fmt.Fprintln(s.problems, show.Aside.Paint(s.colour, show.Text(trace)))
	}
	_ = s.runtime.Do(ctx, func(L *machine.Thread) error { // a hint is worth no second error
		if meant := s.suggest(L, source, message); meant != "" {
			fmt.Fprintf(s.problems, "Did you mean %s?\n", meant)
		}
		return nil
	})
	if s.Advice != nil {
		if advice := s.Advice(err); advice != "" {
			fmt.Fprintln(s.problems, advice)
		}
	}
	if trace != "" && !errors.Is(err, errInterrupted) {
		s.hint(debugHint)
	}
}

// isDeep reports whether a traceback has a Lua frame that is not an input's own.
func isDeep(traceback string) bool {
	for frame := range strings.Lines(traceback) {
		frame = strings.TrimSpace(frame)
		own := strings.HasPrefix(frame, chunkName[1:]+":") && strings.HasSuffix(frame, "in main chunk")
		if !own && !strings.HasPrefix(frame, "[") && strings.Contains(frame, ": in ") {
			return true
		}
	}
	return false
}
