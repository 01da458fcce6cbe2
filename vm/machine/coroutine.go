package machine

import "errors"

// status is the state of a coroutine.
type status uint8

const (
	suspended status = iota
	running
	normal // it has resumed another
	dead
)

// maxResumes is how many coroutines can be inside one another.
const maxResumes = 5000

// coroutine is what a thread needs to be one.
type coroutine struct {
	status   status
	wrapped  bool    // its resumer wants neither true nor false, and raises its errors
	parent   *Thread // its resumer
	nesting  int     // resumes in progress below it
	depth    int     // the runtime's when it was resumed: any more is Go code that it cannot yield across
	incoming int     // what the built-in that it waits in will have returned
}

// NewCoroutine returns a suspended thread that will call body.
func (t *Thread) NewCoroutine(body Value) *Thread {
	co := newThread(t.rt, t.env)
	co.Push(body)
	co.born = t.rt.Confined()
	return co
}

// Status returns the thread's state, as coroutine.status names it.
func (t *Thread) Status() string {
	return [...]string{"suspended", "running", "normal", "dead"}[t.status]
}

// IsMain reports whether t is no coroutine.
func (t *Thread) IsMain() bool { return t == t.rt.main }

// Resume ends a built-in by handing its nargs topmost values to a coroutine:
// return what it returns. The built-in's results are then those of coroutine.resume,
// or of a function from coroutine.wrap.
func (t *Thread) Resume(co *Thread, nargs int, wrapped bool) int {
	switch {
	case co.status == dead:
		return t.resumeFailed(&Failure{Value: String("cannot resume dead coroutine")}, wrapped)
	case co.status != suspended:
		return t.resumeFailed(&Failure{Value: String("cannot resume running coroutine")}, wrapped)
	case t.nesting == maxResumes || co.top+nargs >= maxValues:
		return t.resumeFailed(&Failure{Value: String(errOverflowed.Error())}, wrapped)
	}
	t.top -= nargs
	if co.incoming = co.Return(t.stack[t.top:][:nargs]...); len(co.frames) == 0 {
		co.enterTop(nargs, MultRet, toResumer)
		co.incoming = calling
	}
	co.parent, co.wrapped, co.nesting, co.depth = t, wrapped, t.nesting+1, t.rt.depth
	co.inherited = co.born || t.rt.Confined()
	t.switchTo(co, normal)
	return switching
}

func (t *Thread) resumeFailed(failure *Failure, wrapped bool) int {
	if !wrapped {
		return t.Return(False, failure.Value)
	}
	again := *failure
	if caller, ok := t.Level(1); ok && again.Value.IsString() {
		again.Value = String(caller.Site().Position().prefix() + again.Value.text())
	}
	panic(&again)
}

// switchTo makes another thread the running one, and leaves t in the given state.
func (t *Thread) switchTo(next *Thread, state status) {
	r := t.rt
	t.status, next.status, next.budget, r.running = state, running, t.budget, next
	if t.isConfined() != next.isConfined() {
		r.guard.confined.Store(next.isConfined())
	}
	if r.hook != nil {
		next.armFrames()
	}
}

// Yieldable returns nil if the running built-in may yield. Go code that has
// called Lua since the coroutine was resumed is on a stack that cannot be set aside.
func (t *Thread) Yieldable() error {
	switch {
	case t.parent == nil:
		return errors.New("attempt to yield from outside a coroutine")
	case t.depth != t.rt.depth:
		return errors.New("attempt to yield across C-call boundary")
	}
	return nil
}

// Yield ends a built-in by handing its n topmost values to the resumer: return what
// it returns. The values of the next resume are then the built-in's results.
func (t *Thread) Yield(n int) int {
	if t.parent == nil || t.depth != t.rt.depth {
		t.Raise(t.Yieldable())
	}
	return t.suspend(n, suspended)
}

func (t *Thread) suspend(n int, state status) int {
	parent := t.parent
	if parent.top+n+1 >= maxValues {
		t.Raise(errOverflowed)
	}
	if parent.incoming = n; !t.wrapped {
		parent.incoming += parent.Return(True)
	}
	t.top -= n
	parent.Return(t.stack[t.top:][:n]...)
	t.parent = nil
	t.switchTo(parent, state)
	if state == dead {
		t.scrub()
		clear(t.stack)
	}
	return switching
}

// bury ends a coroutine that has failed. Its frames stay, for debug.traceback.
func (t *Thread) bury(failure *Failure) {
	if t.keep(failure); len(failure.within) < traceHead+traceTail {
		failure.within = append(failure.within, t.Trace(0)...)
	}
	parent := t.parent
	t.parent = nil
	t.switchTo(parent, dead)
}
