package nested

import (
	"fmt"
	"math"
	"slices"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/digits"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// SetDecimals gives a leaf its values. Raw returns those of the items that are
// not null, in turn, as big-endian integers in two's complement.
func (n *Node) SetDecimals(env *work.Env, l dataset.Logical, raw func(i int) []byte) (err error) {
	if l.Sort().Type == dataset.Double {
		numbers, err := work.Make[float64](env, n.Len)
		if err != nil {
			return err
		}
		unit := math.Pow10(l.Scale)
		for i := range numbers {
			if n.Null(i) {
				continue
			}
			integer, fits := digits.Small(raw(i))
			if !fits || integer <= -1e15 || integer >= 1e15 {
				return fmt.Errorf("corrupt: a value has more digits than its type, %v", l)
			}
			numbers[i] = float64(integer) / unit // both are exact, so this is the nearest double
		}
		n.Values, err = dataset.FromSlice(numbers).WithLogical(l)
		return err
	}
	var texts utf8buf.Builder
	var integer, text []byte
	for i := range n.Len {
		if text = text[:0]; !n.Null(i) {
			integer = digits.AppendInteger(integer[:0], raw(i))
			text = digits.AppendPoint(text, integer, l.Scale)
		}
		if err := texts.Add(env, text); err != nil {
			return err
		}
	}
	n.Values, err = dataset.FromStrings(texts.Strings()).WithLogical(l)
	return err
}

// Decimals returns the items of a leaf as integers of the given size, with zeros for nulls.
func (n *Node) Decimals(env *work.Env, size int, bigEndian bool) ([]byte, error) {
	data, err := work.Make[byte](env, n.Len*size)
	l := n.Values.Logical()
	var text []byte
	for i := 0; i < n.Len && err == nil; i++ {
		if n.Null(i) {
			continue
		}
		text = n.Values.AppendValue(text[:0], i)
		number, isNumber := digits.Parse(text)
		// Some files exceed their precision, and are written as they came.
		integer, whole := number.Scaled(l.Scale, 3*size)
		whole = whole && (n.Values.Type() == dataset.String || len(number.Digits)+number.Exponent+l.Scale <= 15)
		raw := data[i*size:][:size]
		if !isNumber || !whole || !digits.PutInteger(raw, integer) {
			return nil, fmt.Errorf("%.80q does not fit the type %v", text, l)
		}
		if !bigEndian {
			slices.Reverse(raw)
		}
	}
	return data, err
}

// Packed returns the items of a leaf of fixed-size binary values, with zeros for nulls.
func (n *Node) Packed(env *work.Env) ([]byte, error) {
	size := FixedSize(n.Values.Logical())
	data, err := work.Make[byte](env, n.Len*size)
	for i := 0; i < n.Len && err == nil; i++ {
		if raw := n.Values.Strings().At(i); len(raw) == size {
			copy(data[i*size:], raw)
		} else if !n.Null(i) {
			err = fmt.Errorf("%d bytes do not fit the type %v", len(raw), n.Values.Logical())
		}
	}
	return data, err
}

// Narrowed returns the items of a leaf of unsigned integers, in the given size.
func (n *Node) Narrowed(size int) ([]byte, error) {
	data, bits := make([]byte, n.Len*size), n.Values.Logical().Bits
	for i := range n.Len {
		if value := n.Values.At(i).Int(); uint64(value)>>bits != 0 && !n.Null(i) {
			return nil, fmt.Errorf("%d does not fit the type %v", value, n.Values.Logical())
		}
		copy(data[i*size:][:size], Element(&n.Values, i))
	}
	return data, nil
}
