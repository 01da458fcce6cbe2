package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/dataset/internal/nested"
)

// pageBytes is about how large a page is before it is compressed.
const pageBytes = 512 << 10

// A shredder turns one leaf and the nodes above it into pages, and holds those of one row group.
type shredder struct {
	*writer
	name       string
	deepest    levels
	width      int // of a stored value, or 0 if it varies
	meta       format.ColumnMetaData
	dictionary *nested.Dictionary // or nil for plain values
	pages      [][]byte
	stored     int // the bytes in those

	// The records in hand.
	lineage []*nested.Node // from a top-level column down to the leaf
	plain   []byte         // the stored form of each item, or its index, if that has a width

	// The page under way.
	repetitions, definitions []uint8
	values                   []byte
}

func newShredder(w *writer, n *form.Node, element *format.SchemaElement, path []string, deepest levels) *shredder {
	typ, _ := leafTypeOf(element) // describeLeaf has made it
	s := &shredder{writer: w, name: n.Path, deepest: deepest, width: typ.width, meta: format.ColumnMetaData{
		Type: typ.physical, PathInSchema: path, Encoding: []format.Encoding{format.Plain, format.RLE}, Codec: format.Zstd,
	}}
	if n.Index != "" {
		s.dictionary, s.width, s.meta.Encoding = new(nested.Dictionary), 4, append(s.meta.Encoding, format.RLEDictionary)
	}
	return s
}

func (s *shredder) held() int {
	held := s.stored + len(s.values) + 2*len(s.definitions)
	if s.dictionary != nil {
		held += len(s.dictionary.Entries.Strings().Data()) + 8*s.dictionary.Entries.Len()
	}
	return held
}

// add takes the next records.
func (s *shredder) add(lineage []*nested.Node) (err error) {
	leaf := lineage[len(lineage)-1]
	if s.plain, err = s.encode(leaf); err != nil {
		return err
	}
	s.lineage = lineage
	for row, rows := 0, lineage[0].Len; row < rows && s.err == nil; row++ {
		if to := min(row+run, rows); row%run == 0 && len(lineage) == 1 && s.width > 0 && whole(leaf, row, to) {
			s.addRun(row, to, 0)
			row = to - 1
		} else {
			s.item(0, row, 0, levels{})
		}
		if len(s.values)+len(s.definitions) >= pageBytes {
			s.flush()
		}
	}
	s.lineage, s.plain = nil, nil
	return s.err
}

// run is how many items of a flat column are added at one go, if none is null.
const run = 256

// whole reports whether a range of items has no null.
func whole(n *nested.Node, from, to int) bool {
	return n.Valid == nil || bytes.IndexByte(n.Valid[from:to], 0) < 0
}

// encode returns the stored form of each item of a leaf, or nil for strings.
func (s *shredder) encode(n *nested.Node) ([]byte, error) {
	switch l := n.Values.Logical(); {
	case s.dictionary != nil:
		indices, err := s.dictionary.Encode(s.env, n)
		return dataset.FromSlice(indices).Bytes(), err
	case l.Meaning == dataset.Decimal:
		return n.Decimals(s.env, s.width, s.meta.Type == format.FixedLenByteArray)
	case l.Meaning == dataset.Unsigned && l.Bits < 64:
		return n.Narrowed(s.width)
	case n.Values.Type() == dataset.String && s.width > 0:
		return n.Packed(s.env)
	case s.meta.Type == format.Int32 && n.Values.Type().Size() < s.width:
		wide, err := n.Values.Convert(s.env, dataset.Int, nil)
		return wide.Bytes(), err
	}
	return n.Values.Bytes(), nil
}

// end writes the pages of a row group, and describes them.
func (s *shredder) end() format.ColumnMetaData {
	s.flush()
	start := s.offset
	if s.dictionary != nil {
		entries := s.dictionary.Entries.Strings()
		s.page = s.page[:0]
		for i := range entries.Len() {
			s.page = appendPrefixed(s.page, entries.At(i))
		}
		s.meta.DictionaryPageOffset, s.dictionary = start, new(nested.Dictionary)
		s.bytes(s.seal(format.PageHeader{
			Type:                 format.DictionaryPage,
			DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(entries.Len()), Encoding: format.Plain}),
		}))
	}
	s.meta.DataPageOffset = s.offset
	for _, page := range s.pages {
		s.bytes(page)
	}
	meta := s.meta
	meta.TotalCompressedSize = s.offset - start
	s.pages, s.stored, s.meta.NumValues, s.meta.TotalUncompressedSize, s.meta.Statistics = nil, 0, 0, 0, format.Statistics{}
	return meta
}

