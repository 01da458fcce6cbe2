package nested

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/work"
)

// A Flattener turns the successive trees of one file into datasets.
type Flattener struct {
	env     *work.Env
	options dataset.ReadOptions
	aliases Aliases
	ranks   map[string]int       // from an implied name to its place in aliases
	nodes   map[string]savedNode // by implied name
	masked  map[string]int       // fields that get a mask though those under them need not

	row    int             // records in earlier trees
	lists  []*Node         // those above the node in hand, outermost first
	fields []field         // of the tree in hand
	schema *dataset.Schema // of the last tree
}

type field struct {
	name   string
	column dataset.Column
	depth  int // lists above it
	rank   int
}

// NewFlattener returns a Flattener for a file with the given aliases, if any.
func NewFlattener(env *work.Env, options dataset.ReadOptions, aliases Aliases) *Flattener {
	f := &Flattener{env: env, options: options, aliases: aliases, ranks: map[string]int{}, nodes: aliases.nodes()}
	for i, alias := range aliases {
		f.ranks[alias[0]] = i
	}
	return f
}

// MaskLike gives masks to the very fields that have one in model.
func (f *Flattener) MaskLike(model *dataset.Dataset) { f.masked = model.Nulls() }

// Wants reports whether anything is asked for at or under a path.
func (f *Flattener) Wants(path string) bool {
	return len(f.options.Fields) == 0 || f.aliases != nil || slices.ContainsFunc(f.options.Fields, func(name string) bool {
		return dataset.Under(path, name) || dataset.Under(name, path)
	})
}

// Choose returns the indices of the top-level columns that must be read. It
// refuses options that name none of the columns.
func (f *Flattener) Choose(columns []string) ([]int, error) {
	var chosen []int
	var paths []string
	for i, name := range columns {
		if paths = append(paths, Member("", name, i)); f.Wants(paths[i]) {
			chosen = append(chosen, i)
		}
	}
	o := &f.options
	named := slices.Concat(o.Fields, o.Mask, slices.Sorted(maps.Keys(o.Types)), slices.Sorted(maps.Keys(o.Fill)))
	for _, name := range named {
		related := func(path string) bool { return dataset.Under(name, path) || dataset.Under(path, name) }
		if name != "" && len(paths) > 0 && f.aliases == nil && !slices.ContainsFunc(paths, related) {
			return nil, fmt.Errorf("the options name the field %q, but the columns are %.40q", name, paths[:min(len(paths), 20)])
		}
	}
	return chosen, nil
}

// Flatten returns the records of root, and may change its values.
func (f *Flattener) Flatten(root *Node) (*dataset.Dataset, error) {
	f.fields, f.lists = nil, nil
	if err := f.members(root, "", false); err != nil {
		return nil, err
	}
	f.row += root.Len
	slices.SortStableFunc(f.fields, func(a, b field) int { return cmp.Compare(a.rank, b.rank) })
	names, columns := make([]string, len(f.fields)), make([]dataset.Column, len(f.fields))
	for i, field := range f.fields {
		names[i], columns[i] = field.name, field.column
	}
	if f.schema == nil || !slices.Equal(names, f.schema.Names()) {
		if err := f.learn(names); err != nil {
			return nil, err
		}
	}
	d, err := f.schema.Bind(f.env, columns)
	if err != nil || len(f.options.Fields) == 0 || len(names) == 0 {
		return d, err
	}
	return d.Select(f.env, f.options.Fields...)
}

// learn works out the schema, which must nest as the tree does. A colon in a
// column's name could make it otherwise.
func (f *Flattener) learn(names []string) (err error) {
	if f.schema, err = dataset.NewSchema(names...); err != nil {
		return err
	}
	depths := make([]int, f.schema.Domains())
	for i := range names {
		field := f.schema.Field(i)
		if depths[field.Domain] != f.fields[i].depth {
			return fmt.Errorf("the name %q puts a column inside a list that it is not in", field.Name)
		}
		if field.Opens > 0 {
			depths[field.Opens] = depths[field.Domain] + 1
		}
	}
	return f.checkTypes(names)
}

