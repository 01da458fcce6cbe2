package torch

import (
	"errors"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/pointer"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/host"
)

const (
	dataDoc  = "Returns a bounds-checked pointer to the first element, indexed from 0, or nil if there is no storage."
	cdataDoc = "Returns a handle that raises an error when it is used: there is no C structure to point to."
)

func pointerFunctions() []sig.Func {
	return []sig.Func{
		{Name: "data", Doc: "Returns x:data(), or its address as a number.", Forms: []sig.Form{
			{Params: "x:Tensor|Storage [asNumber:bool]", Body: func(c *sig.Call) error {
				if p := firstElement(c); p != nil && c.Bool(1) {
					return c.ReturnInt(p.Address())
				}
				return returnData(c)
			}},
		}},
		{Name: "cdata", Doc: cdataDoc, Forms: sig.One("x:Tensor|Storage [asNumber:bool]", returnCData)},
	}
}

// pointerMethods returns the methods of tensors, for the kind T, or of storages, for S.
func pointerMethods(kind string) []sig.Func {
	return []sig.Func{
		{Name: "data", Doc: dataDoc, Types: sig.AllTypes, Forms: sig.One("x:"+kind, returnData)},
		{Name: "cdata", Doc: cdataDoc, Types: sig.AllTypes, Forms: sig.One("x:"+kind, returnCData)},
	}
}

func firstElement(c *sig.Call) *pointer.Pointer {
	switch t := c.Tensor(0); {
	case t == nil:
		return pointer.To(c.Storage(0), 0)
	case t.Storage() != nil:
		return pointer.To(t.Storage(), t.Offset())
	}
	return nil
}

func returnData(c *sig.Call) error {
	if p := firstElement(c); p != nil {
		return c.Return(p.Wrap(c.L))
	}
	return c.Return(lua.LNil)
}

// returnCData fails late, since some scripts take the handle and never use it.
func returnCData(c *sig.Call) error {
	refuse := c.L.NewFunction(func(L *lua.LState) int {
		host.Raise(L, errors.New("cdata() needs Torch7's C structures, and wick runs no C code; data() gives the elements"))
		return 0
	})
	behaviour := c.L.CreateTable(0, 2)
	behaviour.RawSetString("__index", refuse)
	behaviour.RawSetString("__newindex", refuse)
	return c.Return(&lua.LUserData{Env: c.L.G.Global, Metatable: behaviour})
}
