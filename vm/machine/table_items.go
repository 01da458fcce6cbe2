package machine

import "math/bits"

// The sizes, in bytes, of what tables consist of.
const (
	valueBytes = 16
	entryBytes = 2*valueBytes + 8
)

// manyItems is the capacity from which an array gives back room that it does not use.
const manyItems = 64

func (t *Table) resizeItems(capacity int) {
	mustHaveRoom(capacity * valueBytes)
	old := t.items
	if t.items = append(make([]Value, 0, capacity), old...); cap(old) <= 4 {
		clear(old) // It may lie in the table's own allocation.
	}
}

// setItem sets a key from 1 to len(t.items)+1.
func (t *Table) setItem(n int, value Value) {
	switch {
	case n <= len(t.items):
		if value.u != tagNil {
			t.occupy(n - 1)
		}
		if store(&t.items[n-1], value); n == len(t.items) && value.u == tagNil {
			t.trim()
		}
	case value.u == tagNil:
	case n > cap(t.items) && t.isQueue():
		t.scatter()
		t.Set(Int(n), value)
	default:
		t.push(value)
		if t.sparse {
			t.absorb()
		}
	}
}

// occupy notes that the items from a place on may be live.
func (t *Table) occupy(item int) {
	if t.more != nil && item < t.more.firstItem {
		t.more.firstItem = item
	}
}

// firstItem returns the place of the first item that is not nil. Emptying a list
// by repeated next(t) must not pass over the same nils each time.
func (t *Table) firstItem() (item int) {
	if t.more != nil {
		item = t.more.firstItem
	}
	for item < len(t.items) && t.items[item].u == tagNil {
		item++
	}
	if item >= manyItems {
		t.extra().firstItem = item
	}
	return item
}

func (t *Table) push(value Value) {
	n := len(t.items)
	if n == cap(t.items) {
		t.resizeItems(max(4, 2*n))
	}
	t.items = t.items[:n+1]
	store(&t.items[n], value)
}

// trim restores the rule that the last item is not nil.
func (t *Table) trim() {
	n := len(t.items)
	for n > 0 && t.items[n-1].u == tagNil {
		n--
	}
	t.occupy(n)
	if t.items = t.items[:n]; cap(t.items) > manyItems && n < cap(t.items)/4 {
		t.extra().reach = max(t.extra().reach, cap(t.items))
		t.resizeItems(2 * n)
	}
}

// absorb restores the rule that no entry has the key after the last item.
func (t *Table) absorb() {
	for {
		key := Int(len(t.items) + 1)
		slot := t.find(key, uint32(key.hash()))
		if slot < 0 {
			return
		}
		value := t.take(slot)
		if value.u == tagNil {
			return
		}
		t.push(value)
	}
}

func (t *Table) liveItems() (count int) {
	for i := range t.items {
		if t.items[i].u != tagNil {
			count++
		}
	}
	return count
}

// isQueue reports whether most items have been removed, and the first among them.
func (t *Table) isQueue() bool {
	return len(t.items) >= manyItems && t.items[0].u == tagNil && t.liveItems() < len(t.items)/4
}

// scatter turns the items into entries.
func (t *Table) scatter() {
	items := t.items
	t.items = nil
	t.occupy(0)
	for i, value := range items {
		if value.u != tagNil {
			t.Set(Int(i+1), value)
		}
	}
}

// gather turns entries into items, up to the largest power of two whose keys
// would then be more than half there. Programs that fill a list in another
// order, or with gaps, count on pairs and # treating it as LuaJIT does.
func (t *Table) gather() {
	var upTo [bits.UintSize]int // how many keys have each power of two as their ceiling
	for i := range t.entries {
		if n, whole := t.entries[i].key.index(); whole && n > 0 && t.entries[i].value.u != tagNil {
			upTo[bits.Len(uint(n-1))]++
		}
	}
	denseLimit := func(count int) (limit int) {
		for power, keys := range upTo[:bits.UintSize-2] {
			if count += keys; keys > 0 && count > 1<<power/2 {
				limit = 1 << power
			}
		}
		return limit
	}
	// Counting the items takes time, so it is done only if it could matter, and
	// after it has not, only when enough has happened to pay for it.
	if denseLimit(len(t.items)) == 0 {
		return
	} else if t.more != nil && t.more.debt > 0 {
		t.more.debt -= manyItems * cap(t.entries)
		return
	}
	limit := denseLimit(t.liveItems())
	if limit == 0 {
		if len(t.items) > manyItems*cap(t.entries) {
			t.extra().debt = len(t.items)
		}
		return
	}
	if limit > cap(t.items) {
		t.resizeItems(limit)
	}
	for len(t.items) < limit {
		t.push(Nil)
	}
	for slot := range t.entries {
		if n, whole := t.entries[slot].key.index(); whole && uint(n-1) < uint(limit) {
			t.items[n-1] = t.take(slot)
		}
	}
	t.trim()
	t.absorb()
	t.rehash()
}

// fill sets the items after the first so many, nils included, as a constructor does.
func (t *Table) fill(after int, values []Value) {
	if t.sparse || !t.plain() || len(t.items) > after {
		for i, value := range values {
			t.SetInt(after+i+1, value)
		}
		return
	}
	if end := after + len(values); end > cap(t.items) {
		t.resizeItems(end)
	}
	for len(t.items) < after {
		t.push(Nil)
	}
	for _, value := range values {
		t.push(value)
	}
	// Unlike trim, this keeps the room for the items that are yet to come.
	for n := len(t.items); n > 0 && t.items[n-1].u == tagNil; n-- {
		t.items = t.items[:n-1]
	}
}

// Move copies count values from the keys that start at from to those that start
// at to, and reports whether it could: both ranges must lie within the length of an ordinary table.
func (t *Table) Move(to, from, count int) bool {
	n := len(t.items)
	if !t.plain() || count < 0 || min(to, from) < 1 || max(to, from)-1+count > n {
		return false
	}
	copy(t.items[to-1:], t.items[from-1:][:count])
	t.occupy(to - 1)
	t.trim()
	return true
}
