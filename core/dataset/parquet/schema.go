package parquet

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/arrowmeta"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/dataset/internal/nested"
)

// An element is a leaf, a struct or a list of the file's schema, without the
// groups that only spell a list.
type element struct {
	name     string
	kind     form.Kind
	traits   form.Traits
	isMap    bool
	size     int
	children []*element
	leaf     *cursor // its own, or the first under it: any leaf has the shape of its ancestors
	levels
	room room
}

// levels say which entries of a leaf are items of an element.
type levels struct {
	repetition uint8 // the most that an entry has if it starts an item
	exists     uint8 // the least definition of an item, be it null
	present    uint8 // the least definition of one that is not null
}

// inList returns the levels of the items of a list that has these.
func (l levels) inList() levels { return levels{l.repetition + 1, l.present + 1, l.present + 1} }

// A schemaParser takes elements from the flattened tree in a footer.
type schemaParser struct {
	rest   []format.SchemaElement
	leaves int
}

func parseSchema(schema []format.SchemaElement) (root *element, leaves int, err error) {
	if len(schema) == 0 {
		return nil, 0, corrupt("it has no schema")
	}
	p := schemaParser{rest: schema[1:]}
	root = new(element)
	if schema[0].NumChildren.V != 0 {
		err = p.members(root, &schema[0], "", 0)
	}
	return root, p.leaves, err
}

func (p *schemaParser) next() (*format.SchemaElement, error) {
	if len(p.rest) == 0 {
		return nil, corrupt("its schema ends too soon")
	}
	s := &p.rest[0]
	p.rest = p.rest[1:]
	return s, nil
}

func (p *schemaParser) members(e *element, s *format.SchemaElement, path string, depth int) error {
	for e.kind = nested.Struct; len(e.children) < int(s.NumChildren.V); {
		child, err := p.field(e.levels, path, depth+1)
		if err != nil {
			return err
		}
		child.name, child.traits.Unnamed = nested.Member("", child.name, len(e.children)), child.name == ""
		e.children = append(e.children, child)
	}
	if len(e.children) == 0 {
		return corrupt("the group %q has no fields", path)
	}
	e.leaf = e.children[0].leaf
	return nil
}

// field parses the next element, with its repetition.
func (p *schemaParser) field(l levels, path string, depth int) (*element, error) {
	s, err := p.next()
	if err != nil {
		return nil, err
	}
	path = nested.Member(path, s.Name, 0)
	switch s.RepetitionType.V {
	case format.Repeated:
		item, err := p.content(s, l.inList(), path, depth)
		return listOf(s.Name, l, item), err
	case format.Optional:
		l.present++
	}
	return p.content(s, l, path, depth)
}

func listOf(name string, l levels, item *element) *element {
	if item == nil {
		return nil
	}
	return &element{name: name, kind: nested.List, levels: l, children: []*element{item}, leaf: item.leaf}
}

// content parses what s holds, whatever its repetition.
func (p *schemaParser) content(s *format.SchemaElement, l levels, path string, depth int) (_ *element, err error) {
	if depth > dataset.MaxDepth {
		return nil, fmt.Errorf("its fields are nested more than %d deep", dataset.MaxDepth)
	}
	e := &element{name: s.Name, levels: l, traits: traitsOf(s)}
	if s.Type.Valid && s.NumChildren.V == 0 {
		e.leaf = &cursor{path: path, index: p.leaves, levels: l}
		e.leaf.typ, err = leafTypeOf(s)
		p.leaves++
		return e, e.leaf.blame(err)
	}
	isMap := is[*format.MapType](s, deprecated.Map, deprecated.MapKeyValue)
	wraps := s.NumChildren.V == 1 && len(p.rest) > 0 && p.rest[0].RepetitionType.V == format.Repeated
	if !wraps || !isMap && !is[*format.ListType](s, deprecated.List) {
		return e, p.members(e, s, path, depth)
	}
	// Older writers left out the group around each item, and these are the signs of that.
	var item *element
	repeated, _ := p.next()
	if repeated.NumChildren.V != 1 || repeated.Name == "array" || repeated.Name == s.Name+"_tuple" ||
		len(p.rest) > 0 && p.rest[0].RepetitionType.V == format.Repeated {
		item, err = p.content(repeated, l.inList(), path, depth+1)
	} else {
		item, err = p.field(l.inList(), path, depth+1)
	}
	if err != nil {
		return nil, err
	}
	e = listOf(s.Name, l, item)
	e.traits = traitsOf(s)
	if e.isMap = isMap && repeated.NumChildren.V == 2 && len(item.children) == 2; e.isMap {
		item.children[0].name, item.children[1].name = "keys", "values"
		item.children[0].traits.Nullable = false
	}
	return e, nil
}

// is reports whether s has a logical type, or one of the annotations that came before it.
func is[T format.LogicalTypeValue](s *format.SchemaElement, older ...deprecated.ConvertedType) bool {
	_, ok := s.LogicalType.Value.(T)
	for _, converted := range older {
		ok = ok || s.ConvertedType.Valid && s.ConvertedType.V == converted
	}
	return ok
}

// refine takes what Parquet does not keep from Arrow's fields for the children of e.
func (e *element) refine(fields []arrow.Field) {
	if len(fields) != len(e.children) {
		return
	}
	for i, child := range e.children {
		traits, typ := arrowmeta.Unwrap(fields[i])
		own := &child.traits
		for _, pair := range traits.Metadata {
			own.Metadata = append(own.Metadata.Without(pair[0]), pair)
		}
		switch parent, isNested := typ.(arrow.NestedType); {
		case child.kind == nested.Leaf:
			if sort, ok := arrowmeta.SortOf(typ, &traits); ok {
				child.refineLeaf(sort, traits)
			}
			continue
		case isNested:
			child.refine(parent.Fields())
		}
		if fixed, ok := typ.(*arrow.FixedSizeListType); ok && child.kind == nested.List && !child.isMap && fixed.Len() > 0 {
			child.size, own.Shape = int(fixed.Len()), traits.Shape
		} else if child.kind == nested.List {
			own.Variant, own.Ordered = traits.Variant, traits.Ordered && child.isMap
		}
	}
}

func (e *element) refineLeaf(original dataset.Sort, traits form.Traits) {
	t := &e.leaf.typ
	was, is := original.Logical, t.Logical
	switch {
	case was.Meaning == dataset.Timestamp && is.Meaning == was.Meaning && (is.Zone != "" || t.physical == format.Int96):
		t.Logical.Zone = cmp.Or(was.Zone, is.Zone)
	case was.Meaning == dataset.Duration && t.Sort == dataset.Sort{Type: dataset.Long},
		was.Meaning == dataset.Decimal && is == dataset.DecimalOf(was.Precision, was.Scale),
		was.Meaning == dataset.UUID && is == dataset.Logical{Meaning: dataset.Binary, Bits: 128}:
		t.Sort = original
	case t.physical == format.ByteArray && original == t.Sort && is.Meaning != dataset.Decimal:
		e.traits.Variant, e.traits.Index, e.traits.Ordered = traits.Variant, traits.Index, traits.Ordered
	}
}

func (e *element) appendLeaves(leaves []*element) []*element {
	if e.kind == nested.Leaf {
		return append(leaves, e)
	}
	for _, child := range e.children {
		leaves = child.appendLeaves(leaves)
	}
	return leaves
}
