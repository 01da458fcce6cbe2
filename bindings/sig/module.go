package sig

import (
	"slices"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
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
	Init func(L *machine.Thread, state *luat.State)
	// Open, if set, finishes the module's table. The Call has no parameters.
	Open func(c *Call, table *machine.Table) error
}

// Lazy is a part of a module that is compiled and run only when one of its
// names is first read, or the class of that name is needed, or the module's
// table is listed with pairs.
type Lazy struct {
	// Names are the fields that Chunk sets in the module's table.
	Names []string
	// Chunk is given the module's table.
	Chunk *machine.Chunk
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
	return vm.Module{Name: m.Name, Builtin: machine.Module{Init: m.init, Open: m.open}}
}

func (m *module) init(L *machine.Thread) {
	r := runtimeOf(L)
	for _, c := range m.classes {
		c.declare(r)
	}
	if len(m.Lazy) > 0 {
		r.state.Claim(m.Name+".", func(L *machine.Thread, class string) {
			if name := class[len(m.Name)+1:]; m.partWith(name) >= 0 {
				L.Field(L.Require(m.Name), name)
			}
		})
	}
	if m.Init != nil {
		m.Init(L, r.state)
	}
}

func (m *module) open(L *machine.Thread) int {
	r := runtimeOf(L)
	for _, name := range m.Requires {
		L.Require(name)
	}
	table := machine.NewTable(0, len(m.funcs)+len(m.classes))
	for _, b := range m.funcs {
		table.SetString(b.Name, r.function(b, noType).Value())
	}
	for _, c := range m.classes {
		for _, name := range c.names {
			table.SetString(name[strings.LastIndexByte(name, '.')+1:], luat.Constructor(r.state.Defined(L, name)))
		}
	}
	if len(m.Lazy) > 0 {
		m.installLazy(L, table)
	}
	if m.Global {
		L.Runtime().Globals().SetString(m.Name, table.Value())
	}
	// As with Lua's module function, the module can be required while it opens.
	L.Runtime().Loaded().SetString(m.Name, table.Value())
	if m.Open != nil {
		c := r.begin(L)
		if err := m.Open(c, table); err != nil {
			L.Raise(err)
		}
		r.end(c)
	}
	L.Push(table.Value())
	return 1
}

func (m *module) partWith(name string) int {
	return slices.IndexFunc(m.Lazy, func(part Lazy) bool { return slices.Contains(part.Names, name) })
}

func (m *module) installLazy(L *machine.Thread, table *machine.Table) {
	started := make([]bool, len(m.Lazy))
	L.Runtime().Track(&started)
	load := func(L *machine.Thread, part int) {
		if part < 0 || started[part] {
			return
		}
		started[part] = true
		// What the script has assigned meanwhile came later, as it sees things.
		assigned := map[string]machine.Value{}
		for _, name := range m.Lazy[part].Names {
			if value := table.GetString(name); !value.IsNil() {
				assigned[name] = value
			}
		}
		m.Lazy[part].Chunk.Call(L, table.Value())
		L.Unconfined(func() {
			for name, value := range assigned {
				table.SetString(name, value)
			}
			L.Runtime().ProtectLibrary(table)
		})
	}
	next := L.Global("next")
	behaviour := machine.NewTable(0, 2)
	behaviour.SetString("__index", machine.NewFunction(func(L *machine.Thread) int {
		if name, ok := L.Get(2).AsString(); ok {
			load(L, m.partWith(name))
		}
		L.Push(table.Get(L.Get(2)))
		return 1
	}).Value())
	behaviour.SetString("__pairs", machine.NewFunction(func(L *machine.Thread) int {
		for part := range m.Lazy {
			load(L, part)
		}
		L.Push(next)
		L.Push(table.Value())
		L.Push(machine.Nil)
		return 3
	}).Value())
	L.Runtime().Protect(behaviour)
	table.SetMetatable(behaviour)
}
