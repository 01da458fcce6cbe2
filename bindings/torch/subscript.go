package torch

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
)

// selection is what a subscript names: a whole view, or one element of a vector.
type selection struct {
	view    *tensor.Tensor
	element int // or whole
}

const whole = -1

// getIndexed is x[key], for a number, a table of numbers and ranges, a
// LongStorage of indices or a ByteTensor mask.
func getIndexed(c *sig.Call, self elem.Object, key lua.LValue) (lua.LValue, error) {
	x, ok := self.(*tensor.Tensor)
	if _, isName := key.(lua.LString); isName || !ok {
		return nil, nil
	}
	if mask := maskIn(key); mask != nil {
		chosen := tensor.Empty(x.Type())
		return c.Wrap(c.L, chosen), tensor.MaskedSelect(c.Env, chosen, x, mask)
	}
	s, err := subscript(x, key)
	switch {
	case err != nil || s.view == nil:
		return nil, err
	case s.element == whole:
		return c.Wrap(c.L, s.view), nil
	}
	value, err := s.view.At(s.element)
	return c.Number(value.Float()), err
}

// setIndexed is x[key] = value, which fills with a number or copies a tensor.
func setIndexed(c *sig.Call, self elem.Object, key, value lua.LValue) error {
	x, ok := self.(*tensor.Tensor)
	if !ok {
		return fmt.Errorf("a %s is not a tensor", self.TypeName())
	}
	number, isNumber := toScalar(value)
	source, isTensor := luat.Unwrap[*tensor.Tensor](value)
	if !isNumber && !isTensor {
		return fmt.Errorf("a number or a tensor is expected in a %s, got %s", x.TypeName(), c.State.Type(value))
	}
	if mask := maskIn(key); mask != nil {
		if isNumber {
			return tensor.MaskedFill(c.Env, x, mask, number)
		}
		return tensor.MaskedCopy(c.Env, x, mask, source)
	}
	s, err := subscript(x, key)
	switch {
	case err != nil:
		return err
	case s.view == nil:
		return fmt.Errorf("the class %s cannot be indexed with a %s", x.TypeName(), c.State.Type(key))
	case isNumber && s.element == whole:
		return tensor.Fill(c.Env, s.view, number)
	case isNumber:
		return s.view.SetAt(number, s.element)
	case s.element != whole:
		if s.view, err = s.view.Narrow(0, s.element, 1); err != nil {
			return err
		}
	}
	return tensor.Copy(c.Env, s.view, source)
}

// maskIn returns key if it is a ByteTensor, or else nil.
func maskIn(key lua.LValue) *tensor.Tensor {
	if mask, ok := luat.Unwrap[*tensor.Tensor](key); ok && mask.Type() == tensor.Byte {
		return mask
	}
	return nil
}

// subscript returns a selection with no view if key is no kind of subscript.
func subscript(x *tensor.Tensor, key lua.LValue) (selection, error) {
	switch key := key.(type) {
	case lua.LNumber:
		return pick(x, 0, sig.Truncate(float64(key)))
	case *lua.LTable:
		return pickAll(x, key)
	}
	indices, ok := luat.Unwrap[*tensor.Storage](key)
	if !ok || indices.Type() != tensor.Long {
		return selection{}, nil
	}
	if indices.Len() != x.Dim() || x.Dim() == 0 {
		return selection{}, fmt.Errorf("invalid size: %d indices for %d dimensions", indices.Len(), x.Dim())
	}
	s := selection{view: x}
	for _, index := range ints(indices) {
		var err error
		if s, err = pick(s.view, 0, index); err != nil {
			return s, err
		}
	}
	return s, nil
}

// pickAll applies a subscript such as {2, {}, {1, -2}}.
func pickAll(x *tensor.Tensor, subscripts *lua.LTable) (selection, error) {
	if subscripts.Len() > x.Dim() {
		return selection{}, fmt.Errorf("too many indices provided: %d for %d dimensions", subscripts.Len(), x.Dim())
	}
	s, d := selection{x, whole}, 0
	for i := 1; subscripts.RawGetInt(i) != lua.LNil; i++ {
		var err error
		switch entry := subscripts.RawGetInt(i).(type) {
		case *lua.LTable:
			first, last := 1, -1
			if n, ok := toScalar(entry.RawGetInt(1)); ok {
				first = sig.Truncate(n.Float())
				last = first
			}
			if n, ok := toScalar(entry.RawGetInt(2)); ok {
				last = sig.Truncate(n.Float())
			}
			s.view, err = between(s.view, d, first, last)
			d++
		default:
			n, ok := toScalar(entry)
			if !ok {
				return s, fmt.Errorf("index %d is a %s, where a number or a range is expected", i, entry.Type())
			}
			s, err = pick(s.view, d, sig.Truncate(n.Float()))
		}
		if err != nil {
			return s, fmt.Errorf("subscript %d: %w", i, err)
		}
	}
	if s.view == x && s.element == whole {
		s.view = x.Alias()
	}
	return s, nil
}

// pick selects a script's index along dimension d.
func pick(x *tensor.Tensor, d, index int) (selection, error) {
	i, err := resolve(x, d, index)
	if err != nil || x.Dim() == 1 {
		return selection{x, i}, err
	}
	view, err := x.Select(d, i)
	return selection{view, whole}, err
}

// between narrows dimension d to a script's indices first to last.
func between(x *tensor.Tensor, d, first, last int) (*tensor.Tensor, error) {
	from, err := resolve(x, d, first)
	if err != nil {
		return nil, err
	}
	to, err := resolve(x, d, last)
	if err != nil {
		return nil, err
	}
	if to < from {
		return nil, fmt.Errorf("the range %d to %d ends before it starts: %w", first, last, tensor.ErrRange)
	}
	return x.Narrow(d, from, to-from+1)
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
