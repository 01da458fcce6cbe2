package torch

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
)

func applyMethods() []sig.Func {
	const stores = " A number that it returns replaces x's element."
	return forAllTypes([]sig.Func{
		{Name: "apply", Doc: "Calls f on each element." + stores, Forms: form("*x:T f:function", applyOver(1))},
		{Name: "map", Doc: "Calls f on each element of x with that of y." + stores, Forms: form("*x:T y:T f:function", applyOver(2))},
		{Name: "map2", Doc: "Calls f on each element of x with those of y and z." + stores, Forms: form("*x:T y:T z:T f:function", applyOver(3))},
	})
}

// applyOver is the body for a number of tensors, followed by the function.
func applyOver(operands int) func(*sig.Call) error {
	return func(c *sig.Call) error {
		L, f, length := c.L, c.Value(operands), c.Tensor(0).Len()
		cursors := make([]tensor.Cursor, operands)
		for i := range cursors {
			var err error
			if cursors[i], err = c.Tensor(i).Cursor(); err != nil {
				return err
			}
			if other := c.Tensor(i).Len(); other != length {
				return fmt.Errorf("%w: %d elements and %d", tensor.ErrShape, length, other)
			}
		}
		for n := 1; n <= length; n++ {
			L.Push(f)
			for i := range cursors {
				cursors[i].Next()
				L.Push(c.Number(cursors[i].Get().Float()))
			}
			L.Call(operands, 1)
			result := L.Get(-1)
			L.Pop(1)
			if number, ok := toScalar(result); ok {
				cursors[0].Set(number)
			} else if result != lua.LNil {
				return fmt.Errorf("given function should return a number or nil, not a %s", c.State.Type(result))
			}
			// A function written in Go does not notice cancellation by itself.
			if n%pollInterval == 0 && c.Env.Err() != nil {
				return c.Env.Err()
			}
		}
		return nil
	}
}
