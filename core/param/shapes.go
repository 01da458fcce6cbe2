package param

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wicklua/wick/core/param/internal/catalog"
	"github.com/wicklua/wick/core/param/internal/graph"
	"github.com/wicklua/wick/core/param/internal/lower"
	"github.com/wicklua/wick/core/work"
)

// Open stands for a size or a count that the graph does not determine.
const Open = -1

// A Shape has the sizes of a blob: w, h x w, c x h x w or c x d x h x w. It is
// nil if the graph does not determine how many there are.
type Shape []int

// String returns text such as "3x224x224" or "16x?x?", and "?" for nil.
func (s Shape) String() string { return s.internal().String() }

func (s Shape) internal() graph.Shape { return exchange(graph.Shape(s), Open, graph.Open) }

func exchange[S ~[]int](sizes S, from, to int) S {
	sizes = slices.Clone(sizes)
	for i, size := range sizes {
		if size == from {
			sizes[i] = to
		}
	}
	return sizes
}

// Measures are what a graph determines without its weights.
type Measures struct {
	// Shapes has that of every blob.
	Shapes map[string]Shape
	// Weights and MultiplyAdds have a count for each layer, in the order of the net.
	// The second is for convolutions and matrix products, and may be [Open].
	Weights, MultiplyAdds []int64
}

// Measure works out shapes and counts. inputs has shapes to use instead of
// those in the Input layers, and may be nil. Nothing is known after a layer
// that does not fit its input, until weights settle the number of channels.
func (n *Net) Measure(env *work.Env, inputs map[string]Shape) (*Measures, error) {
	s, err := n.survey(env, inputs)
	if err != nil {
		return nil, err
	}
	m := &Measures{Shapes: make(map[string]Shape, len(s.blobs))}
	for name, blob := range s.blobs {
		m.Shapes[name] = exchange(Shape(blob.Shape), graph.Open, Open)
	}
	for _, l := range n.Layers {
		m.Weights, m.MultiplyAdds = append(m.Weights, l.weightCount()), append(m.MultiplyAdds, int64(max(s.work[l], Open)))
	}
	return m, nil
}

// A survey is a pass over some layers, in order, for shapes alone.
type survey struct {
	blobs map[string]lower.Blob
	// work has the multiply-adds of each layer.
	work map[*Layer]int
	// misfits has the layers that do not fit their inputs, and unsupported those that wick has no rule for.
	misfits, unsupported map[*Layer]error
}

// survey covers the whole net. Until December 2017 an Input gave its sizes as
// c, h, w. ncnn never reads them, so such files still work, and are taken as they were meant.
func (n *Net) survey(env *work.Env, given map[string]Shape) (*survey, error) {
	w, declared, reversed := newWiring(n.Layers), map[string]graph.Shape{}, map[string]graph.Shape{}
	doubtful := false
	for _, l := range n.Layers {
		if l.typeName != inputType {
			continue
		}
		shape := lower.InputShape(l.settings())
		old := slices.Clone(shape)
		if len(shape) == 3 && shape[2] <= 4 && shape[0] > 4 {
			slices.Reverse(old)
			doubtful = true
		}
		for _, blob := range l.Outputs {
			declared[blob], reversed[blob] = shape, old
		}
	}
	for blob, shape := range given {
		if w.writer(blob) == nil && w.readers[blob] == nil {
			return nil, noBlob(blob)
		}
		if len(shape) == 0 || len(shape) > maxRank || !shape.internal().Valid() {
			return nil, fmt.Errorf("blob %s cannot be %s", quote(blob), shape)
		}
		declared[blob], reversed[blob] = shape.internal(), shape.internal()
	}
	order, _ := w.sorted()
	s, err := surveyLayers(env, order, declared, n.Custom)
	if err == nil && doubtful && len(s.misfits) > 0 {
		if other, err := surveyLayers(env, order, reversed, n.Custom); err != nil || len(other.misfits) < len(s.misfits) {
			return other, err
		}
	}
	return s, err
}

// maxRank is the most sizes that a blob has.
const maxRank = 4

func surveyLayers(env *work.Env, layers []*Layer, given map[string]graph.Shape, custom map[string]CustomLayer) (*survey, error) {
	s := &survey{make(map[string]lower.Blob, len(layers)), map[*Layer]int{}, map[*Layer]error{}, map[*Layer]error{}}
	for blob, shape := range given {
		s.blobs[blob] = lower.Blob{Value: graph.Input(shape)}
	}
	for _, l := range layers {
		if err := env.Err(); err != nil {
			return nil, err
		}
		inputs := make([]lower.Blob, len(l.Inputs))
		for i, blob := range l.Inputs {
			if s.blobs[blob].Value == nil {
				s.blobs[blob] = lower.Unknown(1)[0]
			}
			inputs[i] = s.blobs[blob]
		}
		var outputs []lower.Blob
		if l.typeName != inputType && custom[l.typeName] == nil && l.checkArity() == nil {
			outputs = s.follow(env, l, inputs)
		}
		if outputs == nil {
			outputs = lower.Unknown(len(l.Outputs))
		}
		for i, blob := range l.Outputs {
			if s.blobs[blob].Value == nil {
				s.blobs[blob] = outputs[i]
			}
		}
	}
	return s, nil
}

// follow returns the outputs of a layer, or nil if nothing is known of them.
func (s *survey) follow(env *work.Env, l *Layer, inputs []lower.Blob) []lower.Blob {
	var g graph.Graph
	outputs, err := l.lowered().Add(env, &g, inputs)
	if _, unsupported := errors.AsType[*lower.UnsupportedError](err); unsupported {
		if s.unsupported[l] = err; l.class.Flow == catalog.SameShape {
			outputs = inputs
		}
	} else if err != nil {
		s.misfits[l] = err
	}
	for _, v := range g.Values {
		s.work[l] = graph.Sum(s.work[l], v.MultiplyAdds())
	}
	if len(g.Values) == 0 && (l.class.Convolves() || slices.Contains(multiplyingTypes, l.typeName)) {
		s.work[l] = graph.Open
	}
	return outputs
}

var multiplyingTypes = []string{"InnerProduct", "Gemm", "MatMul", "Einsum", "MultiHeadAttention", "RNN", "LSTM", "GRU", "SDPA"}

// lowered returns the layer as package lower takes it, without weights.
func (l *Layer) lowered() lower.Layer {
	return lower.Layer{Type: l.typeName, Name: l.Name, Params: l.settings(), Outputs: len(l.Outputs)}
}

// settings reads a dictionary as ncnn does, which takes the bits of a number for the type that it wants.
type settings struct{ *Dict }

func (l *Layer) settings() settings { return settings{l.params} }

func (s settings) Int(id, fallback int) int { return int(s.integer(id, int64(fallback))) }

func (s settings) Float(id int, fallback float32) float32 {
	if s.Get(id) == unsetInt {
		return float32(unsetInt.Number())
	}
	return math.Float32frombits(uint32(s.integer(id, int64(math.Float32bits(fallback)))))
}

func (s settings) Ints(id int) []int {
	return elementsOf(s.Get(id), func(word uint32) int { return int(int32(word)) })
}

func (s settings) Floats(id int) []float32 { return elementsOf(s.Get(id), math.Float32frombits) }

func (s settings) Text(id int) string {
	if v := s.Get(id); v.kind == KindString {
		return v.data
	}
	return ""
}

func elementsOf[E any](v Value, convert func(uint32) E) []E {
	elements := make([]E, v.Len())
	for i := range elements {
		elements[i] = convert(v.At(i).word)
	}
	return elements
}
