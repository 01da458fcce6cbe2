// Package parquet reads and writes datasets as Parquet files.
//
// Parquet stores only leaves, each entry with two levels: the repetition level
// says which list it goes on with, and the definition level how many of its
// ancestors are present. Reading follows the leaves side by side, holding one
// page of each, so memory does not grow with the file or its row groups.
//
// The metadata is parquet-go's, but pages are decoded here. That library
// allocates whatever a run or a block claims, so one damaged byte could end the
// process, and it would box each value on the way to a column.
package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/arrowmeta"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	arrowSchemaKey = "ARROW:schema"
)

// Format returns the format, for a [dataset.Formats].
func Format() dataset.Format {
	return dataset.Format{Extensions: []string{"parquet", "parq", "pq"}, Read: read, Stream: write}.Streaming()
}

func corrupt(problem string, details ...any) error {
	return fmt.Errorf("corrupt: "+problem, details...)
}

// readAt reads size bytes, after checking that the file has them.
func readAt(env *work.Env, file dataset.File, room []byte, at, size int64) (_ []byte, err error) {
	if at < 0 || size < 0 || size > file.Size-at {
		return nil, fmt.Errorf("truncated, or corrupt: %d bytes at byte %d are outside the file", size, at)
	}
	if room, err = sized(env, room, int(size)); err != nil {
		return nil, err
	}
	if n, err := file.ReadAt(room, at); n < len(room) {
		return nil, err
	}
	return room, nil
}

// sized returns room for n items, with any contents.
func sized[T any](env *work.Env, room []T, n int) ([]T, error) {
	if n >= 0 && n <= cap(room) {
		return room[:n], nil
	}
	return work.Make[T](env, n)
}

// A footer is the part of a file's metadata that is needed. The library's own
// type takes longer to decode, and refuses a key with no value.
type footer struct {
	Schema    []format.SchemaElement `thrift:"2,required"`
	RowGroups []rowGroup             `thrift:"4,required"`
	Pairs     []struct {
		Key   string `thrift:"1,required"`
		Value string `thrift:"2,optional"`
	} `thrift:"5,optional"`
}

type rowGroup struct {
	Columns []columnChunk `thrift:"1,required"`
	NumRows int64         `thrift:"3,required"`
}

type columnChunk struct {
	FilePath       string                      `thrift:"1,optional"`
	MetaData       columnMeta                  `thrift:"3,optional"`
	CryptoMetadata format.ColumnCryptoMetaData `thrift:"8,optional"`
}

type columnMeta struct {
	Type                 format.Type             `thrift:"1,required"`
	Codec                format.CompressionCodec `thrift:"4,required"`
	NumValues            int64                   `thrift:"5,required"`
	DataPageOffset       int64                   `thrift:"9,required"`
	DictionaryPageOffset int64                   `thrift:"11,optional"`
}

