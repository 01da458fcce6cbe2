package nested

import (
	"bytes"
	"fmt"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// A Sink is a file whose records all have one form.
type Sink struct {
	// Typed says that the file declares what may be null, and which strings are
	// text. A node that is not Nullable then has no Valid.
	Typed bool

	// Start gets the form of the first batch, and may change its types.
	Start func(tree *form.Node, first *dataset.Dataset, aliases Aliases) error

	// Write gets the records in that form, a few megabytes at a time.
	Write func(root *Node) error
}

// Drain writes all the batches.
func (k Sink) Drain(env *work.Env, batches dataset.Batches, notes dataset.Notes) error {
	s := settler{env: env, strict: k.Typed, rename: func(path string) string { return path }}
	var tree *form.Node
	for batch, err := range batches {
		if err == nil && tree == nil {
			tree, err = k.start(batch, notes)
		}
		if err != nil {
			return err
		}
		for chunk := range batch.Chunks(ChunkBytes) {
			root, _, err := Tree(chunk)
			if err == nil {
				root, err = s.settle(root, tree, "")
			}
			if err == nil && k.Typed {
				err = s.enforce(root, "")
			}
			if err == nil {
				err = k.Write(root)
			}
			if err != nil {
				return err
			}
			if s.row += root.Len; env.Err() != nil {
				return env.Err()
			}
		}
	}
	return nil
}

func (k Sink) start(batch *dataset.Dataset, notes dataset.Notes) (*form.Node, error) {
	root, aliases, err := Tree(batch)
	if err != nil {
		return nil, err
	}
	tree := root.Form("")
	if k.Typed {
		declare(root, tree, notes)
	}
	return tree, k.Start(tree, batch, aliases)
}

// declare makes the form under n agree with its values.
func declare(n *Node, f *form.Node, notes dataset.Notes) {
	for i, child := range n.Children {
		member := f.Children[i]
		member.Nullable = member.Nullable || child.ownNulls(n) != nil || member.Type == form.NullType
		if child.Kind == Leaf && child.Values.Sort() == (dataset.Sort{Type: dataset.String}) && !child.Values.IsText() {
			member.Type = dataset.Logical{Meaning: dataset.Binary}.String()
			notes.Tell("field %q was written as binary, since its strings are not all UTF-8", member.Path)
		}
		declare(child, member, notes)
	}
}

// enforce holds the nodes under n to what was declared.
func (s *settler) enforce(n *Node, path string) error {
	if wrong := n.misfit(); wrong >= 0 {
		return fmt.Errorf("field %q has %d items in row %d, where its size is fixed at %d", path, n.Start(wrong+1)-n.Start(wrong), s.rowOf(wrong)+1, n.Size)
	}
	if n.Kind == List {
		s.lists = append(s.lists, n)
		defer func() { s.lists = s.lists[:len(s.lists)-1] }()
	}
	for _, child := range n.Children {
		inner := path + ":values"
		if n.Kind == Struct {
			inner = Member(path, child.Name, 0)
		}
		if first := bytes.IndexByte(child.ownNulls(n), 0); first >= 0 && !child.Nullable {
			return fmt.Errorf("field %q is null in row %d, but the first records declared it never null", inner, s.rowOf(first)+1)
		}
		if child.Kind == Leaf && child.Values.Sort() == (dataset.Sort{Type: dataset.String}) && !child.Values.IsText() {
			return fmt.Errorf("field %q was text in the first records, but is not all UTF-8: give it the type binary", inner)
		}
		if err := s.enforce(child, inner); err != nil {
			return err
		}
	}
	for _, child := range n.Children { // only now, since the nulls of a node excuse those under it
		if !child.Nullable {
			child.Valid = nil
		}
	}
	return nil
}

// MaxCategories is the most entries of a dictionary whose order is remembered.
const MaxCategories = 1 << 16

// A Dictionary numbers the distinct values of a leaf, its categories first. The zero value is empty.
type Dictionary struct {
	Entries utf8buf.Builder // the bytes of each
	places  map[string]int32
	seeded  *utf8buf.Strings
}

// Encode returns the index of each item, with 0 for a null.
func (d *Dictionary) Encode(env *work.Env, n *Node) (indices []int32, err error) {
	if d.places == nil {
		d.places = map[string]int32{}
	}
	if n.Categories != nil && n.Categories != d.seeded {
		d.seeded = n.Categories
		size := max(n.Values.Type().Size(), FixedSize(n.Values.Logical()))
		for i := 0; i < d.seeded.Len() && err == nil; i++ {
			if entry := d.seeded.At(i); size == 0 || len(entry) == size {
				_, err = d.place(env, entry)
			}
		}
	}
	indices = make([]int32, n.Len)
	for i := 0; i < n.Len && err == nil; i++ {
		if !n.Null(i) {
			indices[i], err = d.place(env, Element(&n.Values, i))
		}
	}
	return indices, err
}

// Prime adds the zero of a leaf's type as an entry.
func (d *Dictionary) Prime(env *work.Env, n *Node) error {
	zero := make([]byte, max(n.Values.Type().Size(), FixedSize(n.Values.Logical())))
	if n.Values.Sort().Logical.Meaning == dataset.Decimal && len(zero) == 0 {
		zero = []byte("0")
	}
	_, err := d.place(env, zero)
	return err
}

func (d *Dictionary) place(env *work.Env, value []byte) (int32, error) {
	if i, ok := d.places[string(value)]; ok {
		return i, nil
	}
	i := int32(len(d.places))
	d.places[string(value)] = i
	return i, d.Entries.Add(env, value)
}

// TellSpelling notes the fields under n that a text file can hold only in an encoding.
func TellSpelling(n *form.Node, notes dataset.Notes) {
	if sort, _ := dataset.ParseSort(n.Type); sort.Logical.Meaning == dataset.Binary {
		notes.Tell("field %q is binary, and was written as base64", n.Path)
	}
	for _, child := range n.Children {
		TellSpelling(child, notes)
	}
}
