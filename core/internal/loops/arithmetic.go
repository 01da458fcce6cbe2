package loops

// The operation is written out in each loop, because passing it as a function
// or a type parameter costs four to seven times as much.
//
// A product is converted to T before it is added. That forbids the compiler to
// fuse the two, so every processor gives the same bits.

func fill[T Real](dst, _, _, _ pointer, n int, a, _ Value) bool {
	out, v := run[T](dst, n), unpack[T](a)
	for i := range out {
		out[i] = v
	}
	return true
}

func neg[T Real](dst, x, _, _ pointer, n int, _, _ Value) bool {
	out, xs := run[T](dst, n), run[T](x, n)
	for i := range out {
		out[i] = -xs[i]
	}
	return true
}

func sign[T Real](dst, x, _, _ pointer, n int, _, _ Value) bool {
	out, xs := run[T](dst, n), run[T](x, n)
	for i := range out {
		out[i] = T(truth(xs[i] > 0)) - T(truth(xs[i] < 0))
	}
	return true
}

func add[T Real](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[T](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = xs[i] + ys[i]
	}
	return true
}

func addScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = xs[i] + v
	}
	return true
}

func sub[T Real](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[T](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = xs[i] - ys[i]
	}
	return true
}

func subScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = xs[i] - v
	}
	return true
}

func mul[T Real](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[T](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = xs[i] * ys[i]
	}
	return true
}

func mulScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = xs[i] * v
	}
	return true
}

func div[T Real](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[T](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		if !isFloating[T]() && ys[i] == 0 {
			return false
		}
		out[i] = xs[i] / ys[i]
	}
	return true
}

func divScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	if !isFloating[T]() && v == 0 {
		return false
	}
	for i := range out {
		out[i] = xs[i] / v
	}
	return true
}

func addScaled[T Real](dst, x, y, _ pointer, n int, a, _ Value) bool {
	out, xs, ys, v := run[T](dst, n), run[T](x, n), run[T](y, n), unpack[T](a)
	for i := range out {
		out[i] = xs[i] + T(v*ys[i]) //nolint:unconvert // it forbids fusing
	}
	return true
}

func addMul[T Real](dst, x, y, z pointer, n int, a, _ Value) bool {
	out, xs, ys, zs, v := run[T](dst, n), run[T](x, n), run[T](y, n), run[T](z, n), unpack[T](a)
	for i := range out {
		out[i] = xs[i] + T(v*ys[i]*zs[i]) //nolint:unconvert // it forbids fusing
	}
	return true
}

func addDiv[T Real](dst, x, y, z pointer, n int, a, _ Value) bool {
	out, xs, ys, zs, v := run[T](dst, n), run[T](x, n), run[T](y, n), run[T](z, n), unpack[T](a)
	for i := range out {
		if !isFloating[T]() && zs[i] == 0 {
			return false
		}
		if !isFloating[T]() && TypeOf[T]() < Int {
			// As in C, the product of narrow integers is not cut short.
			out[i] = xs[i] + T(int32(v)*int32(ys[i])/int32(zs[i]))
		} else {
			out[i] = xs[i] + v*ys[i]/zs[i]
		}
	}
	return true
}

func lesser[T Real](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[T](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = choose(xs[i] < ys[i], xs[i], ys[i])
	}
	return true
}

func lesserScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = choose(xs[i] < v, xs[i], v)
	}
	return true
}

func greater[T Real](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[T](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = choose(xs[i] > ys[i], xs[i], ys[i])
	}
	return true
}

func greaterScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = choose(xs[i] > v, xs[i], v)
	}
	return true
}

func clamp[T Real](dst, x, _, _ pointer, n int, a, b Value) bool {
	out, xs, low, high := run[T](dst, n), run[T](x, n), unpack[T](a), unpack[T](b)
	for i := range out {
		out[i] = choose(xs[i] < low, low, choose(xs[i] > high, high, xs[i]))
	}
	return true
}

func choose[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

// pairwise returns the loops of f over two runs, and over a run and a scalar.
// It suits an f that is rare, or dearer than the call.
func pairwise[T Real](f func(x, y T) (result T, ok bool)) (runs, scalar Loop) {
	runs = func(dst, x, y, _ pointer, n int, _, _ Value) bool {
		out, xs, ys, ok := run[T](dst, n), run[T](x, n), run[T](y, n), true
		for i := 0; i < n && ok; i++ {
			out[i], ok = f(xs[i], ys[i])
		}
		return ok
	}
	scalar = func(dst, x, _, _ pointer, n int, a, _ Value) bool {
		out, xs, v, ok := run[T](dst, n), run[T](x, n), unpack[T](a), true
		for i := 0; i < n && ok; i++ {
			out[i], ok = f(xs[i], v)
		}
		return ok
	}
	return runs, scalar
}

// via returns the loop that runs another entry of the table, whichever it is by
// then, with f(a) for its scalar.
func via[T Real](entry *Loop, f func(a T) T) Loop {
	return func(dst, x, _, _ pointer, n int, a, _ Value) bool {
		return (*entry)(dst, x, nil, nil, n, pack(f(unpack[T](a))), 0)
	}
}
