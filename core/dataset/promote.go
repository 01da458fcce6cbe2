package dataset

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/wicklua/wick/core/dataset/internal/form"
)

// A reconciler finds the one tree that holds the records of all the part files.
type reconciler struct {
	common *form.Node
	note   func(string)
	noted  map[string]bool
}

func (r *reconciler) add(tree *form.Node, path string) (err error) {
	var mark func(*form.Node)
	mark = func(n *form.Node) {
		n.Origin = path
		for _, child := range n.Children {
			mark(child)
		}
	}
	if mark(tree); r.common == nil {
		r.common, r.noted = tree, map[string]bool{}
		return nil
	}
	return r.merge(r.common, tree)
}

// changed tells of the first difference in each field.
func (r *reconciler) changed(n *form.Node, format string, details ...any) {
	if !r.noted[n.Path] {
		r.noted[n.Path], r.common.Metadata = true, r.common.Metadata.Altered()
		r.note(fmt.Sprintf("field %q ", n.Path) + fmt.Sprintf(format, details...))
	}
}

func describeForm(n *form.Node) string {
	switch {
	case n.Map:
		return "a map"
	case n.Shape != nil:
		return fmt.Sprint("a tensor of the shape ", n.Shape)
	case n.Kind == form.List:
		return "a list"
	case n.Kind == form.Struct:
		return cmp.Or(n.Variant, "a struct")
	}
	return n.Type
}

// merge widens a until it holds b too.
func (r *reconciler) merge(a, b *form.Node) error {
	conflict := func() error {
		return fmt.Errorf("field %q is %s here, but %s in %s: the option types can give it one type, or fields leave it out",
			a.Path, describeForm(b), describeForm(a), a.Origin)
	}
	vague := func(n *form.Node) bool { return n.Kind == form.List && n.Children[0].Type == form.NullType }
	a.Nullable, a.Masked = a.Nullable || b.Nullable, a.Masked || b.Masked
	switch {
	case b.Type == form.NullType:
		return nil
	case a.Type == form.NullType:
		masked := a.Masked
		*a = *b
		a.Nullable, a.Masked = true, masked
		return nil
	case a.Kind != b.Kind, a.Map != b.Map && !vague(a) && !vague(b), a.Shape != nil && b.Shape != nil && !slices.Equal(a.Shape, b.Shape):
		return conflict()
	}
	spark := a.Variant == form.Int96 && b.Variant == form.Int96
	if a.Variant != b.Variant {
		a.Variant = ""
	}
	if a.Index != b.Index {
		a.Index, a.Ordered = "", false
	} else if a.Index != "" && (a.Categories == nil || b.Categories == nil || !bytes.Equal(a.Categories.Data(), b.Categories.Data())) {
		a.Index = "int32" // each part has entries of its own
	}
	switch a.Kind {
	case form.Struct:
		return r.mergeMembers(a, b)
	case form.List:
		if a.Map = a.Map || b.Map; a.Size != b.Size {
			a.Size, a.Shape, a.Metadata = 0, nil, a.Metadata.Without(form.ExtensionName, form.ExtensionData)
		}
		err := r.merge(a.Children[0], b.Children[0])
		a.Children[0].Nullable = a.Children[0].Nullable && !a.Map
		return err
	}
	if a.Type == b.Type {
		return nil
	}
	x, _ := ParseSort(a.Type) // both were spelt by Sort.String
	y, _ := ParseSort(b.Type)
	wide, ok := promote(x, y)
	if !ok {
		return conflict()
	}
	if spark { // a part has the coarser unit only if its dates need that
		wide.Logical.Scale = min(x.Logical.Scale, y.Logical.Scale)
	}
	r.changed(a, "is %v in %s and %v in %s, and all the parts were given one type", x, a.Origin, y, b.Origin)
	if wide != x {
		a.Type, a.Origin = wide.String(), b.Origin
	}
	a.Annotation, a.Metadata = "", a.Metadata.Without(form.ExtensionName, form.ExtensionData)
	return nil
}

func (r *reconciler) mergeMembers(a, b *form.Node) error {
	const lacks = "is not in %s, and is null there"
	for i, member := range a.Children {
		if b.Member(member.Name, i) == nil {
			member.Nullable = true
			r.changed(member, lacks, b.Origin)
		}
	}
	for i, member := range b.Children {
		if known := a.Member(member.Name, i); known == nil {
			member.Nullable, a.Children = true, append(a.Children, member)
			r.changed(member, lacks, a.Origin)
		} else if err := r.merge(known, member); err != nil {
			return err
		}
	}
	return nil
}

// integer returns the bits of an integer type, or 0 for any other.
func (s Sort) integer() (bits int, signed bool) {
	switch {
	case s.Logical.Meaning == Unsigned:
		return s.Logical.Bits, false
	case s.Logical.Meaning != Plain || s.Type >= Bool || s.Type.IsFloat():
		return 0, false
	}
	return 8 * s.Type.Size(), s.Type != Byte
}

// promote returns the type to which Arrow's permissive rules bring two that
// differ. A value that it cannot hold exactly is refused when it is met.
func promote(a, b Sort) (_ Sort, ok bool) {
	if wide, ok := promoteFirst(a, b); ok {
		return wide, true
	}
	return promoteFirst(b, a)
}

// Admits reports whether values of another type may join those of s, if each of
// them fits. Floating numbers are never made shorter for that.
func (s Sort) Admits(other Sort) bool {
	if s.Type == other.Type && other.Logical.Meaning == Plain || s == other {
		return true
	}
	wide, ok := promote(s, other)
	return ok && (wide == s || !s.Type.IsFloat() || !other.Type.IsFloat() || s.Logical.Meaning == Decimal) ||
		s.Logical.temporal() && other == Sort{Type: Long}
}

// promoteFirst handles each pair of kinds in one of its two orders.
func promoteFirst(a, b Sort) (_ Sort, ok bool) {
	x, y := a.Logical, b.Logical
	aBits, aSigned := a.integer()
	bBits, bSigned := b.integer()
	isFloat := func(s Sort) bool { return s.Logical.Meaning == Plain && s.Type.IsFloat() }
	isBytes := func(s Sort) bool { return s.Type == String && s.Logical.Meaning != Decimal }
	floats := map[int]Type{16: Half, 32: Float, 64: Double}
	switch {
	case aBits > 0 && bBits > 0 && aSigned == bSigned:
		return a, aBits >= bBits
	case aSigned && bBits > 0:
		return Sort{Type: map[int]Type{16: Short, 32: Int, 64: Long}[max(aBits, min(2*bBits, 64))]}, true
	case isFloat(a) && bBits > 0:
		return Sort{Type: floats[max(8*a.Type.Size(), min(2*bBits, 64))]}, true
	case isFloat(a) && isFloat(b):
		return a, a.Type.Size() >= b.Type.Size()
	case isFloat(a) && y.Meaning == Decimal:
		return Sort{Type: Double}, true
	case x.Meaning == Decimal && (bBits > 0 || y.Meaning == Decimal):
		if bBits > 0 {
			y = DecimalOf(map[int]int{8: 3, 16: 5, 32: 10, 64: 20}[bBits], 0)
		}
		scale := max(x.Scale, y.Scale)
		wide := DecimalOf(max(x.Precision-x.Scale, y.Precision-y.Scale)+scale, scale)
		return wide.Sort(), wide.Check() == nil
	case isBytes(a) && isBytes(b):
		return Logical{Meaning: Binary}.Sort(), true
	}
	return a, x.temporal() && x.Meaning == y.Meaning && x.Zone == y.Zone && x.Scale >= y.Scale && x.Bits >= y.Bits
}
