package engine

import (
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/number"
)

const stackOverflow = "stack overflow"

// Failure is a Lua error that a protected call caught.
type Failure struct {
	// Value is what the script threw, or a message.
	Value lua.LValue
	// Cause is the Go error behind it, if any.
	Cause error
	// Stack is where it happened, if anybody wanted to know.
	Stack Trace

	// raisedOn is the strand whose upvalues the error has closed.
	raisedOn *Strand
}

func (f *Failure) Error() string {
	switch v := f.Value.(type) {
	case lua.LString:
		return string(v)
	case lua.LNumber:
		return number.Format(float64(v))
	}
	return fmt.Sprintf("(error object is a %s value)", f.Value.Type())
}

// Unwrap returns the Go cause.
func (f *Failure) Unwrap() error { return f.Cause }

// thrown carries a Failure through LState.Error, which would add its own idea
// of a position to a string.
type thrown struct {
	lua.LValue
	failure *Failure
}

// Rethrow raises a failure again, with its value, cause and stack.
func Rethrow(L *lua.LState, f *Failure) {
	// What catches this may be a plain LState.PCall, which knows no Failure.
	outer := L.Panic
	defer func() { L.Panic = outer }()
	L.Panic = Of(L).strandOf(L).onError
	L.Error(thrown{f.Value, f}, 0)
}

// strandOf returns the strand that L is, or a stand-in if it is none in progress.
func (r *Runtime) strandOf(L *lua.LState) *Strand {
	if r.current.state == L {
		return r.current
	}
	return &Strand{runtime: r, state: L}
}

// Throw raises a value as it is.
func Throw(L *lua.LState, value lua.LValue) {
	Rethrow(L, &Failure{Value: value, Cause: Of(L).causeOf(value)})
}

// causeOf finds the Go cause of a message that a script caught and throws again.
func (r *Runtime) causeOf(value lua.LValue) error {
	message, isString := value.(lua.LString)
	if isString && r.raised.Cause != nil && strings.Contains(string(message), r.raised.Error()) {
		return r.raised.Cause
	}
	return nil
}

// Raise raises err as a string that starts with the position of the script
// that called the running Go function.
func Raise(L *lua.LState, err error) {
	if f, ok := err.(*Failure); ok { //nolint:errorlint // A wrapped one has more to say.
		Rethrow(L, &Failure{Value: f.Value, Cause: f.Cause, Stack: f.Stack})
	}
	r := Of(L)
	if exit, ok := errors.AsType[*ExitError](err); ok {
		r.Halt(exit)
	}
	r.raised = Failure{Value: lua.LString(r.strandOf(L).position() + err.Error()), Cause: err}
	Rethrow(L, &Failure{Value: r.raised.Value, Cause: err})
}

// onError is the LState's Panic hook. The error value is on top of the stack,
// and the strand's upvalues are closed.
func (s *Strand) onError(L *lua.LState) {
	var f *Failure
	switch top := L.Get(-1).(type) {
	case thrown:
		f = top.failure
	case lua.LString:
		f = s.translate(string(top))
	default:
		f = &Failure{Value: top}
	}
	if !strings.HasSuffix(f.Error(), stackOverflow) {
		f.raisedOn = s
	}
	panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: f.Value, Cause: f, StackTrace: " "})
}

// failure makes sense of a recovered panic.
func (s *Strand) failure(cause any) *Failure {
	var f *Failure
	switch cause := cause.(type) {
	case *lua.ApiError:
		if !errors.As(cause.Cause, &f) {
			f = &Failure{Value: cause.Object, Cause: cause.Cause}
		}
	case error:
		f = s.panicked(fmt.Errorf("panic: %w", cause))
	default:
		if cause == "lua callstack overflow" {
			f = &Failure{Value: lua.LString(s.position() + stackOverflow)}
		} else {
			f = s.panicked(fmt.Errorf("panic: %v", cause))
		}
	}
	if reason := s.runtime.Interrupted(); reason != nil && !errors.Is(f.Cause, reason) {
		f.Value, f.Cause = lua.LString(s.position()+reason.Error()), reason
	}
	return f
}

func (s *Strand) panicked(err error) *Failure {
	return &Failure{Value: lua.LString(s.position() + err.Error()), Cause: err}
}

// uncatchable reports whether a failure must pass through pcall.
func (r *Runtime) uncatchable(_ *Failure) bool { return r.Interrupted() != nil }
