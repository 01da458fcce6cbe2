package nn

import (
	"math"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
)

func expectLoss(t *testing.T, x *tensor.Tensor, want float64, forward func() (float64, error), backward func(dx *tensor.Tensor) error) {
	t.Helper()
	loss := func() float64 {
		value, err := forward()
		Succeed(t, err)
		return value
	}
	expectNear(t, "the loss", []float64{loss()}, want)
	dx := empty()
	Succeed(t, backward(dx))
	expectGradient(t, "gradInput", dx, x, loss)
}

func TestLosses(t *testing.T) {
	x, signs, bits := tensor.From([]float64{0.25, 0.5}), tensor.From([]float64{1, -1}), tensor.From([]float64{1, 0})
	for penalty, c := range map[Penalty]struct {
		target *tensor.Tensor
		terms  [2]float64
	}{
		Squared:    {signs, [2]float64{0.5625, 2.25}},
		Absolute:   {signs, [2]float64{0.75, 1.5}},
		SmoothL1:   {signs, [2]float64{0.28125, 1}},
		BinaryCE:   {bits, [2]float64{math.Log(4), math.Log(2)}},
		LogitCE:    {bits, [2]float64{math.Log(1 + math.Exp(-0.25)), math.Log(1 + math.Exp(0.5))}},
		Divergence: {bits, [2]float64{-0.25, 0}},
		Hinge:      {signs, [2]float64{1.75, 2.5}},
		SoftHinge:  {signs, [2]float64{math.Log(1 + math.Exp(-0.25)), math.Log(1 + math.Exp(0.5))}},
		Embedded:   {signs, [2]float64{0.25, 1.5}},
	} {
		l, weights := Loss{Penalty: penalty, Margin: 2, Average: true}, tensor.From([]float64{1, 3})
		expectLoss(t, x, (c.terms[0]+3*c.terms[1])/2,
			func() (float64, error) { return l.Forward(nil, x, c.target, weights) },
			func(dx *tensor.Tensor) error { return l.Backward(nil, dx, x, c.target, weights) })
	}
}

func TestClassNLL(t *testing.T) {
	x, target := tensor.From([]float64{-1, -2, -3, -4, -5, -6}, 3, 2), tensor.From([]int64{2, -1, 1})
	l, weights := ClassNLL{Average: true, Ignore: -1}, tensor.From([]float64{1, 3})
	expectLoss(t, x, (3*2+5)/4.0, func() (float64, error) {
		loss, weight, err := l.Forward(nil, x, target, weights)
		expectNear(t, "the total weight", []float64{weight}, 4)
		return loss, err
	}, func(dx *tensor.Tensor) error { return l.Backward(nil, dx, x, target, weights) })
}

func TestMultiMargin(t *testing.T) {
	x := tensor.From([]float64{0.5, 1, -2, 0.75})
	for l, c := range map[MultiMargin]struct {
		target []int64
		want   float64
	}{
		{Margin: 1}:                   {[]int64{2}, (0.5 + 0.75) / 4},
		{Margin: 1, Squared: true}:    {[]int64{2}, (0.25 + 0.5625) / 4},
		{Margin: 1, MultiLabel: true}: {[]int64{2, 4, 0, 1}, (0.5 + 0.75) / 4},
	} {
		target := tensor.From(c.target)
		expectLoss(t, x, c.want, func() (float64, error) { return l.Forward(nil, x, target, nil) },
			func(dx *tensor.Tensor) error { return l.Backward(nil, dx, x, target, nil) })
	}
}
