// Package lower says what each of ncnn's layers means, in the operations of package graph.
//
// One rule for each type serves to find shapes, to run and to export. It is
// given whatever is known of its inputs' shapes, and weights only if they are needed.
//
// A rule that finds a fault panics with a [failure], which [Layer.Add] returns
// as an error, so that a rule reads as the formula that it is.
package lower

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/param/internal/graph"
	"github.com/wicklua/wick/core/work"
)

// Params is a layer's dictionary. An absent id gives the fallback, or nothing.
type Params interface {
	Int(id, fallback int) int
	Float(id int, fallback float32) float32
	Ints(id int) []int
	Floats(id int) []float32
	Text(id int) string
}

// A Layer is one of ncnn's, with as many inputs as its type takes.
type Layer struct {
	Type, Name string
	Params
	Outputs int
	// Weights are in the order of the file, and are not changed. They are nil if only shapes are wanted.
	Weights [][]float32
	// Int8 says that the first weights were stored as integers.
	Int8 bool
}

// A Blob is a value with what ncnn also knows of it.
type Blob struct {
	*graph.Value
	// Quantized says that ncnn holds it as int8, so that the next layer does not scale it.
	Quantized bool
	// width, unless 0, is the size of the last axis of a value whose rank is not known.
	width int
}

// UnsupportedError reports a layer that ncnn may well compute, and wick does not.
type UnsupportedError struct{ What string }

func (e *UnsupportedError) Error() string { return "wick does not compute " + e.What }

// errUnknown ends a rule that needs to know more about its inputs. Nothing is then known of its outputs.
var errUnknown = errors.New("the shape of its input is not known")

type failure struct{ error }

type (
	value = *graph.Value
	shape = graph.Shape
)

const (
	open = graph.Open
	// unset is what ncnn's files put for a size that is to be worked out.
	unset = -233
)

// A rule adds the operations of a layer, and returns its outputs.
type rule func(*builder) []value

// single makes a rule of the formula for one output.
func single(formula func(*builder) value) rule {
	return func(b *builder) []value { return []value{formula(b)} }
}

var rules = sync.OnceValue(func() map[string]rule {
	all := map[string]rule{"Split": split, "Noop": noop, "Slice": slice, "Proposal": proposalShape}
	for _, formulas := range []map[string]func(*builder) value{
		elementwiseRules, layoutRules, imageRules, productRules, statisticsRules, detectionRules,
	} {
		for name, formula := range formulas {
			all[name] = single(formula)
		}
	}
	return all
})

// Types lists the types of layer that have a rule.
func Types() []string { return slices.Sorted(maps.Keys(rules())) }

// Knows reports whether a type of layer has a rule.
func Knows(layerType string) bool { return rules()[layerType] != nil }

// Unknown returns n blobs of which nothing is known.
func Unknown(n int) []Blob {
	blobs := make([]Blob, n)
	for i := range blobs {
		blobs[i].Value = graph.Input(nil)
	}
	return blobs
}

// Add adds the layer's operations to g, and returns its outputs. It may fill
// in what its weights tell about an input whose shape is open.
func (l Layer) Add(env *work.Env, g *graph.Graph, inputs []Blob) ([]Blob, error) {
	b := &builder{Layer: l, env: env, graph: g, inputs: inputs}
	var values []value
	err := attempt(func() {
		if !Knows(l.Type) {
			b.unsupported("the type " + l.Type)
		}
		if values = rules()[l.Type](b); len(values) < l.Outputs {
			b.fail("it lists %d outputs, and makes %d", l.Outputs, len(values))
		}
	})
	if errors.Is(err, errUnknown) {
		return Unknown(l.Outputs), nil
	} else if err != nil {
		return nil, err
	}
	outputs := make([]Blob, l.Outputs)
	for i := range outputs {
		outputs[i] = Blob{values[i], b.quantized, b.width}
		switch l.Type {
		case "Split", "ReLU", "Padding", "Flatten", "Pooling", "Reshape", "Crop":
			outputs[i].Quantized = inputs[0].Quantized
		}
		if _, unary := values[i].Op.(graph.Unary); len(inputs) == 1 && (unary || values[i] == inputs[0].Value) {
			outputs[i].width = inputs[0].width
		}
	}
	return outputs, nil
}

// attempt returns the failure of f as an error.
func attempt(f func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}

// A builder is a layer whose operations are being added.
type builder struct {
	Layer
	env    *work.Env
	graph  *graph.Graph
	inputs []Blob
	// quantized and width are for the outputs.
	quantized bool
	width     int
}

func (b *builder) check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func (b *builder) fail(format string, args ...any) { b.check(fmt.Errorf(format, args...)) }

