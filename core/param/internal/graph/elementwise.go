package graph

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// A Func is a function of one number. Where ONNX has it, this is its name there.
type Func string

// The functions with settings. Each comment gives the value at x.
const (
	Clip        Func = "Clip"        // x, clamped to [A, B]
	LeakyReLU   Func = "LeakyRelu"   // x > 0 ? x : A·x
	ELU         Func = "Elu"         // x > 0 ? x : A·(exp(x) - 1)
	HardSigmoid Func = "HardSigmoid" // A·x + B, clamped to [0, 1]
	HardSwish   Func = "HardSwish"   // x · HardSigmoid(x)
	Line        Func = "Line"        // A·x + B
	Power       Func = "Pow"         // x to the power A
	Step        Func = "Step"        // x > A ? 1 : 0
	Quantize    Func = "Quantize"    // A·x, clamped to ±127 and rounded, with halves away from zero
)

// The functions without settings.
const (
	Abs        Func = "Abs"
	Acos       Func = "Acos"
	Acosh      Func = "Acosh"
	Asin       Func = "Asin"
	Asinh      Func = "Asinh"
	Atan       Func = "Atan"
	Atanh      Func = "Atanh"
	Ceil       Func = "Ceil"
	Cos        Func = "Cos"
	Cosh       Func = "Cosh"
	Erf        Func = "Erf"
	Exp        Func = "Exp"
	Floor      Func = "Floor"
	Log        Func = "Log"
	Neg        Func = "Neg"
	Reciprocal Func = "Reciprocal"
	Round      Func = "Round" // halves go to the even neighbour
	Sigmoid    Func = "Sigmoid"
	Sign       Func = "Sign"
	Sin        Func = "Sin"
	Sinh       Func = "Sinh"
	Softplus   Func = "Softplus"
	Sqrt       Func = "Sqrt"
	Swish      Func = "Swish" // x · Sigmoid(x)
	Tan        Func = "Tan"
	Tanh       Func = "Tanh"
)

var vectorLoops = map[Func]kernel.Op{
	Abs: kernel.OpAbs, Acos: kernel.OpAcos, Asin: kernel.OpAsin, Atan: kernel.OpAtan, Ceil: kernel.OpCeil, Clip: kernel.OpClamp,
	Cos: kernel.OpCos, Cosh: kernel.OpCosh, Exp: kernel.OpExp, Floor: kernel.OpFloor, Log: kernel.OpLog, Neg: kernel.OpNeg,
	Power: kernel.OpPowScalar, Reciprocal: kernel.OpInv, Sigmoid: kernel.OpSigmoid, Sign: kernel.OpSign, Sin: kernel.OpSin,
	Sinh: kernel.OpSinh, Sqrt: kernel.OpSqrt, Tan: kernel.OpTan, Tanh: kernel.OpTanh,
}

var scalarLoops = map[Func]func(float64) float64{
	Acosh: math.Acosh, Asinh: math.Asinh, Atanh: math.Atanh, Erf: math.Erf, Round: math.RoundToEven,
	Softplus: func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) },
}

// Infinity is the bound of a [Clip] that has none on that side.
var Infinity = float32(math.Inf(1))

// A chunk is few enough elements to stay in the nearest cache for several passes.
type chunk [2048]float32

var chunks = sync.Pool{New: func() any { return new(chunk) }}

func apply(op kernel.Op, dst, x, y []float32) { kernel.Apply(op, dst, x, y, nil, 0, 0) }

func applyScalar(op kernel.Op, dst, x []float32, a float32) { kernel.Apply(op, dst, x, nil, nil, a, 0) }

func clamp(dst, x []float32, low, high float32) {
	kernel.Apply(kernel.OpClamp, dst, x, nil, nil, low, high)
}

// line sets dst to a·x + b, and rounds the product first, as ncnn's int8 layers do.
func line(dst, x []float32, a, b float32) {
	kernel.Scale(dst, a, x)
	if b != 0 {
		applyScalar(kernel.OpAddScalar, dst, dst, b)
	}
}

// Unary applies a function to every element.
type Unary struct {
	Func Func
	A, B float32
}

func (Unary) shape(in []Shape) (Shape, error) { return in[0], nil }

func (u Unary) run(env *work.Env, out array, in []array) error {
	x := in[0].data
	return each(env, len(x), 1, func(lo, hi int) { u.over(out.data[lo:hi], x[lo:hi]) })
}

// over applies the function to a run of any length. dst may be x.
func (u Unary) over(dst, x []float32) {
	if op, ok := vectorLoops[u.Func]; ok {
		kernel.Apply(op, dst, x, nil, nil, u.A, u.B)
		return
	}
	room := chunks.Get().(*chunk)
	defer chunks.Put(room)
	for lo := 0; lo < len(x); lo += len(room) {
		hi := min(lo+len(room), len(x))
		u.overChunk(dst[lo:hi], x[lo:hi], room[:hi-lo])
	}
}

