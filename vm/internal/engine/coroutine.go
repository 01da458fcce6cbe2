package engine

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"

	lua "github.com/yuin/gopher-lua"
)

// The limits on coroutines. One that has started holds about 40 KB.
const (
	maxStarted     = 100000
	maxResumeDepth = 5000
	// reclaimBatch is how many may start between two looks at the memory in use.
	reclaimBatch = 256
	fiberBytes   = 40 << 10
)

// Status is the state of a coroutine, as coroutine.status names it.
type Status string

// The states of a coroutine.
const (
	Suspended Status = "suspended"
	Running   Status = "running"
	Normal    Status = "normal" // it has resumed another
	Dead      Status = "dead"
)

// Coroutine is the value that scripts hold. A suspended goroutine refers only
// to the fiber inside, so the collector notices when scripts let go.
type Coroutine struct{ *fiber }

// Type implements lua.LValue.
func (c *Coroutine) Type() lua.LValueType { return lua.LTThread }

func (c *Coroutine) String() string { return fmt.Sprintf("thread: %p", c) }

// fiber is a goroutine that runs only while its resumer waits. The two hand
// over through a channel: iter.Pull would be faster, but kills the process if
// a goroutine that is locked to its thread takes part.
type fiber struct {
	body    lua.LValue
	status  Status
	depth   int     // resumes in progress below this one
	top     *Strand // where it stopped; nil before it starts and after it returns
	failure *Failure
	turn    chan struct{} // closed to end the goroutine
	cleanup runtime.Cleanup
}

// fibers are the goroutines of one runtime. The collector's goroutine also uses it.
type fibers struct {
	mu      sync.Mutex
	started map[*fiber]struct{}
	exited  sync.WaitGroup
}

// add returns how many fibers there are with f.
func (fs *fibers) add(f *fiber) int {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.started == nil {
		fs.started = map[*fiber]struct{}{}
	}
	fs.started[f] = struct{}{}
	return len(fs.started)
}

// end stops a fiber that is not running.
func (fs *fibers) end(f *fiber) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if _, ok := fs.started[f]; ok {
		delete(fs.started, f)
		close(f.turn)
	}
}

func (fs *fibers) endAll() {
	fs.mu.Lock()
	for f := range fs.started {
		f.cleanup.Stop()
		close(f.turn)
	}
	fs.started = nil
	fs.mu.Unlock()
	fs.exited.Wait()
}

// NewCoroutine returns a coroutine that will call body.
func NewCoroutine(body lua.LValue) *Coroutine {
	return &Coroutine{&fiber{body: body, status: Suspended}}
}

// Status returns the coroutine's state.
func (c *Coroutine) Status() Status { return c.status }

// Coroutine returns the running coroutine, and whether it is the main one.
func (r *Runtime) Coroutine() (c *Coroutine, main bool) { return r.coroutine, r.coroutine.depth == 0 }

// Stack returns the innermost strand of a coroutine, or nil if it has no frames.
func (r *Runtime) Stack(c *Coroutine) *Strand {
	if c == r.coroutine {
		return r.current
	}
	return c.top
}

