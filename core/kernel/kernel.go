// Package kernel is vector arithmetic on slices: element-wise operations, sums
// and matrix products. It knows nothing of tensors.
//
// Each operation is defined by one Go loop, and runs as assembly where the
// processor has it; [InstructionSet] tells which. The build tag noasm leaves the
// Go loops in place.
//
// Every function checks its bounds, and may be called from any goroutine. An
// element-wise output may be exactly one of the inputs, but must not overlap
// them in any other way.
package kernel

import "github.com/wicklua/wick/core/internal/loops"

// InstructionSet returns the name of the instructions in use: "AVX-512",
// "AVX2", "NEON", or "generic" for the Go loops.
func InstructionSet() string { return loops.InstructionSet() }

// Apply runs op over len(dst) elements, with the scalars a and b. Inputs that op
// does not read may be nil. The result is false if an integer was divided by
// zero. Apply panics if an input is too short, or if op does not turn elements
// of type T into more of them.
func Apply[T Real](op Op, dst, x, y, z []T, a, b T) (ok bool) {
	return loops.Apply(op, dst, x, y, z, a, b)
}

// Axpy adds alpha*x[i] to each y[i].
func Axpy[T Real](y []T, alpha T, x []T) { loops.Apply(OpAddScaled, y, y, x, nil, alpha, 0) }

// Scale sets each dst[i] to alpha*x[i].
func Scale[T Real](dst []T, alpha T, x []T) { loops.Apply(OpMulScalar, dst, x, nil, nil, alpha, 0) }

// Fill sets each dst[i] to v.
func Fill[T Real](dst []T, v T) { loops.Apply(OpFill, dst, nil, nil, nil, v, 0) }

// Exp sets each dst[i] to e to the power x[i].
func Exp[T Floating](dst, x []T) { loops.Apply(OpExp, dst, x, nil, nil, 0, 0) }

// Dot returns the sum of x[i]*y[i] over the length of x.
func Dot[T Real](x, y []T) T { return loops.Dot(x, y) }

// Total returns the sum of x, accumulated in float64.
func Total[T Floating](x []T) float64 { return loops.Total(x) }

// IndexOfMax returns the index of the first NaN in x, or else of the first
// greatest element. It panics if x is empty.
func IndexOfMax[T Real](x []T) int { return loops.IndexOfMax(x) }

// Correlate slides a filter of rows×cols taps along the rows of x, which are
// stride apart: it adds taps[r*cols+c]*x[r*stride+c+i] to each dst[i], for every
// r and c. dst must overlap neither. It panics if x or taps is too short.
func Correlate[T Real](dst, x []T, stride int, taps []T, rows, cols int) {
	loops.Correlate(dst, x, stride, taps, rows, cols)
}
