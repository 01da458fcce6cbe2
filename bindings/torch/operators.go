package torch

import (
	"cmp"
	"fmt"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/linalg"
	"github.com/wicklua/wick/core/tensor"
)

// operatorMethods each return a new tensor.
func operatorMethods() []sig.Func {
	return []sig.Func{
		{Name: "__add__", Doc: "Adds two tensors, or a tensor and a number: x + y.", Forms: []sig.Form{
			betweenTensors(kernel.OpAdd), numberOnRight(kernel.OpAddScalar), numberOnLeft(kernel.OpAddScalar),
		}},
		{Name: "__sub__", Doc: "Subtracts tensors, or a tensor and a number: x - y.", Forms: []sig.Form{
			betweenTensors(kernel.OpSub), numberOnRight(kernel.OpSubScalar),
			{Params: "v:number x:T", Body: func(c *sig.Call) error {
				r := tensor.Empty(c.Type)
				return c.ReturnObject(r, cmp.Or(negate(c, r, c.Tensor(1)), tensor.AddScalar(c.Env, r, r, c.Scalar(0))))
			}},
		}},
		{Name: "__unm__", Doc: "Changes the sign of each element: -x.", Forms: sig.One("x:T [again:any]", func(c *sig.Call) error {
			r := tensor.Empty(c.Type)
			return c.ReturnObject(r, negate(c, r, c.Tensor(0)))
		})},
		{Name: "__mul__", Doc: "Multiplies by a number, or gives the dot, matrix-vector or matrix product: x * y.", Forms: []sig.Form{
			{Params: "x:T y:T", Body: multiply}, numberOnRight(kernel.OpMulScalar), numberOnLeft(kernel.OpMulScalar),
		}},
		{Name: "__div__", Doc: "Divides by a number: x / v.", Forms: []sig.Form{numberOnRight(kernel.OpDivScalar)}},
		{Name: "__mod__", Doc: "Gives what x / v leaves, with the sign of v: x % v.",
			Forms: []sig.Form{numberOnRight(kernel.OpRemainderScalar)}},
	}
}

func betweenTensors(op kernel.Op) sig.Form {
	return sig.Form{Params: "x:T y:T", Body: func(c *sig.Call) error {
		return returnApplied(c, op, tensor.Args{X: c.Tensor(0), Y: c.Tensor(1)})
	}}
}

func numberOnRight(op kernel.Op) sig.Form {
	return sig.Form{Params: "x:T v:number", Body: func(c *sig.Call) error {
		return returnApplied(c, op, tensor.Args{X: c.Tensor(0), A: c.Scalar(1)})
	}}
}

func numberOnLeft(op kernel.Op) sig.Form {
	return sig.Form{Params: "v:number x:T", Body: func(c *sig.Call) error {
		return returnApplied(c, op, tensor.Args{A: c.Scalar(0), X: c.Tensor(1)})
	}}
}

func returnApplied(c *sig.Call, op kernel.Op, args tensor.Args) error {
	r, err := tensor.New(c.Env, c.Type, args.X.Sizes()...)
	if err != nil {
		return err
	}
	return c.ReturnObject(r, tensor.Apply(c.Env, op, r, args))
}

func negate(c *sig.Call, r, x *tensor.Tensor) error {
	return tensor.MulScalar(c.Env, r, x, tensor.Integer(-1))
}

func multiply(c *sig.Call) error {
	x, y := c.Tensor(0), c.Tensor(1)
	switch dims := [2]int{x.Dim(), y.Dim()}; dims {
	case [2]int{1, 1}:
		return c.ReturnScalar(linalg.Dot(c.Env, x, y))
	case [2]int{2, 1}:
		r := tensor.Empty(c.Type)
		return c.ReturnObject(r, linalg.Mv(c.Env, r, x, y))
	case [2]int{2, 2}:
		r := tensor.Empty(c.Type)
		return c.ReturnObject(r, linalg.Mm(c.Env, r, x, y))
	}
	return fmt.Errorf("multiplication between %dD and %dD tensors is not supported; cmul multiplies element by element", x.Dim(), y.Dim())
}
