package sig

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// Module is a Lua module as data. Build it once for the whole process:
//
//	var module = sync.OnceValue(func() vm.Module {
//		return sig.Module{Name: "shapes", Funcs: funcs, Classes: classes}.Build()
//	})
type Module struct {
	// Name is what scripts require.
	Name string
	// Global also stores the module in the global of its name.
	Global bool
	// Requires are loaded first.
	Requires []string

	Funcs []Func
	// Classes exist from the VM's start, so their objects can be loaded from
	// a file or handed over by Go before the module is required. The module's
	// table has each constructor under the last part of the class's name.
	Classes []Class
	// Lazy are the parts written in Lua.
	Lazy []Lazy

	// Init, if set, runs as each VM is made, and must be cheap. It is the
	// place for [luat.State.Claim].
	Init func(L *lua.LState, state *luat.State)
	// Open, if set, finishes the module's table. The Call has no parameters.
	Open func(c *Call, table *lua.LTable) error
}

// Lazy is a part of a module that is compiled and run only when one of its
// names is first read, or the class of that name is needed, or the module's
// table is listed with pairs.
type Lazy struct {
	// Names are the fields that Chunk sets in the module's table.
	Names []string
	// Chunk is given the module's table.
	Chunk *host.Chunk
}

// module is a Module with its bindings, shared by all VMs.
type module struct {
	Module
	funcs   []*binding
	classes []*class
}

// Build returns the module in the form that vm.Options takes.
func (declared Module) Build() vm.Module {
	m := &module{Module: declared}
	for i := range m.Funcs {
		m.funcs = append(m.funcs, &binding{Func: &m.Funcs[i], owner: m.Name})
	}
	for i := range m.Classes {
		m.classes = append(m.classes, newClass(&m.Classes[i]))
	}
	return vm.Module{Name: m.Name, Init: m.init, Open: m.open}
}

func (m *module) init(L *lua.LState) {
	r := runtimeOf(L)
	for _, c := range m.classes {
		c.declare(r)
	}
	if len(m.Lazy) > 0 {
		r.state.Claim(m.Name+".", func(L *lua.LState, class string) {
			if name := class[len(m.Name)+1:]; m.partWith(name) >= 0 {
				L.GetField(r.state.Host.Require(L, m.Name), name)
			}
		})
	}
	if m.Init != nil {
		m.Init(L, r.state)
	}
}

func (m *module) open(L *lua.LState) int {
	r := runtimeOf(L)
	for _, name := range m.Requires {
		r.state.Host.Require(L, name)
	}
	table := L.CreateTable(0, len(m.funcs)+len(m.classes))
	for _, b := range m.funcs {
		table.RawSetString(b.Name, r.function(L, b, noType))
	}
	for _, c := range m.classes {
		for _, name := range c.names {
			table.RawSetString(name[strings.LastIndexByte(name, '.')+1:], luat.Constructor(r.state.Defined(L, name)))
		}
	}
	if len(m.Lazy) > 0 {
		m.installLazy(L, table)
	}
	if m.Global {
		L.G.Global.RawSetString(m.Name, table)
	}
	// As with Lua's module function, the module can be required while it opens.
	if loaded, ok := L.G.Registry.RawGetString("_LOADED").(*lua.LTable); ok {
		loaded.RawSetString(m.Name, table)
	}
	if m.Open != nil {
		c := r.begin(L)
		if err := m.Open(c, table); err != nil {
			host.Raise(L, err)
		}
		r.end(c)
	}
	L.Push(table)
	return 1
}

func (m *module) partWith(name string) int {
	return slices.IndexFunc(m.Lazy, func(part Lazy) bool { return slices.Contains(part.Names, name) })
}

func (m *module) installLazy(L *lua.LState, table *lua.LTable) {
	started := make([]bool, len(m.Lazy))
	load := func(L *lua.LState, part int) {
		if part < 0 || started[part] {
			return
		}
		started[part] = true
		// What the script has assigned meanwhile came later, as it sees things.
		assigned := map[string]lua.LValue{}
		for _, name := range m.Lazy[part].Names {
			if value := table.RawGetString(name); value != lua.LNil {
				assigned[name] = value
			}
		}
		m.Lazy[part].Chunk.Call(L, table)
		for name, value := range assigned {
			table.RawSetString(name, value)
		}
	}
	next := L.GetGlobal("next")
	behaviour := L.CreateTable(0, 2)
	behaviour.RawSetString("__index", L.NewFunction(func(L *lua.LState) int {
		if name, ok := L.Get(2).(lua.LString); ok {
			load(L, m.partWith(string(name)))
		}
		L.Push(table.RawGet(L.Get(2)))
		return 1
	}))
	behaviour.RawSetString("__pairs", L.NewFunction(func(L *lua.LState) int {
		for part := range m.Lazy {
			load(L, part)
		}
		L.Push(next)
		L.Push(table)
		L.Push(lua.LNil)
		return 3
	}))
	table.Metatable = behaviour
}
