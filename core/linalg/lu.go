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
