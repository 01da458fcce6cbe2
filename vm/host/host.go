// Package host is what an application's own module needs from the VM that runs
// it, beside gopher-lua's API.
//
// A module's Open function calls [Of] once, and keeps the [Runtime] for its
// streams, limits and cancellation. State that belongs to one VM goes in a [Local].
//
// Raise errors with [Raise], and catch them with [Try]: unlike RaiseError and
// PCall, they keep the Go cause. Compile Lua through [Embedded]. LState.Load and
// DoString would run it on gopher-lua's own interpreter, which is several times
// as slow and gets ordinary programs wrong.
package host

import (
	"context"
	"io"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/border"
	"github.com/wicklua/wick/vm/machine"
)

// Runtime is one VM, as its modules see it. Only the goroutine that is running
// Lua may call its methods, unless they say otherwise.
type Runtime machine.Runtime

// Of returns the runtime of a state made by vm.New, and panics for any other.
func Of(L *lua.LState) *Runtime { return (*Runtime)(border.From(L).Runtime()) }

func (r *Runtime) machine() *machine.Runtime { return (*machine.Runtime)(r) }

// Local returns the VM's one value of type T, which create makes on first use.
func Local[T any](r *Runtime, create func() *T) *T { return machine.Local(r.machine(), create) }

// Stdin returns standard input.
func (r *Runtime) Stdin() io.Reader { return r.machine().Stdin() }

// Stdout returns standard output, which is safe for concurrent use. Text may
// wait in a buffer for a few milliseconds, or until Flush.
func (r *Runtime) Stdout() io.Writer { return r.machine().Stdout() }

// Stderr returns standard error, which is safe for concurrent use. Writing to
// it flushes standard output first.
func (r *Runtime) Stderr() io.Writer { return r.machine().Stderr() }

// Flush writes what is waiting in standard output's buffer.
func (r *Runtime) Flush() error { return r.machine().Flush() }

// Context returns the context of the call from Go that is in progress, for
// waits to select on. It ends when that call returns. Any goroutine may ask.
func (r *Runtime) Context() context.Context { return r.machine().Context() }

// Interrupted returns why the script must stop, or nil. It is cheap, and any
// goroutine may call it.
func (r *Runtime) Interrupted() error { return r.machine().Interrupted() }

// Reserve reports whether that many bytes may be allocated at once. It is
// cheap for small sizes, and any goroutine may call it.
func (r *Runtime) Reserve(bytes int64) error { return r.machine().Reserve(bytes) }

// OnClose has f called when the VM closes, before those registered earlier.
func (r *Runtime) OnClose(f func()) { r.machine().OnClose(f) }

// Require returns a module as Lua's require does, or raises an error.
func (r *Runtime) Require(L *lua.LState, name string) lua.LValue {
	L.Push(L.GetGlobal("require"))
	L.Push(lua.LString(name))
	L.Call(1, 1)
	defer L.Pop(1)
	return L.Get(-1)
}

// Capability is a set of ways to reach outside the VM.
type Capability = machine.Capability

// The capabilities that a VM can be denied.
const (
	Files       = machine.Files       // reading, writing and listing files
	Processes   = machine.Processes   // starting programs
	Environment = machine.Environment // environment variables
)

// Permit returns nil if the running code has all the capabilities in c, and
// otherwise an error that wraps fs.ErrPermission. Any goroutine may call it.
func (r *Runtime) Permit(c Capability) error { return r.machine().Permit(c) }

// Raise raises err in Lua and does not return. The script sees a string that
// starts with its own file and line, and the *vm.Error that Go gets unwraps to
// err. An error from [Try] is raised again as it was, value and all.
func Raise(L *lua.LState, err error) { border.From(L).Raise(err) }

// Try is LState.Call in protected mode. It pops a function and its nargs
// arguments, and pushes nresults results (all, for lua.MultRet) unless it
// returns an error. The function cannot yield.
//
// Cancellation and os.exit are errors too. A caller that would carry on after
// an error asks [Runtime.Interrupted] first.
func Try(L *lua.LState, nargs, nresults int) error { return border.From(L).Try(L, nargs, nresults) }

// Exit ends the script as os.exit does, and does not return. No pcall catches
// it, and Go gets a *vm.Error that holds the code.
func Exit(L *lua.LState, code int) { Raise(L, &machine.ExitError{Code: code}) }

// ToString returns a value as tostring does, through __tostring if it has one.
func ToString(L *lua.LState, v lua.LValue) (text string) {
	b := border.From(L)
	b.Enter(func(t *machine.Thread) { text = t.ToString(b.In(v)) })
	return text
}

// Chunk is Lua source that ships inside a module. It is compiled when first
// called, once for the whole process, and is safe for concurrent use.
type Chunk machine.Chunk

// Embedded returns a chunk that errors and tracebacks will call name.
func Embedded(name, source string) *Chunk { return (*Chunk)(machine.Embedded(name, source)) }

// Call runs the chunk with args as its "...", and returns its first result.
// It raises what the chunk raises.
func (c *Chunk) Call(L *lua.LState, args ...lua.LValue) (result lua.LValue) {
	b := border.From(L)
	b.Enter(func(t *machine.Thread) {
		values := make([]machine.Value, len(args))
		for i, arg := range args {
			values[i] = b.In(arg)
		}
		result = b.Out((*machine.Chunk)(c).Call(t, values...))
	})
	return result
}
