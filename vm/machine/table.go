package machine

import (
	"errors"
	"iter"
	"math"
)

// Table is a Lua table. Its methods consult no metamethod. The zero value is empty.
//
//	items    │ t[1] │ t[2] │ nil │ t[4] │
//	entries  │ key, value, hash, next │ key, value, hash, next │ …   in the order of insertion
//	buckets  │ 2 │ 0 │ 1 │ …   the last entry of each chain; only beside more than 8 entries
//
// The last item is never nil, and no entry has a key from 1 to len(items)+1, so
// the length is len(items). Other whole keys are entries, until enough of them
// gather to fill half of a longer array.
//
// An entry stays in its slot until the table next grows. So an instruction can
// remember the slot in which it last found its key, and need only compare the key
// there: tables that were built alike share the guess, and nothing is ever
// invalidated. A removed entry keeps its slot too, with a nil value, for next to
// go on from. It is dropped when an insertion finds the entries full or mostly removed.
type Table struct {
	items   []Value
	entries []entry
	meta    *Table
	// filter has a bit set for the hash of each entry. A clear bit proves that a key is absent.
	filter uint64
	more   *tableExtra

	indexSlot uint16 // where __index was last found
	sparse    bool   // some entry, perhaps a removed one, has a positive whole key
	diverted  bool   // more.store has the contents
	protected bool   // see [Runtime.Protect]
	isMeta    bool   // it has been another's metatable
	isClass   bool   // see [Runtime.MakeClass]
	hooked    bool   // it is a class that has been given an __index__ or a __newindex__
}

type entry struct {
	key, value Value
	hash       uint32
	next       int32 // 1 + the previous entry of its bucket, or 0
}

// tableExtra is what most tables do without.
type tableExtra struct {
	buckets   []int32
	removed   int // how many entries are; counted only beside buckets
	first     int // no entry before this one is live
	firstItem int // nor any item before this one; the loop fills no gap in a table that has a tableExtra
	debt      int // how many items gather has counted in vain
	reach     int // the capacity that items had before it last shrank
	store     Store
	guard     *guard
}

func (t *Table) extra() *tableExtra {
	if t.more == nil {
		t.more = new(tableExtra)
	}
	return t.more
}

// NewTable returns an empty table with room for so many items and other entries.
func NewTable(items, entries int) *Table {
	// The commonest sizes take one allocation.
	switch {
	case entries <= 0 && items <= 0:
		return new(Table)
	case entries <= 0 && items <= 2:
		t := new(block[[2]Value])
		t.items = t.room[:0]
		return &t.Table
	case entries <= 0 && items <= 4:
		t := new(block[[4]Value])
		t.items = t.room[:0]
		return &t.Table
	case items <= 0 && entries <= 2:
		t := new(block[[2]entry])
		t.entries = t.room[:0]
		return &t.Table
	case items <= 0 && entries <= 4:
		t := new(block[[4]entry])
		t.entries = t.room[:0]
		return &t.Table
	}
	t := new(Table)
	if items > 0 {
		t.resizeItems(items)
	}
	if entries > 0 {
		t.rebuild(entries)
	}
	return t
}

type block[Room any] struct {
	Table
	room Room
}

// NewList returns a table of values.
func NewList(values ...Value) *Table {
	t := NewTable(len(values), 0)
	t.fill(0, values)
	return t
}

// Get returns t[key].
func (t *Table) Get(key Value) Value {
	if n, whole := key.index(); whole && uint(n-1) < uint(len(t.items)) {
		return t.items[n-1]
	}
	if key.u == tagWide && key.wide().named != nil {
		return t.Get(key.Plain())
	} else if t.filter == 0 {
		return Nil
	}
	return t.lookUp(key, uint32(key.hash()))
}

// GetInt returns t[n].
func (t *Table) GetInt(n int) Value {
	if uint(n-1) < uint(len(t.items)) {
		return t.items[n-1]
	}
	return t.Get(Int(n))
}

// GetString returns t[name].
func (t *Table) GetString(name string) Value { return t.Field(NewKey(name)) }

// Field returns t[key]. A nil table has no fields.
func (t *Table) Field(key Key) Value {
	if t == nil || !t.mayHold(key.hash) {
		return Value{u: tagNil}
	}
	return t.lookUp(key.value, key.hash)
}

func (t *Table) lookUp(key Value, hash uint32) Value {
	if slot := t.find(key, hash); slot >= 0 {
		return t.entries[slot].value
	}
	if t.diverted {
		return t.more.store.Get(key)
	}
	return Nil
}

// The errors of a key that a table cannot have.
var (
	errNilKey  = errors.New("table index is nil")
	errNaNKey  = errors.New("table index is NaN")
	errNextKey = errors.New("invalid key to 'next'")
)

// Set does t[key] = value. It raises an error for a key that is nil or NaN.
func (t *Table) Set(key, value Value) {
	n, whole := key.index()
	switch t.checkWrite(); {
	case key.u == tagNil:
		Abort(errNilKey)
	case key.u == tagWide && key.wide().named != nil:
		t.Set(key.Plain(), value)
	case !whole && key.IsNumber() && math.IsNaN(key.float()):
		Abort(errNaNKey)
	case t.diverted:
		t.more.store.Set(key, value)
	case whole && uint(n-1) <= uint(len(t.items)):
		t.setItem(n, value)
	case whole:
		t.setEntry(Int(n), uint32(hashIndex(n)), value)
	default:
		t.setEntry(key, uint32(key.hash()), value)
	}
}

