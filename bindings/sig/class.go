package sig

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/host"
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

	// Get, if set, answers self[key]. A nil value leaves the key to the
	// methods, where lua.LNil would be an answer. The Call has no parameters.
	Get func(c *Call, self elem.Object, key lua.LValue) (lua.LValue, error)
	// Set, if set, performs self[key] = value.
	Set func(c *Call, self elem.Object, key, value lua.LValue) error

	// Finish, if set, may add to a VM's metatable what the fields above cannot
	// say. It must run no Lua code.
	Finish func(L *lua.LState, state *luat.State, metatable *lua.LTable)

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
	var shared []*lua.LFunction // one function serves the classes of every element type
	for i, name := range c.names {
		r.state.Declare(name, func(L *lua.LState) {
			if shared == nil {
				shared = make([]*lua.LFunction, len(c.methods))
			}
			if err := c.build(L, r, name, c.types[i], shared); err != nil {
				host.Raise(L, err)
			}
		})
	}
}

func (c *class) build(L *lua.LState, r *runtime, name string, t tensor.Type, shared []*lua.LFunction) error {
	metatable, err := r.state.Define(L, name, c.Parent)
	if err != nil {
		return err
	}
	for i, method := range c.methods {
		switch {
		case t != noType && !method.Types.has(t):
			continue
		case method.Static:
			shared[i] = r.function(L, method, t)
		case shared[i] == nil:
			shared[i] = r.function(L, method, noType)
		}
		metatable.RawSetString(method.Name, shared[i])
	}
	if c.Get != nil {
		c.installGet(L, r, metatable)
	}
	if c.Set != nil {
		c.installSet(L, r, metatable)
	}
	if c.Type != nil && c.Type.Saveable() {
		metatable.RawSetString("__version", lua.LNumber(c.Type.Version))
	}
	if c.Finish != nil {
		c.Finish(L, r.state, metatable)
	}
	if c.new == nil {
		return nil
	}
	return luat.SetConstructor(metatable, r.function(L, c.new, t))
}

// installGet gives the class Torch7's __index__, which scripts may call or
// replace, and an __index that skips the call to it until they do.
func (c *class) installGet(L *lua.LState, r *runtime, metatable *lua.LTable) {
	get := func(L *lua.LState) lua.LValue {
		call := r.begin(L)
		value, err := c.Get(call, c.self(L, r, metatable), L.Get(2))
		if err != nil {
			host.Raise(L, err)
		}
		r.end(call)
		return value
	}
	hook := L.NewFunction(func(L *lua.LState) int {
		value := get(L)
		if value == nil {
			L.Push(lua.LFalse)
			return 1
		}
		L.Push(value)
		L.Push(lua.LTrue)
		return 2
	})
	metatable.RawSetString("__index__", hook)
	metatable.RawSetString("__index", L.NewFunction(func(L *lua.LState) int {
		if current, _ := metatable.RawGetString("__index__").(*lua.LFunction); current != hook {
			return r.state.Index(L)
		}
		var value lua.LValue
		if _, isInstance := L.Get(1).(*lua.LUserData); isInstance { // and not a child class
			value = get(L)
		}
		if value == nil {
			value = lua.LNil
			if name, ok := L.Get(2).(lua.LString); ok {
				value = r.state.Member(L, L.Get(1), string(name))
			}
		}
		L.Push(value)
		return 1
	}))
}

// installSet is installGet for __newindex__.
func (c *class) installSet(L *lua.LState, r *runtime, metatable *lua.LTable) {
	hook := L.NewFunction(func(L *lua.LState) int {
		call := r.begin(L)
		if err := c.Set(call, c.self(L, r, metatable), L.Get(2), L.Get(3)); err != nil {
			host.Raise(L, err)
		}
		r.end(call)
		L.Push(lua.LTrue)
		return 1
	})
	metatable.RawSetString("__newindex__", hook)
	metatable.RawSetString("__newindex", L.NewFunction(func(L *lua.LState) int {
		_, isInstance := L.Get(1).(*lua.LUserData)
		if current, _ := metatable.RawGetString("__newindex__").(*lua.LFunction); current != hook || !isInstance {
			return r.state.NewIndex(L)
		}
		return hook.GFunction(L)
	}))
}

// self returns the object being indexed, which must be of the class.
func (c *class) self(L *lua.LState, r *runtime, metatable *lua.LTable) elem.Object {
	if userdata, ok := L.Get(1).(*lua.LUserData); ok {
		object, isObject := userdata.Value.(elem.Object)
		if own, _ := userdata.Metatable.(*lua.LTable); isObject && own == metatable {
			return object
		}
		for _, name := range c.names {
			if isObject && r.state.Is(userdata, name) {
				return object
			}
		}
	}
	L.ArgError(1, typedName(c.Name, noType)+" expected")
	return nil
}
