package nested

import (
	"bytes"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// Absent is the pick of an item that is null.
const Absent = -1

// Nulls returns a node of the given form, with items that are all null.
func Nulls(env *work.Env, f *form.Node, items int) (_ *Node, err error) {
	n := &Node{Name: f.Name, Kind: f.Kind, Size: f.Size, Map: f.Map, Traits: f.Traits, Len: items}
	if n.Valid, err = work.Make[byte](env, items); err != nil {
		return nil, err
	}
	switch f.Kind {
	case Leaf:
		sort, _ := dataset.ParseSort(f.Type) // it was spelt by Sort.String
		n.Values, err = Zeros(env, sort, items)
	case List:
		n.Bounds, err = work.Make[int64](env, items+1)
		items = 0
	}
	n.Children = make([]*Node, len(f.Children))
	for i := 0; i < len(f.Children) && err == nil; i++ {
		n.Children[i], err = Nulls(env, f.Children[i], items)
	}
	return n, err
}

// Zeros returns a column of zeros, or of empty strings.
func Zeros(env *work.Env, sort dataset.Sort, items int) (column dataset.Column, err error) {
	if sort.Type == dataset.String {
		var texts utf8buf.Strings
		texts, err = utf8buf.Blank(env, items)
		column = dataset.FromStrings(texts)
	} else if err = env.Allow(items, sort.Type.Size()); err == nil {
		column, err = dataset.FromBytes(sort.Type, make([]byte, items*sort.Type.Size()), items)
	}
	if err != nil {
		return column, err
	}
	return column.WithLogical(sort.Logical)
}

// Element returns the bytes of scalar or string i.
func Element(c *dataset.Column, i int) []byte {
	if size := c.Type().Size(); size > 0 {
		return c.Bytes()[i*size:][:size]
	}
	return c.Strings().At(i)
}

// FixedSize returns the bytes in each value of a binary type, or 0 if that may vary.
func FixedSize(l dataset.Logical) int {
	switch l.Meaning {
	case dataset.UUID:
		return 16
	case dataset.Binary:
		return l.Bits / 8
	}
	return 0
}

// misfit returns a list that is not null and lacks the fixed size, or else -1.
func (n *Node) misfit() int {
	for i := 0; i < n.Len && n.Bounds != nil && n.Size > 0; i++ {
		if n.Start(i+1)-n.Start(i) != n.Size && !n.Null(i) {
			return i
		}
	}
	return -1
}

// Pad fills up the lists that lack their fixed size with nulls, so that they need no Bounds.
func (n *Node) Pad(env *work.Env) error {
	short := false
	for i := 0; i < n.Len && n.Bounds != nil && !short; i++ {
		short = n.Start(i+1)-n.Start(i) != n.Size
	}
	if short {
		picks, err := work.Make[int](env, n.Len*n.Size)
		if err != nil {
			return err
		}
		for k := range picks {
			if list := k / n.Size; n.Start(list+1)-n.Start(list) == n.Size {
				picks[k] = n.Start(list) + k%n.Size
			} else {
				picks[k] = Absent
			}
		}
		item, err := n.Item().take(env, picks)
		if err != nil {
			return err
		}
		n.Children = []*Node{item}
	}
	n.Bounds = nil
	return nil
}

// take copies the items at the given indices.
func (n *Node) take(env *work.Env, picks []int) (_ *Node, err error) {
	out := *n
	out.Len, out.Valid, out.Children = len(picks), make([]byte, len(picks)), make([]*Node, len(n.Children))
	for k, i := range picks {
		if i != Absent && !n.Null(i) {
			out.Valid[k] = 1
		}
	}
	switch n.Kind {
	case Leaf:
		out.Values, err = takeValues(env, &n.Values, picks)
	case List:
		var items []int
		out.Bounds = make([]int64, len(picks)+1)
		for k, i := range picks {
			for j := 0; out.Valid[k] != 0 && j < n.Start(i+1)-n.Start(i); j++ {
				items = append(items, n.Start(i)+j)
			}
			out.Bounds[k+1] = int64(len(items))
		}
		picks = items
	}
	for i := 0; i < len(n.Children) && err == nil; i++ {
		out.Children[i], err = n.Children[i].take(env, picks)
	}
	return &out, err
}

func takeValues(env *work.Env, c *dataset.Column, picks []int) (out dataset.Column, err error) {
	if c.Type() != dataset.String {
		out, err = Zeros(env, c.Sort(), len(picks))
		for k := 0; k < len(picks) && err == nil; k++ {
			if picks[k] != Absent {
				copy(Element(&out, k), Element(c, picks[k]))
			}
		}
		return out, err
	}
	var texts utf8buf.Builder
	for _, i := range picks {
		var text []byte
		if i != Absent {
			text = Element(c, i)
		}
		if err := texts.Add(env, text); err != nil {
			return out, err
		}
	}
	return dataset.FromStrings(texts.Strings()).WithLogical(c.Logical())
}

// ownNulls returns Valid without the nulls that are just those of the struct or
// the padded lists above, or nil if none is left.
func (n *Node) ownNulls(parent *Node) []byte {
	if bytes.IndexByte(n.Valid, 0) < 0 {
		return nil
	}
	if parent.Valid == nil {
		return n.Valid
	}
	own := bytes.Clone(n.Valid)
	for i := range parent.Len {
		from, to := i, i+1
		if parent.Kind == List {
			from, to = parent.Start(i), parent.Start(i+1)
		}
		for j := from; j < to && parent.Null(i); j++ {
			own[j] = 1
		}
	}
	if bytes.IndexByte(own, 0) < 0 {
		return nil
	}
	return own
}
