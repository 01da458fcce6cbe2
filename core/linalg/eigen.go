package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// SymEig sets values to the eigenvalues of the symmetric a in rising order, and
// the columns of vectors, unless it is nil, to their eigenvectors. It reads only
// the given half of a.
func SymEig(env *work.Env, values, vectors, a *tensor.Tensor, half Triangle) error {
	j := begin(env, of(a), values, vectors)
	j.needSquare(a)
	m := j.load(a)
	uplo, want := blas.Upper, lapack.EVNone
	if half == Upper {
		m.clearBelow()
	} else {
		uplo = blas.Lower
		m.transposed().clearBelow()
	}
	if vectors != nil {
		want = lapack.EVCompute
	}
	j.needFinite(m)
	lambda := j.vector(m.Rows)
	j.withWorkspace(m, func(scratch []float64, length int) bool {
		return lapack64.Dsyev(want, uplo, m.Rows, m.Data, m.RowStride, lambda, scratch, length)
	})
	j.storeAs(values, column(lambda), m.Rows)
	if vectors != nil {
		j.store(vectors, m)
	}
	return j.err
}

// Eig sets each row of values to the real and imaginary parts of an eigenvalue of
// the square a, and the columns of vectors, unless it is nil, to the right
// eigenvectors. A conjugate pair takes two columns: the real and imaginary parts
// of the first one's eigenvector.
func Eig(env *work.Env, values, vectors, a *tensor.Tensor) error {
	j := begin(env, of(a), values, vectors)
	j.needSquare(a)
	m := j.load(a)
	j.needFinite(m)
	n := m.Rows
	parts, right, want := j.matrix(2, n), dense{RowStride: 1}, lapack.RightEVNone
	if vectors != nil {
		right, want = j.matrix(n, n), lapack.RightEVCompute
	}
	j.withWorkspace(m, func(scratch []float64, length int) bool {
		return lapack64.Dgeev(lapack.LeftEVNone, want, n, m.Data, m.RowStride, parts.row(0), parts.row(1),
			nil, 1, right.Data, right.RowStride, scratch, length) == 0
	})
	j.storeAs(values, parts.transposed(), n, 2)
	if vectors != nil {
		j.store(vectors, right)
	}
	return j.err
}
