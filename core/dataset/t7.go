package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// T7 is the format of a .t7 file that holds one dataset, as torch.save writes
// it. It also reads a table of tensors by name, which is how Torch7 programs
// kept their data. Masks are fields like any other here, so there are no nulls.
func T7() Format {
	return Format{Extensions: []string{"t7", "th"}, Read: readT7, Stream: writeT7}.Streaming()
}

// A streamed stands for the dataset that its batches would make.
type streamed struct{ batches Batches }

func (*streamed) TypeName() string { return (*Dataset).TypeName(nil) }

func writeT7(env *work.Env, w io.Writer, batches Batches, _ WriteOptions) error {
	var registry elem.Registry
	registry.Add(elem.Define((*Dataset).TypeName(nil), savedVersion, func() *streamed { return new(streamed) },
		func(s *streamed, w elem.Writer) error { return writeChunks(w, s.batches) },
		func(*streamed, elem.Reader, int) error { return errors.ErrUnsupported }))
	return t7.Encode(env, w, &registry, elem.Ref(&streamed{batches}))
}

func readT7(env *work.Env, file File, options ReadOptions, emit func(*Dataset) error) error {
	var refused error // by the options or by emit, which is no fault in the file
	a := adapter{env: env, ReadOptions: options}
	adapt := func(chunk *Dataset) error {
		if chunk, refused = a.adapt(chunk); refused == nil {
			refused = emit(chunk)
		}
		return refused
	}
	var first error
	_, err := t7.Detect(env, "", io.NewSectionReader(file, 0, file.Size), func(r *t7.Reader) (struct{}, error) {
		if first == nil { // a second attempt would emit the same records again
			first = r.Fail(decodeT7(r, adapt))
		}
		return struct{}{}, first
	})
	return cmp.Or(refused, err)
}

func decodeT7(r *t7.Reader, emit func(*Dataset) error) error {
	var registry elem.Registry
	registry.Add(utf8buf.BufferType())
	decoder := t7.NewDecoder(r, &registry)
	isTable, err := r.PeekTable()
	if err != nil {
		return err
	}
	if isTable {
		table, err := elem.ReadObject[*t7.Table](decoder, "a table")
		if err != nil {
			return err
		}
		d, err := fromTable(r.Env(), table)
		if err != nil {
			return err
		}
		return emit(d)
	}
	head, err := r.ReadHead()
	class, version := "value of another kind", 0
	if err == nil && head.Tag == t7.TagObject {
		class, version, err = r.ReadClass()
	}
	if err == nil && class != DatasetType().Name {
		err = fmt.Errorf("it holds a %.60s, not a dataset or a table of columns", class)
	}
	if err != nil {
		return err
	}
	return readChunks(decoder, version, emit)
}

// fromTable orders the fields by name, since a table has no order of its own.
func fromTable(env *work.Env, table *t7.Table) (*Dataset, error) {
	key := func(p t7.Pair) string { return strings.TrimSuffix(p.Key.Text(), "lengths") }
	slices.SortFunc(table.Pairs, func(a, b t7.Pair) int { return strings.Compare(key(a), key(b)) })
	names, columns := make([]string, len(table.Pairs)), make([]Column, len(table.Pairs))
	for i, pair := range table.Pairs {
		var err error
		if names[i] = pair.Key.Text(); names[i] == "" {
			return nil, fmt.Errorf("its table has the key %v, which is not the name of a field", pair.Key)
		}
		switch column := pair.Value.Object().(type) {
		case *tensor.Tensor:
			columns[i], err = FromTensor(env, column)
		case *utf8buf.Buffer:
			var texts utf8buf.Strings
			texts, err = column.Strings(env)
			columns[i] = FromStrings(texts)
		default:
			err = fmt.Errorf("%q in its table is a %s, not a column", names[i], pair.Value.TypeName())
		}
		if err != nil {
			return nil, err
		}
	}
	return New(env, names, columns)
}
