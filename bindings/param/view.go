package param

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/param"
	"github.com/wicklua/wick/vm/machine"
)

// A netView is a net as one VM sees it.
type netView struct {
	net *param.Net
	// listed is what the table of layers held when it last agreed with the net.
	layers mirror
	listed []*param.Layer
	// views has the layers that a script has seen.
	views map[*param.Layer]*layerView
	// changed are the views that a script has written to, and edited those whose layers an edit has.
	changed, edited map[*layerView]bool
	// custom has the function of each registered type. It is replaced and never changed.
	custom map[string]machine.Value
}

func (*netView) TypeName() string { return "param.Net" }

func newNetView(net *param.Net) *netView {
	n := &netView{net: net, views: map[*param.Layer]*layerView{}}
	net.Track(func(l *param.Layer) {
		if v := n.views[l]; v != nil {
			n.edited = including(n.edited, v)
		}
	})
	return n
}

func including(set map[*layerView]bool, v *layerView) map[*layerView]bool {
	if set == nil {
		set = map[*layerView]bool{}
	}
	set[v] = true
	return set
}

// show returns one of the net's layers as a Lua value, or nil for none.
func (n *netView) show(c *sig.Call, l *param.Layer) machine.Value {
	if l == nil {
		return machine.Nil
	}
	v := n.views[l]
	if v == nil {
		v = newLayerView(c, l)
		v.owner, n.views[l] = n, v
	}
	return v.self.Value()
}

// showAll makes list hold the layers. A nil list is made.
func (n *netView) showAll(c *sig.Call, list *machine.Table, layers []*param.Layer) *machine.Table {
	return refill(list, layers, func(l *param.Layer) machine.Value { return n.show(c, l) })
}

// pull reads into the net whatever the script did to its lists.
func (n *netView) pull(c *sig.Call) error {
	if n.layers.stale() {
		if err := n.pullLayers(c, n.layers.table); err != nil {
			return err
		}
	}
	changed, failed := n.changed, false
	n.changed = nil
	for v := range changed {
		if v.owner == n {
			failed = v.pull(c) != nil || failed
			n.net.Changed(v.layer)
		}
	}
	if !failed {
		return nil
	}
	// Only a layer that is still in the net counts, and it counts again next time.
	var first error
	for _, l := range n.net.Layers {
		if v := n.views[l]; changed[v] {
			v.touch()
			first = cmp.Or(first, v.pull(c))
		}
	}
	return first
}

// pullLayers makes list the net's layers.
func (n *netView) pullLayers(c *sig.Call, list *machine.Table) error {
	values, err := elements(list, "net.layers")
	if err != nil {
		return err
	}
	layers, seen := make([]*param.Layer, len(values)), make(map[*param.Layer]bool, len(values))
	for i, value := range values {
		if layers[i], err = n.adopt(c, value); err != nil {
			return fmt.Errorf("net.layers[%d]: %w", i+1, err)
		}
		if seen[layers[i]] {
			return fmt.Errorf("net.layers[%d]: layer %q is in the list twice", i+1, layers[i].Name)
		}
		seen[layers[i]] = true
	}
	if !slices.Equal(layers, n.net.Layers) {
		n.net.Layers = layers
		n.net.Changed()
	}
	n.list(c)
	return nil
}

// list writes the whole table of layers, which it makes if need be.
func (n *netView) list(c *sig.Call) {
	n.layers.agree(n.showAll(c, n.layers.table, n.net.Layers), func() {})
	n.listed = slices.Clone(n.net.Layers)
}

// relist writes only the part of the table that an edit changed, and moves the rest as table.remove would.
func (n *netView) relist(c *sig.Call) {
	old, now, table := n.listed, n.net.Layers, n.layers.table
	head, tail := 0, 0
	for head < min(len(old), len(now)) && old[head] == now[head] {
		head++
	}
	for head+tail < min(len(old), len(now)) && old[len(old)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	if head == len(old) && head == len(now) {
		return
	}
	// Either write ends the watch, after which the table can be moved in one go.
	for i := len(old); i < len(now); i++ {
		table.SetInt(i+1, n.show(c, now[i]))
	}
	if len(old) > head+tail {
		table.SetInt(head+1, machine.True)
	}
	if tail > 0 && !table.Move(len(now)-tail+1, len(old)-tail+1, tail) {
		tail = 0
	}
	for i := head; i < len(now)-tail; i++ {
		table.SetInt(i+1, n.show(c, now[i]))
	}
	for i := len(old); i > len(now); i-- {
		table.SetInt(i, machine.Nil)
	}
	n.listed = append(old[:head], now[head:]...)
	n.layers.agree(table, func() {})
}

// adopt returns a layer for this net: one made of a table, a copy of one that
// is in another net, or else the very one given.
func (n *netView) adopt(c *sig.Call, value machine.Value) (*param.Layer, error) {
	v, ok := luat.Unwrap[*layerView](value)
	if fields, isTable := value.AsTable(); isTable {
		var err error
		if v, err = layerOfTable(c, fields); err != nil {
			return nil, err
		}
	} else if !ok {
		return nil, fmt.Errorf("a layer or a table of its fields is expected, not a %s value", c.State.Type(value))
	}
	if err := v.pull(c); err != nil {
		return nil, err
	}
	if v.owner != nil && v.owner != n {
		if slices.Contains(v.owner.net.Layers, v.layer) {
			return v.layer.Clone(c.Env)
		}
		delete(v.owner.views, v.layer)
	}
	v.owner, n.views[v.layer] = n, v
	v.touch()
	return v.layer, nil
}

// push shows the script what an edit did.
func (n *netView) push(c *sig.Call) {
	if n.layers.table != nil {
		n.relist(c)
	}
	for v := range n.edited {
		v.push()
	}
	n.edited = nil
}

// existing returns the layer that a script means by a layer or a name.
func (n *netView) existing(c *sig.Call, value machine.Value) (*param.Layer, error) {
	if v, ok := luat.Unwrap[*layerView](value); ok {
		return v.layer, nil
	}
	name, ok := value.AsString()
	if !ok {
		return nil, fmt.Errorf("a layer or its name is expected, not a %s value", c.State.Type(value))
	}
	if l := n.net.Layer(name); l != nil {
		return l, nil
	}
	return nil, fmt.Errorf("no layer is called %q", name)
}

// each converts a value, or every element of a list, to a layer.
func each(c *sig.Call, value machine.Value, convert func(*sig.Call, machine.Value) (*param.Layer, error)) ([]*param.Layer, error) {
	values := []machine.Value{value}
	var err error
	if list, ok := value.AsTable(); ok && list.GetString("type").IsNil() {
		values, err = elements(list, "a table with no type")
	}
	layers := make([]*param.Layer, len(values))
	for i := 0; err == nil && i < len(values); i++ {
		layers[i], err = convert(c, values[i])
	}
	return layers, err
}
