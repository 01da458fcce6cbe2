package linalg

import (
	"math"
	"slices"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// dense is a factorization's private matrix, or a view of one. It is made with
// contiguous rows; the rows of its transpose are not, and cannot be taken.
type dense kernel.Matrix[float64]

func newDense(env *work.Env, rows, cols int) (dense, error) {
	// Rows that are a multiple of a large power of two apart compete for the same
	// few cache sets, which makes walking down a column several times slower.
	stride := cols
	if stride%32 == 0 {
		stride += 8
	}
	if err := env.Allow(rows, min(stride, math.MaxInt/8)*8); err != nil {
		return dense{}, err
	}
	return dense{Data: make([]float64, rows*stride), Rows: rows, Cols: cols, RowStride: stride, ColStride: 1}, nil
}

// column returns values as a matrix of one column.
func column(values []float64) dense { return dense(kernel.Dense(values, len(values), 1)) }

func (m dense) at(i, j int) float64 { return m.Data[i*m.RowStride+j*m.ColStride] }

func (m dense) row(i int) []float64 { return m.Data[i*m.RowStride:][:m.Cols] }

func (m dense) transposed() dense { return dense(kernel.Matrix[float64](m).Transposed()) }

// part returns the view of the given size whose corner is at (i, j).
func (m dense) part(i, j, rows, cols int) dense {
	if rows > 0 && cols > 0 {
		m.Data = m.Data[i*m.RowStride+j*m.ColStride:]
	}
	m.Rows, m.Cols = rows, cols
	return m
}

// from returns the view from (i, j) to the far corner.
func (m dense) from(i, j int) dense { return m.part(i, j, m.Rows-i, m.Cols-j) }

// gemm sets m to alpha*a*b + beta*m.
func (m dense) gemm(env *work.Env, alpha float64, a, b dense, beta float64) error {
	if err := env.Err(); err != nil {
		return err
	}
	type matrix = kernel.Matrix[float64]
	return kernel.Gemm(env, alpha, matrix(a), matrix(b), beta, matrix(m))
}

// reverse turns m around, so that its last row and column come first.
func (j *job) reverse(m dense) {
	for i := 0; 2*i < m.Rows && j.running(); i++ {
		slices.Reverse(m.row(i))
		if other := m.Rows - 1 - i; other != i {
			slices.Reverse(m.row(other))
			m.exchangeRows(i, other)
		}
	}
}

// clearBelow zeroes everything under the diagonal.
func (m dense) clearBelow() {
	if m.ColStride == 1 {
		for i := range m.Rows {
			clear(m.row(i)[:min(i, m.Cols)])
		}
		return
	}
	for c := range min(m.Rows, m.Cols) {
		clear(m.transposed().row(c)[c+1:])
	}
}

// isZero reports whether a whole matrix, or its transpose, has only zeros.
func (m dense) isZero() bool {
	return !slices.ContainsFunc(m.Data, func(value float64) bool { return value != 0 })
}

// zeroOnDiagonal returns the position of the first zero on the diagonal, counted
// from 1, or 0 if there is none.
func (m dense) zeroOnDiagonal() int {
	for i := range min(m.Rows, m.Cols) {
		if m.at(i, i) == 0 {
			return i + 1
		}
	}
	return 0
}

// view returns a tensor on the elements of m.
func (m dense) view() (*tensor.Tensor, error) {
	t := tensor.Empty(tensor.Double)
	return t, t.SetStorage(nil, tensor.StorageFrom(m.Data), 0, []int{m.Rows, m.Cols}, []int{m.RowStride, m.ColStride})
}

// read copies t, which has as many elements, into m.
func (m dense) read(env *work.Env, t *tensor.Tensor) error {
	view, err := m.view()
	if err != nil {
		return err
	}
	return tensor.Copy(env, view, t)
}

// write copies m into t, which has as many elements.
func (m dense) write(env *work.Env, t *tensor.Tensor) error {
	view, err := m.view()
	if err != nil {
		return err
	}
	return tensor.Copy(env, t, view)
}
