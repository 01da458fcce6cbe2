package loops

import (
	"flag"
	"math"
	"math/big"
	"strings"
	"testing"
)

var samples = flag.Int("samples", 300, "arguments of each kind for the test of accuracy")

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

func wideFloat(x float64) *big.Float { return new(big.Float).SetPrec(128).SetFloat64(x) }

// bigExpm1 sums the series at a small fraction of x, then doubles back up.
func bigExpm1(x float64) *big.Float {
	const halvings = 20
	small, sum := wideFloat(x), wideFloat(0)
	small.SetMantExp(small, -halvings)
	for i := 12; i > 0; i-- {
		sum.Add(sum, wideFloat(1)).Mul(sum, small).Quo(sum, wideFloat(float64(i)))
	}
	for range halvings {
		sum.Mul(sum, wideFloat(2).Add(wideFloat(2), sum))
	}
	return sum
}

func bigExp(x float64) *big.Float {
	e := bigExpm1(math.Abs(x))
	if e.Add(e, wideFloat(1)); x < 0 {
		e.Quo(wideFloat(1), e)
	}
	return e
}

// bigLog improves a guess by one step of Newton's method.
func bigLog(x float64) *big.Float {
	fraction, exponent := math.Frexp(x)
	guess := math.Log(fraction) + float64(exponent)*math.Ln2
	y := bigExp(-guess)
	return y.Mul(y, wideFloat(x)).Sub(y, wideFloat(1)).Add(y, wideFloat(guess))
}

// bigLog1p is bigLog's method, in a form that keeps the digits of a small x.
func bigLog1p(x float64) *big.Float {
	guess := math.Log1p(x)
	y := bigExpm1(guess)
	return y.Sub(wideFloat(x), y).Quo(y, wideFloat(1+x)).Add(y, wideFloat(guess))
}

func bigTanh(x float64) *big.Float {
	e := bigExpm1(2 * x)
	return e.Quo(e, wideFloat(2).Add(wideFloat(2), e))
}

func bigSigmoid(x float64) *big.Float {
	e := bigExp(-x)
	return e.Quo(wideFloat(1), e.Add(e, wideFloat(1)))
}

func bigPow(x, y float64) *big.Float {
	p := bigLog(x)
	head, _ := p.Mul(p, wideFloat(y)).Float64()
	return p.Sub(p, wideFloat(head)).Add(p, wideFloat(1)).Mul(p, bigExp(head))
}

// bigCircular returns cos for 0 and sin for 1. It squares exp(ix) up from a
// fraction of x so small that it is its own sine.
func bigCircular(part int) func(float64) *big.Float {
	return func(x float64) *big.Float {
		const halvings = 70
		wider := func(x float64) *big.Float { return wideFloat(x).SetPrec(256) }
		sin := wider(math.Ldexp(x, -halvings))
		cos := wider(0).Mul(sin, sin)
		cos.Sub(wider(1), cos).Sqrt(cos)
		for range halvings {
			sum, difference := wider(0).Add(cos, sin), wider(0).Sub(cos, sin)
			sin.Mul(sin, cos).Add(sin, sin)
			cos.Mul(sum, difference)
		}
		return [...]*big.Float{cos, sin}[part]
	}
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
		nearQuarters := func() Scalar { return Number(float64(random.IntN(1000)) * math.Pi / 2) }
		a := newBuffer(typ, 1, 0).filled(func() Scalar { return Number(-37.3) }).get(0)
		for _, f := range []struct {
			name      string
			op        Op
			exact     func(float64) *big.Float
			arguments []func() Scalar
		}{
			{"exp", OpExp, bigExp, []func() Scalar{within(2), within(limit), magnitudes(-1.4, 0)}},
			{"log", OpLog, bigLog, []func() Scalar{around(1, 0.001), around(1.3, 1), magnitudes(-1.4, 1.2)}},
			{"log1p", OpLog1p, bigLog1p, []func() Scalar{within(1), within(4e-16), within(2e-7), magnitudes(-0.05, 0.5)}},
			{"tanh", OpTanh, bigTanh, []func() Scalar{within(1.2), within(22), magnitudes(-1.4, 0)}},
			{"sigmoid", OpSigmoid, bigSigmoid, []func() Scalar{within(3), within(40), within(limit)}},
			{"sin", OpSin, bigCircular(1), []func() Scalar{within(7), within(1e6), nearQuarters}},
			{"cos", OpCos, bigCircular(0), []func() Scalar{within(7), within(1e6), nearQuarters}},
			{"x^-37.3", OpPowScalar, func(x float64) *big.Float { return bigPow(x, a.Float()) }, []func() Scalar{around(1.3, 1)}},
			{"x^x", OpPow, func(x float64) *big.Float { return bigPow(x, x) }, []func() Scalar{around(limit/9, limit/9)}},
		} {
			for _, next := range f.arguments {
				x := newBuffer(typ, *samples, 0).filled(next)
				checkAccuracy(t, f.name, f.op, x, a, f.exact)
			}
		}
	}
}

