package tds

import (
	"iter"
	"math/bits"

	"github.com/wicklua/wick/core/elem"
)

// A Cursor visits, oldest first, the keys that a Hash had when the Cursor was
// made. The Hash may change meanwhile: a key that is deleted before its turn is
// skipped, a key that is added is not visited, and no other is missed or
// repeated. A Cursor belongs to one goroutine.
type Cursor struct {
	hash      *Hash
	era       *era
	next, end int // positions in the entries, as they lay during era
}

// An era is a time during which entries do not move. When it ends it records
// how they moved, for the cursors that still point at it; if there are none,
// it is garbage at once.
type era struct {
	kept []uint64 // a bit for each entry that outlived the era
	next *era
}

// moved returns the position that an entry took when the era ended.
func (e *era) moved(position int) int {
	before := 0
	for _, word := range e.kept[:position/64] {
		before += bits.OnesCount64(word)
	}
	return before + bits.OnesCount64(e.kept[position/64]&(1<<(position%64)-1))
}

// endEra is called just before the deleted entries are squeezed out.
func (h *Hash) endEra() {
	if h.era == nil {
		return
	}
	kept := make([]uint64, h.entries.len/64+1)
	for i := range h.entries.len {
		if !h.entries.at(i).deleted() {
			kept[i/64] |= 1 << (i % 64)
		}
	}
	*h.era = era{kept: kept, next: new(era)}
	h.era = h.era.next
}

// Cursor returns a Cursor before the first pair.
func (h *Hash) Cursor() *Cursor {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.era == nil {
		h.era = new(era)
	}
	return &Cursor{hash: h, era: h.era, next: h.first, end: h.entries.len}
}

// Next returns the next pair, and false after the last.
func (c *Cursor) Next() (key, value elem.Value, ok bool) {
	h := c.hash
	h.mu.Lock()
	defer h.mu.Unlock()
	for ; c.era != h.era; c.era = c.era.next {
		c.next, c.end = c.era.moved(c.next), c.era.moved(c.end)
	}
	for c.next < c.end {
		e := h.entries.at(c.next)
		c.next++
		if !e.deleted() {
			return h.store.value(e.key), h.store.value(e.value), true
		}
	}
	return key, value, false
}

// All yields the pairs that a new [Cursor] would visit.
func (h *Hash) All() iter.Seq2[elem.Value, elem.Value] {
	return func(yield func(key, value elem.Value) bool) {
		for cursor := h.Cursor(); ; {
			key, value, ok := cursor.Next()
			if !ok || !yield(key, value) {
				return
			}
		}
	}
}
