package param

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/param"
	"github.com/wicklua/wick/core/work"
	"github.com/wicklua/wick/vm/machine"
)

func netClass() sig.Class {
	return sig.Class{
		Name: "param.Net",
		Doc:  "Makes an ncnn model with no layers. The field layers lists them.",
		New: []sig.Form{{Body: func(c *sig.Call) error {
			return c.ReturnObject(newNetView(new(param.Net)), nil)
		}}},
		Methods: slices.Concat(queryMethods(), outputMethods(), editMethods(), runMethods()),
		Get: func(c *sig.Call, self elem.Object, key machine.Value) (machine.Value, error) {
			n := self.(*netView)
			if !key.Is(machine.String("layers")) {
				return machine.Nil, nil
			}
			if n.layers.table == nil {
				n.list(c)
			}
			return n.layers.table.Value(), nil
		},
		Set: func(c *sig.Call, self elem.Object, key, value machine.Value) error {
			list, ok := value.AsTable()
			if !key.Is(machine.String("layers")) || !ok {
				return fmt.Errorf("only net.layers can be set, and only to a list, not %q to a %s value", key.Text(), c.State.Type(value))
			}
			return self.(*netView).pullLayers(c, list)
		},
	}
}

// netMethod declares a method whose body finds the net up to date.
func netMethod(name, params, doc string, body func(*sig.Call, *netView) error) sig.Func {
	return sig.Function(name, params, doc, sig.On(func(c *sig.Call, n *netView) error {
		if err := n.pull(c); err != nil {
			return err
		}
		return body(c, n)
	}))
}

func queryMethods() []sig.Func {
	blobs := func(name, doc string, list func(*param.Net) []string) sig.Func {
		return netMethod(name, "net:param.Net", doc, func(c *sig.Call, n *netView) error {
			return c.Return(refill(nil, list(n.net), luaString).Value())
		})
	}
	return []sig.Func{
		blobs("inputs", "Lists the blobs of the Input layers.", (*param.Net).Inputs),
		blobs("outputs", "Lists the blobs that no layer reads.", (*param.Net).Outputs),
		blobs("blobs", "Lists every blob, in the order of first appearance.", (*param.Net).Blobs),
		netMethod("layer", "net:param.Net name:string", "Returns the layer with a name, or nil.", func(c *sig.Call, n *netView) error {
			return c.Return(n.show(c, n.net.Layer(c.String(1))))
		}),
		netMethod("find", "net:param.Net test:string|function", "Lists the layers of a type or name, or those for which a function returns true.", find),
		netMethod("producer", "net:param.Net blob:string", "Returns the layer that writes a blob, or nil.", func(c *sig.Call, n *netView) error {
			return c.Return(n.show(c, n.net.Producer(c.String(1))))
		}),
		netMethod("consumers", "net:param.Net blob:string", "Lists the layers that read a blob.", func(c *sig.Call, n *netView) error {
			return c.Return(n.showAll(c, nil, n.net.Consumers(c.String(1))).Value())
		}),
		netMethod("check", "net:param.Net", "Lists every problem, each with its severity, message, line and layer.", check),
		netMethod("clone", "net:param.Net", "Returns a copy, weights and all.", func(c *sig.Call, n *netView) error {
			net, err := n.net.Clone(c.Env)
			if err != nil {
				return err
			}
			clone := newNetView(net)
			clone.custom = n.custom
			return c.ReturnObject(clone, nil)
		}),
	}
}

func find(c *sig.Call, n *netView) error {
	test := c.Value(1)
	var found []*param.Layer
	for _, l := range slices.Clone(n.net.Layers) { // The function may edit the net.
		matches := test.Is(machine.String(l.Type())) || test.Is(machine.String(l.Name))
		if test.Kind() == machine.FunctionKind {
			matches = c.L.CallFirst(test, n.show(c, l)).Truth()
		}
		if matches {
			found = append(found, l)
		}
	}
	return c.Return(n.showAll(c, nil, found).Value())
}

func check(c *sig.Call, n *netView) error {
	problems, err := n.net.Check(c.Env)
	if err != nil {
		return err
	}
	behaviour := machine.NewTable(0, 1)
	behaviour.SetString("__tostring", machine.NewFunction(describeProblem).Value())
	return c.Return(refill(nil, problems, func(p param.Problem) machine.Value {
		fields := machine.NewTable(0, 4)
		fields.SetString("severity", machine.String(string(p.Severity)))
		fields.SetString("message", machine.String(p.Message))
		if p.Line > 0 {
			fields.SetString("line", machine.Int(p.Line))
		}
		if p.Layer != "" {
			fields.SetString("layer", machine.String(p.Layer))
		}
		fields.SetMetatable(behaviour)
		return fields.Value()
	}).Value())
}

func describeProblem(L *machine.Thread) int {
	field := L.CheckTable(1).GetString
	L.Push(machine.String(param.Problem{
		Severity: param.Severity(field("severity").Text()),
		Line:     int(field("line").Float()),
		Layer:    field("layer").Text(),
		Message:  field("message").Text(),
	}.String()))
	return 1
}

// boundedBuilder asks before it grows, since many layers can share one long array.
type boundedBuilder struct {
	strings.Builder
	env *work.Env
}

func (b *boundedBuilder) Write(p []byte) (int, error) {
	if size := b.Len() + len(p); size > b.Cap() {
		if err := b.env.Allow(size, 2); err != nil {
			return 0, err
		}
	}
	return b.Builder.Write(p)
}

func outputMethods() []sig.Func {
	encoded := func(name, doc string, write func(*param.Net, *work.Env, io.Writer) error) sig.Func {
		return netMethod(name, "net:param.Net", doc, func(c *sig.Call, n *netView) error {
			b := boundedBuilder{env: c.Env}
			if err := write(n.net, c.Env, &b); err != nil {
				return err
			}
			return c.ReturnString(b.String())
		})
	}
	return []sig.Func{
		netMethod("save", "*net:param.Net graph:string [weights:string]",
			"Writes the graph, in binary if its name ends in .param.bin, and optionally the weights.", func(c *sig.Call, n *netView) error {
				if err := c.Host.Permit(machine.Files); err != nil {
					return err
				}
				_ = c.Host.Flush() // The path may be /dev/stdout.
				return n.net.Save(c.Env, c.String(1), c.String(2))
			}),
		encoded("text", "Returns the graph as the text of a .param file.", (*param.Net).WriteText),
		encoded("binary", "Returns the graph as the bytes of a .param.bin file.", (*param.Net).WriteBinary),
		netMethod("dot", "net:param.Net", "Returns a drawing of the graph, in the language of Graphviz.", func(c *sig.Call, n *netView) error {
			return c.ReturnString(n.net.Dot())
		}),
		netMethod("__tostring__", "net:param.Net", "Returns a summary, and a table of the layers.", func(c *sig.Call, n *netView) error {
			return c.ReturnString(n.net.String())
		}),
	}
}
