package machine

import (
	"reflect"
	"unsafe"
)

// A walker visits all that a VM holds, each thing once and before it looks inside.
type walker struct {
	// value is given each table, function, userdata, coroutine and cell.
	value func(Value)
	// text, if set, is given each string.
	text func(string)
	// objects, if set, takes the walk through Go objects too.
	objects objectVisitor
	// strong leaves out what is held only weakly.
	strong bool

	runtime *Runtime
	seen    addressSet
	pending []Value
	queued  []any // Go objects
	met     map[place]bool
}

// walk calls visit once for each table, function, userdata, coroutine and cell
// that a script could reach, before it looks inside.
func (r *Runtime) walk(visit func(Value)) { (&walker{runtime: r, value: visit}).everything() }

func (w *walker) everything() {
	r := w.runtime
	w.reach(r.globals.Value(), r.registry.Value(), r.loaded.Value(), r.preloaded.Value(), r.running.Value(), r.annotator.Value())
	for _, meta := range r.metatables {
		w.reach(meta.Value())
	}
	if w.objects != nil {
		for _, local := range r.locals {
			w.hold(local)
		}
		for _, state := range r.reuse.tracked {
			w.hold(state)
		}
	}
	w.finish()
}

func (w *walker) finish() {
	for len(w.pending)+len(w.queued) > 0 {
		if last := len(w.pending) - 1; last >= 0 {
			v := w.pending[last]
			w.pending = w.pending[:last]
			w.value(v)
			w.enter(v)
		} else {
			object := w.queued[len(w.queued)-1]
			w.queued = w.queued[:len(w.queued)-1]
			w.enterObject(object)
		}
	}
}

func (w *walker) reach(values ...Value) {
	for _, v := range values {
		switch {
		case v.IsNumber():
		case v.IsString():
			w.reachText(v.text())
		case v.isObject() || v.u == tagCell || v.u == tagWide:
			if v.p != nil && w.seen.add(v.p) {
				w.pending = append(w.pending, v)
			}
		}
	}
}

func (w *walker) reachText(s string) {
	if w.text != nil && s != "" && w.seen.add(unsafe.Pointer(unsafe.StringData(s))) {
		w.text(s)
	}
}

func (w *walker) enter(v Value) {
	switch v.u {
	case tagTable:
		w.enterTable(v.table())
	case tagClosure, tagNative:
		w.reach(v.function().env.Value())
		for _, cell := range v.function().cells {
			w.reach(object(tagCell, cell))
		}
	case tagCell:
		w.reach(v.cell().value)
	case tagUserdata:
		u := v.userdata()
		if w.reach(u.meta.Value(), u.env().Value()); w.objects != nil && !w.runtime.IsProxy(v) {
			w.hold(u.Object)
		}
	case tagThread:
		t := v.Thread()
		w.reach(t.env.Value(), t.parent.Value())
		w.reach(t.stack[:min(t.extent(), len(t.stack))]...)
	}
}

func (w *walker) enterTable(t *Table) {
	switch store := t.Store().(type) {
	case nil:
		w.reach(t.meta.Value())
		w.reach(t.items...)
		for i := range t.entries {
			w.reach(t.entries[i].key, t.entries[i].value)
		}
	case *watched:
		w.enterTable(store.Table)
	case *weakStore:
		w.reach(store.meta.Value())
		for _, pair := range store.pairs {
			if w.strong {
				w.reach(pair.key.strong, pair.value.strong)
			} else {
				w.reach(pair.key.value(), pair.value.value())
			}
		}
	default:
		w.reach(t.Metatable().Value())
		for key, value := range t.All() {
			w.reach(key, value)
		}
	}
}

// addressSet has a bit for each word of memory, in pages that are made as they
// are needed. It takes a tenth of the time and the room of a map.
type addressSet struct {
	pages  map[uintptr]*addressPage
	number uintptr // of the latest
	latest *addressPage
}

type addressPage [16]uint64

// add reports whether an address is new.
func (s *addressSet) add(p unsafe.Pointer) bool {
	const wordsInPage = 64 * uintptr(len(addressPage{}))
	word := uintptr(p) / 8
	if number := word / wordsInPage; s.latest == nil || number != s.number {
		if s.pages == nil {
			s.pages = map[uintptr]*addressPage{}
		}
		if s.number, s.latest = number, s.pages[number]; s.latest == nil {
			s.latest = new(addressPage)
			s.pages[number] = s.latest
		}
	}
	bits, bit := &s.latest[word%wordsInPage/64], uint64(1)<<(word%64)
	isNew := *bits&bit == 0
	*bits |= bit
	return isNew
}

// place identifies some Go memory. A struct and its first field differ only in type.
type place struct {
	of reflect.Type
	at unsafe.Pointer
}
