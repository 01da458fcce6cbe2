package loops

// orthogonals is the steps of the eigenvalue methods, on runs of Doubles. The
// first two take only a multiple of four.
type orthogonals struct {
	rotate  func(x, y pointer, n int, c, s float64)
	reflect func(x, y, z pointer, n int, u, v, tau float64)
	mirror  func(w, v, a pointer, rows, n, stride int)
}

// Rotate sets x to c*x + s*y, and y to c*y - s*x.
func Rotate(x, y []float64, c, s float64) {
	whole, y := len(x)&^3, y[:len(x)]
	active().rotate(first(x), first(y), whole, c, s)
	rotate(first(x[whole:]), first(y[whole:]), len(x)-whole, c, s)
}

func rotate(x, y pointer, n int, c, s float64) {
	xs, ys := run[float64](x, n), run[float64](y, n)
	for i := range xs {
		xs[i], ys[i] = c*xs[i]+s*ys[i], c*ys[i]-s*xs[i]
	}
}

// Reflect applies I - tau·wwᵀ, where w is (1, u, v), to each column of the rows x, y and z.
func Reflect(x, y, z []float64, u, v, tau float64) {
	whole, y, z := len(x)&^3, y[:len(x)], z[:len(x)]
	active().reflect(first(x), first(y), first(z), whole, u, v, tau)
	if whole < len(x) {
		reflect(first(x[whole:]), first(y[whole:]), first(z[whole:]), len(x)-whole, u, v, tau)
	}
}

func reflect(x, y, z pointer, n int, u, v, tau float64) {
	xs, ys, zs := run[float64](x, n), run[float64](y, n), run[float64](z, n)
	for i := range xs {
		amount := tau * (xs[i] + u*ys[i] + v*zs[i])
		xs[i], ys[i], zs[i] = xs[i]-amount, ys[i]-u*amount, zs[i]-v*amount
	}
}

// Mirror adds to w the product with v of a symmetric matrix that is zero but for
// a strip of rows, and its mirror image. The strip is stride apart in a, as wide
// as w, and has the whole of its square on the diagonal.
func Mirror(w, v, a []float64, rows, stride int) {
	AddDots(w, 1, a, stride, rows, v[:rows])
	if n := len(w); n > rows {
		active().mirror(first(w), holding(v, n), holding(a, (rows-1)*stride+n), rows, n, stride)
	}
}

// mirrorByRuns takes the part of the strip that is right of its square. It leaves
// the arithmetic to the loops of s, whichever they are by then.
func (s *loopSet) mirrorByRuns(w, v, a pointer, rows, n, stride int) {
	ws, vs := run[float64](w, n), run[float64](v, n)
	for i := range rows {
		row, rest := pointer(at[float64](a, i*stride+rows)), first(ws[rows:])
		ws[i] += unpack[float64](s.dot(row, first(vs[rows:]), n-rows))
		s.loops[OpAddScaled](rest, rest, row, nil, n-rows, pack(vs[i]), 0)
	}
}
