package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/internal/grow"
)

// Limits on a page, far above the megabyte or so that writers aim for.
const (
	maxPageEntries = 1 << 27
	maxPageHeader  = 1 << 24
)

// A cursor goes through the pages of one leaf.
type cursor struct {
	path  string
	index int // among the leaves of the file
	typ   leafType
	levels

	// What the last advance went over. Nulls and empty lists have no value, and
	// there are no levels of a kind that is always 0.
	entries                  int
	repetitions, definitions []uint8
	values                   values

	*reader
	meta       *columnMeta
	offset     int64 // of the next page
	unread     int64 // entries in the pages to come
	dictionary values
	page       page
}

// A page is the decoded one that a cursor stands in. Its memory is reused.
type page struct {
	raw, plain               []byte
	repetitions, definitions []uint8
	values                   values
	indices                  []uint32 // into the dictionary, in place of values
	indexed                  bool

	entries   int
	at, taken int // entries and values that are behind the cursor
}

func (c *cursor) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %q: %w", c.path, err)
}

// open puts the cursor at the start of a row group's chunk.
func (c *cursor) open(chunk *columnChunk) error {
	c.meta, c.dictionary = &chunk.MetaData, values{}
	c.offset, c.unread = c.meta.DataPageOffset, c.meta.NumValues
	if at := c.meta.DictionaryPageOffset; at > 0 && (at < c.offset || c.offset == 0) {
		c.offset = at
	}
	switch {
	case chunk.FilePath != "":
		return errors.New("its values are in another file")
	case chunk.CryptoMetadata.Value != nil:
		return errors.New("it is encrypted")
	case c.meta.Type != c.typ.physical:
		return corrupt("its type differs from the schema's")
	}
	return nil
}

// advance gathers the entries of the next rows.
func (c *cursor) advance(rows int) error {
	c.entries, c.repetitions, c.definitions = 0, c.repetitions[:0], c.definitions[:0]
	if err := c.values.reset(c.env, c.typ.width, c.transient); err != nil || rows == 0 {
		return err
	}
	for p := &c.page; ; {
		var end int
		end, rows = c.pass(rows)
		if err := c.take(end); err != nil {
			return err
		}
		switch {
		case len(c.repetitions) > 0 && c.repetitions[0] != 0:
			return corrupt("it starts in the middle of a row")
		case end < p.entries || rows == 0 && (c.unread <= 0 || c.repetition == 0):
			return nil
		case c.unread <= 0:
			return corrupt("it has fewer rows than its group")
		}
		start := c.offset
		if err := c.readPage(); err != nil {
			return fmt.Errorf("the page at byte %d: %w", start, err)
		}
	}
}

// pass returns where some rows end in the page, and how many of them have not
// started by then. A row may go on in the next page, so only the start of another ends it.
func (c *cursor) pass(rows int) (end, left int) {
	p := &c.page
	if c.repetition == 0 {
		n := min(rows, p.entries-p.at)
		return p.at + n, rows - n
	}
	const stride = 512
	for end = p.at; end < p.entries; end += stride {
		starts := bytes.Count(p.repetitions[end:min(end+stride, p.entries)], []byte{0})
		if starts > rows {
			break
		}
		rows -= starts
	}
	for ; end < p.entries; end++ {
		if p.repetitions[end] == 0 {
			if rows == 0 {
				break
			}
			rows--
		}
	}
	return min(end, p.entries), rows
}

// take moves over the entries of the page up to end.
func (c *cursor) take(end int) (err error) {
	p, present := &c.page, end-c.page.at
	if c.entries += present; present == 0 {
		return nil
	}
	if c.repetition > 0 {
		if c.repetitions, err = grow.Append(c.env, c.repetitions, p.repetitions[p.at:end]...); err != nil {
			return err
		}
	}
	if c.present > 0 {
		if c.definitions, err = grow.Append(c.env, c.definitions, p.definitions[p.at:end]...); err != nil {
			return err
		}
		present = bytes.Count(p.definitions[p.at:end], []byte{c.present})
	}
	from := p.taken
	if p.at, p.taken = end, from+present; p.indexed {
		return c.values.appendAt(c.env, &c.dictionary, p.indices[from:p.taken])
	}
	return c.values.appendRange(c.env, &p.values, from, p.taken)
}

// readHeader finds the length of a header by trying, since nothing records it.
func (c *cursor) readHeader() (header format.PageHeader, err error) {
	for size := int64(256); ; size *= 16 {
		rest := c.file.Size - c.offset
		if c.page.raw, err = readAt(c.env, c.file, c.page.raw, c.offset, min(size, rest)); err != nil {
			return header, err
		}
		n, err := decodeThrift(c.env, c.page.raw, &header)
		if err == nil || size >= min(rest, maxPageHeader) {
			c.offset += int64(n)
			return header, err
		}
	}
}

