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

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/bindings/sig"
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
				Forms: sig.One("f:function [mutex:threads.Mutex]", func(c *sig.Call) error {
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
				luacall.Preload(L, p.Name, p.Open)
			}
		},
		Open: func(c *sig.Call, threads *lua.LTable) error {
			luacall.RequireIfPresent(c.L, "torch") // whose global scripts expect wherever there are threads
			// Scripts also treat the module as the class: they call it, and ask it for serialization.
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
		L.Push(luacall.Member(L, "threads", field))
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
