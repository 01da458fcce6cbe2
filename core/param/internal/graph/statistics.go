package graph

import (
	"math"
	"slices"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/nn"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Reduce folds the axes from From up to To into a size of 1, with kernel.OpAdd, OpMul, OpMax or OpMin.
type Reduce struct {
	Op       kernel.Op
	From, To int
	// Mean divides a sum by the number of its terms.
	Mean bool
}

func (r Reduce) shape(in []Shape) (Shape, error) {
	return slices.Concat(in[0][:r.From], slices.Repeat(Shape{1}, r.To-r.From), in[0][r.To:]), nil
}

func (r Reduce) run(env *work.Env, out array, in []array) error {
	outer, n, inner := in[0].shape.around(r.From, r.To)
	return each(env, outer, n*inner, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			dst, x := row(out.data, i, inner), row(in[0].data, i, n*inner)
			switch {
			case inner == 1 && r.Op == kernel.OpAdd:
				dst[0] = float32(kernel.Total(x))
			case inner == 1 && r.Op == kernel.OpMax:
				dst[0] = x[kernel.IndexOfMax(x)]
			default:
				copy(dst, x)
				for j := 1; j < n; j++ {
					apply(r.Op, dst, dst, row(x, j, inner))
				}
			}
		}
		if dst := out.data[lo*inner : hi*inner]; r.Mean {
			applyScalar(kernel.OpDivScalar, dst, dst, float32(n))
		}
	})
}

// Softmax turns the scores along an axis into probabilities.
type Softmax struct{ Axis int }

func (Softmax) shape(in []Shape) (Shape, error) { return in[0], nil }

func (s Softmax) run(env *work.Env, out array, in []array) error {
	outer, n, inner := out.shape.around(s.Axis, s.Axis+1)
	return nn.SoftMax{}.Forward(env, tensor.From(out.data, outer, n, 1, inner), tensor.From(in[0].data, outer, n, 1, inner))
}

// standardize sets dst to x less its mean, and returns the inverse of its deviation.
func standardize(dst, x []float32, epsilon float32) float32 {
	n := float64(len(x))
	applyScalar(kernel.OpSubScalar, dst, x, float32(kernel.Total(x)/n))
	squares := 0.0
	for part := range slices.Chunk(dst, len(chunk{})) {
		squares += float64(kernel.Dot(part, part))
	}
	return float32(1 / math.Sqrt(squares/n+float64(epsilon)))
}

// GroupNorm gives each group of channels a mean of 0 and a variance of 1, and then applies the Affine.
type GroupNorm struct {
	Affine
	Groups  int
	Epsilon float32
}

func (g GroupNorm) run(env *work.Env, out array, in []array) error {
	channels, area := g.Channels/g.Groups, len(out.data)/g.Channels
	return each(env, g.Groups, 4*channels*area, func(lo, hi int) {
		for group := lo; group < hi; group++ {
			factor := standardize(row(out.data, group, channels*area), row(in[0].data, group, channels*area), g.Epsilon)
			for c := group * channels; c < (group+1)*channels; c++ {
				dst := row(out.data, c, area)
				line(dst, dst, factor*at(g.Scale, c, 1), at(g.Shift, c, 0))
			}
		}
	})
}

// LayerNorm gives each run of the axes from Axis on a mean of 0 and a variance
// of 1. Then it scales and shifts each element of the run, unless those are nil.
type LayerNorm struct {
	Axis         int
	Epsilon      float32
	Scale, Shift []float32
}

func (LayerNorm) shape(in []Shape) (Shape, error) { return in[0], nil }

func (l LayerNorm) run(env *work.Env, out array, in []array) error {
	outer, n, _ := out.shape.around(l.Axis, len(out.shape))
	return each(env, outer, 4*n, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			dst := row(out.data, i, n)
			kernel.Scale(dst, standardize(dst, row(in[0].data, i, n), l.Epsilon), dst)
			if l.Scale != nil {
				apply(kernel.OpMul, dst, dst, l.Scale)
				apply(kernel.OpAdd, dst, dst, l.Shift)
			}
		}
	})
}

// LRN is local response normalization of an image, across an odd number of channels.
type LRN struct{ nn.CrossMapNorm }

func (LRN) shape(in []Shape) (Shape, error) { return in[0], nil }

func (l LRN) run(env *work.Env, out array, in []array) error {
	return l.Forward(env, out.tensor(), tensor.Empty(tensor.Float), in[0].tensor())
}
