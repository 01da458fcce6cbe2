package main

import "math"

// circular emits the Loop of sin, or of cos.
func (m *machine) circular(op string) {
	name := m.wideRoutine(op, "x", func(e element, in ...vector) vector {
		x, sine := in[0], byPrecision(e, m.shortSine, m.sine)
		great := m.compare(m.abs(x), greater, m.constant(1<<40))
		if op == "Cos" {
			return m.except(great, x, sine(m.abs(x), 1))
		}
		return m.except(great, x, m.xor(sine(m.abs(x), 0), m.and(x, m.signBit())))
	})
	m.install("t.setModerateLoop(Op%s, %s, %s)", op, m.element.name, name)
}

// shortSine is sine for a result in Float. Doubles have digits to spare for that,
// so one polynomial covers half a turn, and nothing is kept in pairs.
func (m *machine) shortSine(x vector, quarters float64) vector {
	pi := plus(halfPi(), halfPi())
	n := m.round(roundToEven, m.fma(x, m.constant(1/math.Pi), m.constant(quarters/2)))
	turns := m.sub(n, m.constant(quarters/2))
	r := m.fnma(turns, m.constant(rounded(minus(pi, exact(rounded(pi))))), m.fnma(turns, m.constant(rounded(pi)), x))

	const reach = 2.48 // a little over (π/2)²
	sin := m.mul(r, m.polynomial(m.mul(r, r), circularSeries(1).fit(0, reach, 6)))
	// Whether n is odd lands in the last bit.
	return m.xor(sin, m.shiftLeft(m.add(n, m.constant(math.Ldexp(1, m.fractionBits()))), 63))
}

// sine is sin(x + quarters*π/2), for an x that is not negative.
func (m *machine) sine(x vector, quarters float64) vector {
	// Three Doubles hold enough of π/2 for the nearest that x comes to a multiple.
	var parts [3]vector
	for i, rest := 0, halfPi(); i < len(parts); i++ {
		parts[i], rest = m.constant(rounded(rest)), minus(rest, exact(rounded(rest)))
	}
	n := m.round(roundToEven, m.mul(x, m.constant(2/math.Pi)))
	second := m.times(pair{parts[1], parts[2]}, m.neg(n))
	left := m.exactSum(m.fnma(n, parts[0], x), second.head)
	r, lost := left.head, m.add(left.tail, second.tail)

	const reach = 0.62 // a little over (π/4)²
	z := m.mul(r, r)
	sin := m.add(r, m.fma(m.polynomial(z, circularSeries(1)[1:].fit(0, reach, 7)), m.mul(z, r), lost))
	cos := m.fnma(r, lost, m.mul(m.polynomial(z, circularSeries(0)[2:].fit(0, reach, 6)), m.mul(z, z)))
	cos = m.add(m.constant(1), m.fnma(z, m.constant(0.5), cos))

	// The quadrant lands in the last two bits.
	quadrant := m.add(n, m.constant(math.Ldexp(1, m.fractionBits())+quarters))
	odd := m.compare(m.or(m.shiftLeft(quadrant, 63), m.constant(1)), less, m.constant(0))
	return m.xor(m.choose(odd, cos, sin), m.and(m.shiftLeft(quadrant, 62), m.signBit()))
}
