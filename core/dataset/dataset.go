package dataset

import (
	"fmt"
	"iter"
	"slices"
	"sort"
	"sync"

	"github.com/wicklua/wick/core/internal/hugepage"
	"github.com/wicklua/wick/core/work"
)

// Dataset is a consistent set of named columns. It is safe for concurrent use:
// each call sees the records as they were at one instant, and batches are not
// affected by later appends and trims. The zero value has no fields.
type Dataset struct {
	mu      sync.Mutex
	current contents

	// A view is cut from its source's contents only when all of it is needed,
	// since most batches are just asked for their length and a few columns.
	uncut    bool
	from, to int
}

// contents is a dataset at one instant. Its slices are never written below
// their lengths, so a copy can be read without the lock.
type contents struct {
	schema  *Schema
	records int
	columns []Column
	lists   []boundaries // for each domain but the root
}

// boundaries holds the running sum of a lengths field, with one entry more
// than there are lists. That of a view need not start at 0.
type boundaries []int64

// start returns the index of the first item of list i.
func (b boundaries) start(i int) int { return int(b[i] - b[0]) }

// total returns the number of items in all the lists.
func (b boundaries) total() int { return b.start(len(b) - 1) }

// extend appends the lists of more, for which b has room.
func (b boundaries) extend(more boundaries) boundaries {
	shift := b[len(b)-1] - more[0]
	for _, end := range more[1:] {
		b = append(b, end+shift)
	}
	return b
}

// CountError reports a field with the wrong number of items.
type CountError struct {
	Field     string
	Has, Want int

	// Source is the field that calls for Want items: the one that holds the
	// lengths of Field, or else the first of the root.
	Source string
	summed bool
}

func (e *CountError) Error() string {
	verb := "has"
	if e.summed {
		verb = "adds up to"
	}
	return fmt.Sprintf("field %q has %d items, but %q %s %d", e.Field, e.Has, e.Source, verb, e.Want)
}

// New returns a dataset that shares the given columns, after checking that
// they are consistent. The lengths are read now: writing to them later moves
// no list.
func New(env *work.Env, names []string, columns []Column) (*Dataset, error) {
	schema, err := NewSchema(names...)
	if err != nil {
		return nil, err
	}
	return schema.Bind(env, columns)
}

// Bind is [New] for names that have been worked out already.
func (s *Schema) Bind(env *work.Env, columns []Column) (*Dataset, error) {
	if len(columns) != s.Len() {
		return nil, fmt.Errorf("%d columns for %d fields", len(columns), s.Len())
	}
	c := contents{schema: s, columns: slices.Clone(columns), lists: make([]boundaries, s.Domains()-1)}
	for i, field := range s.fields {
		column := &c.columns[i]
		column.narrow(0, column.items)
		if i == 0 {
			c.records = column.items
		}
		if want := c.items(field.Domain); column.items != want {
			mismatch := &CountError{Field: field.Name, Has: column.items, Want: want, Source: s.fields[0].Name}
			if field.Domain > 0 {
				mismatch.Source, mismatch.summed = s.fields[s.Opener(field.Domain)].Name, true
			}
			return nil, mismatch
		}
		if field.Opens > 0 {
			var err error
			if c.lists[field.Opens-1], err = sumLengths(env, field.Name, column); err != nil {
				return nil, err
			}
		}
	}
	if err := s.checkInhabited(); err != nil {
		return nil, err
	}
	return &Dataset{current: c}, nil
}

func sumLengths(env *work.Env, name string, lengths *Column) (boundaries, error) {
	if lengths.items == 0 {
		*lengths = Column{typ: Int, width: 1}
	}
	if lengths.typ != Int || len(lengths.shape) > 0 {
		return nil, fmt.Errorf("field %q holds lengths, so it must be a vector of Int, not of %v", name, lengths)
	}
	sums, err := work.Make[int64](env, lengths.items+1)
	if err != nil {
		return nil, err
	}
	hugepage.Prefer(sums)
	for i, n := range elements[int32](lengths.data) {
		if n < 0 {
			return nil, fmt.Errorf("field %q has the negative length %d at item %d", name, n, i+1)
		}
		sums[i+1] = sums[i] + int64(n)
	}
	return sums, nil
}

func (d *Dataset) contents() contents {
	d.mu.Lock()
	defer d.mu.Unlock()
	return *d.settle()
}

// settle returns the contents to a caller that holds the lock.
func (d *Dataset) settle() *contents {
	switch {
	case d.uncut:
		d.current, d.uncut = d.current.cut(d.from, d.to), false
	case d.current.schema == nil:
		d.current.schema = new(Schema)
	}
	return &d.current
}

// TypeName returns "dataset.Dataset".
func (*Dataset) TypeName() string { return "dataset.Dataset" }

// Len returns the number of records.
func (d *Dataset) Len() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.uncut {
		return d.to - d.from
	}
	return d.current.records
}