func checkAccuracy(t *testing.T, name string, op Op, x *buffer, a Scalar, exact func(float64) *big.Float) {
	heads, tails := make([]float64, x.n), make([]float64, x.n)
	for i := range x.n {
		want := exact(x.get(i).Float())
		if heads[i], _ = want.Float64(); !math.IsInf(heads[i], 0) {
			tails[i], _ = want.Sub(want, wideFloat(heads[i])).Float64()
		}
	}
	for _, set := range instructionSets() {
		if (op == OpSin || op == OpCos) && !strings.HasPrefix(set.name, "AVX") {
			continue // package math's are close only in absolute terms
		}
		got, worst, where := newBuffer(x.typ, x.n, 0), 0.0, 0.0
		newTable(set).types[x.typ].loops[op](got.data(), x.data(), x.data(), nil, x.n, ValueOf(x.typ, a), 0)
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
			OpLog1p:   {0, minusZero, inf, nan, nan, nan},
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

func TestExactPowersAreExact(t *testing.T) {
	eachTable(t, func(t *testing.T, loops *table) {
		var x, y, want []float64
		for base := -60.0; base <= 60; base += 0.5 {
			for n, power := 0.0, 1.0; math.Ldexp(math.Abs(power), int(n)) < 1<<53 && n < 60; n, power = n+1, power*base {
				x, y, want = append(x, base, base*base), append(y, n, n/2), append(want, power, math.Abs(power))
			}
		}
		x, y, want = append(x, 10, 10, 2, 2), append(y, 22, -73, 1023, -1074), append(want, 1e22, 1e-73, 0x1p1023, 0x1p-1074)
		got := make([]float64, len(x))
		loops.types[Double].loops[OpPow](first(got), first(x), first(y), nil, len(x), 0, 0)
		for i := range got {
			if got[i] != want[i] {
				t.Fatalf("%v^%v is %v, want %v", x[i], y[i], got[i], want[i])
			}
		}
	})
}

func TestPowAndFmodOfSpecialValues(t *testing.T) {
	eachTable(t, func(t *testing.T, loops *table) {
		for _, x := range awkward {
			for _, y := range append([]float64{2, -2, 3, -3}, awkward...) {
				for op, want := range map[Op]float64{OpPow: math.Pow(x, y), OpFmod: math.Mod(x, y)} {
					if op == OpPow && want != 0 && want-want == 0 && math.Abs(want) != 1 || x != 0 && math.Abs(x) < 0x1p-1022 {
						continue // here math.Pow is the less exact
					}
					got := x
					if loops.types[Double].loops[op](pointer(&got), pointer(&got), pointer(&y), nil, 1, 0, 0); !same(Number(got), Number(want)) {
						t.Errorf("op %d of %v and %v is %v, want %v", op, x, y, got, want)
					}
				}
			}
		}
	})
}

func TestFunctionsNearTheirLimits(t *testing.T) {
	for _, c := range []struct {
		op      Op
		x, want float64
	}{
		{OpAcos, 1 - 0x1p-40, 1.3486991523487112e-06},
		{OpAsin, 1 - 0x1p-30, 1.5707531684220182},
		{OpExp, 709.7, 1.6549840276802644e+308},
		{OpSinh, -710, -1.1169973830808557e+308},
		{OpCosh, -710, 1.1169973830808557e+308},
		{OpSin, 1e22, -0.8522008497671888},
	} {
		x := []float64{c.x}
		if Apply(c.op, x, x, nil, nil, 0, 0); ulps(Double, x[0], c.want, 0) > 2 {
			t.Errorf("op %d of %v is %v, want %v", c.op, c.x, x[0], c.want)
		}
	}
}
