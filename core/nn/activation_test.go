package nn

import (
	"math"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
)

func TestActivations(t *testing.T) {
	e := math.E
	// Each has its values at -1 and 2, or at 1 and 4 where it needs positive arguments.
	for f, want := range map[Activation][]float64{
		{Threshold, 0, 0}: {0, 2}, {Threshold, 0.5, 7}: {7, 2}, {LeakyReLU, 0.1, 0}: {-0.1, 2},
		{ELU, 2, 0}: {2/e - 2, 2}, {HardTanh, -0.5, 3}: {-0.5, 2}, {HardShrink, 1.5, 0}: {0, 2},
		{SoftShrink, 0.5, 0}: {-0.5, 1.5}, {SoftPlus, 2, 3}: {math.Log(1+1/(e*e)) / 2, 2},
		{SoftSign, 0, 0}: {-0.5, 2.0 / 3}, {Sigmoid, 0, 0}: {1 / (1 + e), 1 / (1 + 1/(e*e))},
		{LogSigmoid, 0, 0}: {-math.Log(1 + e), -math.Log(1 + 1/(e*e))}, {Tanh, 0, 0}: {math.Tanh(-1), math.Tanh(2)},
		{TanhShrink, 0, 0}: {math.Tanh(1) - 1, 2 - math.Tanh(2)}, {Abs, 0, 0}: {1, 2}, {Exp, 0, 0}: {1 / e, e * e},
		{Square, 0, 0}: {1, 4}, {Log, 0, 0}: {0, math.Log(4)}, {Sqrt, 0, 0}: {1, 2}, {Power, 1.5, 0}: {1, 8},
	} {
		x, y := tensor.From([]float64{-1, 2}), empty()
		if f.Transfer == Log || f.Transfer == Sqrt || f.Transfer == Power {
			x = tensor.From([]float64{1, 4})
		}
		Succeed(t, f.Forward(nil, y, x))
		expectNear(t, "output", values(y), want...)
		expectBackward(t, x, func(y *tensor.Tensor) error { return f.Forward(nil, y, x) },
			func(dx, y, dy *tensor.Tensor) error { return f.Backward(nil, dx, x, y, dy) })
	}
}

func TestLargeArgumentsDoNotOverflow(t *testing.T) {
	x, y := tensor.From([]float64{-1000, 1000}), empty()
	Succeed(t, Activation{Transfer: LogSigmoid}.Forward(nil, y, x))
	expectNear(t, "LogSigmoid", values(y), -1000, 0)
	Succeed(t, SoftMax{Log: true}.Forward(nil, y, x))
	expectNear(t, "LogSoftMax", values(y), -2000, 0)
}

func TestSoftMax(t *testing.T) {
	y := empty()
	Succeed(t, SoftMax{}.Forward(nil, y, tensor.From([]float64{0, 5, math.Log(3), 5}, 2, 1, 2)))
	expectNear(t, "the planes at each point", values(y), 0.25, 0.5, 0.75, 0.5)
	for _, f := range []SoftMax{{}, {Log: true}} {
		for _, size := range [][]int{{5}, {2, 5}, {3, 2, 2}, {2, 3, 2, 2}} {
			x := noise(seeded(), size...)
			expectBackward(t, x, func(y *tensor.Tensor) error { return f.Forward(nil, y, x) },
				func(dx, y, dy *tensor.Tensor) error { return f.Backward(nil, dx, y, dy) })
		}
	}
}

func TestBatchNorm(t *testing.T) {
	stats := BatchStats{RunningMean: zeros(1), RunningVariance: tensor.From([]float64{1}), Mean: empty(), InverseStd: empty()}
	x, y := tensor.From([]float64{1, 5}, 2, 1), empty()
	Succeed(t, BatchNorm{Train: true, Momentum: 0.5}.Forward(nil, y, x, tensor.From([]float64{2}), tensor.From([]float64{10}), stats))
	expectNear(t, "output", values(y), 8, 12)
	expectNear(t, "the running mean", values(stats.RunningMean), 1.5)
	expectNear(t, "the running variance", values(stats.RunningVariance), 4.5)
	Succeed(t, BatchNorm{Epsilon: 4.5}.Forward(nil, y, x, nil, nil, stats))
	expectNear(t, "output in evaluation", values(y), -0.5/3, 3.5/3)

	r := seeded()
	x, w := noise(r, 3, 2, 20), noise(r, 2)
	stats.RunningMean, stats.RunningVariance = noise(r, 2), tensor.From([]float64{1, 2})
	for _, n := range []BatchNorm{{Train: true, Epsilon: 0.1}, {Epsilon: 0.1}} {
		expectBackward(t, x, func(y *tensor.Tensor) error { return n.Forward(nil, y, x, w, nil, stats) },
			func(dx, _, dy *tensor.Tensor) error { return n.Backward(nil, dx, nil, nil, x, dy, w, stats, 1) })
	}
}

func TestCrossMapNorm(t *testing.T) {
	n, y, scale := CrossMapNorm{Size: 3, Alpha: 3, Beta: 1, K: 1}, empty(), empty()
	Succeed(t, n.Forward(nil, y, scale, tensor.From([]float64{1, 2, 3}, 3, 1, 1)))
	expectNear(t, "output", values(y), 1.0/6, 2.0/15, 3.0/14)
	n.Beta = 0.75
	x := noise(seeded(), 2, 4, 2, 2)
	expectBackward(t, x, func(y *tensor.Tensor) error { return n.Forward(nil, y, scale, x) },
		func(dx, y, dy *tensor.Tensor) error { return n.Backward(nil, dx, x, y, scale, dy) })
}
