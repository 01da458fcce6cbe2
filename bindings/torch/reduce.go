package torch

import (
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// tensorFunc computes dst from x and one integer, usually a dimension.
type tensorFunc func(env *work.Env, dst, x *tensor.Tensor, n int) error

// form declares f, given how to declare its integer.
func (f tensorFunc) form(integer string) sig.Form {
	return sig.Form{Params: "[*r:T] x:T " + integer, Body: func(c *sig.Call) error {
		return f(c.Env, c.Tensor(0), c.Tensor(1), c.Int(2))
	}}
}

func reductionOperations() []sig.Func {
	return append(forFloats(statisticsOperations()), []sig.Func{
		{Name: "numel", Doc: "Returns the number of elements.", Forms: count((*tensor.Tensor).Len)},
		{Name: "sum", Doc: "Adds all the elements, or along one dimension.",
			Forms: []sig.Form{overAll(tensor.SumAll), tensorFunc(tensor.Sum).form("dim:index")}},
		{Name: "prod", Doc: "Multiplies all the elements, or along one dimension.",
			Forms: []sig.Form{overAll(tensor.ProdAll), tensorFunc(tensor.Prod).form("dim:index")}},
		{Name: "min", Doc: "Returns the least element, or the least along one dimension and their indices. NaN wins.",
			Forms: []sig.Form{overAll(tensor.MinAll), withIndices(tensor.Min, "dim:index")}},
		{Name: "max", Doc: "Returns the greatest element, or the greatest along one dimension and their indices. NaN wins.",
			Forms: []sig.Form{overAll(tensor.MaxAll), withIndices(tensor.Max, "dim:index")}},
		{Name: "cumsum", Doc: "Gives the running sums along a dimension.",
			Forms: []sig.Form{tensorFunc(tensor.CumSum).form("[dim:index=1]")}},
		{Name: "cumprod", Doc: "Gives the running products along a dimension.",
			Forms: []sig.Form{tensorFunc(tensor.CumProd).form("[dim:index=1]")}},
		{Name: "trace", Doc: "Returns the sum of a matrix's diagonal.", Forms: []sig.Form{overAll(tensor.Trace)}},
		logical("all", "Tells whether every element is other than 0.", tensor.All),
		logical("any", "Tells whether some element is other than 0.", tensor.Any),
		{Name: "cross", Doc: "Gives the cross products along a dimension of size 3: by default the first.",
			Forms: sig.One("[*r:T] x:T y:T [dim:index]", func(c *sig.Call) error {
				return tensor.Cross(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), c.IntOr(3, -1))
			})},
		{Name: "match", Doc: "Gives gain times the squared distance between each row of x and each row of y.", IntoSelf: true,
			Forms: sig.One("[*r:T] x:T y:T [gain:number=1]", func(c *sig.Call) error {
				return tensor.SquaredDistances(c.Env, c.Tensor(0), c.Tensor(1), c.Tensor(2), c.Scalar(3))
			})},
	}...)
}

func statisticsOperations() []sig.Func {
	return []sig.Func{
		{Name: "mean", Doc: "Averages all the elements, or along one dimension.", Forms: []sig.Form{
			{Params: "x:T", Body: func(c *sig.Call) error { return returning(c.ReturnFloat)(tensor.MeanAll(c.Env, c.Tensor(0))) }},
			tensorFunc(tensor.Mean).form("dim:index"),
		}},
		spread("var", "variance", tensor.VarAll, tensor.Var),
		spread("std", "standard deviation", tensor.StdAll, tensor.Std),
		{Name: "norm", Doc: "Returns the p-norm of all the elements, or along one dimension.", Forms: []sig.Form{
			{Params: "x:T [p:number=2]", Body: func(c *sig.Call) error {
				return returning(c.ReturnFloat)(tensor.NormAll(c.Env, c.Tensor(0), realAt(c, 1)))
			}},
			{Params: "[*r:T] x:T p:number dim:index", Body: func(c *sig.Call) error {
				return tensor.Norm(c.Env, c.Tensor(0), c.Tensor(1), realAt(c, 2), c.Int(3))
			}},
		}},
		{Name: "dist", Doc: "Returns the p-norm of x - y.", Forms: sig.One("x:T y:T [p:number=2]", func(c *sig.Call) error {
			return returning(c.ReturnFloat)(tensor.Dist(c.Env, c.Tensor(0), c.Tensor(1), realAt(c, 2)))
		})},
		{Name: "renorm", Doc: "Scales down each slice of a dimension whose p-norm exceeds a limit.", InPlace: true,
			Forms: sig.One("[*r:T] x:T p:number dim:index limit:number", func(c *sig.Call) error {
				return tensor.Renorm(c.Env, c.Tensor(0), c.Tensor(1), realAt(c, 2), c.Int(3), realAt(c, 4))
			})},
		histogram("histc", "the elements", tensor.Histogram),
		histogram("bhistc", "the elements of each row of a matrix", tensor.RowHistograms),
	}
}

func overAll(reduce func(*work.Env, *tensor.Tensor) (tensor.Scalar, error)) sig.Form {
	return sig.Form{Params: "x:T", Body: func(c *sig.Call) error { return c.ReturnScalar(reduce(c.Env, c.Tensor(0))) }}
}

func logical(name, doc string, test func(*work.Env, *tensor.Tensor) (bool, error)) sig.Func {
	return sig.Func{Name: name, Doc: doc, Types: sig.Only(tensor.Byte),
		Forms: sig.One("x:T", func(c *sig.Call) error { return returning(c.ReturnBool)(test(c.Env, c.Tensor(0))) })}
}

func spread(name, measure string, ofAll func(env *work.Env, x *tensor.Tensor, biased bool) (float64, error),
	along func(env *work.Env, dst, x *tensor.Tensor, d int, biased bool) error,
) sig.Func {
	return sig.Func{Name: name,
		Doc: "Returns the " + measure + " of all the elements, or along one dimension. It divides by n if biased, and otherwise by n - 1.",
		Forms: []sig.Form{
			{Params: "x:T [biased:bool=false]", Body: func(c *sig.Call) error {
				return returning(c.ReturnFloat)(ofAll(c.Env, c.Tensor(0), c.Bool(1)))
			}},
			{Params: "[*r:T] x:T dim:index [biased:bool=false]", Body: func(c *sig.Call) error {
				return along(c.Env, c.Tensor(0), c.Tensor(1), c.Int(2), c.Bool(3))
			}},
		}}
}

func histogram(name, what string, tally func(env *work.Env, dst, x *tensor.Tensor, bins int, lo, hi float64) error) sig.Func {
	return sig.Func{Name: name, Doc: "Counts " + what + " in equal bins from min to max, which default to the extremes of x.",
		Forms: sig.One("[*r:T] x:T [bins:int=100] [min:number=0] [max:number=0]", func(c *sig.Call) error {
			return tally(c.Env, c.Tensor(0), c.Tensor(1), c.Int(2), c.Float(3), c.Float(4))
		})}
}
