package tds

import (
	"strconv"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tds"
)

func counterClass() sig.Class {
	const self = "counter:tds.AtomicCounter"
	return sig.Class{
		Name: "tds.AtomicCounter",
		Doc:  "Makes an integer, at first 0, that threads can count on together.",
		New:  sig.One("", func(c *sig.Call) error { return c.ReturnObject(new(tds.AtomicCounter), nil) }),
		Methods: []sig.Func{
			{Name: "inc", Doc: "Adds one, and returns the value from before.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, n *tds.AtomicCounter) error { return c.ReturnFloat(float64(n.Inc())) }))},
			{Name: "get", Doc: "Returns the value.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, n *tds.AtomicCounter) error { return c.ReturnFloat(float64(n.Get())) }))},
			{Name: "set", Doc: "Replaces the value.",
				Forms: sig.One(self+" value:int", sig.On(func(c *sig.Call, n *tds.AtomicCounter) error {
					n.Set(c.Scalar(1).Int())
					return nil
				}))},
			{Name: "__tostring__", Doc: "Returns the class and the value as text.",
				Forms: sig.One(self, sig.On(func(c *sig.Call, n *tds.AtomicCounter) error {
					return c.ReturnString(n.TypeName() + "=" + strconv.FormatInt(n.Get(), 10))
				}))},
		},
		Type: new(tds.AtomicCounterType()),
	}
}
