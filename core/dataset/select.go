package dataset

import (
	"bytes"
	"strings"

	"github.com/wicklua/wick/core/work"
)

// Select returns views of the fields that have the given names or lie under
// them, in the order asked for. The lengths that they need come too.
func (d *Dataset) Select(env *work.Env, names ...string) (*Dataset, error) {
	c := d.contents()
	var chosen []string
	var columns []Column
	seen := make([]bool, c.schema.Len())
	var choose func(i int)
	choose = func(i int) {
		if domain := c.schema.fields[i].Domain; domain > 0 {
			choose(c.schema.Opener(domain))
		}
		if !seen[i] {
			seen[i] = true
			chosen, columns = append(chosen, c.schema.fields[i].Name), append(columns, c.columns[i])
		}
	}
	for _, name := range names {
		found := false
		for i, field := range c.schema.fields {
			if Under(field.Name, name) {
				choose(i)
				found = true
			}
		}
		if !found {
			_, err := c.schema.Index(name)
			return nil, err
		}
		if err := env.Err(); err != nil {
			return nil, err
		}
	}
	return New(env, chosen, columns)
}

// Under reports whether a field is the one called name, the mask of that one,
// or a part of it: "x", "x.mask" and "x:values" are all under "x".
func Under(field, name string) bool {
	rest, ok := strings.CutPrefix(field, name)
	return ok && (rest == "" || rest == MaskSuffix || rest[0] == ':')
}

// Nulls returns, for each field that has a mask, how many of its items are null.
func (d *Dataset) Nulls() map[string]int {
	c, nulls := d.contents(), map[string]int{}
	for i, field := range c.schema.fields {
		if name, ok := strings.CutSuffix(field.Name, MaskSuffix); ok && c.columns[i].typ == Bool {
			nulls[name] = bytes.Count(c.columns[i].data, []byte{0})
		}
	}
	return nulls
}

// WithoutIdleMasks returns views of all the fields but the masks that have no null.
func (d *Dataset) WithoutIdleMasks(env *work.Env) (*Dataset, error) {
	d = d.Snapshot()
	c, nulls := d.contents(), d.Nulls()
	var names []string
	var columns []Column
	for i, field := range c.schema.fields {
		name, suffixed := strings.CutSuffix(field.Name, MaskSuffix)
		if n, isMask := nulls[name]; !suffixed || !isMask || n > 0 {
			names, columns = append(names, field.Name), append(columns, c.columns[i])
		}
	}
	return New(env, names, columns)
}
