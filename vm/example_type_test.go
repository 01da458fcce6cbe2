package vm_test

import (
	"context"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/bindings/tds"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm"
)

type circle struct{ radius float64 }

func (*circle) TypeName() string { return "shapes.Circle" }

func (c *circle) write(w elem.Writer) error { return w.WriteDouble(c.radius) }

func (c *circle) read(r elem.Reader, _ int) (err error) {
	c.radius, err = r.ReadDouble()
	return err
}

var shapes = sig.Module{Name: "shapes", Classes: []sig.Class{{
	Name: "shapes.Circle",
	Type: new(elem.Define("shapes.Circle", 1, func() *circle { return new(circle) }, (*circle).write, (*circle).read)),
	Methods: []sig.Func{{Name: "diameter", Doc: "Returns twice the radius.", Forms: []sig.Form{{
		Params: "self:shapes.Circle",
		Body:   func(c *sig.Call) error { return c.ReturnFloat(2 * sig.Object[*circle](c, 0).radius) },
	}}}},
}}}.Build()

// A Go type in the registry is a Torch class, which containers hold, torch.save
// writes and threads share.
func Example_registryType() {
	m := must(vm.New(vm.Options{Modules: []vm.Module{torch.Module(), tds.Module(), shapes}}))
	defer m.Close()
	check(m.Set("wheel", &circle{radius: 13}))
	must(m.Eval(context.Background(), `
		local torch, tds = require 'torch', require 'tds'
		local copy = torch.deserialize(torch.serialize(tds.Hash{front = wheel}))
		print(torch.type(copy.front), copy.front:diameter())`))
	// Output: shapes.Circle	26
}
