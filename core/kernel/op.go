package kernel

import "unsafe"

// Loop applies an [Op] to n elements. It reads as many of the runs x, y and z
// as [Op.Inputs] says, and those of the scalars a and b that the Op's comment
// names; the others may be nil or zero.
//
// The result is false if an integer was divided by zero, and dst is then partly
// written.
type Loop func(dst, x, y, z unsafe.Pointer, n int, a, b Value) (ok bool)

// Op is an element-wise operation. Each comment gives the value of dst.
// Integers wrap around on overflow.
type Op uint8

// OpFill reads no run, and is the one Op that Half has.
const OpFill Op = 0 // a

// Operations on one run.
const (
	OpNeg  Op = iota + 1 // -x
	OpAbs                // |x|
	OpSign               // -1, 0 or 1; 0 for NaN

	// These functions of x are for Float and Double only.
	OpExp
	OpLog
	OpLog1p
	OpLgamma
	OpSigmoid
	OpSin
	OpCos
	OpTan
	OpAsin
	OpAcos
	OpAtan
	OpSinh
	OpCosh
	OpTanh
	OpSqrt
	OpRsqrt // 1/sqrt(x)
	OpInv   // 1/x
	OpFloor
	OpCeil
	OpRound // halves go away from zero
	OpTrunc
	OpFrac // x - trunc(x)

	OpAddScalar        // x + a
	OpSubScalar        // x - a
	OpMulScalar        // x * a
	OpDivScalar        // x / a
	OpFmodScalar       // as OpFmod, with a for y
	OpRemainderScalar  // as OpRemainder, with a for y
	OpPowScalar        // x to the power a
	OpScalarPow        // a to the power x
	OpMinScalar        // x < a ? x : a
	OpMaxScalar        // x > a ? x : a
	OpClamp            // x < a ? a : x > b ? b : x
	OpShiftLeftScalar  // as OpShiftLeft, with a for y
	OpShiftRightScalar // as OpShiftRight, with a for y
	OpAndScalar        // x & a, for integers
	OpOrScalar         // x | a, for integers
	OpXorScalar        // x ^ a, for integers

	// These compare x with a, and write a Byte: 1 or 0.
	OpLtScalar
	OpLeScalar
	OpGtScalar
	OpGeScalar
	OpEqScalar
	OpNeScalar
)

// Operations on two runs.
const (
	// These compare x with y, and write a Byte: 1 or 0.
	OpLt Op = iota + OpNeScalar + 1
	OpLe
	OpGt
	OpGe
	OpEq
	OpNe

	OpAdd        // x + y
	OpSub        // x - y
	OpMul        // x * y
	OpDiv        // x / y
	OpAddScaled  // x + a*y
	OpLerp       // x + a*(y-x), for Float and Double
	OpFmod       // what x / y leaves, with the sign of x
	OpRemainder  // what x / y leaves, with the sign of y
	OpPow        // x to the power y
	OpAtan2      // the angle whose tangent is x/y, for Float and Double
	OpMin        // x < y ? x : y
	OpMax        // x > y ? x : y
	OpShiftLeft  // x << y; x * 2^y for Float and Double
	OpShiftRight // x >> y, shifting in zeros; x / 2^y for Float and Double
	OpAnd        // x & y, for integers
	OpOr         // x | y, for integers
	OpXor        // x ^ y, for integers
)

// Operations on three runs.
const (
	OpAddMul Op = iota + OpXor + 1 // x + a*y*z
	OpAddDiv                       // x + a*y/z

	opCount
)

// Inputs returns how many runs op reads.
func (op Op) Inputs() int {
	switch {
	case op == OpFill:
		return 0
	case op < OpLt:
		return 1
	case op < OpAddMul:
		return 2
	}
	return 3
}

// Result returns the type that op writes when it reads elements of type t.
func (op Op) Result(t Type) Type {
	if OpLtScalar <= op && op <= OpNe {
		return Byte
	}
	return t
}

// Lookup returns the loop of op over elements of type t, or nil where t has no
// such operation.
func Lookup(op Op, t Type) Loop { return active().types[t].loops[op] }

// LookupStreaming is [Lookup] for operands that together far exceed the cache,
// where the output is none of the inputs. The loop gives the same results, but
// may write past the cache, which saves reading the output first.
func LookupStreaming(op Op, t Type) Loop {
	if loop := active().types[t].streaming[op]; loop != nil {
		return loop
	}
	return Lookup(op, t)
}
