package torch

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// Tables that share their parts can have more names than any memory holds.
const maxNamedValues, maxNameBytes = 1 << 20, 1000

// A naming gives the tensors inside nested containers dotted names. It goes
// breadth first, so a container that is opened only once gets its shortest name.
type naming struct {
	c *sig.Call
	// lenient leaves out what is not a tensor, and containers that were seen
	// before. Otherwise the first is an error, and the second is named again.
	lenient bool

	queue   []*namedValue
	opened  map[any]bool // by table, or by a userdata's object
	tensors map[string]*tensor.Tensor
	omitted []string
}

type namedValue struct {
	name   string
	value  machine.Value
	parent *namedValue
}

// onlyTensors names the tensors in a container that holds nothing else.
func onlyTensors(c *sig.Call, root machine.Value) (map[string]*tensor.Tensor, error) {
	n := naming{c: c}
	err := n.run(root)
	return n.tensors, err
}

func namedTensors(c *sig.Call) error {
	n := naming{c: c, lenient: true}
	if err := n.run(c.Value(0)); err != nil {
		return err
	}
	slices.Sort(n.omitted)
	omitted := machine.NewTable(len(n.omitted), 0)
	for _, name := range n.omitted {
		omitted.Append(machine.String(name))
	}
	return c.Return(tableOfTensors(c, n.tensors).Value(), omitted.Value())
}

func (n *naming) run(root machine.Value) error {
	if !n.isContainer(root) {
		return fmt.Errorf("expected a table of tensors, got a %s", n.c.State.Type(root))
	}
	n.queue, n.opened, n.tensors = []*namedValue{{value: root}}, make(map[any]bool), make(map[string]*tensor.Tensor)
	for i := 0; i < len(n.queue); i++ {
		if err := cmp.Or(n.c.Env.Err(), n.visit(n.queue[i])); err != nil {
			return err
		}
	}
	return nil
}

func (n *naming) isContainer(v machine.Value) bool {
	return v.Kind() == machine.TableKind || v.Kind() == machine.UserdataKind && !n.c.L.Metafield(v, "__pairs").IsNil()
}

func (n *naming) visit(at *namedValue) error {
	if t, ok := luat.Unwrap[*tensor.Tensor](at.value); ok {
		if n.tensors[at.name] != nil {
			return fmt.Errorf("two tensors would be called %q", at.name)
		}
		n.tensors[at.name] = t
		return nil
	}
	if !n.isContainer(at.value) {
		return n.omit(at.name, "is a "+n.c.State.Type(at.value))
	}
	identity := at.value.Comparable()
	if object, ok := luat.Unwrap[elem.Object](at.value); ok {
		identity = object
	}
	if n.opened[identity] {
		if n.lenient {
			return n.omit(at.name, "")
		}
		for outer := at.parent; outer != nil; outer = outer.parent {
			if luat.Same(outer.value, at.value) {
				return n.omit(at.name, "contains itself")
			}
		}
	}
	n.opened[identity] = true
	return n.open(at)
}

func (n *naming) omit(name, because string) error {
	if !n.lenient {
		return fmt.Errorf("the file holds only tensors, and %q %s; torch.namedTensors picks out the tensors", name, because)
	}
	n.omitted = append(n.omitted, name)
	return nil
}

// open queues the members of a container, in the order of their names.
func (n *naming) open(at *namedValue) error {
	prefix, first := "", len(n.queue)
	if at.parent != nil {
		prefix = at.name + "."
	}
	next := n.members(at.value)
	for key, value := next(machine.Nil); !key.IsNil(); key, value = next(key) {
		if !key.IsText() {
			if err := n.omit(prefix+"?", "has a "+n.c.State.Type(key)+" for a key"); err != nil {
				return err
			}
			continue
		}
		name := prefix + n.c.L.ToString(key)
		if len(name) > maxNameBytes || len(n.queue) > maxNamedValues {
			return fmt.Errorf("too much to name at %.100q: the limits are %d values, and %d bytes in a name", name, maxNamedValues, maxNameBytes)
		}
		n.queue = append(n.queue, &namedValue{name, value, at})
	}
	slices.SortFunc(n.queue[first:], func(a, b *namedValue) int { return cmp.Compare(a.name, b.name) })
	return nil
}

// members returns Lua's next for a container.
func (n *naming) members(container machine.Value) func(key machine.Value) (machine.Value, machine.Value) {
	if table, ok := container.AsTable(); ok {
		return table.Next
	}
	L := n.c.L
	step, state := luacall.Pair(L, L.Metafield(container, "__pairs"), container)
	return func(key machine.Value) (machine.Value, machine.Value) { return luacall.Pair(L, step, state, key) }
}
