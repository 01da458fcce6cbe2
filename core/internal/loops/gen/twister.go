package main

import "math"

// twister describes the Mersenne Twister's loops. The recurrence has the lanes
// of Float, and the conversion to uniform numbers those of Double.
func (m *machine) twister() {
	if m.element == float {
		m.install("t.recur = %s", m.routine("recur", "(words, far pointer, n int)", m.recur))
	} else {
		m.install("t.uniforms = %s", m.routine("uniforms", "(dst, words pointer, n int, low, width float64)", m.uniforms))
	}
}

func (m *machine) recur() {
	words, far, next := m.arg("words"), m.arg("far"), m.arg("words")
	m.ADDQ(immediate(4)[0], next)
	m.sweep(m.arg("n"), 1, func() {
		following := m.load(next)
		joined := m.or(m.and(m.load(words), m.signBit()), m.abs(following))
		odd := m.op("VPSRAD", immediate(31), m.shiftLeft(following, 31))
		m.store(words, m.xor(m.xor(m.load(far), m.shiftRight(joined, 1)), m.and(odd, m.pattern(0x9908b0df))))
	})
}

func (m *machine) uniforms() {
	dst, words, low, width := m.arg("dst"), m.arg("words"), m.scalarArg("low"), m.scalarArg("width")
	m.sweep(m.arg("n"), 2, func() {
		w := m.loadDoubled("VPMOVZXDQ", words)
		w = m.xor(w, m.shiftRight(w, 11))
		w = m.xor(w, m.and(m.shiftLeft(w, 7), m.pattern(0x9d2c5680)))
		w = m.xor(w, m.and(m.shiftLeft(w, 15), m.pattern(0xefc60000)))
		w = m.xor(w, m.shiftRight(w, 18))
		// The last bit of this number is worth 2^-32.
		base := m.constant(math.Ldexp(1, m.fractionBits()-32))
		m.store(dst, m.add(m.mul(m.sub(m.or(w, base), base), width), low))
	})
}
