package parquet

import (
	"encoding/binary"
	"errors"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/arrowmeta"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// A leafType says how stored values become the elements of a column.
type leafType struct {
	physical format.Type
	width    int // of a stored value in bytes, with 1 for a boolean and 0 if it varies
	dataset.Sort
}

const (
	maxDecimalBytes = 64 // twice what the largest decimals need
	fieldIDKey      = "PARQUET:field_id"
)

func leafTypeOf(s *format.SchemaElement) (t leafType, _ error) {
	var l dataset.Logical
	bits, signed := integerOf(s)
	switch t.physical = s.Type.V; t.physical {
	case format.Boolean:
		t.width, t.Type = 1, dataset.Bool
	case format.Int32:
		t.width, t.Type = 4, dataset.Int
		switch {
		case bits == 8 && signed:
			t.Type = dataset.Char
		case bits == 8:
			t.Type = dataset.Byte
		case bits == 16 && signed:
			t.Type = dataset.Short
		case !signed:
			l = dataset.Logical{Meaning: dataset.Unsigned, Bits: min(bits, 32)}
		case is[*format.DateType](s, deprecated.Date):
			l = dataset.Logical{Meaning: dataset.Date, Bits: 32}
		case is[*format.TimeType](s, deprecated.TimeMillis):
			l = dataset.Logical{Meaning: dataset.Time, Scale: 3}
		}
	case format.Int64:
		if t.width, t.Type, l = 8, dataset.Long, timeOf(s); !signed {
			l = dataset.Logical{Meaning: dataset.Unsigned, Bits: 64}
		}
	case format.Int96:
		t.width, l = 12, dataset.Logical{Meaning: dataset.Timestamp, Scale: 9}
	case format.Float:
		t.width, t.Type = 4, dataset.Float
	case format.Double:
		t.width, t.Type = 8, dataset.Double
	case format.ByteArray:
		t.Type = dataset.String
		if !is[*format.StringType](s, deprecated.UTF8) && !is[*format.JsonType](s, deprecated.Json) && !is[*format.EnumType](s, deprecated.Enum) {
			l.Meaning = dataset.Binary
		}
	case format.FixedLenByteArray:
		switch t.width = int(s.TypeLength.V); {
		case t.width < 1:
			return t, corrupt("its values have %d bytes", t.width)
		case is[*format.Float16Type](s) && t.width == 2:
			t.Type = dataset.Half
		case is[*format.UUIDType](s) && t.width == 16:
			l.Meaning = dataset.UUID
		default:
			l = dataset.Logical{Meaning: dataset.Binary, Bits: 8 * t.width}
		}
	default:
		return t, corrupt("its type is %d", t.physical)
	}
	if decimal, ok := s.LogicalType.Value.(*format.DecimalType); ok {
		l = dataset.DecimalOf(int(decimal.Precision), int(decimal.Scale))
	} else if is[*format.DecimalType](s, deprecated.Decimal) {
		l = dataset.DecimalOf(int(s.Precision.V), int(s.Scale.V))
	} else if is[*format.NullType](s) {
		l = dataset.Logical{Meaning: dataset.Null}
	}
	if l.Meaning != dataset.Plain {
		t.Sort = l.Sort()
	}
	return t, l.Check()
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

// timeOf returns the time or the timestamp that an INT64 holds, if any.
func timeOf(s *format.SchemaElement) (l dataset.Logical) {
	scale := func(unit format.TimeUnit) int {
		if unit.Value == nil {
			return -1 // which no type has
		}
		return 3 * int(unit.Value.FieldID())
	}
	switch logical := s.LogicalType.Value.(type) {
	case *format.TimeType:
		if l = (dataset.Logical{Meaning: dataset.Time, Scale: scale(logical.Unit)}); l.Scale < 6 {
			return dataset.Logical{}
		}
	case *format.TimestampType:
		if l = (dataset.Logical{Meaning: dataset.Timestamp, Scale: scale(logical.Unit)}); logical.IsAdjustedToUTC {
			l.Zone = "UTC"
		}
	case nil:
		if s.ConvertedType.Valid {
			l = map[deprecated.ConvertedType]dataset.Logical{
				deprecated.TimeMicros:      {Meaning: dataset.Time, Scale: 6},
				deprecated.TimestampMillis: {Meaning: dataset.Timestamp, Scale: 3, Zone: "UTC"},
				deprecated.TimestampMicros: {Meaning: dataset.Timestamp, Scale: 6, Zone: "UTC"},
			}[s.ConvertedType.V]
		}
	}
	return l
}

// traitsOf returns what the schema says of an element beyond its type.
func traitsOf(s *format.SchemaElement) (traits form.Traits) {
	traits.Nullable = s.RepetitionType.V == format.Optional
	if s.FieldID > 0 {
		traits.Metadata = form.Metadata{{fieldIDKey, strconv.Itoa(int(s.FieldID))}}
	}
	if s.Type.Valid && s.Type.V == format.Int96 {
		traits.Variant = form.Int96
	}
	if is[*format.JsonType](s, deprecated.Json) {
		traits.Metadata = arrowmeta.Extend(traits.Metadata, arrowmeta.JSONName, "")
	}
	annotation := s.LogicalType
	if is[*format.EnumType](s, deprecated.Enum) {
		annotation.Value = new(format.EnumType)
	}
	switch annotation.Value.(type) {
	case *format.EnumType, *format.BsonType, *format.VariantType, *format.GeometryType, *format.GeographyType:
		encoded, _ := thrift.Marshal(new(thrift.CompactProtocol), &annotation) // it has just been decoded
		traits.Annotation = string(encoded)
	}
	return traits
}

// fill gives a leaf its values, of which stored has one for each item that is
// not null. The leaf may share the memory of those.
func (t *leafType) fill(env *work.Env, n *nested.Node, stored *values, room *[]byte) (err error) {
	switch size := t.Type.Size(); {
	case t.Logical.Meaning == dataset.Null:
		n.Valid = make([]byte, n.Len)
		n.Values, err = nested.Zeros(env, t.Sort, n.Len)
		return err
	case t.Logical.Meaning == dataset.Decimal:
		return t.fillDecimals(env, n, stored)
	case t.Type == dataset.String:
		err = fillStrings(env, n, stored)
	case stored.count == n.Len && size == t.width:
		n.Values, err = dataset.FromBytes(t.Type, stored.data, n.Len)
	default:
		if *room, err = sized(env, *room, n.Len*size); err == nil {
			err = t.spread(*room, n, stored)
		}
		if err == nil {
			n.Values, err = dataset.FromBytes(t.Type, *room, n.Len)
		}
	}
	if err == nil {
		n.Values, err = n.Values.WithLogical(t.Logical)
	}
	return err
}

// spread puts stored values at the places of the items that are not null.
func (t *leafType) spread(data []byte, n *nested.Node, stored *values) error {
	size := t.Type.Size()
	clear(data)
	switch {
	case size == t.width && size == 8:
		scatter(view[uint64](data), view[uint64](stored.data), n.Valid)
		return nil
	case size == t.width && size == 4:
		scatter(view[uint32](data), view[uint32](stored.data), n.Valid)
		return nil
	}
	for i, present := 0, 0; i < n.Len; i++ {
		if n.Null(i) {
			continue
		}
		element, value := data[i*size:][:size], stored.at(present)
		if present++; t.physical != format.Int96 {
			copy(element, value) // the low bytes come first, so this narrows, or widens with zeros
		} else if count, exact := fromInt96(value, t.Logical.Scale); exact {
			binary.LittleEndian.PutUint64(element, uint64(count))
		} else {
			return errors.New("its INT96 times have both nanoseconds and dates too far off for 64 bits of those")
		}
	}
	return nil
}

func scatter[T any](dst, src []T, valid []byte) {
	next := 0
	for i, present := range valid {
		if present != 0 {
			dst[i] = src[next]
			next++
		}
	}
}

// fromInt96 turns a Julian day and the nanoseconds into it into a count since
// 1970, of nanoseconds or microseconds.
func fromInt96(value []byte, scale int) (count int64, exact bool) {
	const unixEpoch, dayMicros = 2440588, 24 * 60 * 60 * 1_000_000
	days, nanos := int64(int32(binary.LittleEndian.Uint32(value[8:]))), int64(binary.LittleEndian.Uint64(value))
	// Spark lets the microseconds since the Julian epoch wrap, and so they wrap back here.
	julian := days * dayMicros
	micros := julian + nanos/1000 - unixEpoch*dayMicros
	if exact = julian/dayMicros == days; scale == 6 {
		return micros, exact && nanos%1000 == 0
	}
	const most = (1<<63 - 1) / 1000
	return micros*1000 + nanos%1000, exact && -most < micros && micros < most
}

func (t *leafType) fillDecimals(env *work.Env, n *nested.Node, stored *values) error {
	next := 0
	var word [8]byte
	for i := range stored.count {
		if len(stored.at(i)) > maxDecimalBytes {
			return corrupt("a decimal has %d bytes", len(stored.at(i)))
		}
	}
	return n.SetDecimals(env, t.Logical, func(int) []byte {
		value := stored.at(next)
		if next++; t.physical == format.Int32 || t.physical == format.Int64 {
			value = word[:copy(word[:], value)]
			slices.Reverse(value)
		}
		return value
	})
}

func fillStrings(env *work.Env, n *nested.Node, stored *values) (err error) {
	offsets := stored.offsets
	if stored.count != n.Len || stored.width > 0 {
		if offsets, err = work.Make[int64](env, n.Len+1); err != nil {
			return err
		}
		for i, present := 0, 0; i < n.Len; i++ {
			if !n.Null(i) {
				present++
			}
			offsets[i+1] = int64(stored.start(present))
		}
	}
	texts, err := utf8buf.FromOffsets(offsets, stored.data)
	n.Values = dataset.FromStrings(texts)
	return err
}
