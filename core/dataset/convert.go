package dataset

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/x448/float16"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// ConvertError reports a value that another type cannot hold. Item counts from 0.
type ConvertError struct {
	Item  int
	Value string
	To    Type
}

func (e *ConvertError) Error() string {
	return fmt.Sprintf("%.60q does not fit the type %v", e.Value, e.To)
}

// Convert returns c with elements of another type, or c itself if it has that
// type. Floating types round, and any other loss is a [*ConvertError]. Strings
// are parsed as numbers, and numbers printed as strings.
//
// If present is not nil, it has a byte for each item, and those with a 0 become
// zeros whatever they hold.
func (c Column) Convert(env *work.Env, to Type, present []byte) (Column, error) {
	switch to {
	case c.typ:
		return c, nil
	case String:
		return c.print(env, present)
	}
	if err := env.Allow(c.items, c.width*to.Size()); err != nil {
		return Column{}, err
	}
	out := Column{typ: to, shape: c.shape, width: c.width, items: c.items, data: make([]byte, c.items*c.width*to.Size())}
	texts := c.Strings()
	for i := range c.items * c.width {
		if err := poll(env, i); err != nil {
			return Column{}, err
		}
		if present != nil && present[i/c.width] == 0 {
			continue
		}
		var ok bool
		if c.typ == String {
			ok = out.parse(i, string(bytes.TrimSpace(texts.At(i))))
		} else {
			ok = out.set(i, c.At(i), !c.typ.IsFloat())
		}
		if !ok {
			return Column{}, &ConvertError{i / c.width, string(c.AppendText(nil, i)), to}
		}
	}
	return out, nil
}

// AppendText appends element i as text. A floating number has the fewest digits
// that identify it, and never looks like an integer.
func (c Column) AppendText(dst []byte, i int) []byte {
	switch {
	case c.typ == String:
		return append(dst, c.Strings().At(i)...)
	case c.typ == Bool:
		return strconv.AppendBool(dst, c.data[i] != 0)
	case !c.typ.IsFloat():
		return strconv.AppendInt(dst, c.At(i).Int(), 10)
	}
	return c.typ.AppendFloat(dst, c.At(i).Float())
}

// AppendFloat appends f, a value of the floating type t, as [Column.AppendText] does.
func (t Type) AppendFloat(dst []byte, f float64) []byte {
	bits, start := max(8*t.Size(), 32), len(dst)
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && !(1e-5 <= size && size < 1e16):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	if dst = strconv.AppendFloat(dst, f, 'f', -1, bits); bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

func (c *Column) print(env *work.Env, present []byte) (Column, error) {
	if len(c.shape) > 0 {
		return Column{}, fmt.Errorf("items of %v cannot become strings", c)
	}
	var texts utf8buf.Builder
	var text []byte
	for i := range c.items {
		if text = text[:0]; present == nil || present[i] != 0 {
			text = c.AppendText(text, i)
		}
		if err := texts.Add(env, text); err != nil {
			return Column{}, err
		}
	}
	return FromStrings(texts.Strings()), nil
}

// parse sets element i from text, and reports whether it could.
func (c *Column) parse(i int, text string) bool {
	if c.typ == Bool {
		truth, err := strconv.ParseBool(text)
		if truth {
			c.data[i] = 1
		}
		return err == nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return c.set(i, tensor.Integer(n), true)
	}
	f, err := strconv.ParseFloat(text, 64)
	return err == nil && (c.typ.IsFloat() || math.Abs(f) < 1<<53) && c.set(i, tensor.Number(f), false)
}

// set stores element i, and reports whether v fits. Whole says that v is known
// to be an integer.
func (c *Column) set(i int, v tensor.Scalar, whole bool) bool {
	f, n := v.Float(), v.Int()
	switch c.typ {
	case Double:
		elements[float64](c.data)[i] = f
	case Float:
		elements[float32](c.data)[i] = float32(f)
	case Half:
		elements[float16.Float16](c.data)[i] = float16.Fromfloat32(float32(f))
	case Long:
		elements[int64](c.data)[i] = n
	case Int:
		elements[int32](c.data)[i] = int32(n)
	case Short:
		elements[int16](c.data)[i] = int16(n)
	case Bool:
		c.data[i] = byte(n & 1)
	default:
		c.data[i] = byte(n)
	}
	if c.typ.IsFloat() {
		return math.IsInf(f, 0) || !math.IsInf(c.At(i).Float(), 0)
	}
	return c.At(i).Int() == n && (whole || float64(n) == f)
}
