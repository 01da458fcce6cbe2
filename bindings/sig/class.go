package sig

import (
	"slices"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// Class shows a Go type to Lua. Its instances are the objects whose TypeName
// is Name.
type Class struct {
	// Name is the full name, such as "tds.Hash". A name with a star, such as
	// "torch.*Tensor", declares one class for each element type.
	Name string
	// Parent names the class whose methods this one inherits, if any.
	Parent string
	// Doc is a sentence that says what an instance is.
	Doc string
	// New are the forms of the constructor, if scripts may make instances.
	New []Form
	// Methods include operators, under Torch7's names: __len__, __add__,
	// __tostring__, __call__. __pairs and __ipairs go by Lua's own.
	Methods []Func

	// Get, if set, answers self[key]. Nil leaves the key to the methods. The Call
	// has no parameters.
	Get func(c *Call, self elem.Object, key machine.Value) (machine.Value, error)
	// NamesAreMethods spares Get the strings that start with a letter or an underscore.
	NamesAreMethods bool
	// Set, if set, performs self[key] = value.
	Set func(c *Call, self elem.Object, key, value machine.Value) error

	// Finish, if set, may add to a VM's metatable what the fields above cannot
	// say. It must run no Lua code.
	Finish func(L *machine.Thread, state *luat.State, metatable *machine.Table)

	// Type, if set, joins the VM's registry, so that instances can be kept in
	// containers, saved and sent to threads.
	Type *elem.Type
}

// class is a Class with its bindings, shared by all VMs.
type class struct {
	*Class
	types   []tensor.Type // just noType unless the name has a star
	names   []string      // one for each of types
	new     *binding
	methods []*binding
}

func newClass(declared *Class) *class {
	c := &class{Class: declared, types: []tensor.Type{noType}}
	if strings.Contains(c.Name, "*") {
		c.types = nil
		for t := range noType {
			c.types = append(c.types, t)
		}
	}
	for _, t := range c.types {
		c.names = append(c.names, typedName(c.Name, t))
	}
	if c.New != nil {
		c.new = &binding{Func: &Func{Doc: c.Doc, Forms: c.New, Types: AllTypes}, owner: c.Name}
	}
	for i := range c.Methods {
		method := &c.Methods[i]
		c.methods = append(c.methods, &binding{Func: method, owner: c.Name, method: !method.Static})
	}
	return c
}

// declare promises the class to a VM, which builds it when it is first needed.
func (c *class) declare(r *runtime) {
	if c.Type != nil {
		r.state.Types.Add(*c.Type)
	}
	var shared []*machine.Function // one function serves the classes of every element type
	for i, name := range c.names {
		r.state.Declare(name, func(L *machine.Thread) {
			if shared == nil {
				shared = make([]*machine.Function, len(c.methods))
			}
			if err := c.build(L, r, name, c.types[i], shared); err != nil {
				L.Raise(err)
			}
		})
	}
}

func (c *class) build(L *machine.Thread, r *runtime, name string, t tensor.Type, shared []*machine.Function) error {
	metatable, err := r.state.Define(L, name, c.Parent)
	if err != nil {
		return err
	}
	for i, method := range c.methods {
		switch {
		case t != noType && !method.Types.has(t):
			continue
		case method.Static:
			shared[i] = r.function(method, t)
		case shared[i] == nil:
			shared[i] = r.function(method, noType)
		}
		metatable.SetString(method.Name, shared[i].Value())
	}
	if c.Get != nil {
		c.installGet(r, metatable)
	}
	if c.Set != nil {
		c.installSet(r, metatable)
	}
	if c.Type != nil && c.Type.Saveable() {
		metatable.SetString("__version", machine.Int(c.Type.Version))
	}
	if c.Finish != nil {
		c.Finish(L, r.state, metatable)
	}
	if c.new == nil {
		return nil
	}
	return luat.SetConstructor(metatable, r.function(c.new, t))
}

// installGet gives the class Torch7's __index__, which scripts may call or
// replace, and an __index that skips the call to it until they do.
func (c *class) installGet(r *runtime, metatable *machine.Table) {
	get := func(L *machine.Thread, self, key machine.Value) machine.Value {
		call := r.begin(L)
		value, err := c.Get(call, c.self(L, r, self, metatable), key)
		L.Check(err)
		r.end(call)
		return value
	}
	hook := machine.NewFunction(func(L *machine.Thread) int {
		if value := get(L, L.Get(1), L.Get(2)); !value.IsNil() {
			return L.Return(value, machine.True)
		}
		return L.Return(machine.False)
	})
	metatable.Set(indexHook.Value(), hook.Value())
	metatable.SetString("__index", machine.Builtin{
		Call: r.state.Index,
		Get: func(L *machine.Thread, self, key machine.Value) (machine.Value, bool) {
			if metatable.Field(indexHook).Function() != hook {
				return machine.Nil, false
			}
			value := machine.Nil
			name, isName := key.AsString()
			isMethod := isName && c.NamesAreMethods && name >= "A"
			if self.Userdata() != nil && !isMethod { // and not a child class
				value = get(L, self, key)
			}
			if isName && value.IsNil() {
				value = r.state.Member(L, self, name)
			}
			return value, true
		},
	}.Function().Value())
}

var indexHook, newIndexHook = machine.NewKey("__index__"), machine.NewKey("__newindex__")

// installSet is installGet for __newindex__.
func (c *class) installSet(r *runtime, metatable *machine.Table) {
	set := func(L *machine.Thread, self, key, value machine.Value) {
		call := r.begin(L)
		L.Check(c.Set(call, c.self(L, r, self, metatable), key, value))
		r.end(call)
	}
	hook := machine.NewFunction(func(L *machine.Thread) int {
		set(L, L.Get(1), L.Get(2), L.Get(3))
		return L.Return(machine.True)
	})
	metatable.Set(newIndexHook.Value(), hook.Value())
	metatable.SetString("__newindex", machine.Builtin{
		Call: r.state.NewIndex,
		Set: func(L *machine.Thread, self, key, value machine.Value) bool {
			if self.Userdata() == nil || metatable.Field(newIndexHook).Function() != hook {
				return false
			}
			set(L, self, key, value)
			return true
		},
	}.Function().Value())
}

// self returns the object being indexed, which must be of the class.
func (c *class) self(L *machine.Thread, r *runtime, v machine.Value, metatable *machine.Table) elem.Object {
	object, isObject := v.Object().(elem.Object)
	if isObject && (v.Userdata().Metatable() == metatable || slices.ContainsFunc(c.names, func(name string) bool { return r.state.Is(v, name) })) {
		return object
	}
	L.Errorf("%s expected, got %s", typedName(c.Name, noType), r.state.Type(v))
	return nil
}
