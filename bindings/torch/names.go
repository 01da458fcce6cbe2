package torch

import (
	"cmp"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/host"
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
	value  lua.LValue
	parent *namedValue
}

// onlyTensors names the tensors in a container that holds nothing else.
func onlyTensors(c *sig.Call, root lua.LValue) (map[string]*tensor.Tensor, error) {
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
	omitted := c.L.CreateTable(len(n.omitted), 0)
	for _, name := range n.omitted {
		omitted.Append(lua.LString(name))
	}
	return c.Return(tableOfTensors(c, n.tensors), omitted)
}

func (n *naming) run(root lua.LValue) error {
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

func (n *naming) isContainer(v lua.LValue) bool {
	return v.Type() == lua.LTTable || v.Type() == lua.LTUserData && n.c.L.GetMetaField(v, "__pairs") != lua.LNil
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
	var identity any = at.value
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
	for key, value := next(lua.LNil); key != lua.LNil; key, value = next(key) {
		if !lua.LVCanConvToString(key) {
			if err := n.omit(prefix+"?", "has a "+n.c.State.Type(key)+" for a key"); err != nil {
				return err
			}
			continue
		}
		name := prefix + host.ToString(n.c.L, key)
		if len(name) > maxNameBytes || len(n.queue) > maxNamedValues {
			return fmt.Errorf("too much to name at %.100q: the limits are %d values, and %d bytes in a name", name, maxNamedValues, maxNameBytes)
		}
		n.queue = append(n.queue, &namedValue{name, value, at})
	}
	slices.SortFunc(n.queue[first:], func(a, b *namedValue) int { return cmp.Compare(a.name, b.name) })
	return nil
}

// members returns Lua's next for a container.
func (n *naming) members(container lua.LValue) func(key lua.LValue) (lua.LValue, lua.LValue) {
	if table, ok := container.(*lua.LTable); ok {
		return table.Next
	}
	L := n.c.L
	step, state := luacall.Pair(L, L.GetMetaField(container, "__pairs"), container)
	return func(key lua.LValue) (lua.LValue, lua.LValue) { return luacall.Pair(L, step, state, key) }
}
