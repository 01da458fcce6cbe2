package linalg

import (
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Side says on which side a matrix multiplies another.
type Side uint8

// The two sides.
const (
	Left Side = iota
	Right
)

// QR factors the m×n matrix a as QR. With k the lesser of m and n, q is m×k with
// orthonormal columns, and r is k×n, upper triangular and stored row by row.
func QR(env *work.Env, q, r, a *tensor.Tensor) error {
	j := begin(env, of(a), q, r)
	j.needMatrix(a)
	columns := j.loadTransposed(a)
	k := min(columns.Rows, columns.Cols)
	basis := j.expand(j.factorQR(columns), k)
	upper := columns.transposed().part(0, 0, k, columns.Rows)
	upper.clearBelow()
	j.store(q, basis.transposed())
	j.storeAs(r, upper, upper.Rows, upper.Cols)
	return j.err
}

// Geqrf factors a as [QR] does, in LAPACK's packed form: dst holds R, and under
// it the Householder vectors whose scales are tau.
func Geqrf(env *work.Env, dst, tau, a *tensor.Tensor) error {
	j := begin(env, of(a), dst, tau)
	j.needMatrix(a)
	q := j.factorQR(j.loadTransposed(a))
	j.store(dst, q.vectors.transposed())
	j.storeAs(tau, column(q.tau), len(q.tau))
	return j.err
}

// Orgqr unpacks what [Geqrf] made. dst has the size of packed, and a column of Q
// for each element of tau; as in Torch7, any further columns are those of packed.
func Orgqr(env *work.Env, dst, packed, tau *tensor.Tensor) error {
	j := begin(env, of(packed, tau), dst)
	q := j.loadReflectors(packed, tau)
	basis := j.expand(q, len(q.tau))
	for i := range basis.Rows {
		copy(q.vectors.row(i), basis.row(i))
	}
	j.store(dst, q.vectors.transposed())
	return j.err
}

// Ormqr multiplies c by the square Q that [Geqrf] packed, or by Qᵀ if
// transposed, with Q on the given side.
func Ormqr(env *work.Env, dst, packed, tau, c *tensor.Tensor, side Side, transposed bool) error {
	j := begin(env, of(packed, tau, c), dst)
	q := j.loadReflectors(packed, tau)
	if j.ok() && (c.Dim() != 2 || side == Left && c.Size(0) != packed.Size(0) || side != Left && c.Size(1) != packed.Size(0)) {
		return shapeError("size mismatch, Q: [%d x %[1]d], C: %s", packed.Size(0), sizeOf(c))
	}
	result := j.load(c)
	if side == Left {
		j.reflect(result.transposed(), q, transposed)
	} else {
		j.reflect(result, q, !transposed) // a row times Q is Qᵀ times that row
	}
	j.store(dst, result)
	return j.err
}

func (j *job) loadReflectors(packed, tau *tensor.Tensor) reflectors {
	j.needMatrix(packed)
	if j.ok() && (tau.Dim() != 1 || tau.Len() > min(packed.Size(0), packed.Size(1))) {
		j.err = shapeError("size mismatch, A: %s, tau: %s", sizeOf(packed), sizeOf(tau))
	}
	return reflectors{j.loadTransposed(packed), j.load(tau).Data}
}

// Gels solves AX = B for an m×n matrix a of full rank: the X of least squared
// error if m ≥ n, and otherwise the solution of least norm. A vector b is one
// column. packed receives the QR factorization of a, or in the second case LQ.
//
// As in Torch7, x is a view of the first n of max(m, n) rows, and the squares of
// the others add up to the error. An a of all zeros gives an x of zeros.
func Gels(env *work.Env, x, packed, b, a *tensor.Tensor) error {
	j := begin(env, of(b, a), x, packed)
	j.needMatrix(a)
	j.needRightSide(b, a)
	if !j.ok() {
		return j.err
	}
	m, n := a.Size(0), a.Size(1)
	solution := j.matrix(max(m, n), b.Len()/m)
	j.do(func() error { return solution.part(0, 0, m, solution.Cols).read(env, b) })

	var factors dense
	if m >= n {
		q := j.factorQR(j.loadTransposed(a))
		factors = q.vectors.transposed()
		j.reflect(solution.transposed(), q, true)
		j.solveFullRank(factors, Upper, solution)
	} else {
		factors = j.load(a)
		q := j.factorQR(factors)
		j.solveFullRank(factors, Lower, solution)
		j.reflect(solution.transposed(), q, false)
	}
	j.store(packed, factors)
	j.store(x, solution)
	j.do(func() error {
		return x.SetStorage(env, x.Storage(), x.Offset(), []int{n, solution.Cols}, x.Strides())
	})
	return j.err
}

// solveFullRank solves with the triangle in the corner of factors, for the first rows of b.
func (j *job) solveFullRank(factors dense, half Triangle, b dense) {
	j.do(func() error {
		if factors.isZero() {
			clear(b.Data)
			return nil
		}
		if i := factors.zeroOnDiagonal(); i > 0 {
			return illPosed("A does not have full rank: diagonal element %d of its triangular factor is zero", i)
		}
		k := min(factors.Rows, factors.Cols)
		return triangular{dense: factors.part(0, 0, k, k), half: half}.solve(j.env, b.part(0, 0, k, b.Cols))
	})
}
