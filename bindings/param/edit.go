package param

import (
	"fmt"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/param"
	"github.com/wicklua/wick/vm/machine"
)

func editMethods() []sig.Func {
	edit := func(name, params, doc string, body func(*sig.Call, *netView) error) sig.Func {
		return netMethod(name, "*net:param.Net "+params, doc, func(c *sig.Call, n *netView) error {
			defer n.push(c)
			return body(c, n)
		})
	}
	const existing, fresh = "param.Layer|string", "param.Layer|table"
	return []sig.Func{
		edit("rename", "blob:string name:string", "Renames a blob wherever it appears.", func(c *sig.Call, n *netView) error {
			return n.net.RenameBlob(c.Env, c.String(1), c.String(2))
		}),
		edit("add", "layer:"+fresh, "Adds a layer that reads the blobs in its inputs, beside their other readers, and returns it.",
			func(c *sig.Call, n *netView) error {
				return n.admit(c, 1, func(l *param.Layer) error { return n.net.Add(c.Env, l) })
			}),
		edit("insertAfter", "place:"+existing+" layer:"+fresh,
			"Puts a layer between a blob, or a layer's only output, and all its readers, and returns it.", insertAfter),
		edit("insertBefore", "reader:"+existing+" layer:"+fresh+" [input:string]",
			"Puts a layer in front of a reader, on its only input or the one given, and returns it.", insertBefore),
		edit("remove", "layers:"+existing+"|table [input:string]",
			"Removes a layer or a list of them. What read a layer's output then reads its only input, or the one given.", remove),
		edit("replace", "old:"+existing+"|table new:"+fresh,
			"Puts a layer, or a chain of them, in the place of a layer or a list of them, and returns the new layers.", replace),
		edit("keep", "inputs:any [outputs:string|table]",
			"Keeps only the layers that compute the given blobs from the given ones. Either side may be nil, for the net's own.", keep),
		edit("tidy", "", "Sorts the layers and adds the Splits that are missing, after changes made directly to the lists.",
			func(c *sig.Call, n *netView) error { return n.net.Tidy(c.Env) }),
		edit("convert", "encoding:'fp16'|'fp32'", "Changes how the weights are stored, but for int8 ones and those that ncnn reads only as float32.",
			func(c *sig.Call, n *netView) error {
				if c.String(1) == param.FP16.String() {
					return n.net.Convert(c.Env, param.FP16)
				}
				return n.net.Convert(c.Env, param.FP32)
			}),
	}
}

// admit has insert put in the layer that is parameter i, and returns that layer.
func (n *netView) admit(c *sig.Call, i int, insert func(*param.Layer) error) error {
	l, err := n.adopt(c, c.Value(i))
	if err == nil {
		err = insert(l)
	}
	if err != nil {
		return err
	}
	return c.Return(n.show(c, l))
}

// only returns the one blob in a list.
func only(l *param.Layer, blobs []string, what string) (string, error) {
	if len(blobs) != 1 {
		return "", fmt.Errorf("layer %q has %d %s, so name the blob", l.Name, len(blobs), what)
	}
	return blobs[0], nil
}

func insertAfter(c *sig.Call, n *netView) error {
	name, isName := c.Value(1).AsString()
	blob := name
	// Where a layer and a blob share a name, the layer usually writes the blob.
	if !isName || n.net.Producer(blob) == nil {
		writer, err := n.existing(c, c.Value(1))
		if err != nil && isName {
			return fmt.Errorf("no layer or blob is called %q", blob)
		} else if err != nil {
			return err
		}
		if blob, err = only(writer, writer.Outputs, "outputs"); err != nil {
			return err
		}
		if n.net.Producer(blob) != writer {
			return fmt.Errorf("layer %q is not the one that writes %q in this net", writer.Name, blob)
		}
	}
	return n.admit(c, 2, func(l *param.Layer) error { return n.net.InsertAfter(c.Env, blob, l) })
}

func insertBefore(c *sig.Call, n *netView) error {
	reader, err := n.existing(c, c.Value(1))
	blob := c.String(3)
	if err == nil && !c.Has(3) {
		blob, err = only(reader, reader.Inputs, "inputs")
	}
	if err != nil {
		return err
	}
	return n.admit(c, 2, func(l *param.Layer) error { return n.net.InsertBefore(c.Env, reader, blob, l) })
}

func remove(c *sig.Call, n *netView) error {
	switch layers, err := each(c, c.Value(1), n.existing); {
	case err != nil:
		return err
	case !c.Has(2):
		return n.net.Remove(c.Env, layers...)
	case len(layers) != 1:
		return fmt.Errorf("an input can be given for one layer, not for %d", len(layers))
	default:
		return n.net.Bypass(c.Env, layers[0], c.String(2))
	}
}

func replace(c *sig.Call, n *netView) error {
	old, err := each(c, c.Value(1), n.existing)
	if err != nil {
		return err
	}
	with, err := each(c, c.Value(2), n.adopt)
	if err != nil {
		return err
	}
	if err := n.net.Replace(c.Env, old, with...); err != nil {
		return err
	}
	results := make([]machine.Value, len(with))
	for i, l := range with {
		results[i] = n.show(c, l)
	}
	return c.Return(results...)
}

func keep(c *sig.Call, n *netView) error {
	inputs, err := namesOf(c, c.Value(1), "inputs")
	if err != nil {
		return err
	}
	outputs, err := namesOf(c, c.Value(2), "outputs")
	if err != nil {
		return err
	}
	return n.net.Keep(c.Env, inputs, outputs)
}
