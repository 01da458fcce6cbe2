package nested

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/big"
	"strconv"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/utf8buf"
)

// values returns the column of a leaf, or of fixed-size lists around one, with
// its nulls filled. An item is valid if nothing in it is null.
func (f *Flattener) values(n *Node, name string, p Policy) (column dataset.Column, valid []byte, err error) {
	if n.Kind == Leaf {
		if column, err = f.convert(n, name); err != nil {
			return column, nil, f.inRow(name, err)
		}
		column, err = f.fill(column, n.Valid, name, p)
		return column, n.Valid, err
	}
	f.lists = append(f.lists, n)
	items, itemsValid, err := f.values(n.Item(), name, p)
	if f.lists = f.lists[:len(f.lists)-1]; err != nil {
		return column, nil, err
	}
	if items.Len() != n.Start(n.Len) {
		return column, nil, fmt.Errorf("corrupt: the lists of %q do not add up to its %d items", name, items.Len())
	}
	step := items.Width() * items.Type().Size()
	if err := f.env.Allow(n.Len*n.Size, step); err != nil {
		return column, nil, err
	}
	data, valid := make([]byte, n.Len*n.Size*step), make([]byte, n.Len)
	for i := range n.Len {
		from, to := n.Start(i), n.Start(i+1)
		if n.Null(i) {
			continue
		}
		if to-from != n.Size {
			return column, nil, fmt.Errorf("field %q has %d items in row %d, where its size is fixed at %d", name, to-from, f.rowOf(i)+1, n.Size)
		}
		copy(data[i*n.Size*step:], items.Bytes()[from*step:to*step])
		if itemsValid == nil || bytes.IndexByte(itemsValid[from:to], 0) < 0 {
			valid[i] = 1
		}
	}
	if column, err = dataset.FromBytes(items.Type(), data, n.Len, append([]int{n.Size}, items.Shape()...)...); err != nil {
		return column, nil, fmt.Errorf("field %q: %w", name, err)
	}
	column, err = f.fill(column, n.Valid, name, p)
	return column, valid, err
}

func (f *Flattener) convert(n *Node, name string) (dataset.Column, error) {
	typ, asked := f.options.TypeOf(name)
	switch {
	case !asked && n.As != nil:
		typ = *n.As
	case !asked:
		typ = n.Values.Type()
	}
	if !n.Unsigned || asked && typ == dataset.Long {
		return n.Values.Convert(f.env, typ, n.Valid)
	}
	// The upper half of uint64 fits no type, so those go by way of their digits.
	var digits utf8buf.Builder
	for i := range n.Len {
		u := binary.NativeEndian.Uint64(n.Values.Bytes()[8*i:])
		if !asked && int64(u) < 0 {
			return n.Values, fmt.Errorf("field %q, row %d: %d is too large for a Long: the option types can ask for a string, a double, or a long with the same bits",
				name, f.rowOf(i)+1, u)
		}
		if asked {
			if err := digits.AddString(f.env, strconv.FormatUint(u, 10)); err != nil {
				return n.Values, err
			}
		}
	}
	if !asked {
		return n.Values, nil
	}
	return dataset.FromStrings(digits.Strings()).Convert(f.env, typ, n.Valid)
}

// fill replaces the null items of a column, which are zeros so far.
func (f *Flattener) fill(column dataset.Column, valid []byte, name string, p Policy) (dataset.Column, error) {
	if p.fill == (dataset.Fill{}) || bytes.IndexByte(valid, 0) < 0 {
		return column, nil
	}
	if column.Type() == dataset.String {
		var filled utf8buf.Builder
		for i, present := range valid {
			text := column.Strings().At(i)
			if present == 0 {
				text = []byte(p.fill.Text)
			}
			if err := filled.Add(f.env, text); err != nil {
				return column, err
			}
		}
		return dataset.FromStrings(filled.Strings()), nil
	}
	number := p.fill.Number
	if column.Type() == dataset.Bool && number != 1 {
		number = 0 // so that one fill, such as -1, can serve a whole file
	}
	element, err := dataset.FromSlice([]float64{number}).Convert(f.env, column.Type(), nil)
	if err != nil {
		return column, fmt.Errorf("the fill value of field %q: %w", name, err)
	}
	item := bytes.Repeat(element.Bytes(), column.Width())
	for i, present := range valid {
		if present == 0 {
			copy(column.Bytes()[i*len(item):], item)
		}
	}
	return column, nil
}

// Decimal returns the double nearest to a fixed-point number, whose digits are a
// big-endian integer in two's complement.
func Decimal(digits []byte, scale int32) float64 {
	var n big.Int
	if n.SetBytes(digits); len(digits) > 0 && digits[0] >= 0x80 {
		n.Sub(&n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	f, _ := strconv.ParseFloat(n.String()+"e"+strconv.Itoa(-int(scale)), 64) // too large gives an infinity
	return f
}
