package linalg

import (
	"slices"

	"gonum.org/v1/gonum/lapack"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// SymEig sets values to the eigenvalues of the symmetric a in rising order, and
// the columns of vectors, unless it is nil, to their eigenvectors. It reads only
// the given half of a.
func SymEig(env *work.Env, values, vectors, a *tensor.Tensor, half Triangle) error {
	j := begin(env, of(a), values, vectors)
	j.needSquare(a)
	m := j.loadTransposed(a)
	if half == Upper {
		// LAPACK reduces an upper half from its last row, which decides the signs
		// of the eigenvectors. That is the same as turning the matrix around.
		j.reverse(m)
	}
	m.clearBelow()
	exponent := j.normalize(m)
	lambda, beside, q := j.tridiagonalize(m)
	var basis dense
	if vectors != nil {
		basis = j.clone(j.expandBordered(q).transposed())
	}
	if half == Upper {
		slices.Reverse(lambda)
		slices.Reverse(beside)
		j.reverse(basis)
	}
	scratch := j.vector(2 * m.Rows)
	j.detach(m, func() error {
		if vectors == nil {
			return converged(lapack64.Dsterf(m.Rows, lambda, beside))
		}
		return converged(lapack64.Dsteqr(lapack.EVOrig, m.Rows, lambda, beside, basis.Data, basis.RowStride, scratch))
	})
	if !j.ok() {
		return j.err
	}
	scaleByPower(lambda, exponent)
	j.storeAs(values, column(lambda), m.Rows)
	if vectors != nil {
		j.store(vectors, basis)
	}
	return j.err
}

// tridiagonalize finds the bordered Q for which QᵀAQ has only a diagonal, and the
// elements beside it. It reads the upper half of a, and leaves Q's vectors there.
func (j *job) tridiagonalize(a dense) (diagonal, beside []float64, q reflectors) {
	if !j.ok() {
		return nil, nil, q
	}
	n := a.Rows
	diagonal, beside, q = j.vector(n), j.vector(n-1), reflectors{a.from(0, 1), j.vector(n - 1)}
	scratch := j.vector(n)
	for i := 0; i < n && j.running(); i++ {
		if diagonal[i] = a.at(i, i); i < n-1 {
			v := a.row(i)[i+1:]
			q.tau[i] = makeReflector(v)
			beside[i], v[0] = v[0], 1
			reflectSymmetric(a.from(i+1, i+1), v, q.tau[i], scratch[:len(v)])
		}
	}
	return diagonal, beside, q
}

// reflectSymmetric replaces the upper half of the symmetric a with that of HAH,
// for H = I - tau·vvᵀ. That is A - vwᵀ - wvᵀ, for a w that it finds in scratch.
func reflectSymmetric(a dense, v []float64, tau float64, w []float64) {
	if tau == 0 {
		return
	}
	clear(w)
	for i := range a.Rows {
		row := a.row(i)[i:]
		w[i] += kernel.Dot(row, v[i:])
		kernel.Axpy(w[i+1:], v[i], row[1:])
	}
	kernel.Scale(w, tau, w)
	kernel.Axpy(w, -tau/2*kernel.Dot(w, v), v)
	for i := range a.Rows {
		row := a.row(i)[i:]
		kernel.Axpy(row, -v[i], w[i:])
		kernel.Axpy(row, -w[i], v[i:])
	}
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
