package parquet

import (
	"fmt"
	"strconv"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/arrowmeta"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/dataset/internal/nested"
)

// adjust changes the types under n that Parquet lacks to the nearest that it has.
func adjust(n *form.Node, notes dataset.Notes) error {
	if n.Kind == form.Leaf {
		sort, _ := dataset.ParseSort(n.Type) // it was spelt by Sort.String
		l := sort.Logical
		switch {
		case (l.Meaning == dataset.Timestamp || l.Meaning == dataset.Time) && l.Scale == 0:
			l.Scale = 3
		case l.Meaning == dataset.Date:
			l.Bits = 32
		case l.Meaning == dataset.Decimal && (l.Scale < 0 || l.Scale > l.Precision):
			l = dataset.DecimalOf(max(l.Precision-l.Scale, l.Scale), max(l.Scale, 0))
		}
		if err := l.Check(); err != nil {
			return fmt.Errorf("field %q: %w", n.Path, err)
		}
		if l != sort.Logical {
			notes.Tell("field %q was written as %v, since Parquet has no %s", n.Path, l, n.Type)
			n.Type = l.String()
		}
	}
	if n.Index != "" && (n.Kind != form.Leaf || !isBytes(n)) {
		notes.Tell("field %q was written without its dictionary", n.Path)
		n.Index = ""
	}
	if n.Variant == form.RunEnds {
		notes.Tell("field %q was written without its run-end encoding", n.Path)
	} else if arrowmeta.IntervalOf(n) != nil {
		notes.Tell("field %q was written as a struct, since Parquet has no %s", n.Path, n.Variant)
		n.Variant = ""
	}
	for _, child := range n.Children {
		if err := adjust(child, notes); err != nil {
			return err
		}
	}
	return nil
}

// isBytes reports whether a leaf holds strings or binary values of any length.
func isBytes(n *form.Node) bool {
	return n.Type == dataset.String.String() || n.Type == dataset.Logical{Meaning: dataset.Binary}.String()
}

// describe returns the footer but for its row groups, and adds a shredder for each leaf.
func (w *writer) describe(tree *form.Node, aliases nested.Aliases) error {
	schema, err := arrowmeta.Schema(tree, aliases)
	if err != nil {
		return err
	}
	encoded, err := arrowmeta.Encode(schema)
	w.meta = format.FileMetaData{
		Version: 2, CreatedBy: "wick", RowGroups: []format.RowGroup{},
		Schema:           []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(tree.Children)))}},
		KeyValueMetadata: []format.KeyValue{{Key: arrowSchemaKey, Value: encoded}},
	}
	for _, pair := range arrowmeta.Pairs(schema.Metadata()) {
		w.meta.KeyValueMetadata = append(w.meta.KeyValueMetadata, format.KeyValue{Key: pair[0], Value: pair[1]})
	}
	w.describeMembers(tree, nil, levels{})
	return err
}

func (w *writer) describeMembers(n *form.Node, path []string, l levels) {
	for _, member := range n.Children {
		if member.Unnamed {
			w.describeNode(member, "", path, l)
		} else {
			w.describeNode(member, member.Name, path, l)
		}
	}
}

func (w *writer) describeNode(n *form.Node, name string, path []string, l levels) {
	s := format.SchemaElement{Name: name, RepetitionType: thrift.New(format.Required)}
	if path = append(path[:len(path):len(path)], name); n.Nullable {
		s.RepetitionType.V, l.present = format.Optional, l.present+1
	}
	if id, err := strconv.ParseInt(n.Metadata.Get(fieldIDKey), 10, 32); err == nil {
		s.FieldID = int32(id)
	}
	wrap := func(name string, children int32) {
		s.NumChildren, path = thrift.New[int32](1), append(path, name)
		w.meta.Schema = append(w.meta.Schema, s,
			format.SchemaElement{Name: name, RepetitionType: thrift.New(format.Repeated), NumChildren: thrift.New(children)})
	}
	switch {
	case n.Map:
		annotate(&s, new(format.MapType), deprecated.Map)
		wrap("key_value", 2)
		w.describeNode(n.Children[0].Children[0], "key", path, l.inList())
		w.describeNode(n.Children[0].Children[1], "value", path, l.inList())
	case n.Kind == form.List:
		annotate(&s, new(format.ListType), deprecated.List)
		wrap("list", 1)
		w.describeNode(n.Children[0], "element", path, l.inList())
	case n.Kind == form.Struct:
		restoreAnnotation(&s, n)
		s.NumChildren = thrift.New(int32(len(n.Children)))
		w.meta.Schema = append(w.meta.Schema, s)
		w.describeMembers(n, path, l)
	default:
		describeLeaf(&s, n)
		w.meta.Schema = append(w.meta.Schema, s)
		w.leaves = append(w.leaves, newShredder(w, n, &s, path, l))
	}
}

