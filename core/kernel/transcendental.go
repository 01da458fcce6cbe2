package kernel

import "math"

// Package math is not within 2 ulp everywhere: on amd64 its Exp overflows
// early, and its Log misreads denormals.

// ln2Head is short enough for its product with any exponent to be exact.
const (
	ln2Head = 0x1.62e42fee00000p-1
	ln2Tail = math.Ln2 - ln2Head
)

// exp is 2^n * exp(r), where r is small enough for fourteen terms of the series.
func exp(x float64) float64 {
	const limit = 746 // beyond where the result is infinite, or zero
	if math.IsNaN(x) {
		return x
	}
	x = choose(x < -limit, -limit, choose(x > limit, limit, x))
	n := math.Floor(x*math.Log2E + 0.5)
	r := x - n*ln2Head - n*ln2Tail
	z := r * r
	even := 1./2 + z*(1./24+z*(1./720+z*(1./40320+z*(1./3628800+z*(1./479001600)))))
	odd := 1./6 + z*(1./120+z*(1./5040+z*(1./362880+z*(1./39916800+z*(1./6227020800)))))
	e := 1 + (r + z*(even+r*odd))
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
