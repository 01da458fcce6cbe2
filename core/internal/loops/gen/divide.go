package main

import "math"

// divisions describes the loops that give what a division leaves, and those that
// divide integers, for which there is no vector instruction.
func (m *machine) divisions() {
	m.wideLoop("Remainder", "xy", m.remainder)
	m.wideLoop("RemainderScalar", "xa", m.remainder)
	m.install("t.setModerateLoop(OpFmodScalar, %s, %s)", m.element.name,
		m.wideRoutine("FmodScalar", "xa", func(_ element, in ...vector) vector { return m.fmod(in[0], in[1]) }))
	if m.element != double {
		return
	}
	for _, e := range []element{byte8, char, short, int32s} {
		m.integerDivision("Div", e, m.div)
		m.integerDivision("Fmod", e, func(x, y vector) vector { return m.fnma(m.round(roundTowardZero, m.div(x, y)), y, x) })
		m.integerDivision("Remainder", e, func(x, y vector) vector { return m.remainder(double, x, y) })
	}
}

// remainder rounds the quotient to e first, as Torch7 does.
func (m *machine) remainder(e element, x, y vector) vector {
	quotient := m.div(x, y)
	if e == float {
		quotient = m.op("VCVTPS2PD", m.narrowed("VCVTPD2PS", quotient))
	}
	return m.sub(x, m.mul(y, m.round(roundDown, quotient)))
}

// fmod is exact while the quotient is within one of the truth.
func (m *machine) fmod(x, y vector) vector {
	a, b := m.abs(x), m.abs(y)
	quotient := m.round(roundTowardZero, m.div(a, b))
	left := m.choose(m.compare(a, less, b), a, m.fnma(quotient, b, a))
	left = m.add(left, m.where(m.compare(left, less, m.constant(0)), b))
	hard := m.compare(quotient, atLeast, m.constant(math.Ldexp(1, m.fractionBits())))
	return m.except(hard, x, m.withSignOf(x, left))
}

// integerDivision emits a Loop over whole vectors of e, whose scalar is a Double.
// No quotient of 32-bit integers is near enough to the next to be rounded to it.
func (m *machine) integerDivision(op string, e element, f func(x, y vector) vector) {
	name := m.routine(lowerFirst(op)+e.name+"As", loopSignature, func() {
		dst, x, a := m.arg("dst"), m.arg("x"), m.scalarArg("a")
		m.sweepWhole(m.arg("n"), 1, func() { m.storeConverted(dst, e, f(m.loadConverted(x, e), a)) })
		m.MOVB(immediate(1)[0], m.result())
	})
	m.install("t.setDivision(Op%sScalar, %s, %d, %s)", op, e.name, m.lanes(), name)
}
