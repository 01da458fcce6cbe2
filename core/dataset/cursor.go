package dataset

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/wicklua/wick/core/work"
)

// Cursor hands out the records of a dataset in batches. It is safe for
// concurrent use, and concurrent readers get disjoint batches.
type Cursor struct {
	data *Dataset

	// The cursor visits either the records in order, or those from first up
	// to last, which follows the end of the dataset if it is negative.
	ordered     bool
	order       []int64
	first, last int

	mu       sync.Mutex
	position int  // how far along those it is
	started  bool // whether it has been read since it was made or reset
}

// Batching says how a [Cursor] treats its last records.
type Batching struct {
	// Enforce drops a last batch that is short.
	Enforce bool

	// Loop starts again after the end, in the same order. A batch never wraps.
	Loop bool
}

// Cursor returns a cursor over the records in stored order, whose batches are
// views. It also reaches records that are appended later.
func (d *Dataset) Cursor() *Cursor { return &Cursor{data: d, last: -1} }

// CursorOver returns a cursor over the records at the given indices, whose
// batches are copies. It keeps indices, which must not change.
func (d *Dataset) CursorOver(indices []int64) (*Cursor, error) {
	c := d.contents()
	if err := c.checkIndices(indices); err != nil {
		return nil, err
	}
	return &Cursor{data: d, ordered: true, order: indices}, nil
}

// TypeName returns "dataset.Cursor".
func (*Cursor) TypeName() string { return "dataset.Cursor" }

// Dataset returns the dataset that the cursor reads.
func (c *Cursor) Dataset() *Dataset { return c.data }

// Read returns the next size records, or as many as remain. At the end the
// batch has no records, but has every field with its type and shape.
func (c *Cursor) Read(env *work.Env, size int, how Batching) (*Dataset, error) {
	if size < 0 {
		return nil, fmt.Errorf("invalid batch size %d", size)
	}
	data, from, to := c.claim(size, how)
	if c.ordered {
		return data.take(env, c.order[from:to])
	}
	first := min(c.first, data.records)
	return data.slice(first+from, first+to), nil
}

// claim moves the cursor past one batch, which the caller can then copy
// without holding up other readers.
func (c *Cursor) claim(size int, how Batching) (data contents, from, to int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	data = c.data.contents()
	end := c.length(&data)
	remaining := end - c.position
	if how.Loop && (remaining <= 0 || how.Enforce && remaining < size) {
		c.position = 0
	}
	from = min(c.position, end)
	to = from + min(size, end-from)
	if c.started = true; c.ordered {
		c.position += min(size, math.MaxInt-c.position) // as in Caffe2, even past the end
	} else {
		c.position = to
	}
	if how.Enforce && to-from < size {
		from = to
	}
	return data, from, to
}

// length returns the number of records in one pass.
func (c *Cursor) length(data *contents) int {
	switch {
	case c.ordered:
		return len(c.order)
	case c.last < 0:
		return max(data.records-c.first, 0)
	}
	return max(min(c.last, data.records)-c.first, 0)
}

// Reset goes back to the first record.
func (c *Cursor) Reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.position, c.started = 0, false
}

// Offsets returns the state as Caffe2 reports it: nothing before the first
// read, and then how many items of each domain lie behind the cursor. For a
// cursor over indices it is one number, the position among them.
func (c *Cursor) Offsets() []int {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !c.started:
		return nil
	case c.ordered:
		return []int{c.position}
	}
	data := c.data.contents()
	return data.offsets(nil, min(c.first+c.position, data.records))
}

// Seek restores a state that [Cursor.Offsets] returned. It refuses offsets
// that are not those of a record of this dataset.
func (c *Cursor) Seek(offsets []int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(offsets) == 0 {
		c.position, c.started = 0, false
		return nil
	}
	data, position := c.data.contents(), offsets[0]-c.first
	valid := offsets[0] >= c.first
	if c.ordered {
		valid = valid && len(offsets) == 1
	} else {
		valid = valid && offsets[0] <= data.records && position <= c.length(&data) &&
			slices.Equal(offsets, data.offsets(nil, offsets[0]))
	}
	if !valid {
		return fmt.Errorf("the offsets %v are not a position of this cursor", offsets)
	}
	c.position, c.started = position, true
	return nil
}
