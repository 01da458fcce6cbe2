package loops

import "math"

// Package math is not within 2 ulp everywhere: on amd64 its Exp overflows
// early, and its Log misreads denormals.

// ln2Head is short enough for its product with any exponent to be exact.
const (
	ln2Head = 0x1.62e42fee00000p-1
	ln2Tail = math.Ln2 - ln2Head
)

func exp(x float64) float64 { return expOfSum(x, 0) }

// expOfSum is exp(head+tail), as 2^n * exp(r) where r is small enough for
// fourteen terms of the series.
func expOfSum(head, tail float64) float64 {
	switch {
	case head < -746:
		return 0
	case !(head < 710):
		return head * math.Inf(1)
	}
	n := math.Floor(head*math.Log2E + 0.5)
	r, rTail := exactSum(head-n*ln2Head, tail-n*ln2Tail)
	z := r * r
	even := 1./2 + z*(1./24+z*(1./720+z*(1./40320+z*(1./3628800+z*(1./479001600)))))
	odd := 1./6 + z*(1./120+z*(1./5040+z*(1./362880+z*(1./39916800+z*(1./6227020800)))))
	e, lost := exactSum(1, r)
	e += lost + rTail*e + z*(even+r*odd)
	if math.Abs(n) > 1022 {
		return math.Ldexp(e, int(n))
	}
	return e * math.Float64frombits(uint64(n+1023)<<52)
}

func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// sigmoid takes back what rounding 1+e loses, which would cost up to an ulp.
func sigmoid(x float64) float64 {
	e := exp(-math.Abs(x))
	numerator, denominator := choose(x < 0, e, 1), 1+e
	q := numerator / denominator
	return q + (math.FMA(-q, denominator, numerator)-q*(1-denominator+e))/denominator
}

// exactSum returns x+y and what rounding it lost. x is zero or the greater.
func exactSum(x, y float64) (head, tail float64) {
	head = x + y
	return head, x - head + y
}

// exactTimes returns (x+xTail)*y and what rounding it lost.
func exactTimes(x, xTail, y float64) (head, tail float64) {
	head = float64(x * y)
	return head, math.FMA(x, y, -head) + xTail*y
}

// pow is exp(y*log(x)) in twice the precision, so that a power which a float64
// can hold comes out exact. The error of math.Pow grows with y.
func pow(x, y float64) float64 {
	if x == 0 || y == 0 || math.IsNaN(x-x) || !(math.Abs(y) < 1<<62) || x < 0 && y != math.Trunc(y) {
		return math.Pow(x, y)
	}
	head, tail := preciseLog(math.Abs(x))
	power := expOfSum(exactTimes(head, tail, y))
	return choose(x < 0 && int64(y)&1 == 1, -power, power)
}

// preciseLog is 2*atanh(s) with s = (m-1)/(m+1), where x = m * 2^n.
func preciseLog(x float64) (head, tail float64) {
	m, n := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, n = 2*m, n-1
	}
	d, dTail := exactSum(1, m)
	s := (m - 1) / d
	lost := 2 * (math.FMA(-s, d, m-1) - s*dTail) / d
	z, zTail := exactTimes(s, 0, s)
	cube, cubeTail := exactTimes(z, zTail, s)
	second, secondTail := exactTimes(cube, cubeTail, 2./3)
	rest := 0.0
	for _, c := range [...]float64{2. / 25, 2. / 23, 2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5} {
		rest = (rest + c) * z
	}
	const beyondTwoThirds = 0x1p-53 / 3
	terms, termsTail := exactSum(2*s, second)
	head, tail = exactSum(float64(n)*ln2Head, terms)
	return exactSum(head, tail+termsTail+secondTail+float64(n)*ln2Tail+lost*(1+z)+cube*(rest+beyondTwoThirds))
}

// Those of package math lose half their digits near 1.
func asin(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
func acos(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

// withoutOverflow returns sinh or cosh, which stay finite a little beyond exp.
func withoutOverflow(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if math.Abs(x) < 700 {
			return f(x)
		}
		return f(x/2) * exp(math.Abs(x)/2)
	}
}
