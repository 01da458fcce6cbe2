// Package arrow reads and writes datasets as Arrow IPC files and streams.
//
// Reading takes either, plain or compressed with LZ4 or Zstandard. It holds one
// of the file's record batches at a time, so their size bounds its memory. A
// stream can also be read from a pipe.
package arrow

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/arrowmeta"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

// Format returns the format that writes files, for a [dataset.Formats].
func Format() dataset.Format {
	return dataset.Format{Extensions: []string{"arrow", "feather", "ipc"}, Read: read, Stream: writeFile, Pipes: true}.Streaming()
}

// StreamFormat returns the format that writes streams.
func StreamFormat() dataset.Format {
	return dataset.Format{Extensions: []string{"arrows"}, Read: read, Stream: writeStream, Pipes: true}.Streaming()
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

// batches is what the library's two readers have in common.
type batches interface {
	Schema() *arrow.Schema
	Read() (arrow.RecordBatch, error)
}

// maxPiped is the most bytes in one buffer or batch from a pipe, whose size is not known.
const maxPiped = 1 << 32

type reader struct {
	allocator
	pipe      arrowmeta.Pipe
	gatherer  gatherer
	flattener *nested.Flattener
	schema    *arrow.Schema
	chosen    []int
	rows      int // to convert at a time
	emit      func(*dataset.Dataset) error
}

// library runs a call of the library, and gives the cause of a failure in place of its echo.
func (r *reader) library(call func() error) error {
	err := arrowmeta.Guard(call)
	if err == nil || err == io.EOF && r.refused == nil { //nolint:errorlint // one that is wrapped comes from a corrupt buffer, and is not the end
		return err
	}
	return cmp.Or(r.refused, r.pipe.Err, arrowmeta.ErrMismatch)
}

func (r *reader) open(file dataset.File, part form.Part) (source batches, err error) {
	options := []ipc.Option{ipc.WithAllocator(&r.allocator), ipc.WithMetadataSizeLimit(arrowmeta.MaxMetadata)}
	var stream io.Reader = &r.pipe
	var start [len(arrowmeta.Magic)]byte
	whole := io.NewSectionReader(file, 0, file.Size)
	if r.pipe.Source, r.most = file.Pipe, maxPiped; file.Pipe == nil {
		_, _ = whole.ReadAt(start[:], 0) // a short file fails below
		verify, records := arrowmeta.VerifyStream, 0
		if string(start[:4]) == "FEA1" {
			return nil, errors.New("it is Feather version 1, which is not Arrow: save it again as version 2")
		} else if string(start[:]) == arrowmeta.Magic {
			verify = arrowmeta.VerifyFile
		}
		err = verify(whole, func(n int) error {
			records += n
			return r.env.Err()
		})
		if err != nil {
			return nil, err
		}
		part.Announce(records)
		stream, r.most = whole, maxRatio*file.Size
	}
	options = append(options, ipc.WithBodySizeLimit(cmp.Or(file.Size, maxPiped)))
	err = r.library(func() (err error) {
		if string(start[:]) == arrowmeta.Magic {
			source, err = ipc.NewFileReader(whole, options...)
		} else {
			source, err = ipc.NewReader(stream, options...)
		}
		return err
	})
	return source, err
}

func read(env *work.Env, file dataset.File, options dataset.ReadOptions, emit func(*dataset.Dataset) error) error {
	r := reader{allocator: allocator{GoAllocator: memory.NewGoAllocator(), env: env}, rows: nested.FirstChunk, emit: emit}
	source, err := r.open(file, options.Part)
	if err != nil {
		return err
	}
	if err := r.choose(source.Schema(), options); err != nil {
		return err
	}
	// The fields come first with no records, in case there are none.
	err = r.convert(0, 0, func(int) arrow.Array { return nil })
	for number := 1; err == nil && (len(r.chosen) > 0 || r.flattener.Adds()); number++ {
		var batch arrow.RecordBatch
		err = r.library(func() (err error) {
			batch, err = source.Read()
			return err
		})
		if err == io.EOF { //nolint:errorlint // library has told it from a wrapped one
			return nil
		} else if err != nil {
			return fmt.Errorf("record batch %d: %w", number, err)
		}
		for from := 0; err == nil && from < int(batch.NumRows()); {
			n := min(r.rows, int(batch.NumRows())-from)
			err, from = cmp.Or(r.convert(from, n, batch.Column), env.Err()), from+n
		}
		err = cmp.Or(err, env.Err())
	}
	return err
}

func (r *reader) choose(schema *arrow.Schema, options dataset.ReadOptions) error {
	text, _ := schema.Metadata().GetValue(nested.AliasesKey)
	aliases, err := nested.DecodeAliases(text)
	if err != nil {
		return err
	}
	r.schema, r.flattener = schema, nested.NewFlattener(r.env, options, aliases)
	r.gatherer = gatherer{env: r.env, categories: map[string]categories{}}
	var names []string
	for _, field := range schema.Fields() {
		names = append(names, field.Name)
	}
	r.chosen, err = r.flattener.Choose(names)
	return err
}

// convert emits n rows of the chosen columns.
func (r *reader) convert(from, n int, column func(int) arrow.Array) error {
	root, picks := &nested.Node{Kind: nested.Struct, Len: n}, make([]int, n)
	root.Metadata = arrowmeta.Pairs(r.schema.Metadata()).Without(nested.AliasesKey)
	for i := range picks {
		picks[i] = from + i
	}
	for _, i := range r.chosen {
		field := r.schema.Field(i)
		name := nested.Member("", field.Name, i)
		r.gatherer.wants = func(path string) bool { return r.flattener.WantsIn(name, path) }
		err := arrowmeta.Guard(func() error {
			child, err := r.gatherer.gather(field, name, column(i), picks)
			if err == nil {
				root.Children = append(root.Children, child.Named(field.Name, i))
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
