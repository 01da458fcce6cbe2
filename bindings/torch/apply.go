package torch

import (
	"fmt"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/kernel"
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
		done := applyInLanes[c.Type](c, operands)
		for i := range cursors {
			for n := 0; n < done && done < length; n++ {
				cursors[i].Next()
			}
		}
		// A function written in Go does not notice cancellation by itself.
		for left := length - done; left > 0 && c.Env.Err() == nil; left -= pollInterval {
			if err := applyFunction(c, f, cursors, min(left, pollInterval)); err != nil {
				return err
			}
		}
		return c.Env.Err()
	}
}

// worthLanes is the fewest elements that repay setting up machine.Lanes.
const worthLanes = 64

var applyInLanes = [...]func(*sig.Call, int) int{
	tensor.Byte: inLanes[uint8], tensor.Char: inLanes[int8], tensor.Short: inLanes[int16], tensor.Int: inLanes[int32],
	tensor.Long: inLanes[int64], tensor.Float: inLanes[float32], tensor.Double: inLanes[float64],
	tensor.Half: func(*sig.Call, int) int { return 0 },
}

// inLanes does as many elements as it can in blocks, and counts them. A block reads
// all its elements before it writes any, so no operand may overlap another in part.
func inLanes[T kernel.Real](c *sig.Call, operands int) (done int) {
	x, data := c.Tensor(0), make([][]T, operands)
	for i := range data {
		y := c.Tensor(i)
		if data[i] = tensor.Data[T](y); y.Len() < worthLanes || len(data[i]) < y.Len() || !y.IsContiguous() || y.Storage() == x.Storage() && y.Offset() != x.Offset() {
			return 0
		}
	}
	lanes := c.L.NewLanes(c.Function(operands))
	for lanes != nil && done < x.Len() {
		count := min(x.Len()-done, machine.MaxLanes)
		for i := range data {
			argument := lanes.Argument(i)
			for n, element := range data[i][done:][:count] {
				argument[n] = float64(element)
			}
		}
		if !lanes.Run(c.L, count, operands) {
			break
		}
		for n, results := 0, data[0][done:][:count]; n < len(results); n++ {
			if lanes.Returned[n] {
				results[n] = kernel.FromFloat[T](lanes.Results[n])
			}
		}
		done += count
	}
	return done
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
