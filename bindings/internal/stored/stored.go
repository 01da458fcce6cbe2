// Package stored converts between Lua values and the [elem.Value]s that
// containers hold and that Go types save.
//
// Scalars and objects of registered Go types convert as themselves. A type that
// a script added with elem.addctype converts through the script's functions.
package stored

import (
	"errors"
	"fmt"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm/machine"
)

// maxLayers bounds how many set functions one value may pass through.
const maxLayers = 100

// Converter belongs to one VM.
type Converter struct {
	// Module is the table of tds.elem, once a script has required it. Its field
	// type, which scripts may replace, names a value's type.
	Module *machine.Table

	state  *luat.State
	added  map[string]accessors
	latest string // the last name that was found in the registry
}

// accessors are a script's two functions for one type.
type accessors struct{ set, get machine.Value }

// packed is an object of a script's type, as its set function left it. It is
// not a pointer, so two are the same key when their contents are.
type packed struct {
	name     string
	contents elem.Value
}

func (p packed) TypeName() string { return p.name }

// Of returns the converter of a VM.
//
//go:noinline
func Of(state *luat.State) *Converter {
	return machine.Local(state.Host, func() *Converter { return &Converter{state: state} })
}

// Add makes values of the named type storable. set turns one into any storable
// value, and get turns that back.
func (c *Converter) Add(name string, set, get machine.Value) {
	if c.added == nil {
		c.added = map[string]accessors{}
	}
	c.added[name] = accessors{set, get}
}

// Added reports whether v is of a type that [Converter.Add] was given.
func (c *Converter) Added(L *machine.Thread, v machine.Value) bool {
	if c.added == nil {
		return false
	}
	_, ok := c.added[c.typeName(L, v)]
	return ok
}

// Packed reports whether [Converter.ToLua] must run a script's function for v.
func Packed(v elem.Value) bool {
	_, ok := v.Object().(packed)
	return ok
}

// FromLua returns v as a container holds it. It may run Lua code.
func (c *Converter) FromLua(L *machine.Thread, v machine.Value) (elem.Value, error) {
	return c.pack(L, v, 0)
}

func (c *Converter) pack(L *machine.Thread, v machine.Value, layers int) (elem.Value, error) {
	if scalar, ok := Scalar(v); ok {
		return scalar, nil
	} else if v.Kind() == machine.WideKind {
		return elem.Ref(Integer(v.Text())), nil
	}
	if !c.Added(L, v) {
		return c.native(v)
	}
	name := c.typeName(L, v)
	if layers == maxLayers {
		return elem.Value{}, fmt.Errorf("the set function of <%s> never reaches a storable value", name)
	}
	contents, err := c.pack(L, L.CallFirst(c.added[name].set, v), layers+1)
	if err == nil && contents.IsNil() {
		err = errors.New("the set function of <" + name + "> returned nil")
	}
	return elem.Ref(packed{name, contents}), err
}

// native accepts an object of a registered Go type.
func (c *Converter) native(v machine.Value) (elem.Value, error) {
	if object, ok := luat.Unwrap[elem.Object](v); ok {
		if name := object.TypeName(); name == c.latest && name != "" {
			return elem.Ref(object), nil
		} else if _, registered := c.state.Types.Lookup(name); registered {
			c.latest = name
			return elem.Ref(object), nil
		}
	}
	return elem.Value{}, fmt.Errorf("unsupported key/value type <%s> (set)", c.state.Type(v))
}

// Scalar converts nil, a boolean, a number or a string, and nothing else.
func Scalar(v machine.Value) (elem.Value, bool) {
	switch v.Kind() {
	case machine.NumberKind:
		return elem.Number(v.Float()), true
	case machine.StringKind:
		return elem.String(v.Text()), true
	case machine.BoolKind:
		return elem.Bool(v.Truth()), true
	case machine.NilKind:
		return elem.Value{}, true
	}
	return elem.Value{}, false
}

// ToLua returns v as a script sees it. It may run Lua code.
func (c *Converter) ToLua(L *machine.Thread, v elem.Value) (machine.Value, error) {
	switch v.Kind() {
	case elem.NumberKind:
		return machine.Number(v.Number()), nil
	case elem.StringKind:
		return machine.String(v.Text()), nil
	case elem.BoolKind:
		return machine.Bool(v.Bool()), nil
	case elem.NilKind:
		return machine.Nil, nil
	}
	if integer, ok := v.Object().(Integer); ok {
		return integer.Number()
	}
	p, isPacked := v.Object().(packed)
	if !isPacked {
		return c.state.Wrap(L, v.Object()).Value(), nil
	}
	functions, known := c.added[p.name]
	if !known { // another thread stored it
		return machine.Nil, fmt.Errorf("unsupported key/value type <%s> (get)", p.name)
	}
	contents, err := c.ToLua(L, p.contents)
	if err != nil {
		return machine.Nil, err
	}
	return L.CallFirst(functions.get, contents), nil
}

func (c *Converter) typeName(L *machine.Thread, v machine.Value) string {
	if name, ok := L.CallFirst(c.Module.GetString("type"), v).AsString(); ok {
		return name
	}
	return v.Kind().String()
}
