package luat

import (
	"errors"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm/machine"
)

// events are the metamethods that all classes of a VM share. Lua compares two
// values only if they have the very same __eq.
type events struct {
	instance             []event
	addMethod, construct *machine.Function
}

type event struct {
	name    string
	handler *machine.Function
}

// operators lists the events that run a method of the same name plus "__".
var operators = []struct {
	event, meaning string
	binary         bool
}{
	{"__add", "addition", true},
	{"__sub", "subtraction", true},
	{"__mul", "multiplication", true},
	{"__div", "division", true},
	{"__mod", "modulo", true},
	{"__pow", "power", true},
	{"__concat", "concat", true},
	{"__eq", "equality", true},
	{"__lt", "less-than", true},
	{"__le", "less-equal", true},
	{"__unm", "negation", false},
	{"__len", "length", false},
	{"__call", "call", false},
	{"__tostring", "tostring", false},
}

func (s *State) newEvents() *events {
	e := &events{
		instance: []event{
			{"__index", machine.Builtin{Call: s.Index, Get: plainIndex}.Function()},
			{"__newindex", machine.Builtin{Call: s.NewIndex, Set: plainNewIndex}.Function()},
		},
		addMethod: machine.NewFunction(addMethod),
		construct: machine.NewFunction(construct),
	}
	for _, op := range operators {
		method := machine.NewKey(op.event + "__")
		e.instance = append(e.instance, event{op.event, machine.NewFunction(func(L *machine.Thread) int {
			handler := member(L, L.Get(1), method)
			if handler.IsNil() && op.binary {
				handler = member(L, L.Get(2), method)
			}
			if !handler.IsNil() {
				L.Insert(handler, 1)
				return L.CallThen(L.Top()-1, machine.MultRet, nil)
			}
			result := s.byDefault(op.event, L.Get(1), L.Get(2))
			if result.IsNil() && op.binary {
				L.Errorf("both %s and %s have no %s operator", s.Type(L.Get(1)), s.Type(L.Get(2)), op.meaning)
			} else if result.IsNil() {
				L.Errorf("%s has no %s operator", s.Type(L.Get(1)), op.meaning)
			}
			return L.Return(result)
		})})
	}
	return e
}

// byDefault is the result of an operator that the class does not define, or
// Nil where that is an error.
func (s *State) byDefault(event string, a, b machine.Value) machine.Value {
	switch event {
	case "__eq":
		return machine.Bool(Same(a, b))
	case "__tostring":
		return machine.String(s.Type(a))
	case "__len":
		if table, ok := a.AsTable(); ok {
			return machine.Int(table.Len())
		}
	}
	return machine.Nil
}

// Same reports whether a and b are one value, or wrap one Go object.
func Same(a, b machine.Value) bool {
	x, wrapped := Unwrap[elem.Object](a)
	y, _ := Unwrap[elem.Object](b)
	return a.Is(b) || wrapped && x == y
}

// The methods by which a class takes part in indexing.
var indexHook, newIndexHook = machine.NewKey("__index__"), machine.NewKey("__newindex__")

// plainIndex is Index for a name, where no class has an __index__.
func plainIndex(_ *machine.Thread, self, key machine.Value) (machine.Value, bool) {
	class := metatable(self)
	if name, ok := key.AsString(); ok && class.IsPlainClass() {
		found, _ := class.Inherited(machine.NewKey(name))
		return found, true
	}
	return machine.Nil, false
}

// plainNewIndex is NewIndex for a table, where no class has a __newindex__.
func plainNewIndex(_ *machine.Thread, self, key, value machine.Value) bool {
	table := self.Table()
	if table == nil || !table.Metatable().IsPlainClass() {
		return false
	}
	table.Set(key, value)
	return true
}

// Index is the __index of a class. It asks the method __index__, whose last
// result says whether it answered, and then looks for a member.
func (s *State) Index(L *machine.Thread) int {
	L.SetTop(2)
	if hook := member(L, L.Get(1), indexHook); !hook.IsNil() {
		L.Return(hook, L.Get(1), L.Get(2))
		return L.CallThen(2, machine.MultRet, afterIndexHook)
	}
	return afterIndexHook(L)
}

func afterIndexHook(L *machine.Thread) int {
	self, key := L.Get(1), L.Get(2)
	if L.Top() >= 4 && L.Get(-1).Truth() {
		return L.Return(L.Get(-2))
	} else if name, ok := key.AsString(); ok {
		return L.Return(member(L, self, machine.NewKey(name)))
	} else if class := metatable(self); class != nil {
		return L.Return(class.Get(key))
	}
	return L.Return(machine.Nil)
}

// NewIndex is the __newindex of a class. It offers the assignment to the
// method __newindex__, and makes it itself unless that returns true.
func (s *State) NewIndex(L *machine.Thread) int {
	L.SetTop(3)
	// Defining a method in a child class is not an assignment to an instance.
	table := L.Get(1).Table()
	if hook := member(L, L.Get(1), newIndexHook); !hook.IsNil() && (table == nil || s.nameOf(table) == "") {
		L.Return(hook, L.Get(1), L.Get(2), L.Get(3))
		return L.CallThen(3, 1, s.afterNewIndexHook)
	}
	return s.afterNewIndexHook(L)
}

func (s *State) afterNewIndexHook(L *machine.Thread) int {
	switch self, key := L.Get(1), L.Get(2); {
	case L.Get(4).Truth():
	case self.Table() == nil:
		L.Errorf("the class %s cannot be indexed with a %s", s.Type(self), s.Type(key))
	default:
		self.Table().Set(key, L.Get(3))
	}
	return 0
}

// addMethod is the __newindex of a constructor table, which writes to the class.
func addMethod(L *machine.Thread) int {
	if class, ok := behind(L.Get(1), "__metatable").AsTable(); ok {
		class.Set(L.Get(2), L.Get(3))
	}
	return 0
}

// construct is the __call of a constructor table.
func construct(L *machine.Thread) int {
	constructor := behind(L.Get(1), "__new")
	if constructor.IsNil() {
		L.Raise(errors.New("no constructor available"))
	}
	L.Replace(1, constructor)
	return L.CallThen(L.Top()-1, machine.MultRet, nil)
}

// behind returns a field of a constructor table's own metatable.
func behind(constructor machine.Value, field string) machine.Value {
	if behaviour := metatable(constructor); behaviour != nil {
		return behaviour.GetString(field)
	}
	return machine.Nil
}
