package luat

import (
	"fmt"
	"strings"

	"github.com/wicklua/wick/vm/machine"
)

// maxAncestors bounds a walk up the parents, which a script can tie in a loop.
const maxAncestors = 100

// claim is a module's offer to define classes under a prefix.
type claim struct {
	prefix string
	define func(L *machine.Thread, name string)
}

// standIn is a module's offer to replace missing classes under a prefix.
type standIn struct {
	prefix string
	choose func(L *machine.Thread, name string) *machine.Table
}

// Declare promises a class that Go implements. build runs when the class is
// first needed, calls [State.Define], and must run no Lua code.
func (s *State) Declare(name string, build func(*machine.Thread)) {
	s.declared[name] = build
}

// Claim has [State.Class] call define for a class that is not defined yet and
// whose name starts with prefix. define may run Lua code, and may decline.
func (s *State) Claim(prefix string, define func(L *machine.Thread, name string)) {
	s.claims = append(s.claims, claim{prefix, define})
}

// OfferStandIn lets a module say what a saved object becomes when its class,
// whose name starts with prefix, does not exist. choose returns another class,
// a [State.Placeholder], or nil to decline.
func (s *State) OfferStandIn(prefix string, choose func(L *machine.Thread, name string) *machine.Table) {
	s.standIns = append(s.standIns, standIn{prefix, choose})
}

// StandIn returns the class that a module offers in place of name, or nil. It
// may run Lua code.
func (s *State) StandIn(L *machine.Thread, name string) *machine.Table {
	for _, offer := range s.standIns {
		if strings.HasPrefix(name, offer.prefix) {
			var class *machine.Table
			if L.Unconfined(func() { class = offer.choose(L, name) }); class != nil {
				return class
			}
		}
	}
	return nil
}

// Placeholder returns a new class whose instances have the type name, but
// which leaves that name free for a real definition. parent may be nil.
func (s *State) Placeholder(L *machine.Thread, name string, parent *machine.Table) *machine.Table {
	var class *machine.Table
	L.Unconfined(func() {
		class = s.newClass(L, name)
		class.SetMetatable(parent)
	})
	return class
}

// Defined returns the class called name if it exists or Go has declared it,
// or else nil. It runs no Lua code.
func (s *State) Defined(L *machine.Thread, name string) *machine.Table {
	class, ok := s.registry.GetString(name).AsTable()
	if !ok {
		build := s.declared[name]
		if build == nil {
			return nil
		}
		delete(s.declared, name)
		L.Unconfined(func() { build(L) })
		class = s.registry.GetString(name).Table()
	}
	return class
}

// Class is [State.Defined], but also asks the modules that claim the name,
// loading them if it must.
func (s *State) Class(L *machine.Thread, name string) *machine.Table {
	class := s.Defined(L, name)
	for _, c := range s.claims {
		if class == nil && strings.HasPrefix(name, c.prefix) {
			L.Unconfined(func() { c.define(L, name) })
			class = s.Defined(L, name)
		}
	}
	return class
}

// Define returns the class called name, creating it if need be, and makes it
// a child of parent unless that is empty.
func (s *State) Define(L *machine.Thread, name, parent string) (*machine.Table, error) {
	var inherited *machine.Table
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
		if class.Metatable() != nil {
			return nil, fmt.Errorf("class %s has been already assigned a parent class", name)
		}
		if s.inherits(inherited, name) {
			return nil, fmt.Errorf("class %s cannot inherit from itself", name)
		}
		class.SetMetatable(inherited)
	}
	return class, nil
}

func (s *State) newClass(L *machine.Thread, name string) *machine.Table {
	if s.events == nil {
		s.events = s.newEvents()
	}
	class := machine.NewTable(0, 32)
	s.Host.MakeClass(class)
	s.registry.Set(class.Value(), machine.String(name))
	for _, e := range s.events.instance {
		class.SetString(e.name, e.handler.Value())
	}
	class.SetString("__typename", machine.String(name))
	class.SetString("__metatable", class.Value())
	class.SetString("__version", machine.Int(1))

	behaviour := machine.NewTable(0, 5)
	behaviour.SetString("__index", class.Value())
	behaviour.SetString("__metatable", class.Value())
	behaviour.SetString("__newindex", s.events.addMethod.Value())
	behaviour.SetString("__call", s.events.construct.Value())
	constructor := machine.NewTable(0, 0)
	constructor.SetMetatable(behaviour)
	s.Host.Protect(constructor)
	s.Host.Protect(behaviour)
	class.SetString("__constructor", constructor.Value())
	return class
}

// Adopt names a metatable that was made elsewhere, so that its instances have
// a torch.type.
func (s *State) Adopt(name string, class *machine.Table) {
	s.Host.MakeClass(class)
	s.registry.SetString(name, class.Value())
	s.registry.Set(class.Value(), machine.String(name))
}

// Constructor returns the table by which scripts know a class, or Nil
// for an adopted one.
func Constructor(class *machine.Table) machine.Value {
	return class.GetString("__constructor")
}

// SetConstructor makes fn the class's method new, and what calling its
// constructor table runs.
func SetConstructor(class *machine.Table, fn *machine.Function) error {
	behaviour := metatable(Constructor(class))
	if behaviour == nil || !behaviour.GetString("__new").IsNil() {
		return fmt.Errorf("%s has been already assigned a constructor", class.GetString("__typename"))
	}
	behaviour.SetString("__new", fn.Value())
	class.SetString("new", fn.Value())
	return nil
}

// TypeName returns the name of v's class, or "" if it has none.
func (s *State) TypeName(v machine.Value) string {
	if class := metatable(v); class != nil {
		return s.nameOf(class)
	}
	return ""
}

// Type is torch.type: the name of v's class, or else its Lua type.
func (s *State) Type(v machine.Value) string {
	if name := s.TypeName(v); name != "" {
		return name
	}
	return v.Kind().String()
}

// Is reports whether v is an instance of the class called name, or of one of
// its descendants.
func (s *State) Is(v machine.Value, name string) bool {
	return s.inherits(metatable(v), name)
}

func (s *State) inherits(class *machine.Table, name string) bool {
	for depth := 0; class != nil && depth < maxAncestors; depth++ {
		if s.nameOf(class) == name {
			return true
		}
		class = class.Metatable()
	}
	return false
}

func (s *State) nameOf(class *machine.Table) string {
	name, _ := s.registry.Get(class.Value()).AsString()
	return name
}

// Member returns the field called name of v's class or its nearest ancestor
// that has one, or Nil.
func (s *State) Member(L *machine.Thread, v machine.Value, name string) machine.Value {
	return member(L, v, machine.NewKey(name))
}

func member(L *machine.Thread, v machine.Value, key machine.Key) machine.Value {
	found, last := metatable(v).Inherited(key)
	if last != nil { // A script gave that class a metatable of its own making.
		return L.Index(last.Value(), key.Value())
	}
	return found
}

// metatable returns the real metatable of a table or userdata, or nil.
func metatable(v machine.Value) *machine.Table {
	if t := v.Table(); t != nil {
		return t.Metatable()
	} else if u := v.Userdata(); u != nil {
		return u.Metatable()
	}
	return nil
}

// Lineage returns the names of a class and its ancestors, nearest first.
func Lineage(class *machine.Table) []string {
	var names []string
	for depth := 0; class != nil && depth < maxAncestors; depth++ {
		if name, ok := class.GetString("__typename").AsString(); ok {
			names = append(names, name)
		}
		class = class.Metatable()
	}
	return names
}
