package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/internal/bulk"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

const (
	savedVersion = 2
	savedChunk   = 4 << 20 // bytes of records in a chunk
	maxSaved     = 1 << 40 // the most items in a chunk, so that no sum of counts overflows
)

// DatasetType describes Dataset to a registry. It is saved as the names and the
// tree, and then chunks of a few megabytes, so that it can be streamed.
func DatasetType() elem.Type {
	return elem.Define((*Dataset).TypeName(nil), savedVersion, func() *Dataset { return new(Dataset) },
		(*Dataset).write, (*Dataset).read)
}

// CursorType describes Cursor to a registry. It is saved with its dataset, its
// order and its position.
func CursorType() elem.Type {
	return elem.Define((*Cursor).TypeName(nil), savedVersion, func() *Cursor { return new(Dataset).Cursor() },
		(*Cursor).write, (*Cursor).read)
}

// TensorVectorType describes TensorVector to a registry. It is saved with the
// count of all that it was offered, so that sampling resumes fairly.
func TensorVectorType() elem.Type {
	return elem.Define((*TensorVector).TypeName(nil), savedVersion, func() *TensorVector { return new(TensorVector) },
		(*TensorVector).write, (*TensorVector).read)
}

// A saver writes fields until the first error, which it keeps.
type saver struct {
	elem.Writer
	err error
}

func (s *saver) numbers(numbers ...int) {
	for _, n := range numbers {
		if s.err == nil {
			s.err = s.WriteLong(int64(n))
		}
	}
}

func (s *saver) text(text string) {
	if s.err == nil {
		s.err = s.WriteString(text)
	}
}

func (s *saver) bytes(data []byte) {
	if s.err == nil {
		s.err = bulk.Write(s.Writer, data)
	}
}

func (s *saver) column(c Column) {
	s.text(c.Sort().String())
	s.numbers(c.items, len(c.shape))
	s.numbers(c.shape...)
	if c.typ == String && s.err == nil {
		c.data, s.err = c.Strings().Bytes(s.Env())
	}
	s.bytes(c.data)
}

// A loader reads fields until the first error, and then gives zeros.
type loader struct {
	elem.Reader
	version int
	err     error
}

func newLoader(r elem.Reader, version int) *loader {
	l := &loader{Reader: r, version: version}
	if version < 1 || version > savedVersion {
		l.err = fmt.Errorf("saved in version %d of its layout, where this program reads versions up to %d", version, savedVersion)
	}
	return l
}

func (l *loader) number(low, high int) int {
	var n int64
	if l.err == nil {
		n, l.err = l.ReadLong()
	}
	if l.err == nil && (n < int64(low) || n > int64(high)) {
		l.err = fmt.Errorf("corrupt: the number %d is not between %d and %d", n, low, high)
		return 0
	}
	return int(n)
}

func (l *loader) text() (text string) {
	if l.err == nil {
		text, l.err = l.ReadString()
	}
	return text
}

func (l *loader) bytes() (data []byte) {
	if l.err == nil {
		data, l.err = bulk.Read(l.Reader)
	}
	return data
}

func (l *loader) column() (c Column) {
	name, items := l.text(), l.number(0, maxSaved)
	shape := make([]int, l.number(0, tensor.MaxDim))
	for i := range shape {
		shape[i] = l.number(0, math.MaxInt32)
	}
	data := l.bytes()
	var sort Sort
	if l.err == nil {
		sort, l.err = ParseSort(name)
	}
	switch {
	case l.err != nil:
	case sort.Type == String:
		var texts utf8buf.Strings
		texts, l.err = utf8buf.FromBytes(l.Env(), data, items)
		c = FromStrings(texts)
	default:
		c, l.err = FromBytes(sort.Type, data, items, shape...)
	}
	if l.err == nil {
		c, l.err = c.WithLogical(sort.Logical)
	}
	return c
}

func (d *Dataset) write(w elem.Writer) error {
	return writeChunks(w, func(yield func(*Dataset, error) bool) { yield(d.Snapshot(), nil) })
}

// writeChunks writes the contents of a saved dataset that has all the batches.
func writeChunks(w elem.Writer, batches Batches) error {
	s := saver{Writer: w}
	var model *contents
	for batch, err := range batches {
		if err != nil {
			return err
		}
		c := batch.contents()
		if model == nil {
			model = new(c.blank())
			s.schema(c.schema)
		} else if c, err = c.fit(w.Env(), model); err != nil {
			return err
		}
		for chunk := range c.slice(0, c.records).Chunks(savedChunk) {
			if s.chunk(chunk.contents()); s.err != nil {
				return s.err
			}
		}
	}
	s.numbers(0)
	return s.err
}

