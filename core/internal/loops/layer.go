package loops

// These are element-wise loops that only the layers of a network use. Each
// conversion to T rounds a product, so that no processor fuses it with a sum.

func gate[T Floating](dst, x, y, _ pointer, n int, a, _ Value) bool {
	out, ys, bar := run[T](dst, n), run[T](y, n), unpack[T](a)
	for i, v := range run[T](x, n) {
		out[i] = [2]T{ys[i], 0}[choose(v <= bar, 1, 0)]
	}
	return true
}

func leak[T Floating](dst, x, y, _ pointer, n int, a, _ Value) bool {
	out, ys, slopes := run[T](dst, n), run[T](y, n), [2]T{unpack[T](a), 1}
	for i, v := range run[T](x, n) {
		out[i] = ys[i] * slopes[choose(v > 0, 1, 0)]
	}
	return true
}

func sigmoidSlope[T Floating](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, ys := run[T](dst, n), run[T](y, n)
	for i, v := range run[T](x, n) {
		out[i] = ys[i] * (1 - v) * v
	}
	return true
}

func tanhSlope[T Floating](dst, x, y, _ pointer, n int, _, _ Value) bool {
	out, ys := run[T](dst, n), run[T](y, n)
	for i, v := range run[T](x, n) {
		out[i] = ys[i] * (1 - T(v*v)) //nolint:unconvert // It keeps the product from being fused.
	}
	return true
}

// Affine sets each dst[i] to (x[i]-center)*gain + shift.
func Affine[T Floating](dst, x []T, center, gain, shift T) {
	floatingLoops[T]().affine(first(dst), first(x[:len(dst):len(x)]), len(dst), pack(center), pack(gain), pack(shift))
}

func affine[T Floating](dst, x pointer, n int, center, gain, shift Value) {
	out, c, g, s := run[T](dst, n), unpack[T](center), unpack[T](gain), unpack[T](shift)
	for i, v := range run[T](x, n) {
		out[i] = T((v-c)*g) + s //nolint:unconvert // It keeps the product from being fused.
	}
}

// Deviation returns the sum of the squares of x[i]-center, accumulated in float64.
func Deviation[T Floating](x []T, center float64) float64 {
	return SumSquares(TypeOf[T](), first(x), len(x), center)
}
