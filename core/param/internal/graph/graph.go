// Package graph is the small set of operations that every ncnn layer is made of.
//
// Package lower adds a layer's operations to a [Graph], which works out their
// shapes as they come. [Graph.Compile] then makes a [Program] of it, and package
// onnx writes it as a file.
//
// A value is one sample: it has no batch dimension, and its axes are in ncnn's
// order, with the channels first. A graph whose shapes are partly open, or
// whose weights are nil, serves to check and to count, but does not run.
package graph

import (
	"fmt"

	"github.com/wicklua/wick/core/work"
)

// An Op is one kind of computation with its settings. None changes its weights.
type Op interface {
	// shape returns that of the result, or says why the inputs do not fit.
	shape(in []Shape) (Shape, error)
	// run fills out, whose elements are garbage. Every shape is known.
	run(env *work.Env, out array, in []array) error
}

// A Value is an input of a graph, or the result of an operation.
type Value struct {
	Shape Shape
	// Op is nil for an input.
	Op     Op
	Inputs []*Value
	// Name is that of the layer which the operation is a part of.
	Name string
}

// A Graph lists operations, each after those that feed it. The zero Graph is empty.
type Graph struct {
	Values []*Value
}

// Input returns a value that comes from outside.
func Input(shape Shape) *Value { return &Value{Shape: shape} }

// Add appends an operation, and returns its result.
func (g *Graph) Add(name string, op Op, inputs ...*Value) (*Value, error) {
	shapes := make([]Shape, len(inputs))
	for i, v := range inputs {
		shapes[i] = v.Shape
	}
	shape, err := op.shape(shapes)
	if err != nil {
		return nil, err
	}
	if !shape.Valid() {
		return nil, fmt.Errorf("its result would be %s", shape)
	}
	v := &Value{Shape: shape, Op: op, Inputs: inputs, Name: name}
	g.Values = append(g.Values, v)
	return v, nil
}

// MultiplyAdds counts those of a convolution or a matrix product, and is 0 for
// any other operation. It is [Open] if the shapes do not settle it.
func (v *Value) MultiplyAdds() int {
	switch op := v.Op.(type) {
	case Conv:
		if op.Transposed {
			return Product(v.Inputs[0].Shape.Len(), op.Out/op.Groups, op.H.Size, op.W.Size)
		}
		return Product(v.Shape.Len(), op.In/op.Groups, op.H.Size, op.W.Size)
	case Linear:
		return Product(v.Shape.Len(), op.In)
	case MatMul:
		return Product(v.Shape.Len(), v.Inputs[0].Shape.Last())
	}
	return 0
}
