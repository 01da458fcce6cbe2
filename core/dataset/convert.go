package dataset

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/x448/float16"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// ConvertError reports a value that another type cannot hold. Item counts from 0.
type ConvertError struct {
	Item  int
	Value string
	To    Type

	logical Logical
	rounds  bool
}

func (e *ConvertError) Error() string {
	if e.rounds {
		return fmt.Sprintf("%.60q would be rounded as a %v: the option round allows that", e.Value, e.To)
	}
	return fmt.Sprintf("%.60q does not fit the type %v", e.Value, Sort{e.To, e.logical})
}

// Convert is [Column.Cast] to a plain type. If present is not nil, it has a byte
// for each item, and those with a 0 become zeros whatever they hold.
func (c Column) Convert(env *work.Env, to Type, present []byte) (Column, error) {
	return c.Cast(env, Sort{Type: to}, Casting{Present: present})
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
