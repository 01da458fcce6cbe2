package parquet

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

// A row group waits in memory, compressed, since each of its columns must lie in
// one piece. It ends at whichever of these it reaches first.
const (
	groupHeld, leafHeld = 8 << 20, 16 << 10 // bytes in memory, and more for each leaf
	groupBytes          = 128 << 20         // before compression
)

// A writer counts its bytes, and keeps its first error.
type writer struct {
	env    *work.Env
	sink   io.Writer
	offset int64
	err    error

	meta   format.FileMetaData
	leaves []*shredder
	rows   int // in the group under way

	zstd         *zstd.Encoder
	page, packed []byte
}

func (w *writer) bytes(data []byte) {
	if w.err == nil {
		_, w.err = w.sink.Write(data)
	}
	w.offset += int64(len(data))
}

// thrift encodes a struct of the metadata.
func (w *writer) thrift(v any) []byte {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), v)
	if w.err == nil {
		w.err = err
	}
	return data
}

// write uses what every reader knows: pages of version 1, with plain values
// unless the field had a dictionary.
func write(env *work.Env, sink io.Writer, batches dataset.Batches, options dataset.WriteOptions) (err error) {
	w := &writer{env: env, sink: sink}
	w.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
	if err != nil {
		return err
	}
	w.bytes([]byte(magic))
	err = nested.Sink{
		Typed: true,
		Start: func(tree *form.Node, _ *dataset.Dataset, aliases nested.Aliases) error {
			if err := adjust(tree, options.Notes); err != nil {
				return err
			}
			return w.describe(tree, aliases)
		},
		Write: w.add,
	}.Drain(env, batches, options.Notes)
	if err != nil {
		return err
	}
	w.endGroup()
	footer := w.thrift(&w.meta)
	w.bytes(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	return w.err
}

func (w *writer) add(root *nested.Node) error {
	next, held, plain := 0, 0, 0
	var visit func(lineage []*nested.Node) error
	visit = func(lineage []*nested.Node) error {
		n := lineage[len(lineage)-1]
		for _, child := range n.Children {
			if err := visit(append(lineage, child)); err != nil {
				return err
			}
		}
		if n.Kind != nested.Leaf {
			return nil
		}
		s := w.leaves[next]
		if err := s.add(lineage[1:]); err != nil {
			return fmt.Errorf("field %q: %w", s.name, err)
		}
		next, held, plain = next+1, held+s.held(), plain+int(s.meta.TotalUncompressedSize)
		return nil
	}
	if err := visit([]*nested.Node{root}); err != nil {
		return err
	}
	if w.rows += root.Len; held >= groupHeld+leafHeld*len(w.leaves) || plain >= groupBytes {
		w.endGroup()
	}
	return w.err
}

func (w *writer) endGroup() {
	if w.rows == 0 {
		return
	}
	group := format.RowGroup{NumRows: int64(w.rows), Ordinal: int16(len(w.meta.RowGroups))}
	for _, s := range w.leaves {
		meta := s.end()
		group.Columns, group.TotalByteSize = append(group.Columns, format.ColumnChunk{MetaData: meta}), group.TotalByteSize+meta.TotalUncompressedSize
	}
	w.meta.RowGroups, w.meta.NumRows, w.rows = append(w.meta.RowGroups, group), w.meta.NumRows+group.NumRows, 0
}
