package torch

import (
	"fmt"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// usualDims is how many subscripts fit on the stack.
const usualDims = 4

// getIndexed is x[key], for a number, a table of numbers and ranges, a
// LongStorage of indices or a ByteTensor mask.
func getIndexed(c *sig.Call, self elem.Object, key machine.Value) (machine.Value, error) {
	x, ok := self.(*tensor.Tensor)
	if isName(key) || !ok {
		return machine.Nil, nil
	}
	if key.IsNumber() && x.Dim() == 1 {
		i, err := resolve(x, 0, sig.Truncate(key.Float()))
		if err != nil {
			return machine.Nil, err
		}
		value, err := x.At(i)
		return machine.Number(value.Float()), err
	}
	if mask, err := maskIn(c, key); err != nil {
		return machine.Nil, err
	} else if mask != nil {
		chosen := tensor.Empty(x.Type())
		return c.Wrap(c.L, chosen).Value(), tensor.MaskedSelect(c.Env, chosen, x, mask)
	}
	spans, err := subscript(make([]tensor.Span, 0, usualDims), x, key)
	if spans == nil {
		return machine.Nil, err
	}
	if index := element(make([]int, 0, usualDims), x, spans); index != nil {
		value, err := x.At(index...)
		return machine.Number(value.Float()), err
	}
	view, err := x.Cut(spans...)
	if err != nil {
		return machine.Nil, err
	}
	return c.Wrap(c.L, view).Value(), nil
}

// setIndexed is x[key] = value, which fills with a number or copies a tensor.
func setIndexed(c *sig.Call, self elem.Object, key, value machine.Value) error {
	x, ok := self.(*tensor.Tensor)
	if !ok {
		return fmt.Errorf("a %s is not a tensor", self.TypeName())
	}
	number, isNumber := toScalar(value)
	if isNumber && key.IsNumber() && x.Dim() == 1 {
		i, err := resolve(x, 0, sig.Truncate(key.Float()))
		if err != nil {
			return err
		}
		return x.SetAt(number, i)
	}
	source, isTensor := luat.Unwrap[*tensor.Tensor](value)
	if !isNumber && !isTensor {
		return fmt.Errorf("a number or a tensor is expected in a %s, got %s", x.TypeName(), c.State.Type(value))
	}
	if mask, err := maskIn(c, key); err != nil {
		return err
	} else if mask != nil {
		if isNumber {
			return tensor.MaskedFill(c.Env, x, mask, number)
		}
		return tensor.MaskedCopy(c.Env, x, mask, source)
	}
	spans, err := subscript(make([]tensor.Span, 0, usualDims), x, key)
	if err != nil {
		return err
	}
	if spans == nil {
		return fmt.Errorf("the class %s cannot be indexed with a %s", x.TypeName(), c.State.Type(key))
	}
	if index := element(make([]int, 0, usualDims), x, spans); index != nil && isNumber {
		return x.SetAt(number, index...)
	}
	view, err := x.Cut(spans...)
	switch {
	case err != nil:
		return err
	case isNumber:
		return tensor.Fill(c.Env, view, number)
	}
	return tensor.Copy(c.Env, view, source)
}

// isName is a quick test for a key that cannot be a subscript. A numeral can, as
// when a script has read an index from a file.
func isName(key machine.Value) bool {
	text, isString := key.AsString()
	return isString && (text == "" || text[0] > '9')
}

// maskIn returns key if it is a ByteTensor, or else nil. With cutorch, floats are a mask too.
func maskIn(c *sig.Call, key machine.Value) (*tensor.Tensor, error) {
	switch mask, ok := luat.Unwrap[*tensor.Tensor](key); {
	case ok && mask.Type() == tensor.Byte:
		return mask, nil
	case ok && mask.Type() == tensor.Float && c.Defined(c.L, "torch.CudaTensor") != nil:
		return tensor.Convert(c.Env, mask, tensor.Byte)
	}
	return nil, nil
}

// element appends to index the one element that spans name, or returns nil if
// they leave x a dimension.
func element(index []int, x *tensor.Tensor, spans []tensor.Span) []int {
	if len(spans) == 0 || len(spans) != x.Dim() {
		return nil
	}
	for _, span := range spans {
		if span.Len > 0 {
			return nil
		}
		index = append(index, span.First)
	}
	return index
}

// subscript appends to spans what key says of each leading dimension. It
// returns nil after an error, or if key is no kind of subscript.
func subscript(spans []tensor.Span, x *tensor.Tensor, key machine.Value) ([]tensor.Span, error) {
	if n, ok := toScalar(key); ok {
		i, err := resolve(x, 0, sig.Truncate(n.Float()))
		if err != nil {
			return nil, err
		}
		return append(spans, tensor.Span{First: i}), nil
	}
	if key, ok := key.AsTable(); ok {
		if key.Len() > x.Dim() {
			return nil, fmt.Errorf("too many indices provided: %d for %d dimensions", key.Len(), x.Dim())
		}
		for d := 0; d < x.Dim() && !key.GetInt(d+1).IsNil(); d++ {
			span, err := spanOf(x, d, key.GetInt(d+1))
			if err != nil {
				return nil, fmt.Errorf("subscript %d: %w", d+1, err)
			}
			spans = append(spans, span)
		}
		return spans, nil
	}
	indices, ok := luat.Unwrap[*tensor.Storage](key)
	if !ok || indices.Type() != tensor.Long {
		return nil, nil
	}
	if indices.Len() != x.Dim() || x.Dim() == 0 {
		return nil, fmt.Errorf("invalid size: %d indices for %d dimensions", indices.Len(), x.Dim())
	}
	for d, index := range tensor.Elements[int64](indices) {
		i, err := resolve(x, d, int(index))
		if err != nil {
			return nil, err
		}
		spans = append(spans, tensor.Span{First: i})
	}
	return spans, nil
}

// spanOf reads one entry of a subscript such as {2, {}, {3}, {1, -2}}.
func spanOf(x *tensor.Tensor, d int, entry machine.Value) (tensor.Span, error) {
	if n, ok := toScalar(entry); ok {
		i, err := resolve(x, d, sig.Truncate(n.Float()))
		return tensor.Span{First: i}, err
	}
	bounds, ok := entry.AsTable()
	if !ok {
		return tensor.Span{}, fmt.Errorf("a %s where a number or a range is expected", entry.Kind())
	}
	first, last := 1, -1
	if n, ok := toScalar(bounds.GetInt(1)); ok {
		first = sig.Truncate(n.Float())
		last = first
	}
	if n, ok := toScalar(bounds.GetInt(2)); ok {
		last = sig.Truncate(n.Float())
	}
	return between(x, d, first, last)
}

// between returns the span of dimension d from a script's index first to its last.
func between(x *tensor.Tensor, d, first, last int) (tensor.Span, error) {
	from, err := resolve(x, d, first)
	if err != nil {
		return tensor.Span{}, err
	}
	to, err := resolve(x, d, last)
	if err == nil && to < from {
		err = fmt.Errorf("the range %d to %d ends before it starts: %w", first, last, tensor.ErrRange)
	}
	return tensor.Span{First: from, Len: to - from + 1}, err
}

// resolve turns an index that counts from 1, or from -1 at the end, into one
// that counts from 0.
func resolve(x *tensor.Tensor, d, index int) (int, error) {
	if x.Dim() == 0 {
		return 0, fmt.Errorf("index %d is %w for an empty tensor", index, tensor.ErrRange)
	}
	if d >= x.Dim() {
		return 0, x.CheckDim(d)
	}
	switch size := x.Size(d); {
	case 1 <= index && index <= size:
		return index - 1, nil
	case -size <= index && index <= -1:
		return index + size, nil
	}
	return 0, fmt.Errorf("index %d is %w for a dimension of size %d", index, tensor.ErrRange, x.Size(d))
}
