package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/arrowmeta"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

func writeFile(env *work.Env, sink io.Writer, batches dataset.Batches, options dataset.WriteOptions) error {
	return write(env, sink, batches, options.Notes, true)
}

func writeStream(env *work.Env, sink io.Writer, batches dataset.Batches, options dataset.WriteOptions) error {
	return write(env, sink, batches, options.Notes, false)
}

// A writer turns nodes into arrays, which share their numbers and strings.
type writer struct {
	env          *work.Env
	file         bool // or else a stream
	dictionaries map[*arrow.DictionaryType]*nested.Dictionary
}

// write leaves the batches uncompressed, so that others can map the file.
func write(env *work.Env, sink io.Writer, batches dataset.Batches, notes dataset.Notes, file bool) error {
	w := writer{env, file, map[*arrow.DictionaryType]*nested.Dictionary{}}
	var schema *arrow.Schema
	var out *ipc.Writer
	err := nested.Sink{
		Typed: true,
		Start: func(tree *form.Node, _ *dataset.Dataset, aliases nested.Aliases) (err error) {
			tellChanges(tree, notes)
			// A dictionary that grows is sent again in a stream, which more programs read. A file can only add to it.
			if schema, err = arrowmeta.Schema(tree, aliases); err == nil && file {
				out = ipc.NewWriterWithPayloadWriter(&arrowmeta.FileFramer{Sink: sink}, ipc.WithSchema(schema), ipc.WithDictionaryDeltas(true))
			} else if err == nil {
				out = ipc.NewWriter(sink, ipc.WithSchema(schema))
			}
			return err
		},
		Write: func(root *nested.Node) error {
			columns := make([]arrow.Array, len(root.Children))
			for i, child := range root.Children {
				data, err := w.data(child, schema.Field(i).Type)
				if err != nil {
					return fmt.Errorf("field %q: %w", child.Name, err)
				}
				columns[i] = array.MakeFromData(data)
			}
			return out.Write(array.NewRecordBatch(schema, columns, int64(root.Len)))
		},
	}.Drain(env, batches, notes)
	if err != nil {
		return err
	}
	return out.Close()
}

func tellChanges(n *form.Node, notes dataset.Notes) {
	if n.Type == form.NullType || n.Type == dataset.Bool.String() || n.Kind != form.Leaf {
		if n.Index != "" {
			notes.Tell("field %q was written without its dictionary", n.Path)
		}
		n.Index = ""
	}
	if n.Variant == form.RunEnds {
		notes.Tell("field %q was written without its run-end encoding", n.Path)
	}
	if n.Annotation != "" && n.Metadata.Get(form.ExtensionName) == "" {
		notes.Tell("field %q has an annotation that only Parquet keeps", n.Path)
	}
	for _, child := range n.Children {
		tellChanges(child, notes)
	}
}

