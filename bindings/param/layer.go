package param

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/param"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// A layerView is a layer as one VM sees it.
type layerView struct {
	layer *param.Layer
	// self is the one userdata of the view, so that layers work as keys.
	self *machine.Userdata
	// owner is the net that last held the layer.
	owner *netView

	inputs, outputs, weights mirror
	// tensors are those of layer.Weights, once weights has a table.
	tensors []*tensor.Tensor
}

func (*layerView) TypeName() string { return "param.Layer" }

func newLayerView(c *sig.Call, l *param.Layer) *layerView {
	v := &layerView{layer: l}
	v.self = c.Wrap(c.L, v)
	return v
}

// layerFields are those that can be assigned. The type is first, as it names the parameters.
var layerFields = []string{"type", "name", "inputs", "outputs", "params", "weights"}

func layerClass() sig.Class {
	method := func(name, doc string, body func(*sig.Call, *layerView) error) sig.Func {
		return sig.Function(name, "layer:param.Layer", doc, sig.On(func(c *sig.Call, v *layerView) error {
			if err := v.pull(c); err != nil {
				return err
			}
			return body(c, v)
		}))
	}
	return sig.Class{
		Name: "param.Layer",
		Doc:  "Makes a layer from a table with its type and, optionally, its name, inputs, outputs, params and weights.",
		New: []sig.Form{{Params: "fields:table", Body: func(c *sig.Call) error {
			v, err := layerOfTable(c, c.Table(0))
			if err != nil {
				return err
			}
			return c.Return(v.self.Value())
		}}},
		Methods: []sig.Func{
			method("weightInfo", "Lists the name, size and stored encoding of each tensor that the parameters call for, without decoding any.", weightInfo),
			method("clone", "Returns a copy that is in no net.", func(c *sig.Call, v *layerView) error {
				l, err := v.layer.Clone(c.Env)
				if err != nil {
					return err
				}
				return c.Return(newLayerView(c, l).self.Value())
			}),
			method("__tostring__", "Returns the layer as one line.", func(c *sig.Call, v *layerView) error { return c.ReturnString(v.layer.String()) }),
		},
		Get: func(c *sig.Call, self elem.Object, key machine.Value) (machine.Value, error) {
			return self.(*layerView).get(c, key.Text())
		},
		Set: func(c *sig.Call, self elem.Object, key, value machine.Value) error {
			return self.(*layerView).set(c, key.Text(), value)
		},
	}
}

