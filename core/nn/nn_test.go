package nn

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/wicklua/wick/core/internal/testkit"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

func empty() *tensor.Tensor { return tensor.Empty(tensor.Double) }

func values(t *tensor.Tensor) []float64 { return tensor.Data[float64](t) }

func zeros(size ...int) *tensor.Tensor {
	n := 1
	for _, length := range size {
		n *= length
	}
	return tensor.From(make([]float64, n), size...)
}

// noise returns a tensor of values from -1 to 1.
func noise(r *rand.Rand, size ...int) *tensor.Tensor {
	t := zeros(size...)
	for i := range values(t) {
		values(t)[i] = 2*r.Float64() - 1
	}
	return t
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func dot(a, b *tensor.Tensor) (sum float64) {
	for i, v := range values(a) {
		sum += v * values(b)[i]
	}
	return sum
}

func expectNear(t *testing.T, name string, got []float64, want ...float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", name, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= 1e-6*max(1, math.Abs(want[i]))) {
			t.Fatalf("%s: element %d is %v, want %v", name, i, got[i], want[i])
		}
	}
}

// expectGradient compares a gradient with the central differences of loss, as each element of x moves.
func expectGradient(t *testing.T, name string, gradient, x *tensor.Tensor, loss func() float64) {
	t.Helper()
	const step = 1e-6
	want := make([]float64, x.Len())
	for i, v := range values(x) {
		values(x)[i] = v + step
		ahead := loss()
		values(x)[i] = v - step
		want[i] = (ahead - loss()) / (2 * step)
		values(x)[i] = v
	}
	expectNear(t, name, values(gradient), want...)
}

// expectBackward checks backward against forward, whose input is x.
func expectBackward(t *testing.T, x *tensor.Tensor, forward func(y *tensor.Tensor) error, backward func(dx, y, dy *tensor.Tensor) error) {
	t.Helper()
	y, dx := empty(), empty()
	Succeed(t, forward(y))
	dy := noise(seeded(), y.Sizes()...)
	Succeed(t, backward(dx, y, dy))
	expectGradient(t, "gradInput", dx, x, func() float64 {
		Succeed(t, forward(y))
		return dot(y, dy)
	})
}

func TestBadOperandsAreErrors(t *testing.T) {
	point := Window{Size: 1, Stride: 1, Dilation: 1}
	wide := Window{Size: 5, Stride: 1, Dilation: 1}
	image, long := zeros(2, 3, 3), func(v ...int64) *tensor.Tensor { return tensor.From(v) }
	shrunk := zeros(2, 3)
	Succeed(t, shrunk.Storage().Resize(nil, 2))
	_, _, badClass := ClassNLL{}.Forward(nil, zeros(3), long(4), nil)
	_, badProbability := Loss{Penalty: BinaryCE}.Forward(nil, tensor.From([]float64{2}), zeros(1), nil)
	_, badTarget := Loss{}.Forward(nil, zeros(3), zeros(2), nil)
	for want, err := range map[string]error{
		"input is 4, but 3 features":        LinearForward(nil, empty(), zeros(4), zeros(2, 3), nil),
		"bias is 3, but 2 elements":         LinearForward(nil, empty(), zeros(3), zeros(2, 3), zeros(3)),
		"weight is missing":                 LinearForward(nil, empty(), zeros(3), nil, nil),
		"input is a torch.FloatTensor":      LinearForward(nil, empty(), tensor.From([]float32{1}), zeros(1, 1), nil),
		"layers take Float or Double":       Activation{}.Forward(nil, empty(), long(1)),
		"input is empty":                    SoftMax{}.Forward(nil, empty(), empty()),
		"storage":                           Activation{}.Forward(nil, empty(), shrunk),
		"but 3 planes":                      Convolution{In: 3, Out: 1, H: point, W: point}.Forward(nil, empty(), image, zeros(3), nil),
		"too small for a kernel":            Convolution{In: 2, Out: 1, H: wide, W: point}.Forward(nil, empty(), image, zeros(10), nil),
		"stride is 0":                       Pooling{H: Window{Size: 1, Dilation: 1}, W: point}.Mean(nil, empty(), image),
		"a 3D or 4D tensor":                 CrossMapNorm{Size: 1}.Forward(nil, empty(), empty(), zeros(3)),
		"cannot reflect 3":                  Resampling{Sampling: Reflect, H: 6, W: 3}.Forward(nil, empty(), image),
		"do not fit":                        Unpool(nil, empty(), zeros(1, 1, 1), long(5), 2, 2, true),
		"element 2 of the input is 0":       Embedding{}.Forward(nil, empty(), long(1, 0), zeros(2, 2)),
		"shorter than the kernel's 3":       TemporalConvolution{In: 1, Out: 1, Size: 3, Stride: 1}.Forward(nil, empty(), zeros(2, 1), zeros(3), nil),
		"target 1 is 4":                     badClass,
		"a probability between 0 and 1":     badProbability,
		"target is 2, but 3 elements":       badTarget,
		"a batch with 4 features":           BatchNorm{}.Forward(nil, empty(), image, nil, nil, BatchStats{RunningMean: zeros(4)}),
		"gradOutput is 2, but 2x3x3 is exp": Pooling{H: point, W: point}.MeanBackward(nil, empty(), image, zeros(2)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestPassesKeepToTheAllowance(t *testing.T) {
	refused := errors.New("refused")
	window := Window{Size: 3, Stride: 1, Dilation: 1}
	image := zeros(4, 200, 200)
	for name, pass := range map[string]func(*work.Env) error{
		"activation": func(env *work.Env) error { return Activation{Transfer: Tanh}.Forward(env, empty(), image) },
		"pooling":    func(env *work.Env) error { return Pooling{H: window, W: window}.Mean(env, empty(), image) },
		"resampling": func(env *work.Env) error { return Resampling{H: 400, W: 400}.Forward(env, empty(), image) },
		"convolution": func(env *work.Env) error {
			return Convolution{In: 4, Out: 4, H: window, W: window}.Forward(env, empty(), image, zeros(4, 4, 3, 3), nil)
		},
	} {
		for _, env := range []*work.Env{{Stop: func() error { return refused }}, {Reserve: func(int64) error { return refused }}} {
			if err := pass(env); !errors.Is(err, refused) {
				t.Errorf("%s: got %v, want %v", name, err, refused)
			}
		}
	}
}

func TestStridedInputsAreLeftAlone(t *testing.T) {
	whole, y, dx := tensor.From([]float64{1, 2, 9, -4, 16, 6}, 3, 2), empty(), empty()
	column, err := whole.Select(1, 0)
	Succeed(t, err)
	root := Activation{Transfer: Sqrt}
	Succeed(t, root.Forward(nil, y, column))
	Succeed(t, root.Backward(nil, dx, column, y, column))
	expectNear(t, "the output", values(y), 1, 3, 4)
	expectNear(t, "the gradient", values(dx), 0.5, 1.5, 2)
	expectNear(t, "the matrix", values(whole), 1, 2, 9, -4, 16, 6)
}

func TestStridedResultsAreWrittenInPlace(t *testing.T) {
	whole := tensor.From([]float64{-1, 2, 3, -4, -5, 6}, 3, 2)
	column, err := whole.Select(1, 0)
	Succeed(t, err)
	Succeed(t, Activation{Transfer: Threshold}.Forward(nil, column, column))
	expectNear(t, "the matrix", values(whole), 0, 2, 3, -4, 0, 6)
}
