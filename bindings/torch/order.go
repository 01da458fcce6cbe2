package torch

import (
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// indexedResults starts the form of a function that gives values and where it found them.
const indexedResults = "[*values:T] [*indices:LongTensor] x:T "

func orderOperations() []sig.Func {
	const along = " along a dimension, by default the last, and gives the indices too."
	return []sig.Func{
		{Name: "sort", Doc: "Sorts" + along,
			Forms: sig.One(indexedResults+"[dim:index] [descending:bool=false]", func(c *sig.Call) error {
				return tensor.Sort(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), dimOrLast(c, 3), c.Bool(4))
			})},
		{Name: "topk", Doc: "Finds the k least or largest elements" + along,
			Forms: sig.One(indexedResults+"[k:int=1] [dim:index] [largest:bool=false] [sorted:bool=false]", func(c *sig.Call) error {
				return tensor.TopK(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), c.Int(3), dimOrLast(c, 4), c.Bool(5), c.Bool(6))
			})},
		{Name: "kthvalue", Doc: "Finds the k-th least element" + along,
			Forms: sig.One(indexedResults+"k:int [dim:index]", func(c *sig.Call) error {
				return tensor.KthValue(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), c.Int(3), dimOrLast(c, 4))
			})},
		{Name: "median", Doc: "Finds the middle element, or the lesser of two," + along,
			Forms: []sig.Form{withIndices(tensor.Median, "[dim:index]")}},
		{Name: "mode", Doc: "Finds the most frequent element" + along,
			Forms: []sig.Form{withIndices(tensor.Mode, "[dim:index]")}},
	}
}

func withIndices(find func(env *work.Env, values, indices, x *tensor.Tensor, d int) error, dim string) sig.Form {
	return sig.Form{Params: indexedResults + dim, Body: func(c *sig.Call) error {
		return find(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), dimOrLast(c, 3))
	}}
}

// dimOrLast returns parameter i of a form that starts with indexedResults.
func dimOrLast(c *sig.Call, i int) int { return c.IntOr(i, max(c.Tensor(2).Dim()-1, 0)) }
