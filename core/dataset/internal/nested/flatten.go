package nested

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/dataset/internal/form"
	"github.com/wicklua/wick/core/work"
)

// A Flattener turns the successive trees of one file into datasets.
type Flattener struct {
	settler
	aliases Aliases
	ranks   map[string]int       // from an implied name to its place in aliases
	nodes   map[string]savedNode // by implied name

	// Of the tree in hand.
	fields []field
	taken  map[string]bool // the names of its fields and nodes

	// Memory that serves each chunk in turn, if they are transient.
	ones    []byte
	lengths map[string][]int32
}

type field struct {
	name   string
	column dataset.Column
	depth  int // lists above it
	rank   int
}

// NewFlattener returns a Flattener for a file with the given aliases, if any.
func NewFlattener(env *work.Env, options dataset.ReadOptions, aliases Aliases) *Flattener {
	f := &Flattener{aliases: aliases, ranks: map[string]int{}, nodes: aliases.nodes(), lengths: map[string][]int32{}}
	f.settler = settler{env: env, options: options, whole: aliases != nil, rename: f.name}
	for i, alias := range aliases {
		f.ranks[alias[0]] = i
	}
	return f
}

// FromText says that the file is text, in which binary values are base64.
func (f *Flattener) FromText() { f.spelt = true }

// Adds reports whether the records have fields beyond the file's own.
func (f *Flattener) Adds() bool { return len(f.options.Part.Keys) > 0 || f.options.Part.Common != nil }

// Choose returns the indices of the top-level columns that must be read. It
// refuses options that name none of the columns.
func (f *Flattener) Choose(columns []string) ([]int, error) {
	o := &f.options
	var paths []string
	for i, name := range columns {
		paths = append(paths, Member("", name, i))
	}
	for _, key := range o.Part.Keys {
		paths = append(paths, key.Name)
	}
	if o.Part.Common != nil {
		for _, member := range o.Part.Common.Children {
			paths = append(paths, member.Name)
		}
	}
	f.columns = map[string]bool{}
	for _, path := range paths {
		f.columns[path] = true
	}
	var chosen []int
	for i := range columns {
		if f.Wants(paths[i]) {
			chosen = append(chosen, i)
		}
	}
	if len(paths) == 0 || f.aliases != nil || o.Part.Describe != nil {
		return chosen, nil
	}
	named := o.Fields
	if o.Part.Common == nil || len(o.Fields) == 0 { // or else the other parts may have what was left out
		named = slices.Concat(o.Fields, o.Mask, slices.Sorted(maps.Keys(o.Types)), slices.Sorted(maps.Keys(o.Fill)))
	}
	for _, name := range named {
		related := func(path string) bool { return dataset.Under(name, path) || dataset.Under(path, name) }
		if name != "" && !slices.ContainsFunc(paths, related) {
			paths = slices.Compact(paths)
			return nil, fmt.Errorf("the options name the field %q, but the columns are %.40q", name, paths[:min(len(paths), 20)])
		}
	}
	return chosen, nil
}

// Flatten returns the records of root, and may change it.
func (f *Flattener) Flatten(root *Node) (*dataset.Dataset, error) {
	part := &f.options.Part
	if err := f.addKeys(root); err != nil {
		return nil, err
	}
	root, err := f.settle(root, part.Common, "")
	if err != nil {
		return nil, err
	}
	if len(f.options.Types) > 0 || len(f.options.Fields) > 0 || len(part.Keys) > 0 {
		root.Metadata = root.Metadata.Altered()
	}
	if part.Describe != nil {
		return nil, part.Describe(root.Form(""))
	}
	f.fields, f.taken = nil, map[string]bool{}
	tree := root.bare("")
	if err := f.members(root, tree, false); err != nil {
		return nil, err
	}
	f.row += root.Len
	slices.SortStableFunc(f.fields, func(a, b field) int { return cmp.Compare(a.rank, b.rank) })
	names, columns := make([]string, len(f.fields)), make([]dataset.Column, len(f.fields))
	for i, field := range f.fields {
		names[i], columns[i] = field.name, field.column
	}
	schema, err := f.schema(tree, names)
	if err == nil {
		err = f.checkTypes(schema)
	}
	if err != nil {
		return nil, err
	}
	d, err := schema.Bind(f.env, columns)
	if err != nil || len(f.options.Fields) == 0 || len(names) == 0 {
		return d, err
	}
	return d.Select(f.env, f.options.Fields...)
}

