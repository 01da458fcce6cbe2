package tds

import "github.com/wicklua/wick/core/work"

// An entry is one pair of a Hash. A deleted one has nil for both cells.
type entry struct{ key, value cell }

func (e *entry) deleted() bool { return e.key == nilCell }

// An entryList is an array of entries in pages. It grows without being copied,
// so a large Hash never holds two generations of itself at once. Every page
// but the last is full.
type entryList struct {
	pages [][]entry
	len   int
}

const (
	pageBits = 12
	pageSize = 1 << pageBits
)

func (l *entryList) at(i int) *entry { return &l.pages[i>>pageBits][i&(pageSize-1)] }

// makeRoom makes sure that the next push will succeed.
func (l *entryList) makeRoom(env *work.Env) error {
	page, used := l.len>>pageBits, l.len&(pageSize-1)
	if page < len(l.pages) && used < len(l.pages[page]) {
		return nil
	}
	size := pageSize
	if page == 0 { // most hashes are small, so the first page grows by doubling
		size = max(4, 2*used)
	}
	fresh, err := work.Make[entry](env, size)
	if err != nil {
		return err
	}
	if page < len(l.pages) {
		copy(fresh, l.pages[page])
	}
	l.pages = append(l.pages[:page], fresh)
	return nil
}

func (l *entryList) push(e entry) {
	*l.at(l.len) = e
	l.len++
}

// squeeze removes the deleted entries and keeps the order of the rest.
func (l *entryList) squeeze() {
	all := l.len
	l.len = 0
	for i := range all {
		if e := l.at(i); !e.deleted() {
			l.push(*e)
		}
	}
	needed := (l.len + pageSize - 1) >> pageBits
	clear(l.pages[needed:])
	l.pages = l.pages[:needed]
}

// cells yields the address of every key and value.
func (l *entryList) cells(yield func(*cell) bool) {
	for i := range l.len {
		if e := l.at(i); !yield(&e.key) || !yield(&e.value) {
			return
		}
	}
}
