package parquet

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/arrowmeta"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

// groupBytes is the size of a row group. Groups are views, and cost no memory.
const groupBytes = 64 << 20

// A writer counts its bytes, and keeps its first error.
type writer struct {
	env    *work.Env
	sink   io.Writer
	offset int64
	err    error
	zstd   *zstd.Encoder
}

func (w *writer) bytes(data []byte) {
	if w.err == nil {
		_, w.err = w.sink.Write(data)
	}
	w.offset += int64(len(data))
}

// thrift writes a struct of the metadata, and returns its length.
func (w *writer) thrift(v any) int {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), v)
	if w.err == nil {
		w.err = err
	}
	w.bytes(data)
	return len(data)
}

// write uses what every reader knows: plain values in pages of version 1.
func write(env *work.Env, sink io.Writer, d *dataset.Dataset, _ dataset.WriteOptions) error {
	meta, err := describe(d)
	if err != nil {
		return err
	}
	w := &writer{env: env, sink: sink}
	if w.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest)); err != nil {
		return err
	}
	w.bytes([]byte(magic))
	for chunk := range d.Chunks(groupBytes) {
		root, _, err := nested.Tree(chunk)
		if err != nil {
			return err
		}
		if root.Len == 0 || w.err != nil {
			break
		}
		group := format.RowGroup{NumRows: int64(root.Len), Ordinal: int16(len(meta.RowGroups))}
		for _, child := range root.Children {
			w.columns(&group, []*nested.Node{child}, []string{child.Name})
		}
		meta.RowGroups = append(meta.RowGroups, group)
	}
	size := w.thrift(meta)
	w.bytes(append(binary.LittleEndian.AppendUint32(nil, uint32(size)), magic...))
	return w.err
}

// columns writes the leaves under the last node of a lineage.
func (w *writer) columns(group *format.RowGroup, lineage []*nested.Node, path []string) {
	n := lineage[len(lineage)-1]
	switch {
	case n.Kind == nested.Leaf:
		meta := w.shred(lineage, path)
		group.Columns, group.TotalByteSize = append(group.Columns, format.ColumnChunk{MetaData: meta}), group.TotalByteSize+meta.TotalUncompressedSize
	case n.Map:
		for i, name := range [...]string{"key", "value"} {
			w.columns(group, slices.Concat(lineage, n.Children, n.Item().Children[i:i+1]), slices.Concat(path, []string{"key_value", name}))
		}
	case n.Kind == nested.List:
		w.columns(group, slices.Concat(lineage, n.Children), slices.Concat(path, []string{"list", "element"}))
	default:
		for i, child := range n.Children {
			w.columns(group, slices.Concat(lineage, n.Children[i:i+1]), slices.Concat(path, []string{child.Name}))
		}
	}
}

// describe returns the footer, but for its row groups.
func describe(d *dataset.Dataset) (*format.FileMetaData, error) {
	schema, err := arrowmeta.Schema(d)
	if err != nil {
		return nil, err
	}
	encoded, err := arrowmeta.Encode(schema)
	meta := &format.FileMetaData{
		Version: 2, NumRows: int64(d.Len()), CreatedBy: "wick", RowGroups: []format.RowGroup{},
		Schema:           []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(schema.NumFields()))}},
		KeyValueMetadata: []format.KeyValue{{Key: arrowSchemaKey, Value: encoded}},
	}
	if aliases, ok := schema.Metadata().GetValue(nested.AliasesKey); ok {
		meta.KeyValueMetadata = append(meta.KeyValueMetadata, format.KeyValue{Key: nested.AliasesKey, Value: aliases})
	}
	for _, field := range schema.Fields() {
		meta.Schema = appendSchema(meta.Schema, field.Name, field)
	}
	return meta, err
}

func appendSchema(schema []format.SchemaElement, name string, field arrow.Field) []format.SchemaElement {
	s := format.SchemaElement{Name: name, RepetitionType: thrift.New(format.Required)}
	if field.Nullable {
		s.RepetitionType.V = format.Optional
	}
	annotate := func(logical format.LogicalTypeValue, older deprecated.ConvertedType) {
		s.LogicalType.Value, s.ConvertedType = logical, thrift.New(older)
	}
	wrap := func(name string, children int32) []format.SchemaElement {
		s.NumChildren = thrift.New[int32](1)
		return append(schema, s, format.SchemaElement{Name: name, RepetitionType: thrift.New(format.Repeated), NumChildren: thrift.New(children)})
	}
	switch typ := field.Type.(type) {
	case *arrow.MapType:
		annotate(new(format.MapType), deprecated.Map)
		return appendSchema(appendSchema(wrap("key_value", 2), "key", typ.KeyField()), "value", typ.ItemField())
	case arrow.ListLikeType:
		annotate(new(format.ListType), deprecated.List)
		return appendSchema(wrap("list", 1), "element", typ.ElemField())
	case *arrow.StructType:
		s.NumChildren = thrift.New(int32(typ.NumFields()))
		schema = append(schema, s)
		for _, member := range typ.Fields() {
			schema = appendSchema(schema, member.Name, member)
		}
		return schema
	case *arrow.Uint8Type:
		annotate(&format.IntType{BitWidth: 8}, deprecated.Uint8)
	case *arrow.Int8Type:
		annotate(&format.IntType{BitWidth: 8, IsSigned: true}, deprecated.Int8)
	case *arrow.Int16Type:
		annotate(&format.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
	case *arrow.Float16Type:
		s.LogicalType.Value, s.TypeLength = new(format.Float16Type), thrift.New[int32](2)
	case *arrow.StringType:
		annotate(new(format.StringType), deprecated.UTF8)
	}
	s.Type = thrift.New(physicalTypes[arrowmeta.TypeOf(field.Type)])
	return append(schema, s)
}

var physicalTypes = [...]format.Type{
	dataset.Byte: format.Int32, dataset.Char: format.Int32, dataset.Short: format.Int32, dataset.Int: format.Int32,
	dataset.Long: format.Int64, dataset.Float: format.Float, dataset.Double: format.Double,
	dataset.Half: format.FixedLenByteArray, dataset.Bool: format.Boolean, dataset.String: format.ByteArray,
}
