package machine

import (
	"errors"
	"fmt"
	"strings"
)

// Failure is a Lua error. It travels as a Go panic.
type Failure struct {
	// Value is what the script threw, or a message.
	Value Value
	// Cause is the Go error behind it, if any.
	Cause error
	// At is the position that the message blames, if it has one.
	At Position
	// Stack is where it happened, if Go code caught it.
	Stack Trace

	// within is the part of the stack that lay in coroutines.
	within Trace
	// remains are copies of the threads that it has unwound. See [Runtime.KeepFrames].
	remains []*Thread
	// seen says that the annotator has had its turn.
	seen bool
}

func (f *Failure) Error() string {
	if text, ok := f.Value.ToText(); ok {
		return text
	}
	return fmt.Sprintf("(error object is a %s value)", f.Value.Kind())
}

// Unwrap returns the Go cause.
func (f *Failure) Unwrap() error { return f.Cause }

// Bare returns err as a failure whose message gets no position, since it has its own.
func Bare(err error) *Failure { return &Failure{Value: String(err.Error()), Cause: err} }

// record keeps the stack on which a failure happened, unless an inner one was kept.
func (t *Thread) record(f *Failure) {
	if t.keep(f); f.Stack == nil {
		f.Stack = append(f.within, t.Trace(0)...)
	}
}

// Throw raises a value as Lua's error does: a string or number gets the position
// of the call at the given level, if that is above 0.
func (t *Thread) Throw(value Value, level int) {
	f := &Failure{Value: value}
	// A script may catch a message and throw it again, perhaps with more around it.
	if raised := &t.rt.raised; raised.Cause != nil && value.IsString() && strings.Contains(value.text(), raised.Error()) {
		f.Cause = raised.Cause
	}
	if level > 0 && value.IsText() {
		if frame, ok := t.Level(level); ok {
			f.At = frame.Site().Position()
		}
		f.Value = String(f.At.prefix() + f.Error())
	}
	panic(f)
}

// Raise raises err and does not return. The script sees a string that starts with
// the position of the innermost Lua function, and Go an error that unwraps to err.
// An error from [Thread.Try] or [Runtime.Do] is raised again as it was.
func (t *Thread) Raise(err error) { panic(t.Fail(err)) }

// Errorf raises a formatted error.
func (t *Thread) Errorf(format string, a ...any) { t.Raise(fmt.Errorf(format, a...)) }

// Check raises err, unless it is nil.
func (t *Thread) Check(err error) {
	if err != nil {
		t.Raise(err)
	}
}

// Fail returns the failure that [Thread.Raise] would raise.
func (t *Thread) Fail(err error) *Failure {
	r := t.rt
	if f, ok := r.failureIn(err); ok {
		return f
	}
	if exit, ok := errors.AsType[*ExitError](err); ok {
		r.Halt(exit)
	}
	at := r.running.Position()
	r.raised = Failure{Value: String(at.prefix() + err.Error()), Cause: err, At: at}
	return new(r.raised)
}

// failureIn returns a copy of the failure that err is, or that Do last gave out
// as err. Go code that passes one on adds nothing to it.
func (r *Runtime) failureIn(err error) (*Failure, bool) {
	f, ok := err.(*Failure)    //nolint:errorlint // A wrapped one has more to say.
	if err == r.exported.err { //nolint:errorlint // The same.
		f, ok = r.exported.failure, true
	}
	if !ok || f == nil {
		return nil, false
	}
	return new(*f), true
}

// aborted is an error on its way to the running thread.
type aborted struct{ error }

// Abort is [Thread.Raise] for code that has no thread at hand, such as a [Store].
func Abort(err error) { panic(aborted{err}) }

// failure makes sense of a recovered panic.
func (t *Thread) failure(cause any) (f *Failure) {
	t.sample(afterWork) // A built-in that fails or is interrupted never returns.
	switch cause := cause.(type) {
	case *Failure:
		f = cause
	case aborted:
		f = t.Fail(cause.error)
	case error:
		var known bool
		if f, known = t.rt.failureIn(cause); !known {
			f = t.Fail(fmt.Errorf("panic: %w", cause))
		}
	default:
		f = t.Fail(fmt.Errorf("panic: %v", cause))
	}
	if reason := t.rt.Interrupted(); reason != nil && !errors.Is(f.Cause, reason) {
		stopped := t.Fail(reason)
		f.Value, f.Cause, f.At = stopped.Value, reason, stopped.At
	}
	t.annotate(f)
	return f
}

// Annotate has fn called with the message of each error, while the calls that
// failed are still on the stack, as an xpcall's handler is. A string that it
// returns becomes the message, and the Go cause and the traceback stay.
func (r *Runtime) Annotate(fn *Function) { r.annotator = fn }

func (t *Thread) annotate(f *Failure) {
	r, fn := t.rt, t.rt.annotator
	wanted := fn != nil && !f.seen && f.Value.IsString() && !errors.Is(f.Cause, errOverflowed) && r.Interrupted() == nil
	if f.seen = true; !wanted {
		return
	}
	r.annotator, t.top = nil, t.extent()
	defer func() { r.annotator = fn }()
	_ = t.protect(false, func() { // If it fails, the message stays as it was.
		if message := t.CallFirst(fn.Value(), f.Value); message.IsString() {
			f.Value = message
		}
	})
}

// ExitError is the cause of a run that os.exit ended. Raising one ends the run.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return fmt.Sprintf("exit status %d", e.Code) }
