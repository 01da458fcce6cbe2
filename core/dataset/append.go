package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/work"
)

// Append copies the records of others onto the end of d: all of them or, after
// an error, none. The fields must have the same names, in any order, and the
// same types and shapes wherever both sides have items. A dataset with no
// fields takes those of the first that has some.
func (d *Dataset) Append(env *work.Env, others ...*Dataset) error {
	parts := make([]contents, 0, len(others))
	for _, other := range others {
		if part := other.contents(); part.schema.Len() > 0 {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	grown := *d.settle()
	if len(grown.columns) == 0 {
		grown = parts[0].blank()
	}
	if err := grown.extend(env, parts); err != nil {
		return err
	}
	d.current = grown
	return nil
}

// Concat returns a new dataset with a copy of the records of each part, like
// Caffe2's UnPackRecords. A part with no records serves as a prototype.
func Concat(env *work.Env, parts ...*Dataset) (*Dataset, error) {
	if len(parts) == 0 {
		return nil, errors.New("there are no records, and no prototype to give the fields")
	}
	whole := new(Dataset)
	if err := whole.Append(env, parts...); err != nil {
		return nil, err
	}
	return whole, nil
}

// Pack returns a copy of each record as a dataset of its own, like Caffe2's
// PackRecords. [Concat] is its inverse.
func (d *Dataset) Pack(env *work.Env) ([]*Dataset, error) {
	copied, err := Concat(env, d)
	if err != nil {
		return nil, err
	}
	c := copied.contents()
	const headerBytes = 160 // about what a Dataset, or a Column in it, costs
	if err := env.Allow(c.records, headerBytes*(len(c.columns)+1)); err != nil {
		return nil, err
	}
	records := make([]*Dataset, c.records)
	for i := range records {
		if err := poll(env, i); err != nil {
			return nil, err
		}
		records[i] = c.slice(i, i+1)
	}
	return records, nil
}

// Trim drops the last records, so that their number is a multiple of the given one.
func (d *Dataset) Trim(multiple int) error {
	if multiple < 1 {
		return fmt.Errorf("cannot trim to a multiple of %d", multiple)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if c := d.settle(); c.records%multiple != 0 {
		*c = c.cut(0, c.records-c.records%multiple)
	}
	return nil
}

// blank returns contents with the same fields, and no records or memory.
func (c *contents) blank() contents {
	empty := contents{schema: c.schema, columns: make([]Column, len(c.columns)), lists: make([]boundaries, len(c.lists))}
	for i := range c.columns {
		empty.columns[i] = c.columns[i].blank()
	}
	for i := range c.lists {
		empty.lists[i] = boundaries{0}
	}
	return empty
}

// extend writes only to spare capacity and to new memory, so copies of c that
// were made earlier are as they were, whether or not it succeeds.
func (c *contents) extend(env *work.Env, parts []contents) error {
	for i := range parts {
		if err := parts[i].arrange(c.schema); err != nil {
			return err
		}
		c.records += parts[i].records
	}
	c.columns, c.lists = slices.Clone(c.columns), slices.Clone(c.lists)
	columns := make([]Column, len(parts))
	for i, field := range c.schema.fields {
		before := c.columns[i].items
		for j := range parts {
			columns[j] = parts[j].columns[i]
		}
		if err := c.columns[i].extend(env, columns...); err != nil {
			return fmt.Errorf("field %q: %w", field.Name, err)
		}
		if field.Opens == 0 {
			continue
		}
		lists := c.lists[field.Opens-1]
		var err error
		if lists, err = grow.Room(env, lists, c.columns[i].items-before); err != nil {
			return err
		}
		for _, part := range parts {
			lists = lists.extend(part.lists[field.Opens-1])
		}
		c.lists[field.Opens-1] = lists
	}
	return nil
}

// arrange puts the fields of c in the order of another schema.
func (c *contents) arrange(want *Schema) error {
	if c.schema.equal(want) {
		return nil
	}
	mismatch := fmt.Errorf("cannot join the fields %s to the fields %s", c.schema, want)
	if c.schema.Len() != want.Len() {
		return mismatch
	}
	arranged := contents{want, c.records, make([]Column, len(c.columns)), make([]boundaries, len(c.lists))}
	for i, field := range want.fields {
		j, ok := c.schema.byName[field.Name]
		if !ok || c.schema.governorName(j) != want.governorName(i) || (c.schema.fields[j].Opens > 0) != (field.Opens > 0) ||
			c.schema.tree != nil && want.tree != nil && c.schema.masks[j] != want.masks[i] {
			return mismatch
		}
		arranged.columns[i] = c.columns[j]
		if field.Opens > 0 {
			arranged.lists[field.Opens-1] = c.lists[c.schema.fields[j].Opens-1]
		}
	}
	*c = arranged
	return nil
}
