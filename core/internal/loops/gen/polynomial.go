package main

import (
	"math"
	"math/big"
)

// The polynomials of transcendental.go are derived here, in arithmetic far
// wider than Double, so that no table of coefficients has to be trusted.

const (
	precision   = 400 // bits
	seriesTerms = 90
)

func exact(x float64) *big.Float          { return new(big.Float).SetPrec(precision).SetFloat64(x) }
func plus(x, y *big.Float) *big.Float     { return exact(0).Add(x, y) }
func minus(x, y *big.Float) *big.Float    { return exact(0).Sub(x, y) }
func times(x, y *big.Float) *big.Float    { return exact(0).Mul(x, y) }
func quotient(x, y *big.Float) *big.Float { return exact(0).Quo(x, y) }

func rounded(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// series is the coefficients of a power series, the constant first.
type series []*big.Float

func (s series) at(x *big.Float) *big.Float {
	sum := exact(0)
	for i := len(s) - 1; i >= 0; i-- {
		sum = plus(times(sum, x), s[i])
	}
	return sum
}

// expSeries is exp(x).
func expSeries() series {
	s := series{exact(1)}
	for i := 1; i < seriesTerms; i++ {
		s = append(s, quotient(s[i-1], exact(float64(i))))
	}
	return s
}

// atanhSeries is 2*atanh(x)/x, in powers of x².
func atanhSeries() (s series) {
	for i := range seriesTerms {
		s = append(s, quotient(exact(2), exact(float64(2*i+1))))
	}
	return s
}

// tanhSeries is tanh(x)/x, in powers of x². It follows from tanh' = 1 - tanh².
func tanhSeries() series {
	s := series{exact(1)}
	for i := 1; i < seriesTerms; i++ {
		sum := exact(0)
		for j := range i {
			sum = plus(sum, times(s[j], s[i-1-j]))
		}
		s = append(s, quotient(sum, exact(float64(-2*i-1))))
	}
	return s
}

// ln2 is 2*atanh(1/3).
func ln2() *big.Float {
	third := quotient(exact(1), exact(3))
	return times(third, atanhSeries().at(times(third, third)))
}

// circularSeries is cos(x) if first is 0, and sin(x)/x if it is 1, in powers of x².
func circularSeries(first int) (s series) {
	for i, terms := first, expSeries(); i < len(terms); i += 2 {
		s = append(s, times(terms[i], exact(float64(1-i&2))))
	}
	return s
}

// halfPi is the zero of the cosine. Each step triples the digits.
func halfPi() *big.Float {
	x := exact(math.Pi / 2)
	for range 2 {
		x = plus(x, circularSeries(0).at(times(x, x)))
	}
	return x
}

func exactTanh(x *big.Float) *big.Float {
	e := expSeries().at(plus(x, x))
	return quotient(minus(e, exact(1)), plus(e, exact(1)))
}

func (s series) fit(from, to float64, terms int) []float64 { return fit(s.at, from, to, terms) }

// fit returns the coefficients, the constant first, of the polynomial that meets
// f at the Chebyshev nodes of [from, to]. It is nearly the best of its length.
func fit(f func(*big.Float) *big.Float, from, to float64, terms int) []float64 {
	nodes, differences := make(series, terms), make(series, terms)
	for i := range nodes {
		// Rounding hides the last bits, in which processors' cosines differ.
		cos := math.Round(math.Cos(math.Pi*(float64(i)+0.5)/float64(terms)) * 1e6)
		nodes[i] = plus(exact((from+to)/2), times(exact((to-from)/2e6), exact(cos)))
		differences[i] = f(nodes[i])
	}
	for order := 1; order < terms; order++ {
		for i := terms - 1; i >= order; i-- {
			differences[i] = quotient(minus(differences[i], differences[i-1]), minus(nodes[i], nodes[i-order]))
		}
	}
	// Multiply out Newton's form, from the innermost bracket.
	var p series
	for i := terms - 1; i >= 0; i-- {
		next := append(series{differences[i]}, p...)
		for j, c := range p {
			next[j] = minus(next[j], times(c, nodes[i]))
		}
		p = next
	}
	coefficients := make([]float64, terms)
	for i, c := range p {
		coefficients[i] = rounded(c)
	}
	return coefficients
}
