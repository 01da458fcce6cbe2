package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wicklua/wick/core/dataset/internal/form"
)

// FormedSchema returns the schema of some of the fields of a file's tree, whose
// names then mean nothing. It is for the formats of this module.
func FormedSchema(tree *form.Node, names []string) (*Schema, error) {
	if len(names) > MaxFields {
		return nil, fmt.Errorf("%d fields exceed the limit of %d", len(names), MaxFields)
	}
	s := &Schema{fields: make([]Field, len(names)), byName: make(map[string]int, len(names)), tree: tree, masks: map[int]string{}}
	for i, name := range names {
		if _, seen := s.byName[name]; seen || name == "" {
			return nil, fmt.Errorf("field %q appears twice", name)
		}
		s.byName[name] = i
	}
	owners := make([]int, len(names)) // for each field, its lengths field or -1
	if err := s.place(tree, -1, owners); err != nil {
		return nil, err
	}
	for i, name := range names {
		field := &s.fields[i]
		if field.Name == "" || owners[i] >= i {
			return nil, fmt.Errorf("field %q is out of its place in the records", name)
		}
		if owners[i] >= 0 {
			field.Domain = s.fields[owners[i]].Opens
		}
		if field.Opens > 0 {
			s.openers = append(s.openers, i)
			field.Opens = len(s.openers)
		}
	}
	return s, nil
}

// place names the fields of a node and of those under it, and notes their owners.
func (s *Schema) place(n *form.Node, owner int, owners []int) error {
	for _, name := range [...]string{n.Mask, n.Field} {
		if i, ok := s.byName[name]; ok && s.fields[i].Name != "" {
			return errors.New("corrupt: one field is in two places of the records")
		} else if ok {
			s.fields[i].Name, owners[i] = name, owner
		}
	}
	if i, ok := s.byName[n.Mask]; ok {
		s.masks[i] = n.Path
	}
	if n.Kind == form.List && n.Field != "" {
		var ok bool
		if owner, ok = s.byName[n.Field]; !ok {
			return nil
		}
		s.fields[owner].Opens = 1 // to be numbered in the order of the fields
	}
	for _, child := range n.Children {
		if err := s.place(child, owner, owners); err != nil {
			return err
		}
	}
	return nil
}

// formOfColumn returns the node of a top-level field, with a list for each axis of its items.
func formOfColumn(name string, shape []int) *form.Node {
	top := &form.Node{Name: name, Path: name}
	n := top
	for _, size := range shape {
		n.Kind, n.Size, n.Children = form.List, max(size, 1), []*form.Node{{Path: n.Path + ":values"}}
		n = n.Children[0]
	}
	n.Field = name
	return top
}

// Form returns the tree of the file that the fields came from, or nil if their
// names imply one. It is for the formats of this module.
func (s *Schema) Form() *form.Node { return s.tree }

// subset returns the schema of some of the fields.
func (s *Schema) subset(names []string) (*Schema, error) {
	if s.tree == nil {
		return NewSchema(names...)
	}
	return FormedSchema(s.tree, names)
}

// under returns the fields that a name selects, in order. In a file's tree they
// come with the masks of the structs and lists around them. A name that is not
// in the tree selects what starts with it and a colon, as it does elsewhere.
func (s *Schema) under(name string) (chosen []int) {
	add := func(field string) {
		if i, ok := s.byName[field]; ok {
			chosen = append(chosen, i)
		}
	}
	var visit func(n *form.Node, inside bool)
	visit = func(n *form.Node, inside bool) {
		before := len(chosen)
		if inside = inside || n != s.tree && (n.Path == name || n.Field == name); inside {
			add(n.Field)
		}
		for _, child := range n.Children {
			visit(child, inside && n.Field != name || inside && n.Path == name)
		}
		if len(chosen) > before || n.Mask == name {
			add(n.Mask)
		}
	}
	if s.tree != nil {
		visit(s.tree, false)
	}
	if len(chosen) == 0 {
		for i, field := range s.fields {
			if Under(field.Name, name) {
				chosen = append(chosen, i)
			}
		}
	}
	slices.Sort(chosen)
	return chosen
}
