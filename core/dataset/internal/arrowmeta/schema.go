// Package arrowmeta is Arrow's metadata, which Parquet files carry too: the
// schema of a tree, and the checks that make a stranger's safe to decode.
package arrowmeta

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/nested"
)

var leafTypes = [...]arrow.DataType{
	dataset.Byte: arrow.PrimitiveTypes.Uint8, dataset.Char: arrow.PrimitiveTypes.Int8,
	dataset.Short: arrow.PrimitiveTypes.Int16, dataset.Int: arrow.PrimitiveTypes.Int32,
	dataset.Long: arrow.PrimitiveTypes.Int64, dataset.Float: arrow.PrimitiveTypes.Float32,
	dataset.Double: arrow.PrimitiveTypes.Float64, dataset.Half: arrow.FixedWidthTypes.Float16,
	dataset.Bool: arrow.FixedWidthTypes.Boolean, dataset.String: arrow.BinaryTypes.String,
}

// Schema returns the schema of a dataset. Only what has a mask is nullable, and
// strings that are not all UTF-8 are binary.
func Schema(d *dataset.Dataset) (*arrow.Schema, error) {
	for _, name := range d.Schema().Names() {
		if !utf8.ValidString(name) {
			return nil, fmt.Errorf("the name %q is not UTF-8", name)
		}
	}
	root, aliases, err := nested.Tree(d)
	if err != nil {
		return nil, err
	}
	var metadata arrow.Metadata
	if aliases != nil {
		metadata = arrow.NewMetadata([]string{nested.AliasesKey}, []string{aliases.Encode()})
	}
	return arrow.NewSchema(members(root), &metadata), nil
}

func members(n *nested.Node) []arrow.Field {
	fields := make([]arrow.Field, len(n.Children))
	for i, child := range n.Children {
		fields[i] = field(child.Name, child)
	}
	return fields
}

func field(name string, n *nested.Node) arrow.Field {
	f := arrow.Field{Name: name, Nullable: n.Valid != nil}
	switch {
	case n.Kind == nested.Struct:
		f.Type = arrow.StructOf(members(n)...)
	case n.Map:
		f.Type = arrow.MapOfFields(field("key", n.Item().Children[0]), field("value", n.Item().Children[1]))
	case n.Size > 0:
		f.Type = arrow.FixedSizeListOfField(int32(n.Size), field("item", n.Item()))
	case n.Kind == nested.List:
		f.Type = arrow.ListOfField(field("item", n.Item()))
	default:
		f.Type = leafTypes[n.Values.Type()]
		for i, texts := 0, n.Values.Strings(); i < texts.Len(); i++ {
			if !utf8.Valid(texts.At(i)) {
				f.Type = arrow.BinaryTypes.Binary
				break
			}
		}
	}
	return f
}

// Encode returns a schema as a Parquet file keeps it.
func Encode(schema *arrow.Schema) (string, error) {
	var stream bytes.Buffer
	err := ipc.NewWriter(&stream, ipc.WithSchema(schema)).Close()
	return base64.StdEncoding.EncodeToString(stream.Bytes()), err
}

// Decode reads what Encode returned.
func Decode(text string) (schema *arrow.Schema, _ error) {
	message, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, err
	}
	err = Guard(func() error {
		stream := io.NewSectionReader(bytes.NewReader(message), 0, int64(len(message)))
		if _, err := verifyMessage(stream, 0); err != nil {
			return err
		}
		reader, err := ipc.NewReader(stream)
		if err == nil {
			schema = reader.Schema()
		}
		return err
	})
	return schema, err
}

// TypeOf returns the type of the column that gave a leaf of [Schema] its own.
func TypeOf(leaf arrow.DataType) dataset.Type {
	for typ, candidate := range leafTypes {
		if candidate.ID() == leaf.ID() {
			return dataset.Type(typ)
		}
	}
	return dataset.String
}
