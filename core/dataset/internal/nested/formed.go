package nested

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/form"
)

// A restorer puts the columns of a dataset back into the tree of their file.
type restorer struct {
	d       *dataset.Dataset
	schema  *dataset.Schema
	columns []dataset.Column
	index   map[string]int
	pruned  bool // whether any node has lost all its fields
}

func restore(d *dataset.Dataset) (*Node, error) {
	r := restorer{d: d, schema: d.Schema(), columns: d.Columns(), index: map[string]int{}}
	for i, name := range r.schema.Names() {
		r.index[name] = i
	}
	tree := r.schema.Form()
	root, _, err := r.node(tree, d.Len())
	if root == nil && err == nil {
		root = &Node{Kind: Struct}
	}
	if r.pruned && err == nil {
		root.Metadata = root.Metadata.Altered()
	}
	return root, err
}

// scalars returns the elements of a field, of which there must be n.
func (r *restorer) scalars(i, n int) (dataset.Column, error) {
	column := r.columns[i]
	if column.Len()*column.Width() != n {
		return column, fmt.Errorf("field %q has %d items of %v, where its place in the records calls for %d elements",
			r.schema.Field(i).Name, column.Len(), column, n)
	}
	return column.Reshape(n)
}

// node returns the items of a form, or nil if it has no fields, and the place of the first of those.
func (r *restorer) node(f *form.Node, items int) (n *Node, first int, err error) {
	n = &Node{Name: f.Name, Kind: f.Kind, Size: f.Size, Map: f.Map, Traits: f.Traits, Len: items}
	first, present := r.index[f.Field]
	switch {
	case f.Kind == Leaf && present:
		n.Values, err = r.scalars(first, items)
	case f.Kind == List && present:
		n.Bounds = r.d.Boundaries(r.schema.Field(first).Opens)
		if _, err = r.scalars(first, items); err == nil {
			_, err = r.members(n, f, n.Start(items))
		}
	case f.Kind == List && f.Field == "" && items <= math.MaxInt/2/f.Size:
		first, err = r.members(n, f, items*f.Size)
	case f.Kind == Struct:
		first, err = r.members(n, f, items)
	}
	if err != nil {
		return nil, 0, err
	}
	present = present && f.Kind == Leaf || len(n.Children) > 0
	r.pruned = r.pruned || !present
	i, masked := r.index[f.Mask]
	switch n.Masked = masked; {
	case masked && r.columns[i].Type() != dataset.Bool && items > 0:
		return nil, 0, fmt.Errorf("field %q is a mask, so it must be Bool, not %v", f.Mask, r.columns[i])
	case masked:
		mask, err := r.scalars(i, items)
		if n.Valid = mask.Bytes(); !present { // a mask alone is a column like any other
			return &Node{Name: f.Name + dataset.MaskSuffix, Len: items, Values: mask}, i, err
		} else if err != nil {
			return nil, 0, err
		}
	case !present:
		return nil, 0, nil
	}
	n.Map = n.Map && n.Item().isPair()
	return n, first, n.checkNull()
}

// members gives n the children that have fields, in the order of those.
func (r *restorer) members(n *Node, f *form.Node, items int) (first int, _ error) {
	firsts := map[*Node]int{}
	for _, member := range f.Children {
		child, first, err := r.node(member, items)
		if err != nil {
			return 0, err
		}
		if child != nil {
			n.Children, firsts[child] = append(n.Children, child), first
		}
	}
	if len(n.Children) == 0 {
		return 0, nil
	}
	slices.SortFunc(n.Children, func(a, b *Node) int { return cmp.Compare(firsts[a], firsts[b]) })
	return firsts[n.Children[0]], nil
}

// isPair reports whether n could be the item of a map.
func (n *Node) isPair() bool {
	return n.Kind == Struct && !n.Nullable && n.Valid == nil && len(n.Children) == 2 &&
		n.Children[0].Name == "keys" && n.Children[1].Name == "values" && !n.Children[0].Nullable && n.Children[0].Valid == nil
}

// checkNull makes a leaf of the null type plain, if a script has given it values.
func (n *Node) checkNull() (err error) {
	if n.Values.Logical().Meaning == dataset.Null && n.Len > 0 && (n.Valid == nil || slices.Max(n.Valid) > 0) {
		n.Values, err = n.Values.WithLogical(dataset.Logical{})
	}
	return err
}
