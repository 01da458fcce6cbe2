package loops

import (
	"math"
	"sync"
)

// table holds every loop of one instruction set. It never changes once built.
type table struct {
	name  string
	types [typeCount]loopSet

	recur    func(words, far pointer, n int)
	uniforms func(dst, words pointer, n int, low, width float64)
	prefetch func(x pointer, bytesApart, count int) // nil in Go, which has no means
	orthogonals
}

// loopSet is the loops that read one element type.
type loopSet struct {
	loops     [opCount]Loop
	streaming [opCount]Loop // nil for most
	convertTo [typeCount]func(dst, src pointer, n int)
	correlate func(dst, x, taps pointer, n, stride, rows, cols int)
	affine    func(dst, x pointer, n int, center, gain, shift Value)
	moves
	reductions
	products
	stencils
	transforms [transformCount]transformer
}

// active is the table that the exported functions use.
var active = sync.OnceValue(func() *table {
	sets := instructionSets()
	return newTable(sets[len(sets)-1])
})

// InstructionSet returns the name of the instructions in use: "AVX-512",
// "AVX2", "NEON", or "generic" for the Go loops.
func InstructionSet() string { return active().name }

// instructionSet replaces some loops of a table with its own.
type instructionSet struct {
	name    string
	install func(*table)
}

// instructionSets lists what this processor can run, the fastest last.
func instructionSets() []instructionSet {
	return append([]instructionSet{{"generic", func(*table) {}}}, assemblySets()...)
}

func newTable(set instructionSet) *table {
	t := &table{name: set.name, recur: recur, uniforms: uniforms}
	t.orthogonals = orthogonals{rotate, reflect, t.types[Double].mirrorByRuns}
	installInteger[uint8](&t.types[Byte])
	installInteger[int8](&t.types[Char])
	installInteger[int16](&t.types[Short])
	installInteger[int32](&t.types[Int])
	installInteger[int64](&t.types[Long])
	installFloating[float32](&t.types[Float])
	installFloating[float64](&t.types[Double])
	t.types[Half].convertTo = [typeCount]func(dst, src pointer, n int){
		fromHalf[uint8], fromHalf[int8], fromHalf[int16], fromHalf[int32], fromHalf[int64],
		fromHalf[float32], fromHalf[float64],
	}
	set.install(t)
	t.shareMoves()
	addSimplePowers[float32](&t.types[Float].loops)
	addSimplePowers[float64](&t.types[Double].loops)
	return t
}

// installReal sets the loops that every type with arithmetic has.
func installReal[T Real](s *loopSet) {
	s.loops = [opCount]Loop{
		OpFill: fill[T], OpNeg: neg[T], OpSign: sign[T], OpClamp: clamp[T],
		OpAdd: add[T], OpAddScalar: addScalar[T],
		OpSub: sub[T], OpSubScalar: subScalar[T],
		OpMul: mul[T], OpMulScalar: mulScalar[T],
		OpDiv: div[T], OpDivScalar: divScalar[T],
		OpMin: lesser[T], OpMinScalar: lesserScalar[T],
		OpMax: greater[T], OpMaxScalar: greaterScalar[T],
		OpAddScaled: addScaled[T], OpAddMul: addMul[T], OpAddDiv: addDiv[T],
		OpLt: lt[T], OpLe: le[T], OpGt: swapped(lt[T]), OpGe: swapped(le[T]), OpEq: eq[T], OpNe: ne[T],
		OpLtScalar: ltScalar[T], OpLeScalar: leScalar[T], OpGtScalar: gtScalar[T],
		OpGeScalar: geScalar[T], OpEqScalar: eqScalar[T], OpNeScalar: neScalar[T],
	}
	s.convertTo = [typeCount]func(dst, src pointer, n int){
		convert[uint8, T], convert[int8, T], convert[int16, T], convert[int32, T], convert[int64, T],
		convert[float32, T], convert[float64, T], toHalf[T],
	}
	s.moves, s.products, s.correlate = movesOf[T](), productsOf[T](s), s.correlateByTaps
}

