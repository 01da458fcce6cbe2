package linalg

import (
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Triangle says which half of a square matrix is read or written, the diagonal included.
type Triangle uint8

// The two halves.
const (
	Upper Triangle = iota
	Lower
)

// Trtrs solves AX = B, or AᵀX = B if transposed, where A is the given half of a.
// With unitDiagonal its diagonal is taken to be ones. A vector b is one column.
// As in Torch7, aCopy receives a.
func Trtrs(env *work.Env, x, aCopy, b, a *tensor.Tensor, half Triangle, transposed, unitDiagonal bool) error {
	j := begin(env, of(b, a), x, aCopy)
	j.needSquare(a)
	j.needRightSide(b, a)
	whole, solution := j.load(a), j.load(b)
	system := triangular{whole, half, unitDiagonal}
	if transposed {
		system = system.transposed()
	}
	j.solve(system, solution)
	j.store(aCopy, whole)
	j.store(x, solution)
	return j.err
}

// triangular is one half of a square matrix.
type triangular struct {
	dense
	half         Triangle
	unitDiagonal bool
}

func (t triangular) transposed() triangular {
	return triangular{t.dense.transposed(), Lower - t.half, t.unitDiagonal}
}

// solve replaces b with t⁻¹b, unless t is singular.
func (j *job) solve(t triangular, b dense) {
	j.do(func() error {
		if i := t.zeroOnDiagonal(); i > 0 && !t.unitDiagonal {
			return illPosed("A(%d,%d) is zero, singular A", i, i)
		}
		return t.solve(j.env, b)
	})
}

// leafOrder is the size at which the recursive methods stop halving, and use
// plain loops. Above it, nearly all their arithmetic is in matrix products.
const leafOrder = 8

// splitOrder returns about half of n, keeping the leaves whole.
func splitOrder(n int) int { return (n/2 + leafOrder - 1) / leafOrder * leafOrder }

// solve replaces b with t⁻¹b.
func (t triangular) solve(env *work.Env, b dense) error {
	n := t.Rows
	if n <= leafOrder {
		t.substitute(b)
		return nil
	}
	// One block of unknowns depends on no other. It is found first, and taken
	// out of the rest.
	free, freeLen := 0, splitOrder(n)
	rest, restLen := freeLen, n-freeLen
	if t.half == Upper {
		free, freeLen, rest, restLen = rest, restLen, free, freeLen
	}
	known, unknown := b.part(free, 0, freeLen, b.Cols), b.part(rest, 0, restLen, b.Cols)
	if err := t.corner(free, freeLen).solve(env, known); err != nil {
		return err
	}
	if err := unknown.gemm(env, -1, t.part(rest, free, restLen, freeLen), known, 1); err != nil {
		return err
	}
	return t.corner(rest, restLen).solve(env, unknown)
}

// corner returns the triangle of order n that starts at (i, i).
func (t triangular) corner(i, n int) triangular {
	t.dense = t.part(i, i, n, n)
	return t
}

func (t triangular) substitute(b dense) {
	for step := range t.Rows {
		i, first, end := step, 0, step
		if t.half == Upper {
			i, first, end = t.Rows-1-step, t.Rows-step, t.Rows
		}
		row := b.row(i)
		for k := first; k < end; k++ {
			kernel.Axpy(row, -t.at(i, k), b.row(k))
		}
		if !t.unitDiagonal {
			kernel.Apply(kernel.OpDivScalar, row, row, nil, nil, t.at(i, i), 0)
		}
	}
}
