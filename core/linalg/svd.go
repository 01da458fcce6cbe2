package linalg

import (
	"cmp"
	"sync/atomic"

	"gonum.org/v1/gonum/blas"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// SVD factors the m×n matrix a as U·diag(s)·Vᵀ, with s in falling order. u and v
// have a column for each of the min(m, n) singular values, or are square if all
// is set. As in Torch7, v is stored row by row.
func SVD(env *work.Env, u, s, v, a *tensor.Tensor, all bool) error {
	j := begin(env, of(a), u, s, v)
	if j.needMatrix(a); !j.ok() {
		return j.err
	}
	var lines dense
	wide := a.Size(0) < a.Size(1)
	if wide {
		lines = j.load(a)
	} else {
		lines = j.loadTransposed(a)
	}
	exponent, count := j.normalize(lines), lines.Rows
	if all {
		count = lines.Cols
	}

	// The choice of method, and of which half to reduce to, follows LAPACK, since
	// it decides the signs of the vectors.
	var f singular
	if lines.Cols >= lines.Rows*8/5 {
		f = j.decomposeLong(lines, count, wide)
	} else {
		f = j.decompose(lines, count, wide)
	}
	if !j.ok() {
		return j.err
	}
	left, right := f.along, f.across
	if wide {
		left, right = right, left
	}
	scaleByPower(f.values, exponent)
	j.store(u, left.transposed())
	j.storeAs(s, column(f.values), len(f.values))
	j.storeAs(v, right.transposed(), right.Cols, right.Rows)
	return j.err
}

// singular is the decomposition acrossᵀ·diag(values)·along of a matrix of lines,
// which are the columns of A, or its rows if it is wide. So there are never more
// lines than elements in one, and every vector here is a contiguous row.
type singular struct {
	values        []float64
	along, across dense
}

// decompose destroys lines, and finds count vectors along them.
func (j *job) decompose(lines dense, count int, wide bool) singular {
	diagonal, beside, q, p := j.bidiagonalize(lines)
	f := singular{diagonal, j.expand(q, count), j.expandBordered(p)}
	if wide {
		j.diagonalize(blas.Lower, diagonal, beside, f.across, f.along)
	} else {
		j.diagonalize(blas.Upper, diagonal, beside, f.along, f.across)
	}
	return f
}

// The rotations that diagonalize a matrix act on each column of Uᵀ and of Vᵀ
// alone, so strips of columns can be rotated apart, each by a run of its own
// that finds the same rotations. Strips fit the cache, spread over the cores,
// and bound the work that goes on after a stop.
const narrowestStrip, widestStrip = 64, 256

// diagonalize turns a bidiagonal matrix into its singular values, and rotates
// the first rows of ut and vt to match.
func (j *job) diagonalize(half blas.Uplo, diagonal, beside []float64, ut, vt dense) {
	if !j.ok() {
		return
	}
	k := len(diagonal)
	strips := max((k-1)/widestStrip+1, min(j.env.Workers(), k/narrowestStrip))
	rooms := j.matrix(strips, 6*k)
	var failed, abandoned atomic.Bool
	defer abandoned.Store(true)
	rotate := func(strip, _ int) {
		if abandoned.Load() {
			return
		}
		room := rooms.row(strip)
		d, e, scratch := room[:copy(room, diagonal)], room[k:][:copy(room[k:], beside)], room[2*k:]
		// As the routine's C rather than its U, Uᵀ is rotated along contiguous rows.
		u, v := ut.strip(strip, strips), vt.strip(strip, strips)
		if !lapack64.Dbdsqr(half, k, v.Cols, 0, u.Cols, d, e, v.Data, v.RowStride, nil, 1, u.Data, u.RowStride, scratch) {
			failed.Store(true)
		}
	}
	cores := &work.Env{Threads: j.env.Workers()}
	j.detach(ut, func() error { return cmp.Or(cores.Split(strips, 1, rotate), converged(!failed.Load())) })
	if j.ok() {
		copy(diagonal, rooms.row(0))
	}
}

// strip returns the ith of n runs of columns that are about equally wide.
func (m dense) strip(i, n int) dense {
	first, end := i*m.Cols/n, (i+1)*m.Cols/n
	return m.part(0, first, m.Rows, end-first)
}

// decomposeLong is decompose for long lines, which it first shortens by QR.
func (j *job) decomposeLong(lines dense, count int, wide bool) singular {
	q := j.factorQR(lines)
	if !j.ok() {
		return singular{}
	}
	k := lines.Rows
	triangle := j.clone(lines.part(0, 0, k, k))
	triangle.transposed().clearBelow()
	var f singular
	if wide {
		f = j.decompose(j.clone(triangle.transposed()), k, false)
		f.along, f.across = f.across, f.along
	} else {
		f = j.decompose(triangle, k, false)
	}
	short := f.along
	f.along = j.identity(count, lines.Cols)
	for i := 0; i < k && j.ok(); i++ {
		copy(f.along.row(i), short.row(i))
	}
	j.reflect(f.along, q, false)
	return f
}

// bidiagonalize finds the Q and the bordered P for which Qᵀ·linesᵀ·P has only a
// diagonal, and the elements above it. It leaves Q's vectors in lines.
func (j *job) bidiagonalize(lines dense) (diagonal, beside []float64, q, p reflectors) {
	if !j.ok() {
		return nil, nil, q, p
	}
	k := lines.Rows
	diagonal, beside = j.vector(k), j.vector(k-1)
	q, p = reflectors{lines, j.vector(k)}, reflectors{j.matrix(k-1, k-1), j.vector(k - 1)}
	scratch := j.vector(lines.Cols)
	for i := 0; i < k && j.running(); i++ {
		x := lines.row(i)[i:]
		q.tau[i] = makeReflector(x)
		if diagonal[i] = x[0]; i == k-1 {
			break
		}
		reflectRows(lines.from(i+1, i), x[1:], q.tau[i])

		y := p.vectors.row(i)[i:]
		for r := range y {
			y[r] = lines.at(i+1+r, i)
		}
		p.tau[i] = makeReflector(y)
		beside[i] = y[0]
		reflectColumns(lines.from(i+1, i+1), y[1:], p.tau[i], scratch)
	}
	return diagonal, beside, q, p
}
