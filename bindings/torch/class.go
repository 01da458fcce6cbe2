package torch

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/internal/serial"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

func classFunctions() []sig.Func {
	return []sig.Func{
		{Name: "class", Doc: "Defines a class whose constructor calls its method __init, and returns it and its parent.",
			Forms: sig.One("name:string [parent:string] [module:table]", defineClass)},
		{Name: "newmetatable", Doc: "Defines a class with a constructor and a factory of one's own, and returns it.",
			Forms: sig.One("name:string [parent:string] [constructor:function] [destructor:function] [factory:function] [module:table]",
				func(c *sig.Call) error {
					class, err := publishClass(c, c.Function(2), c.Function(4), c.Table(5))
					if err != nil {
						return err
					}
					return c.Return(class.Value())
				})},
		{Name: "metatype", Doc: "Names an existing metatable, so that torch.type knows its instances.",
			Forms: sig.One("name:string metatable:table", func(c *sig.Call) error {
				c.Adopt(c.String(0), c.Table(1))
				return nil
			})},
		{Name: "getmetatable", Doc: "Returns the class of that name, or nothing.",
			Forms: classField(func(class *machine.Table) machine.Value { return class.Value() })},
		{Name: "getconstructortable", Doc: "Returns the constructor of the class of that name, or nothing.",
			Forms: classField(luat.Constructor)},
		{Name: "factory", Doc: "Returns a function that makes an empty instance of a class, without calling __init.",
			Forms: sig.One("name:string", factory)},
		{Name: "setmetatable", Doc: "Makes a table an instance of the class of that name.",
			Forms: sig.One("*object:table name:string", func(c *sig.Call) error {
				class := c.Class(c.L, c.String(1))
				if class == nil {
					return fmt.Errorf("unknown typename %s", c.String(1))
				}
				c.Table(0).SetMetatable(class)
				return nil
			})},

		{Name: "type", Doc: "Returns the name of a value's class, or else its Lua type.",
			Forms: sig.One("[value:any]", func(c *sig.Call) error { return c.ReturnString(c.State.Type(c.Value(0))) })},
		{Name: "typename", Doc: "Returns the name of a value's class, or nothing.",
			Forms: sig.One("value:any", func(c *sig.Call) error {
				if name := c.TypeName(c.Value(0)); name != "" {
					return c.ReturnString(name)
				}
				return nil
			})},
		{Name: "isTypeOf", Doc: "Tells whether a value's class or an ancestor is the given one, or has a name that matches a pattern.",
			Forms: sig.One("value:any class:string|table", isTypeOf)},
		{Name: "isTensor", Doc: "Tells whether a value is a tensor.", Forms: isFamily("Tensor")},
		{Name: "isStorage", Doc: "Tells whether a value is a storage.", Forms: isFamily("Storage")},
		{Name: "version", Doc: "Returns the field __version of an object's class.",
			Forms: sig.One("object:any", func(c *sig.Call) error { return c.Return(c.L.Metafield(c.Value(0), "__version")) })},
		{Name: "isequal", Doc: "Tells whether two values are the same object.",
			Forms: sig.One("a:any b:any", func(c *sig.Call) error { return c.ReturnBool(luat.Same(c.Value(0), c.Value(1))) })},
		{Name: "getenv", Doc: "Returns the environment table of a function or an object.",
			Forms: sig.One("object:any", func(c *sig.Call) error {
				if f := sig.Object[*serial.File](c, 0); f != nil {
					return c.Return(f.Env(c.L).Value())
				}
				return c.Return(c.L.EnvOf(c.Value(0)).Value())
			})},
		{Name: "setenv", Doc: "Sets the environment table of a function or an object. A File then forgets the objects that it has met.",
			Forms: sig.One("object:any env:table", func(c *sig.Call) error {
				if f := sig.Object[*serial.File](c, 0); f != nil {
					f.SetEnv(c.Table(1))
					return nil
				}
				c.L.SetEnvOf(c.Value(0), c.Table(1))
				return nil
			})},
	}
}

