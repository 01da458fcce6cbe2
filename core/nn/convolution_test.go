package nn

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
)

// eachTerm is the definition of a convolution. It calls term with the places in
// the input, the weight and the output of every product.
func eachTerm(c Convolution, in, out []int, term func(x, w, y int)) {
	image, responses := in, out
	if c.Transposed {
		image, responses = out, in
	}
	planes, filters := image[1]/c.Groups, responses[1]/c.Groups
	for r := range responses[0] * responses[1] * responses[2] * responses[3] {
		col, row := r%responses[3], r/responses[3]%responses[2]
		filter, sample := r/(responses[3]*responses[2])%responses[1], r/(responses[3]*responses[2]*responses[1])
		taps := planes * c.H.Size * c.W.Size
		for tap := range taps {
			plane := filter/filters*planes + tap/(c.H.Size*c.W.Size)
			y := row*c.H.Stride + tap/c.W.Size%c.H.Size*c.H.Dilation - c.H.Pad
			x := col*c.W.Stride + tap%c.W.Size*c.W.Dilation - c.W.Pad
			if y < 0 || y >= image[2] || x < 0 || x >= image[3] {
				continue
			}
			if at := ((sample*image[1]+plane)*image[2]+y)*image[3] + x; c.Transposed {
				term(r, filter*taps+tap, at)
			} else {
				term(at, filter*taps+tap, r)
			}
		}
	}
}

func expectDefinition(t *testing.T, r *rand.Rand, c Convolution, size ...int) {
	t.Helper()
	x, w, b := noise(r, size...), noise(r, c.In*c.Out/c.Groups, c.H.Size, c.W.Size), noise(r, c.Out)
	y, dx, dw, db := empty(), empty(), zeros(w.Len()), zeros(c.Out)
	Succeed(t, c.Forward(nil, y, x, w, b))
	dy := noise(r, y.Sizes()...)
	Succeed(t, c.Backward(nil, dx, x, dy, w))
	Succeed(t, c.Accumulate(nil, dw, db, x, dy, 0.5))

	wantY, wantDX, wantDW, wantDB := make([]float64, y.Len()), make([]float64, x.Len()), make([]float64, w.Len()), make([]float64, c.Out)
	xs, ws, dys := values(x), values(w), values(dy)
	for i := range wantY {
		plane := i / (y.Size(2) * y.Size(3)) % c.Out
		wantY[i] = values(b)[plane]
		wantDB[plane] += dys[i] / 2
	}
	eachTerm(c, size, y.Sizes(), func(i, j, k int) {
		wantY[k] += xs[i] * ws[j]
		wantDX[i] += dys[k] * ws[j]
		wantDW[j] += dys[k] * xs[i] / 2
	})
	name := fmt.Sprintf("%+v on %v", c, size)
	expectNear(t, name+": output", values(y), wantY...)
	expectNear(t, name+": gradInput", values(dx), wantDX...)
	expectNear(t, name+": gradWeight", values(dw), wantDW...)
	expectNear(t, name+": gradBias", values(db), wantDB...)
}

func TestConvolutionMatchesItsDefinition(t *testing.T) {
	r := seeded()
	window := func() Window {
		return Window{Size: 1 + r.IntN(3), Stride: 1 + r.IntN(3), Pad: r.IntN(3), Dilation: 1 + r.IntN(2)}
	}
	for range 200 {
		c := Convolution{H: window(), W: window(), Groups: 1 + r.IntN(2), Transposed: r.IntN(2) == 0}
		c.In, c.Out = c.Groups*(1+r.IntN(3)), c.Groups*(1+r.IntN(3))
		c.TailH, c.TailW = r.IntN(2), -r.IntN(c.W.Pad+1)
		if c.Transposed {
			c.TailH = 0
			c.ExtraH, c.ExtraW = r.IntN(c.H.Stride), r.IntN(c.W.Stride)
		}
		expectDefinition(t, r, c, 1+r.IntN(3), c.In, 5+r.IntN(4), 5+r.IntN(4))
	}
}