func layerOfTable(c *sig.Call, fields *machine.Table) (*layerView, error) {
	for key := range fields.All() {
		if !slices.Contains(layerFields, key.Text()) {
			return nil, noField(key.Text())
		}
	}
	if fields.GetString("type").IsNil() {
		return nil, errors.New("a layer needs a type")
	}
	v := newLayerView(c, param.NewLayer("", ""))
	for _, field := range layerFields {
		value := fields.GetString(field)
		if value.IsNil() {
			continue
		}
		if err := v.set(c, field, value); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func noField(name string) error {
	return fmt.Errorf("a layer has no field %q to set, only type, name, inputs, outputs, params and weights", name)
}

func (v *layerView) get(c *sig.Call, field string) (machine.Value, error) {
	switch l := v.layer; field {
	case "type":
		return machine.String(l.Type()), nil
	case "name":
		return machine.String(l.Name), nil
	case "line":
		if l.Line() > 0 {
			return machine.Int(l.Line()), nil
		}
	case "params":
		return c.Wrap(c.L, l.Params()).Value(), nil
	case "inputs":
		return v.blobs(&v.inputs, l.Inputs), nil
	case "outputs":
		return v.blobs(&v.outputs, l.Outputs), nil
	case "weights":
		if err := v.decodeWeights(c); err != nil {
			return machine.Nil, err
		}
		return v.weights.table.Value(), nil
	}
	return machine.Nil, nil
}

// touch tells the layer's net to read it again.
func (v *layerView) touch() {
	if v.owner != nil {
		v.owner.changed = including(v.owner.changed, v)
	}
}

// blobs returns the table of the layer's inputs or outputs, which it makes if need be.
func (v *layerView) blobs(m *mirror, names []string) machine.Value {
	if m.table == nil {
		m.agree(refill(nil, names, luaString), v.touch)
	}
	return m.table.Value()
}

func (v *layerView) decodeWeights(c *sig.Call) error {
	if v.weights.table != nil {
		return nil
	}
	tensors := make([]*tensor.Tensor, len(v.layer.Weights))
	for i, w := range v.layer.Weights {
		var err error
		if tensors[i], err = w.Tensor(c.Env); err != nil {
			return err
		}
	}
	v.tensors = tensors
	v.weights.agree(refill(nil, tensors, func(t *tensor.Tensor) machine.Value { return c.Wrap(c.L, t).Value() }), v.touch)
	return nil
}

func (v *layerView) set(c *sig.Call, field string, value machine.Value) error {
	switch l := v.layer; field {
	case "type", "name":
		name, err := nameOf(c, value, field)
		if err = cmp.Or(err, param.CheckName(name)); err != nil {
			return err
		}
		if field == "type" {
			l.SetType(name)
		} else {
			l.Name = name
			v.touch()
		}
		return nil
	case "params":
		d, err := dictOf(c, value, l.Type())
		if err == nil {
			l.SetParams(d)
		}
		return err
	case "inputs":
		return v.setBlobs(c, &v.inputs, value, field)
	case "outputs":
		return v.setBlobs(c, &v.outputs, value, field)
	case "weights":
		list, ok := value.AsTable()
		if !ok {
			return fmt.Errorf("weights: a list of tensors is expected, not a %s value", c.State.Type(value))
		}
		return v.pullWeights(c, list)
	}
	return noField(field)
}

// setBlobs takes a name or a list. It copies the list, which may be another layer's.
func (v *layerView) setBlobs(c *sig.Call, m *mirror, value machine.Value, what string) error {
	names, err := namesOf(c, value, what)
	if err == nil {
		m.table = refill(m.table, names, luaString)
		v.touch()
	}
	return err
}

// pull reads into the layer whatever the script did to its lists.
func (v *layerView) pull(c *sig.Call) error {
	read := func(m *mirror, blobs *[]string, what string) error {
		if !m.stale() {
			return nil
		}
		names, err := namesOf(c, m.table.Value(), what)
		if err == nil {
			*blobs = names
			m.agree(m.table, v.touch)
		}
		return err
	}
	err := cmp.Or(read(&v.inputs, &v.layer.Inputs, "inputs"), read(&v.outputs, &v.layer.Outputs, "outputs"))
	if err == nil && v.weights.stale() {
		err = v.pullWeights(c, v.weights.table)
	}
	if err != nil {
		return fmt.Errorf("layer %q: %w", v.layer.Name, err)
	}
	return nil
}

// pullWeights makes list the layer's weights. A new tensor is stored as the one
// that had its place was.
func (v *layerView) pullWeights(c *sig.Call, list *machine.Table) error {
	values, err := elements(list, "weights")
	if err != nil {
		return err
	}
	old := v.layer.Weights
	tensors, weights := make([]*tensor.Tensor, len(values)), make([]*param.Weight, len(values))
	for i, value := range values {
		t, ok := luat.Unwrap[*tensor.Tensor](value)
		if !ok {
			return fmt.Errorf("weights[%d] is a %s value, not a tensor", i+1, c.State.Type(value))
		}
		if tensors[i] = t; i < len(v.tensors) && v.tensors[i] == t {
			weights[i] = old[i]
		} else if weights[i] = param.NewWeight(t); i < len(old) {
			weights[i].Encoding = old[i].Encoding
		}
	}
	v.tensors, v.layer.Weights = tensors, weights
	v.weights.agree(list, v.touch)
	return nil
}

// push shows the script what an edit did to the layer's blobs.
func (v *layerView) push() {
	if v.inputs.table != nil {
		refill(v.inputs.table, v.layer.Inputs, luaString)
	}
	if v.outputs.table != nil {
		refill(v.outputs.table, v.layer.Outputs, luaString)
	}
}

func weightInfo(c *sig.Call, v *layerView) error {
	list := machine.NewTable(0, 0)
	for i, slot := range v.layer.Slots() {
		info := machine.NewTable(0, 3)
		info.SetString("name", machine.String(slot.Name))
		info.SetString("size", machine.Number(float64(slot.Count)))
		if i < len(v.layer.Weights) {
			info.SetString("encoding", machine.String(v.layer.Weights[i].EncodingIn(slot).String()))
		}
		list.Append(info.Value())
	}
	return c.Return(list.Value())
}
