package loops

// truth compiles to one instruction, with no branch.
func truth(condition bool) uint8 {
	if condition {
		return 1
	}
	return 0
}

// swapped returns loop with x and y exchanged.
func swapped(loop Loop) Loop {
	return func(dst, x, y, z pointer, n int, a, b Value) bool { return loop(dst, y, x, z, n, a, b) }
}

func lt[T Real](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[uint8](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = truth(xs[i] < ys[i])
	}
	return true
}

func le[T Real](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[uint8](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = truth(xs[i] <= ys[i])
	}
	return true
}

func eq[T Real](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[uint8](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = truth(xs[i] == ys[i])
	}
	return true
}

func ne[T Real](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, xs, ys := run[uint8](dst, n), run[T](x, n), run[T](y, n)
	for i := range out {
		out[i] = truth(xs[i] != ys[i])
	}
	return true
}

func ltScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[uint8](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = truth(xs[i] < v)
	}
	return true
}

func leScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[uint8](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = truth(xs[i] <= v)
	}
	return true
}

func gtScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[uint8](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = truth(xs[i] > v)
	}
	return true
}

func geScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[uint8](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = truth(xs[i] >= v)
	}
	return true
}

func eqScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[uint8](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = truth(xs[i] == v)
	}
	return true
}

func neScalar[T Real](dst, x, _, _ pointer, n int, a, _ Value) bool {
	out, xs, v := run[uint8](dst, n), run[T](x, n), unpack[T](a)
	for i := range out {
		out[i] = truth(xs[i] != v)
	}
	return true
}
