package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// A leafType says how stored values become the elements of a column.
type leafType struct {
	physical format.Type
	width    int // of a stored value in bytes, with 1 for a boolean and 0 if it varies
	typ      dataset.Type
	unsigned bool
	decimal  bool
	scale    int32
}

// maxDecimalBytes is the width of the largest decimals that Arrow has.
const maxDecimalBytes = 32

func leafTypeOf(s *format.SchemaElement) (t leafType, _ error) {
	switch t.physical = s.Type.V; t.physical {
	case format.Boolean:
		t.width, t.typ = 1, dataset.Bool
	case format.Int32:
		t.width, t.typ = 4, dataset.Int
		switch bits, signed := integerOf(s); {
		case bits == 8 && signed:
			t.typ = dataset.Char
		case bits == 8:
			t.typ = dataset.Byte
		case bits == 16 && signed:
			t.typ = dataset.Short
		case bits == 32 && !signed:
			t.typ = dataset.Long
		}
	case format.Int64:
		_, signed := integerOf(s)
		t.width, t.typ, t.unsigned = 8, dataset.Long, !signed
	case format.Int96:
		t.width, t.typ = 12, dataset.Long
	case format.Float:
		t.width, t.typ = 4, dataset.Float
	case format.Double:
		t.width, t.typ = 8, dataset.Double
	case format.ByteArray:
		t.typ = dataset.String
	case format.FixedLenByteArray:
		if t.width, t.typ = int(s.TypeLength.V), dataset.String; t.width < 1 {
			return t, corrupt("its values have %d bytes", t.width)
		}
		if is[*format.Float16Type](s) && t.width == 2 {
			t.typ = dataset.Half
		}
	default:
		return t, corrupt("its type is %d", t.physical)
	}
	if is[*format.NullType](s) {
		t.typ = dataset.Double
	}
	if t.decimal, t.scale = is[*format.DecimalType](s, deprecated.Decimal), s.Scale.V; t.decimal {
		t.typ = dataset.Double
		if logical, ok := s.LogicalType.Value.(*format.DecimalType); ok {
			t.scale = logical.Scale
		}
	}
	return t, nil
}

// integerOf returns what the annotation of an integer says, or 0 bits if it has none.
func integerOf(s *format.SchemaElement) (bits int, signed bool) {
	if logical, ok := s.LogicalType.Value.(*format.IntType); ok {
		return int(logical.BitWidth), logical.IsSigned
	}
	if c := s.ConvertedType.V; s.ConvertedType.Valid && deprecated.Uint8 <= c && c <= deprecated.Int64 {
		return 8 << ((c - deprecated.Uint8) % 4), c >= deprecated.Int8
	}
	return 0, true
}

// fill gives a leaf its values, of which stored has one for each item that is not null.
func (t *leafType) fill(env *work.Env, n *nested.Node, stored *values) (err error) {
	n.Unsigned = t.unsigned && t.typ == dataset.Long
	if t.typ == dataset.String {
		return fillStrings(env, n, stored)
	}
	size := t.typ.Size()
	data, err := work.Make[byte](env, n.Len*size)
	if err != nil {
		return err
	}
	present := 0
	if stored.count == n.Len && size == t.width && !t.decimal {
		copy(data, stored.data)
	} else {
		for i := 0; i < n.Len && err == nil; i++ {
			if !n.Null(i) {
				err, present = t.convert(data[i*size:][:size], stored.at(present)), present+1
			}
		}
	}
	if err == nil {
		n.Values, err = dataset.FromBytes(t.typ, data, n.Len)
	}
	return err
}

func (t *leafType) convert(element, value []byte) error {
	switch {
	case t.decimal && len(value) > maxDecimalBytes:
		return corrupt("a decimal has %d bytes", len(value))
	case t.decimal:
		if t.physical == format.Int32 || t.physical == format.Int64 {
			value = slices.Clone(value)
			slices.Reverse(value)
		}
		copy(element, dataset.FromSlice([]float64{nested.Decimal(value, t.scale)}).Bytes())
	case t.physical == format.Int96: // a Julian day and the nanoseconds into it
		const unixEpoch, dayNanos = 2440588, 24 * 60 * 60 * 1e9
		days := int64(int32(binary.LittleEndian.Uint32(value[8:]))) - unixEpoch
		binary.LittleEndian.PutUint64(element, uint64(days*dayNanos)+binary.LittleEndian.Uint64(value))
	default: // the low bytes come first, so this narrows, or widens with zeros
		copy(element, value)
	}
	return nil
}

func fillStrings(env *work.Env, n *nested.Node, stored *values) error {
	var texts utf8buf.Builder
	err := texts.Grow(env, n.Len, len(stored.data))
	for i, present := 0, 0; i < n.Len && err == nil; i++ {
		var text []byte
		if !n.Null(i) {
			text, present = stored.at(present), present+1
		}
		err = texts.Add(env, text)
	}
	n.Values = dataset.FromStrings(texts.Strings())
	return err
}
