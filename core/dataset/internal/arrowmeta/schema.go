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
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/dataset/internal/nested"
)

// Schema returns the schema of a tree.
func Schema(tree *form.Node, aliases nested.Aliases) (*arrow.Schema, error) {
	if err := checkNames(tree); err != nil {
		return nil, err
	}
	metadata := tree.Metadata
	if aliases != nil {
		metadata = append(metadata.Without(), [2]string{nested.AliasesKey, aliases.Encode()})
	}
	return arrow.NewSchema(members(tree), new(arrowMetadata(metadata))), nil
}

func checkNames(n *form.Node) error {
	if !utf8.ValidString(n.Name) {
		return fmt.Errorf("the name %q is not UTF-8", n.Path)
	}
	for _, child := range n.Children {
		if err := checkNames(child); err != nil {
			return err
		}
	}
	return nil
}

func arrowMetadata(pairs form.Metadata) arrow.Metadata {
	keys, values := make([]string, len(pairs)), make([]string, len(pairs))
	for i, pair := range pairs {
		keys[i], values[i] = pair[0], pair[1]
	}
	return arrow.NewMetadata(keys, values)
}

// Pairs returns Arrow's metadata as a form keeps it.
func Pairs(m arrow.Metadata) (pairs form.Metadata) {
	for i, key := range m.Keys() {
		pairs = append(pairs, [2]string{key, m.Values()[i]})
	}
	return pairs
}

func members(n *form.Node) []arrow.Field {
	fields := make([]arrow.Field, len(n.Children))
	for i, child := range n.Children {
		if fields[i] = field(child.Name, child); child.Unnamed {
			fields[i].Name = ""
		}
	}
	return fields
}

func field(name string, n *form.Node) arrow.Field {
	f, metadata := arrow.Field{Name: name, Nullable: n.Nullable}, n.Metadata
	switch {
	case n.Kind == form.Struct:
		if f.Type = IntervalOf(n); f.Type == nil {
			f.Type = arrow.StructOf(members(n)...)
		}
	case n.Map:
		pair := n.Children[0].Children
		key := field("key", pair[0])
		key.Nullable = false
		typ := arrow.MapOfFields(key, field("value", pair[1]))
		f.Type, typ.KeysSorted = typ, n.Ordered
	case n.Kind == form.List:
		f.Type = listType(n, field("item", n.Children[0]))
	default:
		sort, _ := dataset.ParseSort(n.Type) // it was spelt by Sort.String
		if f.Type = typeOf(sort, n.Variant); indexTypes[n.Index] != nil {
			f.Type = &arrow.DictionaryType{IndexType: indexTypes[n.Index], ValueType: f.Type, Ordered: n.Ordered}
		}
		if sort.Logical.Meaning == dataset.UUID {
			metadata = Extend(metadata, UUIDName, "")
		}
	}
	f.Metadata = arrowMetadata(metadata)
	return f
}

// Extend returns metadata that names an extension type.
func Extend(m form.Metadata, name, data string) form.Metadata {
	return append(m.Without(form.ExtensionName, form.ExtensionData), [2]string{form.ExtensionName, name}, [2]string{form.ExtensionData, data})
}

func listType(n *form.Node, item arrow.Field) arrow.DataType {
	switch {
	case n.Size > 0:
		return arrow.FixedSizeListOfField(int32(n.Size), item)
	case n.Variant == form.Large:
		return arrow.LargeListOfField(item)
	case n.Variant == form.View:
		return arrow.ListViewOfField(item)
	case n.Variant == form.LargeView:
		return arrow.LargeListViewOfField(item)
	}
	return arrow.ListOfField(item)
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
		_, _, faulty := new(layout).verifyMessage(stream, 0)
		if faulty != nil {
			return faulty
		}
		reader, err := ipc.NewReader(stream)
		if err == nil {
			schema = reader.Schema()
		}
		return err
	})
	return schema, err
}
