package loops

import "unsafe"

// Loop applies an [Op] to n elements. It reads as many of the runs x, y and z
// as [Op.Inputs] says, and those of the scalars a and b that the Op
// uses; the others may be nil or zero.
//
// The result is false if an integer was divided by zero, and dst is then partly
// written.
type Loop func(dst, x, y, z unsafe.Pointer, n int, a, b Value) (ok bool)

// Op is an element-wise operation. Package kernel says what each computes.
type Op uint8

// OpFill reads no run, and is the one Op that Half has.
const OpFill Op = 0

// Operations on one run.
const (
	OpNeg Op = iota + 1
	OpAbs
	OpSign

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
	OpRsqrt
	OpInv
	OpFloor
	OpCeil
	OpRound
	OpTrunc
	OpFrac

	OpAddScalar
	OpSubScalar
	OpMulScalar
	OpDivScalar
	OpFmodScalar
	OpRemainderScalar
	OpPowScalar
	OpScalarPow
	OpMinScalar
	OpMaxScalar
	OpClamp
	OpShiftLeftScalar
	OpShiftRightScalar
	OpAndScalar
	OpOrScalar
	OpXorScalar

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

	OpAdd
	OpSub
	OpMul
	OpDiv
	OpAddScaled
	OpLerp
	OpFmod
	OpRemainder
	OpPow
	OpAtan2
	OpMin
	OpMax
	OpShiftLeft
	OpShiftRight
	OpAnd
	OpOr
	OpXor

	// These are for Float and Double, and not in package kernel.
	OpGate         // x <= a ? 0 : y
	OpLeak         // x > 0 ? y : a*y
	OpSigmoidSlope // y * (1-x) * x
	OpTanhSlope    // y * (1-x*x)
)

// Operations on three runs.
const (
	OpAddMul Op = iota + OpTanhSlope + 1
	OpAddDiv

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
