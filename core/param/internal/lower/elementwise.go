package lower

import (
	"fmt"
	"math"
	"slices"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/param/internal/graph"
)

var elementwiseRules = map[string]func(*builder) value{
	"AbsVal":   plain(graph.Abs),
	"BNLL":     plain(graph.Softplus),
	"Erf":      plain(graph.Erf),
	"Sigmoid":  plain(graph.Sigmoid),
	"Softplus": plain(graph.Softplus),
	"Swish":    plain(graph.Swish),
	"TanH":     plain(graph.Tanh),

	"Clip":        tuned(graph.Clip, -math.MaxFloat32, math.MaxFloat32),
	"ELU":         tuned(graph.ELU, 0.1, 0),
	"HardSigmoid": tuned(graph.HardSigmoid, 0.2, 0.5),
	"HardSwish":   tuned(graph.HardSwish, 0.2, 0.5),
	"Threshold":   tuned(graph.Step, 0, 0),

	"DeepCopy": func(b *builder) value { return b.in(0) },
	"Dropout":  func(b *builder) value { return b.line(b.in(0), b.Float(0, 1), 0) },
	"Mish":     func(b *builder) value { return b.mish(b.in(0)) },
	"ReLU":     func(b *builder) value { return b.relu(b.in(0), b.Float(0, 0)) },
	"Power":    func(b *builder) value { return b.power(b.scaledInput(), b.Float(0, 1)) },
	"Exp":      func(b *builder) value { return b.apply(graph.Exp, b.line(b.scaledInput(), b.logOfBase(), 0)) },
	"Log":      func(b *builder) value { return b.line(b.apply(graph.Log, b.scaledInput()), 1/b.logOfBase(), 0) },
	"SELU": func(b *builder) value {
		return b.line(b.add(graph.Unary{Func: graph.ELU, A: b.Float(0, 1.67326324)}, b.in(0)), b.Float(1, 1.050700987), 0)
	},
	"CELU": func(b *builder) value {
		alpha := b.Float(0, 1)
		return b.line(b.add(graph.Unary{Func: graph.ELU, A: 1}, b.line(b.in(0), 1/alpha, 0)), alpha, 0)
	},
	"Shrink":   shrink,
	"GELU":     gelu,
	"UnaryOp":  unaryOp,
	"BinaryOp": binaryOp,
	"Eltwise":  eltwise,

	"BatchNorm": batchNorm,
	"Scale":     scale,
	"Bias": func(b *builder) value {
		return b.add(graph.Affine{Channels: b.Int(0, 0), Shift: b.weights(0)}, b.in(0))
	},
	"PReLU": func(b *builder) value {
		if slopes := b.weights(0); b.Int(0, 0) == 1 {
			return b.relu(b.in(0), first(slopes))
		}
		return b.add(graph.PReLU{Channels: b.Int(0, 0), Slopes: b.weights(0)}, b.in(0))
	},
}

// first returns the first of some weights that may be absent.
func first(weights []float32) float32 {
	if len(weights) == 0 {
		return 0
	}
	return weights[0]
}

func plain(f graph.Func) func(*builder) value {
	return func(b *builder) value { return b.apply(f, b.in(0)) }
}

// tuned is the rule for a function whose settings are ids 0 and 1, with these defaults.
func tuned(f graph.Func, first, second float32) func(*builder) value {
	return func(b *builder) value {
		return b.add(graph.Unary{Func: f, A: b.Float(0, first), B: b.Float(1, second)}, b.in(0))
	}
}

func (b *builder) scaledInput() value { return b.line(b.in(0), b.Float(1, 1), b.Float(2, 0)) }

func (b *builder) logOfBase() float32 {
	if base := b.Float(0, -1); base != -1 {
		return float32(math.Log(float64(base)))
	}
	return 1
}

func (b *builder) relu(x value, slope float32) value {
	if slope == 0 {
		return b.clip(x, 0, graph.Infinity)
	}
	return b.add(graph.Unary{Func: graph.LeakyReLU, A: slope}, x)
}

func (b *builder) clip(x value, low, high float32) value {
	return b.add(graph.Unary{Func: graph.Clip, A: low, B: high}, x)
}

