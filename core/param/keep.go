package param

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wicklua/wick/core/work"
)

// Keep removes every layer that is not needed to compute the outputs from the
// inputs. An input from the middle of the net gets an Input layer. With no
// inputs the net keeps its own, and with no outputs those that the inputs reach.
func (n *Net) Keep(env *work.Env, inputs, outputs []string) error {
	return n.edit(env, nil, func(d *draft) error {
		w := d.wiring
		for _, blob := range slices.Concat(inputs, outputs) {
			if w.writer(blob) == nil && w.readers[blob] == nil {
				return noBlob(blob)
			}
		}
		if inputs = distinct(inputs); len(outputs) == 0 {
			reached := w.downstream(inputs, math.MaxInt)
			outputs = slices.DeleteFunc(n.Outputs(), func(blob string) bool {
				return len(inputs) > 0 && !reached[w.writer(blob)] && !slices.Contains(inputs, blob)
			})
		}
		if len(outputs) == 0 {
			return errors.New("there is no output to keep")
		}
		layers, err := w.between(inputs, outputs)
		if err != nil {
			return err
		}
		var heads []*Layer
		for _, blob := range inputs {
			writer := w.writer(blob)
			if writer != nil && writer.typeName == inputType {
				layers[writer] = true
				continue
			}
			heads = append(heads, d.inputFor(blob, writer))
			if layers[writer] { // It is needed for another of its outputs.
				d.change(writer, func() { substitute(writer.Outputs, blob, d.fresh(blob+"_unused")) })
			}
		}
		for _, l := range slices.Concat(heads, n.Layers) {
			d.rememberAll(l)
		}
		d.setLayers(append(heads, slices.DeleteFunc(slices.Clone(n.Layers), func(l *Layer) bool { return !layers[l] })...))
		d.kept, d.exclusive = outputs, true
		return nil
	})
}

// between returns the layers that the outputs need, short of the inputs.
func (w *wiring) between(inputs, outputs []string) (map[*Layer]bool, error) {
	layers, used := map[*Layer]bool{}, map[string]bool{}
	for _, blob := range inputs {
		used[blob] = false
	}
	for pending := slices.Clone(outputs); len(pending) > 0; pending = pending[1:] {
		blob := pending[0]
		if _, given := used[blob]; given {
			used[blob] = true
		} else if writer := w.writer(blob); writer != nil && !layers[writer] {
			if writer.typeName == inputType && len(inputs) > 0 {
				return nil, fmt.Errorf("the outputs also depend on %s, which is not among the inputs", quote(blob))
			}
			layers[writer], pending = true, append(pending, writer.Inputs...)
		}
	}
	for _, blob := range inputs {
		if !used[blob] {
			return nil, fmt.Errorf("no output depends on the input %s", quote(blob))
		}
	}
	return layers, nil
}

// inputFor returns an Input layer for a blob, with the shape that its writer hinted at.
func (d *draft) inputFor(blob string, writer *Layer) *Layer {
	l := NewLayer(inputType, d.fresh("input_"+blob))
	l.Outputs = []string{blob}
	if writer == nil || writer.hint(blob) == nil {
		return l
	}
	const w, h, c, depth = 0, 1, 2, 11
	hint := writer.hint(blob)
	l.setHints(hint)
	dims, ids := hint[0], []uint8{w, h, c}
	if len(hint) == 5 {
		ids = []uint8{w, h, depth, c}
	}
	for i, id := range ids {
		if dims >= map[uint8]int32{w: 1, h: 2, c: 3, depth: 4}[id] {
			l.params.entries = append(l.params.entries, entry{Value: Int(hint[1+i]), id: id})
		}
	}
	return l
}
