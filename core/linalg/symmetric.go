package linalg

import (
	"math"
	"slices"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

const (
	roundoff = 0x1p-53
	tiniest  = 0x1p-1022 // normal number

	// sweepsEach is how many sweeps for each eigenvalue an iteration may take.
	sweepsEach = 30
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
	var basis dense // a vector in each row
	if vectors != nil {
		basis = j.expandBordered(q)
	}
	if half == Upper {
		slices.Reverse(lambda)
		slices.Reverse(beside)
		j.reverse(basis)
	}
	if vectors == nil {
		j.detach(m, func() error { return converged(lapack64.Dsterf(m.Rows, lambda, beside)) })
	} else if j.ok() {
		j.iterateQL(tridiagonal{lambda, beside, basis})
	}
	if !j.ok() {
		return j.err
	}
	scaleByPower(lambda, exponent)
	j.storeAs(values, column(lambda), m.Rows)
	if vectors != nil {
		j.store(vectors, basis.transposed())
	}
	return j.err
}

// A symmetric matrix is kept in strips of stripRows rows, each from its square on
// the diagonal to the right edge. That is little more than half, and all of it
// is rectangles.
const stripRows = 32

// eachStrip visits the strips of m from row and column first on.
func (m dense) eachStrip(first int, visit func(strip dense, top int)) {
	for top := first; top < m.Rows; {
		end := min(top-top%stripRows+stripRows, m.Rows)
		visit(m.part(top, top, end-top, m.Cols-top), top)
		top = end
	}
}

func (j *job) gemm(c dense, alpha float64, a, b dense, beta float64) {
	if j.ok() {
		j.err = c.gemm(j.env, alpha, a, b, beta)
	}
}

// tridiagonalize finds the bordered Q for which QᵀAQ has only a diagonal, and the
// elements beside it. It reads the upper half of a, and leaves Q's vectors there.
//
// Each reflection takes vwᵀ + wvᵀ from A. Those of a block are put off, and taken
// together as LᵀR, where L has the rows v, w and R the rows w, v of each.
func (j *job) tridiagonalize(a dense) (diagonal, beside []float64, q reflectors) {
	if !j.ok() {
		return nil, nil, q
	}
	n := a.Rows
	diagonal, beside, q = j.vector(n), j.vector(n-1), reflectors{a.from(0, 1), j.vector(n - 1)}
	room := 2 * min(stripRows/2, n)
	left, right, overlaps := j.matrix(room, n), j.matrix(room, n), j.vector(room)
	a.eachStrip(0, func(strip dense, _ int) {
		for r := range strip.Rows {
			for c := range r {
				strip.row(r)[c] = strip.at(c, r)
			}
		}
	})
	for i, due := 0, 0; i < n && j.running(); i++ {
		l, r := left.part(0, 0, due, n), right.part(0, 0, due, n)
		j.gemm(a.part(i, i, 1, n-i), -1, l.part(0, i, due, 1).transposed(), r.from(0, i), 1)
		if diagonal[i] = a.at(i, i); i == n-1 {
			break
		}
		v, w := a.row(i)[i+1:], left.row(due + 1)[i+1:]
		q.tau[i] = makeReflector(v)
		beside[i], v[0] = v[0], 1

		j.gemm(column(overlaps[:due]), 1, l.from(0, i+1), column(v), 0)
		j.gemm(column(w), -1, r.from(0, i+1).transposed(), column(overlaps[:due]), 0)
		a.eachStrip(i+1, func(strip dense, top int) {
			loops.Mirror(w[top-i-1:], v[top-i-1:], strip.Data, strip.Rows, strip.RowStride)
		})
		kernel.Scale(w, q.tau[i], w)
		kernel.Axpy(w, -q.tau[i]/2*kernel.Dot(w, v), v)

		copy(left.row(due)[i+1:], v)
		copy(right.row(due)[i+1:], w)
		copy(right.row(due + 1)[i+1:], v)
		if due += 2; due == room {
			a.eachStrip(i+1, func(strip dense, top int) {
				j.gemm(strip, -1, left.part(0, top, room, strip.Rows).transposed(), right.from(0, top), 1)
			})
			due = 0
		}
	}
	return diagonal, beside, q
}

// tridiagonal is a symmetric matrix in a basis, whose vectors are rows.
type tridiagonal struct {
	d, e  []float64 // the diagonal, and what is beside it
	basis dense
}

// between returns the element that joins two neighbours on the diagonal.
func (t *tridiagonal) between(a, b int) *float64 { return &t.e[min(a, b)] }

// iterateQL rotates the basis until it is the eigenvectors, in the rising order
// of their values. It is the implicit QL method, and makes LAPACK's choices, so
// that the signs of the vectors are Torch7's.
func (j *job) iterateQL(t tridiagonal) {
	d, sweeps := t.d, sweepsEach*len(t.d)
	for lo, hi := 0, 0; lo < len(d); lo = hi + 1 {
		for hi = lo; hi < len(t.e) && math.Abs(t.e[hi]) > math.Sqrt(math.Abs(d[hi]))*math.Sqrt(math.Abs(d[hi+1]))*roundoff; hi++ {
		}
		// Eigenvalues appear at the end of the block that has the lesser element.
		near, last, step := lo, hi, 1
		if math.Abs(d[hi]) < math.Abs(d[lo]) {
			near, last, step = hi, lo, -1
		}
		for (last-near)*step > 0 && j.running() {
			far := near
			for ; far != last; far += step {
				if e := t.between(far, far+step); *e**e <= roundoff*roundoff*math.Abs(d[far])*math.Abs(d[far+step])+tiniest {
					*e = 0
					break
				}
			}
			switch i := min(near, far); far {
			case near:
				near += step
			case near + step:
				var c, s float64
				d[i], d[i+1], c, s = lapack64.Dlaev2(d[i], t.e[i], d[i+1])
				loops.Rotate(t.basis.row(i), t.basis.row(i+1), c, s)
				near += 2 * step
			default:
				t.sweep(near, far, step)
				sweeps--
				j.err = converged(sweeps > 0)
			}
		}
	}
	for i := 0; i < len(d) && j.running(); i++ {
		if least := i + slices.Index(d[i:], slices.Min(d[i:])); least > i {
			d[i], d[least] = d[least], d[i]
			t.basis.exchangeRows(i, least)
		}
	}
}

// sweep chases Wilkinson's shift from far to near.
func (t *tridiagonal) sweep(near, far, step int) {
	d, edge := t.d, t.between(near, near+step)
	g := (d[near+step] - d[near]) / (2 * *edge)
	g = d[far] - d[near] + *edge/(g+math.Copysign(math.Hypot(g, 1), g))
	c, s, moved := 1.0, 1.0, 0.0
	for i := far; i != near; i -= step {
		e := *t.between(i, i-step)
		bulge, kept := s*e, c*e
		var r float64
		if c, s, r = lapack64.Dlartg(g, bulge); i != far {
			*t.between(i, i+step) = r
		}
		g = d[i] - moved
		r = (d[i-step]-g)*s + 2*c*kept
		moved = s * r
		d[i], g = g+moved, c*r-kept
		loops.Rotate(t.basis.row(i), t.basis.row(i-step), c, s)
	}
	d[near] -= moved
	*edge = g
}
