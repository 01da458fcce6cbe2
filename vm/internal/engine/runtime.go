// Package engine runs Lua on gopher-lua's interpreter loop, and mends from
// outside what that loop gets wrong.
//
// # Strands
//
// An error in gopher-lua detaches every open upvalue of its LState, even those
// of frames that survive the error. So a protected call never shares an LState
// with its caller: it runs on a [Strand], a pooled LState of its own, whose
// frames all die together. A coroutine is a strand on a goroutine, which is why
// it can yield across pcall, metamethods and iterators. [Strand.Level] and
// [Strand.Trace] join the strands again, so that scripts see one stack.
//
//	root ── Try ── pcall ── resume ┄┄ coroutine ── xpcall
//	                                                 ↑ Runtime.current
//
// # Runs
//
// [Runtime.Do] brackets one call from Go. It owns the context that
// cancellation, the step limit and os.exit all end, and that no pcall outlasts.
package engine

import (
	"io"
	"io/fs"
	"slices"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"
)

// Config is what a [Runtime] is made from.
type Config struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	FS             fs.FS
	// Denied is a set of host.Capability bits.
	Denied   uint
	MaxSteps int64
	MaxAlloc int64
	// Export makes the error that the application sees.
	Export func(f *Failure, message string) error
}

// Runtime is the state that all strands of one VM share. Unless a method says
// otherwise, only the goroutine that is running Lua may call it.
type Runtime struct {
	config         Config
	stdout, stderr *Output

	root    *Strand
	current *Strand
	spare   []*Strand

	coroutine *Coroutine // the running one
	fibers    *fibers

	// unchecked is what has been reserved since the memory in use was measured.
	unchecked atomic.Int64

	run    atomic.Pointer[run]
	poller poller

	// raised is the latest error that had a Go cause, which a script may catch
	// and throw again as a mere string.
	raised Failure
	// exported is the latest error that Do returned, which Go code may raise again.
	exported struct {
		err     error
		failure *Failure
	}

	numbers     []float64 // what is left of the block that Number hands out
	native      Wrapper
	locals      map[any]any
	onClose     []func()
	lost        atomic.Pointer[error]
	onInterrupt []func()
	closed      bool
}

// New returns a runtime with an empty table of globals.
func New(config Config) *Runtime {
	r := &Runtime{config: config, locals: map[any]any{}, fibers: new(fibers)}
	r.stdout = newOutput(config.Stdout, nil)
	r.stderr = newOutput(config.Stderr, r.stdout)
	r.poller.runtime = r
	r.run.Store(idleRun())

	L := lua.NewState(stackOptions)
	// gopher-lua only ever compares MainThread with nil, and no script can
	// reach it, so it is where states find their runtime.
	L.G.MainThread, L.G.CurrentThread = &lua.LState{G: L.G}, L
	L.G.MainThread.SetContext(&r.poller)
	r.root = r.adopt(L)
	r.current = r.root
	r.coroutine = &Coroutine{&fiber{status: Running}}
	return r
}

// Of returns the runtime that L belongs to.
func Of(L *lua.LState) *Runtime {
	if main := L.G.MainThread; main != nil {
		if p, ok := main.Context().(*poller); ok {
			return p.runtime
		}
	}
	panic("this Lua state was not made by vm.New")
}

// Local returns the runtime's one value of type T, made by create at first.
func Local[T any](r *Runtime, create func() *T) *T {
	key := (*T)(nil)
	value, ok := r.locals[key].(*T)
	if !ok {
		value = create()
		r.locals[key] = value
	}
	return value
}

// Config returns what the runtime was made from. Any goroutine may call it.
func (r *Runtime) Config() *Config { return &r.config }

// Stdout returns standard output. Any goroutine may call it.
func (r *Runtime) Stdout() *Output { return r.stdout }

// Stderr returns standard error. Any goroutine may call it.
func (r *Runtime) Stderr() *Output { return r.stderr }

// State returns the LState of the innermost call in progress, or the root
// state between runs.
func (r *Runtime) State() *lua.LState { return r.current.state }

// OnClose adds f to what Close calls, last first.
func (r *Runtime) OnClose(f func()) { r.onClose = append(r.onClose, f) }

// OnInterrupt adds f to what is called when an outermost run is cut short.
func (r *Runtime) OnInterrupt(f func()) { r.onInterrupt = append(r.onInterrupt, f) }

// Close releases all that the runtime holds, and flushes its output.
func (r *Runtime) Close() error {
	if r.closed {
		return nil
	}
	for len(r.onClose) > 0 {
		hooks := r.onClose
		r.onClose = nil
		for _, f := range slices.Backward(hooks) {
			f()
		}
	}
	r.closed = true
	r.fibers.endAll()
	r.spare = nil
	r.Lost(r.stdout.Finish())
	if lost := r.lost.Load(); lost != nil {
		return *lost
	}
	return nil
}

// Lost keeps err for Close to return, unless it is nil or not the first.
func (r *Runtime) Lost(err error) {
	if err != nil {
		r.lost.CompareAndSwap(nil, &err)
	}
}
