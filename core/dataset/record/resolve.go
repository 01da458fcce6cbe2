package record

import (
	"fmt"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/nested"
)

// Builder returns a builder for the rows that were observed, or an error if
// they do not agree.
func (s *Shape) Builder() (*Builder, error) {
	chosen, err := s.filter.Choose(s.root.names)
	if err != nil {
		return nil, err
	}
	root := &column{kind: Struct, index: map[string]int{}, open: len(chosen) < len(s.root.names)}
	for _, i := range chosen {
		name := nested.Member("", s.root.names[i], i)
		member, err := s.resolve(s.root.members[i], name)
		if err != nil {
			return nil, err
		}
		root.add(s.root.names[i], member)
		member.node.Named(s.root.names[i], i)
	}
	return &Builder{env: s.env, root: root, flattener: s.filter, round: s.options.Round}, nil
}

// resolve settles what a place in the rows holds.
func (s *Shape) resolve(f *form, path string) (*column, error) {
	if f == nil {
		f = new(form)
	}
	sort, asked := s.options.SortOf(path)
	c, row := &column{path: path}, 0
	c.node.Nullable = true
	for kind := Bool; kind <= Empty; kind++ {
		switch {
		case f.seen[kind] == 0:
		case c.kind == Null, c.kind == Int && kind == Float:
			c.kind, row = kind, f.seen[kind]
		case c.kind >= List && kind == Empty:
		case asked && kind <= Text:
			c.kind = Text // to be converted from there
		default:
			return nil, fmt.Errorf("field %q is %v in row %d, but %v in row %d", path, c.kind, row, kind, f.seen[kind])
		}
	}
	switch c.kind {
	case Null:
		c.kind, c.node.As = Float, new(dataset.Logical{Meaning: dataset.Null}.Sort())
	case Int, Float:
		return c, s.resolveNumbers(c, f, sort, asked)
	case List, Empty:
		return c, s.resolveList(c, f)
	case Struct:
		c.index = map[string]int{}
		for i, name := range f.names {
			member, err := s.resolve(f.members[i], nested.Member(path, name, i))
			if err != nil {
				return nil, err
			}
			c.add(name, member)
			member.node.Named(name, i)
		}
	}
	return c, nil
}

func (s *Shape) resolveNumbers(c *column, f *form, sort dataset.Sort, asked bool) error {
	floating := sort.Type.IsFloat() && sort.Logical.Meaning == dataset.Plain
	switch {
	case asked && (f.inexact > 0 && (c.kind == Float || f.huge) || !floating && (c.kind == Float || sort.Type == dataset.String)):
		c.kind = Text // from which they are converted exactly
	case c.kind == Int && f.huge:
		c.kind, c.node.As = Text, new(dataset.Logical{Meaning: dataset.Unsigned, Bits: 64}.Sort())
	case c.kind == Float && f.inexact > 0:
		return fmt.Errorf("field %q has an integer in row %d that a Double would round, and numbers that a Long cannot hold: the option types can ask for a uint64, a decimal or a string", c.path, f.inexact)
	case !f.untyped:
		c.node.As = &dataset.Sort{Type: f.typ}
	case !asked && f.overlong > 0:
		s.options.Tell("field %q has more digits than a double keeps, first in row %d: the option types can ask for a decimal", c.path, f.overlong)
	}
	return nil
}

func (s *Shape) resolveList(c *column, f *form) error {
	if err := s.env.Err(); err != nil {
		return err
	}
	if c.kind = List; !f.loose && f.size > 0 {
		c.node.Size = f.size
	}
	items, path := merge(f.first, f.item), c.path+":values"
	var item *column
	var err error
	if items.holdsPairs() {
		item, err = s.resolvePair(items, path)
		c.node.Map = true
	} else {
		item, err = s.resolve(items, path)
	}
	if c.children = []*column{item}; err == nil && c.node.Size > 0 {
		item.node.Nullable = false // an element of a tensor
	}
	return err
}

// holdsPairs reports whether f has seen only lists of two, whose halves differ in kind.
func (f *form) holdsPairs() bool {
	if f == nil || f.size != 2 || f.first == nil || f.item == nil || f.class() != 1<<List || f.seen[Null] > 0 {
		return false
	}
	keys, values := f.first.class(), f.item.class()
	return keys < 1<<List && values != 0 && keys != values && f.first.seen[Null] == 0
}

// class returns a bit for each kind that was seen, among those that cannot mix.
func (f *form) class() (bits uint) {
	for kind, like := range [...]Kind{Bool: Bool, Int: Int, Float: Int, Text: Text, List: List, Struct: Struct, Empty: List} {
		if f.seen[kind] > 0 && like != Null {
			bits |= 1 << like
		}
	}
	return bits
}

func (s *Shape) resolvePair(f *form, path string) (*column, error) {
	keys, err := s.resolve(f.first, path+":keys")
	if err != nil {
		return nil, err
	}
	values, err := s.resolve(f.item, path+":values")
	if err != nil {
		return nil, err
	}
	pair := &column{kind: Struct, path: path, index: map[string]int{}, isPair: true}
	keys.node.Nullable = false
	pair.add("keys", keys)
	pair.add("values", values)
	return pair, nil
}