func (c *cursor) readPage() error {
	header, err := c.readHeader()
	if err == nil {
		c.page.raw, err = readAt(c.env, c.file, c.page.raw, c.offset, int64(header.CompressedPageSize))
	}
	if err = errors.Join(err, c.env.Err()); err != nil {
		return err
	}
	p, size := &c.page, int(header.UncompressedPageSize)
	c.offset += int64(len(p.raw))
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(p.raw) {
		return corrupt("its checksum is wrong")
	}
	switch header.Type {
	case format.DictionaryPage:
		plain, err := c.codecs.decompress(c.env, c.meta.Codec, nil, p.raw, size)
		if err != nil {
			return err
		}
		c.dictionary = values{} // categories may share the last
		return c.dictionary.decode(c.env, &c.typ, format.Plain, plain, int(header.DictionaryPageHeader.V.NumValues))
	case format.DataPage:
		return c.decodeV1(&header.DataPageHeader.V, size)
	case format.DataPageV2:
		return c.decodeV2(&header.DataPageHeaderV2.V, size)
	}
	return nil
}

// decodeV1 decodes a page that is compressed whole, with a length before each run of levels.
func (c *cursor) decodeV1(h *format.DataPageHeader, size int) (err error) {
	p := &c.page
	if p.plain, err = c.codecs.decompress(c.env, c.meta.Codec, p.plain, p.raw, size); err != nil {
		return err
	}
	var repetitions, definitions []byte
	rest := p.plain
	if c.repetition > 0 && h.RepetitionLevelEncoding != format.RLE || c.present > 0 && h.DefinitionLevelEncoding != format.RLE {
		return errors.New("its levels have an encoding other than RLE")
	}
	if c.repetition > 0 {
		repetitions, rest, err = cutPrefixed(rest)
	}
	if c.present > 0 && err == nil {
		definitions, rest, err = cutPrefixed(rest)
	}
	if err != nil {
		return err
	}
	return c.decode(int(h.NumValues), repetitions, definitions, h.Encoding, rest)
}

// decodeV2 decodes a page whose levels are not compressed.
func (c *cursor) decodeV2(h *format.DataPageHeaderV2, size int) (err error) {
	p := &c.page
	middle, end := int(h.RepetitionLevelsByteLength), int(h.RepetitionLevelsByteLength)+int(h.DefinitionLevelsByteLength)
	if middle < 0 || end < middle || end > len(p.raw) {
		return errShort
	}
	codec := c.meta.Codec
	if h.IsCompressed.Valid && !h.IsCompressed.V {
		codec = format.Uncompressed
	}
	if p.plain, err = c.codecs.decompress(c.env, codec, p.plain, p.raw[end:], size-end); err != nil {
		return err
	}
	return c.decode(int(h.NumValues), p.raw[:middle], p.raw[middle:end], h.Encoding, p.plain)
}

func (c *cursor) decode(entries int, repetitions, definitions []byte, encoding format.Encoding, data []byte) (err error) {
	p := &c.page
	if entries < 0 || int64(entries) > c.unread {
		return corrupt("it has %d values, where %d remain", entries, c.unread)
	}
	if entries > maxPageEntries {
		return fmt.Errorf("it has %d values, above the limit of %d", entries, maxPageEntries)
	}
	if p.repetitions, err = c.decodeLevels(p.repetitions, repetitions, c.repetition, entries); err != nil {
		return err
	}
	if p.definitions, err = c.decodeLevels(p.definitions, definitions, c.present, entries); err != nil {
		return err
	}
	present := entries
	if c.present > 0 {
		present = bytes.Count(p.definitions, []byte{c.present})
	}
	p.entries, p.at, p.taken, c.unread = entries, 0, 0, c.unread-int64(entries)
	p.indexed = present > 0 && (encoding == format.RLEDictionary || encoding == format.PlainDictionary) //nolint:staticcheck // old files have it
	switch {
	case present == 0:
		return p.values.decode(c.env, &c.typ, format.Plain, nil, 0)
	case !p.indexed:
		return p.values.decode(c.env, &c.typ, encoding, data, present)
	case len(data) == 0:
		return errShort
	}
	p.indices, err = decodeRuns(c.env, p.indices, data[1:], int(data[0]), present)
	return err
}

func (c *cursor) decodeLevels(room, src []byte, deepest uint8, n int) ([]byte, error) {
	if deepest == 0 {
		return nil, nil
	}
	width := bits.Len8(deepest)
	levels, err := decodeRuns(c.env, room, src, width, n)
	for level := int(deepest) + 1; level < 1<<width && err == nil; level++ {
		if bytes.IndexByte(levels, byte(level)) >= 0 {
			err = corrupt("a level is deeper than the schema")
		}
	}
	return levels, err
}
