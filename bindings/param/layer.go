package param

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wicklua/wick/bindings/luat"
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
	// Each list is nil until a script asks for it.
	inputs, outputs, weights *machine.Table
	// tensors are those of layer.Weights, once weights is set.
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
		if v.inputs == nil {
			v.inputs = refill(c.L, nil, l.Inputs, luaString)
		}
		return v.inputs.Value(), nil
	case "outputs":
		if v.outputs == nil {
			v.outputs = refill(c.L, nil, l.Outputs, luaString)
		}
		return v.outputs.Value(), nil
	case "weights":
		err := v.decodeWeights(c)
		return v.weights.Value(), err
	}
	return machine.Nil, nil
}

func (v *layerView) decodeWeights(c *sig.Call) error {
	if v.weights != nil {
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
	v.weights = refill(c.L, nil, tensors, func(t *tensor.Tensor) machine.Value { return c.Wrap(c.L, t).Value() })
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
func (v *layerView) setBlobs(c *sig.Call, list **machine.Table, value machine.Value, what string) error {
	names, err := namesOf(c, value, what)
	if err == nil {
		*list = refill(c.L, *list, names, luaString)
	}
	return err
}

// pull reads into the layer whatever the script did to its lists.
func (v *layerView) pull(c *sig.Call) error {
	read := func(list *machine.Table, blobs *[]string, what string) error {
		if list == nil {
			return nil
		}
		names, err := namesOf(c, list.Value(), what)
		if err == nil {
			*blobs = names
		}
		return err
	}
	err := cmp.Or(read(v.inputs, &v.layer.Inputs, "inputs"), read(v.outputs, &v.layer.Outputs, "outputs"))
	if err == nil && v.weights != nil {
		err = v.pullWeights(c, v.weights)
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
	v.weights, v.tensors, v.layer.Weights = list, tensors, weights
	return nil
}

// push shows the script what an edit did to the layer's blobs.
func (v *layerView) push(c *sig.Call) {
	if v.inputs != nil {
		refill(c.L, v.inputs, v.layer.Inputs, luaString)
	}
	if v.outputs != nil {
		refill(c.L, v.outputs, v.layer.Outputs, luaString)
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
