package kernel

import (
	"flag"
	"math"
	"math/big"
	"testing"
)

var samples = flag.Int("samples", 1000, "arguments of each kind for the test of accuracy")

// ulps returns how far got is from head+tail, in units in the last place of typ.
func ulps(typ Type, got, head, tail float64) float64 {
	digits, least := 53, -1074
	if typ == Float {
		digits, least = 24, -149
		if math.IsInf(float64(float32(head)), 0) {
			head *= math.Inf(1)
		}
	}
	if got == head && math.IsInf(got, 0) {
		return 0
	}
	_, exponent := math.Frexp(head)
	if head == 0 {
		exponent = least
	}
	if distance := math.Ldexp(math.Abs(got-head-tail), -max(exponent-digits, least)); !math.IsNaN(distance) {
		return distance
	}
	return math.Inf(1)
}

func precise(x float64) *big.Float { return new(big.Float).SetPrec(128).SetFloat64(x) }

// preciseExpm1 sums the series at a small fraction of x, then doubles back up.
func preciseExpm1(x float64) *big.Float {
	const halvings = 20
	small, sum := precise(x), precise(0)
	small.SetMantExp(small, -halvings)
	for i := 12; i > 0; i-- {
		sum.Add(sum, precise(1)).Mul(sum, small).Quo(sum, precise(float64(i)))
	}
	for range halvings {
		sum.Mul(sum, precise(2).Add(precise(2), sum))
	}
	return sum
}

func preciseExp(x float64) *big.Float {
	e := preciseExpm1(math.Abs(x))
	if e.Add(e, precise(1)); x < 0 {
		e.Quo(precise(1), e)
	}
	return e
}

// preciseLog improves a guess by one step of Newton's method.
func preciseLog(x float64) *big.Float {
	fraction, exponent := math.Frexp(x)
	guess := math.Log(fraction) + float64(exponent)*math.Ln2
	y := preciseExp(-guess)
	return y.Mul(y, precise(x)).Sub(y, precise(1)).Add(y, precise(guess))
}

func preciseTanh(x float64) *big.Float {
	e := preciseExpm1(2 * x)
	return e.Quo(e, precise(2).Add(precise(2), e))
}

func preciseSigmoid(x float64) *big.Float {
	e := preciseExp(-x)
	return e.Quo(precise(1), e.Add(e, precise(1)))
}

func TestTranscendentalsAreWithinTwoUlp(t *testing.T) {
	random := newSource()
	for _, typ := range []Type{Float, Double} {
		limit := map[Type]float64{Float: 106, Double: 750}[typ]
		within := func(reach float64) func() Scalar {
			return func() Scalar { return Number(reach * (2*random.Float64() - 1)) }
		}
		around := func(center, reach float64) func() Scalar {
			return func() Scalar { return Number(center + within(reach)().Float()) }
		}
		magnitudes := func(least, most float64) func() Scalar {
			return func() Scalar { return Number(math.Exp2((least + (most-least)*random.Float64()) * limit)) }
		}
		for _, f := range []struct {
			name      string
			op        Op
			exact     func(float64) *big.Float
			arguments []func() Scalar
		}{
			{"exp", OpExp, preciseExp, []func() Scalar{within(2), within(limit), magnitudes(-1.4, 0)}},
			{"log", OpLog, preciseLog, []func() Scalar{around(1, 0.001), around(1.3, 1), magnitudes(-1.4, 1.2)}},
			{"tanh", OpTanh, preciseTanh, []func() Scalar{within(1.2), within(22), magnitudes(-1.4, 0)}},
			{"sigmoid", OpSigmoid, preciseSigmoid, []func() Scalar{within(3), within(40), within(limit)}},
		} {
			for _, next := range f.arguments {
				x := newBuffer(typ, *samples, 0).filled(next)
				checkAccuracy(t, f.name, f.op, x, f.exact)
			}
		}
	}
}

func checkAccuracy(t *testing.T, name string, op Op, x *buffer, exact func(float64) *big.Float) {
	heads, tails := make([]float64, x.n), make([]float64, x.n)
	for i := range x.n {
		want := exact(x.get(i).Float())
		if heads[i], _ = want.Float64(); !math.IsInf(heads[i], 0) {
			tails[i], _ = want.Sub(want, precise(heads[i])).Float64()
		}
	}
	for _, set := range instructionSets() {
		got, worst, where := newBuffer(x.typ, x.n, 0), 0.0, 0.0
		newTable(set).types[x.typ].loops[op](got.data(), x.data(), nil, nil, x.n, 0, 0)
		for i := range x.n {
			if distance := ulps(x.typ, got.get(i).Float(), heads[i], tails[i]); distance > worst {
				worst, where = distance, x.get(i).Float()
			}
		}
		if t.Logf("%s %v %s: %.2f ulp at %v", name, x.typ, set.name, worst, where); worst > 2 {
			t.Fail()
		}
	}
}

func TestTranscendentalsOfSpecialValues(t *testing.T) {
	nan, inf, minusZero := math.NaN(), math.Inf(1), math.Copysign(0, -1)
	arguments := []float64{0, minusZero, inf, -inf, nan, -1e30}
	eachTable(t, func(t *testing.T, loops *table) {
		for op, results := range map[Op][]float64{
			OpExp:     {1, 1, inf, 0, nan, 0},
			OpLog:     {-inf, -inf, inf, nan, nan, nan},
			OpTanh:    {0, minusZero, 1, -1, nan, -1},
			OpSigmoid: {0.5, 0.5, 1, 0, nan, 0},
		} {
			for _, typ := range []Type{Float, Double} {
				x, want := newBuffer(typ, len(arguments), 0), newBuffer(typ, len(arguments), 0)
				for i := range arguments {
					x.set(i, Number(arguments[i]))
					want.set(i, Number(results[i]))
				}
				loops.types[typ].loops[op](x.data(), x.data(), nil, nil, x.n, 0, 0)
				expect(t, x, want, same, "op", op, typ)
			}
		}
	})
}
