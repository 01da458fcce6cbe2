package machine

import (
	"context"
	"errors"
	"reflect"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// The causes of a run's end, beside its context's.
var (
	ErrSteps  = errors.New("step limit exceeded")
	ErrClosed = errors.New("vm: closed")
)

// goCall is a run: one call from Go into the VM. Most are short, so it makes
// nothing that it is not asked for.
type goCall struct {
	outer *goCall
	given context.Context
	done  <-chan struct{}
	more  atomic.Pointer[callState]
}

// callState is what a run has once it polls, is halted, or is asked for its context.
type callState struct {
	halted atomic.Pointer[error]
	// unwatch ends the alert on cancellation, which the first poll sets up.
	unwatch func() bool

	mu      sync.Mutex
	derived context.Context // ends with the run, whatever the reason
	cancel  context.CancelCauseFunc
	ended   bool
}

func (c *goCall) state() *callState {
	if c.more.Load() == nil {
		c.more.CompareAndSwap(nil, new(callState))
	}
	return c.more.Load()
}

func (c *goCall) halted() error {
	if s := c.more.Load(); s != nil && s.halted.Load() != nil {
		return *s.halted.Load()
	}
	return nil
}

// Do calls f in a run of its own, as a built-in with an empty stack. Runs nest, and
// the end of an outer one ends those inside it. What f returns or raises comes
// back as Config.Export makes it.
func (r *Runtime) Do(ctx context.Context, f func(L *Thread) error) (err error) {
	if r.closed {
		return ErrClosed
	}
	t, this := r.running, r.begin(ctx)
	if this.outer == nil {
		r.steps.start(t, r.config.MaxSteps, r.hook != nil)
		// A mapped file that shrinks makes reading it a fault, which would be fatal.
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	}
	defer r.end(this)

	frames, top := len(t.frames), t.top
	r.depth++ // No coroutine can yield across f.
	failure := t.protect(true, func() {
		t.top = t.extent()
		t.Push(Nil)
		t.enterTop(0, 0, toGo)
		t.Check(r.Interrupted())
		t.Check(f(t))
		// Go code on the way may have swallowed an exit.
		if cause := this.halted(); cause != nil && errors.As(cause, new(*ExitError)) {
			t.Raise(cause)
		}
		t.cut(frames)
	})
	if failure != nil {
		err = r.export(t, failure)
	}
	if this.outer == nil {
		r.failed = err != nil && !isSuccess(err)
	}
	r.depth, t.top = r.depth-1, top
	return err
}

func isSuccess(err error) bool {
	exit, exited := errors.AsType[*ExitError](err)
	return exited && exit.Code == 0
}

// Failed reports whether the application's latest call ended in an error, in
// cancellation, or in os.exit with a status other than 0.
func (r *Runtime) Failed() bool { return r.failed }

// begin makes a run the current one. An application that calls in a loop passes one
// context each time, and so gets one run again, unless something has been asked of that.
func (r *Runtime) begin(ctx context.Context) *goCall {
	outer, done := r.run.Load(), ctx.Done()
	if last := r.lastRun; outer == nil && last != nil && last.done == done && last.given == ctx {
		if r.run.Store(last); last.more.Load() == nil {
			return last
		}
	}
	this := &goCall{outer: outer, given: ctx, done: done}
	// Comparing any other kind of context could panic.
	if outer == nil && (reflect.TypeOf(ctx).Kind() == reflect.Pointer || ctx == context.Background()) {
		r.lastRun = this
	}
	r.run.Store(this)
	return this
}

// export turns a failure into the application's error, through its value's __tostring if that works.
func (r *Runtime) export(t *Thread, failure *Failure) (err error) {
	message := failure.Error()
	if t.top = t.extent(); t.Metatable(failure.Value).Field(tostringKey).u != tagNil {
		_ = t.protect(false, func() { message = t.ToString(failure.Value) })
	}
	if err = failure; r.config.Export != nil {
		err = r.config.Export(t, failure, message)
	}
	r.exported.err, r.exported.failure = err, failure
	return err
}

func (r *Runtime) end(this *goCall) {
	if this.outer == nil {
		if len(r.onInterrupt) > 0 && r.Interrupted() != nil {
			for _, f := range r.onInterrupt {
				f()
			}
		}
		for _, f := range r.onReturn {
			f()
		}
		r.stdout.flushLater()
	}
	r.run.Store(this.outer)
	if s := this.more.Load(); s != nil {
		if s.unwatch != nil {
			s.unwatch()
		}
		s.end()
	}
}

func (s *callState) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended = true; s.cancel != nil {
		s.cancel(nil)
	}
}

// Running reports whether a run is in progress. Any goroutine may call it.
func (r *Runtime) Running() bool { return r.run.Load() != nil }

// Given returns the context that the application gave the outermost run in
// progress. Unlike [Runtime.Context], it outlasts the run.
func (r *Runtime) Given() context.Context {
	given := context.Background()
	for c := r.run.Load(); c != nil; c = c.outer {
		given = c.given
	}
	return given
}

// Context returns the context of the run in progress, for waits to select on. It
// ends when that run does. Any goroutine may call it.
func (r *Runtime) Context() context.Context {
	this := r.run.Load()
	if this == nil {
		return context.Background()
	}
	state := this.state()
	if !r.inProgress(this) { // It has just ended, and may have seen no state to end.
		state.end()
	}
	return this.context()
}

func (r *Runtime) inProgress(this *goCall) bool {
	c := r.run.Load()
	for c != nil && c != this {
		c = c.outer
	}
	return c != nil
}

func (c *goCall) context() context.Context {
	s := c.state()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.derived != nil {
		return s.derived
	}
	s.derived, s.cancel = context.WithCancelCause(c.given)
	if cause := s.halted.Load(); cause != nil {
		s.cancel(*cause)
	} else if s.ended {
		s.cancel(nil)
	} else if c.outer != nil {
		outer, cancel := c.outer.context(), s.cancel
		stop := context.AfterFunc(outer, func() { cancel(context.Cause(outer)) })
		s.cancel = func(cause error) {
			stop()
			cancel(cause)
		}
	}
	return s.derived
}

// Interrupted returns why the script must stop, or nil. It is cheap, and any
// goroutine may call it.
func (r *Runtime) Interrupted() error {
	for c := r.run.Load(); c != nil; c = c.outer {
		if cause := c.halted(); cause != nil {
			return cause
		}
		if c.done != nil {
			select {
			case <-c.done:
				return context.Cause(c.given)
			default:
			}
		}
	}
	return nil
}

// Halt ends every run in progress. Any goroutine may call it.
func (r *Runtime) Halt(cause error) {
	for c := r.run.Load(); c != nil; c = c.outer {
		s := c.state()
		s.mu.Lock()
		if s.halted.CompareAndSwap(nil, &cause) && s.cancel != nil {
			s.cancel(cause)
		}
		s.mu.Unlock()
	}
	r.alert.Store(true)
}