func (b *builder) power(x value, exponent float32) value {
	switch exponent {
	case 1:
		return x
	case 2:
		return b.binary(kernel.OpMul, x, x)
	}
	return b.add(graph.Unary{Func: graph.Power, A: exponent}, x)
}

func (b *builder) mish(x value) value {
	return b.binary(kernel.OpMul, x, b.apply(graph.Tanh, b.apply(graph.Softplus, x)))
}

// activate applies the function that ids 9 and 10 fuse into a layer.
func (b *builder) activate(x value) value {
	kind, settings := b.Int(9, 0), b.Floats(10)
	if needed := map[int]int{2: 1, 3: 2, 6: 2}[kind]; len(settings) < needed {
		b.fail("activation_type %d takes %d activation_params, not %d", kind, needed, len(settings))
	}
	switch kind {
	case 0:
		return x
	case 1:
		return b.relu(x, 0)
	case 2:
		return b.relu(x, settings[0])
	case 3:
		return b.clip(x, settings[0], settings[1])
	case 4:
		return b.apply(graph.Sigmoid, x)
	case 5:
		return b.mish(x)
	case 6:
		return b.add(graph.Unary{Func: graph.HardSwish, A: settings[0], B: settings[1]}, x)
	}
	b.unsupported(fmt.Sprintf("activation_type %d", kind))
	return nil
}

func shrink(b *builder) value {
	x := b.in(0)
	outside := b.add(graph.Unary{Func: graph.Step, A: b.Float(1, 0.5)}, b.apply(graph.Abs, x))
	return b.binary(kernel.OpMul, outside, b.binary(kernel.OpSub, x, b.line(b.apply(graph.Sign, x), b.Float(0, 0), 0)))
}

func gelu(b *builder) value {
	x := b.in(0)
	if !b.flag(0) {
		return b.binary(kernel.OpMul, x, b.line(b.apply(graph.Erf, b.line(x, 1/math.Sqrt2, 0)), 0.5, 0.5))
	}
	// The usual (1 + tanh(u))/2 is the sigmoid of 2u.
	const gain = 2 * math.Sqrt2 / math.SqrtPi
	doubled := b.binary(kernel.OpMul, x, b.line(b.power(x, 2), 0.044715*gain, gain))
	return b.binary(kernel.OpMul, x, b.apply(graph.Sigmoid, doubled))
}

func unaryOp(b *builder) value {
	x := b.in(0)
	switch f := choose(b, 0, 0, "op_type", graph.Abs, graph.Neg, graph.Floor, graph.Ceil, "square", graph.Sqrt, "rsqrt",
		graph.Exp, graph.Log, graph.Sin, graph.Cos, graph.Tan, graph.Asin, graph.Acos, graph.Atan, graph.Reciprocal, graph.Tanh,
		"log10", graph.Round, "trunc", graph.Sign, "expm1", graph.Sinh, graph.Asinh, graph.Cosh, graph.Acosh, graph.Atanh, "log1p"); f {
	case "square":
		return b.power(x, 2)
	case "rsqrt":
		return b.apply(graph.Reciprocal, b.apply(graph.Sqrt, x))
	case "log10":
		return b.line(b.apply(graph.Log, x), math.Log10E, 0)
	case "trunc":
		return b.binary(kernel.OpMul, b.apply(graph.Sign, x), b.apply(graph.Floor, b.apply(graph.Abs, x)))
	case "expm1":
		return b.line(b.apply(graph.Exp, x), 1, -1)
	case "log1p":
		return b.apply(graph.Log, b.line(x, 1, 1))
	default:
		return b.apply(f, x)
	}
}

