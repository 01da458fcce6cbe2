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
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/arrowmeta"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	arrowSchemaKey = "ARROW:schema"
)

// Format returns the format, for a [dataset.Formats].
func Format() dataset.Format {
	return dataset.Format{Extensions: []string{"parquet", "parq", "pq"}, Read: read, Write: write}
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

func readFooter(env *work.Env, file dataset.File) (*format.FileMetaData, error) {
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
	footer, err := readAt(env, file, nil, file.Size-int64(tailBytes)-size, size)
	if err != nil {
		return nil, err
	}
	meta := new(format.FileMetaData)
	if _, err := decodeThrift(env, footer, meta); err != nil {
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
	var aliases nested.Aliases
	for _, pair := range meta.KeyValueMetadata {
		switch pair.Key {
		case nested.AliasesKey:
			if aliases, err = nested.DecodeAliases(pair.Value); err != nil {
				return err
			}
		case arrowSchemaKey:
			// The file is whole without it, and it may have types that are newer than the library.
			if schema, err := arrowmeta.Decode(pair.Value); err == nil {
				root.fixSizes(schema.Fields())
			}
		}
	}
	r := reader{env: env, file: file, flattener: nested.NewFlattener(env, options, aliases), emit: emit, rows: nested.FirstChunk}
	if err := r.choose(root); err != nil {
		return err
	}
	// The fields come first with no records, in case there are none.
	if err := r.assemble(0); err != nil || len(r.leaves) == 0 {
		return err
	}
	for i := range meta.RowGroups {
		group := &meta.RowGroups[i]
		if len(group.Columns) != leaves || group.NumRows < 0 {
			return corrupt("row group %d has %d rows of %d columns, where the schema has %d", i+1, group.NumRows, len(group.Columns), leaves)
		}
		if err := r.readGroup(group); err != nil {
			return err
		}
	}
	return nil
}

type reader struct {
	env       *work.Env
	file      dataset.File
	flattener *nested.Flattener
	emit      func(*dataset.Dataset) error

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
	r.root = &element{kind: nested.Struct}
	for _, i := range chosen {
		child := root.children[i]
		child.name = nested.Member("", child.name, i)
		r.root.children, r.leaves = append(r.root.children, child), child.appendLeaves(r.leaves)
	}
	return err
}

func (r *reader) readGroup(group *format.RowGroup) error {
	for _, e := range r.leaves {
		if err := e.leaf.open(r, &group.Columns[e.leaf.index]); err != nil {
			return e.leaf.blame(err)
		}
	}
	for left := int(group.NumRows); left > 0; {
		n := min(r.rows, left)
		for _, e := range r.leaves {
			if err := e.leaf.advance(n); err != nil {
				return e.leaf.blame(err)
			}
		}
		if err := r.assemble(n); err != nil {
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

// assemble emits the n rows that the leaves have just advanced over.
func (r *reader) assemble(n int) error {
	root := &nested.Node{Kind: nested.Struct, Len: n}
	for _, e := range r.root.children {
		child, err := e.assemble(r.env)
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
