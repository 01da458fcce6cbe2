package dataset

import (
	"bytes"
	"fmt"

	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/work"
)

// A gatherer copies the chunks of a source into one dataset, with little more
// memory than that needs in the end.
type gatherer struct {
	env      *work.Env
	expected int // records, as the files claim
	contents

	// An idle mask has had no null so far, and only its items are counted.
	prune bool
	idle  []bool
}

// trust is how many times the records in hand a claim may be, to be given memory.
const trust = 64

// reserve returns how much room to add for more, after have. A column that grew
// step by step would be copied often, and leave its old blocks to the collector.
// Room that turns out not to be needed is never touched, and so costs no memory.
func (g *gatherer) reserve(have, more, capacity, itemBytes int) int {
	if have+more <= capacity || g.expected <= g.records || g.expected/trust > g.records {
		return more
	}
	const margin = 1.2
	whole := int(float64(have+more) * float64(g.expected) / float64(g.records) * margin)
	if g.env.Allow(whole, itemBytes) != nil {
		return more
	}
	return whole - have
}

func (g *gatherer) add(chunk *Dataset) error {
	c := chunk.contents()
	if g.records == 0 {
		g.contents, g.idle = c.blank(), make([]bool, len(c.columns))
		for i := range g.idle {
			_, isMask := c.masked(i)
			g.idle[i] = isMask && g.prune
		}
	}
	g.records += c.records
	for i, field := range g.schema.fields {
		if err := g.addColumn(i, &c.columns[i]); err != nil {
			return fmt.Errorf("field %q: %w", field.Name, err)
		}
		if field.Opens > 0 {
			lists, more := &g.lists[field.Opens-1], c.lists[field.Opens-1]
			var err error
			if *lists, err = grow.Room(g.env, *lists, g.reserve(len(*lists), len(more)-1, cap(*lists), 8)); err != nil {
				return err
			}
			*lists = lists.extend(more)
		}
	}
	return nil
}

func (g *gatherer) addColumn(i int, more *Column) (err error) {
	c := &g.columns[i]
	if c.items == 0 && more.items > 0 {
		*c = more.blank()
	}
	if g.idle[i] {
		if bytes.IndexByte(more.data, 0) < 0 {
			c.items += more.items
			return nil
		}
		if err := g.env.Allow(c.items, c.width); err != nil {
			return err
		}
		g.idle[i], c.data = false, bytes.Repeat([]byte{1}, c.items*c.width)
	}
	if c.typ == String {
		count, size := c.texts.Cap()
		err = c.texts.Grow(g.env, g.reserve(c.items, more.items, count, 8),
			g.reserve(len(c.Strings().Data()), len(more.Strings().Data()), size, 1))
	} else {
		c.data, err = grow.Room(g.env, c.data, g.reserve(len(c.data), len(more.data), cap(c.data), 1))
	}
	if err != nil {
		return err
	}
	return c.extend(g.env, *more)
}

func (g *gatherer) finish() (*Dataset, error) {
	var chosen []int
	for i, idle := range g.idle {
		if !idle {
			chosen = append(chosen, i)
		}
	}
	return g.keep(chosen)
}
