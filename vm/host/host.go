// Package host is what a module needs from the VM that runs it.
//
// A module's Open function calls [Of] once, and keeps the [Runtime] for its
// streams, limits and cancellation. State that belongs to one VM goes in a
// [Local].
//
// # Errors
//
// Raise errors with [Raise], which keeps the Go cause. Catch them with [Try],
// never with LState.PCall, which detaches the upvalues of every closure on the
// stack. Each protected call has an LState of its own, so a Go function must
// use the state that it was called with, and not one that it saw earlier.
//
// # Lua source
//
// Compile through [Embedded], never with LState.Load or DoString: gopher-lua's
// own compiler gets ordinary programs wrong.
//
// # Stability
//
// [Formula], [Instantiate], [Dump], [Undump], [AllowYield], [Runtime.Comparator],
// [Runtime.SetNative] and [Runtime.OnInterrupt] are exported only for wick's own
// modules, and may change in any release. The rest is stable.
package host

import (
	"context"
	"fmt"
	"io"
	"io/fs"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/engine"
)

// Runtime is one VM, as its modules see it. Only the goroutine that is running
// Lua may call its methods, unless they say otherwise.
type Runtime engine.Runtime

// Of returns the runtime of a state made by vm.New, and panics for any other.
func Of(L *lua.LState) *Runtime { return (*Runtime)(engine.Of(L)) }

func (r *Runtime) engine() *engine.Runtime { return (*engine.Runtime)(r) }

// Local returns the VM's one value of type T, which create makes on first use.
func Local[T any](r *Runtime, create func() *T) *T { return engine.Local(r.engine(), create) }

// Stdin returns standard input.
func (r *Runtime) Stdin() io.Reader { return r.engine().Config().Stdin }

// Stdout returns standard output, which is safe for concurrent use. Text may
// wait in a buffer for a few milliseconds, or until Flush.
func (r *Runtime) Stdout() io.Writer { return r.engine().Stdout() }

// Stderr returns standard error, which is safe for concurrent use. Writing to
// it flushes standard output first.
func (r *Runtime) Stderr() io.Writer { return r.engine().Stderr() }

// Flush writes what is waiting in standard output's buffer.
func (r *Runtime) Flush() error { return r.engine().Stdout().Flush() }

// Streams returns the streams that the application gave, for a child process
// to inherit or to test for a terminal. Call Flush before writing to them.
func (r *Runtime) Streams() (stdin io.Reader, stdout, stderr io.Writer) {
	return r.Stdin(), r.engine().Stdout().Underlying(), r.engine().Stderr().Underlying()
}

// Context returns the context of the call from Go that is in progress, for
// waits to select on. It ends when that call returns. Any goroutine may ask.
func (r *Runtime) Context() context.Context { return r.engine().Context() }

// Interrupted returns why the script must stop, or nil. It is cheap, and any
// goroutine may call it.
func (r *Runtime) Interrupted() error { return r.engine().Interrupted() }

// Reserve reports whether that many bytes may be allocated at once. It is
// cheap for small sizes, and any goroutine may call it.
func (r *Runtime) Reserve(bytes int64) error { return r.engine().Reserve(bytes) }

// OnClose has f called when the VM closes, before those registered earlier.
func (r *Runtime) OnClose(f func()) { r.engine().OnClose(f) }

// Lost notes that data was not written, where no call is left to return the
// error. Closing the VM returns the first such error. Any goroutine may call it.
func (r *Runtime) Lost(err error) { r.engine().Lost(err) }

// OnInterrupt has f called, on the VM's goroutine, whenever a call from the
// application ends by cancellation, the step limit or os.exit.
func (r *Runtime) OnInterrupt(f func()) { r.engine().OnInterrupt(f) }

// Number is lua.LNumber(f) for hot paths: it does not allocate each time.
func (r *Runtime) Number(f float64) lua.LValue { return r.engine().Number(f) }

// Require returns a module as Lua's require does, or raises an error.
func (r *Runtime) Require(L *lua.LState, name string) lua.LValue {
	L.Push(L.GetGlobal("require"))
	L.Push(lua.LString(name))
	return callForOne(L, 1)
}

func callForOne(L *lua.LState, nargs int) lua.LValue {
	L.Call(nargs, 1)
	result := L.Get(-1)
	L.Pop(1)
	return result
}

// SetNative sets what is asked first when a Go value crosses into Lua. It
// returns false for a value that is not one of its own.
func (r *Runtime) SetNative(wrap func(L *lua.LState, value any) (lua.LValue, bool)) {
	r.engine().SetNative(wrap)
}

// Capability is a set of ways to reach outside the VM.
type Capability uint

// The capabilities that a VM can be denied.
const (
	Files       Capability = 1 << iota // reading, writing and listing files
	Processes                          // starting programs
	Environment                        // environment variables
)

// Permit returns nil if scripts have all the capabilities in c, and otherwise
// an error that wraps [fs.ErrPermission]. Any goroutine may call it.
func (r *Runtime) Permit(c Capability) error {
	denied := c & Capability(r.engine().Config().Denied)
	for i, name := range []string{"files", "processes", "the environment"} {
		if denied&(1<<i) != 0 {
			return fmt.Errorf("%w: this VM has no access to %s", fs.ErrPermission, name)
		}
	}
	return nil
}
