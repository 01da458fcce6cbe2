package arrowmeta

import (
	"encoding/json"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/tensor"
)

// The extension types that mean something here. Any other is kept as metadata.
const (
	UUIDName   = "arrow.uuid"
	JSONName   = "arrow.json"
	tensorName = "arrow.fixed_shape_tensor"
)

// A simple type is one with no parameters.
type simple struct {
	arrow   arrow.DataType
	sort    dataset.Sort
	variant string
}

func plain(typ dataset.Type) dataset.Sort { return dataset.Sort{Type: typ} }

func logical(meaning dataset.Meaning, bits int) dataset.Sort {
	return dataset.Logical{Meaning: meaning, Bits: bits}.Sort()
}

var simples = []simple{
	{arrow.PrimitiveTypes.Uint8, plain(dataset.Byte), ""},
	{arrow.PrimitiveTypes.Int8, plain(dataset.Char), ""},
	{arrow.PrimitiveTypes.Int16, plain(dataset.Short), ""},
	{arrow.PrimitiveTypes.Int32, plain(dataset.Int), ""},
	{arrow.PrimitiveTypes.Int64, plain(dataset.Long), ""},
	{arrow.FixedWidthTypes.Float16, plain(dataset.Half), ""},
	{arrow.PrimitiveTypes.Float32, plain(dataset.Float), ""},
	{arrow.PrimitiveTypes.Float64, plain(dataset.Double), ""},
	{arrow.FixedWidthTypes.Boolean, plain(dataset.Bool), ""},
	{arrow.BinaryTypes.String, plain(dataset.String), ""},
	{arrow.BinaryTypes.LargeString, plain(dataset.String), form.Large},
	{arrow.BinaryTypes.StringView, plain(dataset.String), form.View},
	{arrow.BinaryTypes.Binary, logical(dataset.Binary, 0), ""},
	{arrow.BinaryTypes.LargeBinary, logical(dataset.Binary, 0), form.Large},
	{arrow.BinaryTypes.BinaryView, logical(dataset.Binary, 0), form.View},
	{arrow.PrimitiveTypes.Uint16, logical(dataset.Unsigned, 16), ""},
	{arrow.PrimitiveTypes.Uint32, logical(dataset.Unsigned, 32), ""},
	{arrow.PrimitiveTypes.Uint64, logical(dataset.Unsigned, 64), ""},
	{arrow.PrimitiveTypes.Date32, logical(dataset.Date, 32), ""},
	{arrow.PrimitiveTypes.Date64, logical(dataset.Date, 64), ""},
	{arrow.Null, logical(dataset.Null, 0), ""},
}

var indexTypes = map[string]arrow.DataType{
	"int8": arrow.PrimitiveTypes.Int8, "int16": arrow.PrimitiveTypes.Int16,
	"int32": arrow.PrimitiveTypes.Int32, "int64": arrow.PrimitiveTypes.Int64,
	"uint8": arrow.PrimitiveTypes.Uint8, "uint16": arrow.PrimitiveTypes.Uint16,
	"uint32": arrow.PrimitiveTypes.Uint32, "uint64": arrow.PrimitiveTypes.Uint64,
}

func typeOf(sort dataset.Sort, variant string) arrow.DataType {
	for _, variant := range [...]string{variant, ""} {
		if i := slices.IndexFunc(simples, func(s simple) bool { return s.sort == sort && s.variant == variant }); i >= 0 {
			return simples[i].arrow
		}
	}
	l := sort.Logical
	unit, precision, scale := arrow.TimeUnit(l.Scale/3), int32(l.Precision), int32(l.Scale)
	switch {
	case l.Meaning == dataset.Timestamp:
		return &arrow.TimestampType{Unit: unit, TimeZone: l.Zone}
	case l.Meaning == dataset.Duration:
		return &arrow.DurationType{Unit: unit}
	case l.Meaning == dataset.Time && sort.Type == dataset.Int:
		return &arrow.Time32Type{Unit: unit}
	case l.Meaning == dataset.Time:
		return &arrow.Time64Type{Unit: unit}
	case l.Meaning != dataset.Decimal:
		return &arrow.FixedSizeBinaryType{ByteWidth: nested.FixedSize(l)}
	case l.Bits == 32:
		return &arrow.Decimal32Type{Precision: precision, Scale: scale}
	case l.Bits == 64:
		return &arrow.Decimal64Type{Precision: precision, Scale: scale}
	case l.Bits == 128:
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	}
	return &arrow.Decimal256Type{Precision: precision, Scale: scale}
}

