package torch

import (
	"fmt"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// constructionOperations make a tensor from nothing, or from the elements of others.
func constructionOperations() []sig.Func {
	return []sig.Func{
		{Name: "zero", Doc: "Sets every element to 0.", Types: sig.AllTypes,
			Forms: sig.One("*x:T", func(c *sig.Call) error { return tensor.Fill(c.Env, c.Tensor(0), tensor.Integer(0)) })},
		{Name: "fill", Doc: "Sets every element to a number.", Types: sig.AllTypes,
			Forms: sig.One("*x:T v:number", func(c *sig.Call) error { return tensor.Fill(c.Env, c.Tensor(0), c.Scalar(1)) })},
		{Name: "zeros", Doc: "Makes a tensor of zeros.", IntoSelf: true, Forms: full(0)},
		{Name: "ones", Doc: "Makes a tensor of ones.", IntoSelf: true, Forms: full(1)},
		{Name: "eye", Doc: "Makes a matrix of zeros with ones on its diagonal; it is square unless columns is given.", IntoSelf: true,
			Forms: sig.One("[*r:T] rows:int [columns:int]", func(c *sig.Call) error {
				if c.Int(2) <= 0 {
					return tensor.Eye(c.Env, c.Tensor(0), c.Int(1), c.Int(1))
				}
				return tensor.Eye(c.Env, c.Tensor(0), c.Int(1), c.Int(2))
			})},
		{Name: "range", Doc: "Makes the vector first, first + step and so on, as far as last.", IntoSelf: true,
			Forms: sig.One("[*r:T] first:number last:number [step:number=1]", func(c *sig.Call) error {
				return tensor.Range(c.Env, c.Tensor(0), c.Scalar(1), c.Scalar(2), c.Scalar(3))
			})},
		spaced("linspace", "Makes n evenly spaced points from first to last.", tensor.Linspace),
		spaced("logspace", "Makes n points from 10^first to 10^last, evenly spaced in their logarithms.", tensor.Logspace),

		{Name: "reshape", Doc: "Copies the elements of x into a tensor of other sizes.",
			Forms: sig.One("[*r:T] x:T sizes:sizes", func(c *sig.Call) error {
				return tensor.Reshape(c.Env, c.Tensor(0), c.Tensor(1), c.Sizes()...)
			})},
		{Name: "repeatTensor", Doc: "Tiles x a number of times along each dimension. Extra counts at the front add dimensions.",
			Types: sig.AllTypes, Forms: sig.One("[*r:T] x:T times:sizes", func(c *sig.Call) error {
				return tensor.Repeat(c.Env, c.Tensor(0), c.Tensor(1), c.Sizes()...)
			})},
		{Name: "cat", Doc: "Joins two tensors, or a list of them, along a dimension: by default the last.", Forms: []sig.Form{
			{Params: "[*r:T] x:T y:T [dim:index]", Body: func(c *sig.Call) error { return cat(c, 3, c.Tensor(1), c.Tensor(2)) }},
			{Params: "[*r:T] parts:{T} [dim:index]", Body: func(c *sig.Call) error { return cat(c, 2, c.Tensors(1)...) }},
		}},
		byDiagonal("diag", "Makes a matrix with the vector x on a diagonal, or takes a diagonal from the matrix x.", tensor.Diag),
		byDiagonal("tril", "Copies a matrix, with zeros above a diagonal.", tensor.Tril),
		byDiagonal("triu", "Copies a matrix, with zeros below a diagonal.", tensor.Triu),
	}
}

func full(value int64) []sig.Form {
	return sig.One("[*r:T] sizes:sizes", func(c *sig.Call) error {
		return tensor.Full(c.Env, c.Tensor(0), tensor.Integer(value), c.Sizes()...)
	})
}

func spaced(name, doc string, fill func(env *work.Env, dst *tensor.Tensor, a, b float64, n int) error) sig.Func {
	return sig.Func{Name: name, Doc: doc, IntoSelf: true, Types: sig.Floats,
		Forms: sig.One("[*r:T] first:number last:number [n:int=100]", func(c *sig.Call) error {
			return fill(c.Env, c.Tensor(0), c.Float(1), c.Float(2), c.Int(3))
		})}
}

func byDiagonal(name, doc string, take tensorFunc) sig.Func {
	return sig.Func{Name: name, Doc: doc + " That diagonal lies k places above the main one.",
		Forms: []sig.Form{take.form("[k:int=0]")}}
}

// cat joins parts along the dimension that parameter dim gives.
func cat(c *sig.Call, dim int, parts ...*tensor.Tensor) error {
	// Torch7 takes -1 for the last dimension, and scripts pass it.
	if c.Has(dim) && c.Int(dim) < 0 && c.Float(dim) != -1 {
		return fmt.Errorf("invalid dimension %d: %w", c.Int(dim)+1, tensor.ErrRange)
	}
	return tensor.Cat(c.Env, c.Tensor(0), c.IntOr(dim, -1), parts...)
}
