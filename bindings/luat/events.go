package luat

import (
	"errors"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm/host"
)

// events are the metamethods that all classes of a VM share. Lua compares two
// values only if they have the very same __eq.
type events struct {
	instance             []event
	addMethod, construct *lua.LFunction
}

type event struct {
	name    string
	handler *lua.LFunction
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

func (s *State) newEvents(L *lua.LState) *events {
	e := &events{
		instance:  []event{{"__index", L.NewFunction(s.Index)}, {"__newindex", L.NewFunction(s.NewIndex)}},
		addMethod: L.NewFunction(addMethod),
		construct: L.NewFunction(construct),
	}
	for _, op := range operators {
		method := op.event + "__"
		e.instance = append(e.instance, event{op.event, L.NewFunction(func(L *lua.LState) int {
			handler := s.Member(L, L.Get(1), method)
			if handler == lua.LNil && op.binary {
				handler = s.Member(L, L.Get(2), method)
			}
			if handler != lua.LNil {
				L.Insert(handler, 1)
				L.Call(L.GetTop()-1, lua.MultRet)
				return L.GetTop()
			}
			result := s.byDefault(op.event, L.Get(1), L.Get(2))
			switch {
			case result != nil:
				L.Push(result)
			case op.binary:
				host.Raise(L, fmt.Errorf("both %s and %s have no %s operator", s.Type(L.Get(1)), s.Type(L.Get(2)), op.meaning))
			default:
				host.Raise(L, fmt.Errorf("%s has no %s operator", s.Type(L.Get(1)), op.meaning))
			}
			return 1
		})})
	}
	return e
}

// byDefault is the result of an operator that the class does not define, or
// nil where that is an error.
func (s *State) byDefault(event string, a, b lua.LValue) lua.LValue {
	switch event {
	case "__eq":
		return lua.LBool(Same(a, b))
	case "__tostring":
		return lua.LString(s.Type(a))
	case "__len":
		if table, ok := a.(*lua.LTable); ok {
			return lua.LNumber(table.Len())
		}
	}
	return nil
}

// Same reports whether a and b are one value, or wrap one Go object.
func Same(a, b lua.LValue) bool {
	x, wrapped := Unwrap[elem.Object](a)
	y, _ := Unwrap[elem.Object](b)
	return a == b || wrapped && x == y
}

// Index is the __index of a class. It asks the method __index__, whose last
// result says whether it answered, and then looks for a member.
func (s *State) Index(L *lua.LState) int {
	self, key := L.Get(1), L.Get(2)
	if hook := s.Member(L, self, "__index__"); hook != lua.LNil {
		base := L.GetTop()
		L.Push(hook)
		L.Push(self)
		L.Push(key)
		L.Call(2, lua.MultRet)
		if L.GetTop() >= base+2 && lua.LVAsBool(L.Get(-1)) {
			L.Pop(1)
			return 1
		}
	}
	if name, ok := key.(lua.LString); ok {
		L.Push(s.Member(L, self, string(name)))
	} else if class := metatable(self); class != nil {
		L.Push(class.RawGet(key))
	} else {
		L.Push(lua.LNil)
	}
	return 1
}

// NewIndex is the __newindex of a class. It offers the assignment to the
// method __newindex__, and makes it itself unless that returns true.
func (s *State) NewIndex(L *lua.LState) int {
	self, key, value := L.Get(1), L.Get(2), L.Get(3)
	// Defining a method in a child class is not an assignment to an instance.
	table, isTable := self.(*lua.LTable)
	if hook := s.Member(L, self, "__newindex__"); hook != lua.LNil && (!isTable || s.nameOf(table) == "") {
		L.Push(hook)
		L.Push(self)
		L.Push(key)
		L.Push(value)
		L.Call(3, 1)
		if lua.LVAsBool(L.Get(-1)) {
			return 0
		}
	}
	if !isTable {
		host.Raise(L, fmt.Errorf("the class %s cannot be indexed with a %s", s.Type(self), s.Type(key)))
	}
	L.RawSet(table, key, value)
	return 0
}

// addMethod is the __newindex of a constructor table, which writes to the class.
func addMethod(L *lua.LState) int {
	if class, ok := behind(L.Get(1), "__metatable").(*lua.LTable); ok {
		L.RawSet(class, L.Get(2), L.Get(3))
	}
	return 0
}

// construct is the __call of a constructor table.
func construct(L *lua.LState) int {
	constructor := behind(L.Get(1), "__new")
	if constructor == lua.LNil {
		host.Raise(L, errors.New("no constructor available"))
	}
	L.Replace(1, constructor)
	L.Call(L.GetTop()-1, lua.MultRet)
	return L.GetTop()
}

// behind returns a field of a constructor table's own metatable.
func behind(constructor lua.LValue, field string) lua.LValue {
	if behaviour := metatable(constructor); behaviour != nil {
		return behaviour.RawGetString(field)
	}
	return lua.LNil
}
