package dataset

import "sync/atomic"

// Walker visits the records one at a time, like Caffe2's TreeWalker. It sees
// the dataset as it was when the walker was made, and is safe for concurrent
// use.
type Walker struct {
	data   contents
	record atomic.Int64
}

// Place is one field of the record that a [Walker] stands on.
type Place struct {
	Field Field

	// Offset is the number of the field's items in earlier records.
	Offset int

	// Items is a view of those in this record, with their type and shape.
	Items Column
}

// Walker returns a walker that stands on the first record.
func (d *Dataset) Walker() *Walker { return &Walker{data: d.contents()} }

// TypeName returns "dataset.Walker".
func (*Walker) TypeName() string { return "dataset.Walker" }

// Len returns the number of records.
func (w *Walker) Len() int { return w.data.records }

// Advance moves to the next record, and reports whether there is one.
func (w *Walker) Advance() bool { return w.record.Add(1) < int64(w.data.records) }

// Fields returns each field of the current record. Past the end, they have no items.
func (w *Walker) Fields() []Place {
	c := &w.data
	record := min(int(w.record.Load()), c.records)
	starts, ends := c.offsets(nil, record), c.offsets(nil, min(record+1, c.records))
	places := make([]Place, len(c.columns))
	for i, field := range c.schema.fields {
		places[i] = Place{field, starts[field.Domain], c.columns[i]}
		places[i].Items.narrow(starts[field.Domain], ends[field.Domain])
	}
	return places
}