func defineClass(c *sig.Call) error {
	var class *machine.Table
	empty := func() *machine.Table {
		object := machine.NewTable(0, 4)
		object.SetMetatable(class)
		return object
	}
	constructor := machine.NewFunction(func(L *machine.Thread) int {
		object := empty().Value()
		initialize := L.Field(object, "__init")
		if L.Insert(object, 1); !initialize.Truth() {
			return firstArgument(L)
		}
		L.Insert(initialize, 1)
		L.Insert(object, 1)
		return L.CallThen(L.Top()-2, 0, firstArgument)
	})
	factory := machine.NewFunction(func(L *machine.Thread) int {
		L.Push(empty().Value())
		return 1
	})
	class, err := publishClass(c, constructor, factory, c.Table(2))
	if err != nil {
		return err
	}
	return c.Return(class.Value(), class.Metatable().Value())
}

// firstArgument is a built-in that returns just that.
func firstArgument(L *machine.Thread) int { return L.Return(L.Get(1)) }

// publishClass defines the class whose name and parent are the call's first
// two parameters, and puts its constructor where the name says, or in module.
func publishClass(c *sig.Call, constructor, factory *machine.Function, module *machine.Table) (*machine.Table, error) {
	path := strings.Split(c.String(0), ".")
	path, leaf := path[:len(path)-1], path[len(path)-1]
	if module == nil {
		module = c.L.Runtime().Globals()
		for i, name := range path {
			if module = c.L.Field(module.Value(), name).Table(); module == nil {
				return nil, fmt.Errorf("%s is an invalid module name: the class %s needs a table there",
					strings.Join(path[:i+1], "."), c.String(0))
			}
		}
	}
	class, err := c.Define(c.L, c.String(0), c.String(1))
	if err != nil {
		return nil, err
	}
	if constructor != nil {
		if err := luat.SetConstructor(class, constructor); err != nil {
			return nil, err
		}
	}
	if factory != nil {
		class.SetString("__factory", factory.Value())
	}
	c.L.SetField(module.Value(), leaf, luat.Constructor(class))
	return class, nil
}

func classField(field func(class *machine.Table) machine.Value) []sig.Form {
	return sig.One("name:string", func(c *sig.Call) error {
		if class := c.Class(c.L, c.String(0)); class != nil {
			return c.Return(field(class))
		}
		return nil
	})
}

func factory(c *sig.Call) error {
	class := c.Class(c.L, c.String(0))
	if class == nil {
		return c.Return(machine.Nil)
	}
	made := class.GetString("__factory")
	// A Go class has no __init to avoid, so its constructor serves.
	if _, registered := c.Types.Lookup(c.String(0)); registered && made.IsNil() {
		made = class.GetString("new")
	}
	return c.Return(made)
}

func isTypeOf(c *sig.Call) error {
	wanted := c.String(1)
	if constructor := c.Table(1); constructor != nil {
		name, ok := c.L.Field(constructor.Value(), "__typename").AsString()
		if !ok {
			return errors.New("the class must be a name, a pattern or a constructor")
		}
		wanted = name
	}
	// getmetatable leads from a constructor to its class, as it does from an instance.
	class := c.L.VisibleMetatable(c.Value(0)).Table()
	for _, name := range luat.Lineage(class) {
		if name == wanted {
			return c.ReturnBool(true)
		}
		match := c.L.CallFirst(c.L.Field(machine.String(name), "match"), machine.String(name), machine.String(wanted))
		// A pattern that matches only its own text is a name, and must be the whole one.
		if !match.IsNil() && !match.Is(machine.String(wanted)) {
			return c.ReturnBool(true)
		}
	}
	return c.ReturnBool(false)
}

// isFamily goes by name, as Torch7 does, so scripts can add kinds of their own.
func isFamily(family string) []sig.Form {
	return sig.One("[value:any]", func(c *sig.Call) error {
		_, rest, found := strings.Cut(c.TypeName(c.Value(0)), "torch")
		return c.ReturnBool(found && strings.Contains(rest, family))
	})
}
