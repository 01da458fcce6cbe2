package param

import "github.com/wicklua/wick/vm/machine"

// A mirror is the table through which a script sees a Go slice, and may change it.
// It has no table until the script asks for one.
type mirror struct {
	table *machine.Table
	// watch is set while the table is known to hold what the slice does.
	watch *watch
}

type watch struct{ ended bool }

// stale reports whether the table may differ from the slice.
func (m *mirror) stale() bool { return m.table != nil && (m.watch == nil || m.watch.ended) }

// agree notes that a table holds what the slice does, and has changed called when
// it next may not. That is at once for a table that cannot be watched.
func (m *mirror) agree(table *machine.Table, changed func()) {
	if table == m.table && !m.stale() {
		return
	}
	w := new(watch)
	end := func() {
		w.ended = true
		changed()
	}
	if m.table, m.watch = table, w; !table.Watch(end) {
		end()
	}
}