func binaryOp(b *builder) value {
	type operation struct {
		op       kernel.Op
		reversed bool
	}
	o := choose(b, 0, 0, "op_type", []operation{
		{op: kernel.OpAdd}, {op: kernel.OpSub}, {op: kernel.OpMul}, {op: kernel.OpDiv}, {op: kernel.OpMax}, {op: kernel.OpMin},
		{op: kernel.OpPow}, {kernel.OpSub, true}, {kernel.OpDiv, true}, {kernel.OpPow, true},
		{op: kernel.OpAtan2}, {kernel.OpAtan2, true}, {op: kernel.OpFmod}, {kernel.OpFmod, true},
	}...)
	var x, y value
	if b.flag(1) {
		number := b.Float(2, 0)
		switch x = b.in(0); o {
		case operation{op: kernel.OpAdd}:
			return b.line(x, 1, number)
		case operation{op: kernel.OpSub}:
			return b.line(x, 1, -number)
		case operation{kernel.OpSub, true}:
			return b.line(x, -1, number)
		case operation{op: kernel.OpMul}:
			return b.line(x, number, 0)
		case operation{op: kernel.OpPow}:
			return b.power(x, number)
		}
		y = b.constant([]float32{number}, ones(len(b.ranked(0).Shape))...)
	} else {
		x, y = b.ranked(0), b.ranked(1)
		x, y = b.align(x, y.Shape), b.align(y, x.Shape)
	}
	if o.reversed {
		x, y = y, x
	}
	return b.binary(o.op, x, y)
}

// align gives x the rank of a shape, if that has more axes. Unlike NumPy, ncnn
// lines up the first axes, unless x is a vector that does not fit there.
func (b *builder) align(x value, other shape) value {
	missing := len(other) - len(x.Shape)
	switch {
	case missing <= 0:
		return x
	case len(x.Shape) == 1 && x.Shape[0] != 1 && (x.Shape[0] == open || other[0] == open):
		return b.reshape(x, graph.OpenShape(len(other))...)
	case len(x.Shape) == 1 && x.Shape[0] != other[0]:
		return b.widen(x, len(other))
	}
	return b.reshape(x, slices.Concat(x.Shape, ones(missing))...)
}

func eltwise(b *builder) value {
	op, coefficients := choose(b, 0, 0, "op_type", kernel.OpMul, kernel.OpAdd, kernel.OpMax), b.Floats(1)
	weighted := op == kernel.OpAdd && len(coefficients) > 0
	if weighted && len(coefficients) < len(b.inputs) {
		b.fail("it has %d coeffs for %d inputs", len(coefficients), len(b.inputs))
	}
	var result value
	for i := range b.inputs {
		term := b.in(i)
		if weighted {
			term = b.line(term, coefficients[i], 0)
		}
		if i == 0 {
			result = term
			continue
		}
		// ncnn pairs elements in order, and so takes a vector for an image of one point.
		if sameRuns(result.Shape, term.Shape) {
			term = b.reshape(term, result.Shape...)
		}
		merged, ok := result.Shape.Merge(term.Shape)
		if !ok {
			b.fail("its inputs are %s and %s, which do not match", result.Shape, term.Shape)
		}
		result = b.binary(op, result, term)
		result.Shape = merged
	}
	return result
}

// sameRuns reports whether two shapes differ only in axes of size 1.
func sameRuns(a, b shape) bool {
	isOne := func(size int) bool { return size == 1 }
	return a.Known() && b.Known() && slices.Equal(slices.DeleteFunc(slices.Clone(a), isOne), slices.DeleteFunc(slices.Clone(b), isOne))
}

func batchNorm(b *builder) value {
	op := graph.Affine{Channels: b.Int(0, 0)}
	if b.Weights != nil {
		slope, mean, variance, bias := b.Weights[0], b.Weights[1], b.Weights[2], b.Weights[3]
		op.Scale, op.Shift = b.floats(op.Channels), b.floats(op.Channels)
		for c := range op.Channels {
			deviation := float32(math.Sqrt(float64(variance[c] + b.Float(1, 0))))
			if deviation == 0 {
				deviation = 1e-4 // as ncnn has it
			}
			op.Scale[c], op.Shift[c] = slope[c]/deviation, bias[c]-slope[c]*mean[c]/deviation
		}
	}
	return b.add(op, b.in(0))
}

func scale(b *builder) value {
	if channels := b.Int(0, 0); channels != unset {
		return b.add(graph.Affine{Channels: channels, Scale: b.weights(0), Shift: b.weights(1)}, b.in(0))
	}
	x, factors := b.ranked(0), b.in(1)
	if graph.Differ(x.Shape[0], factors.Shape.Len()) {
		b.fail("its first input is %s, and its second, %s, is not one number for each channel", x.Shape, factors.Shape)
	}
	return b.binary(kernel.OpMul, x, b.reshape(factors, ones(len(x.Shape)).With(0, x.Shape[0])...))
}
