package nn

import (
	"math"
	"slices"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
)

func TestPooling(t *testing.T) {
	row := Window{Size: 1, Stride: 1, Dilation: 1}
	x := tensor.From([]float64{1, 5, 2, 4, 3}, 1, 1, 5)
	for p, want := range map[Pooling]struct {
		max, mean []float64
		places    []int64
	}{
		{H: row, W: Window{2, 2, 0, 1}}:                    {[]float64{5, 4}, []float64{3, 3}, []int64{2, 4}},
		{H: row, W: Window{2, 2, 0, 1}, Ceil: true}:        {[]float64{5, 4, 3}, []float64{3, 3, 3}, []int64{2, 4, 5}},
		{H: row, W: Window{2, 2, 1, 1}}:                    {[]float64{1, 5, 4}, []float64{0.5, 3.5, 3.5}, []int64{1, 2, 4}},
		{H: row, W: Window{2, 2, 1, 1}, SkipPadding: true}: {[]float64{1, 5, 4}, []float64{1, 3.5, 3.5}, []int64{1, 2, 4}},
		{H: row, W: Window{2, 1, 0, 3}}:                    {[]float64{4, 5}, []float64{2.5, 4}, []int64{4, 2}},
		{OutH: 1, OutW: 2}:                                 {[]float64{5, 4}, []float64{8.0 / 3, 3}, []int64{2, 4}},
	} {
		y, indices := empty(), tensor.Empty(tensor.Long)
		Succeed(t, p.Max(nil, y, indices, x))
		expectNear(t, "the maxima", values(y), want.max...)
		if got := tensor.Data[int64](indices); !slices.Equal(got, want.places) {
			t.Errorf("%+v: the places are %v, want %v", p, got, want.places)
		}
		Succeed(t, Repool(nil, y, x, indices))
		expectNear(t, "the elements at those places", values(y), want.max...)
		Succeed(t, p.Mean(nil, y, x))
		expectNear(t, "the means", values(y), want.mean...)

		p.H = p.W
		images := noise(seeded(), 2, 2, 6, 5)
		expectBackward(t, images, func(y *tensor.Tensor) error { return p.Max(nil, y, indices, images) },
			func(dx, _, dy *tensor.Tensor) error { return Unpool(nil, dx, dy, indices, 6, 5, true) })
		expectBackward(t, images, func(y *tensor.Tensor) error { return p.Mean(nil, y, images) },
			func(dx, _, dy *tensor.Tensor) error { return p.MeanBackward(nil, dx, images, dy) })
	}
}

func TestResampling(t *testing.T) {
	for r, want := range map[Resampling][]float64{
		{Sampling: Nearest, H: 1, W: 6}:             {1, 1, 2, 2, 4, 4},
		{Sampling: Bilinear, H: 1, W: 5}:            {1, 1.5, 2, 3, 4},
		{Sampling: Reflect, H: 1, W: 6, Left: 2}:    {4, 2, 1, 2, 4, 2},
		{Sampling: Replicate, H: 1, W: 4, Left: -1}: {2, 4, 4, 4},
	} {
		y := empty()
		Succeed(t, r.Forward(nil, y, tensor.From([]float64{1, 2, 4}, 1, 1, 3)))
		expectNear(t, "output", values(y), want...)

		r.H, r.Top = r.W, r.Left
		x := noise(seeded(), 2, 3, 3)
		expectBackward(t, x, func(y *tensor.Tensor) error { return r.Forward(nil, y, x) },
			func(dx, _, dy *tensor.Tensor) error { return r.Backward(nil, dx, x, dy) })
	}
}

func TestWindowPastTheEdgeIsFinite(t *testing.T) {
	pooling, y := Pooling{H: Window{Size: 1, Stride: 1, Dilation: 1}, W: Window{Size: 1, Stride: 3, Dilation: 1}, Ceil: true}, empty()
	for _, rows := range []int{1, 2} {
		Succeed(t, pooling.Max(nil, y, nil, zeros(1, rows, 3)))
		expectNear(t, "output", values(y)[:2], 0, -math.MaxFloat64)
	}
}
