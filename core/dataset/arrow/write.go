package arrow

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/arrowmeta"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

// sink is what the library's two writers have in common.
type sink interface {
	Write(arrow.RecordBatch) error
	Close() error
}

func writeFile(env *work.Env, w io.Writer, d *dataset.Dataset, _ dataset.WriteOptions) error {
	return write(env, d, func(schema ipc.Option) (sink, error) { return ipc.NewFileWriter(w, schema) })
}

func writeStream(env *work.Env, w io.Writer, d *dataset.Dataset, _ dataset.WriteOptions) error {
	return write(env, d, func(schema ipc.Option) (sink, error) { return ipc.NewWriter(w, schema), nil })
}

// write leaves the batches uncompressed, so that others can map the file.
func write(env *work.Env, d *dataset.Dataset, open func(schema ipc.Option) (sink, error)) error {
	schema, err := arrowmeta.Schema(d)
	if err != nil {
		return err
	}
	out, err := open(ipc.WithSchema(schema))
	if err != nil {
		return err
	}
	for chunk := range d.Chunks(nested.ChunkBytes) {
		root, _, err := nested.Tree(chunk)
		if err != nil {
			return err
		}
		columns := make([]arrow.Array, len(root.Children))
		for i, child := range root.Children {
			data, err := dataOf(child, schema.Field(i).Type)
			if err != nil {
				return err
			}
			columns[i] = array.MakeFromData(data)
		}
		if err := errors.Join(out.Write(array.NewRecordBatch(schema, columns, int64(root.Len))), env.Err()); err != nil {
			return err
		}
	}
	return out.Close()
}

// dataOf returns a node as an array, which shares its numbers and strings.
func dataOf(n *nested.Node, typ arrow.DataType) (_ arrow.ArrayData, err error) {
	buffers, nulls := []*memory.Buffer{nil}, 0
	if n.Valid != nil {
		buffers[0], nulls = memory.NewBufferBytes(nested.Bits(n.Valid)), bytes.Count(n.Valid, []byte{0})
	}
	add := func(data []byte) { buffers = append(buffers, memory.NewBufferBytes(data)) }
	var offsets []byte
	switch texts := n.Values.Strings(); {
	case n.Kind == nested.Struct || n.Size > 0:
	case n.Kind == nested.List:
		offsets, err = runningSum(n.Len, func(i int) int { return n.Start(i+1) - n.Start(i) })
		add(offsets)
	case n.Values.Type() == dataset.String:
		offsets, err = runningSum(n.Len, func(i int) int { return len(texts.At(i)) })
		add(offsets)
		add(texts.Data())
	case n.Values.Type() == dataset.Bool:
		add(nested.Bits(n.Values.Bytes()))
	default:
		add(n.Values.Bytes())
	}
	children := make([]arrow.ArrayData, len(n.Children))
	for i := 0; i < len(children) && err == nil; i++ {
		children[i], err = dataOf(n.Children[i], typ.(arrow.NestedType).Fields()[i].Type)
	}
	if err != nil {
		return nil, err
	}
	return array.NewData(typ, n.Len, buffers, children, nulls, 0), nil
}

func runningSum(n int, length func(int) int) ([]byte, error) {
	offsets := make([]int32, n+1)
	for i := range n {
		end := int(offsets[i]) + length(i)
		if end > math.MaxInt32 {
			return nil, errors.New("one record has over 2 GiB in a field, which is too much for an Arrow batch")
		}
		offsets[i+1] = int32(end)
	}
	return dataset.FromSlice(offsets).Bytes(), nil
}
