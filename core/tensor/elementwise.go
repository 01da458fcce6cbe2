package tensor

import (
	"slices"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// Args is the arguments of an element-wise operation, under the names that the
// comments of [kernel.Op] use. Those that an operation does not read are ignored.
type Args struct {
	X, Y, Z *Tensor
	A, B    Scalar
}

// Apply resizes dst as args.X and sets each element to op of the arguments.
// Scalars are first converted to the type of X. A comparison gives ones and
// zeros, in a dst of that type or of Byte.
func Apply(env *work.Env, op kernel.Op, dst *Tensor, args Args) error {
	if op == kernel.OpFill {
		return Fill(env, dst, args.A)
	}
	x := args.X
	typ := x.typ.raw()
	s := step{loop: loops.Lookup(op, typ), to: Type(op.Result(typ)), from: x.typ}
	if s.loop == nil {
		return unsupportedError(x.typ)
	}
	tensors := []*Tensor{dst, x, args.Y, args.Z}[:1+op.Inputs()]
	for _, other := range tensors[2:] {
		if other.typ != x.typ {
			return typeError(other.typ, x.typ)
		}
		if other.count() != x.count() {
			return countError(&x.layout, &other.layout)
		}
	}
	if dst.typ != s.to {
		return applyConverted(env, op, dst, args)
	}
	if dst != x {
		if err := dst.ResizeAs(env, x); err != nil {
			return err
		}
	}
	if dst != x && outgrowsCache(dst, tensors[1:]) {
		s.loop = loops.LookupStreaming(op, typ)
	}
	s.a, s.b = loops.ValueOf(typ, args.A), loops.ValueOf(typ, args.B)
	return s.drive(env, tensors...)
}

// outgrowsCache reports whether dst is better written straight to memory.
func outgrowsCache(dst *Tensor, inputs []*Tensor) bool {
	const cacheBytes = 32 << 20
	bytesEach := dst.typ.Size() + len(inputs)*inputs[0].typ.Size()
	return dst.count() > cacheBytes/bytesEach && dst.contiguous() && !slices.ContainsFunc(inputs, dst.shares)
}

// applyConverted gives the result of a comparison in the type of its operands.
func applyConverted(env *work.Env, op kernel.Op, dst *Tensor, args Args) error {
	if err := expectType(args.X.typ, dst); err != nil {
		return err
	}
	flags := Empty(Byte)
	if err := Apply(env, op, flags, args); err != nil {
		return err
	}
	return assign(env, dst, flags)
}

// Add sets dst to x + y.
func Add(env *work.Env, dst, x, y *Tensor) error {
	return Apply(env, kernel.OpAdd, dst, Args{X: x, Y: y})
}

// Sub sets dst to x - y.
func Sub(env *work.Env, dst, x, y *Tensor) error {
	return Apply(env, kernel.OpSub, dst, Args{X: x, Y: y})
}

// Mul sets dst to x * y, element by element.
func Mul(env *work.Env, dst, x, y *Tensor) error {
	return Apply(env, kernel.OpMul, dst, Args{X: x, Y: y})
}

// Div sets dst to x / y, element by element.
func Div(env *work.Env, dst, x, y *Tensor) error {
	return Apply(env, kernel.OpDiv, dst, Args{X: x, Y: y})
}

// AddScaled sets dst to x + a*y.
func AddScaled(env *work.Env, dst, x *Tensor, a Scalar, y *Tensor) error {
	switch a.Float() {
	case 1:
		return Add(env, dst, x, y)
	case -1:
		return Sub(env, dst, x, y)
	}
	return Apply(env, kernel.OpAddScaled, dst, Args{X: x, A: a, Y: y})
}

// AddScalar sets dst to x + a.
func AddScalar(env *work.Env, dst, x *Tensor, a Scalar) error {
	return Apply(env, kernel.OpAddScalar, dst, Args{X: x, A: a})
}

// MulScalar sets dst to x * a.
func MulScalar(env *work.Env, dst, x *Tensor, a Scalar) error {
	return Apply(env, kernel.OpMulScalar, dst, Args{X: x, A: a})
}
