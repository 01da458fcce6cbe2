package linalg

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Potrf sets dst to the Cholesky factor of the positive definite a: U with
// A = UᵀU, or L with A = LLᵀ. It reads only that half of a.
func Potrf(env *work.Env, dst, a *tensor.Tensor, half Triangle) error {
	j := begin(env, of(a), dst)
	u := j.loadAsUpper(a, half)
	j.do(func() error { return cholesky(env, u, 0) })
	j.storeFromUpper(dst, u, half)
	return j.err
}

// Potrs solves AX = B, given the factor that [Potrf] made of A. A vector b is one column.
func Potrs(env *work.Env, x, b, factor *tensor.Tensor, half Triangle) error {
	j := begin(env, of(b, factor), x)
	u := j.loadAsUpper(factor, half)
	j.needRightSide(b, factor)
	solution := j.load(b)
	j.solveCholesky(u, solution)
	j.store(x, solution)
	return j.err
}

// Potri sets dst to the inverse of A, given the factor that [Potrf] made of it.
func Potri(env *work.Env, dst, factor *tensor.Tensor, half Triangle) error {
	j := begin(env, of(factor), dst)
	u := j.loadAsUpper(factor, half)
	inverse := j.identity(u.Rows, u.Rows)
	j.solveCholesky(u, inverse)
	for i := 0; i < inverse.Rows && j.ok(); i++ {
		for k := range i { // rounding leaves the two halves slightly different
			inverse.row(i)[k] = inverse.at(k, i)
		}
	}
	j.store(dst, inverse)
	return j.err
}

// Pstrf is [Potrf] with pivoting: it factors the matrix whose rows and columns
// are those of a in the order that pivots receives, counting from 1. It fails at
// a pivot no greater than tolerance; a negative one chooses n·ε·max(diagonal).
func Pstrf(env *work.Env, dst, pivots, a *tensor.Tensor, half Triangle, tolerance float64) error {
	j := begin(env, of(a), dst)
	u := j.loadAsUpper(a, half)
	n := u.Rows
	order, scratch := make([]int, n), j.vector(2*n)
	j.needFinite(u)
	j.detach(u, func() error {
		if _, ok := lapack64.Dpstrf(blas.Upper, n, u.Data, u.RowStride, order, tolerance, scratch); !ok {
			return illPosed("matrix is rank deficient or not positive semidefinite")
		}
		return nil
	})
	j.storeFromUpper(dst, u, half)
	j.storePivots(pivots, order)
	return j.err
}

// loadAsUpper copies the given half of the square a into an upper triangle.
func (j *job) loadAsUpper(a *tensor.Tensor, half Triangle) (u dense) {
	j.needSquare(a)
	if half == Upper {
		u = j.load(a)
	} else {
		u = j.loadTransposed(a)
	}
	u.clearBelow()
	return u
}

// storeFromUpper undoes loadAsUpper, with zeros in the other half.
func (j *job) storeFromUpper(dst *tensor.Tensor, u dense, half Triangle) {
	if !j.ok() {
		return
	}
	u.clearBelow()
	if half == Lower {
		u = u.transposed()
	}
	j.store(dst, u)
}

// solveCholesky replaces b with (UᵀU)⁻¹b.
func (j *job) solveCholesky(u, b dense) {
	factor := triangular{dense: u, half: Upper}
	j.solve(factor.transposed(), b)
	j.solve(factor, b)
}

// cholesky replaces the upper half of a with U, and spoils the lower half. The
// rows above a, which were factored before, count towards the position in an error.
func cholesky(env *work.Env, a dense, above int) error {
	n := a.Rows
	if n <= leafOrder {
		return choleskyLeaf(a, above)
	}
	half := splitOrder(n)
	head, side, tail := a.part(0, 0, half, half), a.part(0, half, half, n-half), a.from(half, half)
	if err := cholesky(env, head, above); err != nil {
		return err
	}
	if err := (triangular{dense: head, half: Upper}).transposed().solve(env, side); err != nil {
		return err
	}
	if err := tail.gemm(env, -1, side.transposed(), side, 1); err != nil {
		return err
	}
	return cholesky(env, tail, above+half)
}

func choleskyLeaf(a dense, above int) error {
	for k := range a.Rows {
		row := a.row(k)[k:]
		for i := range k {
			kernel.Axpy(row, -a.at(i, k), a.row(i)[k:])
		}
		if !(row[0] > 0) {
			return illPosed("the leading minor of order %d is not positive definite", above+k+1)
		}
		row[0] = math.Sqrt(row[0])
		for c := 1; c < len(row); c++ {
			row[c] /= row[0]
		}
	}
	return nil
}
