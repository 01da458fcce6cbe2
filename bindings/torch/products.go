package torch

import (
	"fmt"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/linalg"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// productOperations are BLAS, and convolution.
func productOperations() []sig.Func {
	return []sig.Func{
		{Name: "dot", Doc: "Returns the sum of the products of x's and y's elements.",
			Forms: sig.One("x:T y:T", func(c *sig.Call) error {
				return c.ReturnScalar(linalg.Dot(c.Env, c.Tensor(0), c.Tensor(1)))
			})},
		matrixProduct("mv", "Multiplies a matrix by a vector.", "a:T(2) x:T(1)", linalg.Mv),
		matrixProduct("mm", "Multiplies two matrices.", "a:T(2) b:T(2)", linalg.Mm),
		matrixProduct("ger", "Makes the outer product of two vectors.", "x:T(1) y:T(1)", linalg.Ger),
		matrixProduct("bmm", "Multiplies each matrix a[i] by b[i].", "a:T(3) b:T(3)", linalg.Bmm),
		addedProduct("addmv", "the matrix a times the vector x", 1, "a:T(2) x:T(1)", linalg.AddMv),
		addedProduct("addmm", "the matrix product of a and b", 2, "a:T(2) b:T(2)", linalg.AddMm),
		addedProduct("addr", "the outer product of x and y", 2, "x:T(1) y:T(1)", linalg.AddR),
		addedProduct("addbmm", "the sum of the matrix products a[i] * b[i]", 2, "a:T(3) b:T(3)", linalg.AddBmm),
		addedProduct("baddbmm", "the batch of matrix products a[i] * b[i]", 3, "a:T(3) b:T(3)", linalg.BAddBmm),
		convolution("conv2", "Convolves an image", 2, linalg.Conv),
		convolution("conv3", "Convolves a volume", 3, linalg.Conv),
		convolution("xcorr2", "Cross-correlates an image", 2, linalg.XCorr),
		convolution("xcorr3", "Cross-correlates a volume", 3, linalg.XCorr),
	}
}

func matrixProduct(name, doc, factors string, multiply func(env *work.Env, dst, a, b *tensor.Tensor) error) sig.Func {
	return sig.Func{Name: name, Doc: doc, IntoSelf: true, Forms: sig.One("[*r:T] "+factors, func(c *sig.Call) error {
		return multiply(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2))
	})}
}

type productAdder func(env *work.Env, dst *tensor.Tensor, beta tensor.Scalar, t *tensor.Tensor, alpha tensor.Scalar, a, b *tensor.Tensor) error

// addedProduct declares beta*t + alpha*product, where t has the given dimensions.
func addedProduct(name, product string, dims int, factors string, add productAdder) sig.Func {
	withBeta := func(c *sig.Call) error {
		return add(c.Env, c.Tensor(0), c.Scalar(1), c.Tensor(2), c.Scalar(3), c.Tensor(4), c.Tensor(5))
	}
	withoutBeta := func(c *sig.Call) error {
		return add(c.Env, c.Tensor(0), tensor.Integer(1), c.Tensor(1), c.Scalar(2), c.Tensor(3), c.Tensor(4))
	}
	t := fmt.Sprintf("t:T(%d)", dims)
	return sig.Func{Name: name, Doc: "Adds beta times t to alpha times " + product + ".",
		Forms: sig.One("[*r:T] [beta:number=1] "+t+" [alpha:number=1] "+factors, withBeta),
		// With t left out, a lone number could be either factor. It is alpha.
		MethodForms: []sig.Form{
			{Params: "*r:T [" + t + "=r] [alpha:number=1] " + factors, Body: withoutBeta},
			{Params: "*r:T beta:number [" + t + "=r] alpha:number " + factors, Body: withBeta},
		}}
}

func convolution(name, does string, dims int, slide func(env *work.Env, dst, x, k *tensor.Tensor, dims int, border linalg.Border) error) sig.Func {
	body := func(c *sig.Call) error {
		border := linalg.Valid
		if c.String(3) == "F" {
			border = linalg.Full
		}
		return slide(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), dims, border)
	}
	shaped := func(x, k int) sig.Form {
		return sig.Form{Params: fmt.Sprintf("[*r:T] x:T(%d) k:T(%d) [border:'V'|'F'='V']", x, k), Body: body}
	}
	return sig.Func{Name: name,
		Doc:   does + ", or a stack of them, with the kernel k: wherever it fits ('V') or wherever it touches ('F').",
		Forms: []sig.Form{shaped(dims, dims), shaped(dims+1, dims+1), shaped(dims+1, dims+2)}}
}
