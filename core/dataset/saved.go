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
)

const (
	savedVersion = 1
	savedChunk   = 4 << 20 // bytes of records in a chunk
	maxSaved     = 1 << 40 // the most items in a chunk, so that no sum of counts overflows
)

// DatasetType describes Dataset to a registry. It is saved as the names and
// then chunks of a few megabytes, so that it can be read a chunk at a time.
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
	s.text(c.typ.String())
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
	err error
}

func newLoader(r elem.Reader, version int) *loader {
	if version != savedVersion {
		return &loader{r, fmt.Errorf("saved in version %d of its layout, where this program reads version %d", version, savedVersion)}
	}
	return &loader{Reader: r}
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
	var typ Type
	if l.err == nil {
		typ, l.err = ParseType(name)
	}
	switch {
	case l.err != nil:
	case typ == String:
		var texts utf8buf.Strings
		texts, l.err = utf8buf.FromBytes(l.Env(), data, items)
		c = FromStrings(texts)
	default:
		c, l.err = FromBytes(typ, data, items, shape...)
	}
	return c
}

func (d *Dataset) write(w elem.Writer) error {
	d = d.Snapshot()
	s, schema := saver{Writer: w}, d.Schema()
	s.numbers(schema.Len())
	for _, field := range schema.fields {
		s.text(field.Name)
	}
	chunks := slices.Collect(d.Chunks(savedChunk))
	s.numbers(len(chunks))
	for i := 0; i < len(chunks) && s.err == nil; i++ {
		c := chunks[i].contents()
		for j, column := range c.columns {
			// A script may have written to the lengths, which moves no list.
			if domain := schema.fields[j].Opens; domain > 0 && s.err == nil {
				column, _, s.err = c.lists[domain-1].gather(w.Env(), []span{{0, column.items}}, column.items)
			}
			s.column(column)
		}
	}
	return s.err
}

// readChunks reads a saved dataset, and emits each chunk as it comes.
func readChunks(r elem.Reader, version int, emit func(*Dataset) error) error {
	l := newLoader(r, version)
	var names []string
	for n := l.number(0, MaxFields); n > 0 && l.err == nil; n-- {
		names = append(names, l.text())
	}
	most := math.MaxInt / maxSaved
	if len(names) == 0 {
		most = 1 // chunks of no columns would cost no bytes
	}
	chunks := l.number(1, most)
	if l.err != nil {
		return l.err
	}
	schema, err := NewSchema(names...)
	if err != nil {
		return err
	}
	columns := make([]Column, len(names))
	for range chunks {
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
	}
	return nil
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
