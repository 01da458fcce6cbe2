// Package onnx writes a graph of operations as an ONNX model.
//
// Every value gains a first axis for the batch. One that depends on no input
// has a size of 1 there, and is repeated where ONNX does not do that by itself.
package onnx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/wicklua/wick/core/param/internal/graph"
	"github.com/wicklua/wick/core/work"
)

// A Port is an input or an output.
type Port struct {
	Name  string
	Value *graph.Value
}

// A Model is a graph in which every shape is known.
type Model struct {
	Graph           *graph.Graph
	Inputs, Outputs []Port
}

// Write simplifies the graph, and writes it.
func (m Model) Write(env *work.Env, out io.Writer) error {
	if len(m.Inputs) == 0 {
		return errors.New("the net has no inputs")
	}
	w := &writer{env: env, names: map[*graph.Value]string{}, batched: map[*graph.Value]bool{}, taken: map[string]int{}}
	for _, in := range m.Inputs {
		w.names[in.Value], w.batched[in.Value] = w.fresh(in.Name), true
		w.field(graphInput, valueInfo(w.names[in.Value], in.Value.Shape))
	}
	w.firstInput = w.names[m.Inputs[0].Value]
	var values []*graph.Value
	var names []string
	for _, output := range m.Outputs {
		values, names = append(values, output.Value), append(names, w.fresh(output.Name))
	}
	if err := m.Graph.Simplify(env, values); err != nil {
		return err
	}
	for _, v := range m.Graph.Values {
		w.stem, w.batched[v] = v.Name, slices.ContainsFunc(v.Inputs, func(in *graph.Value) bool { return w.batched[in] })
		if w.names[v] = w.operation(v); w.err != nil {
			return fmt.Errorf("layer %q: %w", v.Name, w.err)
		}
	}
	for i, v := range values {
		w.field(graphNode, nodeProto("Identity", names[i], []string{w.wholeBatch(v)}, nil))
		w.field(graphOutput, valueInfo(names[i], v.Shape))
	}
	w.field(graphName, message("model"))
	return w.flush(out)
}

// A writer gathers the fields of a GraphProto.
type writer struct {
	env     *work.Env
	pieces  []piece
	names   map[*graph.Value]string
	batched map[*graph.Value]bool
	// taken counts the uses of each name, and stem is what new names are made of.
	taken map[string]int
	stem  string
	// firstInput tells the size of the batch. batchSize, once it is needed, is a list of that one number.
	firstInput, batchSize string
	err                   error
}

func (w *writer) flush(out io.Writer) error {
	size := 0
	for _, p := range w.pieces {
		size += len(p.head) + 4*len(p.floats)
	}
	head := modelHead(size)
	if len(head)+size > math.MaxInt32 {
		return errors.New("the model is past the 2 GiB that an ONNX file holds")
	}
	for _, p := range slices.Insert(w.pieces, 0, piece{head: head}) {
		if err := p.write(w.env, out); err != nil {
			return err
		}
	}
	return nil
}

// fresh returns a name like the one wished for that nothing has yet.
func (w *writer) fresh(wish string) string {
	wish = strings.ToValidUTF8(wish, "_")
	name := wish
	for w.taken[name] > 0 {
		name = wish + "_" + strconv.Itoa(w.taken[wish])
		w.taken[wish]++
	}
	w.taken[name]++
	return name
}

func (w *writer) field(number protowire.Number, m message) {
	w.pieces = append(w.pieces, piece{head: message(nil).child(number, m)})
}

// node adds an operator, and returns the name of its result.
func (w *writer) node(opType string, inputs []string, attributes ...attribute) string {
	name := w.fresh(w.stem + "/" + opType)
	w.field(graphNode, nodeProto(opType, name, inputs, attributes))
	return name
}

// call is node for an operator without attributes.
func (w *writer) call(opType string, inputs ...string) string { return w.node(opType, inputs) }

// floats adds a constant, and returns its name. With no sizes it is a scalar.
func (w *writer) floats(role string, data []float32, sizes ...int) string {
	name := w.fresh(w.stem + "." + role)
	head := tensorHead(name, typeFloat, 4*len(data), sizes)
	w.pieces = append(w.pieces, piece{append(message(nil).header(graphInitializer, len(head)+4*len(data)), head...), data})
	return name
}

func (w *writer) scalar(f float32) string { return w.floats("constant", []float32{f}) }

// ints adds a constant list, and returns its name.
func (w *writer) ints(list ...int) string {
	name := w.fresh(w.stem + ".ints")
	m := tensorHead(name, typeInt64, 8*len(list), []int{len(list)})
	for _, n := range list {
		m = binary.LittleEndian.AppendUint64(m, uint64(n))
	}
	w.field(graphInitializer, m)
	return name
}

// batchOf returns a list of the size of the batch and those of one sample.
func (w *writer) batchOf(sample graph.Shape) string {
	if w.batchSize == "" {
		w.batchSize = w.node("Shape", []string{w.firstInput}, intAttr("end", 1))
	}
	return w.node("Concat", []string{w.batchSize, w.ints(sample...)}, intAttr("axis", 0))
}

// wholeBatch returns a value once for each sample, even if it is the same for all.
func (w *writer) wholeBatch(v *graph.Value) string {
	if w.batched[v] {
		return w.names[v]
	}
	return w.call("Expand", w.names[v], w.batchOf(v.Shape))
}
