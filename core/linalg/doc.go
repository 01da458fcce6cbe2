// Package linalg is linear algebra on tensors: products, convolutions and
// matrix factorizations. Functions have the names that Torch7 gives them, which
// are mostly those of BLAS and LAPACK. As in package tensor, results come first
// and are resized, and all operands have one element type.
//
// # Products and convolutions
//
// [Dot], [Mv], [Mm], [Bmm], [Ger] and their accumulating forms such as [AddMm]
// take every type but Half, with any strides, and allocate nothing unless the
// result shares memory with an operand. So do [Conv] and [XCorr], apart from a
// copy of the kernel.
//
// # Factorizations
//
// [Gesv], [Inverse], [Potrf], [QR], [Gels], [SymEig], [Eig], [SVD] and their kin
// take Float and Double, and compute in float64 on private copies, so any
// result may be any operand and an error leaves them all as they were. A matrix
// that they return is stored column by column, as Torch7's is. The exceptions
// are a result that is also an operand, and a strided view that already has the
// right size: these keep their strides.
//
// The direct methods are blocked around package kernel's matrix product, and
// let NaN spread. The iterative ones refuse a matrix that is not finite, and
// leave the iteration to gonum's LAPACK. gonum cannot be interrupted: when the
// Env says stop, the call returns at once and a goroutine finishes that step on
// the private copies. Nothing here changes gonum's process-wide choice of BLAS.
//
// Functions may be called from any goroutine, under package tensor's rules for
// sharing operands.
package linalg
