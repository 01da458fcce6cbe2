package kernel

import (
	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/work"
)

// Matrix is a view of a slice: element (i, j) is Data[i*RowStride+j*ColStride].
// Strides are not negative. It is as safe for concurrent use as its slice.
type Matrix[T Real] struct {
	Data                 []T
	Rows, Cols           int
	RowStride, ColStride int
}

// Vector is a view of a slice: element i is Data[i*Stride]. The stride is not
// negative. It is as safe for concurrent use as its slice.
type Vector[T Real] struct {
	Data        []T
	Len, Stride int
}

// Dense returns the matrix whose rows lie one after another in data.
func Dense[T Real](data []T, rows, cols int) Matrix[T] {
	return Matrix[T]{Data: data, Rows: rows, Cols: cols, RowStride: cols, ColStride: 1}
}

// Transposed returns the transpose of m, over the same elements.
func (m Matrix[T]) Transposed() Matrix[T] {
	return Matrix[T]{Data: m.Data, Rows: m.Cols, Cols: m.Rows, RowStride: m.ColStride, ColStride: m.RowStride}
}

// column returns v as a matrix of one column.
func (v Vector[T]) column() Matrix[T] {
	return Matrix[T]{Data: v.Data, Rows: v.Len, Cols: 1, RowStride: v.Stride, ColStride: 1}
}

// Gemm sets c to alpha*a*b + beta*c. As in BLAS, c is not read where beta is
// zero, nor a and b where alpha is. The operands may have any strides, but c
// must overlap neither them nor itself. The result does not depend on the number
// of threads, and a product too small to share allocates nothing.
func Gemm[T Real](env *work.Env, alpha T, a, b Matrix[T], beta T, c Matrix[T]) error {
	return loops.Gemm(env, alpha, loops.Matrix[T](a), loops.Matrix[T](b), beta, loops.Matrix[T](c))
}

// Gemv sets y to alpha*a*x + beta*y, under the rules of [Gemm].
func Gemv[T Real](env *work.Env, alpha T, a Matrix[T], x Vector[T], beta T, y Vector[T]) error {
	return Gemm(env, alpha, a, x.column(), beta, y.column())
}