func (s *saver) chunk(c contents) {
	s.numbers(1)
	for i, column := range c.columns {
		// A script may have written to the lengths, which moves no list.
		if domain := c.schema.fields[i].Opens; domain > 0 && s.err == nil {
			column, _, s.err = c.lists[domain-1].gather(s.Env(), []span{{To: column.items}}, column.items)
		}
		s.column(column)
	}
}

// fit gives a later batch the order and the types of the first.
func (c contents) fit(env *work.Env, model *contents) (_ contents, err error) {
	if err := c.arrange(model.schema); err != nil {
		return c, err
	}
	c.columns = slices.Clone(c.columns)
	for i, column := range c.columns {
		want := &model.columns[i]
		if column.items == 0 {
			c.columns[i] = *want
		} else if !column.sameSort(want) {
			if c.columns[i], err = column.Cast(env, want.Sort(), Casting{}); err != nil || !want.Sort().Admits(column.Sort()) || !c.columns[i].sameSort(want) {
				return c, fmt.Errorf("field %q is %v in this batch, but %v in the first", c.schema.fields[i].Name, column, want)
			}
		}
	}
	return c, nil
}

// readChunks reads a saved dataset, and emits each chunk as it comes.
func readChunks(r elem.Reader, version int, emit func(*Dataset) error) error {
	l := newLoader(r, version)
	schema := l.schema()
	if l.err != nil {
		return l.err
	}
	most := math.MaxInt / maxSaved
	if schema.Len() == 0 {
		most = 1 // chunks of no columns would cost no bytes
	}
	// Version 1 counts its chunks, and version 2 has a 1 before each and a 0 after the last.
	columns := make([]Column, schema.Len())
	for left := l.number(1, most); left > 0; {
		for i := range columns {
			columns[i] = l.column()
		}
		if l.err != nil {
			return l.err
		}
		chunk, err := schema.Bind(r.Env(), columns)
		if err == nil {
			err = emit(chunk)
		}
		if err != nil {
			return err
		}
		if left--; version > 1 {
			left = l.number(0, 1)
		}
	}
	return l.err
}

func (d *Dataset) read(r elem.Reader, version int) error {
	var chunks []*Dataset
	err := readChunks(r, version, func(chunk *Dataset) error {
		chunks = append(chunks, chunk)
		return nil
	})
	if err != nil {
		return err
	}
	return d.Append(r.Env(), chunks...)
}

func (c *Cursor) write(w elem.Writer) error {
	c.mu.Lock()
	position, started := c.position, c.started
	c.mu.Unlock()
	if !started {
		position = -1
	}
	s := saver{w, w.WriteValue(elem.Ref(c.data))}
	s.numbers(position, c.first, c.last)
	if !c.ordered {
		s.numbers(0)
		return s.err
	}
	s.numbers(1)
	s.column(FromSlice(c.order))
	return s.err
}

func (c *Cursor) read(r elem.Reader, version int) error {
	l := newLoader(r, version)
	if l.err != nil {
		return l.err
	}
	data, err := elem.ReadObject[*Dataset](r, "a dataset")
	if err != nil {
		return err
	}
	position := l.number(-1, math.MaxInt)
	c.data, c.position, c.started = data, max(position, 0), position >= 0
	c.first, c.last, c.ordered = l.number(0, maxSaved), l.number(-1, maxSaved), l.number(0, 1) == 1
	if !c.ordered {
		c.position = min(c.position, maxSaved)
		return l.err
	}
	order := l.column()
	if l.err == nil && order.typ != Long {
		return errors.New("corrupt: the order of a cursor is not a list of indices")
	}
	c.order = elements[int64](order.data)
	return l.err
}

func (v *TensorVector) write(w elem.Writer) error {
	columns, offered := v.state()
	s := saver{Writer: w}
	s.numbers(offered, len(columns))
	for _, column := range columns {
		s.column(column)
	}
	return s.err
}

func (v *TensorVector) read(r elem.Reader, version int) error {
	l := newLoader(r, version)
	v.offered = l.number(0, math.MaxInt/2)
	for n := l.number(0, v.offered); n > 0 && l.err == nil; n-- {
		v.columns = append(v.columns, l.column())
	}
	return l.err
}
