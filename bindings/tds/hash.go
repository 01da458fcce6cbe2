package tds

import (
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
)

func hashClass() sig.Class {
	return sig.Class{
		Name: "tds.Hash",
		Doc:  "Makes a map that keeps its keys in the order they came. Tables inside the given one become containers.",
		New: sig.One("[pairs:table]", func(c *sig.Call) error {
			if !c.Has(0) {
				return c.ReturnObject(new(tds.Hash), nil)
			}
			return c.ReturnObject(newBuilder(c).hash(c.Table(0)))
		}),
		Methods: []sig.Func{
			{Name: "__len__", Doc: "Returns the number of pairs: #h.",
				Forms: sig.One("h:tds.Hash", sig.On(func(c *sig.Call, h *tds.Hash) error { return c.ReturnInt(h.Len()) }))},
			{Name: "__pairs", Doc: "Visits the pairs, oldest first: pairs(h). The loop may change or delete any of them.",
				Forms: sig.One("h:tds.Hash", sig.On(func(c *sig.Call, h *tds.Hash) error { return returnIterator(c, h.Cursor().Next) }))},
			{Name: "__ipairs", Doc: "Visits h[1], h[2] and so on, up to the first nil: ipairs(h).",
				Forms: sig.One("h:tds.Hash", sig.On(func(c *sig.Call, h *tds.Hash) error {
					return returnIterator(c, counting(func(i int) (elem.Value, bool) {
						value := h.Get(elem.Number(float64(i + 1)))
						return value, !value.IsNil()
					}))
				}))},
			{Name: "__tostring__", Doc: "Returns the size and the first 20 pairs as text.", Forms: sig.One("h:tds.Hash", sig.On(returnText))},
		},
		Finish: indexing((*indexer).getPair, (*indexer).setPair),
		Type:   new(tds.HashType()),
	}
}
