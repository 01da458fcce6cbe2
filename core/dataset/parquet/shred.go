package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/nested"
)

// pageBytes is about how large a page is before it is compressed.
const pageBytes = 512 << 10

// A shredder turns one leaf and the nodes above it into pages.
type shredder struct {
	*writer
	lineage []*nested.Node // from a top-level column down to the leaf
	deepest levels
	meta    format.ColumnMetaData
	plain   []byte // the leaf's elements, if they are stored as they are
	width   int

	repetitions, definitions []uint8
	values                   []byte
	page, packed             []byte
}

func (w *writer) shred(lineage []*nested.Node, path []string) format.ColumnMetaData {
	column := lineage[len(lineage)-1].Values
	s := shredder{writer: w, lineage: lineage, meta: format.ColumnMetaData{
		Type: physicalTypes[column.Type()], PathInSchema: path, DataPageOffset: w.offset,
		Encoding: []format.Encoding{format.Plain, format.RLE}, Codec: format.Zstd,
	}}
	if s.meta.Type != format.Int32 || column.Type() == dataset.Int {
		s.plain, s.width = column.Bytes(), column.Type().Size()
	}
	for _, n := range lineage {
		if n.Valid != nil {
			s.deepest.present++
		}
		if n.Kind == nested.List {
			s.deepest = s.deepest.inList()
		}
	}
	for row, rows := 0, lineage[0].Len; row < rows && w.err == nil; row++ {
		if s.item(0, row, 0, levels{}); len(s.values)+len(s.definitions) >= pageBytes || row == rows-1 {
			s.flush()
		}
	}
	s.meta.TotalCompressedSize = w.offset - s.meta.DataPageOffset
	return s.meta
}

// item adds the entries for item i of the node at a depth. The first gets the
// given repetition level, and reached has the levels of the node's ancestors.
func (s *shredder) item(depth, i int, repetition uint8, reached levels) {
	n := s.lineage[depth]
	if n.Valid != nil && !n.Null(i) {
		reached.present++
	}
	switch {
	case n.Null(i):
	case n.Kind == nested.Leaf:
		s.addValues(i, i+1)
	case n.Kind == nested.Struct:
		s.item(depth+1, i, repetition, reached)
		return
	case n.Start(i) < n.Start(i+1):
		inner := reached.inList()
		if item := n.Item(); item.Kind == nested.Leaf && item.Valid == nil { // the usual list, at one go
			from, to, first := n.Start(i), n.Start(i+1), len(s.repetitions)
			for range to - from {
				s.repetitions, s.definitions = append(s.repetitions, inner.repetition), append(s.definitions, inner.present)
			}
			s.repetitions[first] = repetition
			s.addValues(from, to)
			return
		}
		for j, end := n.Start(i), n.Start(i+1); j < end; j, repetition = j+1, inner.repetition {
			s.item(depth+1, j, repetition, inner)
		}
		return
	}
	s.repetitions, s.definitions = append(s.repetitions, repetition), append(s.definitions, reached.present)
}

// addValues appends elements in the plain encoding, but for booleans, which flush packs.
func (s *shredder) addValues(from, to int) {
	if s.plain != nil {
		s.values = append(s.values, s.plain[from*s.width:to*s.width]...)
		return
	}
	column := &s.lineage[len(s.lineage)-1].Values
	for i := from; i < to; i++ {
		if s.meta.Type == format.Int32 {
			s.values = binary.LittleEndian.AppendUint32(s.values, uint32(column.At(i).Int()))
		} else {
			text := column.Strings().At(i)
			s.values = append(binary.LittleEndian.AppendUint32(s.values, uint32(len(text))), text...)
		}
	}
}

func (s *shredder) flush() {
	entries := len(s.definitions)
	s.page = s.page[:0]
	s.appendLevels(s.repetitions, s.deepest.repetition)
	s.appendLevels(s.definitions, s.deepest.present)
	if s.meta.Type == format.Boolean {
		s.values = nested.Bits(s.values)
	}
	if len(s.page)+len(s.values) > math.MaxInt32/2 || entries > maxPageEntries {
		s.err = cmp.Or(s.err, errors.New("one record has too much in a field for a Parquet page"))
		return
	}
	s.page = append(s.page, s.values...)
	s.packed = s.zstd.EncodeAll(s.page, s.packed[:0])
	// The metadata has no way to leave this count out, and readers skip data by it.
	nulls := int64(entries - bytes.Count(s.definitions, []byte{s.deepest.present}))
	s.meta.Statistics.NullCount += nulls
	header := s.thrift(&format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(len(s.page)), CompressedPageSize: int32(len(s.packed)),
		CRC: int32(crc32.ChecksumIEEE(s.packed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(entries), Encoding: format.Plain, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
			Statistics: format.Statistics{NullCount: nulls},
		}),
	})
	s.bytes(s.packed)
	s.meta.NumValues += int64(entries)
	s.meta.TotalUncompressedSize += int64(header + len(s.page))
	s.repetitions, s.definitions, s.values = s.repetitions[:0], s.definitions[:0], s.values[:0]
	s.err = cmp.Or(s.err, s.env.Err())
}

func (s *shredder) appendLevels(levels []uint8, deepest uint8) {
	if deepest == 0 {
		return
	}
	var err error
	s.packed, err = (&rle.Encoding{BitWidth: bits.Len8(deepest)}).EncodeLevels(s.packed, levels)
	s.page = append(binary.LittleEndian.AppendUint32(s.page, uint32(len(s.packed))), s.packed...)
	s.err = cmp.Or(s.err, err)
}
