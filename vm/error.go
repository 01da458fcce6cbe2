package vm

import (
	"errors"

	"github.com/wicklua/wick/vm/internal/bridge"
	"github.com/wicklua/wick/vm/internal/compile"
	"github.com/wicklua/wick/vm/internal/engine"
)

// Causes to test for with [errors.Is]. Cancellation gives the context's cause.
var (
	// ErrSteps says that a call ran out of Options.MaxSteps.
	ErrSteps = engine.ErrSteps
	// ErrMemory says that an allocation was refused.
	ErrMemory = engine.ErrMemory
	// ErrIncomplete marks a syntax error that more source might mend.
	ErrIncomplete = compile.ErrIncomplete
	// ErrClosed is what a VM returns after Close.
	ErrClosed = errors.New("vm: closed")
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

	cause error
	trace engine.Trace
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the Go error behind the failure, or nil.
func (e *Error) Unwrap() error { return e.cause }

// Traceback returns the stack as debug.traceback prints it, or "" if the
// script never ran.
func (e *Error) Traceback() string { return e.trace.String() }

// ExitCode returns the status that the script gave os.exit, and whether that
// is how it ended.
func (e *Error) ExitCode() (code int, exited bool) {
	if exit, ok := errors.AsType[*engine.ExitError](e.cause); ok {
		return exit.Code, true
	}
	return 0, false
}

func newError(f *engine.Failure) *Error {
	return &Error{Message: f.Error(), Value: bridge.ToGo(f.Value), cause: f.Cause, trace: f.Stack}
}

func syntaxError(err error) *Error {
	return &Error{Message: err.Error(), Value: err.Error(), cause: err}
}
