package linalg

import (
	"gonum.org/v1/gonum/lapack"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// SVD factors the m×n matrix a as U·diag(s)·Vᵀ, with s in falling order. u and v
// have a column for each of the min(m, n) singular values, or are square if all
// is set. As in Torch7, v is stored row by row.
func SVD(env *work.Env, u, s, v, a *tensor.Tensor, all bool) error {
	j := begin(env, of(a), u, s, v)
	j.needMatrix(a)
	m := j.load(a)
	j.needFinite(m)
	k := min(m.Rows, m.Cols)
	want, uCols, vCols := lapack.SVDStore, k, k
	if all {
		want, uCols, vCols = lapack.SVDAll, m.Rows, m.Cols
	}
	left, sigma, right := j.matrix(m.Rows, uCols), j.vector(k), j.matrix(vCols, m.Cols)
	j.withWorkspace(m, func(scratch []float64, length int) bool {
		return lapack64.Dgesvd(want, want, m.Rows, m.Cols, m.Data, m.RowStride, sigma,
			left.Data, left.RowStride, right.Data, right.RowStride, scratch, length)
	})
	j.store(u, left)
	j.storeAs(s, column(sigma), k)
	j.storeAs(v, right.transposed(), m.Cols, vCols)
	return j.err
}
