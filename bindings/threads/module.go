// Package threads is the Lua module threads: pools of workers, each a VM of its
// own on a goroutine, and the locks that they share.
//
// A worker has the modules, limits and output of the VM that made it. Jobs go on
// after the call from Go that added them returns. They are stopped if a call is
// cancelled, at the deadline of the call that added them, and when the VM closes;
// [Finish] lets them end first.
package threads

import (
	"context"
	_ "embed"
	"sync"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module threads, for vm.Options. It brings threads.serialize,
// threads.sharedserialize and the other parts with it.
func Module() vm.Module { return module() }

//go:embed helpers.lua
var helpersSource string

var helpers = machine.Embedded("threads/helpers.lua", helpersSource)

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
						lock = c.Wrap(c.L, newMutex()).Value()
					}
					return c.Return(c.L.CallFirst(homeOf(c.State).helper(c.L, "guarded"), c.Value(0), lock))
				})},
		},
		Classes: []sig.Class{poolClass(), threadClass(), mutexClass(), conditionClass(), queueClass()},
		Init: func(L *machine.Thread, _ *luat.State) {
			for _, p := range parts {
				luacall.Preload(L, p.Name, p.Builtin.Open)
			}
		},
		Open: func(c *sig.Call, threads *machine.Table) error {
			luacall.RequireIfPresent(c.L, "torch") // whose global scripts expect wherever there are threads
			// Scripts also treat the module as the class: they call it, and ask it for serialization.
			constructor := threads.GetString("Threads")
			threads.SetMetatable(machine.NewTable(0, 2))
			c.L.SetField(threads.Metatable().Value(), "__index", constructor)
			c.L.SetField(threads.Metatable().Value(), "__call", machine.NewFunction(func(L *machine.Thread) int {
				L.Replace(1, constructor)
				return L.CallThen(L.Top()-1, machine.MultRet, nil)
			}).Value())
			return nil
		},
	}.Build()
})

// part is a module that is one field of threads.
func part(name, field string) vm.Module {
	open := func(L *machine.Thread) int { return L.Return(luacall.Member(L, "threads", field)) }
	return vm.Module{Name: name, Builtin: machine.Module{Open: open}}
}

// Finish waits for the jobs that a VM's scripts added and did not wait for, and
// runs their end callbacks, as Torch7 did when a script ended. Failures go to
// standard error. It returns an error only if it was stopped.
func Finish(ctx context.Context, m *vm.VM) error {
	return m.Machine().Do(ctx, func(L *machine.Thread) error {
		h := homeOf(luat.Of(L))
		for len(h.busy) > 0 {
			if err := h.busy[0].takeUnwanted(L); err != nil {
				return err
			}
		}
		return nil
	})
}
