package dataset

import (
	"fmt"

	"github.com/wicklua/wick/bindings/internal/indices"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/vm/machine"
)

func cursorClass() sig.Class {
	const self = "cursor:dataset.Cursor"
	return sig.Class{
		Name: "dataset.Cursor",
		Doc:  "A position in a dataset. Threads that share one get disjoint batches.",
		Methods: []sig.Func{
			sig.Method("read", self+" [size:int=1] [options:table]", "Returns the next batch, which has no records at the end. The options are enforce and loop.", read),
			sig.Method("reset", "*"+self, "Goes back to the first record.", func(_ *sig.Call, cursor *dataset.Cursor) error {
				cursor.Reset()
				return nil
			}),
			sig.Method("offsets", self, "Returns, for each domain, the number of items behind the cursor, or no numbers before the first read.",
				func(c *sig.Call, cursor *dataset.Cursor) error {
					return c.Return(numbers(c.L, cursor.Offsets()).Value())
				}),
			sig.Method("seek", "*"+self+" offsets:table", "Goes to a position that offsets returned.", seek),
			sig.Method("dataset", self, "Returns the dataset that the cursor reads.",
				func(c *sig.Call, cursor *dataset.Cursor) error { return c.ReturnObject(cursor.Dataset(), nil) }),
		},
		Type: new(dataset.CursorType()),
	}
}

// plan finishes reading the options, and returns the cursor that they describe.
func plan(c *sig.Call, d *dataset.Dataset, o *options, batchSize int) (_ *dataset.Cursor, err error) {
	p := dataset.Plan{Shard: o.shard(), SortBy: o.text("sortBy"), BatchSize: batchSize, Window: o.count("window", 1, 1)}
	if o.flag("shuffle", false) {
		p.Shuffle = randomOf(c)
	}
	if chosen := o.get("indices"); !chosen.IsNil() {
		if p.Indices, err = indices.From(c.State, chosen); err != nil {
			return nil, err
		}
	}
	if err := o.done(); err != nil {
		return nil, err
	}
	return d.Plan(c.Env, p)
}

func newCursor(c *sig.Call, d *dataset.Dataset) error {
	o := options{table: c.Table(1)}
	size := o.count("batchSize", 1, 0)
	if size == 0 && !o.get("sortBy").IsNil() && o.flag("shuffle", false) {
		o.fail("batchSize", "given, to shuffle whole batches of sorted records")
	}
	return c.ReturnObject(plan(c, d, &o, size))
}

func batches(c *sig.Call, d *dataset.Dataset) error {
	size, o, state := c.Int(1), options{table: c.Table(2)}, c.State
	if size < 1 {
		return fmt.Errorf("invalid batch size %d", size)
	}
	how := o.batching()
	cursor, err := plan(c, d.Snapshot(), &o, size)
	if err != nil {
		return err
	}
	return returnIterator(c, "dataset.Dataset:batches", func(L *machine.Thread) (machine.Value, error) {
		batch, err := cursor.Read(state.Env, size, how)
		if err != nil || batch.Len() == 0 {
			return machine.Nil, err
		}
		return state.Wrap(L, batch).Value(), nil
	})
}

func read(c *sig.Call, cursor *dataset.Cursor) error {
	o := options{table: c.Table(2)}
	how := o.batching()
	if err := o.done(); err != nil {
		return err
	}
	return c.ReturnObject(cursor.Read(c.Env, c.Int(1), how))
}

func seek(c *sig.Call, cursor *dataset.Cursor) error {
	list := c.Table(1)
	offsets := make([]int, list.Len())
	for i := range offsets {
		var ok bool
		if offsets[i], ok = whole(list.GetInt(i + 1)); !ok {
			return fmt.Errorf("offset %d is not an integer", i+1)
		}
	}
	return cursor.Seek(offsets)
}

func sortAndShuffle(c *sig.Call, d *dataset.Dataset) error {
	o := options{table: c.Table(1)}
	key, size, window := o.text("sortBy"), o.count("batchSize", 1, 1), o.count("window", 1, 1)
	if err := o.done(); err != nil {
		return err
	}
	order, err := d.SortAndShuffle(c.Env, randomOf(c), key, size, window)
	if err != nil {
		return err
	}
	for i := range order {
		order[i]++
	}
	return returnColumn(c, dataset.FromSlice(order))
}
