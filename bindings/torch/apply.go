package torch

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/host"
)

func applyMethods() []sig.Func {
	const stores = " A number that it returns replaces x's element."
	return forAllTypes([]sig.Func{
		{Name: "apply", Doc: "Calls f on each element." + stores, Forms: sig.One("*x:T f:function|table", applyOver(1))},
		{Name: "map", Doc: "Calls f on each element of x with that of y." + stores, Forms: sig.One("*x:T y:T f:function|table", applyOver(2))},
		{Name: "map2", Doc: "Calls f on each element of x with those of y and z." + stores, Forms: sig.One("*x:T y:T z:T f:function|table", applyOver(3))},
	})
}

// worthTranslating is the fewest elements that repay making a formula.
const worthTranslating = 32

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
		if plain := c.Function(operands); plain != nil && length >= worthTranslating && c.Type != tensor.Half {
			if direct := c.Host.Formula(plain, operands); direct != nil {
				defer direct.Finish()
				return formulaLoops[c.Type](c, direct, cursors)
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

var formulaLoops = [...]func(*sig.Call, *host.Formula, []tensor.Cursor) error{
	tensor.Byte: applyFormula[uint8], tensor.Char: applyFormula[int8], tensor.Short: applyFormula[int16],
	tensor.Int: applyFormula[int32], tensor.Long: applyFormula[int64],
	tensor.Float: applyFormula[float32], tensor.Double: applyFormula[float64],
}

// applyFormula takes contiguous tensors in long runs, and others by the element.
func applyFormula[T kernel.Real](c *sig.Call, f *host.Formula, cursors []tensor.Cursor) error {
	data, runs, contiguous := make([][]T, len(cursors)), make([][]T, len(cursors)), true
	for i := range data {
		if data[i] = tensor.Data[T](c.Tensor(i)); data[i] == nil {
			return c.Tensor(i).Check() // another thread has shrunk its storage
		}
		contiguous = contiguous && c.Tensor(i).IsContiguous()
	}
	length, truncate := c.Tensor(0).Len(), kernel.FromFloat[T]
	for start := 0; start < length && c.Env.Err() == nil; start += pollInterval {
		end := min(start+pollInterval, length)
		if contiguous {
			for i := range runs {
				runs[i] = data[i][start:end]
			}
			host.ApplyFormula(f, runs, truncate)
			continue
		}
		for range end - start {
			for i := range runs {
				cursors[i].Next()
				runs[i] = data[i][cursors[i].Position():][:1]
			}
			host.ApplyFormula(f, runs, truncate)
		}
	}
	return c.Env.Err()
}

func applyFunction(c *sig.Call, f lua.LValue, cursors []tensor.Cursor, n int) error {
	L := c.L
	for range n {
		L.Push(f)
		for i := range cursors {
			cursors[i].Next()
			L.Push(c.Number(cursors[i].Get().Float()))
		}
		L.Call(len(cursors), 1)
		result := L.Get(-1)
		L.Pop(1)
		if number, ok := toScalar(result); ok {
			cursors[0].Set(number)
		} else if lua.LVAsBool(result) {
			return fmt.Errorf("given function should return a number or nil, not a %s", c.State.Type(result))
		}
	}
	return nil
}
