package loops

import (
	"math"
	"unsafe"
)

// Sum adds the n elements at x in the type [Type.Wide]. Like all reductions, it
// takes any type but Half.
func Sum(t Type, x unsafe.Pointer, n int) Scalar {
	return wideScalar(t, active().types[t].sum(x, n))
}

// Product multiplies the n elements at x in the type [Type.Wide].
func Product(t Type, x unsafe.Pointer, n int) Scalar {
	return wideScalar(t, active().types[t].product(x, n))
}

// SumProducts returns the dot product of the n elements at x and at y.
func SumProducts(t Type, x, y unsafe.Pointer, n int) Scalar {
	return wideScalar(t, active().types[t].dot(x, y, n))
}

// SumAbs adds the magnitudes of the n elements at x.
func SumAbs(t Type, x unsafe.Pointer, n int) float64 { return active().types[t].sumAbs(x, n) }

// SumSquares adds (x[i]-center)² over the n elements at x, in float64.
func SumSquares(t Type, x unsafe.Pointer, n int, center float64) float64 {
	return active().types[t].sumSquares(x, n, center)
}

// CountNonzero returns how many of the n elements at x are not zero.
func CountNonzero(t Type, x unsafe.Pointer, n int) int { return active().types[t].countNonzero(x, n) }

// ArgMax returns the index of the first NaN among the n > 0 elements at x, or
// else of the first that is greatest.
func ArgMax(t Type, x unsafe.Pointer, n int) int { return active().types[t].argMax(x, n) }

// ArgMin is [ArgMax] for the least element.
func ArgMin(t Type, x unsafe.Pointer, n int) int { return active().types[t].argMin(x, n) }

// AddRows adds rows of n elements, which start at x and lie stride apart, to the
// n accumulators in acc, a run of the type [Type.Wide]. It takes them in order.
func AddRows(t Type, acc, x unsafe.Pointer, n, rows, stride int) {
	active().types[t].sumRows(acc, x, n, rows, stride)
}

// MulRow is [AddRows] for products, and one row.
func MulRow(t Type, acc, x unsafe.Pointer, n int) { active().types[t].mulRow(acc, x, n) }

// AddSquaresRow adds (x[i]-centers[i])² to acc[i] for each i below n. Both acc
// and centers are runs of float64.
func AddSquaresRow(t Type, acc, centers, x unsafe.Pointer, n int) {
	active().types[t].addSquaresRow(acc, centers, x, n)
}

// MaxRow sets best[i] to x[i] and where[i] to row wherever x[i] wins by the rule
// of [ArgMax], for each i below n. best has type t, and where is a run of int64.
func MaxRow(t Type, best, where, x unsafe.Pointer, n int, row int64) {
	active().types[t].maxRow(best, where, x, n, row)
}

// MinRow is [MaxRow] for the least elements.
func MinRow(t Type, best, where, x unsafe.Pointer, n int, row int64) {
	active().types[t].minRow(best, where, x, n, row)
}

// reductions is the loops behind the functions above. A Value that one returns
// has the wide type.
type reductions struct {
	sum, product                 func(x pointer, n int) Value
	dot                          func(x, y pointer, n int) Value
	sumAbs                       func(x pointer, n int) float64
	sumSquares                   func(x pointer, n int, center float64) float64
	countNonzero, argMax, argMin func(x pointer, n int) int
	sumRows                      func(acc, x pointer, n, rows, stride int)
	mulRow                       func(acc, x pointer, n int)
	addSquaresRow                func(acc, centers, x pointer, n int)
	maxRow, minRow               func(best, where, x pointer, n int, row int64)
}

type wide interface{ int64 | float64 }

func wideScalar(t Type, v Value) Scalar { return Scalar{bits: uint64(v), exact: t.Wide() == Long} }

func reductionsOf[T Real, W wide]() reductions {
	return reductions{
		sum: sum[T, W], product: multiplyAll[T, W], dot: dot[T, W], sumAbs: sumAbs[T], sumSquares: sumSquares[T],
		countNonzero: countNonzero[T], argMax: argMax[T], argMin: argMin[T],
		sumRows: sumRows[T, W], mulRow: mulRow[T, W], addSquaresRow: addSquaresRow[T],
		maxRow: maxRow[T], minRow: minRow[T],
	}
}

func sum[T Real, W wide](x pointer, n int) Value {
	var total W
	for _, v := range run[T](x, n) {
		total += W(v)
	}
	return pack(total)
}

func multiplyAll[T Real, W wide](x pointer, n int) Value {
	total := W(1)
	for _, v := range run[T](x, n) {
		total *= W(v)
	}
	return pack(total)
}

func dot[T Real, W wide](x, y pointer, n int) Value {
	var total W
	ys := run[T](y, n)
	for i, v := range run[T](x, n) {
		total += W(v) * W(ys[i])
	}
	return pack(total)
}

func sumAbs[T Real](x pointer, n int) (total float64) {
	for _, v := range run[T](x, n) {
		total += math.Abs(float64(v))
	}
	return total
}

func sumSquares[T Real](x pointer, n int, center float64) (total float64) {
	for _, v := range run[T](x, n) {
		d := float64(v) - center
		total += d * d
	}
	return total
}

func countNonzero[T Real](x pointer, n int) (count int) {
	for _, v := range run[T](x, n) {
		count += int(truth(v != 0))
	}
	return count
}

func isNaN[T Real](v T) bool { return isFloating[T]() && math.IsNaN(float64(v)) }

func argMax[T Real](x pointer, n int) (where int) {
	best := *(*T)(x)
	for i, v := range run[T](x, n) {
		if v <= best {
			continue
		}
		if best, where = v, i; isNaN(v) {
			break
		}
	}
	return where
}

func argMin[T Real](x pointer, n int) (where int) {
	best := *(*T)(x)
	for i, v := range run[T](x, n) {
		if v >= best {
			continue
		}
		if best, where = v, i; isNaN(v) {
			break
		}
	}
	return where
}

func sumRows[T Real, W wide](acc, x pointer, n, rows, stride int) {
	totals := run[W](acc, n)
	for row := range rows {
		for i, v := range run[T](pointer(at[T](x, row*stride)), n) {
			totals[i] += W(v)
		}
	}
}

func mulRow[T Real, W wide](acc, x pointer, n int) {
	totals := run[W](acc, n)
	for i, v := range run[T](x, n) {
		totals[i] *= W(v)
	}
}

func addSquaresRow[T Real](acc, centers, x pointer, n int) {
	totals, cs := run[float64](acc, n), run[float64](centers, n)
	for i, v := range run[T](x, n) {
		d := float64(v) - cs[i]
		totals[i] += float64(d * d)
	}
}

func maxRow[T Real](best, where, x pointer, n int, row int64) {
	bests, rows := run[T](best, n), run[int64](where, n)
	for i, v := range run[T](x, n) {
		if v <= bests[i] || isNaN(bests[i]) {
			continue
		}
		bests[i], rows[i] = v, row
	}
}

func minRow[T Real](best, where, x pointer, n int, row int64) {
	bests, rows := run[T](best, n), run[int64](where, n)
	for i, v := range run[T](x, n) {
		if v >= bests[i] || isNaN(bests[i]) {
			continue
		}
		bests[i], rows[i] = v, row
	}
}
