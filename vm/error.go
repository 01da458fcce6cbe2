package vm

import (
	"errors"

	"github.com/wicklua/wick/vm/internal/bridge"
	"github.com/wicklua/wick/vm/internal/syntax"
	"github.com/wicklua/wick/vm/machine"
)

// Causes to test for with [errors.Is]. Cancellation gives the context's cause.
var (
	// ErrSteps says that a call ran out of Options.MaxSteps.
	ErrSteps = machine.ErrSteps
	// ErrMemory says that an allocation was refused.
	ErrMemory = machine.ErrMemory
	// ErrIncomplete marks a syntax error that more source might mend.
	ErrIncomplete = syntax.ErrIncomplete
	// ErrClosed is what a VM returns after Close.
	ErrClosed = machine.ErrClosed
)

// Error is a script's failure: a syntax error, an error that it raised or did
// not catch, a panic in a Go function, cancellation, or os.exit.
type Error struct {
	// Message is the error as Lua shows it, usually "file:line: text".
	Message string
	// File and Line are where the script was.
	File string
	Line int
	// Value is what was thrown, as [VM.Eval] would return it.
	Value any
	// Stack is the calls that were in progress, innermost first, through any
	// pcall or coroutine that the error passed. The middle of a deep one is left out.
	Stack []Frame

	cause error
	trace machine.Trace
}

// Frame is one call on a script's stack.
type Frame struct {
	// File and Line are where the call had got to. They are zero for a Go function.
	File string
	Line int
	// Function is as a traceback has it: "function 'f'", "main chunk" and so on.
	Function string
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the Go error behind the failure, or nil.
func (e *Error) Unwrap() error { return e.cause }

// Traceback returns the stack as debug.traceback prints it, or "" if the
// script never ran.
func (e *Error) Traceback() string {
	if len(e.trace) == 0 {
		return ""
	}
	return e.trace.String()
}

// ExitCode returns the status that the script gave os.exit, and whether that
// is how it ended.
func (e *Error) ExitCode() (code int, exited bool) {
	if exit, ok := errors.AsType[*machine.ExitError](e.cause); ok {
		return exit.Code, true
	}
	return 0, false
}

func newError(L *machine.Thread, f *machine.Failure, message string) error {
	e := &Error{Message: message, File: f.At.File, Line: f.At.Line, cause: f.Cause, trace: f.Stack}
	// A table that cannot cross is left out, and the message still tells of it.
	_ = L.Guard(func() { e.Value = bridge.ToGo(L, f.Value) })
	if unloadable, ok := errors.AsType[*syntax.Error](f.Cause); ok && e.Line == 0 {
		e.File, e.Line = unloadable.File, unloadable.Line
	}
	for _, site := range f.Stack {
		at := site.Position()
		if e.Line == 0 {
			e.File, e.Line = at.File, at.Line
		}
		e.Stack = append(e.Stack, Frame{File: at.File, Line: at.Line, Function: site.Function()})
	}
	return e
}

// loadError is the error for a chunk that did not compile.
func loadError(err error) error {
	e := &Error{Message: err.Error(), Value: err.Error(), cause: err}
	if unloadable, ok := errors.AsType[*syntax.Error](err); ok {
		e.File, e.Line = unloadable.File, unloadable.Line
	}
	return e
}
