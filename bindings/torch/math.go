package torch

import (
	"math"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
)

// mathOperations are the functions of analysis. Most also take plain numbers.
func mathOperations() []sig.Func {
	abs := unary("abs", "the absolute value", kernel.OpAbs, math.Abs)
	abs.Types = sig.Floats | sig.Only(tensor.Int, tensor.Long)
	return forFloats([]sig.Func{
		abs,
		unary("exp", "e to the power", kernel.OpExp, math.Exp),
		unary("log", "the natural logarithm", kernel.OpLog, math.Log),
		unary("log1p", "the natural logarithm of 1 plus the value", kernel.OpLog1p, math.Log1p),
		unary("sqrt", "the square root", kernel.OpSqrt, math.Sqrt),
		unary("rsqrt", "1 over the square root", kernel.OpRsqrt, func(x float64) float64 { return 1 / math.Sqrt(x) }),
		unary("sigmoid", "the logistic function 1 / (1 + exp(-x))", kernel.OpSigmoid,
			func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }),
		unary("sin", "the sine", kernel.OpSin, math.Sin),
		unary("cos", "the cosine", kernel.OpCos, math.Cos),
		unary("tan", "the tangent", kernel.OpTan, math.Tan),
		unary("asin", "the arcsine", kernel.OpAsin, likeTensors(kernel.OpAsin)),
		unary("acos", "the arccosine", kernel.OpAcos, likeTensors(kernel.OpAcos)),
		unary("atan", "the arctangent", kernel.OpAtan, math.Atan),
		unary("sinh", "the hyperbolic sine", kernel.OpSinh, math.Sinh),
		unary("cosh", "the hyperbolic cosine", kernel.OpCosh, math.Cosh),
		unary("tanh", "the hyperbolic tangent", kernel.OpTanh, math.Tanh),
		unary("floor", "the floor", kernel.OpFloor, math.Floor),
		unary("ceil", "the ceiling", kernel.OpCeil, math.Ceil),
		unary("round", "the nearest integer, with halves away from zero,", kernel.OpRound, math.Round),
		unary("trunc", "the whole part", kernel.OpTrunc, math.Trunc),
		unary("frac", "the fractional part", kernel.OpFrac, func(x float64) float64 { return x - math.Trunc(x) }),
		inPlace("neg", "Changes the sign of each element.", alone(kernel.OpNeg)),
		inPlace("cinv", "Gives 1 over each element.", alone(kernel.OpInv)),
		inPlace("atan2", "Gives the angle whose tangent is x / y, in the right quadrant.",
			withTensor(kernel.OpAtan2), ofTwoNumbers(math.Atan2)),
		inPlace("pow", "Raises each element to the power v, or v to the power of each element.",
			withNumber(kernel.OpPowScalar),
			sig.Form{Params: "[*r:T] v:number x:T", Body: func(c *sig.Call) error {
				return tensor.Apply(c.Env, kernel.OpScalarPow, c.Tensor(0), tensor.Args{A: c.Scalar(1), X: c.Tensor(2)})
			}},
			ofTwoNumbers(math.Pow)),
		inPlace("lerp", "Interpolates: x + weight * (y - x).",
			sig.Form{Params: "[*r:T] x:T y:T weight:number", Body: func(c *sig.Call) error {
				return tensor.Apply(c.Env, kernel.OpLerp, c.Tensor(0), tensor.Args{X: c.Tensor(1), Y: c.Tensor(2), A: c.Scalar(3)})
			}},
			sig.Form{Params: "x:number y:number weight:number", Body: func(c *sig.Call) error {
				x, y, weight := realAt(c, 0), realAt(c, 1), realAt(c, 2)
				return returnReal(c, x+float64(weight*(y-x)))
			}}),
	})
}

// forFloats keeps functions to FloatTensor and DoubleTensor, unless they say otherwise.
func forFloats(funcs []sig.Func) []sig.Func { return forTypes(sig.Floats, funcs) }

func unary(name, gives string, op kernel.Op, ofNumber func(float64) float64) sig.Func {
	return inPlace(name, "Gives "+gives+" of each element, or of a number.", alone(op),
		sig.Form{Params: "x:number", Body: func(c *sig.Call) error { return returnReal(c, ofNumber(realAt(c, 0))) }})
}

// likeTensors is a kernel as a function of one number, for where Go's own is less precise.
func likeTensors(op kernel.Op) func(float64) float64 {
	return func(x float64) float64 {
		run := []float64{x}
		kernel.Apply(op, run, run, nil, nil, 0, 0)
		return run[0]
	}
}

func ofTwoNumbers(f func(x, y float64) float64) sig.Form {
	return sig.Form{Params: "x:number y:number", Body: func(c *sig.Call) error {
		return returnReal(c, f(realAt(c, 0), realAt(c, 1)))
	}}
}

// asReal rounds a number to the precision of the call's type. Torch7 does so
// even to plain numbers, once the default type is Float.
func asReal(c *sig.Call, x float64) float64 {
	if c.Type == tensor.Float {
		return float64(float32(x))
	}
	return x
}

func realAt(c *sig.Call, i int) float64       { return asReal(c, c.Float(i)) }
func returnReal(c *sig.Call, x float64) error { return c.ReturnFloat(asReal(c, x)) }
