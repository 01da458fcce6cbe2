package dataset

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/work"
)

// Select returns views of the fields that have the given names or lie under
// them, in the order asked for. The lengths that they need come too.
func (d *Dataset) Select(env *work.Env, names ...string) (*Dataset, error) {
	c := d.contents()
	var chosen []int
	seen := make([]bool, c.schema.Len())
	var choose func(i int)
	choose = func(i int) {
		if domain := c.schema.fields[i].Domain; domain > 0 {
			choose(c.schema.Opener(domain))
		}
		if !seen[i] {
			seen[i], chosen = true, append(chosen, i)
		}
	}
	for _, name := range names {
		fields := c.schema.under(name)
		if len(fields) == 0 {
			_, err := c.schema.Index(name)
			return nil, err
		}
		for _, i := range fields {
			choose(i)
		}
		if err := env.Err(); err != nil {
			return nil, err
		}
	}
	return c.keep(chosen)
}

// With returns views of the fields of d, and then of the given columns, which
// have an item for each record.
func (d *Dataset) With(env *work.Env, names []string, columns []Column) (*Dataset, error) {
	c := d.contents()
	tree := c.schema.tree
	if tree != nil {
		tree = new(*tree)
		tree.Children, tree.Metadata = slices.Clone(tree.Children), tree.Metadata.Altered()
		for i, name := range names {
			if tree.Member(name, 0) != nil {
				return nil, fmt.Errorf("field %q appears twice", name)
			}
			tree.Children = append(tree.Children, formOfColumn(name, columns[i].shape))
		}
	}
	schema, err := (&Schema{tree: tree}).subset(append(c.schema.Names(), names...))
	if err != nil {
		return nil, err
	}
	return schema.Bind(env, slices.Concat(c.columns, columns))
}

// keep returns views of the fields at the given indices.
func (c *contents) keep(chosen []int) (*Dataset, error) {
	names := make([]string, len(chosen))
	for k, i := range chosen {
		names[k] = c.schema.fields[i].Name
	}
	schema, err := c.schema.subset(names)
	if err != nil {
		return nil, err
	}
	kept := contents{schema: schema, columns: make([]Column, len(chosen)), lists: make([]boundaries, schema.Domains()-1)}
	for k, i := range chosen {
		kept.records, kept.columns[k] = c.records, c.columns[i]
		kept.columns[k].narrow(0, kept.columns[k].items)
		if schema.governorName(k) != c.schema.governorName(i) { // as after a field named just lengths
			return nil, &CountError{Field: names[k], Has: c.columns[i].items, Want: kept.items(schema.fields[k].Domain), Source: schema.governorName(k), summed: true}
		}
		if opens := schema.fields[k].Opens; opens > 0 {
			lists := c.lists[c.schema.fields[i].Opens-1]
			kept.lists[opens-1] = lists[:len(lists):len(lists)]
		}
	}
	return &Dataset{current: kept}, schema.checkInhabited()
}

// Under reports whether a field is the one called name, the mask of that one,
// or a part of it: "x", "x.mask" and "x:values" are all under "x".
func Under(field, name string) bool {
	rest, ok := strings.CutPrefix(field, name)
	return ok && (rest == "" || rest == MaskSuffix || rest[0] == ':')
}

// masked returns what field i is the mask of, if it is one.
func (c *contents) masked(i int) (name string, isMask bool) {
	if c.schema.tree != nil {
		name, isMask = c.schema.masks[i]
	} else {
		name, isMask = strings.CutSuffix(c.schema.fields[i].Name, MaskSuffix)
	}
	return name, isMask && c.columns[i].typ == Bool
}

// Masks returns, for each field that is a mask, the name of what it masks. A
// column of a file is none, whatever it is called.
func (d *Dataset) Masks() map[string]string {
	c, masks := d.contents(), map[string]string{}
	for i, field := range c.schema.fields {
		if name, ok := c.masked(i); ok {
			masks[field.Name] = name
		}
	}
	return masks
}

// Nulls returns, for each field that has a mask, how many of its items are null.
func (d *Dataset) Nulls() map[string]int {
	c, nulls := d.contents(), map[string]int{}
	for i := range c.columns {
		if name, ok := c.masked(i); ok {
			nulls[name] = bytes.Count(c.columns[i].data, []byte{0})
		}
	}
	return nulls
}

// WithoutIdleMasks returns views of all the fields but the masks that have no null.
func (d *Dataset) WithoutIdleMasks(_ *work.Env) (*Dataset, error) {
	d = d.Snapshot()
	c := d.contents()
	return c.withMasks(d.Nulls())
}

// withMasks leaves out the masks for which nulls has no count.
func (c *contents) withMasks(nulls map[string]int) (*Dataset, error) {
	var chosen []int
	for i := range c.columns {
		if name, isMask := c.masked(i); !isMask || nulls[name] > 0 {
			chosen = append(chosen, i)
		}
	}
	return c.keep(chosen)
}