func annotate(s *format.SchemaElement, logical format.LogicalTypeValue, older deprecated.ConvertedType) {
	s.LogicalType.Value, s.ConvertedType = logical, thrift.New(older)
}

func restoreAnnotation(s *format.SchemaElement, n *form.Node) {
	var saved format.LogicalType
	if _, err := decodeThrift(nil, []byte(n.Annotation), &saved); err != nil {
		return
	}
	switch saved.Value.(type) {
	case *format.EnumType, *format.BsonType, *format.GeometryType, *format.GeographyType:
		if n.Kind == form.Leaf {
			s.LogicalType, s.ConvertedType = saved, thrift.Null[deprecated.ConvertedType]{}
		}
	case *format.VariantType:
		if n.Kind == form.Struct && len(n.Children) > 1 {
			s.LogicalType = saved
		}
	}
}

var physicalTypes = [...]format.Type{
	dataset.Byte: format.Int32, dataset.Char: format.Int32, dataset.Short: format.Int32, dataset.Int: format.Int32,
	dataset.Long: format.Int64, dataset.Float: format.Float, dataset.Double: format.Double,
	dataset.Half: format.FixedLenByteArray, dataset.Bool: format.Boolean, dataset.String: format.ByteArray,
}

func describeLeaf(s *format.SchemaElement, n *form.Node) {
	sort, _ := dataset.ParseSort(n.Type) // it was spelt by Sort.String
	s.Type = thrift.New(physicalTypes[sort.Type])
	fixed := func(size int) { s.Type.V, s.TypeLength = format.FixedLenByteArray, thrift.New(int32(size)) }
	integer := func(bits int, signed bool) {
		older := map[int]deprecated.ConvertedType{8: deprecated.Uint8, 16: deprecated.Uint16, 32: deprecated.Uint32, 64: deprecated.Uint64}[bits]
		if signed {
			older += deprecated.Int8 - deprecated.Uint8
		}
		annotate(s, &format.IntType{BitWidth: int8(bits), IsSigned: signed}, older)
	}
	l := sort.Logical
	unit := format.TimeUnit{Value: map[int]format.TimeUnitValue{3: new(format.MilliSeconds), 6: new(format.MicroSeconds), 9: new(format.NanoSeconds)}[l.Scale]}
	switch l.Meaning {
	case dataset.Null:
		s.Type.V, s.LogicalType.Value = format.Int32, new(format.NullType)
	case dataset.Unsigned:
		if integer(l.Bits, false); l.Bits < 64 {
			s.Type.V = format.Int32
		}
	case dataset.Date:
		annotate(s, new(format.DateType), deprecated.Date)
	case dataset.Time:
		s.LogicalType.Value = &format.TimeType{Unit: unit}
	case dataset.Timestamp:
		s.LogicalType.Value = &format.TimestampType{Unit: unit, IsAdjustedToUTC: l.Zone != ""}
		if older, ok := map[int]deprecated.ConvertedType{3: deprecated.TimestampMillis, 6: deprecated.TimestampMicros}[l.Scale]; ok {
			s.ConvertedType = thrift.New(older)
		}
	case dataset.Decimal:
		annotate(s, &format.DecimalType{Precision: int32(l.Precision), Scale: int32(l.Scale)}, deprecated.Decimal)
		s.Precision, s.Scale = thrift.New(int32(l.Precision)), thrift.New(int32(l.Scale))
		if s.Type.V = format.Int64; l.Precision > 18 {
			fixed(dataset.DecimalOf(l.Precision, 0).Bits / 8)
		} else if l.Precision <= 9 {
			s.Type.V = format.Int32
		}
	case dataset.UUID:
		s.LogicalType.Value = new(format.UUIDType)
	case dataset.Plain:
		switch sort.Type {
		case dataset.Byte, dataset.Char, dataset.Short:
			integer(8*sort.Type.Size(), sort.Type != dataset.Byte)
		case dataset.Half:
			fixed(2)
			s.LogicalType.Value = new(format.Float16Type)
		case dataset.String:
			if annotate(s, new(format.StringType), deprecated.UTF8); n.Metadata.Get(form.ExtensionName) == arrowmeta.JSONName {
				annotate(s, new(format.JsonType), deprecated.Json)
			}
		}
	}
	if size := nested.FixedSize(l); size > 0 {
		fixed(size)
	} else if isBytes(n) {
		restoreAnnotation(s, n)
	}
}
