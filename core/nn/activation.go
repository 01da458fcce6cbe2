package nn

import (
	"math"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Transfer is a function of one number. Each comment gives its value at x,
// where a and b are the settings of an [Activation].
type Transfer int

// The transfer functions.
const (
	Threshold  Transfer = iota // x <= a ? b : x
	LeakyReLU                  // x > 0 ? x : a·x
	ELU                        // x > 0 ? x : a·(exp(x) - 1)
	HardTanh                   // x, clamped to [a, b]
	HardShrink                 // |x| > a ? x : 0
	SoftShrink                 // x, moved towards 0 by at most a
	SoftPlus                   // a·x > b ? x : log(1 + exp(a·x)) / a
	SoftSign                   // x / (1 + |x|)
	Sigmoid                    // 1 / (1 + exp(-x))
	LogSigmoid                 // log(sigmoid(x))
	Tanh                       // tanh(x)
	TanhShrink                 // x - tanh(x)
	Abs                        // |x|
	Exp                        // exp(x)
	Log                        // log(x)
	Sqrt                       // sqrt(x)
	Square                     // x²
	Power                      // x to the power a
)

// Activation applies a transfer function to every element.
type Activation struct {
	Transfer Transfer
	A, B     float64
}

// Forward writes the function of input. The output may be the input.
func (f Activation) Forward(env *work.Env, output, input *tensor.Tensor) error {
	return byType(input, activate[float32], activate[float64])(env, f, output, input)
}

// Backward writes the gradient with respect to input, given the output that
// Forward made of it. The gradInput may be the gradOutput.
func (f Activation) Backward(env *work.Env, gradInput, input, output, gradOutput *tensor.Tensor) error {
	return byType(input, activateBack[float32], activateBack[float64])(env, f, gradInput, input, output, gradOutput)
}

func activate[E float](env *work.Env, f Activation, output, input *tensor.Tensor) error {
	o := &operands[E]{env: env}
	x, y := o.readForOverwriting("input", input, "output", output)
	o.each(len(x), 1, func(lo, hi int) { transfer(f.Transfer, y[lo:hi], x[lo:hi], E(f.A), E(f.B)) })
	return o.finish()
}

func activateBack[E float](env *work.Env, f Activation, gradInput, input, output, gradOutput *tensor.Tensor) error {
	o := &operands[E]{env: env}
	var at []E
	if !f.Transfer.slopeFromOutput() {
		at = o.read("input", input)
	} else if o.has("input", input, tensor.TypeOf[E]()) {
		at = o.readN("the output of the forward pass", output, input.Len())
	}
	dy := o.readN("gradOutput", gradOutput, len(at))
	dx := o.writeLike("gradInput", gradInput, input)
	o.each(len(at), 1, func(lo, hi int) { chain(f.Transfer, dx[lo:hi], at[lo:hi], dy[lo:hi], E(f.A), E(f.B)) })
	return o.finish()
}

// slopeFromOutput reports whether the derivative is cheaper as a function of
// the value than of the argument.
func (f Transfer) slopeFromOutput() bool {
	return f == ELU || f == Sigmoid || f == Tanh || f == Exp || f == Sqrt
}

// transfer sets each y[i] to the function at x[i].
func transfer[E float](f Transfer, y, x []E, a, b E) {
	apply := func(op kernel.Op) { kernel.Apply(op, y, x, nil, nil, a, b) }
	switch f {
	case Threshold:
		if a == b {
			b = E(math.Inf(1)) // unlike a maximum, a clamp lets NaN through
			apply(kernel.OpClamp)
			return
		}
		mapEach(y, x, func(v E) E { return pick(v <= a, b, v) })
	case LeakyReLU:
		kernel.Apply(loops.OpLeak, y, x, x, nil, a, 0)
	case ELU:
		mapEach(y, x, func(v E) E {
			if v > 0 {
				return v
			}
			return a * E(math.Expm1(float64(v)))
		})
	case HardTanh:
		apply(kernel.OpClamp)
	case HardShrink:
		mapEach(y, x, func(v E) E { return pick(v > a || v < -a, v, 0) })
	case SoftShrink:
		mapEach(y, x, func(v E) E { return max(v-a, 0) + min(v+a, 0) })
	case SoftPlus:
		mapEach(y, x, func(v E) E { return pick(a*v > b, v, softPlus(a*v)/a) })
	case SoftSign:
		mapEach(y, x, func(v E) E { return v / (1 + abs(v)) })
	case Sigmoid:
		apply(kernel.OpSigmoid)
	case LogSigmoid:
		mapEach(y, x, func(v E) E { return -softPlus(-v) })
	case Tanh:
		apply(kernel.OpTanh)
	case TanhShrink:
		mapEach(y, x, func(v E) E { return v - tanh(v) })
	case Abs:
		apply(kernel.OpAbs)
	case Exp:
		apply(kernel.OpExp)
	case Log:
		apply(kernel.OpLog)
	case Sqrt:
		apply(kernel.OpSqrt)
	case Square:
		kernel.Apply(kernel.OpMul, y, x, x, nil, 0, 0)
	case Power:
		apply(kernel.OpPowScalar)
	}
}

// chain sets each dx[i] to dy[i] times the function's slope. That is found from
// at[i], the argument or the value as slopeFromOutput says.
func chain[E float](f Transfer, dx, at, dy []E, a, b E) {
	switch f {
	case Threshold:
		kernel.Apply(loops.OpGate, dx, at, dy, nil, a, 0)
	case LeakyReLU:
		kernel.Apply(loops.OpLeak, dx, at, dy, nil, a, 0)
	case ELU:
		mapPairs(dx, at, dy, func(y, g E) E { return g * gate(y > 0, y+a) })
	case HardTanh:
		mapPairs(dx, at, dy, func(x, g E) E { return pick(x <= a || x >= b, 0, g) })
	case HardShrink, SoftShrink:
		mapPairs(dx, at, dy, func(x, g E) E { return pick(x > a || x < -a, g, 0) })
	case SoftPlus:
		mapPairs(dx, at, dy, func(x, g E) E { return g * gate(a*x > b, sigmoid(a*x)) })
	case SoftSign:
		mapPairs(dx, at, dy, func(x, g E) E { return g / ((1 + abs(x)) * (1 + abs(x))) })
	case Sigmoid:
		kernel.Apply(loops.OpSigmoidSlope, dx, at, dy, nil, 0, 0)
	case LogSigmoid:
		mapPairs(dx, at, dy, func(x, g E) E { return g * sigmoid(-x) })
	case Tanh:
		kernel.Apply(loops.OpTanhSlope, dx, at, dy, nil, 0, 0)
	case TanhShrink:
		mapPairs(dx, at, dy, func(x, g E) E { t := tanh(x); return g * t * t })
	case Abs:
		mapPairs(dx, at, dy, func(x, g E) E { return pick(x >= 0, g, -g) })
	case Exp:
		kernel.Apply(kernel.OpMul, dx, at, dy, nil, 0, 0)
	case Log:
		kernel.Apply(kernel.OpDiv, dx, dy, at, nil, 0, 0)
	case Sqrt:
		mapPairs(dx, at, dy, func(y, g E) E { return pick(y == 0, 0, g/(2*y)) })
	case Square:
		mapPairs(dx, at, dy, func(x, g E) E { return 2 * g * x })
	case Power:
		mapPairs(dx, at, dy, func(x, g E) E { return g * a * E(math.Pow(float64(x), float64(a-1))) })
	}
}

// mapEach and mapPairs are small enough to be inlined, and the function
// literals given to them with them, so each use becomes a plain loop.
func mapEach[E float](dst, x []E, f func(E) E) {
	for i, v := range x[:len(dst)] {
		dst[i] = f(v)
	}
}

func mapPairs[E float](dst, x, y []E, f func(E, E) E) {
	for i := range dst {
		dst[i] = f(x[i], y[i])
	}
}

// pick chooses by indexing, because the signs of activations defeat a branch predictor.
func pick[E float](condition bool, yes, no E) E {
	var i int
	if condition {
		i = 1
	}
	return [2]E{no, yes}[i]
}

// gate is the slope of a function that is the identity where open.
func gate[E float](open bool, otherwise E) E { return pick(open, 1, otherwise) }

func abs[E float](x E) E     { return E(math.Abs(float64(x))) }
func tanh[E float](x E) E    { return E(math.Tanh(float64(x))) }
func sigmoid[E float](x E) E { return E(1 / (1 + math.Exp(-float64(x)))) }

// softPlus is log(1 + exp(x)), without overflow.
func softPlus[E float](x E) E {
	return max(x, 0) + E(math.Log1p(math.Exp(-math.Abs(float64(x)))))
}