// SetInt does t[n] = value.
func (t *Table) SetInt(n int, value Value) {
	if uint(n-1) <= uint(len(t.items)) && t.plain() {
		t.setItem(n, value)
	} else {
		t.Set(Int(n), value)
	}
}

// SetString does t[name] = value.
func (t *Table) SetString(name string, value Value) { t.Set(String(name), value) }

// Append adds a value after the last.
func (t *Table) Append(value Value) { t.SetInt(t.Len()+1, value) }

// plain reports whether a write needs no look at a store or a guard.
func (t *Table) plain() bool { return !t.diverted && !t.protected }

// Len returns the length of t.
func (t *Table) Len() int {
	if t.diverted {
		return t.more.store.Len()
	}
	return len(t.items)
}

// Metatable returns the table's metatable, or nil.
func (t *Table) Metatable() *Table {
	if t.diverted {
		return t.more.store.Metatable()
	}
	return t.meta
}

// SetMetatable sets the table's metatable, or removes it. [Thread.SetMetatable] also heeds __mode.
func (t *Table) SetMetatable(meta *Table) {
	if t.checkWrite(); t.protected && meta != nil {
		meta.protected, meta.extra().guard = true, t.more.guard
	}
	if t.diverted {
		t.more.store.SetMetatable(meta)
	} else {
		t.meta = meta
	}
}

// Clear removes every entry.
func (t *Table) Clear() {
	if t.checkWrite(); !t.diverted {
		t.drop()
		return
	}
	for key := range t.All() {
		t.Set(key, Nil)
	}
}

// drop lets go of the table's own contents.
func (t *Table) drop() {
	// These may lie in the table's own allocation.
	clear(t.items)
	clear(t.entries)
	t.items, t.entries, t.filter, t.sparse = nil, nil, 0, false
	if t.more != nil {
		*t.more = tableExtra{guard: t.more.guard}
	}
}

// Next returns the key that follows one, and its value: the first for Nil, and
// Nil after the last. The key 0 comes first, as in LuaJIT, then the items, and then
// entries in the order of insertion. Between two calls any key may be changed or removed.
func (t *Table) Next(key Value) (Value, Value) {
	if t.diverted {
		return t.more.store.Next(key)
	}
	return t.step(key, new(Value))
}

// zeroKey is the number 0, which is an entry but comes before the items.
var zeroKey = Key{Int(0), uint32(hashIndex(0))}

// step is Next for an ordinary table, with a guess at the slot after the key's, which it updates.
// The guess is an integer in the bits of a number, which saves the loop a conversion.
func (t *Table) step(key Value, guess *Value) (Value, Value) {
	if key.u == tagNil {
		if value := t.Field(zeroKey); value.u != tagNil {
			guess.u = 0
			return zeroKey.value, value
		}
	}
	item, slot := len(t.items), int(guess.u)
	if slot < 1 || slot > len(t.entries) || !t.entries[slot-1].key.identical(key) {
		item, slot = t.after(key)
	}
	for ; item < len(t.items); item++ {
		if t.items[item].u != tagNil {
			return Int(item + 1), t.items[item]
		}
	}
	if slot = t.liveFrom(slot); slot < len(t.entries) && t.entries[slot].key.u == zeroKey.value.u {
		slot = t.liveFrom(slot + 1)
	}
	if slot >= len(t.entries) {
		return Nil, Nil
	}
	guess.u = uint64(slot + 1)
	return t.entries[slot].key, t.entries[slot].value
}

// startsWithEntries is a quick test that a traversal has nothing else to visit. A diverted table may hold any key.
func (t *Table) startsWithEntries() bool { return len(t.items) == 0 && !t.mayHold(zeroKey.hash) }

// after returns the item and the slot from which a traversal goes on after a key.
func (t *Table) after(key Value) (item, slot int) {
	n, whole := key.index()
	if key.u == tagNil || whole && n == 0 {
		return t.firstItem(), 0
	} else if whole && uint(n-1) < uint(len(t.items)) {
		return n, 0
	}
	hash := key.hash()
	if slot = t.find(key, uint32(hash)); slot < 0 {
		slot = t.find(fingerprint(hash), uint32(hash))
	}
	// An item that was removed has taken the end of the array with it.
	if wasItem := whole && n > 0 && (n <= cap(t.items) || t.more != nil && n <= t.more.reach); slot < 0 && !wasItem {
		Abort(errNextKey)
	}
	return len(t.items), slot + 1
}

// liveFrom returns the first slot from the given one on whose entry has not been removed.
func (t *Table) liveFrom(slot int) int {
	// Emptying a table by repeated next(t) must not pass over the same slots each time.
	fromStart := t.more != nil && slot <= t.more.first
	if fromStart {
		slot = t.more.first
	}
	for slot < len(t.entries) && t.entries[slot].value.u == tagNil {
		slot++
	}
	if fromStart {
		t.more.first = slot
	}
	return slot
}

// All yields the keys and values in the order of [Table.Next].
func (t *Table) All() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for key, value := t.Next(Nil); key.u != tagNil && yield(key, value); key, value = t.Next(key) {
		}
	}
}
