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
	// At is the position that the message blames, if it has one.
	At Position
	// Stack is where it happened, if anybody wanted to know.
	Stack Trace

	// within is the part of the stack that lay in coroutines, which are gone.
	within Trace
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

// record keeps the stack of the strand that failed, unless an inner one was kept.
func (f *Failure) record(s *Strand) {
	if f.Stack == nil {
		f.Stack = append(f.within, s.Trace(0)...)
	}
}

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
	L.Panic = StrandOf(L).onError
	L.Error(thrown{f.Value, f}, 0)
}

// Throw raises a value as Lua's error does: a string or number gets the
// position of the call at the given level, if that is above 0.
func Throw(L *lua.LState, value lua.LValue, level int) {
	f := &Failure{Value: value, Cause: Of(L).causeOf(value)}
	if level > 0 && lua.LVCanConvToString(value) {
		if frame, ok := StrandOf(L).Level(level); ok {
			f.At = frame.Site().Position()
		}
		f.Value = lua.LString(f.At.prefix() + f.Error())
	}
	Rethrow(L, f)
}

// causeOf finds the Go cause of a message that a script caught and throws again.
func (r *Runtime) causeOf(value lua.LValue) error {
	message, isString := value.(lua.LString)
	if isString && r.raised.Cause != nil && strings.Contains(string(message), r.raised.Error()) {
		return r.raised.Cause
	}
	return nil
}

// Raise raises err as a string that starts with the position of the innermost
// Lua function.
func Raise(L *lua.LState, err error) {
	r := Of(L)
	if f, ok := r.failureIn(err); ok {
		Rethrow(L, f)
	}
	if exit, ok := errors.AsType[*ExitError](err); ok {
		r.Halt(exit)
	}
	f := StrandOf(L).failed(err)
	r.raised = *f
	Rethrow(L, f)
}

// failed returns err as a failure at the strand's position.
func (s *Strand) failed(err error) *Failure {
	at := s.position()
	return &Failure{Value: lua.LString(at.prefix() + err.Error()), Cause: err, At: at}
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
	// An overflow can leave a frame half made, so that strand is not used again.
	if message, _ := f.Value.(lua.LString); !strings.HasSuffix(string(message), stackOverflow) {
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
		var known bool
		if f, known = s.runtime.failureIn(cause); !known {
			f = s.failed(fmt.Errorf("panic: %w", cause))
		}
	default:
		if cause == "lua callstack overflow" {
			f = s.overflowed()
		} else {
			f = s.failed(fmt.Errorf("panic: %v", cause))
		}
	}
	if reason := s.runtime.Interrupted(); reason != nil && !errors.Is(f.Cause, reason) {
		stopped := s.failed(reason)
		f.Value, f.Cause, f.At = stopped.Value, reason, stopped.At
	}
	return f
}

func (s *Strand) overflowed() *Failure {
	at := s.position()
	return &Failure{Value: lua.LString(at.prefix() + stackOverflow), At: at}
}
