// Package threads is the Lua module threads: pools of workers, each a VM of its
// own on a goroutine, and the locks that they share.
//
// A worker has the modules, limits and output of the VM that made it. Jobs go on
// after the call from Go that added them returns. They are stopped if a call is
// cancelled, and when the VM closes; [Finish] lets them end first.
package threads

import (
	"context"
	_ "embed"
	"fmt"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// Module returns the module threads, for vm.Options. It brings threads.serialize,
// threads.sharedserialize and the other parts with it.
func Module() vm.Module { return module() }

//go:embed helpers.lua
var helpersSource string

var helpers = host.Embedded("threads/helpers.lua", helpersSource)

var module = sync.OnceValue(func() vm.Module {
	parts := []vm.Module{
		copyingModule().Build(), sharingModule().Build(),
		part("threads.threads", "Threads"), part("threads.queue", "Queue"), part("threads.safe", "safe"),
	}
	return sig.Module{
		Name: "threads",
		Funcs: []sig.Func{
			{Name: "safe", Doc: "Returns a function that calls f under a mutex, a new one unless given, and can be sent to any thread.",
				Forms: form("f:function [mutex:threads.Mutex]", func(c *sig.Call) error {
					lock := c.Value(1)
					if !c.Has(1) {
						lock = c.Wrap(c.L, newMutex())
					}
					return c.Return(homeOf(c.State).help(c.L, "guarded", c.Value(0), lock)...)
				})},
		},
		Classes: []sig.Class{poolClass(), threadClass(), mutexClass(), conditionClass(), queueClass()},
		Init: func(L *lua.LState, _ *luat.State) {
			for _, p := range parts {
				L.SetField(packageField(L, "preload"), p.Name, L.NewFunction(p.Open))
			}
		},
		Open: func(c *sig.Call, threads *lua.LTable) error {
			requireTorch(c.L)
			// The module once was the class, and scripts still call it and ask it for serialization.
			constructor := threads.RawGetString("Threads")
			threads.Metatable = c.L.CreateTable(0, 2)
			c.L.SetField(threads.Metatable, "__index", constructor)
			c.L.SetField(threads.Metatable, "__call", c.L.NewFunction(func(L *lua.LState) int {
				L.Replace(1, constructor)
				L.Call(L.GetTop()-1, lua.MultRet)
				return L.GetTop()
			}))
			return nil
		},
	}.Build()
})

// part is a module that is one field of threads.
func part(name, field string) vm.Module {
	return vm.Module{Name: name, Open: func(L *lua.LState) int {
		L.Push(L.GetField(host.Of(L).Require(L, "threads"), field))
		return 1
	}}
}

// Finish waits for the jobs that a VM's scripts added and did not wait for, and
// runs their end callbacks, as Torch7 did when a script ended. Failures go to
// standard error. It returns an error only if it was stopped.
func Finish(ctx context.Context, m *vm.VM) error {
	return m.Do(ctx, func(L *lua.LState) error {
		h := homeOf(luat.Of(L))
		for len(h.busy) > 0 {
			p := h.busy[0]
			if p.failed { // the script has seen that, and given the pool up
				p.close()
				continue
			}
			L.Push(L.NewFunction(func(L *lua.LState) int {
				if err := p.synchronize(L); err != nil {
					host.Raise(L, err)
				}
				return 0
			}))
			if err := host.Try(L, 0, 0); h.state.Env.Err() != nil {
				return err
			} else if err != nil {
				fmt.Fprintln(h.state.Host.Stderr(), "threads: a job that the script did not wait for failed:", err)
			}
		}
		return nil
	})
}

func packageField(L *lua.LState, name string) lua.LValue {
	return L.GetField(L.GetField(L.G.Registry.RawGetString("_LOADED"), "package"), name)
}

// requireTorch sets the global torch, which scripts expect wherever there are
// threads, if the VM has that module.
func requireTorch(L *lua.LState) {
	if L.GetField(packageField(L, "preload"), "torch") != lua.LNil {
		host.Of(L).Require(L, "torch")
	}
}

// form is the table of a function with one form.
func form(params string, body func(*sig.Call) error) []sig.Form {
	return []sig.Form{{Params: params, Body: body}}
}

// method is form for a body that wants the Go object of its first parameter.
func method[O elem.Object](params string, body func(*sig.Call, O) error) []sig.Form {
	return form(params, sig.On(body))
}

// call returns all the results of a function, and raises what it raises.
func call(L *lua.LState, fn lua.LValue, args ...lua.LValue) []lua.LValue {
	base := L.GetTop()
	L.Push(fn)
	for _, arg := range args {
		L.Push(arg)
	}
	L.Call(len(args), lua.MultRet)
	results := make([]lua.LValue, L.GetTop()-base)
	for i := range results {
		results[i] = L.Get(base + 1 + i)
	}
	L.SetTop(base)
	return results
}
