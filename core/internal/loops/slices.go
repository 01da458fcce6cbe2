package loops

// Apply runs the loop of op over len(dst) elements, with the scalars a and b.
// Inputs that op does not read may be nil. The result is false if an integer was
// divided by zero. Apply panics if an input is too short, or if op does not
// turn elements of type T into more of them.
func Apply[T Real](op Op, dst, x, y, z []T, a, b T) (ok bool) {
	t, n, inputs := TypeOf[T](), len(dst), op.Inputs()
	if inputs > 0 && len(x) < n || inputs > 1 && len(y) < n || inputs > 2 && len(z) < n {
		panic("kernel: an input is shorter than the output")
	}
	loop := Lookup(op, t)
	if loop == nil || op.Result(t) != t {
		panic("kernel: no such operation on " + t.String())
	}
	return loop(first(dst), first(x), first(y), first(z), n, pack(a), pack(b))
}

// Fill sets each dst[i] to v.
func Fill[T Real](dst []T, v T) { Apply(OpFill, dst, nil, nil, nil, v, 0) }

// Dot returns the sum of x[i]*y[i] over the length of x.
func Dot[T Real](x, y []T) T {
	return Cast[T](SumProducts(TypeOf[T](), first(x), first(y[:len(x):len(y)]), len(x)))
}

// Total returns the sum of x, accumulated in float64.
func Total[T Floating](x []T) float64 { return Sum(TypeOf[T](), first(x), len(x)).Float() }

// IndexOfMax returns the index of the first NaN in x, or else of the first
// greatest element. It panics if x is empty.
func IndexOfMax[T Real](x []T) int { return ArgMax(TypeOf[T](), pointer(&x[0]), len(x)) }
