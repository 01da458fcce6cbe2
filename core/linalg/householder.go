package linalg

import (
	"github.com/wicklua/wick/core/kernel"
)

// reflectors is the orthogonal matrix Q = H₀H₁…, where Hᵢ = I - tau[i]·vᵢvᵢᵀ.
// The vector vᵢ is zero before position i and one there; the rest of it is the
// rest of row i of vectors. That is LAPACK's convention transposed, so that each
// vector is contiguous.
type reflectors struct {
	vectors dense
	tau     []float64
}

// blockReflectors are applied together, as three matrix products.
const blockReflectors = 32

// makeReflector finds the H that maps x onto its first axis. It leaves the image
// in x[0] and the vector in x[1:], and returns tau.
func makeReflector(x []float64) (tau float64) {
	x[0], tau = lapack64.Dlarfg(len(x), x[0], x[1:], 1)
	return tau
}

// reflectRows applies to each row of m the H whose vector is 1 and then tail.
func reflectRows(m dense, tail []float64, tau float64) {
	if tau == 0 {
		return
	}
	for i := range m.Rows {
		row := m.row(i)
		amount := tau * (row[0] + kernel.Dot(tail, row[1:]))
		row[0] -= amount
		kernel.Axpy(row[1:], -amount, tail)
	}
}

// reflectColumns is reflectRows on the columns of m. It overwrites scratch, which
// is at least as long as a row.
func reflectColumns(m dense, tail []float64, tau float64, scratch []float64) {
	if tau == 0 || m.Cols == 0 {
		return
	}
	amounts := scratch[:copy(scratch, m.row(0))]
	for i, v := range tail {
		kernel.Axpy(amounts, v, m.row(i+1))
	}
	kernel.Axpy(m.row(0), -tau, amounts)
	for i, v := range tail {
		kernel.Axpy(m.row(i+1), -tau*v, amounts)
	}
}

// factorQR factors the matrix whose columns are the rows of a. It leaves Rᵀ on and
// under the diagonal, and Q's vectors above it.
func (j *job) factorQR(a dense) reflectors {
	q := reflectors{a, j.vector(min(a.Rows, a.Cols))}
	for first := 0; first < len(q.tau) && j.ok(); first += blockReflectors {
		end := min(first+blockReflectors, len(q.tau))
		for i := first; i < end && j.running(); i++ {
			x := a.row(i)[i:]
			q.tau[i] = makeReflector(x)
			reflectRows(a.part(i+1, i, end-i-1, len(x)), x[1:], q.tau[i])
		}
		j.reflectBlock(a.from(end, first), q, first, end, true)
	}
	return q
}

// reflect replaces each row x of m with Qx, or with Qᵀx if transposed.
func (j *job) reflect(m dense, q reflectors, transposed bool) {
	blocks := (len(q.tau) + blockReflectors - 1) / blockReflectors
	for step := 0; step < blocks && j.ok(); step++ {
		first := step * blockReflectors
		if !transposed {
			first = (blocks - 1 - step) * blockReflectors
		}
		j.reflectBlock(m.from(0, first), q, first, min(first+blockReflectors, len(q.tau)), transposed)
	}
}

// expand returns the first count columns of Q, as rows.
func (j *job) expand(q reflectors, count int) dense {
	m := j.identity(count, q.vectors.Cols)
	j.reflectIdentity(m, q)
	return m
}

// expandBordered is expand on all of a Q that leaves the first axis alone, and
// whose vectors therefore start from the second.
func (j *job) expandBordered(q reflectors) dense {
	m := j.identity(q.vectors.Cols+1, q.vectors.Cols+1)
	if j.ok() {
		j.reflectIdentity(m.from(1, 1), q)
	}
	return m
}

// reflectIdentity is reflect on the first rows of the identity, less the work on
// rows that a block would leave as they are.
func (j *job) reflectIdentity(m dense, q reflectors) {
	for end := min(len(q.tau), m.Rows); end > 0 && j.ok(); end -= blockReflectors {
		first := max(0, end-blockReflectors)
		j.reflectBlock(m.from(first, first), q, first, end, false)
	}
}

// reflectBlock applies the reflectors [first, end), in rising order or in
// falling, to the rows of m, whose columns start at position first.
func (j *job) reflectBlock(m dense, q reflectors, first, end int, rising bool) {
	if m.Rows == 0 {
		return
	}
	n := end - first
	v, overlaps, amounts := j.matrix(n, m.Cols), j.matrix(n, n), j.matrix(n, m.Rows)
	if !j.ok() {
		return
	}
	for i := range n {
		v.row(i)[i] = 1
		copy(v.row(i)[i+1:], q.vectors.row(first + i)[first+i+1:])
	}
	j.do(func() error { return overlaps.gemm(j.env, 1, v, v.transposed(), 0) })
	j.do(func() error { return amounts.gemm(j.env, 1, v, m.transposed(), 0) })

	// Each reflector takes a multiple of its vector from each row. That multiple
	// depends on the row as the earlier reflectors left it, hence on theirs.
	for step := range n {
		i, earlier, earlierEnd := step, 0, step
		if !rising {
			i, earlier, earlierEnd = n-1-step, n-step, n
		}
		row := amounts.row(i)
		for k := earlier; k < earlierEnd; k++ {
			kernel.Axpy(row, -overlaps.at(i, k), amounts.row(k))
		}
		kernel.Scale(row, q.tau[first+i], row)
	}
	j.do(func() error { return m.gemm(j.env, -1, amounts.transposed(), v, 1) })
}