// Resume pops nargs values for a coroutine, and pushes what it yields or
// returns, unless it fails. It does not catch the end of the run.
func (r *Runtime) Resume(L *lua.LState, c *Coroutine, nargs int) *Failure {
	resumer := r.coroutine
	switch {
	case c.status == Dead:
		return &Failure{Value: lua.LString("cannot resume dead coroutine")}
	case c.status != Suspended:
		return &Failure{Value: lua.LString("cannot resume running coroutine")}
	case resumer.depth >= maxResumeDepth:
		return &Failure{Value: lua.LString(stackOverflow)}
	case c.top == nil:
		r.start(L, c)
	}
	L.XMoveTo(c.top.state, nargs)

	resumer.status, resumer.top = Normal, r.current
	c.status, c.depth = Running, resumer.depth+1
	r.coroutine, r.current = c, c.top
	c.turn <- struct{}{}
	<-c.turn
	r.coroutine, r.current, c.top = resumer, resumer.top, r.current
	resumer.status, resumer.top = Running, nil

	if c.status == Dead {
		c.cleanup.Stop()
		r.fibers.end(c.fiber)
	}
	if f := c.failure; f != nil { // Its frames stay, for debug.traceback.
		if f.raisedOn = nil; len(f.within) < traceHead+traceTail {
			f.within = append(f.within, c.top.Trace(0)...)
		}
		if r.Interrupted() != nil {
			Rethrow(L, f)
		}
		return f
	}
	c.top.state.XMoveTo(L, c.top.state.GetTop())
	if c.status == Dead {
		r.release(c.top)
		c.top = nil
	}
	return nil
}

// start gives a coroutine its goroutine, which waits for the first turn.
func (r *Runtime) start(L *lua.LState, c *Coroutine) {
	f := c.fiber
	f.turn = make(chan struct{})
	if count := r.fibers.add(f); count > maxStarted {
		r.fibers.end(f)
		Raise(L, fmt.Errorf("too many suspended coroutines (the limit is %d)", maxStarted))
	} else if count%reclaimBatch == 0 && !r.room(reclaimBatch*fiberBytes) {
		r.fibers.end(f)
		Raise(L, fmt.Errorf("%w for another coroutine", ErrMemory))
	}
	f.cleanup = runtime.AddCleanup(c, r.fibers.end, f)

	base := r.acquire()
	base.nesting, base.below, base.state.Env = 0, 0, L.Env
	base.state.SetContext(&r.poller)
	base.state.Push(f.body)
	f.top, f.body = base, nil
	r.fibers.exited.Go(func() {
		debug.SetPanicOnFault(true)
		f.await()
		returned := false
		defer func() {
			if f.status != Running { // It was abandoned.
				return
			}
			if !returned {
				f.failure = &Failure{Value: lua.LString("a Go function ended the coroutine's goroutine")}
			}
			f.status = Dead
			f.turn <- struct{}{}
		}()
		f.failure, returned = base.call(lua.MultRet), true
	})
}

// await waits for the fiber's turn, or ends its goroutine.
func (f *fiber) await() {
	if _, ok := <-f.turn; !ok {
		runtime.Goexit()
	}
}

// Yieldable returns nil if the running Go function may yield. Any other Go
// function between it and the coroutine's start could be holding a lock, or a
// place in some stack, and would also be cut short if the coroutine were abandoned.
func (r *Runtime) Yieldable(L *lua.LState) error {
	if _, main := r.Coroutine(); main {
		return errors.New("attempt to yield from outside a coroutine")
	}
	for s := r.current; s != nil; s = s.caller {
		blocked := s.boundary || L != r.current.state
		// A strand's top frame is yield itself, or the pcall that made the next strand.
		for f := s.top().Parent; f != nil && !blocked; f = f.Parent {
			blocked = f.Fn.IsG && !f.hidden()
		}
		if blocked {
			return errors.New("attempt to yield across C-call boundary")
		}
	}
	return nil
}

// Yield hands the running Go function's stack to the resumer, and returns with
// the values of the next resume in its place.
func (r *Runtime) Yield(L *lua.LState) {
	if err := r.Yieldable(L); err != nil {
		Raise(L, err)
	}
	f := r.coroutine.fiber
	f.status = Suspended
	f.turn <- struct{}{}
	f.await()
}

// Propagate raises a coroutine's failure in its resumer, as coroutine.wrap does.
func Propagate(L *lua.LState, f *Failure) {
	again := *f
	if message, ok := f.Value.(lua.LString); ok {
		if caller, ok := StrandOf(L).Level(1); ok {
			again.Value = lua.LString(caller.Site().Position().prefix()) + message
		}
	}
	Rethrow(L, &again)
}