// checkTypes refuses a type that was asked for no field, unless that may have
// been left out on purpose.
func (f *Flattener) checkTypes(names []string) error {
	if len(f.options.Fields) > 0 || len(names) == 0 {
		return nil
	}
	unused := maps.Clone(f.options.Types)
	for _, name := range names {
		for more := true; more; name, more = strings.CutSuffix(name, ":values") {
			delete(unused, name)
		}
	}
	if len(unused) > 0 {
		return fmt.Errorf("the option types names %q, but the fields are %s", slices.Sorted(maps.Keys(unused)), f.schema)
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

// add gives a mask with no alias the rank of its node, and any other such field
// that of the one before it.
func (f *Flattener) add(implied, name string, column dataset.Column) {
	rank, ok := f.ranks[implied]
	if ok {
		name = f.aliases[rank][1]
	} else if node, saved := f.nodes[strings.TrimSuffix(implied, dataset.MaskSuffix)]; saved {
		rank = node.rank
	} else if len(f.fields) > 0 {
		rank = f.fields[len(f.fields)-1].rank
	}
	f.fields = append(f.fields, field{name, column, len(f.lists), rank})
}

func (f *Flattener) members(n *Node, path string, isPair bool) error {
	for i, child := range n.Children {
		if child.Len != n.Len {
			return fmt.Errorf("corrupt: %q has %d items, where there are %d", Member(path, child.Name, i), child.Len, n.Len)
		}
		if err := f.walk(child, Member(path, child.Name, i), !isPair || i > 0); err != nil {
			return err
		}
	}
	return nil
}

// walk adds the fields of a node. Nullable is false for what no file can leave
// null, which therefore has no mask.
func (f *Flattener) walk(n *Node, path string, nullable bool) error {
	if err := f.env.Err(); err != nil || !f.Wants(path) {
		return err
	}
	name := f.name(path)
	policy := PolicyOf(f.options, name)
	policy.mask = policy.mask && nullable
	if _, ok := f.masked[name]; ok {
		policy.mask, policy.allowed = true, true
	}
	switch {
	case n.Kind == Leaf || n.solid():
		column, valid, err := f.values(n, name, policy)
		if err != nil {
			return err
		}
		f.add(path, name, column)
		return f.nulls(path, policy, n.Len, valid)
	case n.Kind == Struct:
		policy.allowed = true // its members answer for it
		if err := f.nulls(path, policy, n.Len, n.Valid); err != nil {
			return err
		}
		return f.members(n, path, !nullable)
	}
	if err := f.nulls(path, policy, n.Len, n.Valid); err != nil {
		return err
	}
	lengths, err := work.Make[int32](f.env, n.Len)
	if err != nil {
		return err
	}
	for i := range lengths {
		length := n.Start(i+1) - n.Start(i)
		if length > math.MaxInt32 {
			return fmt.Errorf("field %q has a list of %d items in row %d, above the limit of %d", name, length, f.rowOf(i)+1, math.MaxInt32)
		}
		lengths[i] = int32(length)
	}
	f.add(path+":lengths", path+":lengths", dataset.FromSlice(lengths))
	f.lists = append(f.lists, n)
	err = f.walk(n.Item(), path+":values", !n.Map)
	f.lists = f.lists[:len(f.lists)-1]
	return err
}

// rowOf returns the record of the file that holds an item of the node in hand.
func (f *Flattener) rowOf(item int) int {
	for _, list := range slices.Backward(f.lists) {
		item = list.owner(item)
	}
	return f.row + item
}

// A Policy is what the options say about the nulls of one field.
type Policy struct {
	allowed, mask bool
	fill          dataset.Fill
}

// PolicyOf returns the policy for a field.
func PolicyOf(options dataset.ReadOptions, name string) (p Policy) {
	covers := func(key string) bool { return key == "" || dataset.Under(name, key) }
	p.mask = slices.ContainsFunc(options.Mask, covers)
	for key := name; !p.allowed; key = key[:max(strings.LastIndexByte(key, ':'), 0)] {
		if p.fill, p.allowed = options.Fill[key]; key == "" {
			break
		}
	}
	p.allowed = p.allowed || p.mask
	return p
}

// Allowed reports whether the field may have nulls.
func (p Policy) Allowed() bool { return p.allowed }

// nulls refuses the nulls of a node, or adds its mask.
func (f *Flattener) nulls(path string, p Policy, n int, valid []byte) error {
	first := bytes.IndexByte(valid, 0)
	if first >= 0 && !p.allowed {
		return &dataset.NullError{Field: f.name(path), Row: f.rowOf(first)}
	}
	if !p.mask || first < 0 && f.hasNoMaskName(path) {
		return nil
	}
	if valid == nil {
		if err := f.env.Allow(n, 1); err != nil {
			return err
		}
		valid = bytes.Repeat([]byte{1}, n)
	}
	mask, err := dataset.FromBytes(dataset.Bool, valid, n)
	f.add(path+dataset.MaskSuffix, f.name(path)+dataset.MaskSuffix, mask)
	return err
}

// hasNoMaskName reports a node that was saved with neither a name of its own nor a mask.
func (f *Flattener) hasNoMaskName(path string) bool {
	node, saved := f.nodes[path]
	_, masked := f.ranks[path+dataset.MaskSuffix]
	return saved && node.name == "" && !masked
}

// inRow names the field and the row of an error about one of its items.
func (f *Flattener) inRow(name string, err error) error {
	if failure, ok := errors.AsType[*dataset.ConvertError](err); ok {
		return fmt.Errorf("field %q, row %d: %w", name, f.rowOf(failure.Item)+1, err)
	}
	return err
}
