package random

import (
	"fmt"
	"math"
)

// A Distribution says how to turn the stream into real numbers. It is a plain
// value, and its parameters are checked when it is used.
type Distribution struct {
	family family
	a, b   float64
}

type family uint8

const (
	uniform family = iota
	normal
	logNormal
	exponential
	cauchy
	geometric
	bernoulli
)

// Uniform is the uniform distribution on [low, high).
func Uniform(low, high float64) Distribution { return Distribution{uniform, low, high} }

// Normal is the Gaussian with the given mean and positive standard deviation.
func Normal(mean, std float64) Distribution { return Distribution{normal, mean, std} }

// LogNormal is the distribution of numbers whose logarithm is Normal(mean, std).
func LogNormal(mean, std float64) Distribution { return Distribution{logNormal, mean, std} }

// Exponential has the density rate * exp(-rate * x).
func Exponential(rate float64) Distribution { return Distribution{family: exponential, a: rate} }

// Cauchy has the density scale / (π * (scale² + (x - median)²)).
func Cauchy(median, scale float64) Distribution { return Distribution{cauchy, median, scale} }

// Geometric gives i = 1, 2, ... with probability (1 - p) * p^(i-1), for p
// strictly between 0 and 1.
func Geometric(p float64) Distribution { return Distribution{family: geometric, a: p} }

// Bernoulli gives 1 with probability p, and otherwise 0.
func Bernoulli(p float64) Distribution { return Distribution{family: bernoulli, a: p} }

// check is written so that NaN fails every test.
func (d Distribution) check() error {
	switch d.family {
	case normal, logNormal:
		if !(d.b > 0) {
			return fmt.Errorf("standard deviation must be strictly positive, not %v", d.b)
		}
	case geometric:
		if !(d.a > 0 && d.a < 1) {
			return fmt.Errorf("probability must be > 0 and < 1, not %v", d.a)
		}
	case bernoulli:
		if !isProbability(d.a) {
			return fmt.Errorf("probability must be >= 0 and <= 1, not %v", d.a)
		}
	}
	return nil
}

func isProbability(p float64) bool { return p >= 0 && p <= 1 }

// Draw returns one number from d.
func (g *Generator) Draw(d Distribution) (float64, error) {
	if err := d.check(); err != nil {
		return 0, err
	}
	var one [1]float64
	g.sample(one[:], d)
	return one[0], nil
}

// sample fills out from d, which has been checked.
func (g *Generator) sample(out []float64, d Distribution) {
	switch d.family {
	case uniform:
		g.uniforms(out, d.a, d.b-d.a)
		return
	case normal, logNormal:
		g.normals(out)
	default:
		g.uniforms(out, 0, 1)
	}
	d.shape(out)
}

// shape turns standard normal or uniform numbers into numbers from d.
func (d Distribution) shape(values []float64) {
	switch d.family {
	case normal:
		for i, z := range values {
			values[i] = affine(z, d.b, d.a)
		}
	case logNormal:
		for i, z := range values {
			values[i] = math.Exp(affine(z, d.b, d.a))
		}
	case exponential:
		scale := -1 / d.a
		for i, u := range values {
			values[i] = scale * logRest(u)
		}
	case cauchy:
		for i, u := range values {
			values[i] = affine(math.Tan(math.Pi*(u-0.5)), d.b, d.a)
		}
	case geometric:
		logP := math.Log(d.a)
		for i, u := range values {
			values[i] = math.Trunc(logRest(u)/logP) + 1
		}
	case bernoulli:
		for i, u := range values {
			values[i] = toss(u, d.a)
		}
	}
}

// affine is x*scale + shift. The conversion keeps the compiler from fusing the
// two, which would change the last bit on some machines.
func affine(x, scale, shift float64) float64 { return float64(x*scale) + shift }

// toss is 1 if u <= p and otherwise 0, without a branch, which would be
// mispredicted as often as the coin is fair.
func toss(u, p float64) float64 {
	heads := 0
	if u <= p {
		heads = 1
	}
	return float64(heads)
}

// Between returns an integer from low to high inclusive. Like Torch7 it reduces
// one word of the stream, so the result is below low + 2³².
func (g *Generator) Between(low, high int64) (int64, error) {
	span, err := spanOf(low, high)
	if err != nil {
		return 0, err
	}
	return low + reduce(g.Uint32(), span), nil
}

// spanOf counts the integers from low to high. It returns 0 if there are as many
// as there are words, or more.
func spanOf(low, high int64) (uint32, error) {
	if high < low {
		return 0, fmt.Errorf("upper bound %d must not be below lower bound %d", high, low)
	}
	return uint32(min(uint64(high-low), math.MaxUint32)) + 1, nil
}

func reduce(word, span uint32) int64 {
	if span == 0 {
		return int64(word)
	}
	return int64(word % span)
}
