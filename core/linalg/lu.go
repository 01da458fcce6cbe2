package linalg

import (
	"math"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Gesv solves AX = B for a square a. A vector b is one column. lu receives the
// factors of a with its rows pivoted: U, and under it L less its diagonal of ones.
func Gesv(env *work.Env, x, lu, b, a *tensor.Tensor) error {
	j := begin(env, of(b, a), x, lu)
	j.needSquare(a)
	j.needRightSide(b, a)
	factors, solution := j.load(a), j.load(b)
	j.solveLU(factors, j.factorLU(factors), solution)
	j.store(lu, factors)
	j.store(x, solution)
	return j.err
}

// Inverse sets dst to the inverse of the square matrix a.
func Inverse(env *work.Env, dst, a *tensor.Tensor) error {
	j := begin(env, of(a), dst)
	j.needSquare(a)
	factors := j.load(a)
	inverse := j.identity(factors.Rows, factors.Rows)
	j.solveLU(factors, j.factorLU(factors), inverse)
	j.store(dst, inverse)
	return j.err
}

// Btrifact factors each square matrix a[i] into lu[i] as [Gesv] does. Row r of
// that matrix was exchanged with row pivots[i][r], counting from 1, for each r in turn.
func Btrifact(env *work.Env, lu, pivots, a *tensor.Tensor) error {
	j := begin(env, of(a), lu)
	count, n := j.needSquareBatch(a)
	factors := j.loadBatch(a)
	var exchanges []int
	for i := 0; i < count && j.ok(); i++ {
		exchanges = append(exchanges, j.factorLU(factors.part(i*n, 0, n, n))...)
	}
	j.storeAs(lu, factors, count, n, n)
	j.storePivots(pivots, exchanges, count, n)
	return j.err
}

// Btrisolve solves A[i]X[i] = B[i] for each i, from what [Btrifact] made of A.
// Each b[i] is a vector or a matrix.
func Btrisolve(env *work.Env, x, b, lu, pivots *tensor.Tensor) error {
	j := begin(env, of(b, lu), x)
	count, n := j.needSquareBatch(lu)
	if j.ok() && (b.Dim() < 2 || b.Dim() > 3 || b.Size(0) != count || b.Size(1) != n || !pivots.HasSize(count, n)) {
		return shapeError("size mismatch, B: %s, LU: %s, pivots: %s", sizeOf(b), sizeOf(lu), sizeOf(pivots))
	}
	factors, solution, numbers := j.loadBatch(lu), j.loadBatch(b), j.load(pivots)
	for i := 0; i < count && j.ok(); i++ {
		exchanges := make([]int, n)
		for r, number := range numbers.row(i) {
			if !(number >= 1 && number <= float64(n)) {
				return shapeError("pivot %v out of range: the matrices have %d rows", number, n)
			}
			exchanges[r] = int(number) - 1
		}
		j.solveLU(factors.part(i*n, 0, n, n), exchanges, solution.part(i*n, 0, n, solution.Cols))
	}
	j.storeAs(x, solution, b.Sizes()...)
	return j.err
}

// needSquareBatch returns how many square matrices a holds, and their order.
func (j *job) needSquareBatch(a *tensor.Tensor) (count, n int) {
	if j.ok() && (a.Dim() != 3 || a.Size(1) != a.Size(2)) {
		j.err = shapeError("A should be a batch of square matrices, but is %s", sizeOf(a))
	}
	if !j.ok() {
		return 0, 0
	}
	return a.Size(0), a.Size(1)
}

// loadBatch copies the matrices or vectors t[i], one under another.
func (j *job) loadBatch(t *tensor.Tensor) dense {
	if !j.ok() {
		return dense{}
	}
	rows := t.Size(0) * t.Size(1)
	m := j.matrix(rows, t.Len()/rows)
	j.do(func() error { return m.read(j.env, t) })
	return m
}

// factorLU replaces the square a with its factors, and returns the row that each
// row was exchanged with.
func (j *job) factorLU(a dense) (exchanges []int) {
	j.do(func() error {
		exchanges = make([]int, a.Rows)
		return eliminate(j.env, a, exchanges, 0, a.Cols)
	})
	return exchanges
}

// solveLU replaces b with A⁻¹b.
func (j *job) solveLU(factors dense, exchanges []int, b dense) {
	if !j.ok() {
		return
	}
	for i, other := range exchanges {
		b.exchangeRows(i, other)
	}
	j.solve(triangular{factors, Lower, true}, b)
	j.solve(triangular{factors, Upper, false}, b)
}

// eliminate factors the columns [first, first+n) of a, to which the columns before
// them have been applied. It is Toledo's recursion: the left half, then what that
// does to the right half as a triangular solve and a product, then the right half.
func eliminate(env *work.Env, a dense, exchanges []int, first, n int) error {
	if n <= leafOrder {
		return eliminateLeaf(a, exchanges, first, first+n)
	}
	left := splitOrder(n)
	middle, right := first+left, n-left
	if err := eliminate(env, a, exchanges, first, left); err != nil {
		return err
	}
	upper, below := a.part(first, middle, left, right), a.Rows-middle
	if err := (triangular{a.part(first, first, left, left), Lower, true}).solve(env, upper); err != nil {
		return err
	}
	if err := a.part(middle, middle, below, right).gemm(env, -1, a.part(middle, first, below, left), upper, 1); err != nil {
		return err
	}
	return eliminate(env, a, exchanges, middle, right)
}

func eliminateLeaf(a dense, exchanges []int, first, end int) error {
	for k := first; k < end; k++ {
		best, largest := k, math.Abs(a.at(k, k))
		for i := k + 1; i < a.Rows; i++ {
			if size := math.Abs(a.Data[i*a.RowStride+k]); size > largest {
				best, largest = i, size
			}
		}
		if largest == 0 {
			return illPosed("U(%d,%d) is zero, singular U", k+1, k+1)
		}
		exchanges[k] = best
		a.exchangeRows(k, best)

		pivotRow := a.row(k)[k:end]
		for i := k + 1; i < a.Rows; i++ {
			row := a.Data[i*a.RowStride+k:][:len(pivotRow)]
			factor := row[0] / pivotRow[0]
			row[0] = factor
			for c := 1; c < len(row); c++ {
				row[c] -= factor * pivotRow[c]
			}
		}
	}
	return nil
}

func (m dense) exchangeRows(i, k int) {
	if i == k {
		return
	}
	x, y := m.row(i), m.row(k)
	for c := range x {
		x[c], y[c] = y[c], x[c]
	}
}
