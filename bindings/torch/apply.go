package torch

import (
	"fmt"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

func applyMethods() []sig.Func {
	const stores = " A number that it returns replaces x's element."
	return forAllTypes([]sig.Func{
		{Name: "apply", Doc: "Calls f on each element." + stores, Forms: sig.One("*x:T f:function|table", applyOver(1))},
		{Name: "map", Doc: "Calls f on each element of x with that of y." + stores, Forms: sig.One("*x:T y:T f:function|table", applyOver(2))},
		{Name: "map2", Doc: "Calls f on each element of x with those of y and z." + stores, Forms: sig.One("*x:T y:T z:T f:function|table", applyOver(3))},
	})
}

// applyOver is the body for a number of tensors, followed by the function.
func applyOver(operands int) func(*sig.Call) error {
	return func(c *sig.Call) error {
		f, length := c.Value(operands), c.Tensor(0).Len()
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
		// A function written in Go does not notice cancellation by itself.
		for left := length; left > 0 && c.Env.Err() == nil; left -= pollInterval {
			if err := applyFunction(c, f, cursors, min(left, pollInterval)); err != nil {
				return err
			}
		}
		return c.Env.Err()
	}
}

func applyFunction(c *sig.Call, f machine.Value, cursors []tensor.Cursor, n int) error {
	L := c.L
	for range n {
		L.Push(f)
		for i := range cursors {
			cursors[i].Next()
			L.Push(machine.Number(cursors[i].Get().Float()))
		}
		L.Call(len(cursors), 1)
		result := L.Get(-1)
		L.Pop(1)
		if number, ok := toScalar(result); ok {
			cursors[0].Set(number)
		} else if result.Truth() {
			return fmt.Errorf("given function should return a number or nil, not a %s", c.State.Type(result))
		}
	}
	return nil
}
