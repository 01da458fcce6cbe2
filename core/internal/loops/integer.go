package loops

import "unsafe"

func absInteger[T integer](dst, x, _, _ pointer, n int, _, _ Value) bool {
	out, xs := run[T](dst, n), run[T](x, n)
	for i := range out {
		out[i] = choose(xs[i] < 0, -xs[i], xs[i])
	}
	return true
}

func and[T integer](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[T](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = xs[i] & ys[i]
	}
	return true
}

func andScalar[T integer](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = xs[i] & v
	}
	return true
}

func or[T integer](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[T](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = xs[i] | ys[i]
	}
	return true
}

func orScalar[T integer](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = xs[i] | v
	}
	return true
}

func xor[T integer](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[T](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = xs[i] ^ ys[i]
	}
	return true
}

func xorScalar[T integer](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = xs[i] ^ v
	}
	return true
}

func fmodInteger[T integer](x, y T) (T, bool) {
	if y == 0 {
		return x, false
	}
	return x % y, true
}

func remainderInteger[T integer](x, y T) (T, bool) {
	r, ok := fmodInteger(x, y)
	if r != 0 && (r < 0) != (y < 0) {
		r += y
	}
	return r, ok
}

func fmodScalar[T integer](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	for i := 0; i < n && v != 0; i++ {
		out[i] = xs[i] % v
	}
	return v != 0
}

func remainderScalar[T integer](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	for i := 0; i < n && v != 0; i++ {
		r := xs[i] % v
		out[i] = r + v*T(truth(r != 0)&truth(r^v < 0))
	}
	return v != 0
}

// A count that is negative, or beyond the width of T, shifts every bit out.
func shiftLeftInteger[T integer](x, count T) (T, bool) { return x << uint64(count), true }

func shiftRightInteger[T integer](x, count T) (T, bool) {
	width := 8 * unsafe.Sizeof(x)
	unsigned := uint64(x) & (1<<width - 1)
	return T(unsigned >> uint64(count)), true
}

func shiftRightScalar[T integer](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[T](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i], _ = shiftRightInteger(xs[i], v)
	}
	return true
}

// powInteger is exact where float64 is not. A negative exponent divides.
func powInteger[T integer](base, exponent T) (T, bool) {
	if exponent < 0 {
		if base == 0 {
			return 0, false
		}
		base, exponent = 1/base, 2+exponent&1
	}
	power := T(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			power *= base
		}
		base *= base
	}
	return power, true
}
