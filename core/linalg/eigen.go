package linalg

import (
	"math"

	"gonum.org/v1/gonum/lapack"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// orderedSide is the greatest side at which every LAPACK runs the same iteration,
// and so finds the eigenvalues in the same order. Up to it, gonum's is used.
const orderedSide = 75

// Eig sets each row of values to the real and imaginary parts of an eigenvalue of
// the square a, and the columns of vectors, unless it is nil, to the right
// eigenvectors. A conjugate pair takes two columns: the real and imaginary parts
// of the first one's eigenvector.
func Eig(env *work.Env, values, vectors, a *tensor.Tensor) error {
	j := begin(env, of(a), values, vectors)
	j.needSquare(a)
	m := j.load(a)
	exponent, n := j.normalize(m), m.Rows
	parts, right := j.matrix(2, n), dense{RowStride: 1}
	if vectors != nil {
		right = j.matrix(n, n)
	}
	if n > orderedSide {
		j.eigenLarge(parts, right, m)
	} else {
		want := map[bool]lapack.RightEVJob{false: lapack.RightEVNone, true: lapack.RightEVCompute}[vectors != nil]
		j.withWorkspace(m, func(scratch []float64, length int) bool {
			return lapack64.Dgeev(lapack.LeftEVNone, want, n, m.Data, m.RowStride, parts.row(0), parts.row(1),
				nil, 1, right.Data, right.RowStride, scratch, length) == 0
		})
	}
	if !j.ok() {
		return j.err
	}
	scaleByPower(parts.Data, exponent)
	j.storeAs(values, parts.transposed(), n, 2)
	if vectors != nil {
		j.store(vectors, right)
	}
	return j.err
}

// eigenLarge balances a, reduces it to Schur's form, and solves that for the
// vectors, unless right is empty.
func (j *job) eigenLarge(parts, right, a dense) {
	n, scales := a.Rows, j.vector(a.Rows)
	var lo, hi int
	j.detach(a, func() error {
		lo, hi = lapack64.Dgebal(lapack.PermuteScale, n, a.Data, a.RowStride, scales)
		return nil
	})
	s, q := schur{h: a}, j.hessenberg(a)
	if right.Rows == 0 {
		j.triangularize(&s, parts)
		return
	}
	s.basis = j.expandBordered(q)
	j.triangularize(&s, parts)
	x := j.matrix(n, n)
	j.withWorkspace(a, func(scratch []float64, length int) bool {
		lapack64.Dtrevc3(lapack.EVRight, lapack.EVAll, nil, n, a.Data, a.RowStride, nil, 1, x.Data, x.RowStride, n, scratch, length)
		return true
	})
	j.gemm(right, 1, s.basis.transposed(), x, 0)
	j.detach(a, func() error {
		lapack64.Dgebak(lapack.PermuteScale, lapack.EVRight, n, lo, hi, scales, n, right.Data, right.RowStride)
		return nil
	})
	rows := j.clone(right.transposed())
	for i := 0; i < n && j.running(); i++ {
		if imaginary := parts.at(1, i); imaginary == 0 {
			toUnitLength(rows.row(i))
		} else if imaginary > 0 {
			toUnitLength(rows.row(i), rows.row(i+1))
			makeLargestReal(rows.row(i), rows.row(i+1))
		}
	}
	j.do(func() error {
		view, err := rows.view()
		if err != nil {
			return err
		}
		return right.transposed().read(j.env, view)
	})
}

// toUnitLength scales the parts of one vector.
func toUnitLength(parts ...[]float64) {
	scale, squares := 0.0, 1.0
	for _, part := range parts {
		scale, squares = lapack64.Dlassq(len(part), part, 1, scale, squares)
	}
	for _, part := range parts {
		kernel.Scale(part, 1/(scale*math.Sqrt(squares)), part)
	}
}

// makeLargestReal turns a complex vector, as LAPACK does.
func makeLargestReal(re, im []float64) {
	largest := 0
	for i := range re {
		if re[i]*re[i]+im[i]*im[i] > re[largest]*re[largest]+im[largest]*im[largest] {
			largest = i
		}
	}
	c, s, _ := lapack64.Dlartg(re[largest], im[largest])
	loops.Rotate(re, im, c, s)
	im[largest] = 0
}

// hessenberg replaces a with QᵀAQ, which has one diagonal under the main one, and
// returns the bordered Q. Each reflection takes zvᵀ + vyᵀ from A.
func (j *job) hessenberg(a dense) reflectors {
	n := a.Rows
	q, left, right := reflectors{j.matrix(n-1, n-1), j.vector(n - 1)}, j.matrix(2, n), j.matrix(2, n)
	for i := 0; i < n-2 && j.running(); i++ {
		v := q.vectors.row(i)[i:]
		for k := range v {
			v[k], a.row(i + 1 + k)[i] = a.at(i+1+k, i), 0
		}
		tau := makeReflector(v)
		if q.tau[i], a.row(i + 1)[i], v[0] = tau, v[0], 1; tau == 0 {
			continue
		}
		z := left.row(0)
		j.gemm(column(z), tau, a.from(0, i+1), column(v), 0)
		j.gemm(column(right.row(1)[i+1:]), tau, a.from(i+1, i+1).transposed(), column(v), 0)
		kernel.Axpy(z[i+1:], -tau*kernel.Dot(v, z[i+1:]), v)
		clear(left.row(1))
		copy(left.row(1)[i+1:], v)
		copy(right.row(0)[i+1:], v)
		j.gemm(a.from(0, i+1), -1, left.transposed(), right.from(0, i+1), 1)
	}
	return q
}
