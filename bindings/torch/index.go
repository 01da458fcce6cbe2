package torch

import (
	"fmt"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
)

func indexMethods() []sig.Func {
	return []sig.Func{
		{Name: "index", Doc: "Copies the slices of a dimension that a vector of indices lists.",
			Forms: sig.One("[*r:T] x:T dim:index indices:LongTensor", func(c *sig.Call) error {
				return tensor.IndexSelect(c.Env, c.Tensor(0), c.Tensor(1), c.Int(2), c.Tensor(3))
			})},
		{Name: "indexCopy", Doc: "Copies slice i of y to slice indices[i] of x.",
			Forms: sig.One("*x:T dim:index indices:LongTensor y:T", func(c *sig.Call) error {
				return tensor.IndexCopy(c.Env, c.Tensor(0), c.Int(1), c.Tensor(2), c.Tensor(3))
			})},
		{Name: "indexAdd", Doc: "Adds slice i of y to slice indices[i] of x.",
			Forms: sig.One("*x:T dim:index indices:LongTensor y:T", func(c *sig.Call) error {
				return tensor.IndexAdd(c.Env, c.Tensor(0), c.Int(1), c.Tensor(2), c.Tensor(3))
			})},
		{Name: "indexFill", Doc: "Fills with a number the slices of a dimension that a vector of indices lists.",
			Forms: sig.One("*x:T dim:index indices:LongTensor v:number", func(c *sig.Call) error {
				return tensor.IndexFill(c.Env, c.Tensor(0), c.Int(1), c.Tensor(2), c.Scalar(3))
			})},
		{Name: "maskedSelect", Doc: "Copies into a vector the elements where the mask is 1: x[mask].",
			Forms: sig.One("[*r:T] x:T mask:ByteTensor", func(c *sig.Call) error {
				return tensor.MaskedSelect(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2))
			})},
		{Name: "maskedCopy", Doc: "Puts the first elements of y, in order, where the mask is 1: x[mask] = y.",
			Forms: sig.One("*x:T mask:ByteTensor y:T", func(c *sig.Call) error {
				return tensor.MaskedCopy(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2))
			})},
		{Name: "maskedFill", Doc: "Puts a number where the mask is 1: x[mask] = v.",
			Forms: []sig.Form{
				{Params: "*x:T mask:ByteTensor v:number", Body: func(c *sig.Call) error {
					return tensor.MaskedFill(c.Env, c.Tensor(0), c.Tensor(1), c.Scalar(2))
				}},
				{Params: "*x:T mask:ByteTensor v:string", Body: maskedFillFromText},
			}},
	}
}

// maskedFillFromText takes a word for 0 in a tensor of integers, as Torch7 does
// by way of strtol. torch-dataframe fills missing categories so.
func maskedFillFromText(c *sig.Call) error {
	value, isNumber := toScalar(c.Value(2))
	if !isNumber {
		if c.Type == tensor.Float || c.Type == tensor.Double {
			return fmt.Errorf("%.40q is not a number", c.String(2))
		}
		value = tensor.Integer(0)
	}
	return tensor.MaskedFill(c.Env, c.Tensor(0), c.Tensor(1), value)
}

func gatherOperations() []sig.Func {
	return []sig.Func{
		{Name: "gather", Doc: "Takes an element of x for each of indices: along dimension 1, r[i][j] = x[indices[i][j]][j].",
			Forms: sig.One("[*r:T] x:T dim:index indices:LongTensor", func(c *sig.Call) error {
				return tensor.Gather(c.Env, c.Tensor(0), c.Tensor(1), c.Int(2), c.Tensor(3))
			})},
		{Name: "scatter", Doc: "Writes y, or a number, at indices: along dimension 1, x[indices[i][j]][j] = y[i][j].", Forms: []sig.Form{
			{Params: "*x:T dim:index indices:LongTensor y:T", Body: func(c *sig.Call) error {
				return tensor.Scatter(c.Env, c.Tensor(0), c.Int(1), c.Tensor(2), c.Tensor(3))
			}},
			{Params: "*x:T dim:index indices:LongTensor v:number", Body: func(c *sig.Call) error {
				return tensor.ScatterFill(c.Env, c.Tensor(0), c.Int(1), c.Tensor(2), c.Scalar(3))
			}},
		}},
		{Name: "nonzero", Doc: "Gives a row of indices for each element that is not 0.",
			Forms: sig.One("[*r:LongTensor] x:T", func(c *sig.Call) error { return tensor.Nonzero(c.Env, c.Tensor(0), c.Tensor(1)) })},
	}
}