func (u Unary) overChunk(dst, x, scratch []float32) {
	switch u.Func {
	case LeakyReLU, ELU:
		applyScalar(kernel.OpMinScalar, scratch, x, 0)
		if u.Func == ELU {
			kernel.Exp(scratch, scratch)
			applyScalar(kernel.OpSubScalar, scratch, scratch, 1)
		}
		clamp(dst, x, 0, Infinity)
		kernel.Axpy(dst, u.A, scratch)
	case HardSigmoid:
		line(dst, x, u.A, u.B)
		clamp(dst, dst, 0, 1)
	case HardSwish:
		line(scratch, x, u.A, u.B)
		clamp(scratch, scratch, 0, 1)
		apply(kernel.OpMul, dst, x, scratch)
	case Swish:
		apply(kernel.OpSigmoid, scratch, x, nil)
		apply(kernel.OpMul, dst, x, scratch)
	case Line:
		line(dst, x, u.A, u.B)
	case Quantize:
		kernel.Scale(dst, u.A, x)
		clamp(dst, dst, -127, 127)
		apply(kernel.OpRound, dst, dst, nil)
		// A scale may be infinite, and 0 times that must not spread NaN. This bound takes its place.
		applyScalar(kernel.OpMaxScalar, dst, dst, -127)
	case Step:
		for i, v := range x {
			if dst[i] = 0; v > u.A {
				dst[i] = 1
			}
		}
	default:
		f := scalarLoops[u.Func]
		for i, v := range x {
			dst[i] = float32(f(float64(v)))
		}
	}
}

// Binary combines two values of one rank, element by element. A size of 1 repeats to match the other.
type Binary struct{ Op kernel.Op }

func broadcast(a, b Shape) (Shape, bool) {
	shape := make(Shape, len(a))
	for i := range a {
		switch {
		case a[i] == 1:
			shape[i] = b[i]
		case b[i] == 1:
			shape[i] = a[i]
		case Differ(a[i], b[i]):
			return nil, false
		default:
			shape[i] = max(a[i], b[i])
		}
	}
	return shape, true
}

func (Binary) shape(in []Shape) (Shape, error) {
	if in[0] == nil || in[1] == nil {
		return nil, nil
	}
	shape, ok := broadcast(in[0], in[1])
	if !ok {
		return nil, fmt.Errorf("its inputs are %s and %s, which do not match", in[0], in[1])
	}
	return shape, nil
}

func (b Binary) run(env *work.Env, out array, in []array) error {
	x, y := in[0].data, in[1].data
	if len(x) == len(out.data) && len(y) == len(x) {
		return each(env, len(x), 1, func(lo, hi int) { apply(b.Op, out.data[lo:hi], x[lo:hi], y[lo:hi]) })
	}
	var operands [2]*tensor.Tensor
	for i := range operands {
		var err error
		if operands[i], err = in[i].tensor().Expand(out.shape...); err != nil {
			return err
		}
	}
	return tensor.Apply(env, b.Op, out.tensor(), tensor.Args{X: operands[0], Y: operands[1]})
}

// perChannel checks that weights for so many channels fit a shape, and returns what that tells of it.
func perChannel(shape Shape, channels int) (Shape, error) {
	if shape == nil {
		return nil, nil
	}
	if Differ(shape[0], channels) {
		return nil, fmt.Errorf("its weights are for %s, but its input is %s", channelCount(channels), shape)
	}
	return shape.With(0, channels), nil
}

func channelCount(n int) string {
	if n == 1 {
		return "1 channel"
	}
	return fmt.Sprintf("%d channels", n)
}

// eachChannel calls body on the matching runs of two arrays that have one index of the first axis.
func eachChannel(env *work.Env, out, in array, body func(c int, dst, x []float32)) error {
	n := len(in.data) / in.shape[0]
	return each(env, in.shape[0], n, func(lo, hi int) {
		for c := lo; c < hi; c++ {
			body(c, row(out.data, c, n), row(in.data, c, n))
		}
	})
}

// at returns an element of weights that may be absent.
func at(weights []float32, i int, fallback float32) float32 {
	if weights == nil {
		return fallback
	}
	return weights[i]
}

// Affine multiplies each channel by a number, and adds another. Either list may be nil.
type Affine struct {
	Channels     int
	Scale, Shift []float32
}

func (a Affine) shape(in []Shape) (Shape, error) { return perChannel(in[0], a.Channels) }

func (a Affine) run(env *work.Env, out array, in []array) error {
	return eachChannel(env, out, in[0], func(c int, dst, x []float32) { line(dst, x, at(a.Scale, c, 1), at(a.Shift, c, 0)) })
}

// PReLU is [LeakyReLU] with a slope for each channel.
type PReLU struct {
	Channels int
	Slopes   []float32
}

func (p PReLU) shape(in []Shape) (Shape, error) { return perChannel(in[0], p.Channels) }

func (p PReLU) run(env *work.Env, out array, in []array) error {
	return eachChannel(env, out, in[0], func(c int, dst, x []float32) { Unary{Func: LeakyReLU, A: p.Slopes[c]}.over(dst, x) })
}

// Const is a value that the model holds.
type Const struct {
	Shape Shape
	Data  []float32
}

func (c Const) shape([]Shape) (Shape, error) { return slices.Clone(c.Shape), nil }

func (c Const) run(_ *work.Env, out array, _ []array) error {
	copy(out.data, c.Data)
	return nil
}
