package border

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/machine"
)

// window is an empty LTable through which GetField and SetField reach a table that never crosses.
type window struct {
	table  *lua.LTable
	behind *machine.Table
}

func (b *Border) openWindows() {
	r, L := b.runtime, b.state
	through := L.NewTable()
	b.forwardIndexing(through)
	open := func(table *lua.LTable, behind *machine.Table) *lua.LTable {
		table.Metatable = through
		b.windows = append(b.windows, window{table, behind})
		b.tables.add(addressOf(table), behind)
		return table
	}
	open(L.G.Global, r.Globals())
	open(L.NewTable(), r.Loaded().GetString("package").Table())
	open(L.NewTable(), r.Preloaded())
	L.G.Registry.RawSetString("_LOADED", open(L.NewTable(), r.Loaded()))
	L.SetMetatable(lua.LString(""), b.outMetatable(r.Thread().Metatable(machine.String(""))))
}

// Settle moves what Go has written raw into the windows, as RegisterModule does, to the tables behind them.
func (b *Border) Settle() {
	for _, w := range b.windows {
		for key, value := w.table.Next(lua.LNil); key != lua.LNil; key, value = w.table.Next(key) {
			w.table.RawSet(key, lua.LNil)
			w.behind.Set(b.In(key), b.In(value))
		}
	}
}

// forwardIndexing gives a metatable events that index its object in the machine.
func (b *Border) forwardIndexing(meta *lua.LTable) {
	meta.RawSetString("__index", b.state.NewFunction(b.fromGo(func(t *machine.Thread, _ int) {
		object, key := t.Get(-2), t.Get(-1)
		t.Pop(2)
		t.Push(t.Index(object, key))
	})))
	meta.RawSetString("__newindex", b.state.NewFunction(b.fromGo(func(t *machine.Thread, _ int) {
		t.SetIndex(t.Get(-3), t.Get(-2), t.Get(-1))
		t.Pop(3)
	})))
}

// forwarder stands for a metatable that has not crossed.
type forwarder struct {
	lua.LTable
	original *machine.Table
}

var forwardedEvents = []string{
	"__add", "__sub", "__mul", "__div", "__mod", "__pow", "__unm", "__concat", "__len",
	"__eq", "__lt", "__le", "__call", "__tostring", "__pairs", "__ipairs",
}

// outMetatable returns a metatable as gopher-lua has it, without making it cross.
func (b *Border) outMetatable(meta *machine.Table) lua.LValue {
	if meta == nil {
		return lua.LNil
	} else if table := b.outside(meta); table != nil {
		return table
	}
	f := b.forwarders.find(meta.Value().Address())
	if f == nil {
		f = b.forwarders.add(meta.Value().Address(), &forwarder{*b.state.NewTable(), meta})
		b.forwarded.add(addressOf(&f.LTable), f)
		b.forwardIndexing(&f.LTable)
		for _, event := range forwardedEvents {
			if handler := meta.GetString(event).Function(); handler != nil {
				f.RawSetString(event, b.outFunction(handler))
			}
		}
	}
	return &f.LTable
}