func (w *writer) data(n *nested.Node, typ arrow.DataType) (_ arrow.ArrayData, err error) {
	if typ.ID() == arrow.NULL {
		return array.NewData(typ, n.Len, []*memory.Buffer{nil}, nil, n.Len, 0), nil
	}
	buffers, nulls := []*memory.Buffer{nil}, 0
	if n.Valid != nil {
		buffers[0], nulls = memory.NewBufferBytes(nested.Bits(n.Valid)), bytes.Count(n.Valid, []byte{0})
	}
	if dictionary, ok := typ.(*arrow.DictionaryType); ok {
		indices, entries, err := w.encode(n, dictionary)
		if err != nil {
			return nil, err
		}
		return array.NewDataWithDictionary(typ, n.Len, append(buffers, memory.NewBufferBytes(indices)), nulls, 0, entries.(*array.Data)), nil
	}
	contents, err := w.contents(n, typ)
	for _, data := range contents {
		buffers = append(buffers, memory.NewBufferBytes(data))
	}
	var children []arrow.ArrayData
	if parent, ok := typ.(arrow.NestedType); ok {
		children = make([]arrow.ArrayData, len(n.Children))
		for i, field := range parent.Fields() {
			if err == nil {
				children[i], err = w.data(n.Children[i], field.Type)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return array.NewData(typ, n.Len, buffers, children, nulls, 0), nil
}

// contents returns the buffers of a node that follow its validity.
func (w *writer) contents(n *nested.Node, typ arrow.DataType) (_ [][]byte, err error) {
	texts, l := n.Values.Strings(), n.Values.Logical()
	listLength := func(i int) int { return n.Start(i+1) - n.Start(i) }
	var data []byte
	switch typ.ID() {
	case arrow.STRUCT:
		return nil, nil
	case arrow.FIXED_SIZE_LIST:
		return nil, n.Pad(w.env)
	case arrow.LIST, arrow.MAP, arrow.LARGE_LIST:
		data, err = runningSum(n.Len, typ.ID() == arrow.LARGE_LIST, listLength)
	case arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW:
		data, err = runningSum(n.Len, typ.ID() == arrow.LARGE_LIST_VIEW, listLength)
		size := len(data) / (n.Len + 1)
		return [][]byte{data[:n.Len*size], integers(n.Len, size, listLength)}, err
	case arrow.STRING, arrow.BINARY, arrow.LARGE_STRING, arrow.LARGE_BINARY:
		data, err = runningSum(n.Len, n.Variant == form.Large, func(i int) int { return len(texts.At(i)) })
		return [][]byte{data, texts.Data()}, err
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		data, err = views(n)
		return [][]byte{data, texts.Data()}, err
	case arrow.FIXED_SIZE_BINARY:
		data, err = n.Packed(w.env)
	case arrow.BOOL:
		data = nested.Bits(n.Values.Bytes())
	case arrow.UINT16, arrow.UINT32:
		data, err = n.Narrowed(l.Bits / 8)
	case arrow.DECIMAL32, arrow.DECIMAL64, arrow.DECIMAL128, arrow.DECIMAL256:
		data, err = n.Decimals(w.env, l.Bits/8, false)
	case arrow.INTERVAL_MONTHS, arrow.INTERVAL_DAY_TIME, arrow.INTERVAL_MONTH_DAY_NANO:
		for i := range n.Len {
			for _, part := range n.Children {
				data = append(data, nested.Element(&part.Values, i)...)
			}
		}
	default:
		data = n.Values.Bytes()
	}
	return [][]byte{data}, err
}

// encode returns the indices of a leaf, and all the entries of its dictionary so far.
func (w *writer) encode(n *nested.Node, typ *arrow.DictionaryType) (_ []byte, _ arrow.ArrayData, err error) {
	if w.dictionaries[typ] == nil {
		w.dictionaries[typ] = new(nested.Dictionary)
	}
	dictionary := w.dictionaries[typ]
	indices, err := dictionary.Encode(w.env, n)
	if err != nil {
		return nil, nil, err
	}
	if w.file && n.Len > 0 && dictionary.Entries.Len() == 0 { // the library cannot add to an empty one
		if err := dictionary.Prime(w.env, n); err != nil {
			return nil, nil, err
		}
	}
	size, entries := typ.IndexType.(arrow.FixedWidthDataType).Bytes(), dictionary.Entries.Strings()
	bits := 8*min(size, 4) - 1
	if arrow.IsUnsignedInteger(typ.IndexType.ID()) {
		bits++
	}
	if entries.Len() > 1<<bits {
		return nil, nil, fmt.Errorf("it has more values than a dictionary of %v can number: the option types can make it plain", typ.IndexType)
	}
	values := &nested.Node{Len: entries.Len(), Traits: n.Traits, Values: dataset.FromStrings(entries)}
	if n.Values.Type() != dataset.String {
		values.Values, err = dataset.FromBytes(n.Values.Type(), entries.Data(), entries.Len())
	}
	if err == nil {
		values.Values, err = values.Values.WithLogical(n.Values.Logical())
	}
	if err != nil {
		return nil, nil, err
	}
	data, err := w.data(values, typ.ValueType)
	return integers(n.Len, size, func(i int) int { return int(indices[i]) }), data, err
}

// integers returns n little-endian integers of the given size.
func integers(n, size int, value func(int) int) []byte {
	data := make([]byte, n*size+8)
	for i := range n {
		binary.LittleEndian.PutUint64(data[i*size:], uint64(value(i)))
	}
	return data[:n*size]
}

var errLarge = errors.New("one record has over 2 GiB in it, which is too much for an Arrow batch")

func runningSum(n int, large bool, length func(int) int) ([]byte, error) {
	size, sum := 4, 0
	if large {
		size = 8
	}
	offsets := integers(n+1, size, func(i int) int {
		if i > 0 {
			sum += length(i - 1)
		}
		return sum
	})
	if sum > math.MaxInt32 && !large {
		return offsets, errLarge
	}
	return offsets, nil
}

// views returns a header for each string, with all of a short one, or else its start and its place.
func views(n *nested.Node) ([]byte, error) {
	const headerBytes, inline = 16, 12
	texts, headers, at := n.Values.Strings(), make([]byte, headerBytes*n.Len), 0
	if len(texts.Data()) > math.MaxInt32 {
		return nil, errLarge
	}
	for i := range n.Len {
		header, text := headers[headerBytes*i:][:headerBytes], texts.At(i)
		binary.LittleEndian.PutUint32(header, uint32(len(text)))
		if copy(header[4:], text); len(text) > inline {
			binary.LittleEndian.PutUint64(header[8:], uint64(at)<<32)
		}
		at += len(text)
	}
	return headers, nil
}
