package machine

import (
	"io"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"weak"
)

// Config is what a [Runtime] is made from.
type Config struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	FS             fs.FS
	Denied         Capability
	MaxSteps       int64
	MaxAlloc       int64
	Budget         *Budget
	// TrustFiles has functions from files run as the program's own.
	TrustFiles bool
	// Export, if set, makes the error that [Runtime.Do] returns.
	Export func(L *Thread, f *Failure, message string) error
}

// Runtime is one VM: what all its threads share.
type Runtime struct {
	running, main *Thread
	depth         int // calls from Go into Lua that are in progress
	leeway        int // added to the limits of the stacks while a handler runs

	// alert has the running thread look up as soon as a built-in returns.
	alert atomic.Bool
	guard guard

	globals, registry *Table
	loaded, preloaded *Table
	metatables        [kinds]*Table // of the values that have none of their own
	interned          map[string]string
	routines          map[*Proto]*routine

	annotator *Function
	hook      *Hook
	lifted    *instruction // see [Thread.trap]
	hooking   bool

	sampler    *sampler
	keepFrames bool

	weak     []weak.Pointer[weakStore]
	lateMode bool // a table that is a metatable already has been given a __mode

	run     atomic.Pointer[goCall]
	lastRun *goCall
	steps   stepper
	memory  memoryWatch
	meter   *meter // nil unless there is a budget
	errands struct {
		sync.Mutex
		list []func(*Thread)
	}

	reuse      reuse
	proxies    *Proxies
	namedTexts namedTexts

	// raised is the latest error that had a Go cause, which a script may catch
	// and throw again as a mere string.
	raised Failure
	// exported is the latest error that Do returned, which Go code may raise again.
	exported struct {
		err     error
		failure *Failure
	}

	config         Config
	stdout, stderr *Output
	wrapper        Wrapper
	locals         map[any]any
	lastLocal      any // the one that was asked for last
	onClose        []func()
	onInterrupt    []func()
	onReturn       []func()
	lost           atomic.Pointer[error]
	closed, failed bool
}

// New returns a runtime with an empty table of globals.
func New(config Config) *Runtime {
	r := &Runtime{config: config, locals: map[any]any{}, globals: NewTable(0, 64), registry: NewTable(0, 8)}
	r.stdout = newOutput(config.Stdout, nil)
	r.stderr = newOutput(config.Stderr, r.stdout)
	r.meter = newMeter(config.Budget)
	r.alert.Store(r.meter != nil)
	r.main = newThread(r, r.globals)
	r.running, r.main.status = r.main, running
	r.loaded, r.preloaded = NewTable(0, 32), NewTable(0, 32)
	r.registry.SetString("_LOADED", r.loaded.Value())
	r.registry.SetString("_PRELOAD", r.preloaded.Value())
	for _, t := range []*Table{r.globals, r.registry, r.loaded, r.preloaded} {
		r.Protect(t)
	}
	return r
}

// Local returns the VM's one value of type T, which create makes on first use.
// A rollback restores it, or drops it if it is newer than the checkpoint.
//
// An exported wrapper should be go:noinline: inlined in another package, it would
// allocate its closure at every call.
func Local[T any](r *Runtime, create func() *T) *T {
	value, ok := r.lastLocal.(*T)
	if ok {
		return value
	}
	key := (*T)(nil)
	if value, ok = r.locals[key].(*T); !ok {
		closers := len(r.onClose)
		value = create()
		if r.locals[key] = value; r.reuse.preparing && len(r.onClose) > closers {
			r.reuse.closing[value] = true
		}
	}
	r.lastLocal = value
	return value
}

// Thread returns the thread that is running, or the main one between runs.
func (r *Runtime) Thread() *Thread { return r.running }

// Globals returns the table of global variables.
func (r *Runtime) Globals() *Table { return r.globals }

// Registry returns the table that debug.getregistry does.
func (r *Runtime) Registry() *Table { return r.registry }

// Config returns what the runtime was made from. Any goroutine may call it.
func (r *Runtime) Config() *Config { return &r.config }

// Stdin returns standard input.
func (r *Runtime) Stdin() io.Reader { return r.config.Stdin }

// Stdout returns standard output, which is safe for concurrent use. Text may
// wait in a buffer for a few milliseconds, or until Flush.
func (r *Runtime) Stdout() *Output { return r.stdout }

// Stderr returns standard error, which is safe for concurrent use. Writing to
// it flushes standard output first.
func (r *Runtime) Stderr() *Output { return r.stderr }

// Flush writes what is waiting in standard output's buffer.
func (r *Runtime) Flush() error { return r.stdout.Flush() }

// Streams returns the streams that the application gave, for a child process
// to inherit or to test for a terminal. Call Flush before writing to them.
func (r *Runtime) Streams() (stdin io.Reader, stdout, stderr io.Writer) {
	return r.config.Stdin, r.stdout.to, r.stderr.to
}

// Wrapper gives Go values of the types that it knows their Lua form.
type Wrapper func(L *Thread, value any) (Value, bool)

// SetWrapper sets what is asked first when an application hands a Go value to Lua.
func (r *Runtime) SetWrapper(wrap Wrapper) { r.wrapper = wrap }

// Wrap returns the Lua form of a Go value that has a class of its own.
func (t *Thread) Wrap(value any) (Value, bool) {
	if t.rt.wrapper == nil {
		return Nil, false
	}
	return t.rt.wrapper(t, value)
}

// OnClose has f called when the VM closes, before those registered earlier.
func (r *Runtime) OnClose(f func()) { r.onClose = append(r.onClose, f) }

// OnInterrupt has f called, on the VM's goroutine, whenever a call from the
// application ends by cancellation, the step limit or os.exit.
func (r *Runtime) OnInterrupt(f func()) { r.onInterrupt = append(r.onInterrupt, f) }

// OnReturn has f called, on the VM's goroutine, whenever a call from the application ends, however it does.
func (r *Runtime) OnReturn(f func()) { r.onReturn = append(r.onReturn, f) }

// Close releases all that the runtime holds, and flushes its output.
func (r *Runtime) Close() error {
	if r.closed {
		return nil
	}
	r.reuse.saved = nil
	r.closeFrom(0)
	r.closed = true
	if m := r.meter; m != nil {
		m.record(m, nil)
	}
	r.Lost(r.stdout.Finish())
	if lost := r.lost.Load(); lost != nil {
		return *lost
	}
	return nil
}

// closeFrom runs the OnClose hooks after the first so many, and those that they add.
func (r *Runtime) closeFrom(first int) {
	for len(r.onClose) > first {
		hooks := r.onClose[first:]
		r.onClose = r.onClose[:first:first]
		for _, f := range slices.Backward(hooks) {
			f()
		}
	}
}

// Lost notes that data was not written, where no call is left to return the
// error. Closing the VM returns the first such error. Any goroutine may call it.
func (r *Runtime) Lost(err error) {
	if err != nil {
		r.lost.CompareAndSwap(nil, &err)
	}
}
