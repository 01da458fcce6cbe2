package luat

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// maxAncestors bounds a walk up the parents, which a script can tie in a loop.
const maxAncestors = 100

// claim is a module's offer to define classes under a prefix.
type claim struct {
	prefix string
	define func(L *lua.LState, name string)
}

// standIn is a module's offer to replace missing classes under a prefix.
type standIn struct {
	prefix string
	choose func(L *lua.LState, name string) *lua.LTable
}

// Declare promises a class that Go implements. build runs when the class is
// first needed, calls [State.Define], and must run no Lua code.
func (s *State) Declare(name string, build func(*lua.LState)) {
	s.declared[name] = build
}

// Claim has [State.Class] call define for a class that is not defined yet and
// whose name starts with prefix. define may run Lua code, and may decline.
func (s *State) Claim(prefix string, define func(L *lua.LState, name string)) {
	s.claims = append(s.claims, claim{prefix, define})
}

// OfferStandIn lets a module say what a saved object becomes when its class,
// whose name starts with prefix, does not exist. choose returns another class,
// a [State.Placeholder], or nil to decline.
func (s *State) OfferStandIn(prefix string, choose func(L *lua.LState, name string) *lua.LTable) {
	s.standIns = append(s.standIns, standIn{prefix, choose})
}

// StandIn returns the class that a module offers in place of name, or nil. It
// may run Lua code.
func (s *State) StandIn(L *lua.LState, name string) *lua.LTable {
	for _, offer := range s.standIns {
		if strings.HasPrefix(name, offer.prefix) {
			if class := offer.choose(L, name); class != nil {
				return class
			}
		}
	}
	return nil
}

// Placeholder returns a new class whose instances have the type name, but
// which leaves that name free for a real definition. parent may be nil.
func (s *State) Placeholder(L *lua.LState, name string, parent *lua.LTable) *lua.LTable {
	class := s.newClass(L, name)
	if parent != nil {
		class.Metatable = parent
	}
	return class
}

// Defined returns the class called name if it exists or Go has declared it,
// or else nil. It runs no Lua code.
func (s *State) Defined(L *lua.LState, name string) *lua.LTable {
	class, ok := s.registry.RawGetString(name).(*lua.LTable)
	if !ok {
		build := s.declared[name]
		if build == nil {
			return nil
		}
		delete(s.declared, name)
		build(L)
		class, _ = s.registry.RawGetString(name).(*lua.LTable)
	}
	return class
}

// Class is [State.Defined], but also asks the modules that claim the name,
// loading them if it must.
func (s *State) Class(L *lua.LState, name string) *lua.LTable {
	class := s.Defined(L, name)
	for _, c := range s.claims {
		if class == nil && strings.HasPrefix(name, c.prefix) {
			c.define(L, name)
			class = s.Defined(L, name)
		}
	}
	return class
}

// Define returns the class called name, creating it if need be, and makes it
// a child of parent unless that is empty.
func (s *State) Define(L *lua.LState, name, parent string) (*lua.LTable, error) {
	var inherited *lua.LTable
	if parent != "" {
		if inherited = s.Class(L, parent); inherited == nil {
			return nil, fmt.Errorf("invalid parent class name %s", parent)
		}
	}
	class := s.Defined(L, name)
	if class == nil {
		class = s.newClass(L, name)
		s.Adopt(name, class)
	}
	if inherited != nil {
		if class.Metatable != lua.LNil {
			return nil, fmt.Errorf("class %s has been already assigned a parent class", name)
		}
		if s.inherits(inherited, name) {
			return nil, fmt.Errorf("class %s cannot inherit from itself", name)
		}
		class.Metatable = inherited
	}
	return class, nil
}