// addKeys adds the columns that the file's folders give, unless it has them itself.
func (f *Flattener) addKeys(root *Node) error {
	for _, key := range f.options.Part.Keys {
		value := key.Value
		if key.Null {
			value = "0"
		}
		column, err := dataset.Repeat(f.env, value, key.Type, root.Len)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(root.Children, func(n *Node) bool { return n.Name == key.Name }); i >= 0 {
			f.compareKey(root.Children[i], key)
			continue
		}
		n := &Node{Name: key.Name, Len: root.Len, Values: column}
		if key.Null {
			if n, err = Nulls(f.env, n.Form(key.Name), root.Len); err != nil {
				return err
			}
		}
		n.Nullable, root.Children = true, append(root.Children, n)
	}
	return nil
}

func (f *Flattener) compareKey(n *Node, key form.Key) {
	var text []byte
	for i := 0; i < n.Len && n.Kind == Leaf; i++ {
		if text = n.Values.AppendValue(text[:0], i); n.Null(i) != key.Null || !key.Null && string(text) != key.Value {
			f.tell("the folder gives %q the value %q, but the file has that column too, and its own values were kept", key.Name, key.Value)
			return
		}
	}
}

// schema works out the fields. Aliases must nest them as the tree does.
func (f *Flattener) schema(tree *form.Node, names []string) (*dataset.Schema, error) {
	if f.aliases == nil {
		return dataset.FormedSchema(tree, names)
	}
	schema, err := dataset.NewSchema(names...)
	if err != nil {
		return nil, err
	}
	depths := make([]int, schema.Domains())
	for i := range names {
		field := schema.Field(i)
		if depths[field.Domain] != f.fields[i].depth {
			return nil, fmt.Errorf("the name %q puts a column inside a list that it is not in", field.Name)
		}
		if field.Opens > 0 {
			depths[field.Opens] = depths[field.Domain] + 1
		}
	}
	return schema, nil
}

// checkTypes refuses a type that was asked for no field, unless that may have
// been left out on purpose.
func (f *Flattener) checkTypes(schema *dataset.Schema) error {
	if len(f.options.Fields) > 0 || len(f.options.Types) == 0 || schema.Len() == 0 {
		return nil
	}
	unused := maps.Clone(f.options.Types)
	for _, name := range schema.Names() {
		for more := true; more; name, more = strings.CutSuffix(name, ":values") {
			delete(unused, name)
		}
	}
	if len(unused) > 0 {
		return fmt.Errorf("the option types names %q, but the fields are %s", slices.Sorted(maps.Keys(unused)), schema)
	}
	return nil
}

// name returns what the field or node with an implied name is really called.
func (f *Flattener) name(implied string) string {
	if i, ok := f.ranks[implied]; ok {
		return f.aliases[i][1]
	}
	return cmp.Or(f.nodes[implied].name, implied)
}

// claim returns a name that nothing else has. The members of a struct claim
// theirs before anything under them, so a column always keeps its own.
func (f *Flattener) claim(name string) string {
	for f.aliases == nil && f.taken[name] {
		name += "_"
	}
	f.taken[name] = true
	return name
}

// add returns the name of the new field. With aliases, it gives a mask that has
// none the rank of its node, and any other such field that of the one before it.
func (f *Flattener) add(implied, name string, column dataset.Column) string {
	rank, ok := f.ranks[implied]
	if ok {
		name = f.aliases[rank][1]
	} else if node, saved := f.nodes[strings.TrimSuffix(implied, dataset.MaskSuffix)]; saved {
		rank = node.rank
	} else if len(f.fields) > 0 {
		rank = f.fields[len(f.fields)-1].rank
	}
	f.fields = append(f.fields, field{name, column, len(f.lists), rank})
	return name
}

// members adds the fields of a struct, and gives its form their nodes.
func (f *Flattener) members(n *Node, parent *form.Node, isPair bool) error {
	seen := make(map[string]bool, len(n.Children))
	for _, child := range n.Children {
		path := f.member(parent.Path, child.Name)
		if seen[child.Name] {
			return fmt.Errorf("field %q appears twice", path)
		}
		seen[child.Name], parent.Children = true, append(parent.Children, child.bare(f.claim(path)))
	}
	for i, child := range n.Children {
		if parent.Path == "" {
			f.top = child.Name
		}
		if err := f.walk(child, parent.Children[i], !isPair || i > 0); err != nil {
			return err
		}
	}
	return nil
}

