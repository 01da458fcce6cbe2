package tds

import (
	"errors"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/vm/host"
)

func hashClass() sig.Class {
	return sig.Class{
		Name: "tds.Hash",
		Doc:  "Makes a map that keeps its keys in the order they came. Tables inside the given one become containers.",
		New: form("[pairs:table]", func(c *sig.Call) error {
			if !c.Has(0) {
				return c.ReturnObject(new(tds.Hash), nil)
			}
			return c.ReturnObject(newBuilder(c).hash(c.Table(0)))
		}),
		Methods: []sig.Func{
			{Name: "__len__", Doc: "Returns the number of pairs: #h.",
				Forms: form("h:tds.Hash", on(func(c *sig.Call, h *tds.Hash) error { return c.ReturnInt(h.Len()) }))},
			{Name: "__pairs", Doc: "Visits the pairs, oldest first: pairs(h). The loop may change or delete any of them.",
				Forms: form("h:tds.Hash", on(func(c *sig.Call, h *tds.Hash) error { return returnIterator(c, h.Cursor().Next) }))},
			{Name: "__ipairs", Doc: "Visits h[1], h[2] and so on, up to the first nil: ipairs(h).",
				Forms: form("h:tds.Hash", on(func(c *sig.Call, h *tds.Hash) error {
					return returnIterator(c, counting(func(i int) (elem.Value, bool) {
						value := h.Get(elem.Number(float64(i + 1)))
						return value, !value.IsNil()
					}))
				}))},
			{Name: "__tostring__", Doc: "Returns the size and the first 20 pairs as text.", Forms: form("h:tds.Hash", on(returnText))},
		},
		Finish: installIndexing,
		Type:   new(tds.HashType()),
	}
}

// installIndexing makes h[k] go straight to the Hash. Every key is data, so
// there is no method to look for, and this is the hottest path in most programs.
func installIndexing(L *lua.LState, state *luat.State, metatable *lua.LTable) {
	converter := stored.Of(state)
	argument := func(L *lua.LState, i int) elem.Value {
		switch v := L.Get(i).(type) {
		case lua.LNumber:
			return elem.Number(float64(v))
		case lua.LString:
			return elem.String(string(v))
		}
		value, err := converter.FromLua(L, L.Get(i))
		if err != nil {
			host.Raise(L, err)
		}
		return value
	}
	metatable.RawSetString("__index", L.NewFunction(func(L *lua.LState) int {
		h, key := indexed(L), argument(L, 2)
		if key.IsNil() {
			host.Raise(L, tds.ErrNilKey)
		}
		value, err := converter.ToLua(L, h.Get(key))
		if err != nil {
			host.Raise(L, err)
		}
		L.Push(value)
		return 1
	}))
	metatable.RawSetString("__newindex", L.NewFunction(func(L *lua.LState) int {
		if err := indexed(L).Set(state.Env, argument(L, 2), argument(L, 3)); err != nil {
			host.Raise(L, err)
		}
		return 0
	}))
}

// indexed returns the first argument of a metamethod.
func indexed(L *lua.LState) *tds.Hash {
	if userdata, ok := L.Get(1).(*lua.LUserData); ok {
		if h, ok := userdata.Value.(*tds.Hash); ok {
			return h
		}
	}
	host.Raise(L, errors.New("a table cannot stand for a tds.Hash"))
	return nil
}
