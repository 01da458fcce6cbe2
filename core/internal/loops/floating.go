package loops

import "math"

func absFloating[T Floating](dst, x, _, _ pointer, n int, _, _ Value) bool {
	out, xs := run[T](dst, n), run[T](x, n)
	for i := range out {
		out[i] = T(math.Abs(float64(xs[i])))
	}
	return true
}

func sqrt[T Floating](dst, x, _, _ pointer, n int, _, _ Value) bool {
	out, xs := run[T](dst, n), run[T](x, n)
	for i := range out {
		out[i] = T(math.Sqrt(float64(xs[i])))
	}
	return true
}

func rsqrt[T Floating](dst, x, _, _ pointer, n int, _, _ Value) bool {
	out, xs := run[T](dst, n), run[T](x, n)
	for i := range out {
		out[i] = 1 / T(math.Sqrt(float64(xs[i])))
	}
	return true
}

func inv[T Floating](dst, x, _, _ pointer, n int, _, _ Value) bool {
	out, xs := run[T](dst, n), run[T](x, n)
	for i := range out {
		out[i] = 1 / xs[i]
	}
	return true
}

func lerp[T Floating](dst, x, y, _ pointer, n int, a, _ Value) bool {
	out, xs, ys, v := run[T](dst, n), run[T](x, n), run[T](y, n), unpack[T](a)
	for i := range out {
		out[i] = xs[i] + T(v*(ys[i]-xs[i])) //nolint:unconvert // it forbids fusing
	}
	return true
}

// mapped returns the loop of a function that is dearer than the call.
func mapped[T Floating](f func(float64) float64) Loop {
	return func(dst, x, _, _ pointer, n int, _, _ Value) bool {
		out, xs := run[T](dst, n), run[T](x, n)
		for i := range out {
			out[i] = T(f(float64(xs[i])))
		}
		return true
	}
}

func pairwiseFloating[T Floating](f func(x, y float64) float64) (runs, scalar Loop) {
	return pairwise(func(x, y T) (T, bool) { return T(f(float64(x), float64(y))), true })
}

// addSimplePowers sends the exponents that need no logarithm to cheaper loops.
func addSimplePowers[T Floating](loops *[opCount]Loop) {
	general := loops[OpPowScalar]
	loops[OpPowScalar] = func(dst, x, _, _ pointer, n int, a, _ Value) bool {
		switch unpack[T](a) {
		case 1:
			copy(run[T](dst, n), run[T](x, n))
			return true
		case 2:
			return loops[OpMul](dst, x, x, nil, n, 0, 0)
		case 3:
			return cube[T](dst, x, nil, nil, n, 0, 0)
		case 0.5:
			return loops[OpSqrt](dst, x, nil, nil, n, 0, 0)
		case -0.5:
			return loops[OpRsqrt](dst, x, nil, nil, n, 0, 0)
		case -1:
			return loops[OpInv](dst, x, nil, nil, n, 0, 0)
		case -2:
			return loops[OpMul](dst, x, x, nil, n, 0, 0) && loops[OpInv](dst, dst, nil, nil, n, 0, 0)
		}
		return general(dst, x, nil, nil, n, a, 0)
	}
}

func cube[T Floating](dst, x, _, _ pointer, n int, _, _ Value) bool {
	out, xs := run[T](dst, n), run[T](x, n)
	for i := range out {
		out[i] = xs[i] * xs[i] * xs[i]
	}
	return true
}

func remainderFloating[T Floating](x, y T) (T, bool) {
	if y == 0 {
		return T(math.NaN()), true
	}
	return T(float64(x) - float64(float64(y)*math.Floor(float64(x/y)))), true
}

// fmod avoids math.Mod, which takes a step for each bit of the quotient.
func fmod(x, y float64) float64 {
	a, b := math.Abs(x), math.Abs(y)
	quotient := math.Trunc(a / b)
	if !(quotient < 1<<52) || math.IsInf(y, 0) {
		return math.Mod(x, y)
	}
	// The division may have rounded up to a whole number.
	left := math.FMA(-quotient, b, a)
	return math.Copysign(choose(left < 0, left+b, left), x)
}

func frac(x float64) float64 { return x - math.Trunc(x) }

func lgamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return choose(math.IsInf(x, 0), math.Inf(1), y)
}