// Schema returns the fields and their domains.
func (d *Dataset) Schema() *Schema { return d.contents().schema }

// Snapshot returns a view of the present records, for work that takes several
// calls while others may append.
func (d *Dataset) Snapshot() *Dataset {
	c := d.contents()
	return c.slice(0, c.records)
}

// Column returns the named column.
func (d *Dataset) Column(name string) (column Column, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	c := &d.current
	if !d.uncut {
		c = d.settle()
	}
	i, err := c.schema.Index(name)
	if err != nil {
		return column, err
	}
	if column = c.columns[i]; d.uncut {
		domain := c.schema.fields[i].Domain
		column.narrow(c.offset(domain, d.from), c.offset(domain, d.to))
	}
	return column, nil
}

// Columns returns every column, in the order of the schema.
func (d *Dataset) Columns() []Column { return slices.Clone(d.contents().columns) }

// Boundaries returns where each list of a domain starts among its items, and
// then where the last one ends, all relative to the first entry. The caller
// must not change them.
func (d *Dataset) Boundaries(domain int) []int64 { return slices.Clip(d.contents().lists[domain-1]) }

// items returns the number of items in a domain.
func (c *contents) items(domain int) int {
	if domain == 0 {
		return c.records
	}
	return c.lists[domain-1].total()
}

// offset returns how many items of a domain come before a record.
func (c *contents) offset(domain, record int) int {
	if domain == 0 {
		return record
	}
	return c.lists[domain-1].start(c.offset(c.schema.parent(domain), record))
}

// offsets appends, for each domain, how many items come before a record.
func (c *contents) offsets(dst []int, record int) []int {
	root := len(dst)
	dst = append(dst, record)
	for i, lists := range c.lists {
		dst = append(dst, lists.start(dst[root+c.schema.parent(i+1)]))
	}
	return dst
}

// Offsets returns Caffe2's offset matrix, with an item for each record and one
// more. Item k says, for each domain, how many items come before record k.
func (d *Dataset) Offsets(env *work.Env) (Column, error) {
	c := d.contents()
	domains := c.schema.Domains()
	if err := env.Allow(c.records+1, 8*domains); err != nil {
		return Column{}, err
	}
	matrix := make([]int64, 0, (c.records+1)*domains)
	var row []int
	for record := range c.records + 1 {
		if err := poll(env, record); err != nil {
			return Column{}, err
		}
		row = c.offsets(row[:0], record)
		for _, offset := range row {
			matrix = append(matrix, int64(offset))
		}
	}
	return FromBytes(Long, FromSlice(matrix).data, c.records+1, domains)
}

// Slice returns the records from one index up to another, as views.
func (d *Dataset) Slice(from, to int) (*Dataset, error) {
	c := d.contents()
	if from < 0 || from > to || to > c.records {
		return nil, fmt.Errorf("records %d to %d are out of range: there are %d", from+1, to, c.records)
	}
	return c.slice(from, to), nil
}

func (c *contents) slice(from, to int) *Dataset {
	return &Dataset{current: *c, uncut: true, from: from, to: to}
}

func (c *contents) cut(from, to int) contents {
	var room [2][8]int
	starts, ends := c.offsets(room[0][:0], from), c.offsets(room[1][:0], to)
	view := contents{c.schema, to - from, slices.Clone(c.columns), slices.Clone(c.lists)}
	for i, field := range c.schema.fields {
		start, end := starts[field.Domain], ends[field.Domain]
		view.columns[i].narrow(start, end)
		if field.Opens > 0 {
			view.lists[field.Opens-1] = c.lists[field.Opens-1][start : end+1 : end+1]
		}
	}
	return view
}

// Chunks cuts the records into views of at most the given number of bytes, or
// of one record if that is larger. It yields one view even of no records.
func (d *Dataset) Chunks(bytes int) iter.Seq[*Dataset] {
	c := d.contents()
	return func(yield func(*Dataset) bool) {
		for from := 0; ; {
			fit := sort.Search(c.records-from, func(n int) bool { return c.bytes(from, from+n+1) > bytes })
			to := min(from+max(fit, 1), c.records)
			if !yield(c.slice(from, to)) || to == c.records {
				return
			}
			from = to
		}
	}
}

// bytes returns the size of a range of records.
func (c *contents) bytes(from, to int) int {
	starts, ends := c.offsets(nil, from), c.offsets(nil, to)
	total := 0
	for i, field := range c.schema.fields {
		column := c.columns[i]
		column.narrow(starts[field.Domain], ends[field.Domain])
		total += len(column.data)
		if column.typ == String {
			total += 8*column.items + len(column.Strings().Data())
		}
	}
	return total
}

// poll looks for a reason to stop, once in many turns of a loop.
func poll(env *work.Env, turn int) error {
	if turn&0xfff != 0xfff {
		return nil
	}
	return env.Err()
}
