package torch

import (
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/linalg"
	"github.com/wicklua/wick/core/tensor"
)

// uploParam chooses the upper or the lower half of a matrix.
const uploParam = " [uplo:'U'|'L'='U']"

func lapackFunctions() []sig.Func {
	funcs := []sig.Func{
		{Name: "gesv", Doc: "Solves AX = B, and returns X and the LU factors of A.",
			Forms: sig.One("[*x:T] [*lu:T] b:T a:T", func(c *sig.Call) error {
				return linalg.Gesv(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), c.Tensor(3))
			})},
		{Name: "gels", Doc: "Solves AX = B for least squared error or least norm, and returns X and the packed factors of A.",
			Forms: sig.One("[*x:T] [*qr:T] b:T a:T", func(c *sig.Call) error {
				return linalg.Gels(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), c.Tensor(3))
			})},
		{Name: "trtrs", Doc: "Solves AX = B for a triangle of A, transposed if trans is 'T', with a diagonal of ones if diag is 'U'.",
			Forms: sig.One("[*x:T] [*copy:T] b:T a:T"+uploParam+" [trans:'N'|'T'='N'] [diag:'N'|'U'='N']", func(c *sig.Call) error {
				return linalg.Trtrs(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), c.Tensor(3),
					triangle(c, 4), c.String(5) == "T", c.String(6) == "U")
			})},
		{Name: "inverse", Doc: "Inverts a square matrix.",
			Forms: sig.One("[*r:T] a:T", func(c *sig.Call) error { return linalg.Inverse(c.Env, c.Tensor(0), c.Tensor(1)) })},

		{Name: "potrf", Doc: "Returns the Cholesky factor of a positive definite matrix: U with A = U'U, or L with A = LL'.",
			Forms: sig.One("[*r:T] a:T"+uploParam, func(c *sig.Call) error {
				return linalg.Potrf(c.Env, c.Tensor(0), c.Tensor(1), triangle(c, 2))
			})},
		{Name: "potrs", Doc: "Solves AX = B, given the Cholesky factor of A.",
			Forms: sig.One("[*x:T] b:T chol:T"+uploParam, func(c *sig.Call) error {
				return linalg.Potrs(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), triangle(c, 3))
			})},
		{Name: "potri", Doc: "Inverts A, given its Cholesky factor.",
			Forms: sig.One("[*r:T] chol:T"+uploParam, func(c *sig.Call) error {
				return linalg.Potri(c.Env, c.Tensor(0), c.Tensor(1), triangle(c, 2))
			})},
		{Name: "pstrf", Doc: "Returns the Cholesky factor of A with its rows and columns reordered, and that order.",
			Forms: sig.One("[*r:T] [*pivots:IntTensor] a:T"+uploParam+" [tolerance:number=-1]", func(c *sig.Call) error {
				return linalg.Pstrf(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), triangle(c, 3), c.Float(4))
			})},

		{Name: "qr", Doc: "Factors A into Q, with orthonormal columns, and an upper triangular R.",
			Forms: sig.One("[*q:T] [*r:T] a:T", func(c *sig.Call) error {
				return linalg.QR(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2))
			})},
		{Name: "geqrf", Doc: "Factors A as qr does, and returns R with Q packed under it, and the scales of Q's reflectors.",
			Forms: sig.One("[*packed:T] [*tau:T] a:T", func(c *sig.Call) error {
				return linalg.Geqrf(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2))
			})},
		{Name: "orgqr", Doc: "Unpacks Q from what geqrf returned.",
			Forms: sig.One("[*q:T] packed:T tau:T", func(c *sig.Call) error {
				return linalg.Orgqr(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2))
			})},
		{Name: "ormqr", Doc: "Multiplies C on the left or right by the Q that geqrf packed, transposed if trans is 'T'.",
			Forms: sig.One("[*r:T] packed:T tau:T c:T [side:'L'|'R'='L'] [trans:'N'|'T'='N']", ormqr)},

		{Name: "symeig", Doc: "Returns the eigenvalues of a symmetric matrix in rising order, and with 'V' its eigenvectors.",
			Forms: sig.One("[*e:T] [*v:T] a:T [vectors:'N'|'V'='N']"+uploParam, func(c *sig.Call) error {
				return linalg.SymEig(c.Env, c.Tensor(0), eigenvectors(c), c.Tensor(2), triangle(c, 4))
			})},
		{Name: "eig", Doc: "Returns the eigenvalues of a square matrix as real and imaginary parts, and with 'V' its eigenvectors.",
			Forms: sig.One("[*e:T] [*v:T] a:T [vectors:'N'|'V'='N']", func(c *sig.Call) error {
				return linalg.Eig(c.Env, c.Tensor(0), eigenvectors(c), c.Tensor(2))
			})},
		{Name: "svd", Doc: "Factors A as U diag(S) V'; U and V are thin with 'S', and square with 'A'.",
			Forms: sig.One("[*u:T] [*s:T] [*v:T] a:T [columns:'A'|'S'='S']", func(c *sig.Call) error {
				return linalg.SVD(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), c.Tensor(3), c.String(4) == "A")
			})},
	}
	for i := range funcs {
		funcs[i].Types, funcs[i].Strict = sig.Floats, true
	}
	return funcs
}

func triangle(c *sig.Call, i int) linalg.Triangle {
	if c.String(i) == "L" {
		return linalg.Lower
	}
	return linalg.Upper
}

// eigenvectors returns where symeig or eig puts them, or nil if they are not wanted.
func eigenvectors(c *sig.Call) *tensor.Tensor {
	if c.String(3) == "V" {
		return c.Tensor(1)
	}
	return nil
}

func ormqr(c *sig.Call) error {
	side := linalg.Left
	if c.String(4) == "R" {
		side = linalg.Right
	}
	return linalg.Ormqr(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), c.Tensor(3), side, c.String(5) == "T")
}
