package kernel

import "github.com/wicklua/wick/core/internal/loops"

// Op is an element-wise operation. Each comment gives the value of dst.
// Integers wrap around on overflow. The constants' numbers may change.
type Op = loops.Op

// OpFill reads no run, and is the one Op that Half has.
const OpFill = loops.OpFill // a

// Operations on one run.
const (
	OpNeg  = loops.OpNeg  // -x
	OpAbs  = loops.OpAbs  // |x|
	OpSign = loops.OpSign // -1, 0 or 1; 0 for NaN

	// These functions of x are for Float and Double only.
	OpExp     = loops.OpExp
	OpLog     = loops.OpLog
	OpLog1p   = loops.OpLog1p
	OpLgamma  = loops.OpLgamma
	OpSigmoid = loops.OpSigmoid
	OpSin     = loops.OpSin
	OpCos     = loops.OpCos
	OpTan     = loops.OpTan
	OpAsin    = loops.OpAsin
	OpAcos    = loops.OpAcos
	OpAtan    = loops.OpAtan
	OpSinh    = loops.OpSinh
	OpCosh    = loops.OpCosh
	OpTanh    = loops.OpTanh
	OpSqrt    = loops.OpSqrt
	OpRsqrt   = loops.OpRsqrt // 1/sqrt(x)
	OpInv     = loops.OpInv   // 1/x
	OpFloor   = loops.OpFloor
	OpCeil    = loops.OpCeil
	OpRound   = loops.OpRound // halves go away from zero
	OpTrunc   = loops.OpTrunc
	OpFrac    = loops.OpFrac // x - trunc(x)

	OpAddScalar        = loops.OpAddScalar        // x + a
	OpSubScalar        = loops.OpSubScalar        // x - a
	OpMulScalar        = loops.OpMulScalar        // x * a
	OpDivScalar        = loops.OpDivScalar        // x / a
	OpFmodScalar       = loops.OpFmodScalar       // as OpFmod, with a for y
	OpRemainderScalar  = loops.OpRemainderScalar  // as OpRemainder, with a for y
	OpPowScalar        = loops.OpPowScalar        // x to the power a
	OpScalarPow        = loops.OpScalarPow        // a to the power x
	OpMinScalar        = loops.OpMinScalar        // x < a ? x : a
	OpMaxScalar        = loops.OpMaxScalar        // x > a ? x : a
	OpClamp            = loops.OpClamp            // x < a ? a : x > b ? b : x
	OpShiftLeftScalar  = loops.OpShiftLeftScalar  // as OpShiftLeft, with a for y
	OpShiftRightScalar = loops.OpShiftRightScalar // as OpShiftRight, with a for y
	OpAndScalar        = loops.OpAndScalar        // x & a, for integers
	OpOrScalar         = loops.OpOrScalar         // x | a, for integers
	OpXorScalar        = loops.OpXorScalar        // x ^ a, for integers

	// These compare x with a, and write a Byte: 1 or 0.
	OpLtScalar = loops.OpLtScalar
	OpLeScalar = loops.OpLeScalar
	OpGtScalar = loops.OpGtScalar
	OpGeScalar = loops.OpGeScalar
	OpEqScalar = loops.OpEqScalar
	OpNeScalar = loops.OpNeScalar
)

// Operations on two runs.
const (
	// These compare x with y, and write a Byte: 1 or 0.
	OpLt = loops.OpLt
	OpLe = loops.OpLe
	OpGt = loops.OpGt
	OpGe = loops.OpGe
	OpEq = loops.OpEq
	OpNe = loops.OpNe

	OpAdd        = loops.OpAdd        // x + y
	OpSub        = loops.OpSub        // x - y
	OpMul        = loops.OpMul        // x * y
	OpDiv        = loops.OpDiv        // x / y
	OpAddScaled  = loops.OpAddScaled  // x + a*y
	OpLerp       = loops.OpLerp       // x + a*(y-x), for Float and Double
	OpFmod       = loops.OpFmod       // what x / y leaves, with the sign of x
	OpRemainder  = loops.OpRemainder  // what x / y leaves, with the sign of y
	OpPow        = loops.OpPow        // x to the power y
	OpAtan2      = loops.OpAtan2      // the angle whose tangent is x/y, for Float and Double
	OpMin        = loops.OpMin        // x < y ? x : y
	OpMax        = loops.OpMax        // x > y ? x : y
	OpShiftLeft  = loops.OpShiftLeft  // x << y; x * 2^y for Float and Double
	OpShiftRight = loops.OpShiftRight // x >> y, shifting in zeros; x / 2^y for Float and Double
	OpAnd        = loops.OpAnd        // x & y, for integers
	OpOr         = loops.OpOr         // x | y, for integers
	OpXor        = loops.OpXor        // x ^ y, for integers
)

// Operations on three runs.
const (
	OpAddMul = loops.OpAddMul // x + a*y*z
	OpAddDiv = loops.OpAddDiv // x + a*y/z
)
