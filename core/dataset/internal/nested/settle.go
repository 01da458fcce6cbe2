package nested

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/utf8buf"
	"github.com/wicklua/wick/core/work"
)

// A settler gives successive trees the members and the types that are wanted:
// those that the options ask for, and then those of a form that all must have.
type settler struct {
	env     *work.Env
	options dataset.ReadOptions
	rename  func(path string) string // to what the options call it
	whole   bool                     // whether the tree has aliases, and so is not pruned
	strict  bool                     // whether a wanted form that is only null holds a leaf to that
	spelt   bool                     // whether binary values are base64
	columns map[string]bool          // the names at the top
	told    map[string]bool

	row   int     // records in earlier trees
	lists []*Node // those above the node in hand, outermost first
	top   string  // the column that it is in
}

// tell gives each note once.
func (s *settler) tell(format string, details ...any) {
	if note := fmt.Sprintf(format, details...); !s.told[note] {
		if s.told == nil {
			s.told = map[string]bool{}
		}
		s.told[note] = true
		s.options.Tell("%s", note)
	}
}

// rowOf returns the record of the file that holds an item of the node in hand.
func (s *settler) rowOf(item int) int {
	for _, list := range slices.Backward(s.lists) {
		item = list.owner(item)
	}
	return s.row + item
}

// member returns the path of a member of the struct at path.
func (s *settler) member(path, name string) string {
	if s.whole {
		return implied(path, name)
	}
	return Member(path, name, 0)
}

// under is [dataset.Under], but that a column "a:b" is no part of a column "a".
func (s *settler) under(path, name string) bool {
	return dataset.Under(path, name) && (s.whole || name == s.top || !s.columns[name])
}

// Wants reports whether anything is asked for in a top-level column.
func (s *settler) Wants(column string) bool { return s.WantsIn(column, column) }

// WantsIn reports whether anything is asked for at or under a path in a column.
func (s *settler) WantsIn(column, path string) bool {
	s.top = column
	return len(s.options.Fields) == 0 || s.whole || slices.ContainsFunc(s.options.Fields, func(name string) bool {
		return s.under(path, name) || dataset.Under(name, path) && (name == column || !s.columns[name])
	})
}

var errForm = errors.New("it has another form")

// settle returns n as it is wanted, or nil if nothing is left of it. Want may be nil.
func (s *settler) settle(n *Node, want *form.Node, path string) (_ *Node, err error) {
	if want != nil && want.Type != form.NullType && n.Kind == Leaf && n.sort().Logical.Meaning == dataset.Null {
		if n, err = Nulls(s.env, want, n.Len); err != nil {
			return nil, err
		}
	}
	if want != nil {
		if n.Kind != want.Kind || n.Map && !want.Map {
			return nil, fmt.Errorf("field %q: %w than in the records before", path, errForm)
		}
		if n.Kind == List && n.Bounds == nil && want.Size != n.Size {
			n.Bounds = n.bounds()
		}
		categories := n.Categories
		n.Traits, n.Size, n.Map = want.Traits, want.Size, want.Map
		n.Categories = cmp.Or(categories, want.Categories)
	}
	switch n.Kind {
	case Leaf:
		return n, s.retype(n, want, s.rename(path))
	case Struct:
		return s.settleMembers(n, want, path)
	}
	if n.Item().Len != n.Start(n.Len) {
		return nil, fmt.Errorf("corrupt: the lists of %q do not add up to its %d items", path, n.Item().Len)
	}
	if want != nil {
		want = want.Children[0]
	}
	s.lists = append(s.lists, n)
	item, err := s.settle(n.Item(), want, path+":values")
	if s.lists = s.lists[:len(s.lists)-1]; item == nil {
		return nil, err
	}
	n.Children, n.Map = []*Node{item}, n.Map && len(item.Children) == 2
	return n, err
}

func (s *settler) settleMembers(n *Node, want *form.Node, path string) (_ *Node, err error) {
	members := n.Children
	if want != nil {
		if members, err = s.align(n, want, path); err != nil {
			return nil, err
		}
	}
	had := len(members)
	n.Children = make([]*Node, 0, had)
	for i, child := range members {
		inner := s.member(path, child.Name)
		if child.Len != n.Len {
			return nil, fmt.Errorf("corrupt: %q has %d items, where there are %d", inner, child.Len, n.Len)
		}
		if path == "" {
			s.top = child.Name
		}
		if !s.WantsIn(s.top, inner) {
			continue
		}
		if child, err = s.settle(child, want.Member(child.Name, i), inner); err != nil {
			return nil, err
		} else if child != nil {
			n.Children = append(n.Children, child)
		}
	}
	if len(n.Children) > 0 || path == "" || s.options.Part.Describe != nil {
		return n, nil
	}
	if had == 0 {
		s.tell("field %q was left out, since it is a struct with no members", path)
	}
	return nil, nil
}