func (b *builder) unsupported(what string) { b.check(&UnsupportedError{what}) }

// choose returns the choice whose number is under an id.
func choose[T any](b *builder, id, fallback int, name string, choices ...T) T {
	i := b.Int(id, fallback)
	if i < 0 || i >= len(choices) {
		b.unsupported(fmt.Sprintf("a %s whose %s is %d", b.Type, name, i))
	}
	return choices[i]
}

func (b *builder) flag(id int) bool { return b.Int(id, 0) != 0 }

// positive returns an int that must be at least 1.
func (b *builder) positive(id, fallback int, name string) int {
	n := b.Int(id, fallback)
	if n < 1 {
		b.fail("its %s is %d, but must be at least 1", name, n)
	}
	return n
}

// weights returns the i-th tensor, or nil.
func (b *builder) weights(i int) []float32 {
	if i < len(b.Weights) {
		return b.Weights[i]
	}
	return nil
}

func (b *builder) floats(n int) []float32 {
	floats, err := work.Make[float32](b.env, n)
	b.check(err)
	return floats
}

// in returns an input, of which nothing may be known.
func (b *builder) in(i int) value {
	if i >= len(b.inputs) {
		b.fail("it takes at least %d inputs, not %d", i+1, len(b.inputs))
	}
	return b.inputs[i].Value
}

// ranked returns an input whose rank is known.
func (b *builder) ranked(i int) value {
	if b.in(i).Shape == nil {
		b.check(errUnknown)
	}
	return b.in(i)
}

// assume records what a layer needs of a value whose shape was open, there and
// in the values that have the same shape because they led to it.
func assume(x value, s shape) {
	for {
		merged, ok := x.Shape.Merge(s)
		if !ok || slices.Equal(merged, x.Shape) {
			return
		}
		switch x.Shape = merged; x.Op.(type) {
		case graph.Unary, graph.Affine, graph.PReLU:
			x = x.Inputs[0]
		default:
			return
		}
	}
}

// image returns an input as channels x height x width. As in ncnn, a matrix or a vector is one channel.
func (b *builder) image(i int) value {
	x := b.in(i)
	assume(x, graph.OpenShape(3))
	if len(x.Shape) > 3 {
		b.fail("its input is %s, and it takes images", x.Shape)
	}
	return b.widen(x, 3)
}

// axis returns an axis of a rank. It counts from the end if it is negative.
func (b *builder) axis(axis, rank int) int {
	if axis < -rank || axis >= rank {
		b.fail("it has no axis %d among %d", axis, rank)
	}
	return (axis + rank) % rank
}

func (b *builder) add(op graph.Op, inputs ...value) value {
	v, err := b.graph.Add(b.Name, op, inputs...)
	b.check(err)
	return v
}

func (b *builder) constant(data []float32, sizes ...int) value {
	return b.add(graph.Const{Shape: sizes, Data: data})
}

func (b *builder) apply(f graph.Func, x value) value { return b.add(graph.Unary{Func: f}, x) }

// line returns scale·x + shift.
func (b *builder) line(x value, scale, shift float32) value {
	if scale == 1 && shift == 0 {
		return x
	}
	return b.add(graph.Unary{Func: graph.Line, A: scale, B: shift}, x)
}

func (b *builder) binary(op kernel.Op, x, y value) value { return b.add(graph.Binary{Op: op}, x, y) }

func (b *builder) reshape(x value, sizes ...int) value {
	if slices.Equal(x.Shape, sizes) {
		return x
	}
	return b.add(graph.Reshape{Shape: sizes}, x)
}

func ones(n int) shape { return slices.Repeat(shape{1}, n) }

// widen puts axes of size 1 in front of x until it has a rank.
func (b *builder) widen(x value, rank int) value {
	return b.reshape(x, slices.Concat(ones(rank-len(x.Shape)), x.Shape)...)
}

func (b *builder) transpose(x value, order ...int) value {
	if slices.IsSorted(order) {
		return x
	}
	return b.add(graph.Transpose{Order: order}, x)
}

func (b *builder) slice(x value, axis, first, n int) value {
	if first == 0 && n == x.Shape[axis] {
		return x
	}
	return b.add(graph.Slice{Axis: axis, First: first, Len: n}, x)
}

// over returns a size divided by a number, and fails if that leaves a remainder.
func (b *builder) over(size, divisor int, x value) int {
	if size == open {
		return open
	}
	if size%divisor != 0 {
		b.fail("its input is %s, and %d is not a multiple of %d", x.Shape, size, divisor)
	}
	return size / divisor
}

// minus returns the difference of two sizes, of which either may be open.
func minus(a, b int) int {
	if b == open {
		return open
	}
	return graph.Sum(a, -b)
}
