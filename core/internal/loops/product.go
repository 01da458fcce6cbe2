package loops

// products is the inner loops of [Gemm]. Strides count elements, no extent is
// zero, and a beta that is zero has no bit set.
type products struct {
	// multiply sets c to alpha*a*b + beta*c, where c is rows by cols and its
	// rows are runs. b is cut into panels of columns: its element (p, j) is at
	// j/panel*panelStride + p*bStride + j%panel. So b may be a plain matrix,
	// whose panelStride is panel, or one packed for the cache.
	//
	// Each element is summed in the order of p, wherever it lies in c.
	multiply func(c, a, b pointer, rows, cols, depth, cStride, aRowStride, aColStride, bStride, panelStride int, alpha, beta Value)

	// dotRows sets y to alpha*a*x + beta*y, where x and the rows of a are runs.
	dotRows func(y, a, x pointer, rows, depth, yStride, aStride int, alpha, beta Value)

	// addRows adds alpha*x[p] times each row p of b to y, in the order of p.
	// y and the rows of b are runs.
	addRows rowAdder

	// packPanels copies whole panels of src, so that each is one run.
	packPanels func(dst, src pointer, depth, panels, srcStride int)

	lanes      int // elements that multiply takes in one instruction
	runLanes   int // the same for dotRows and addRows, which may be more
	panel      int // columns in a panel, a multiple of lanes
	blockBytes int // how much of b fits in the second-level cache
	one        Value
}

type rowAdder func(y, x, b pointer, n, depth, xStride, bStride int, alpha Value)

// twinPanel is the width of a panel for the Go loops.
const twinPanel = 16

func productsOf[T Real](s *loopSet) products {
	return products{
		multiply: multiply[T], dotRows: dotRowsBy[T](s), addRows: addRowsBy[T](s), packPanels: packPanels[T],
		lanes: 1, runLanes: 1, panel: twinPanel, blockBytes: 128 << 10, one: pack(T(1)),
	}
}

// update sets an element of the result, without reading it if beta is zero.
func update[T Real](out *T, total T, alpha, beta Value) {
	if total *= unpack[T](alpha); beta != 0 {
		total += unpack[T](beta) * *out
	}
	*out = total
}

func multiply[T Real](c, a, b pointer, rows, cols, depth, cStride, aRowStride, aColStride, bStride, panelStride int, alpha, beta Value) {
	for i := range rows {
		row, out := pointer(at[T](a, i*aRowStride)), run[T](pointer(at[T](c, i*cStride)), cols)
		for j := 0; j < cols; {
			column := pointer(at[T](b, j/twinPanel*panelStride+j%twinPanel))
			if cols-j < 4 {
				update(&out[j], stridedDot[T](row, column, depth, aColStride, bStride), alpha, beta)
				j++
				continue
			}
			for _, total := range fourDots[T](row, column, depth, aColStride, bStride) {
				update(&out[j], total, alpha, beta)
				j++
			}
		}
	}
}

func stridedDot[T Real](x, y pointer, n, xStride, yStride int) (total T) {
	for p := range n {
		total += *at[T](x, p*xStride) * *at[T](y, p*yStride)
	}
	return total
}

// fourDots is stridedDot for y and the three columns after it.
func fourDots[T Real](x, y pointer, n, xStride, yStride int) [4]T {
	var t0, t1, t2, t3 T
	for i, j := 0, 0; n > 0; i, j, n = i+xStride, j+yStride, n-1 {
		v, ys := *at[T](x, i), (*[4]T)(pointer(at[T](y, j)))
		t0 += v * ys[0]
		t1 += v * ys[1]
		t2 += v * ys[2]
		t3 += v * ys[3]
	}
	return [4]T{t0, t1, t2, t3}
}

// dotRowsBy leaves the arithmetic to the dot loop of s, whichever it is by then.
func dotRowsBy[T Real](s *loopSet) func(y, a, x pointer, rows, depth, yStride, aStride int, alpha, beta Value) {
	return func(y, a, x pointer, rows, depth, yStride, aStride int, alpha, beta Value) {
		for i := range rows {
			total := wideScalar(TypeOf[T](), s.dot(pointer(at[T](a, i*aStride)), x, depth))
			update(at[T](y, i*yStride), Cast[T](total), alpha, beta)
		}
	}
}

// addRowsBy leaves the arithmetic to the AddScaled loop of s.
func addRowsBy[T Real](s *loopSet) rowAdder {
	return func(y, x, b pointer, n, depth, xStride, bStride int, alpha Value) {
		for p := range depth {
			s.loops[OpAddScaled](y, y, pointer(at[T](b, p*bStride)), nil, n, pack(unpack[T](alpha)**at[T](x, p*xStride)), 0)
		}
	}
}

func packPanels[T Real](dst, src pointer, depth, panels, srcStride int) {
	for p := range depth {
		for q := range panels {
			to, from := pointer(at[T](dst, (q*depth+p)*twinPanel)), pointer(at[T](src, p*srcStride+q*twinPanel))
			*(*[twinPanel]T)(to) = *(*[twinPanel]T)(from)
		}
	}
}
