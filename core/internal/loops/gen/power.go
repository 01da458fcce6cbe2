package main

import "math"

// pair is a number held as the sum of two, for twice the precision.
type pair struct{ head, tail vector }

// exactSum is x + y, where x has no bits below the last place of y.
func (m *machine) exactSum(x, y vector) pair {
	head := m.add(x, y)
	return pair{head, m.add(m.sub(x, head), y)}
}

// times is x * y, less the rounding of the products with its tail.
func (m *machine) times(x pair, y vector) pair {
	head := m.mul(x.head, y)
	return pair{head, m.fma(x.tail, y, m.into(m.copies(len(head), head), "VFMSUB231P?", x.head, y))}
}

// pow is x to the power y, with C's special cases. It computes in Double, which
// leaves digits to spare where the result is a Float.
func (m *machine) pow(result element, x, y vector) vector {
	x, y = m.copies(width(x, y), x), m.limited(y, math.MaxFloat64)
	var power vector
	if result == float {
		power = m.exp(m.mul(y, m.log(m.abs(x))))
	} else {
		power = m.precisePow(m.abs(x), y)
	}
	zero, one, half := m.constant(0), m.constant(1), m.mul(y, m.constant(0.5))
	odd := m.compare(m.sub(half, m.round(roundDown, half)), equal, m.constant(0.5))
	power = m.or(power, m.where(odd, m.and(x, m.signBit())))

	negative := m.both(m.compare(x, less, zero), m.compare(x, greater, m.constant(math.Inf(-1))))
	fraction := m.compare(y, notEqual, m.round(roundDown, y))
	power = m.choose(m.both(negative, fraction), m.pattern(quietNaN), power)
	return m.choose(m.both(m.compare(y, notEqual, zero), m.compare(x, notEqual, one)), power, one)
}

const quietNaN = 0x7ff8 << 48

// precisePow is exp(y*log(x)) in pairs. It strays so little that a power which
// a Double can hold comes out exact.
func (m *machine) precisePow(x, y vector) vector {
	log := m.preciseLog(x)
	rough := m.mul(log.head, y)
	p := m.times(m.exactSum(log.head, log.tail), y)
	// Beyond the limit a tail may be NaN, and makes no difference.
	finite := m.compare(m.abs(rough), less, m.constant(m.expLimit()))
	p = pair{m.choose(finite, p.head, m.limited(rough, m.expLimit())), m.where(finite, p.tail)}

	head, tail := m.splitLn2()
	n := m.round(roundToEven, m.mul(p.head, m.constant(math.Log2E)))
	r := m.exactSum(m.fnma(n, m.constant(head), p.head), m.fnma(n, m.constant(tail), p.tail))
	sum := m.exactSum(m.constant(1), r.head)
	rest := m.fma(m.expRest(r.head), m.mul(r.head, r.head), m.fma(r.tail, sum.head, sum.tail))
	return m.scale(m.add(sum.head, rest), n)
}

// preciseLog is the series of log, with its first two terms in pairs.
func (m *machine) preciseLog(x vector) pair {
	mantissa, exponent := m.decompose(x)
	f, d := m.sub(mantissa, m.constant(1)), m.exactSum(m.constant(1), mantissa)
	reciprocal := m.inv(d.head)
	s := m.mul(f, reciprocal)
	lost := m.mul(m.fnma(s, d.tail, m.fnma(s, d.head, f)), m.add(reciprocal, reciprocal))

	square := m.times(pair{s, m.constant(0)}, s)
	cube, series := m.times(square, s), atanhSeries()
	rest := m.polynomial(square.head, series[2:].fit(0, 0.04, 9))
	rest = m.fma(rest, square.head, m.constant(rounded(minus(series[1], exact(2./3)))))
	rest = m.fma(rest, cube.head, m.fma(lost, square.head, lost))
	second := m.times(cube, m.constant(2./3))
	terms := m.exactSum(m.add(s, s), second.head)

	head, tail := m.splitLn2()
	sum := m.exactSum(m.mul(exponent, m.constant(head)), terms.head)
	small := m.fma(exponent, m.constant(tail), m.add(sum.tail, m.add(terms.tail, second.tail)))
	return pair{sum.head, m.add(small, rest)}
}
