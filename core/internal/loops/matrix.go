package loops

import (
	"errors"
	"math/bits"
	"unsafe"
)

// Matrix is a view of a slice: element (i, j) is Data[i*RowStride+j*ColStride].
// Strides are not negative. It is as safe for concurrent use as its slice.
type Matrix[T Real] struct {
	Data                 []T
	Rows, Cols           int
	RowStride, ColStride int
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

// view is a Matrix of any element type, whose extent has been checked.
type view struct {
	data                 pointer
	size                 int // of an element
	rows, cols           int
	rowStride, colStride int
}

func (m *Matrix[T]) view() view {
	v := view{first(m.Data), int(unsafe.Sizeof(T(0))), m.Rows, m.Cols, m.RowStride, m.ColStride}
	// A single row or column is a run, whatever stride it was given.
	if v.rows == 1 {
		v.rowStride = 1
	}
	if v.cols == 1 {
		v.colStride = 1
	}
	return v
}

func (v *view) transposed() view {
	return view{v.data, v.size, v.cols, v.rows, v.colStride, v.rowStride}
}

// at returns the address of element (i, j).
func (v *view) at(i, j int) pointer { return unsafe.Add(v.data, (i*v.rowStride+j*v.colStride)*v.size) }

// block returns at most rows by cols of v, from element (i, j) on.
func (v *view) block(i, j, rows, cols int) view {
	return view{v.at(i, j), v.size, min(rows, v.rows-i), min(cols, v.cols-j), v.rowStride, v.colStride}
}

// like returns a matrix of v's shape at data, whose rows are runs.
func (v *view) like(data pointer, rowStride int) view {
	return view{data, v.size, v.rows, v.cols, rowStride, 1}
}

// copyView copies src to dst, which has the same shape.
func (s *loopSet) copyView(dst, src view) {
	if dst.colStride != 1 && dst.rowStride == 1 || dst.cols == 1 {
		dst, src = dst.transposed(), src.transposed()
	}
	if dst.rows > 1 && dst.colStride == 1 && src.colStride != 1 && src.rowStride == 1 {
		s.transpose(dst.data, dst.rowStride, src.data, src.colStride, dst.rows, dst.cols)
		return
	}
	for i := range dst.rows {
		s.copyRun(dst.at(i, 0), dst.colStride, src.at(i, 0), src.colStride, dst.cols)
	}
}
