package dataset

import (
	"errors"
	"math"

	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/tensor"
)

func (s *saver) flags(flags ...bool) {
	bits := 0
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	s.numbers(bits)
}

func (s *saver) schema(schema *Schema) {
	s.numbers(schema.Len())
	for _, field := range schema.fields {
		s.text(field.Name)
	}
	if s.flags(schema.tree != nil); schema.tree != nil {
		s.node(schema.tree)
	}
}

func (l *loader) schema() (schema *Schema) {
	var names []string
	for n := l.number(0, MaxFields); n > 0 && l.err == nil; n-- {
		names = append(names, l.text())
	}
	var tree *form.Node
	if l.version > 1 && l.number(0, 1) == 1 {
		if tree = l.node(0); l.err == nil && (tree.Kind != form.Struct || tree.Mask != "") {
			l.err = errTree
		}
	}
	if l.err == nil {
		schema, l.err = (&Schema{tree: tree}).subset(names)
	}
	return schema
}

var errTree = errors.New("corrupt: the tree of its records is malformed")

// textsOf returns the strings of a node, in the order in which they are saved.
func textsOf(n *form.Node) []*string {
	return []*string{&n.Name, &n.Path, &n.Field, &n.Mask, &n.Variant, &n.Index, &n.Annotation}
}

func (s *saver) node(n *form.Node) {
	s.numbers(int(n.Kind), n.Size)
	s.flags(n.Map, n.Nullable, n.Unnamed, n.Ordered, n.Categories != nil)
	for _, text := range textsOf(n) {
		s.text(*text)
	}
	s.numbers(len(n.Shape))
	s.numbers(n.Shape...)
	if n.Categories != nil {
		s.column(FromStrings(*n.Categories))
	}
	s.numbers(len(n.Metadata))
	for _, pair := range n.Metadata {
		s.text(pair[0])
		s.text(pair[1])
	}
	s.numbers(len(n.Children))
	for _, child := range n.Children {
		s.node(child)
	}
}

func (l *loader) node(depth int) *form.Node {
	n := &form.Node{Kind: form.Kind(l.number(0, int(form.List))), Size: l.number(0, math.MaxInt32)}
	flags := l.number(0, 31)
	n.Map, n.Nullable, n.Unnamed, n.Ordered = flags&1 != 0, flags&2 != 0, flags&4 != 0, flags&8 != 0
	for _, text := range textsOf(n) {
		*text = l.text()
	}
	for left := l.number(0, tensor.MaxDim); left > 0; left-- {
		n.Shape = append(n.Shape, l.number(1, math.MaxInt32))
	}
	if flags&16 != 0 {
		n.Categories = new(l.column().Strings())
	}
	for left := l.number(0, math.MaxInt32); left > 0 && l.err == nil; left-- {
		n.Metadata = append(n.Metadata, [2]string{l.text(), l.text()})
	}
	left := l.number(0, MaxFields)
	sound := [...]bool{
		form.Leaf:   left == 0 && n.Size == 0 && !n.Map,
		form.Struct: n.Field == "" && n.Size == 0 && !n.Map,
		form.List:   left == 1 && (n.Field != "" || n.Size > 0 && !n.Map),
	}[n.Kind]
	if l.err == nil && (!sound || depth > 2*MaxDepth+2) {
		l.err = errTree
	}
	for ; left > 0 && l.err == nil; left-- {
		n.Children = append(n.Children, l.node(depth+1))
	}
	return n
}
