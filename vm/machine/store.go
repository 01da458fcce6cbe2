package machine

import "slices"

// Store holds the contents of a table that does not keep its own: a weak one, a
// watched one, or one that has crossed to gopher-lua. The methods are [Table]'s.
type Store interface {
	Get(key Value) Value
	Set(key, value Value)
	Next(key Value) (Value, Value)
	Len() int
	Metatable() *Table
	SetMetatable(meta *Table)
}

// Store returns what holds the table's contents, or nil if it does so itself.
func (t *Table) Store() Store {
	if !t.diverted {
		return nil
	}
	return t.more.store
}

// Divert makes s the table's contents, in place of those that it has. Its own
// parts are left empty and its filter full, so every fast path misses with no test of its own.
func (t *Table) Divert(s Store) {
	if w, ok := t.Store().(*watched); ok {
		w.fire()
	}
	t.drop()
	t.meta, t.filter, t.diverted, t.extra().store = nil, ^uint64(0), true, s
}

// detach moves the contents of an ordinary table to a new one.
func (t *Table) detach() *Table {
	contents := new(Table)
	contents.adopt(t)
	return contents
}

// adopt gives t the contents of an ordinary table, which is left empty.
func (t *Table) adopt(from *Table) {
	t.items, t.entries, t.meta, t.filter, t.sparse, t.diverted = from.items, from.entries, from.meta, from.filter, from.sparse, false
	from.items, from.entries = nil, nil
	if t.more != nil || from.more != nil {
		guard := t.extra().guard
		*t.more = *from.extra()
		t.more.guard = guard
	}
}

// Watch has written called once, just before the table next changes. It reports
// false for a table whose changes it could miss, or that is watched already.
func (t *Table) Watch(written func()) bool {
	if t.diverted {
		return false
	}
	t.Divert(&watched{t.detach(), t, written})
	return true
}

type watched struct {
	*Table
	owner   *Table
	written func()
}

func (w *watched) fire() {
	w.owner.adopt(w.Table)
	w.written()
}

func (w *watched) Set(key, value Value) {
	w.fire()
	w.owner.Set(key, value)
}

func (w *watched) SetMetatable(meta *Table) {
	w.fire()
	w.owner.SetMetatable(meta)
}

// Order returns a table that next walks as it does t, removed keys included, with
// true for each value. It returns nil if t has only items and live keys that are not indices.
func (t *Table) Order() *Table {
	removed := func(e entry) bool { return e.value.u == tagNil }
	if t.diverted || !t.sparse && t.Field(zeroKey).u == tagNil && !slices.ContainsFunc(t.entries, removed) {
		return nil
	}
	order := NewTable(cap(t.items), len(t.entries))
	for _, item := range t.items {
		if item.u != tagNil {
			item = True
		}
		order.push(item)
	}
	for _, e := range t.entries {
		if !removed(e) {
			e.value = True
		}
		order.add(e.key, e.hash, e.value)
	}
	return order
}