func readFooter(env *work.Env, file dataset.File) (*footer, error) {
	const tailBytes = 4 + len(magic)
	tail, err := readAt(env, file, nil, max(file.Size-int64(tailBytes), 0), min(file.Size, int64(tailBytes)))
	switch {
	case err != nil:
		return nil, err
	case len(tail) == tailBytes && string(tail[4:]) == encryptedMagic:
		return nil, errors.New("it is encrypted")
	case len(tail) < tailBytes || string(tail[4:]) != magic:
		return nil, errors.New("truncated, or not Parquet: it does not end in " + magic)
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	encoded, err := readAt(env, file, nil, file.Size-int64(tailBytes)-size, size)
	if err != nil {
		return nil, err
	}
	meta := new(footer)
	if _, err := decodeThrift(env, encoded, meta); err != nil {
		return nil, fmt.Errorf("the footer: %w", err)
	}
	return meta, nil
}

func read(env *work.Env, file dataset.File, options dataset.ReadOptions, emit func(*dataset.Dataset) error) error {
	meta, err := readFooter(env, file)
	if err != nil {
		return err
	}
	root, leaves, err := parseSchema(meta.Schema)
	if err != nil {
		return err
	}
	records := 0
	for i, group := range meta.RowGroups {
		if len(group.Columns) != leaves || group.NumRows < 0 {
			return corrupt("row group %d has %d rows of %d columns, where the schema has %d", i+1, group.NumRows, len(group.Columns), leaves)
		}
		records += int(min(group.NumRows, 1<<32))
	}
	options.Part.Announce(records)
	aliases, err := root.applyMetadata(meta)
	if err != nil {
		return err
	}
	r := reader{env: env, file: file, flattener: nested.NewFlattener(env, options, aliases), emit: emit, rows: nested.FirstChunk}
	r.transient = options.Part.Transient
	if err := r.choose(root); err != nil {
		return err
	}
	for _, e := range r.leaves {
		if err := r.survey(e, meta.RowGroups); err != nil {
			return e.leaf.blame(err)
		}
	}
	// The fields come first with no records, in case there are none.
	if err := r.advance(0); err != nil || len(r.leaves) == 0 && !r.flattener.Adds() {
		return err
	}
	for i := range meta.RowGroups {
		if err := r.readGroup(&meta.RowGroups[i]); err != nil {
			return err
		}
	}
	return nil
}

// applyMetadata gives the root of a schema what the footer's keys say.
func (e *element) applyMetadata(meta *footer) (aliases nested.Aliases, err error) {
	var original form.Metadata
	for _, pair := range meta.Pairs {
		switch pair.Key {
		case nested.AliasesKey:
			if aliases, err = nested.DecodeAliases(pair.Value); err != nil {
				return nil, err
			}
		case arrowSchemaKey:
			// The file is whole without it, and it may have types that are newer than the library.
			if schema, err := arrowmeta.Decode(pair.Value); err == nil {
				e.refine(schema.Fields())
				original = arrowmeta.Pairs(schema.Metadata())
			}
		default:
			e.traits.Metadata = append(e.traits.Metadata, [2]string{pair.Key, pair.Value})
		}
	}
	if e.traits.Metadata == nil {
		e.traits.Metadata = original.Without(nested.AliasesKey, arrowSchemaKey)
	}
	return aliases, nil
}

type reader struct {
	env       *work.Env
	file      dataset.File
	flattener *nested.Flattener
	emit      func(*dataset.Dataset) error
	transient bool

	root   *element   // with only the chosen columns
	leaves []*element // under those
	rows   int        // to assemble at a time
	codecs codecs
}

func (r *reader) choose(root *element) error {
	names := make([]string, len(root.children))
	for i, child := range root.children {
		names[i] = child.name
	}
	chosen, err := r.flattener.Choose(names)
	r.root = &element{kind: nested.Struct, traits: root.traits}
	for _, i := range chosen {
		child := root.children[i]
		r.root.children, r.leaves = append(r.root.children, child), child.appendLeaves(r.leaves)
	}
	return err
}

// survey learns what the type of a leaf leaves to its values: the order of its
// categories, or whether its INT96 times need a unit longer than nanoseconds.
func (r *reader) survey(e *element, groups []rowGroup) error {
	c := e.leaf
	c.reader = r
	defer func() { c.page.entries, c.page.at, c.unread = 0, 0, 0 }()
	for i := 0; i < len(groups) && (e.traits.Index != "" && i == 0 || e.traits.Variant == form.Int96); i++ {
		if err := c.open(&groups[i].Columns[c.index]); err != nil {
			return err
		}
		for c.unread > 0 {
			if err := c.readPage(); err != nil {
				return err
			}
			if e.traits.Index != "" {
				e.noteCategories()
				return nil
			}
			for _, times := range [...]*values{&c.dictionary, &c.page.values} {
				for k := range times.count {
					if _, exact := fromInt96(times.at(k), 9); !exact {
						c.typ.Logical.Scale = 6
						return nil
					}
				}
			}
			c.dictionary.count = 0 // it need not be looked at again
		}
	}
	return nil
}

func (e *element) noteCategories() {
	if d := &e.leaf.dictionary; 0 < d.count && d.count <= nested.MaxCategories {
		if entries, err := utf8buf.FromOffsets(d.offsets, d.data); err == nil {
			e.traits.Categories = &entries
		}
	}
}

func (r *reader) readGroup(group *rowGroup) error {
	for _, e := range r.leaves {
		if err := e.leaf.open(&group.Columns[e.leaf.index]); err != nil {
			return e.leaf.blame(err)
		}
	}
	for left := int(group.NumRows); left > 0; {
		n := min(r.rows, left)
		if err := cmp.Or(r.advance(n), r.env.Err()); err != nil {
			return err
		}
		left -= n
	}
	for _, e := range r.leaves {
		if c := e.leaf; c.unread > 0 || c.page.at < c.page.entries {
			return c.blame(corrupt("it has more than the %d rows of its group", group.NumRows))
		}
	}
	return nil
}

// advance emits the next n rows.
func (r *reader) advance(n int) error {
	for _, e := range r.leaves {
		if err := e.leaf.advance(n); err != nil {
			return e.leaf.blame(err)
		}
	}
	root := &nested.Node{Kind: nested.Struct, Len: n, Traits: r.root.traits}
	for _, e := range r.root.children {
		child, err := e.assemble(r.env, r.transient)
		if err != nil {
			return err
		}
		root.Children = append(root.Children, child)
	}
	if n == r.rows {
		r.rows = nested.NextChunk(root)
	}
	chunk, err := r.flattener.Flatten(root)
	if err != nil {
		return err
	}
	return r.emit(chunk)
}
