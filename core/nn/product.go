package nn

import (
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
)

// multiply sets c to alpha·a·b + beta·c.
func (o *operands[E]) multiply(alpha E, a, b kernel.Matrix[E], beta E, c kernel.Matrix[E]) {
	if o.err == nil {
		o.err = kernel.Gemm(o.env, alpha, a, b, beta, c)
	}
}

// readMatrix returns a matrix, or a vector as one row, with the strides that it has.
func (o *operands[E]) readMatrix(name string, t *tensor.Tensor) kernel.Matrix[E] {
	if !o.has(name, t, tensor.TypeOf[E]()) || !o.check(t.Check()) {
		return kernel.Matrix[E]{}
	}
	if t.Dim() == 1 {
		return kernel.Matrix[E]{Data: tensor.Data[E](t), Rows: 1, Cols: t.Size(0), RowStride: t.Size(0), ColStride: t.Stride(0)}
	}
	return kernel.Matrix[E]{Data: tensor.Data[E](t), Rows: t.Size(0), Cols: t.Size(1), RowStride: t.Stride(0), ColStride: t.Stride(1)}
}

// spaced returns the matrix whose rows start stride elements apart.
func spaced[E float](data []E, rows, cols, stride int) kernel.Matrix[E] {
	return kernel.Matrix[E]{Data: data, Rows: rows, Cols: cols, RowStride: stride, ColStride: 1}
}
