package torch

import (
	"errors"
	"fmt"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// bytesPerView is what one tensor and its userdata cost in a Lua table.
const bytesPerView = 256

func viewMethods() []sig.Func {
	return forAllTypes([]sig.Func{
		{Name: "narrow", Doc: "Returns a view of size indices of one dimension, from first on.",
			Forms: sig.One("x:T dim:index first:index size:int", func(c *sig.Call) error {
				return c.ReturnObject(c.Tensor(0).Narrow(c.Int(1), c.Int(2), c.Int(3)))
			})},
		{Name: "sub", Doc: "Returns a view between a first and a last index for each leading dimension. Negative ones count from the end.",
			Forms: sig.One("x:T bounds:sizes", sub)},
		{Name: "select", Doc: "Returns a view of one slice, with a dimension fewer, or an element of a vector.",
			Forms: sig.One("x:T dim:index index:index", func(c *sig.Call) error {
				// Torch7 does not look at the dimension given for a vector, and its own tests rely on that.
				if x := c.Tensor(0); x.Dim() == 1 {
					return c.ReturnScalar(x.At(c.Int(2)))
				}
				return c.ReturnObject(c.Tensor(0).Select(c.Int(1), c.Int(2)))
			})},
		{Name: "transpose", Doc: "Returns a view with two dimensions exchanged.",
			Forms: sig.One("x:T dim1:index dim2:index", func(c *sig.Call) error {
				return c.ReturnObject(c.Tensor(0).Transpose(c.Int(1), c.Int(2)))
			})},
		{Name: "t", Doc: "Returns the transpose of a matrix, as a view.",
			Forms: sig.One("x:T", func(c *sig.Call) error {
				if dims := c.Tensor(0).Dim(); dims != 2 {
					return fmt.Errorf("the tensor must have 2 dimensions, not %d", dims)
				}
				return c.ReturnObject(c.Tensor(0).Transpose(0, 1))
			})},
		{Name: "unfold", Doc: "Returns a view of the windows along one dimension, which a new last dimension runs through.",
			Forms: sig.One("x:T dim:index size:int step:int", func(c *sig.Call) error {
				return c.ReturnObject(c.Tensor(0).Unfold(c.Int(1), c.Int(2), c.Int(3)))
			})},
	})
}

func viewOperations() []sig.Func {
	const into = " The view goes into r, if given."
	return forAllTypes([]sig.Func{
		{Name: "view", Doc: "Views a contiguous tensor under other sizes, one of which may be -1." + into,
			Forms: sig.One("[r:T] x:T sizes:sizes", func(c *sig.Call) error { return reshaped(c, (*tensor.Tensor).View, c.Sizes()) })},
		{Name: "viewAs", Doc: "Views a contiguous tensor under the sizes of another." + into,
			Forms: sig.One("[r:T] x:T like:Tensor", func(c *sig.Call) error { return reshaped(c, (*tensor.Tensor).View, c.Tensor(2).Sizes()) })},
		{Name: "expand", Doc: "Repeats the dimensions of size 1, without copying." + into,
			Forms: sig.One("[r:T] x:T sizes:sizes", func(c *sig.Call) error { return reshaped(c, (*tensor.Tensor).Expand, c.Sizes()) })},
		{Name: "expandAs", Doc: "Repeats the dimensions of size 1 to the sizes of another tensor, without copying." + into,
			Forms: sig.One("[r:T] x:T like:Tensor", func(c *sig.Call) error { return reshaped(c, (*tensor.Tensor).Expand, c.Tensor(2).Sizes()) })},
		{Name: "squeeze", Doc: "Drops one or all of the dimensions of size 1. A single element comes back as a number." + into,
			Forms: sig.One("[r:T] x:T [dim:index]", squeeze)},
		{Name: "permute", Doc: "Returns a view with its dimensions in the given order.",
			Forms: sig.One("x:T order:sizes", func(c *sig.Call) error {
				order := c.Sizes()
				for i := range order {
					order[i]--
				}
				return c.ReturnObject(c.Tensor(0).Permute(order...))
			})},
		{Name: "split", Doc: "Cuts a tensor along a dimension into a list of views of the given size; the last may be smaller.",
			Forms: sig.One("[list:table] x:T size:int [dim:index=1]", func(c *sig.Call) error {
				return split(c, func(_, size int) int { return size })
			})},
		{Name: "chunk", Doc: "Cuts a tensor along a dimension into a list of at most n views of equal size; the last may be smaller.",
			Forms: sig.One("[list:table] x:T n:int [dim:index=1]", func(c *sig.Call) error {
				return split(c, func(total, n int) int { return (total + n - 1) / n })
			})},
	})
}

func reshaped(c *sig.Call, reshape func(*tensor.Tensor, ...int) (*tensor.Tensor, error), sizes []int) error {
	view, err := reshape(c.Tensor(1), sizes...)
	if err != nil || !c.Has(0) {
		return c.ReturnObject(view, err)
	}
	if err := c.Tensor(0).Set(view); err != nil {
		return err
	}
	return c.Return(c.Value(0))
}

func squeeze(c *sig.Call) error {
	hadDims := c.Tensor(1).Dim()
	var result *tensor.Tensor
	err := reshaped(c, func(x *tensor.Tensor, _ ...int) (_ *tensor.Tensor, err error) {
		if result = x.Squeeze(); c.Has(2) {
			result, err = x.SqueezeDim(c.Int(2))
		}
		return result, err
	}, nil)
	if err != nil || !result.HasSize(1) || c.Has(2) && hadDims > 1 {
		return err
	}
	c.L.Pop(1)
	return c.ReturnScalar(result.At(0))
}

func sub(c *sig.Call) error {
	x, bounds := c.Tensor(0), c.Sizes()
	if len(bounds) == 0 || len(bounds)%2 != 0 {
		return errors.New("expected a first and a last index for each dimension")
	}
	spans := make([]tensor.Span, 0, usualDims)
	for d := range len(bounds) / 2 {
		span, err := between(x, d, bounds[2*d], bounds[2*d+1])
		if err != nil {
			return err
		}
		spans = append(spans, span)
	}
	return c.ReturnObject(x.Cut(spans...))
}

func split(c *sig.Call, pieceSize func(total, asked int) int) error {
	list, x, d := c.Table(0), c.Tensor(1), c.Int(3)
	if err := x.CheckDim(d); err != nil {
		return err
	}
	if c.Int(2) < 1 {
		return fmt.Errorf("expected a positive number, got %v", c.Float(2))
	}
	total := x.Size(d)
	size := pieceSize(total, c.Int(2))
	if err := c.Env.Allow(total/size, bytesPerView); err != nil {
		return err
	}
	if list == nil {
		list = machine.NewTable(total/size+1, 0)
	}
	for key := range list.All() {
		list.Set(key, machine.Nil)
	}
	for first := 0; first < total; first += size {
		piece, err := x.Narrow(d, first, min(size, total-first))
		if err == nil {
			err = c.Env.Err()
		}
		if err != nil {
			return err
		}
		list.SetInt(first/size+1, c.Wrap(c.L, piece).Value())
	}
	return c.Return(list.Value())
}
