package record

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/digits"
	"github.com/wicklua/wick/core/dataset/internal/nested"
	"github.com/wicklua/wick/core/work"
)

// A Shape infers fields and types from rows. Integers give Long, other numbers
// Double, and a member that a row lacks is null there. A list of pairs whose
// two halves could not share a list is a map. A Shape is for one goroutine.
type Shape struct {
	env     *work.Env
	options dataset.ReadOptions
	filter  *nested.Flattener
	root    form
	rows    int
	forms   int
}

// A form is all that has been seen at one place in the rows.
type form struct {
	path string
	seen [Empty + 1]int // for each kind, the first row that had it, from 1

	// Numbers.
	typed, untyped bool
	typ            dataset.Type
	huge           bool // whether it has a uint64 that is too large for an int64
	overlong       int  // the first row with a fraction that a double would round
	inexact        int  // the first row with an integer that a double would round

	// Lists. Those directly inside another list keep their first items apart,
	// in case they turn out to be the keys of a map.
	size        int // of them all, or -1
	loose       bool
	first, item *form

	// Structs.
	names   []string
	members []*form // nil where the member is not wanted
	index   map[string]int
}

// NewShape returns a Shape that has seen no rows.
func NewShape(env *work.Env, options dataset.ReadOptions) *Shape {
	return &Shape{env: env, options: options, filter: nested.NewFlattener(env, options, nil)}
}

// Observe takes note of the next row.
func (s *Shape) Observe(row Row) error {
	if s.rows++; row[0].Kind != Struct && row[0].Kind != Empty {
		return fmt.Errorf("a record must have named fields, but this is %v", row[0].Kind)
	}
	_, err := s.observe(&s.root, row, 0, false)
	return err
}

var errTooDeep = fmt.Errorf("values are nested more than %d deep", dataset.MaxDepth)

func (s *Shape) observe(f *form, row Row, depth int, inList bool) (rest Row, err error) {
	t, rest := &row[0], row[1:]
	first := f.seen[t.Kind] == 0
	if first {
		if f.seen[t.Kind] = s.rows; depth > dataset.MaxDepth {
			return nil, errTooDeep
		}
	}
	switch t.Kind {
	case Int, Float:
		f.untyped = f.untyped || !t.Typed || f.typed && f.typ != t.Type
		f.typed, f.typ = true, t.Type
		if f.inexact == 0 && t.inexact() {
			f.inexact = s.rows
		}
		if f.huge = f.huge || t.huge(); f.overlong == 0 && t.Kind == Float && digits.Overlong(t.Text, t.Float) {
			f.overlong = s.rows
		}
	case Empty:
		f.size = -1
	case List:
		if f.loose = f.loose || !t.Typed; first && f.size == 0 {
			f.size = t.Len
		} else if f.size != t.Len {
			f.size = -1
		}
		for i := 0; i < t.Len && err == nil; i++ {
			item := &f.item
			if i == 0 && inList {
				item = &f.first
			}
			if *item == nil {
				*item, err = s.newForm(f.path + ":values")
			}
			if err == nil {
				rest, err = s.observe(*item, rest, depth+1, true)
			}
		}
	case Struct:
		for i := 0; i < t.Len && err == nil; i++ {
			var member *form
			if member, err = s.member(f, rest[0].Key, i); member == nil {
				rest = rest.skip()
			} else {
				rest, err = s.observe(member, rest, depth+1, false)
			}
		}
	}
	return rest, err
}

func (t *Token) huge() bool { return t.Unsigned && t.Int < 0 }

// inexact reports whether t is an integer that a double would round.
func (t *Token) inexact() bool {
	if t.Kind == Int {
		return t.huge() || t.Int >= 1<<63-512 || int64(float64(t.Int)) != t.Int
	}
	return len(t.Text) > 18 && !bytes.ContainsAny(t.Text, ".eE")
}

func (s *Shape) newForm(path string) (*form, error) {
	if s.forms++; s.forms > 2*dataset.MaxFields {
		return nil, fmt.Errorf("the records have more than %d different fields", dataset.MaxFields)
	}
	return &form{path: path}, s.env.Allow(s.forms, len(path))
}

// member returns the form of a struct's member, which is likely to be its i-th.
func (s *Shape) member(f *form, key []byte, i int) (member *form, err error) {
	if i < len(f.names) && f.names[i] == string(key) {
		return f.members[i], nil
	}
	if i, ok := f.index[string(key)]; ok {
		return f.members[i], nil
	}
	path := nested.Member(f.path, string(key), len(f.names))
	if member, err = s.newForm(path); err != nil {
		return nil, err
	}
	if f == &s.root && !s.filter.Wants(path) {
		member = nil
	}
	f.add(string(key), member)
	return member, nil
}

func (f *form) add(name string, member *form) {
	if f.index == nil {
		f.index = map[string]int{}
	}
	f.index[name], f.names, f.members = len(f.names), append(f.names, name), append(f.members, member)
}

// merge returns a form that has seen what either has. Both may be nil.
func merge(a, b *form) *form {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	earliest := func(x, y int) int { return cmp.Or(min(x, y), x, y) } // 0 is never
	m := &form{
		path: a.path, size: -1, loose: a.loose || b.loose, first: merge(a.first, b.first), item: merge(a.item, b.item),
		typed: a.typed || b.typed, untyped: a.untyped || b.untyped || a.typed && b.typed && a.typ != b.typ,
		typ: max(a.typ, b.typ), inexact: earliest(a.inexact, b.inexact),
		huge: a.huge || b.huge, overlong: earliest(a.overlong, b.overlong),
	}
	for kind := range m.seen {
		m.seen[kind] = earliest(a.seen[kind], b.seen[kind])
	}
	switch {
	case a.size == b.size || b.seen[List]+b.seen[Empty] == 0:
		m.size = a.size
	case a.seen[List]+a.seen[Empty] == 0:
		m.size = b.size
	}
	for _, f := range [...]*form{a, b} {
		for i, name := range f.names {
			if j, ok := m.index[name]; ok {
				m.members[j] = merge(m.members[j], f.members[i])
			} else {
				m.add(name, f.members[i])
			}
		}
	}
	return m
}