func (s *State) newClass(L *lua.LState, name string) *lua.LTable {
	if s.events == nil {
		s.events = s.newEvents(L)
	}
	class := L.CreateTable(0, 32)
	s.registry.RawSetH(class, lua.LString(name))
	for _, e := range s.events.instance {
		class.RawSetString(e.name, e.handler)
	}
	class.RawSetString("__typename", lua.LString(name))
	class.RawSetString("__metatable", class)
	class.RawSetString("__version", lua.LNumber(1))

	behaviour := L.CreateTable(0, 5)
	behaviour.RawSetString("__index", class)
	behaviour.RawSetString("__metatable", class)
	behaviour.RawSetString("__newindex", s.events.addMethod)
	behaviour.RawSetString("__call", s.events.construct)
	class.RawSetString("__constructor", &lua.LTable{Metatable: behaviour})
	return class
}

// Adopt names a metatable that was made elsewhere, so that its instances have
// a torch.type.
func (s *State) Adopt(name string, class *lua.LTable) {
	s.registry.RawSetString(name, class)
	s.registry.RawSetH(class, lua.LString(name))
}

// Constructor returns the table by which scripts know a class, or lua.LNil
// for an adopted one.
func Constructor(class *lua.LTable) lua.LValue {
	return class.RawGetString("__constructor")
}

// SetConstructor makes fn the class's method new, and what calling its
// constructor table runs.
func SetConstructor(class *lua.LTable, fn *lua.LFunction) error {
	behaviour := metatable(Constructor(class))
	if behaviour == nil || behaviour.RawGetString("__new") != lua.LNil {
		return fmt.Errorf("%s has been already assigned a constructor", class.RawGetString("__typename"))
	}
	behaviour.RawSetString("__new", fn)
	class.RawSetString("new", fn)
	return nil
}

// TypeName returns the name of v's class, or "" if it has none.
func (s *State) TypeName(v lua.LValue) string {
	if class := metatable(v); class != nil {
		return s.nameOf(class)
	}
	return ""
}

// Type is torch.type: the name of v's class, or else its Lua type.
func (s *State) Type(v lua.LValue) string {
	if name := s.TypeName(v); name != "" {
		return name
	}
	return v.Type().String()
}

// Is reports whether v is an instance of the class called name, or of one of
// its descendants.
func (s *State) Is(v lua.LValue, name string) bool {
	return s.inherits(metatable(v), name)
}

func (s *State) inherits(class *lua.LTable, name string) bool {
	for depth := 0; class != nil && depth < maxAncestors; depth++ {
		if s.nameOf(class) == name {
			return true
		}
		class = metatable(class)
	}
	return false
}

func (s *State) nameOf(class *lua.LTable) string {
	name, _ := s.registry.RawGetH(class).(lua.LString)
	return string(name)
}

// Member returns the field called name of v's class or its nearest ancestor
// that has one, or lua.LNil.
func (s *State) Member(L *lua.LState, v lua.LValue, name string) lua.LValue {
	class := metatable(v)
	for depth := 0; class != nil && depth < maxAncestors; depth++ {
		if member := class.RawGetString(name); member != lua.LNil {
			return member
		}
		parent := metatable(class)
		if parent != nil && s.nameOf(parent) == "" {
			// A script gave the class a metatable of its own making.
			return L.GetField(class, name)
		}
		class = parent
	}
	return lua.LNil
}

// metatable returns the real metatable of a table or userdata, or nil.
func metatable(v lua.LValue) *lua.LTable {
	var class *lua.LTable
	switch v := v.(type) {
	case *lua.LTable:
		class, _ = v.Metatable.(*lua.LTable)
	case *lua.LUserData:
		class, _ = v.Metatable.(*lua.LTable)
	}
	return class
}

// Lineage returns the names of a class and its ancestors, nearest first.
func Lineage(class *lua.LTable) []string {
	var names []string
	for depth := 0; class != nil && depth < maxAncestors; depth++ {
		if name, ok := class.RawGetString("__typename").(lua.LString); ok {
			names = append(names, string(name))
		}
		class = metatable(class)
	}
	return names
}