func appendPrefixed(dst, data []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(data))), data...)
}

// item adds the entries for item i of the node at a depth. The first gets the
// given repetition level, and reached has the levels of the node's ancestors.
func (s *shredder) item(depth, i int, repetition uint8, reached levels) {
	n := s.lineage[depth]
	if n.Nullable && !n.Null(i) {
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
		from, to := n.Start(i), n.Start(i+1)
		if item := n.Item(); item.Kind == nested.Leaf && whole(item, from, to) {
			s.addRun(from, to, repetition)
			return
		}
		for j := from; j < to; j, repetition = j+1, inner.repetition {
			s.item(depth+1, j, repetition, inner)
		}
		return
	}
	s.repetitions, s.definitions = append(s.repetitions, repetition), append(s.definitions, reached.present)
}

// addRun adds adjacent items of the leaf, of which none is null.
func (s *shredder) addRun(from, to int, repetition uint8) {
	first := len(s.definitions)
	s.repetitions, s.definitions = slices.Grow(s.repetitions, to-from)[:first+to-from], slices.Grow(s.definitions, to-from)[:first+to-from]
	fill(s.repetitions[first:], s.deepest.repetition)
	fill(s.definitions[first:], s.deepest.present)
	s.repetitions[first] = repetition
	s.addValues(from, to)
}

// addValues appends elements in the plain encoding, but for booleans and indices, which flush packs.
func (s *shredder) addValues(from, to int) {
	if s.width > 0 {
		s.values = append(s.values, s.plain[from*s.width:to*s.width]...)
		return
	}
	for texts := s.lineage[len(s.lineage)-1].Values.Strings(); from < to; from++ {
		s.values = appendPrefixed(s.values, texts.At(from))
	}
}

func (s *shredder) flush() {
	entries, encoding := len(s.definitions), format.Plain
	if entries == 0 {
		return
	}
	if len(s.values) > math.MaxInt32/2 || entries > maxPageEntries {
		s.err = cmp.Or(s.err, errors.New("one record has too much in a field for a Parquet page"))
		return
	}
	s.page = s.page[:0]
	s.appendLevels(s.repetitions, s.deepest.repetition)
	s.appendLevels(s.definitions, s.deepest.present)
	switch {
	case s.dictionary != nil:
		width := max(bits.Len(uint(s.dictionary.Entries.Len())), 1)
		packed, err := (&rle.Encoding{BitWidth: width}).EncodeInt32(s.packed, view[int32](s.values))
		s.page, s.err, encoding = append(append(s.page, byte(width)), packed...), cmp.Or(s.err, err), format.RLEDictionary
	case s.meta.Type == format.Boolean:
		s.page = append(s.page, nested.Bits(s.values)...)
	default:
		s.page = append(s.page, s.values...)
	}
	// The metadata has no way to leave this count out, and readers skip data by it.
	nulls := int64(entries - bytes.Count(s.definitions, []byte{s.deepest.present}))
	page := s.seal(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(entries), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: nulls},
	})})
	s.pages, s.stored = append(s.pages, page), s.stored+len(page)
	s.meta.Statistics.NullCount += nulls
	s.meta.NumValues += int64(entries)
	s.repetitions, s.definitions, s.values = s.repetitions[:0], s.definitions[:0], s.values[:0]
	s.err = cmp.Or(s.err, s.env.Err())
}

// seal returns the writer's page, compressed and after its header.
func (s *shredder) seal(header format.PageHeader) []byte {
	s.packed = s.zstd.EncodeAll(s.page, s.packed[:0])
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(s.page)), int32(len(s.packed))
	header.CRC = int32(crc32.ChecksumIEEE(s.packed))
	encoded := s.thrift(&header)
	s.meta.TotalUncompressedSize += int64(len(encoded) + len(s.page))
	return slices.Concat(encoded, s.packed)
}

func (s *shredder) appendLevels(levels []uint8, deepest uint8) {
	if deepest == 0 {
		return
	}
	var err error
	s.packed, err = (&rle.Encoding{BitWidth: bits.Len8(deepest)}).EncodeLevels(s.packed, levels)
	s.page, s.err = appendPrefixed(s.page, s.packed), cmp.Or(s.err, err)
}
