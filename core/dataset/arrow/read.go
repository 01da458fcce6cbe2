// Package arrow reads and writes datasets as Arrow IPC files and streams.
//
// Reading takes either, plain or compressed with LZ4 or Zstandard. It holds one
// of the file's record batches at a time, so their size bounds its memory.
package arrow

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/arrowmeta"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

// Format returns the format that writes files, for a [dataset.Formats].
func Format() dataset.Format {
	return dataset.Format{Extensions: []string{"arrow", "feather", "ipc"}, Read: read, Write: writeFile}
}

// StreamFormat returns the format that writes streams.
func StreamFormat() dataset.Format {
	return dataset.Format{Extensions: []string{"arrows"}, Read: read, Write: writeStream}
}

// maxRatio is the best that Zstandard, and so either codec, can compress.
const maxRatio = 1 << 15

// An allocator holds the library to the allowance. It can refuse only by
// panicking, so it keeps the reason.
type allocator struct {
	*memory.GoAllocator
	env     *work.Env
	most    int64 // that the file could expand to
	refused error
}

func (a *allocator) Allocate(size int) []byte {
	if size < 0 || int64(size) > a.most {
		a.refused = fmt.Errorf("corrupt: a buffer claims %d bytes", size)
	} else {
		a.refused = a.env.Allow(size, 1)
	}
	if a.refused != nil {
		panic(a.refused)
	}
	return a.GoAllocator.Allocate(size)
}

func (a *allocator) Reallocate(size int, old []byte) []byte {
	fresh := a.Allocate(size)
	copy(fresh, old)
	return fresh
}

// guard runs work in the library, and gives a refusal in place of its echo.
func (a *allocator) guard(work func() error) error {
	err := arrowmeta.Guard(work)
	return cmp.Or(a.refused, err)
}

// batches is what the library's two readers have in common.
type batches interface {
	Schema() *arrow.Schema
	Read() (arrow.RecordBatch, error)
}

func open(file *io.SectionReader, a *allocator) (source batches, err error) {
	options := []ipc.Option{ipc.WithAllocator(a), ipc.WithBodySizeLimit(file.Size()), ipc.WithMetadataSizeLimit(arrowmeta.MaxMetadata)}
	var start [len(arrowmeta.Magic)]byte
	_, _ = file.ReadAt(start[:], 0) // a short file fails below
	switch {
	case string(start[:4]) == "FEA1":
		return nil, errors.New("it is Feather version 1, which is not Arrow: save it again as version 2")
	case string(start[:]) == arrowmeta.Magic:
		if err = arrowmeta.VerifyFile(file, a.env.Err); err == nil {
			source, err = ipc.NewFileReader(file, options...)
		}
	default:
		if err = arrowmeta.VerifyStream(file, a.env.Err); err == nil {
			source, err = ipc.NewReader(file, options...)
		}
	}
	return source, err
}

func read(env *work.Env, file dataset.File, options dataset.ReadOptions, emit func(*dataset.Dataset) error) error {
	a := &allocator{GoAllocator: memory.NewGoAllocator(), env: env, most: maxRatio * file.Size}
	var source batches
	err := a.guard(func() (err error) {
		source, err = open(io.NewSectionReader(file, 0, file.Size), a)
		return err
	})
	if err != nil {
		return err
	}
	schema := source.Schema()
	text, _ := schema.Metadata().GetValue(nested.AliasesKey)
	aliases, err := nested.DecodeAliases(text)
	if err != nil {
		return err
	}
	r := reader{allocator: a, flattener: nested.NewFlattener(env, options, aliases), rows: nested.FirstChunk, emit: emit}
	for _, field := range schema.Fields() {
		r.names = append(r.names, field.Name)
	}
	if r.chosen, err = r.flattener.Choose(r.names); err != nil {
		return err
	}
	// The fields come first with no records, in case there are none.
	err = r.convert(0, 0, func(i int) arrow.Array { return array.MakeArrayOfNull(a, schema.Field(i).Type, 0) })
	for err == nil && len(r.chosen) > 0 {
		var batch arrow.RecordBatch
		err = a.guard(func() (err error) {
			batch, err = source.Read()
			return err
		})
		if err == io.EOF { //nolint:errorlint // one that is wrapped comes from a corrupt buffer, and is not the end
			return nil
		}
		for from := 0; err == nil && from < int(batch.NumRows()); {
			n := min(r.rows, int(batch.NumRows())-from)
			err, from = r.convert(from, n, batch.Column), from+n
		}
		err = cmp.Or(err, env.Err())
	}
	return err
}

type reader struct {
	*allocator
	flattener *nested.Flattener
	names     []string
	chosen    []int
	rows      int // to convert at a time
	emit      func(*dataset.Dataset) error
}

// convert emits n rows of the chosen columns.
func (r *reader) convert(from, n int, column func(int) arrow.Array) error {
	root, picks := &nested.Node{Kind: nested.Struct, Len: n}, make([]int, n)
	for i := range picks {
		picks[i] = from + i
	}
	for _, i := range r.chosen {
		name := nested.Member("", r.names[i], i)
		err := r.guard(func() error {
			child, err := gather(r.env, column(i), picks)
			if err == nil {
				child.Name, root.Children = name, append(root.Children, child)
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("field %q: %w", name, err)
		}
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
