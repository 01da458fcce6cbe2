// Package border is where gopher-lua's types meet the machine's. gopher-lua is
// wick's Go API and the host of other people's modules; its interpreter runs no script.
//
// # Tables
//
// An LTable is a struct whose methods read its fields, so neither a proxy nor a
// copy can stand for a table. Instead a table crosses: when Go is first handed
// it, its contents move into an LTable for good, and so do those of every table
// that it holds. Lua then reaches them through LTable's methods, which is slower.
// A table that Go made has crossed from birth.
//
// Some tables are too much a part of the VM for that. The globals and the tables of
// package appear as windows: empty LTables whose metamethods lead to the real thing.
// A class, or any metatable of a userdata, appears as a metatable that forwards.
//
// # Identity
//
// Each function, userdata and table has one twin on the other side, for as long
// as anything could tell. A twin keeps its original alive, and is found again
// through a weak pointer under the original's address.
package border

import (
	"context"
	"maps"
	"reflect"
	"time"
	"weak"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/machine"
)

// Border is one VM's side of gopher-lua. It is made when Go code first needs it.
type Border struct {
	runtime *machine.Runtime
	state   *lua.LState
	shield  *lua.LFunction

	// These are under the addresses of gopher-lua's objects,
	tables    twins[machine.Table]
	natives   twins[machine.Function]
	userdata  twins[machine.Userdata]
	forwarded twins[forwarder]
	// and these under those of the machine's.
	wrappers   twins[lua.LFunction]
	forwarders twins[forwarder]

	windows []window
}

// registryField is where an LState's registry has the border.
const registryField = "wick.border"

// maxStateFrames bounds the calls of Go functions that lie inside one another.
const maxStateFrames = 50_000

// Of returns the border of a VM.
//
//go:noinline
func Of(r *machine.Runtime) *Border {
	return machine.Local(r, func() *Border { return open(r) })
}

func open(r *machine.Runtime) *Border {
	L := lua.NewState(lua.Options{
		SkipOpenLibs: true, CallStackSize: maxStateFrames, MinimizeStackMemory: true,
		RegistrySize: 128, RegistryGrowStep: 2048, RegistryMaxSize: 1 << 22,
	})
	b := &Border{runtime: r, state: L, shield: L.NewFunction(shield)}
	L.SetContext(runContext{r})
	L.G.Registry.RawSetString(registryField, &lua.LUserData{Value: b, Metatable: lua.LNil})
	b.openWindows()
	r.OnClose(b.releaseObjects)
	return b
}

// From returns the border that L belongs to.
func From(L *lua.LState) *Border {
	if holder, ok := L.G.Registry.RawGetString(registryField).(*lua.LUserData); ok {
		return holder.Value.(*Border)
	}
	panic("this Lua state was not made by vm.New")
}

// Runtime returns the VM.
func (b *Border) Runtime() *machine.Runtime { return b.runtime }

// State returns the VM's one LState.
func (b *Border) State() *lua.LState { return b.state }

// Footprint implements [machine.Holder]. Twins last only as long as their originals.
func (b *Border) Footprint(holds func(any)) int64 {
	holds(b.inTable(b.state.G.Registry))
	return 0
}

// Checkpoint implements [machine.Restorer]. What crosses from now on is forgotten,
// and so its LTables are left to the application, as they were.
func (b *Border) Checkpoint() func() bool {
	was, top := *b, b.state.GetTop()
	was.cloneTwins()
	return func() bool {
		for address := range was.userdata.byAddress {
			delete(b.userdata.byAddress, address)
		}
		b.releaseObjects()
		*b = was
		b.cloneTwins()
		b.state.SetTop(top)
		return true
	}
}

func (b *Border) cloneTwins() {
	b.tables, b.natives, b.userdata = b.tables.clone(), b.natives.clone(), b.userdata.clone()
	b.forwarded, b.wrappers, b.forwarders = b.forwarded.clone(), b.wrappers.clone(), b.forwarders.clone()
}

// releaseObjects leaves in each LUserData an object that no rollback will touch.
func (b *Border) releaseObjects() {
	for _, p := range b.userdata.byAddress {
		if u := p.Value(); u != nil && !b.runtime.IsProxy(u.Value()) {
			if twin, ok := u.Twin().(*lua.LUserData); ok {
				twin.Value, _ = b.runtime.Release(twin.Value)
			}
		}
	}
}

// runContext is the context of whichever run is in progress.
type runContext struct{ r *machine.Runtime }

func (c runContext) Deadline() (time.Time, bool) { return c.r.Context().Deadline() }
func (c runContext) Done() <-chan struct{}       { return c.r.Context().Done() }
func (c runContext) Err() error                  { return c.r.Context().Err() }
func (c runContext) Value(key any) any           { return c.r.Context().Value(key) }

var _ context.Context = runContext{}

// twins finds objects by the address of what they stand for. Each keeps that
// alive, so the address means the same for as long as the weak pointer holds.
type twins[T any] struct {
	byAddress map[uintptr]weak.Pointer[T]
	pruneAt   int
}

func (t *twins[T]) clone() twins[T] { return twins[T]{maps.Clone(t.byAddress), t.pruneAt} }

func (t *twins[T]) find(address uintptr) *T { return t.byAddress[address].Value() }

func (t *twins[T]) add(address uintptr, twin *T) *T {
	if len(t.byAddress) >= t.pruneAt {
		live := map[uintptr]weak.Pointer[T]{}
		for address, p := range t.byAddress {
			if p.Value() != nil {
				live[address] = p
			}
		}
		t.byAddress, t.pruneAt = live, 2*len(live)+64
	}
	t.byAddress[address] = weak.Make(twin)
	return twin
}

func addressOf(v lua.LValue) uintptr { return reflect.ValueOf(v).Pointer() }
