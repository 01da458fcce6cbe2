package machine

import (
	"slices"
	"strings"
	"weak"
)

// weakStore holds the contents of a weak table through Go's weak pointers, so
// that any collection may clear them. A pair whose key or value has gone counts
// as absent, and is dropped when it is next seen, or by the sweep after a collection.
type weakStore struct {
	// Table maps each key, or the address of a weak one, to its place in pairs.
	*Table
	pairs        []weakPair
	free         []int
	keys, values bool // which are weak
}

type weakPair struct{ key, value reference }

func (w *weakStore) token(key Value) Value {
	if w.keys && key.isObject() {
		return Value{u: tagAddress | uint64(key.Address())}
	}
	return key
}

// live returns the pair under a token, or drops it and returns Nil. That also
// catches an address that has passed to a new object.
func (w *weakStore) live(token, place Value) (key, value Value) {
	if i, found := place.index(); found {
		if key, value = w.pairs[i].key.value(), w.pairs[i].value.value(); key.u != tagNil && value.u != tagNil {
			return key, value
		}
		w.release(token, i)
	}
	return Nil, Nil
}

func (w *weakStore) release(token Value, i int) {
	w.Table.Set(token, Nil)
	w.pairs[i], w.free = weakPair{}, append(w.free, i)
}

func (w *weakStore) Get(key Value) Value {
	token := w.token(key)
	_, value := w.live(token, w.Table.Get(token))
	return value
}

func (w *weakStore) Set(key, value Value) {
	token := w.token(key)
	i, found := w.Table.Get(token).index()
	switch last := len(w.free) - 1; {
	case value.u == tagNil:
		if found {
			w.release(token, i)
		}
		return
	case found:
	case last >= 0:
		i, w.free = w.free[last], w.free[:last]
	default:
		i, w.pairs = len(w.pairs), append(w.pairs, weakPair{})
	}
	w.pairs[i] = weakPair{refer(key, w.keys), refer(value, w.values)}
	w.Table.Set(token, Int(i))
}

func (w *weakStore) Next(key Value) (Value, Value) {
	for token, place := w.Table.Next(w.token(key)); token.u != tagNil; token, place = w.Table.Next(token) {
		if key, value := w.live(token, place); key.u != tagNil {
			return key, value
		}
	}
	return Nil, Nil
}

func (w *weakStore) Len() int {
	for {
		if n := w.Table.Len(); n == 0 || w.Get(Int(n)).u != tagNil {
			return n
		}
	}
}

func (w *weakStore) sweep() {
	for token, place := range w.All() {
		w.live(token, place)
	}
	if len(w.free) == len(w.pairs) {
		w.pairs, w.free = nil, nil
	}
}

// heedMode makes a table as weak as its metatable says. One that has crossed stays strong.
func (r *Runtime) heedMode(t *Table) {
	mode, _ := t.Metatable().Field(modeKey).AsString()
	old, isWeak := t.Store().(*weakStore)
	if mode == "" && !isWeak {
		return
	}
	keys, values := strings.Contains(mode, "k"), strings.Contains(mode, "v")
	if t.diverted && (!isWeak || old.keys == keys && old.values == values) {
		return
	}
	w := &weakStore{Table: &Table{meta: t.Metatable()}, keys: keys, values: values}
	for key, value := range t.All() {
		w.Set(key, value)
	}
	t.Divert(w)
	if len(r.weak) == cap(r.weak) {
		r.pruneWeak()
		r.weak = slices.Grow(r.weak, len(r.weak))
	}
	r.weak = append(r.weak, weak.Make(w))
}

// heedLateModes finds the tables whose metatable was given its __mode after they were given it.
func (r *Runtime) heedLateModes() {
	if r.lateMode {
		r.lateMode = false
		r.walk(func(v Value) {
			if v.u == tagTable {
				r.heedMode(v.table())
			}
		})
	}
}

func (r *Runtime) pruneWeak() {
	r.weak = slices.DeleteFunc(r.weak, func(p weak.Pointer[weakStore]) bool { return p.Value() == nil })
}

// sweepWeak lets go of what weak tables hold beside a key or a value that has gone.
func (r *Runtime) sweepWeak() {
	r.pruneWeak()
	for _, p := range r.weak {
		if w := p.Value(); w != nil {
			w.sweep()
		}
	}
}

// HasWeakTables reports whether a script could tell that a collection has happened.
func (r *Runtime) HasWeakTables() bool { return len(r.weak) > 0 || r.lateMode }
