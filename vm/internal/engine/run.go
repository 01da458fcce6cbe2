package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// ErrSteps ends a run that has used up its steps.
var ErrSteps = errors.New("step limit exceeded")

// run is one call from Go into the VM.
type run struct {
	outer *run // nil for the idle run that stands in between calls
	ctx   context.Context
	done  <-chan struct{}
	stop  context.CancelCauseFunc
	// polled says whether the interpreter looks up after each instruction.
	polled bool
}

func idleRun() *run {
	return &run{ctx: context.Background(), stop: func(error) {}}
}

// within calls body with ctx in force. Runs nest, and the end of an outer one
// ends those inside it.
func (r *Runtime) within(ctx context.Context, body func()) {
	outer := r.run.Load()
	this := &run{outer: outer, polled: outer.polled || ctx.Done() != nil || r.config.MaxSteps > 0}
	this.ctx, this.stop = context.WithCancelCause(ctx)
	this.done = this.ctx.Done()
	defer this.stop(nil)

	if r.Running() {
		defer context.AfterFunc(outer.ctx, func() { this.stop(context.Cause(outer.ctx)) })()
	} else {
		r.poller.steps.Store(r.config.MaxSteps)
		defer r.stdout.flushLater()
		// A mapped file that shrinks makes reading it a fault, which would be fatal.
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		defer r.watchMemory(this)()
	}
	r.run.Store(this)
	defer r.run.Store(outer)
	body()
	if outer.outer == nil && r.Interrupted() != nil {
		for _, f := range r.onInterrupt {
			f()
		}
	}
}

// Running reports whether a run is in progress. Any goroutine may call it.
func (r *Runtime) Running() bool { return r.run.Load().outer != nil }

// Context returns the context of the run in progress, which ends with that
// run. Any goroutine may call it.
func (r *Runtime) Context() context.Context { return r.run.Load().ctx }

// Interrupted returns why the run in progress must end, or nil. Any goroutine
// may call it.
func (r *Runtime) Interrupted() error {
	current := r.run.Load()
	select {
	case <-current.done:
		return context.Cause(current.ctx)
	default:
		return nil
	}
}

// Halt ends every run in progress. Any goroutine may call it.
func (r *Runtime) Halt(cause error) {
	for each := r.run.Load(); each != nil; each = each.outer {
		each.stop(cause)
	}
}

// ExitError is the cause of a run that os.exit ended.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return fmt.Sprintf("exit status %d", e.Code) }

// poller is the context that gopher-lua consults before each instruction. One
// serves a runtime for life, because a suspended coroutine outlives the run
// that started it. Being asked is how it counts steps.
type poller struct {
	runtime *Runtime
	steps   atomic.Int64
	// crowded is set when memory looks short, for the interpreter to make sure.
	crowded atomic.Bool
	// exhausted is set from when it has made sure until it asks for the error.
	exhausted atomic.Bool
	// tolerated is the size of the heap up to which a shortage is borne, or 0 if there is none.
	tolerated atomic.Int64
}

// closed is a channel that is always ready.
var closed = func() <-chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

func (p *poller) Done() <-chan struct{} {
	r := p.runtime
	if r.config.MaxSteps > 0 && p.steps.Add(-1) < 0 {
		r.Halt(ErrSteps)
	}
	if p.crowded.Load() && p.crowded.Swap(false) && p.outOfMemory() {
		p.exhausted.Store(true)
		return closed // for this once, so that the script can catch the error
	}
	return r.run.Load().done
}

func (p *poller) Err() error {
	if p.exhausted.Swap(false) {
		return ErrMemory
	}
	return p.runtime.Context().Err()
}

func (p *poller) Deadline() (time.Time, bool) { return p.runtime.Context().Deadline() }
func (p *poller) Value(key any) any           { return p.runtime.Context().Value(key) }
