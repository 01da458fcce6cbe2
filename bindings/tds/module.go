// Package tds is the Lua module tds: Hash, Vec, Utf8Buffer and AtomicCounter, which hold
// data outside the Lua heap and can be shared between threads.
//
// A container holds numbers, booleans, strings, and objects of any type in the
// VM's registry. A Go type joins that through the Type field of its sig.Class,
// or with one call in a module's Init:
//
//	luat.Of(L).Types.Add(elem.Define("geo.Point", 1, NewPoint, (*Point).write, (*Point).read))
//
// A type written in Lua joins through the module tds.elem.
package tds

import (
	"sync"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module tds, for vm.Options. It brings tds.elem with it.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module {
	elemModule := declareElem().Build()
	return sig.Module{
		Name: "tds",
		Classes: []sig.Class{
			hashClass(),
			vecClass(),
			counterClass(),
			utf8BufferClass(),
		},
		Init: func(L *machine.Thread, _ *luat.State) {
			luacall.Preload(L, elemModule.Name, elemModule.Builtin.Open)
		},
		Open: func(c *sig.Call, tds *machine.Table) error {
			// Scripts that require only tds go on to use the global torch.
			luacall.RequireIfPresent(c.L, "torch")
			tds.SetString("hash", tds.GetString("Hash"))
			tds.SetString("vec", tds.GetString("Vec"))
			tds.SetString("atomic_counter", tds.GetString("AtomicCounter"))
			return nil
		},
	}.Build()
})

func declareElem() sig.Module {
	return sig.Module{
		Name: "tds.elem",
		Funcs: []sig.Func{
			{Name: "type", Doc: "Returns the name under which a value's type is registered, or nil if it has no class.",
				Forms: sig.One("[value:any]", func(c *sig.Call) error {
					if name := c.TypeName(c.Value(0)); name != "" {
						return c.ReturnString(name)
					}
					return c.Return(machine.Nil)
				})},
			{Name: "addctype", Doc: "Makes a type storable: set turns an object into any storable value, and get turns that back. free is never needed.",
				Forms: sig.One("name:string free:any set:function get:function", func(c *sig.Call) error {
					stored.Of(c.State).Add(c.String(0), c.Function(2).Value(), c.Function(3).Value())
					return nil
				})},
		},
		Open: func(c *sig.Call, module *machine.Table) error {
			stored.Of(c.State).Module = module
			return nil
		},
	}
}

// fromLua is the converter's FromLua, without finding the converter for a scalar.
func fromLua(c *sig.Call, v machine.Value) (elem.Value, error) {
	if scalar, ok := stored.Scalar(v); ok {
		return scalar, nil
	}
	return stored.Of(c.State).FromLua(c.L, v)
}
