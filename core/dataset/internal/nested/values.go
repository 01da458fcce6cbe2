package nested

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/utf8buf"
)

// values adds the column of a leaf, or of fixed-size lists around one, and its
// masks. That of an inner axis has the shape of the axes down to it.
func (f *Flattener) values(n *Node, node *form.Node, p policy) (err error) {
	name := f.name(node.Path)
	lineage, nodes, shapes := []*Node{n}, []*form.Node{node}, [][]int{nil}
	for last := n; last.Kind == List; last = last.Item() {
		if wrong := last.misfit(); wrong >= 0 {
			return fmt.Errorf("field %q has %d items in row %d, where its size is fixed at %d",
				name, last.Start(wrong+1)-last.Start(wrong), f.rowOf(wrong*n.Len/last.Len)+1, last.Size)
		}
		if err := last.Pad(f.env); err != nil {
			return err
		}
		outer, sizes := nodes[len(nodes)-1], last.Shape
		if sizes == nil {
			sizes = []int{last.Size}
		}
		outer.Children = []*form.Node{last.Item().bare(f.claim(outer.Path + ":values"))}
		lineage, nodes = append(lineage, last.Item()), append(nodes, outer.Children[0])
		shapes = append(shapes, slices.Concat(shapes[len(shapes)-1], sizes))
	}
	last := len(lineage) - 1
	column, err := f.fill(lineage[last], p)
	if err != nil {
		return fmt.Errorf("the fill value of field %q: %w", name, err)
	}
	if column, err = column.Reshape(n.Len, shapes[last]...); err != nil {
		return fmt.Errorf("field %q: %w", name, err)
	}
	nodes[last].Field = f.add(node.Path, name, column)
	err = f.nulls(node, p, n.Valid, n.Len)
	for i := 1; i <= last && err == nil; i++ {
		inner, valid := f.policy(f.name(nodes[i].Path), lineage[i].Masked), lineage[i].ownNulls(lineage[i-1])
		if i == last && column.Logical().Meaning == dataset.Null { // which has no value to show, even in a null list
			valid = lineage[i].Valid
		}
		inner.mask = inner.mask && (lineage[i].Nullable || lineage[i].Masked || valid != nil)
		err = f.nulls(nodes[i], inner, valid, n.Len, shapes[i]...)
	}
	return err
}

// fill returns the values of a leaf with its nulls replaced, which are zeros or empty so far.
func (f *Flattener) fill(n *Node, p policy) (column dataset.Column, err error) {
	column = n.Values
	// A fill value that the logical type lacks makes the column plain.
	if meaning := column.Logical().Meaning; p.allowed && !p.mask && meaning == dataset.Null || p.fill.Number < 0 && meaning == dataset.Unsigned {
		if column, err = column.Convert(f.env, column.Type(), n.Valid); err != nil {
			return column, err
		}
	}
	if bytes.IndexByte(n.Valid, 0) < 0 || !p.allowed {
		return column, nil
	}
	filler, err := f.filler(column.Sort(), p.fill)
	if err != nil {
		return column, err
	}
	if column.Type() != dataset.String {
		for i := 0; i < n.Len && p.fill.Number != 0; i++ {
			if n.Valid[i] == 0 {
				copy(column.Bytes()[i*len(filler):], filler)
			}
		}
		return column, nil
	}
	if len(filler) == 0 {
		return column, nil
	}
	var filled utf8buf.Builder
	for i, present := range n.Valid {
		text := filler
		if present != 0 {
			text = column.Strings().At(i)
		}
		if err := filled.Add(f.env, text); err != nil {
			return column, err
		}
	}
	return dataset.FromStrings(filled.Strings()).WithLogical(column.Logical())
}

// filler returns the bytes of the element that stands for a null.
func (f *Flattener) filler(sort dataset.Sort, fill dataset.Fill) (_ []byte, err error) {
	one := dataset.FromSlice([]float64{fill.Number})
	if fill.Integer != 0 && sort.Logical.Meaning != dataset.Null {
		one = dataset.FromSlice([]int64{fill.Integer})
	}
	switch l := sort.Logical; {
	case l.Meaning == dataset.Null:
		return one.Bytes(), nil
	case sort.Type == dataset.Bool && fill.Number != 1:
		return []byte{0}, nil // so that one fill, such as -1, can serve a whole file
	case sort.Type == dataset.String && l.Meaning != dataset.Decimal:
		if fill.Text == "" {
			return make([]byte, min(FixedSize(l), 1<<10)), nil
		}
		one, err = dataset.Repeat(f.env, fill.Text, sort.String(), 1)
	default:
		one, err = one.Cast(f.env, sort, dataset.Casting{})
	}
	if err != nil {
		return nil, err
	}
	return Element(&one, 0), nil
}