func installInteger[T integer](s *loopSet) {
	installReal[T](s)
	s.reductions = reductionsOf[T, int64]()
	l := &s.loops
	l[OpAbs] = absInteger[T]
	l[OpAnd], l[OpAndScalar] = and[T], andScalar[T]
	l[OpOr], l[OpOrScalar] = or[T], orScalar[T]
	l[OpXor], l[OpXorScalar] = xor[T], xorScalar[T]
	l[OpFmod], _ = pairwise(fmodInteger[T])
	l[OpRemainder], _ = pairwise(remainderInteger[T])
	l[OpFmodScalar], l[OpRemainderScalar] = fmodScalar[T], remainderScalar[T]
	l[OpShiftLeft], _ = pairwise(shiftLeftInteger[T])
	l[OpShiftRight], _ = pairwise(shiftRightInteger[T])
	l[OpShiftLeftScalar] = via(&l[OpMulScalar], func(count T) T { return 1 << uint64(count) })
	l[OpShiftRightScalar] = shiftRightScalar[T]
	l[OpPow], l[OpPowScalar] = pairwise(powInteger[T])
	_, l[OpScalarPow] = pairwise(func(x, a T) (T, bool) { return powInteger(a, x) })
}

func installFloating[T Floating](s *loopSet) {
	installReal[T](s)
	s.reductions = reductionsOf[T, float64]()
	s.stencils, s.transforms = stencilsOf[T](), transformsOf[T](s)
	l := &s.loops
	for op, f := range [...]func(float64) float64{
		OpExp: exp, OpLog: log, OpLog1p: math.Log1p, OpLgamma: lgamma, OpSigmoid: sigmoid,
		OpSin: math.Sin, OpCos: math.Cos, OpTan: math.Tan, OpAsin: asin, OpAcos: acos, OpAtan: math.Atan,
		OpSinh: withoutOverflow(math.Sinh), OpCosh: withoutOverflow(math.Cosh), OpTanh: math.Tanh,
		OpFloor: math.Floor, OpCeil: math.Ceil, OpRound: math.Round, OpTrunc: math.Trunc, OpFrac: frac,
	} {
		if f != nil {
			l[op] = mapped[T](f)
		}
	}
	l[OpAbs], l[OpSqrt], l[OpRsqrt], l[OpInv], l[OpLerp] = absFloating[T], sqrt[T], rsqrt[T], inv[T], lerp[T]
	l[OpGate], l[OpLeak], l[OpSigmoidSlope], l[OpTanhSlope], s.affine = gate[T], leak[T], sigmoidSlope[T], tanhSlope[T], affine[T]
	l[OpAtan2], _ = pairwiseFloating[T](math.Atan2)
	l[OpFmod], l[OpFmodScalar] = pairwiseFloating[T](fmod)
	l[OpRemainder], l[OpRemainderScalar] = pairwise(remainderFloating[T])
	l[OpShiftLeft], _ = pairwiseFloating[T](func(x, y float64) float64 { return x * math.Exp2(y) })
	l[OpShiftRight], _ = pairwiseFloating[T](func(x, y float64) float64 { return x / math.Exp2(y) })
	factor := func(count T) T { return T(math.Exp2(float64(count))) }
	l[OpShiftLeftScalar], l[OpShiftRightScalar] = via(&l[OpMulScalar], factor), via(&l[OpDivScalar], factor)
	_, l[OpScalarPow] = pairwiseFloating[T](func(x, a float64) float64 { return pow(a, x) })
	l[OpPow], l[OpPowScalar] = pairwiseFloating[T](pow)
}

// shareMoves lends the loops that only move bits to other types of their size.
func (t *table) shareMoves() {
	fillWords := t.types[Double].loops[OpFill]
	t.types[Byte].loops[OpFill] = fillByWords[uint8](fillWords)
	t.types[Short].loops[OpFill] = fillByWords[int16](fillWords)
	for _, pair := range [...][2]Type{{Char, Byte}, {Half, Short}, {Int, Float}, {Long, Double}} {
		borrower, lender := &t.types[pair[0]], &t.types[pair[1]]
		borrower.loops[OpFill], borrower.moves = lender.loops[OpFill], lender.moves
	}
}