// align returns the members of n in the wanted order, with nulls for those that it lacks.
func (s *settler) align(n *Node, want *form.Node, path string) (_ []*Node, err error) {
	if slices.EqualFunc(n.Children, want.Children, func(a *Node, b *form.Node) bool { return a.Name == b.Name }) {
		return n.Children, nil
	}
	places, members := map[string]int{}, make([]*Node, len(want.Children))
	for i, member := range want.Children {
		places[member.Name] = i
	}
	for _, child := range n.Children {
		inner := s.member(path, child.Name)
		if path == "" {
			s.top = child.Name
		}
		switch i, known := places[child.Name]; {
		case known && members[i] != nil:
			return nil, fmt.Errorf("field %q appears twice", inner)
		case known:
			members[i] = child
		case s.WantsIn(s.top, inner):
			return nil, fmt.Errorf("field %q is not in the records before", inner)
		}
	}
	for i := 0; i < len(members) && err == nil; i++ {
		if members[i] == nil {
			members[i], err = Nulls(s.env, want.Children[i], n.Len)
		}
	}
	return members, err
}

// retype gives a leaf its own type or the one asked for, and then the common one.
func (s *settler) retype(n *Node, want *form.Node, name string) (err error) {
	own := n.sort()
	sort, asked := s.options.SortOf(name)
	if !asked || own.Logical.Meaning == dataset.Null && s.options.Part.Describe != nil { // another part may make it a list
		sort, asked = own, false
	}
	if asked {
		n.Index, n.Ordered = "", false
		err = s.prepare(n, sort, name)
	}
	how := dataset.Casting{Present: n.Valid, Round: s.options.Round}
	if n.As = nil; err == nil {
		n.Values, err = n.Values.Cast(s.env, sort, how)
	}
	if err == nil && want != nil && want.Type != sort.String() && (want.Type != form.NullType || s.strict) {
		common, _ := dataset.ParseSort(want.Type) // it was spelt by Sort.String
		if !common.Admits(sort) && n.Len > 0 {
			return fmt.Errorf("field %q is %v here, but %v in the records before", name, sort, common)
		}
		n.Values, err = n.Values.Cast(s.env, common, how)
	}
	if now := n.Values.Sort(); now != own {
		if now.Type != dataset.String || own.Type != dataset.String {
			n.Categories = nil
		}
		if asked {
			n.Variant, n.Annotation, n.Metadata = "", "", n.Metadata.Without(form.ExtensionName, form.ExtensionData)
		}
	}
	if failure, ok := errors.AsType[*dataset.ConvertError](err); ok {
		return fmt.Errorf("field %q, row %d: %w", name, s.rowOf(failure.Item)+1, err)
	}
	return err
}

// prepare does what the option types means beyond a cast: base64 in a text
// becomes binary, and a uint64 becomes a long with the same bits.
func (s *settler) prepare(n *Node, sort dataset.Sort, name string) (err error) {
	own := n.Values.Sort()
	if own.Logical.Meaning == dataset.Unsigned && sort == (dataset.Sort{Type: dataset.Long}) {
		if _, err := n.Values.Tensor(); err != nil && own.Type == dataset.Long {
			s.tell("field %q has values of 2^63 or more, which are negative as longs with the same bits", name)
		}
		if own.Type == dataset.Long {
			n.Values, err = n.Values.WithLogical(dataset.Logical{})
		}
		return err
	}
	if !s.spelt || sort.Logical.Meaning != dataset.Binary || own != (dataset.Sort{Type: dataset.String}) {
		return nil
	}
	var decoded utf8buf.Builder
	var raw []byte
	for i := 0; i < n.Len && err == nil; i++ {
		text := n.Values.Strings().At(i)
		if raw, err = base64.StdEncoding.AppendDecode(raw[:0], text); err != nil {
			return fmt.Errorf("field %q, row %d: %.40q is not base64, as binary values in a text must be", name, s.rowOf(i)+1, text)
		}
		err = decoded.Add(s.env, raw)
	}
	n.Values = dataset.FromStrings(decoded.Strings())
	return err
}
