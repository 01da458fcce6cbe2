package param

import (
	"fmt"
	"slices"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/param"
	"github.com/wicklua/wick/vm/machine"
)

// A netView is a net as one VM sees it.
type netView struct {
	net *param.Net
	// layers is nil until a script asks for it.
	layers *machine.Table
	// views has the layers that a script has seen.
	views map[*param.Layer]*layerView
	// custom has the function of each registered type. It is replaced and never changed.
	custom map[string]machine.Value
}

func (*netView) TypeName() string { return "param.Net" }

func newNetView(net *param.Net) *netView {
	return &netView{net: net, views: map[*param.Layer]*layerView{}}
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
	return refill(c.L, list, layers, func(l *param.Layer) machine.Value { return n.show(c, l) })
}

// pull reads into the net whatever the script did to its lists.
func (n *netView) pull(c *sig.Call) error {
	if n.layers != nil {
		if err := n.pullLayers(c, n.layers); err != nil {
			return err
		}
	}
	for _, l := range n.net.Layers {
		if v := n.views[l]; v != nil {
			if err := v.pull(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// pullLayers makes list the net's layers.
func (n *netView) pullLayers(c *sig.Call, list *machine.Table) error {
	if list == n.layers && n.inStep() {
		return nil
	}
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
	n.net.Layers, n.layers = layers, n.showAll(c, n.layers, layers)
	return nil
}

// inStep reports whether the script's list is just the net's layers.
func (n *netView) inStep() bool {
	for i, l := range n.net.Layers {
		if v := n.views[l]; v == nil || !n.layers.GetInt(i+1).Is(v.self.Value()) {
			return false
		}
	}
	return n.layers.Len() == len(n.net.Layers)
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
	return v.layer, nil
}

// push shows the script what an edit did.
func (n *netView) push(c *sig.Call) {
	if n.layers != nil {
		n.showAll(c, n.layers, n.net.Layers)
	}
	for _, l := range n.net.Layers {
		if v := n.views[l]; v != nil {
			v.push(c)
		}
	}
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
