package main

import "math"

func (m *machine) fractionBits() int { return byPrecision(m.element, 23, 52) }
func (m *machine) exponentBias() int { return byPrecision(m.element, 127, 1023) }

// polynomial evaluates coefficients, the constant first, by Horner's rule.
func (m *machine) polynomial(x vector, coefficients []float64) vector {
	last := len(coefficients) - 1
	sum := m.copies(len(x), m.constant(coefficients[last]))
	for i := last - 1; i >= 0; i-- {
		m.into(sum, "VFMADD213P?", m.constant(coefficients[i]), x)
	}
	return sum
}

// splitLn2 returns ln 2 as the sum of two positive elements. The first is short
// enough for its product with any exponent to be exact.
func (m *machine) splitLn2() (head, tail float64) {
	scale := math.Ldexp(1, m.fractionBits()-11)
	head = math.Floor(math.Ln2*scale) / scale
	return head, rounded(minus(ln2(), exact(head)))
}

// reduce finds an integer n and a small u such that exp(x) = 2^n * (1+u).
func (m *machine) reduce(x vector) (n, u vector) {
	head, tail := m.splitLn2()
	n = m.round(roundToEven, m.mul(x, m.constant(math.Log2E)))
	r := m.fnma(n, m.constant(tail), m.fnma(n, m.constant(head), x))
	return n, m.fma(m.expRest(r), m.mul(r, r), r)
}

// expRest is (exp(r) - 1 - r) / r², for an r within ln(2)/2 or a little more.
func (m *machine) expRest(r vector) vector {
	const reach = 0.3467
	return m.polynomial(r, expSeries()[2:].fit(-reach, reach, byPrecision(m.element, 6, 11)))
}

// limited returns x clamped to ±limit, or NaN if it is.
func (m *machine) limited(x vector, limit float64) vector {
	return m.max(m.constant(-limit), m.min(m.constant(limit), x))
}

// powerOfTwo returns 2^n for an integer n whose power is a normal number.
func (m *machine) powerOfTwo(n vector) vector {
	// Adding this leaves the biased exponent in the last bits of the fraction.
	shifter := math.Ldexp(1, m.fractionBits()) + float64(m.exponentBias())
	return m.shiftLeft(m.add(n, m.constant(shifter)), m.fractionBits())
}

// scale returns x * 2^n, rounded once, even to a denormal or to infinity.
func (m *machine) scale(x, n vector) vector {
	if m.hasAVX512() {
		return m.op("VSCALEFP?", n, x)
	}
	part := m.round(roundDown, m.mul(n, m.constant(0.5)))
	return m.mul(m.mul(x, m.powerOfTwo(part)), m.powerOfTwo(m.sub(n, part)))
}

// expLimit is beyond where exp overflows, and where exp(-x) becomes zero.
func (m *machine) expLimit() float64 { return byPrecision[float64](m.element, 105, 746) }

func (m *machine) exp(x vector) vector {
	n, u := m.reduce(m.limited(x, m.expLimit()))
	return m.scale(m.add(u, m.constant(1)), n)
}

// log uses log(1+f) = 2*atanh(s) with s = f/(2+f). The leading term 2s is
// written f - s*f, so that the error of the division touches only a correction.
func (m *machine) log(x vector) vector {
	mantissa, exponent := m.decompose(x)
	f := m.sub(mantissa, m.constant(1))
	s := m.div(f, m.add(mantissa, m.constant(1)))
	z := m.mul(s, s)
	p := m.polynomial(z, atanhSeries()[1:].fit(0, 0.04, byPrecision(m.element, 3, 8)))
	head, tail := m.splitLn2()
	correction := m.fnma(s, m.fnma(p, z, f), m.mul(exponent, m.constant(tail)))
	return m.fma(exponent, m.constant(head), m.add(f, correction))
}

// log1p makes up, to first order, for what rounding 1+x loses.
func (m *machine) log1p(x vector) vector {
	sum := m.add(x, m.constant(1))
	lost := m.div(m.sub(x, m.sub(sum, m.constant(1))), sum) // NaN where the result is infinite
	return m.withSignOf(x, m.add(m.log(sum), m.where(m.compare(lost, ordered, lost), lost)))
}

// decompose writes x as mantissa * 2^exponent, with the mantissa in [0.75, 1.5).
// The exponent of 0 is -Inf, and that of +Inf is +Inf. One of the two is NaN
// where x is negative or NaN.
func (m *machine) decompose(x vector) (mantissa, exponent vector) {
	if m.hasAVX512() {
		const aroundOneAndNaNIfNegative = 0b1111
		mantissa = m.op("VGETMANTP?", immediate(aroundOneAndNaNIfNegative), x)
		return mantissa, m.sub(m.op("VGETEXPP?", x), m.op("VGETEXPP?", mantissa))
	}
	shift, bias := m.fractionBits(), float64(m.exponentBias())
	unit := math.Ldexp(1, shift)
	denormal := m.compare(x, less, m.pattern(1<<shift))
	normal := m.choose(denormal, m.mul(x, m.constant(unit)), x)

	// The carry out of a fraction of one half or more raises the exponent.
	raised := m.op("VPADD#", m.pattern(1<<(shift-1)), normal)
	mantissa = m.op("VPADD#", m.constant(0.75), m.and(raised, m.pattern(1<<shift-1)))
	// As the last bits of unit, the biased exponent reads as a number.
	exponent = m.or(m.shiftRight(raised, shift), m.constant(unit))
	exponent = m.sub(m.sub(exponent, m.constant(unit+bias)), m.where(denormal, m.constant(float64(shift))))

	exponent = m.choose(m.compare(x, less, m.constant(math.Inf(1))), exponent, x)
	exponent = m.choose(m.compare(x, equal, m.constant(0)), m.constant(math.Inf(-1)), exponent)
	return mantissa, m.or(exponent, vector(m.compare(x, less, m.constant(0))))
}

// tanh is an odd polynomial near zero, and beyond that 1 - 2/(exp(2x)+1), once
// the subtraction no longer cancels.
func (m *machine) tanh(x vector) vector {
	if m.lanes() == tanhPieces {
		return m.tanhByPieces(x)
	}
	const near, saturated = 0.625, 20
	a := m.min(m.constant(saturated), m.abs(x))
	n, u := m.reduce(m.add(a, a))
	power := m.powerOfTwo(n)
	far := m.sub(m.constant(1), m.div(m.constant(2), m.fma(u, power, m.add(power, m.constant(1)))))

	z := m.mul(a, a)
	p := m.polynomial(z, tanhSeries()[1:].fit(0, near*near, byPrecision(m.element, 5, 11)))
	return m.withSignOf(x, m.choose(m.compare(a, less, m.constant(near)), m.fma(m.mul(p, z), a, a), far))
}

// sigmoid is 1/(1+e) or, for negative x, e/(1+e), where e = exp(-|x|) never
// overflows. The plain quotient is nearly 3 ulp out, so one Newton step takes
// back the roundings of the sum and of the division.
func (m *machine) sigmoid(x vector) vector {
	n, u := m.reduce(m.max(m.constant(-m.expLimit()), m.or(x, m.signBit())))
	e := m.scale(m.add(u, m.constant(1)), n)
	numerator := m.choose(m.compare(x, less, m.constant(0)), e, m.constant(1))
	denominator := m.add(e, m.constant(1))
	lost := m.add(m.sub(m.constant(1), denominator), e)
	reciprocal := m.inv(denominator)
	q := m.mul(numerator, reciprocal)
	residual := m.fnma(q, lost, m.fnma(q, denominator, numerator))
	return m.fma(residual, reciprocal, q)
}