// SortOf returns the type of the leaf that holds an Arrow type, if one can.
func SortOf(typ arrow.DataType, traits *form.Traits) (_ dataset.Sort, ok bool) {
	if i := slices.IndexFunc(simples, func(s simple) bool { return s.arrow.ID() == typ.ID() }); i >= 0 {
		return simples[i].sort, true
	}
	var l dataset.Logical
	switch typ := typ.(type) {
	case *arrow.TimestampType:
		l = dataset.Logical{Meaning: dataset.Timestamp, Scale: 3 * int(typ.Unit), Zone: typ.TimeZone}
	case *arrow.DurationType:
		l = dataset.Logical{Meaning: dataset.Duration, Scale: 3 * int(typ.Unit)}
	case *arrow.Time32Type:
		l = dataset.Logical{Meaning: dataset.Time, Scale: 3 * int(typ.Unit)}
	case *arrow.Time64Type:
		l = dataset.Logical{Meaning: dataset.Time, Scale: 3 * int(typ.Unit)}
	case arrow.DecimalType:
		l = dataset.Logical{Meaning: dataset.Decimal, Bits: typ.BitWidth(), Precision: int(typ.GetPrecision()), Scale: int(typ.GetScale())}
	case *arrow.FixedSizeBinaryType:
		if l = (dataset.Logical{Meaning: dataset.Binary, Bits: 8 * typ.ByteWidth}); l.Bits == 128 && traits.Metadata.Get(form.ExtensionName) == UUIDName {
			l = dataset.Logical{Meaning: dataset.UUID}
		}
	default:
		return dataset.Sort{}, false
	}
	return l.Sort(), l.Check() == nil
}

// Unwrap returns the traits of a field, and the type of its values without any
// extension, dictionary or run ends around it.
func Unwrap(field arrow.Field) (traits form.Traits, typ arrow.DataType) {
	traits = form.Traits{Nullable: field.Nullable, Metadata: Pairs(field.Metadata)}
	for typ = field.Type; ; {
		switch outer := typ.(type) {
		case arrow.ExtensionType:
			typ, traits.Metadata = outer.StorageType(), Extend(traits.Metadata, outer.ExtensionName(), outer.Serialize())
			continue
		case *arrow.DictionaryType:
			typ, traits.Index, traits.Ordered = outer.ValueType, outer.IndexType.Name(), outer.Ordered
			continue
		case *arrow.RunEndEncodedType:
			typ, traits.Variant = outer.Encoded(), form.RunEnds
			continue
		case *arrow.MapType:
			traits.Ordered = outer.KeysSorted
		case *arrow.FixedSizeListType:
			traits.Shape = tensorShape(traits.Metadata, int(outer.Len()))
		}
		break
	}
	if traits.Variant == "" {
		traits.Variant = variants[typ.ID()]
	}
	return traits, typ
}

var variants = map[arrow.Type]string{
	arrow.LARGE_STRING: form.Large, arrow.LARGE_BINARY: form.Large, arrow.LARGE_LIST: form.Large,
	arrow.STRING_VIEW: form.View, arrow.BINARY_VIEW: form.View, arrow.LIST_VIEW: form.View, arrow.LARGE_LIST_VIEW: form.LargeView,
	arrow.INTERVAL_MONTHS: form.Months, arrow.INTERVAL_DAY_TIME: form.DayTime, arrow.INTERVAL_MONTH_DAY_NANO: form.MonthDayNano,
}

// tensorShape returns the shape that a fixed-shape tensor of the given size has in memory.
func tensorShape(m form.Metadata, size int) []int {
	var about struct{ Shape []int }
	if m.Get(form.ExtensionName) != tensorName || json.Unmarshal([]byte(m.Get(form.ExtensionData)), &about) != nil {
		return nil
	}
	for _, axis := range about.Shape {
		if axis < 1 || size%axis != 0 {
			return nil
		}
		size /= axis
	}
	if size != 1 || len(about.Shape) == 0 || len(about.Shape) >= tensor.MaxDim {
		return nil
	}
	return about.Shape
}

// An IntervalPart is one of the integers that make up an interval.
type IntervalPart struct {
	Name string
	Type dataset.Type
}

// IntervalParts are those of each kind of interval, as they lie in memory. A
// dataset has them as the members of a struct.
var IntervalParts = map[arrow.Type][]IntervalPart{
	arrow.INTERVAL_MONTHS:         {{"months", dataset.Int}},
	arrow.INTERVAL_DAY_TIME:       {{"days", dataset.Int}, {"milliseconds", dataset.Int}},
	arrow.INTERVAL_MONTH_DAY_NANO: {{"months", dataset.Int}, {"days", dataset.Int}, {"nanoseconds", dataset.Long}},
}

// IntervalOf returns the interval that a struct was, if it still has all the parts of that.
func IntervalOf(n *form.Node) arrow.DataType {
	types := arrow.FixedWidthTypes
	for _, typ := range [...]arrow.DataType{types.MonthInterval, types.DayTimeInterval, types.MonthDayNanoInterval} {
		if n.Variant == variants[typ.ID()] && slices.EqualFunc(n.Children, IntervalParts[typ.ID()], func(child *form.Node, part IntervalPart) bool {
			return child.Name == part.Name && child.Type == part.Type.String() && !child.Nullable
		}) {
			return typ
		}
	}
	return nil
}
