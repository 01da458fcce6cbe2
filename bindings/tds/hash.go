package tds

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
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
		Get:  getPair,
		Set:  setPair,
		Type: new(tds.HashType()),
	}
}

// getPair always answers: every key of a Hash is data, so it has no methods.
func getPair(c *sig.Call, self elem.Object, key lua.LValue) (lua.LValue, error) {
	k, err := fromLua(c, key)
	switch {
	case err != nil:
		return nil, err
	case k.IsNil():
		return nil, tds.ErrNilKey
	}
	return toLua(c, self.(*tds.Hash).Get(k))
}

func setPair(c *sig.Call, self elem.Object, key, value lua.LValue) error {
	k, err := fromLua(c, key)
	if err != nil {
		return err
	}
	v, err := fromLua(c, value)
	if err != nil {
		return err
	}
	return self.(*tds.Hash).Set(c.Env, k, v)
}
