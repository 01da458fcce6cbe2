// Package luat is Torch7's object system: named classes with single
// inheritance, shared by classes written in Lua and Go types shown to Lua.
//
// Most modules use it only through package sig, which declares Go classes.
//
// # Classes
//
// A class is a metatable, laid out as Torch7 lays it out, because scripts read
// and write it:
//
//	instance ──metatable──▶ class ──metatable──▶ parent class
//	                          │  ▲
//	            __constructor ▼  │ __index, __newindex, __metatable
//	                     constructor table: torch.FloatTensor, nn.Linear
//
// The Lua registry maps a class's name to its metatable, and back. An operator
// such as __add runs the method __add__, which can be inherited.
//
// # Objects
//
// A Go object is an [elem.Object] in a userdata. [State.Wrap] makes a fresh
// userdata each time, which is far cheaper than remembering the old one, so
// identity lives in the Go pointer: == and torch.pointer compare that.
package luat

import (
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
	"github.com/wicklua/wick/vm/machine"
)

// State is the classes and settings of one VM. Only the goroutine that is
// running the VM may use it.
type State struct {
	// Host is the VM.
	Host *machine.Runtime
	// Env carries the VM's limits and thread count into package core.
	Env *work.Env
	// Types says how Go objects are stored and serialized.
	Types *elem.Registry
	// DefaultType is the element type of torch.Tensor.
	DefaultType tensor.Type

	registry *machine.Table
	declared map[string]func(*machine.Thread)
	claims   []claim
	standIns []standIn
	events   *events

	tensorClasses [tensor.NumTypes]*machine.Table
}

// Of returns the state of the VM that L belongs to. A binding calls it once,
// as it opens.
func Of(L *machine.Thread) *State { return For(L.Runtime()) }

// For returns the state of a VM.
//
//go:noinline
func For(runtime *machine.Runtime) *State {
	return machine.Local(runtime, func() *State {
		s := &State{
			Host:        runtime,
			Env:         &work.Env{Reserve: runtime.Reserve, Stop: runtime.Interrupted},
			Types:       new(elem.Registry),
			DefaultType: tensor.Double,
			registry:    runtime.Registry(),
			declared:    map[string]func(*machine.Thread){},
		}
		runtime.SetWrapper(s.native)
		return s
	})
}

// Wrap returns object as a Lua value, of the class that its TypeName names.
// A type that no module has declared gets a class with no methods.
func (s *State) Wrap(L *machine.Thread, object elem.Object) *machine.Userdata {
	return machine.NewUserdata(object, s.classFor(L, object))
}

func (s *State) classFor(L *machine.Thread, object elem.Object) *machine.Table {
	t, isTensor := object.(*tensor.Tensor)
	if isTensor && s.tensorClasses[t.Type()] != nil {
		return s.tensorClasses[t.Type()]
	}
	class := s.Defined(L, object.TypeName())
	if class == nil {
		class = s.Placeholder(L, object.TypeName(), nil)
		L.Unconfined(func() { s.Adopt(object.TypeName(), class) })
	}
	if isTensor {
		s.tensorClasses[t.Type()] = class
	}
	return class
}

// native lets objects of declared and registered types cross from an embedding
// application as themselves.
func (s *State) native(L *machine.Thread, value any) (machine.Value, bool) {
	object, ok := value.(elem.Object)
	if !ok {
		return machine.Nil, false
	}
	if _, registered := s.Types.Lookup(object.TypeName()); !registered && s.Defined(L, object.TypeName()) == nil {
		return machine.Nil, false
	}
	return s.Wrap(L, object).Value(), true
}

// Unwrap returns the Go object in v, if it has the type O.
func Unwrap[O elem.Object](v machine.Value) (object O, ok bool) {
	object, ok = v.Object().(O)
	return object, ok
}
