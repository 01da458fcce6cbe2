package vm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/bridge"
	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/stdlib"
)

// VM is one Lua interpreter. Only one goroutine may use it at a time; a Go
// function that a script calls may use it in turn. VMs share nothing.
type VM struct{ runtime *engine.Runtime }

// New returns a VM with Lua's standard libraries open, and the given modules
// ready to be required. Close it when done.
func New(options Options) (*VM, error) {
	if !engine.Compatible() {
		return nil, errors.New("vm: this version of gopher-lua is not one that wick knows; use v1.1.2")
	}
	options.Modules = slices.Clone(options.Modules)
	for _, module := range options.Modules {
		if module.Name == "" || module.Open == nil {
			return nil, fmt.Errorf("vm: module %q needs both a Name and an Open function", module.Name)
		}
	}
	m := &VM{engine.New(options.config())}
	engine.Local(m.runtime, func() *Options { return &options })
	if err := m.Do(context.Background(), func(L *lua.LState) error {
		stdlib.Open(L)
		preload := L.GetField(L.GetGlobal("package"), "preload")
		for _, module := range options.Modules {
			L.SetField(preload, module.Name, L.NewFunction(module.Open))
		}
		for _, module := range options.Modules {
			if module.Init != nil {
				module.Init(L)
			}
		}
		return nil
	}); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Close runs pending finalizers, closes the files that scripts left open,
// stops their coroutines and threads, and flushes standard output. It returns
// an error if any of that output, or of what those files held, was not written.
// It refuses to close a VM that is running, and may be called twice.
func (m *VM) Close() error {
	if m.runtime.Running() {
		return errors.New("vm: Close during a call; cancel the call's context first")
	}
	return m.runtime.Close()
}

// State returns the gopher-lua state, for code written against that API. Call
// Lua from inside [VM.Do], and heed the rules in package host.
func (m *VM) State() *lua.LState { return m.runtime.State() }

// Do calls f as the VM would call a Go function, under ctx and the VM's
// limits, with an empty stack. What f returns or raises comes back as an [*Error].
func (m *VM) Do(ctx context.Context, f func(L *lua.LState) error) error {
	return m.runtime.Do(ctx, f)
}

// Eval runs Lua source and returns what it returns: nil, bool, float64, string,
// the Go value in a userdata, or a handle such as *lua.LTable or *lua.LFunction.
// [VM.Decode] turns any of them into a type of your choice.
func (m *VM) Eval(ctx context.Context, source string) ([]any, error) {
	return m.runSource(ctx, "=eval", source, nil)
}

// RunFile runs the script at path with args as its "...". The application
// chose the path, so Options.Deny does not apply.
func (m *VM) RunFile(ctx context.Context, path string, args ...any) ([]any, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return m.runSource(ctx, "@"+path, string(source), args)
}

func (m *VM) runSource(ctx context.Context, name, source string, args []any) ([]any, error) {
	return m.call(ctx, args, func(L *lua.LState) lua.LValue {
		fn, err := engine.Load(L, source, name)
		if err != nil {
			engine.Rethrow(L, engine.Unloadable(err))
		}
		return fn
	})
}

// Run runs a compiled program with args as its "...".
func (m *VM) Run(ctx context.Context, program *Program, args ...any) ([]any, error) {
	return m.call(ctx, args, func(L *lua.LState) lua.LValue { return program.Function(L) })
}

// Call calls a Lua function, or anything else that Lua can call. A string is
// the name of a global, as in "score" or "math.floor".
func (m *VM) Call(ctx context.Context, fn any, args ...any) ([]any, error) {
	return m.call(ctx, args, func(L *lua.LState) lua.LValue {
		path, named := fn.(string)
		if !named {
			return bridge.ToLua(L, fn)
		}
		value := lua.LValue(L.G.Global)
		for name := range strings.SplitSeq(path, ".") {
			if value = L.GetField(value, name); value == lua.LNil {
				engine.Raise(L, fmt.Errorf("attempt to call '%s' (a nil value)", path))
			}
		}
		return value
	})
}

// call calls what find returns.
func (m *VM) call(ctx context.Context, args []any, find func(*lua.LState) lua.LValue) (results []any, err error) {
	err = m.Do(ctx, func(L *lua.LState) error {
		L.Push(find(L))
		for _, arg := range args {
			L.Push(bridge.ToLua(L, arg))
		}
		L.Call(len(args), lua.MultRet)
		for i := range L.GetTop() {
			results = append(results, bridge.ToGo(L.Get(i+1)))
		}
		return nil
	})
	return results, err
}

// Set sets a global variable. The package's documentation says how Go values look in Lua.
func (m *VM) Set(name string, value any) error {
	return m.Do(context.Background(), func(L *lua.LState) error {
		L.G.Global.RawSetString(name, bridge.ToLua(L, value))
		return nil
	})
}

// Get returns a global variable, as [VM.Eval] would.
func (m *VM) Get(name string) any { return bridge.ToGo(m.State().G.Global.RawGetString(name)) }

// Decode converts a value that the VM returned, and stores it in the variable
// that target points to. If it fails, that variable is left as it was.
//
// A Lua function becomes a func of any signature. If its first parameter is a
// context, the call runs under that. If its last result is an error, a failure
// is returned there; otherwise the func panics with the [*Error]. Calling it
// is a use of the VM.
func (m *VM) Decode(value, target any) error {
	return m.Do(context.Background(), func(L *lua.LState) error { return bridge.Decode(L, bridge.ToLua(L, value), target) })
}