// walk adds the fields of a node. Nullable is false for what no file can leave
// null, which therefore has no mask.
func (f *Flattener) walk(n *Node, node *form.Node, nullable bool) error {
	if err := f.env.Err(); err != nil {
		return err
	}
	name := f.name(node.Path)
	policy := f.policy(name, n.Masked)
	policy.mask = policy.mask && nullable
	switch {
	case n.Kind == Leaf || n.solid():
		return f.values(n, node, policy)
	case n.Kind == Struct:
		policy.allowed = true // its members answer for it
		if err := f.nulls(node, policy, n.Valid, n.Len); err != nil {
			return err
		}
		return f.members(n, node, !nullable)
	}
	if err := f.nulls(node, policy, n.Valid, n.Len); err != nil {
		return err
	}
	lengths, err := f.lengthsOf(n, name)
	if err != nil {
		return err
	}
	implied := f.claim(node.Path + ":lengths")
	node.Field = f.add(implied, implied, dataset.FromSlice(lengths))
	node.Children = []*form.Node{n.Item().bare(f.claim(node.Path + ":values"))}
	f.lists = append(f.lists, n)
	err = f.walk(n.Item(), node.Children[0], !n.Map)
	f.lists = f.lists[:len(f.lists)-1]
	return err
}

func (f *Flattener) lengthsOf(n *Node, name string) (lengths []int32, err error) {
	if lengths = f.lengths[name]; cap(lengths) < n.Len || f.aliases != nil {
		if lengths, err = work.Make[int32](f.env, n.Len); err != nil {
			return nil, err
		}
	}
	if lengths = lengths[:n.Len]; f.options.Part.Transient {
		f.lengths[name] = lengths
	}
	for i := range lengths {
		length := n.Start(i+1) - n.Start(i)
		if length > math.MaxInt32 {
			return nil, fmt.Errorf("field %q has a list of %d items in row %d, above the limit of %d", name, length, f.rowOf(i)+1, math.MaxInt32)
		}
		lengths[i] = int32(length)
	}
	return lengths, nil
}

// A policy is what the options say about the nulls of one field.
type policy struct {
	allowed, mask bool
	fill          dataset.Fill
}

func (f *Flattener) policy(name string, masked bool) (p policy) {
	covers := func(key string) bool { return key == "" || f.under(name, key) }
	p.mask = masked || slices.ContainsFunc(f.options.Mask, covers)
	for key := name; !p.allowed; key = key[:max(strings.LastIndexByte(key, ':'), 0)] {
		if fill, ok := f.options.Fill[key]; ok && covers(key) {
			p.fill, p.allowed = fill, true
		}
		if key == "" {
			break
		}
	}
	p.allowed = p.allowed || p.mask
	return p
}

// Allows reports whether a top-level column may have nulls.
func (f *Flattener) Allows(column string) bool {
	f.top = column
	return f.policy(column, false).allowed
}

// nulls refuses the nulls of a node, or adds its mask.
func (f *Flattener) nulls(node *form.Node, p policy, valid []byte, items int, shape ...int) error {
	width := 1
	for _, size := range shape {
		width *= size
	}
	path, first := node.Path, bytes.IndexByte(valid, 0)
	if first >= 0 && !p.allowed {
		return &dataset.NullError{Field: f.name(path), Row: f.rowOf(first / width)}
	}
	if !p.mask || first < 0 && f.hasNoMaskName(path) {
		return nil
	}
	if valid == nil {
		if !f.options.Part.Transient || len(f.ones) < items*width {
			if err := f.env.Allow(items, width); err != nil {
				return err
			}
			f.ones = bytes.Repeat([]byte{1}, items*width)
		}
		valid = f.ones[:items*width]
	}
	mask, err := dataset.FromBytes(dataset.Bool, valid, items, shape...)
	node.Mask = f.add(path+dataset.MaskSuffix, f.claim(f.name(path)+dataset.MaskSuffix), mask)
	return err
}

// hasNoMaskName reports a node that was saved with neither a name of its own nor a mask.
func (f *Flattener) hasNoMaskName(path string) bool {
	node, saved := f.nodes[path]
	_, masked := f.ranks[path+dataset.MaskSuffix]
	return saved && node.name == "" && !masked
}
