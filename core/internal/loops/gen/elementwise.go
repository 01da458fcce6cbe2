package main

import (
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const loopSignature = "(dst, x, y, z pointer, n int, a, b Value) bool"

// simple is the unrolling of a loop that does little but wait for memory.
const simple = 4

// formula gives dst from operands, in the order that its loop lists them.
type formula func(in ...vector) vector

func unary(f func(x vector) vector) formula {
	return func(in ...vector) vector { return f(in[0]) }
}

func binary(f func(x, y vector) vector) formula {
	return func(in ...vector) vector { return f(in[0], in[1]) }
}

// elementwise describes the loops that write their own element type. Those before
// Exp give the same bits as their Go twins, so nothing in them is fused.
func (m *machine) elementwise() {
	m.loop("Fill", "a", simple, func(in ...vector) vector { return in[0] })
	m.loop("Neg", "x", simple, unary(m.neg))
	m.loop("Abs", "x", simple, unary(m.abs))
	m.loop("Sign", "x", 1, unary(m.sign))
	m.loop("Sqrt", "x", 1, unary(m.sqrt))
	m.loop("Rsqrt", "x", 1, unary(func(x vector) vector { return m.inv(m.sqrt(x)) }))
	m.loop("Inv", "x", 1, unary(m.inv))
	m.loop("Floor", "x", 1, unary(func(x vector) vector { return m.round(roundDown, x) }))
	m.loop("Ceil", "x", 1, unary(func(x vector) vector { return m.round(roundUp, x) }))
	m.loop("Round", "x", 1, unary(m.roundHalfAway))
	m.loop("Trunc", "x", 1, unary(func(x vector) vector { return m.round(roundTowardZero, x) }))
	m.loop("Frac", "x", 1, unary(func(x vector) vector { return m.sub(x, m.round(roundTowardZero, x)) }))

	m.loopPair("Add", simple, m.add)
	m.loopPair("Sub", simple, m.sub)
	m.loopPair("Mul", simple, m.mul)
	m.loopPair("Div", 1, m.div)
	m.loopPair("Min", simple, m.min)
	m.loopPair("Max", simple, m.max)
	m.loop("Clamp", "xab", 1, func(in ...vector) vector {
		x, least, most := in[0], in[1], in[2]
		return m.choose(m.compare(x, less, least), least, m.min(most, x))
	})
	m.loop("AddScaled", "xay", simple, func(in ...vector) vector { return m.add(in[0], m.mul(in[1], in[2])) })
	m.loop("Lerp", "xay", 1, func(in ...vector) vector { return m.add(in[0], m.mul(in[1], m.sub(in[2], in[0]))) })
	m.loop("AddMul", "xayz", 2, func(in ...vector) vector { return m.add(in[0], m.mul(m.mul(in[1], in[2]), in[3])) })
	m.loop("AddDiv", "xayz", 1, func(in ...vector) vector { return m.add(in[0], m.div(m.mul(in[1], in[2]), in[3])) })
	m.loop("Gate", "xay", 2, func(in ...vector) vector { return m.where(m.compare(in[0], notLessOrEqual, in[1]), in[2]) })
	m.loop("Leak", "xay", 2, func(in ...vector) vector {
		return m.mul(in[2], m.choose(m.compare(in[0], greater, m.constant(0)), m.constant(1), in[1]))
	})
	m.loop("SigmoidSlope", "xy", 2, binary(func(x, y vector) vector { return m.mul(m.mul(y, m.sub(m.constant(1), x)), x) }))
	m.loop("TanhSlope", "xy", 2, binary(func(x, y vector) vector { return m.mul(y, m.sub(m.constant(1), m.mul(x, x))) }))
	m.setField("affine", "(dst, x pointer, n int, center, gain, shift Value)", func() {
		dst, x, center, gain, shift := m.arg("dst"), m.arg("x"), m.scalarArg("center"), m.scalarArg("gain"), m.scalarArg("shift")
		m.sweep(m.arg("n"), simple, func() { m.store(dst, m.add(m.mul(m.sub(m.load(x), center), gain), shift)) })
	})

	m.loop("Exp", "x", 2, unary(m.exp))
	m.loop("Log", "x", 2, unary(m.log))
	m.loop("Log1p", "x", 1, unary(m.log1p))
	m.loop("Tanh", "x", 2, unary(m.tanh))
	m.loop("Sigmoid", "x", 2, unary(m.sigmoid))
	m.circular("Sin")
	m.circular("Cos")
	m.wideLoop("Pow", "xy", m.pow)
	m.wideLoop("PowScalar", "xa", m.pow)
	m.wideLoop("ScalarPow", "ax", m.pow)
}

func (m *machine) sign(x vector) vector {
	zero := m.constant(0)
	return m.where(m.compare(m.abs(x), greater, zero), m.withSignOf(x, m.constant(1)))
}

// roundHalfAway adds the greatest number below one half; adding a half itself
// would carry that very number up to 1.
func (m *machine) roundHalfAway(x vector) vector {
	return m.round(roundTowardZero, m.add(x, m.withSignOf(x, m.pattern(m.bitsOf(0.5)-1))))
}

// except gives result, but leaves x in the lanes that are too hard, and then
// makes the Loop return false.
func (m *machine) except(hard mask, x, result vector) vector {
	lanes, easy := m.bits(hard[0]), m.label("easy")
	m.TESTQ(lanes, lanes)
	m.JZ(easy)
	m.MOVB(U8(0), m.result())
	m.mark(easy)
	return m.choose(hard, x, result)
}

// loop emits the Loop of an Op. Each letter of operands names a parameter. A
// simple loop also gets a version that writes past the cache.
func (m *machine) loop(op, operands string, unroll int, f formula) {
	m.setLoop(op, m.loopRoutine(op, operands, m.element, func(dst reg.Register, inputs func() []vector) {
		m.sweep(m.arg("n"), unroll, func() { m.store(dst, f(inputs()...)) })
	}))
	if unroll != simple {
		return
	}
	name := m.loopRoutine(op+"Streaming", operands, m.element, func(dst reg.Register, inputs func() []vector) {
		m.sweepWhole(m.arg("n"), 1, func() { m.into(m.places(dst, m.element), "VMOVNTP?", f(inputs()...)) })
		m.SFENCE()
	})
	m.install("t.setStreaming(Op%s, %s, %s)", op, m.element.name, name)
}

func (m *machine) setLoop(op, name string) {
	m.install("%s.loops[Op%s] = %s", m.element.slot(), op, name)
}

// wideLoop is loop for two operands that f takes in Double, whatever their type e.
func (m *machine) wideLoop(op, operands string, f func(e element, x, y vector) vector) {
	m.setLoop(op, m.wideRoutine(op, operands, func(e element, in ...vector) vector { return f(e, in[0], in[1]) }))
}

func (m *machine) wideRoutine(op, operands string, f func(e element, in ...vector) vector) string {
	e := m.element
	return m.loopRoutine(op, operands, double, func(dst reg.Register, inputs func() []vector) {
		m.sweep(m.arg("n"), 1, func() { m.storeNarrow(dst, e, f(e, inputs()...)) })
	})
}

// loopPair emits an Op on two runs, and its like on a run and a scalar.
func (m *machine) loopPair(op string, unroll int, f func(x, y vector) vector) {
	m.loop(op, "xy", unroll, binary(f))
	m.loop(op+"Scalar", "xa", unroll, binary(f))
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }

// loopRoutine emits what all Loops share. Within a sweep, inputs loads operands
// as the type in which the loop computes.
func (m *machine) loopRoutine(op, operands string, computes element, body func(dst reg.Register, inputs func() []vector)) string {
	return m.routine(lowerFirst(op), loopSignature, func() {
		runs, scalars := make([]reg.Register, len(operands)), make([]vector, len(operands))
		for i, letter := range operands {
			if letter >= 'x' {
				runs[i] = m.arg(string(letter))
			} else if scalars[i] = m.scalarArg(string(letter)); computes != m.element {
				scalars[i] = m.op("VCVTPS2PD", vector{low(scalars[i][0], m.bytes/2)})
			}
		}
		e := m.widen(computes)
		m.MOVB(U8(1), m.result())
		body(m.arg("dst"), func() []vector {
			in := append([]vector(nil), scalars...)
			for i, run := range runs {
				if run != nil {
					in[i] = m.loadWide(run, e)
				}
			}
			return in
		})
	})
}

// comparisons describes the loops that write bytes. AVX2 cannot mask a store
// of bytes, so they take whole vectors and leave the rest to their twins.
func (m *machine) comparisons() {
	for _, c := range []struct {
		op    string
		holds predicate
	}{{"Lt", less}, {"Le", lessOrEqual}, {"Gt", greater}, {"Ge", atLeast}, {"Eq", equal}, {"Ne", notEqual}} {
		m.comparison(c.op, func(x, y vector) vector { return vector(m.compare(x, c.holds, y)) })
	}
}

// comparison emits an Op on two runs and its like on a run and a scalar, given
// the code for their mask.
func (m *machine) comparison(op string, holds func(x, y vector) vector) {
	m.wholeLoop(op, "xy", binary(holds), m.storeFlags)
	m.wholeLoop(op+"Scalar", "xa", binary(holds), m.storeFlags)
}

// wholeLoop emits a Loop that takes only whole vectors.
func (m *machine) wholeLoop(op, operands string, f formula, store func(dst reg.Register, v vector)) {
	name := m.loopRoutine(op, operands, m.element, func(dst reg.Register, inputs func() []vector) {
		m.sweepWhole(m.arg("n"), 1, func() { store(dst, f(inputs()...)) })
	})
	m.install("t.setPartialLoop(Op%s, %s, %d, %s)", op, m.element.name, m.lanes(), name)
}

// storeFlags stores a mask as bytes that are 1 or 0.
func (m *machine) storeFlags(run reg.Register, flags vector) {
	bytes := m.XMM()
	switch {
	case m.hasAVX512():
		ones := m.pattern(math.MaxUint64 / 0xff)
		m.VMOVDQU8_Z(low(ones[0], 16), flags[0], bytes)
	case m.element.size == 1:
		m.store(run, m.op("VPABSB", flags))
		return
	default:
		m.VEXTRACTF128(U8(1), flags[0], bytes)
		m.VPACKSSWB(bytes, low(flags[0], 16), bytes)
		for size := m.element.size; size > 2; size /= 2 {
			m.VPACKSSWB(bytes, bytes, bytes)
		}
		m.VPABSB(bytes, bytes)
	}
	m.storeFirst(m.places(run, byte8), vector{bytes}, m.lanes())
}

// storeFirst stores the first bytes of each register of v.
func (m *machine) storeFirst(to, v vector, bytes int) {
	switch bytes {
	case 2:
		m.into(to, "VPEXTRW", immediate(0), v)
	case 4:
		m.into(to, "VMOVD", v)
	case 8:
		m.into(to, "VMOVQ", v)
	default:
		m.into(to, "VMOVUPS", v)
	}
}
