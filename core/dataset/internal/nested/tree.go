package nested

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/dataset"
)

// Tree returns views of d as a tree, and the aliases that lead back to its
// fields, if any are needed. Nobody may append to d meanwhile.
func Tree(d *dataset.Dataset) (*Node, Aliases, error) {
	schema, columns := d.Schema(), d.Columns()
	if schema.Form() != nil {
		root, err := restore(d)
		return root, nil, err
	}
	root := &Node{Kind: Struct, Len: d.Len()}
	g := grower{
		d: d, schema: schema, homes: []*Node{root}, prefixes: []string{""}, reserved: map[place]bool{},
		members: map[member]*Node{}, named: map[place]*Node{}, fields: map[*Node]int{}, masks: map[*Node]int{},
	}
	for i := range columns {
		g.reserved[place{schema.Field(i).Domain, schema.Field(i).Name}] = true
	}
	var masks []int
	for i, column := range columns {
		if strings.HasSuffix(schema.Field(i).Name, dataset.MaskSuffix) && column.Type() == dataset.Bool && len(column.Shape()) == 0 {
			masks = append(masks, i)
		} else if err := g.add(i, column); err != nil {
			return nil, nil, err
		}
	}
	for _, i := range masks {
		field := schema.Field(i)
		if n := g.named[place{field.Domain, strings.TrimSuffix(field.Name, dataset.MaskSuffix)}]; n != nil {
			n.Valid, n.Nullable, n.Masked, g.masks[n] = columns[i].Bytes(), true, true, i
		} else if err := g.add(i, columns[i]); err != nil {
			return nil, nil, err
		}
	}
	g.aliases = make(Aliases, schema.Len())
	g.finish(root, "")
	for n := range g.fields {
		if err := n.checkNull(); err != nil {
			return nil, nil, err
		}
	}
	if slices.IsSorted(g.order) && !slices.ContainsFunc(g.aliases, func(a [2]string) bool { return a[0] != a[1] }) {
		return root, nil, nil
	}
	return root, g.aliases, nil
}

// A grower adds fields to a tree, one after another.
type grower struct {
	d      *dataset.Dataset
	schema *dataset.Schema

	homes    []*Node  // for each domain, the struct that holds its fields
	prefixes []string // and the name of its list
	members  map[member]*Node
	named    map[place]*Node
	reserved map[place]bool // the names of fields, which no struct may take from a later one

	fields, masks map[*Node]int // where in the schema a node and its mask are
	aliases       Aliases
	order         []int // the fields, but for masks, as the tree has them
}

type member struct {
	parent *Node
	name   string
}

type place struct {
	domain int
	name   string
}

func (g *grower) add(i int, column dataset.Column) error {
	field := g.schema.Field(i)
	name := field.Name
	n, err := leaf(column)
	if err != nil {
		return fmt.Errorf("field %q: %w", name, err)
	}
	if field.Opens > 0 {
		name = listName(name)
		n = &Node{Kind: List, Len: column.Len(), Bounds: g.d.Boundaries(field.Opens)}
		n.Children = []*Node{{Kind: Struct, Len: n.Start(n.Len)}}
		g.homes, g.prefixes = append(g.homes, n.Item()), append(g.prefixes, name)
	}
	g.fields[n], g.named[place{field.Domain, name}] = i, n

	parent, rest := g.homes[field.Domain], name
	if prefix := g.prefixes[field.Domain]; prefix != "" {
		rest = strings.TrimPrefix(name[len(prefix):], ":")
	}
	for {
		part, after, more := strings.Cut(rest, ":")
		group := g.members[member{parent, part}]
		if !more || part == "" || after == "" || group != nil && group.Kind != Struct {
			break
		}
		if group == nil {
			at := place{field.Domain, name[:len(name)-len(after)-1]}
			if g.reserved[at] {
				break
			}
			group = &Node{Kind: Struct, Len: parent.Len}
			g.adopt(parent, group, part)
			g.named[at] = group
		}
		parent, rest = group, after
	}
	if rest == "" {
		rest = "values"
	}
	g.adopt(parent, n, rest)
	return nil
}

func (g *grower) adopt(parent, child *Node, name string) {
	for g.members[member{parent, name}] != nil {
		name += "_"
	}
	child.Name, g.members[member{parent, name}] = name, child
	parent.Children = append(parent.Children, child)
}

// leaf returns the node of a column, with a fixed-size list for each inner axis.
func leaf(column dataset.Column) (*Node, error) {
	shape := column.Shape()
	if len(shape) == 0 {
		return &Node{Len: column.Len(), Values: column}, nil
	}
	if column.Width() == 0 {
		return nil, fmt.Errorf("items of %v have no elements, which only a .t7 file can hold", column)
	}
	scalars, err := column.Reshape(column.Len() * column.Width())
	n := &Node{Len: scalars.Len(), Values: scalars}
	for _, size := range slices.Backward(shape) {
		n = &Node{Kind: List, Len: n.Len / size, Size: size, Children: []*Node{n}}
	}
	return n, err
}

// finish drops the struct around items that are just "values", recognizes maps,
// and notes the name that a reader will give to each field.
func (g *grower) finish(n *Node, path string) {
	note := func(i int, implied string) { g.aliases[i] = [2]string{implied, g.schema.Field(i).Name} }
	if i, ok := g.masks[n]; ok {
		note(i, path+dataset.MaskSuffix)
	}
	if n.Kind == Struct {
		for _, child := range n.Children {
			g.finish(child, implied(path, child.Name))
		}
		return
	}
	g.order = append(g.order, g.fields[n])
	if n.Bounds == nil {
		note(g.fields[n], path)
		return
	}
	note(g.fields[n], path+":lengths")
	if members := n.Item().Children; len(members) == 1 && members[0].Name == "values" {
		n.Children = members
	}
	n.Map = n.Item().isPair() && n.Item().Children[0].Kind == Leaf
	g.finish(n.Item(), path+":values")
}
