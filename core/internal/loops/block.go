package loops

// These run one loop on operands that the caller has already cut to fit the
// cache. They check their bounds, and no extent is zero.

// Turn sets dst[i*dstStride+j] to src[j*srcStride+i] for each i below rows and j
// below cols. It is [Transpose] for operands that are in the cache.
func Turn[T Floating](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	floatingLoops[T]().transposeBlock(holding(dst, (rows-1)*dstStride+cols), dstStride,
		holding(src, (cols-1)*srcStride+rows), srcStride, rows, cols)
}

// TurnUpsideDown is [Turn] with the rows of dst in reverse.
func TurnUpsideDown[T Floating](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	floatingLoops[T]().transposeBlock(holding(dst[(rows-1)*dstStride:], cols), -dstStride,
		holding(src, (cols-1)*srcStride+rows), srcStride, rows, cols)
}

// Multiply sets c to alpha*a*b, or adds that to it, with no plan, copy or
// thread. The rows of c are runs. b is cut into panels, which start panelStride
// apart, and whose rows follow one another. All its panels are whole.
func Multiply[T Floating](c []T, cStride int, alpha T, a Matrix[T], b []T, cols, panelStride int, add bool) {
	s := floatingLoops[T]()
	s.multiply(holding(c, (a.Rows-1)*cStride+cols), holding(a.Data, (a.Rows-1)*a.RowStride+(a.Cols-1)*a.ColStride+1),
		holding(b, (cols-1)/s.panel*panelStride+a.Cols*s.panel), a.Rows, cols, a.Cols,
		cStride, a.RowStride, a.ColStride, s.panel, panelStride, pack(alpha), choose(add, s.one, 0))
}

// AddDots adds to y[i*yStride] the dot product of x with the run of a that starts
// at i*aStride, for each i below rows.
func AddDots[T Floating](y []T, yStride int, a []T, aStride, rows int, x []T) {
	s := floatingLoops[T]()
	s.dotRows(holding(y, (rows-1)*yStride+1), holding(a, (rows-1)*aStride+len(x)), holding(x, 1), rows, len(x), yStride, aStride, s.one, s.one)
}
