package kernel

import (
	"errors"
	"math/bits"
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

var (
	errShapes = errors.New("matrix sizes do not match")
	errExtent = errors.New("matrix does not fit in its storage")
)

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

// fits reports whether every element of m lies within its slice.
func (m *Matrix[T]) fits() bool {
	if m.Rows|m.Cols|m.RowStride|m.ColStride < 0 {
		return false
	}
	if m.Rows == 0 || m.Cols == 0 {
		return true
	}
	overDown, down := bits.Mul(uint(m.Rows-1), uint(m.RowStride))
	overAcross, across := bits.Mul(uint(m.Cols-1), uint(m.ColStride))
	size := uint(len(m.Data))
	return overDown|overAcross == 0 && down < size && across < size-down
}
