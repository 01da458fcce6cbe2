package param

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/wicklua/wick/core/param/internal/graph"
	"github.com/wicklua/wick/core/param/internal/lower"
	"github.com/wicklua/wick/core/param/internal/onnx"
	"github.com/wicklua/wick/core/work"
)

// WriteONNX writes the net as an ONNX model of opset 17. Its inputs and outputs
// keep their names, and gain a first dimension, of any size, for the batch.
// inputs has the shape of one sample wherever the Input layer lacks it, and may be nil.
func (n *Net) WriteONNX(env *work.Env, w io.Writer, inputs map[string]Shape) error {
	s, err := n.survey(env, inputs)
	if err != nil {
		return err
	}
	var model onnx.Model
	shapes, blobs := map[string]graph.Shape{}, map[string]lower.Blob{}
	for _, name := range distinct(slices.Concat(n.Inputs(), slices.Sorted(maps.Keys(inputs)))) {
		if shapes[name] = s.blobs[name].Shape; !shapes[name].Known() {
			return fmt.Errorf("ONNX needs the size of the input %s, and the graph only says %s", quote(name), shapes[name])
		}
		blobs[name] = lower.Blob{Value: graph.Input(shapes[name])}
		model.Inputs = append(model.Inputs, onnx.Port{Name: name, Value: blobs[name].Value})
	}
	outputs := n.Outputs()
	layers, err := n.needed(env, shapes, outputs)
	if err != nil {
		return err
	}
	for _, l := range layers {
		if n.Custom[l.typeName] != nil || lower.Direct(l.typeName) {
			return l.blame(fmt.Errorf("ONNX has no counterpart of %s; keep only what leads to it", shown(l.typeName)))
		}
	}
	if model.Graph, err = graphOf(env, layers, blobs); err != nil {
		return err
	}
	for _, name := range outputs {
		model.Outputs = append(model.Outputs, onnx.Port{Name: name, Value: blobs[name].Value})
	}
	return model.Write(env, w)
}
