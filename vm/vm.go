// Package vm embeds Lua in a Go program.
package vm

import (
	"context"
	"fmt"
	"os"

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
	for _, module := range options.Modules {
		if module.Name == "" || module.Open == nil {
			return nil, fmt.Errorf("vm: module %q needs both a Name and an Open function", module.Name)
		}
	}
	m := &VM{engine.New(options.config())}
	engine.Local(m.runtime, func() *Options { return &options })
	stdlib.Open(m.State())
	if err := m.Do(context.Background(), func(L *lua.LState) error {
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
		m.Close()
		return nil, err
	}
	return m, nil
}

// Close runs pending finalizers, closes the files that scripts left open,
// stops their coroutines and threads, and flushes standard output, whose error
// it returns. It must not be called while the VM is running.
func (m *VM) Close() error { return m.runtime.Close() }

// State returns the gopher-lua state, for code written against that API. Call
// Lua from inside [VM.Do], and heed the rules in package host.
func (m *VM) State() *lua.LState { return m.runtime.State() }

// Do calls f as the VM would call a Go function, under ctx and the VM's
// limits, with an empty stack. What f returns or raises comes back as an [*Error].
func (m *VM) Do(ctx context.Context, f func(L *lua.LState) error) (err error) {
	r := m.runtime
	if r.Closed() {
		return ErrClosed
	}
	r.Run(ctx, false, func() {
		L := r.State()
		L.Push(engine.Hidden(func(L *lua.LState) int {
			err := r.Interrupted()
			if err == nil {
				err = f(L)
			}
			if err != nil {
				engine.Raise(L, err)
			}
			return 0
		}))
		if failure := r.Try(L, 0, 0); failure != nil {
			err = newError(failure)
		}
	})
	return err
}

// Eval runs Lua source and returns what it returns.
func (m *VM) Eval(ctx context.Context, source string) ([]any, error) {
	program, err := Compile("=eval", source)
	if err != nil {
		return nil, err
	}
	return m.Run(ctx, program)
}

// RunFile runs the script at path with args as its "...". The application
// chose the path, so Options.Deny does not apply.
func (m *VM) RunFile(ctx context.Context, path string, args ...any) ([]any, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	program, err := Compile(path, string(source))
	if err != nil {
		return nil, err
	}
	return m.Run(ctx, program, args...)
}

// Run runs a compiled program with args as its "...".
func (m *VM) Run(ctx context.Context, program *Program, args ...any) ([]any, error) {
	return m.Call(ctx, program.Function(m.State()), args...)
}

// Call calls a Lua function, or anything else that Lua can call.
func (m *VM) Call(ctx context.Context, fn any, args ...any) (results []any, err error) {
	err = m.Do(ctx, func(L *lua.LState) error {
		L.Push(bridge.ToLua(L, fn))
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

// Set sets a global variable.
func (m *VM) Set(name string, value any) error {
	return m.Do(context.Background(), func(L *lua.LState) error {
		L.G.Global.RawSetString(name, bridge.ToLua(L, value))
		return nil
	})
}

// Get returns a global variable, as [VM.Eval] would.
func (m *VM) Get(name string) any { return bridge.ToGo(m.State().G.Global.RawGetString(name)) }
