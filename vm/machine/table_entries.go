package machine

import "math/bits"

const (
	// fewEntries is the capacity up to which a search along the entries beats buckets.
	fewEntries = 8
	// longKey is the length from which a string is let go of as soon as its entry is removed.
	longKey = 64
	// shortList is the key up to which a list with a gap may keep its length, as in LuaJIT.
	shortList = 8
)

func filterBit(hash uint32) uint64 { return 1 << (hash >> 26) }

func (t *Table) mayHold(hash uint32) bool { return t.filter>>(hash>>26)&1 != 0 }

func (t *Table) bucket(hash uint32) *int32 {
	buckets := t.more.buckets
	return &buckets[int(hash)&(len(buckets)-1)]
}

// find returns the slot of a key, whose entry may have been removed, or -1.
func (t *Table) find(key Value, hash uint32) int {
	entries := t.entries
	if cap(entries) <= fewEntries {
		for slot := range entries {
			if e := &entries[slot]; e.hash == hash && (e.key.identical(key) || e.key.Is(key)) {
				return slot
			}
		}
		return -1
	}
	for link := *t.bucket(hash); link != 0; {
		e := &entries[link-1]
		if e.hash == hash && (e.key.identical(key) || e.key.Is(key)) {
			return int(link - 1)
		}
		link = e.next
	}
	return -1
}

// fingerprint stands in for a removed key that would keep memory alive. With the
// entry's hash it has all 64 bits of the key's, which is enough for next to know it by.
func fingerprint(hash uint64) Value { return Value{u: tagRemoved | hash>>16} }

// setEntry sets a key that is no item's, and returns its slot, or -1 if that is not known.
func (t *Table) setEntry(key Value, hash uint32, value Value) int {
	slot := -1
	if t.mayHold(hash) {
		slot = t.find(key, hash)
	}
	switch {
	case slot < 0 && value.u != tagNil:
		return t.insert(key, hash, value)
	case slot < 0:
	case value.u == tagNil:
		t.remove(slot)
	default:
		t.overwrite(slot, value)
	}
	return slot
}

// overwrite gives an entry, which may have been removed, a value that is not nil.
func (t *Table) overwrite(slot int, value Value) {
	e := &t.entries[slot]
	if e.value.u == tagNil && t.more != nil {
		t.more.removed--
		t.more.first = min(t.more.first, slot)
	}
	store(&e.value, value)
}

func (t *Table) remove(slot int) {
	e := &t.entries[slot]
	if e.value.u == tagNil {
		return
	}
	if e.value = Nil; t.more != nil {
		t.more.removed++
	}
	if e.key.isObject() || e.key.IsString() && len(e.key.text()) >= longKey {
		// An earlier removal of the key must not be where next goes on from, nor lengthen the chain.
		stub := fingerprint(e.key.hash())
		if earlier := t.find(stub, e.hash); earlier >= 0 {
			t.unlink(earlier)
		}
		e.key = stub
	}
}

// unlink puts a removed entry where no search finds it or has to pass it.
func (t *Table) unlink(slot int) {
	e := &t.entries[slot]
	if e.key = fingerprint(0); cap(t.entries) <= fewEntries {
		return
	}
	for link := t.bucket(e.hash); *link != 0; link = &t.entries[*link-1].next {
		if int(*link) == slot+1 {
			*link = e.next
			return
		}
	}
}

// take removes an entry whose key now belongs to the items, so that no search finds it again.
func (t *Table) take(slot int) Value {
	value := t.entries[slot].value
	t.remove(slot)
	t.unlink(slot)
	return value
}

func (t *Table) insert(key Value, hash uint32, value Value) int {
	crowded := len(t.entries) == cap(t.entries) || cap(t.entries) > fewEntries && t.more.removed > len(t.entries)/4*3+fewEntries
	if crowded {
		t.rehash()
	}
	if key.IsNumber() {
		key.p = nil
	}
	if value.IsNumber() {
		value.p = nil
	}
	if t.add(key, hash, value); t.isClass {
		t.noteHook(hash)
	}
	if n, whole := key.index(); t.sparse && (crowded || whole && 0 < n && n <= shortList && len(t.entries) <= manyItems) {
		t.gather()
		return -1
	}
	return len(t.entries) - 1
}

// add appends an entry, for which there is room.
func (t *Table) add(key Value, hash uint32, value Value) {
	slot := len(t.entries)
	t.entries = t.entries[:slot+1]
	e := &t.entries[slot]
	e.key, e.value, e.hash, e.next = key, value, hash, 0
	if cap(t.entries) > fewEntries {
		bucket := t.bucket(hash)
		e.next, *bucket = *bucket, int32(slot+1)
	}
	t.filter |= filterBit(hash)
	if n, whole := key.index(); whole && n > 0 {
		t.sparse = true
	}
}

// rehash drops the removed entries, and leaves room for half as many again as remain.
func (t *Table) rehash() {
	live := 0
	for i := range t.entries {
		if t.entries[i].value.u != tagNil {
			live++
		}
	}
	t.rebuild(max(4, 1<<bits.Len(uint(live+live/2))))
}

// maxEntries is the most that an entry's link can count.
const maxEntries = 1 << 30

func (t *Table) rebuild(capacity int) {
	old := t.entries
	if capacity == cap(old) {
		t.entries = old[:0]
	} else {
		if capacity > maxEntries {
			Abort(ErrMemory)
		}
		mustHaveRoom(capacity * (entryBytes + 4))
		t.entries = make([]entry, 0, capacity)
	}
	t.filter, t.sparse = 0, false
	if t.more != nil || capacity > fewEntries {
		t.extra().reset(capacity)
	}
	for i := range old {
		if e := &old[i]; e.value.u != tagNil {
			t.add(e.key, e.hash, e.value)
		}
	}
	if capacity == cap(old) {
		clear(old[len(t.entries):])
	} else if cap(old) <= 4 {
		clear(old) // It may lie in the table's own allocation.
	}
}

// reset makes the buckets those of so many entries, all yet to be added.
func (x *tableExtra) reset(capacity int) {
	x.removed, x.first = 0, 0
	switch count := 1 << bits.Len(uint(capacity-1)); {
	case capacity <= fewEntries:
		x.buckets = nil
	case count == len(x.buckets):
		clear(x.buckets)
	default:
		x.buckets = make([]int32, count)
	}
}
