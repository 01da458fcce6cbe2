package machine

import (
	"context"
	"errors"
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
	outer  *goCall
	given  context.Context
	done   <-chan struct{}
	halted atomic.Pointer[error]
	// unwatch ends the alert on cancellation, which the first poll sets up.
	unwatch func() bool

	mu      sync.Mutex
	derived context.Context // ends with the run, whatever the reason
	cancel  context.CancelCauseFunc
	ended   bool
}

// Do calls f in a run of its own, as a built-in with an empty stack. Runs nest, and
// the end of an outer one ends those inside it. What f returns or raises comes
// back as Config.Export makes it.
func (r *Runtime) Do(ctx context.Context, f func(L *Thread) error) (err error) {
	if r.closed {
		return ErrClosed
	}
	t, this := r.running, &goCall{outer: r.run.Load(), given: ctx, done: ctx.Done()}
	if this.outer == nil {
		r.steps.start(t, r.config.MaxSteps, r.hook != nil)
		// A mapped file that shrinks makes reading it a fault, which would be fatal.
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	}
	r.run.Store(this)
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
		if cause := this.halted.Load(); cause != nil && errors.As(*cause, new(*ExitError)) {
			t.Raise(*cause)
		}
		t.cut(frames)
	})
	if failure != nil {
		err = r.export(t, failure)
	}
	if this.outer == nil {
		exit, exited := errors.AsType[*ExitError](err)
		r.failed = err != nil && (!exited || exit.Code != 0)
	}
	r.depth, t.top = r.depth-1, top
	return err
}

// Failed reports whether the application's latest call ended in an error, in
// cancellation, or in os.exit with a status other than 0.
func (r *Runtime) Failed() bool { return r.failed }

// export turns a failure into the application's error, through its value's __tostring if that works.
func (r *Runtime) export(t *Thread, failure *Failure) (err error) {
	message := failure.Error()
	if t.top = t.extent(); t.Metatable(failure.Value).Field(tostringKey).u != tagNil {
		t.protect(false, func() { message = t.ToString(failure.Value) })
	}
	if err = failure; r.config.Export != nil {
		err = r.config.Export(t, failure, message)
	}
	r.exported.err, r.exported.failure = err, failure
	return err
}

func (r *Runtime) end(this *goCall) {
	if this.outer == nil {
		if r.Interrupted() != nil {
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
	if this.unwatch != nil {
		this.unwatch()
	}
	this.mu.Lock()
	defer this.mu.Unlock()
	if this.ended = true; this.cancel != nil {
		this.cancel(nil)
	}
}

// Running reports whether a run is in progress. Any goroutine may call it.
func (r *Runtime) Running() bool { return r.run.Load() != nil }

// Context returns the context of the run in progress, for waits to select on. It
// ends when that run does. Any goroutine may call it.
func (r *Runtime) Context() context.Context {
	if this := r.run.Load(); this != nil {
		return this.context()
	}
	return context.Background()
}

func (c *goCall) context() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.derived != nil {
		return c.derived
	}
	c.derived, c.cancel = context.WithCancelCause(c.given)
	if cause := c.halted.Load(); cause != nil {
		c.cancel(*cause)
	} else if c.ended {
		c.cancel(nil)
	} else if c.outer != nil {
		outer, cancel := c.outer.context(), c.cancel
		stop := context.AfterFunc(outer, func() { cancel(context.Cause(outer)) })
		c.cancel = func(cause error) {
			stop()
			cancel(cause)
		}
	}
	return c.derived
}

// Interrupted returns why the script must stop, or nil. It is cheap, and any
// goroutine may call it.
func (r *Runtime) Interrupted() error {
	for c := r.run.Load(); c != nil; c = c.outer {
		if cause := c.halted.Load(); cause != nil {
			return *cause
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
		c.mu.Lock()
		if c.halted.CompareAndSwap(nil, &cause) && c.cancel != nil {
			c.cancel(cause)
		}
		c.mu.Unlock()
	}
	r.alert.Store(true)
}
