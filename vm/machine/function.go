package machine

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/wicklua/wick/vm/internal/compile"
)

// Function is a closure of a function written in Lua, or a built-in.
type Function struct {
	routine *routine // nil for a built-in
	env     *Table
	cells   []*Cell
	builtin *Builtin
}

// Cell is a variable that closures share.
type Cell struct{ value Value }

// NewCell returns a variable that holds v.
func NewCell(v Value) *Cell {
	if v.IsNumber() {
		v.p = nil
	}
	return &Cell{v}
}

// Get returns the variable's value.
func (c *Cell) Get() Value { return c.value }

// Set changes the variable's value.
func (c *Cell) Set(v Value) { store(&c.value, v) }

// Native is a function written in Go. It returns how many results it has
// pushed, or what one of the methods of [Thread] that end it has returned.
type Native func(L *Thread) int

// Builtin is a function written in Go, and what the machine may know about it.
type Builtin struct {
	Call Native
	// Name is what an error about an argument calls it, if not the caller's word for it.
	Name string
	Help Describer
	// Data is for whoever made the function to know it by.
	Data any

	// Quick, if set, is tried first, with no frame, by a call from Lua that has
	// one or two arguments; b is Nil if there is one. It gives the only result, or
	// declines. It must neither raise an error nor use the thread.
	Quick func(a, b Value) (Value, bool)
	// Pure, if set, is all that the function does with Arity numbers, which is 1 or 2. See [Lanes].
	Pure  func(x, y float64) float64
	Arity int
	// Get and Set, if set, are tried first when the function is an __index or a
	// __newindex. They have no frame, and so no arguments on the stack. They may
	// raise errors, and may decline.
	Get func(L *Thread, self, key Value) (Value, bool)
	Set func(L *Thread, self, key, value Value) bool

	role   role
	twinOf *Function // see [Runtime.confinedTwin]
}

// role marks the iterators that the loop runs itself.
type role uint8

const (
	nextRole role = iota + 1
	ipairsRole
)

// NewFunction returns a function that calls call.
func NewFunction(call Native) *Function { return Builtin{Call: call}.Function() }

// Function returns a new function that is b. It keeps the given values alive, and
// in sight of whatever measures or restores the VM.
func (b Builtin) Function(keeps ...Value) *Function {
	f := &struct {
		Function
		Builtin
	}{Builtin: b}
	f.builtin = &f.Builtin
	for _, v := range keeps {
		f.cells = append(f.cells, NewCell(v))
	}
	return &f.Function
}

// newClosure returns a closure whose cells are yet to be set.
func newClosure(r *routine, env *Table) *Function {
	count := len(r.proto.Upvalues)
	if count == 0 || count > 2 {
		return &Function{routine: r, env: env, cells: make([]*Cell, count)}
	}
	f := &struct {
		Function
		room [2]*Cell
	}{Function: Function{routine: r, env: env}}
	f.cells = f.room[:count]
	return &f.Function
}

// Builtin returns what the function was made from, or nil if it is written in Lua.
func (f *Function) Builtin() *Builtin { return f.builtin }

// IsNative reports whether the function is written in Go.
func (f *Function) IsNative() bool { return f.builtin != nil }

// Upvalues returns the variables that a Lua function shares with others. The
// caller may replace one by another that is not nil.
func (f *Function) Upvalues() []*Cell {
	if f.IsNative() {
		return nil
	}
	return f.cells
}

// UpvalueName returns the name of the upvalue at an index of [Function.Upvalues].
func (f *Function) UpvalueName(i int) string { return f.routine.proto.Upvalues[i].Name }

// Proto is a compiled function. It is immutable, and any VM can instantiate it.
type Proto = compile.Proto

// Proto returns the function's code, or nil for a built-in.
func (f *Function) Proto() *Proto {
	if f.IsNative() {
		return nil
	}
	return f.routine.proto
}

// Dump returns a Lua function as string.dump does, without the values of its upvalues.
func (f *Function) Dump() ([]byte, error) {
	if f.IsNative() {
		return nil, errors.New("unable to dump given function")
	}
	return compile.Dump(f.routine.proto), nil
}

// EnvOf returns the environment of a function, a userdata or a coroutine, and nil for anything else.
func (t *Thread) EnvOf(v Value) *Table {
	switch v.Kind() {
	case FunctionKind:
		return cmp.Or(v.function().env, t.rt.globals)
	case UserdataKind:
		return cmp.Or(v.userdata().env(), t.rt.globals)
	case ThreadKind:
		return v.Thread().env
	}
	return nil
}

// SetEnvOf sets the environment of a value, and reports whether it can have one.
// Confined code can set only that of an untrusted function.
func (t *Thread) SetEnvOf(v Value, env *Table) bool {
	if t.rt.Confined() && (v.u != tagClosure || !v.function().IsUntrusted()) {
		refuseWrite()
	}
	switch v.Kind() {
	case FunctionKind:
		if v.function().env = env; v.u == tagNative {
			t.rt.spoil() // It may be one that only Go code holds.
		}
	case UserdataKind:
		v.userdata().extra().env = env
	case ThreadKind:
		v.Thread().env = env
	default:
		return false
	}
	return true
}

// NewMetatable returns a table of functions, in the order of their names.
func NewMetatable(events map[string]Native) *Table {
	t := NewTable(0, len(events))
	for _, name := range slices.Sorted(maps.Keys(events)) {
		t.SetString(name, NewFunction(events[name]).Value())
	}
	return t
}