func TestPreparedConvolution(t *testing.T) {
	r, window := seeded(), Window{Size: 3, Stride: 1, Pad: 1, Dilation: 1}
	for i, then := range []*Activation{
		nil, {Transfer: Threshold}, {Transfer: Threshold, A: 1}, {Transfer: LeakyReLU, A: 0.1}, {Transfer: HardTanh, B: 6}, {Transfer: Sigmoid},
	} {
		c := Convolution{In: 32, Out: 32, H: window, W: window, TailW: -1, Transposed: i%2 == 1}
		x, w, b, want, got := noise(r, 32, 12, 12), noise(r, 32, 32, 3, 3), noise(r, 32), empty(), empty()
		Succeed(t, c.Forward(nil, want, x, w, b))
		if then != nil {
			Succeed(t, then.Forward(nil, want, want))
		}
		p := Must(c.Prepare(nil, w, b, then))
		clear(values(w))
		Succeed(t, p.Forward(nil, got, x))
		if !slices.Equal(values(got), values(want)) {
			t.Errorf("%+v: the outputs differ", then)
		}

		// An unprepared one follows its weight.
		Succeed(t, c.Forward(nil, got, x, w, nil))
		expectNear(t, "the output of no weight", values(got), make([]float64, got.Len())...)
	}
}

func TestTemporalConvolution(t *testing.T) {
	c, y := TemporalConvolution{In: 1, Out: 1, Size: 2, Stride: 2}, empty()
	Succeed(t, c.Forward(nil, y, tensor.From([]float64{1, 2, 3, 4, 5}, 5, 1), tensor.From([]float64{10, 1}), tensor.From([]float64{0.5})))
	expectNear(t, "output", values(y), 12.5, 34.5)

	c = TemporalConvolution{In: 3, Out: 2, Size: 3, Stride: 2}
	r := seeded()
	x, w, b, dw, db := noise(r, 2, 8, 3), noise(r, 2, 9), noise(r, 2), zeros(2, 9), zeros(2)
	forward := func(y *tensor.Tensor) error { return c.Forward(nil, y, x, w, b) }
	expectBackward(t, x, forward, func(dx, _, dy *tensor.Tensor) error { return c.Backward(nil, dx, x, dy, w) })
	expectBackward(t, w, forward, func(out, _, dy *tensor.Tensor) error {
		Succeed(t, out.Set(dw))
		return c.Accumulate(nil, dw, db, x, dy, 1)
	})
}

func TestLinear(t *testing.T) {
	x, w, b := tensor.From([]float64{1, 2, 3, 4}, 2, 2), tensor.From([]float64{1, 0, 1, 1, 0, -1}, 3, 2), tensor.From([]float64{0, 10, 20})
	y, dx, dw, db := empty(), empty(), zeros(3, 2), zeros(3)
	Succeed(t, LinearForward(nil, y, x, w, b))
	expectNear(t, "output", values(y), 1, 13, 18, 3, 17, 16)
	dy := tensor.From([]float64{1, 0, 0, 0, 1, 2}, 2, 3)
	Succeed(t, LinearBackward(nil, dx, x, dy, w))
	expectNear(t, "gradInput", values(dx), 1, 0, 1, -1)
	Succeed(t, LinearAccumulate(nil, dw, db, x, dy, 2))
	expectNear(t, "gradWeight", values(dw), 2, 4, 6, 8, 12, 16)
	expectNear(t, "gradBias", values(db), 2, 2, 4)
}

func TestEmbedding(t *testing.T) {
	w, rows, y := tensor.From([]float64{3, 4, 0, 1, 6, 8}, 3, 2), tensor.From([]int64{1, 2, 1}), empty()
	Succeed(t, Embedding{MaxNorm: 2.5, NormType: 2}.Forward(nil, y, rows, w))
	expectNear(t, "output", values(y), 1.5, 2, 0, 1, 1.5, 2)
	expectNear(t, "weight", values(w), 1.5, 2, 0, 1, 6, 8)
	dw := zeros(3, 2)
	Succeed(t, Embedding{Padding: 2, ScaleByFrequency: true}.Accumulate(nil, dw, rows, tensor.From([]float64{1, 2, 3, 4, 5, 6}), 1))
	expectNear(t, "gradWeight", values(dw), 3, 4, 0, 0, 0, 0)
}
