package kernel

import "github.com/wicklua/wick/core/work"

// Gemm sets c to alpha*a*b + beta*c. Where beta is zero, c is not read. The
// operands may have any strides, but c must overlap neither them nor itself.
// The result does not depend on the number of threads.
func Gemm[T Real](env *work.Env, alpha T, a, b Matrix[T], beta T, c Matrix[T]) error {
	if a.Rows != c.Rows || a.Cols != b.Rows || b.Cols != c.Cols {
		return errShapes
	}
	if !a.fits() || !b.fits() || !c.fits() {
		return errExtent
	}
	return env.Split(c.Rows, 1+1<<20/(1+a.Cols*c.Cols), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for j := range c.Cols {
				var total T
				for p := range a.Cols {
					total += a.Data[i*a.RowStride+p*a.ColStride] * b.Data[p*b.RowStride+j*b.ColStride]
				}
				out := &c.Data[i*c.RowStride+j*c.ColStride]
				*out = alpha*total + choose(beta == 0, 0, beta**out)
			}
		}
	})
}

// Gemv sets y to alpha*a*x + beta*y, under the rules of [Gemm].
func Gemv[T Real](env *work.Env, alpha T, a Matrix[T], x Vector[T], beta T, y Vector[T]) error {
	return Gemm(env, alpha, a, x.column(), beta, y.column())
}
