package param

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/param"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

const sizesKind = "string|LongStorage|table"

func runMethods() []sig.Func {
	return []sig.Func{
		netMethod("run", "net:param.Net inputs:Tensor|table [outputs:string|table]",
			"Computes the given blobs, or the net's outputs, from a tensor or a table of them by blob name. Returns a table of FloatTensors by blob name.", run),
		netMethod("register", "*net:param.Net type:string compute:function",
			"Says how run computes a type of layer: compute gets the layer and its input tensors, and returns its outputs.",
			func(c *sig.Call, n *netView) error {
				n.custom = maps.Clone(n.custom)
				if n.custom == nil {
					n.custom = map[string]machine.Value{}
				}
				n.custom[c.String(1)] = c.Value(2)
				n.bindCustom(c)
				return nil
			}),
		netMethod("shapes", "net:param.Net [inputs:"+sizesKind+"]",
			"Returns the sizes of each blob by name, with -1 for one that the graph leaves open. The inputs' sizes replace those in the graph.", shapes),
		netMethod("counts", "net:param.Net [inputs:"+sizesKind+"]",
			"Lists the weights and multiplyAdds of each layer. The second is nil if the graph leaves it open.", counts),
		netMethod("saveONNX", "*net:param.Net path:string [inputs:"+sizesKind+"]",
			"Writes the model as ONNX, with a batch dimension of any size. The inputs' sizes are needed if the graph lacks them.", saveONNX),
	}
}

// bindCustom makes the net's custom layers call the script's functions on the thread of c.
func (n *netView) bindCustom(c *sig.Call) {
	n.net.Custom = make(map[string]param.CustomLayer, len(n.custom))
	for layerType, compute := range n.custom {
		n.net.Custom[layerType] = func(l *param.Layer, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
			arguments := []machine.Value{newLayerView(c, l).self.Value()}
			for _, t := range inputs {
				arguments = append(arguments, c.Wrap(c.L, t).Value())
			}
			var outputs []*tensor.Tensor
			for i, result := range luacall.All(c.L, compute, arguments...) {
				t, ok := luat.Unwrap[*tensor.Tensor](result)
				if !ok && i < len(l.Outputs) {
					return nil, fmt.Errorf("result %d of its function is a %s value, not a tensor", i+1, c.State.Type(result))
				}
				outputs = append(outputs, t)
			}
			return outputs, nil
		}
	}
}

// byInput reads a value for the net's only input, a list with one for each input, or a table by blob name.
func byInput[V any](c *sig.Call, n *netView, value machine.Value, alone bool, read func(machine.Value) (V, error)) (map[string]V, error) {
	values, inputs := map[string]V{}, n.net.Inputs()
	table, isTable := value.AsTable()
	if alone || !isTable {
		if len(inputs) != 1 {
			return nil, fmt.Errorf("the net has %d inputs, so give a table by blob name", len(inputs))
		}
		table = machine.NewTable(1, 0)
		table.SetInt(1, value)
	}
	for key, item := range table.All() {
		name, err := nameOf(c, key, "inputs")
		if place, ok := key.AsNumber(); ok && table.Len() == len(inputs) && place >= 1 && int(place) <= len(inputs) {
			name = inputs[int(place)-1]
		}
		if err != nil {
			return nil, err
		}
		if values[name], err = read(item); err != nil {
			return nil, fmt.Errorf("input %q: %w", name, err)
		}
	}
	return values, nil
}

func run(c *sig.Call, n *netView) error {
	inputs, err := byInput(c, n, c.Value(1), false, func(v machine.Value) (*tensor.Tensor, error) {
		if t, ok := luat.Unwrap[*tensor.Tensor](v); ok {
			return t, nil
		}
		return nil, fmt.Errorf("a tensor is expected, not a %s value", c.State.Type(v))
	})
	if err != nil {
		return err
	}
	outputs, err := namesOf(c, c.Value(2), "outputs")
	if err != nil {
		return err
	}
	n.bindCustom(c)
	results, err := n.net.Run(c.Env, inputs, outputs...)
	if err != nil {
		return err
	}
	table := machine.NewTable(0, len(results))
	for _, name := range slices.Sorted(maps.Keys(results)) {
		table.SetString(name, c.Wrap(c.L, results[name]).Value())
	}
	return c.Return(table.Value())
}

// shapeOf reads '3x224x224', {3, 224, 224} or a LongStorage.
func shapeOf(v machine.Value) (shape param.Shape, err error) {
	var words []string
	switch v.Kind() {
	case machine.StringKind:
		words = strings.Split(strings.ToLower(v.Text()), "x")
	case machine.TableKind:
		v := v.Table()
		for i := range v.Len() {
			words = append(words, v.GetInt(i+1).Text())
		}
	default:
		if storage, ok := luat.Unwrap[*tensor.Storage](v); ok && storage.Type() == tensor.Long {
			for _, size := range tensor.Elements[int64](storage) {
				shape = append(shape, int(size))
			}
		}
	}
	for _, word := range words {
		size, err := strconv.Atoi(word)
		if err != nil {
			shape = nil
			break
		}
		shape = append(shape, size)
	}
	if shape == nil {
		return nil, errors.New("sizes such as '3x224x224' or {3, 224, 224} are expected")
	}
	return shape, nil
}

// inputShapes reads parameter i, which has the sizes of the only input, or of several as [byInput] takes them.
func (n *netView) inputShapes(c *sig.Call, i int) (map[string]param.Shape, error) {
	if !c.Has(i) {
		return nil, nil
	}
	list, ok := c.Value(i).AsTable()
	return byInput(c, n, c.Value(i), ok && list.GetInt(1).IsNumber(), shapeOf)
}

func (n *netView) measure(c *sig.Call) (*param.Measures, error) {
	inputs, err := n.inputShapes(c, 1)
	if err != nil {
		return nil, err
	}
	return n.net.Measure(c.Env, inputs)
}

func shapes(c *sig.Call, n *netView) error {
	m, err := n.measure(c)
	if err != nil {
		return err
	}
	table := machine.NewTable(0, len(m.Shapes))
	for _, blob := range n.net.Blobs() {
		if shape := m.Shapes[blob]; shape != nil {
			table.SetString(blob, refill(nil, shape, func(size int) machine.Value { return machine.Int(size) }).Value())
		}
	}
	return c.Return(table.Value())
}

func counts(c *sig.Call, n *netView) error {
	m, err := n.measure(c)
	if err != nil {
		return err
	}
	list := machine.NewTable(len(m.Weights), 0)
	for i, weights := range m.Weights {
		row := machine.NewTable(0, 2)
		row.SetString("weights", machine.Number(float64(weights)))
		if m.MultiplyAdds[i] != param.Open {
			row.SetString("multiplyAdds", machine.Number(float64(m.MultiplyAdds[i])))
		}
		list.Append(row.Value())
	}
	return c.Return(list.Value())
}

func saveONNX(c *sig.Call, n *netView) error {
	inputs, err := n.inputShapes(c, 2)
	if err = cmp.Or(err, c.Host.Permit(machine.Files)); err != nil {
		return err
	}
	_ = c.Host.Flush() // The path may be /dev/stdout.
	return atomicfile.Save(c.Env, c.String(1), func(w io.Writer) error { return n.net.WriteONNX(c.Env, w, inputs) })
}
