package tds

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/work"
)

// A store holds what one container's cells refer to. Each string and each slot
// of objects belongs to exactly one cell, so nothing is counted.
type store struct {
	strings arena
	objects []elem.Object
	vacant  []int // slots of objects that are free for reuse
}

const objectBytes = int(unsafe.Sizeof(elem.Object(nil)))

// put returns a new cell for v. The caller must keep it or release it.
func (s *store) put(env *work.Env, v elem.Value) (cell, error) {
	switch v.Kind() {
	case elem.NumberKind:
		return numberCell(v.Number()), nil
	case elem.StringKind:
		place, err := s.strings.add(env, v.Text())
		return stringTag | cell(place), err
	case elem.ObjectKind:
		slot, err := s.vacantSlot(env)
		if err == nil {
			s.objects[slot] = v.Object()
		}
		return objectTag | cell(slot), err
	case elem.BoolKind:
		return boolCell(v.Bool()), nil
	default:
		return nilCell, nil
	}
}

func (s *store) vacantSlot(env *work.Env) (slot int, err error) {
	if last := len(s.vacant) - 1; last >= 0 {
		slot, s.vacant = s.vacant[last], s.vacant[:last]
		return slot, nil
	}
	slot = len(s.objects)
	s.objects, err = extend(env, s.objects, slot+1)
	return slot, err
}

// value returns what c stands for.
func (s *store) value(c cell) elem.Value {
	switch {
	case c.isNumber():
		return elem.Number(c.number())
	case c.isString():
		return elem.String(s.strings.text(c.payload()))
	case c.isObject():
		return elem.Ref(s.objects[c.payload()])
	case c == nilCell:
		return elem.Value{}
	default:
		return elem.Bool(c == trueCell)
	}
}

// release frees what c refers to.
func (s *store) release(c cell) {
	switch c.tag() {
	case stringTag:
		s.strings.release(c.payload())
	case objectTag:
		s.objects[c.payload()] = nil
		s.vacant = append(s.vacant, c.payload())
	}
}

// wasteful reports whether enough string bytes are dead to pay for copying the
// live ones and visiting the given number of cells.
func (s *store) wasteful(cells int) bool {
	const tolerated = 4096
	return s.strings.dead > s.strings.live+cells+tolerated
}

// compact moves the strings of all the container's cells to a new arena. The
// cells stay where they are, so a loop in progress is not disturbed.
func (s *store) compact(cells iter.Seq[*cell]) {
	var fresh arena
	for c := range cells {
		if c.isString() {
			// This cannot fail: it has no limit, because it frees more than it takes.
			place, _ := fresh.add(nil, s.strings.text(c.payload()))
			*c = stringTag | cell(place)
		}
	}
	s.strings = fresh
}

// A snapshot is a container's contents at one moment, to be read without its
// lock.
type snapshot struct {
	cells []cell
	store store
}

// snapshot returns an empty snapshot with room for n cells of s.
func (s *store) snapshot(env *work.Env, n int) (*snapshot, error) {
	if err := env.Allow(len(s.objects), objectBytes); err != nil {
		return nil, err
	}
	cells, err := work.Make[cell](env, n)
	if err != nil {
		return nil, err
	}
	return &snapshot{cells[:0], store{strings: s.strings, objects: slices.Clone(s.objects)}}, nil
}

// extend returns items with its length raised to n, or as it was if that is
// refused. Its capacity grows by half at a time.
func extend[T any](env *work.Env, items []T, n int) ([]T, error) {
	if n <= cap(items) {
		return items[:n], nil
	}
	const least = 4
	grown, err := work.Make[T](env, max(n, least, cap(items)+cap(items)/2))
	if err != nil {
		return items, err
	}
	if err := grow.Copy(env, grown, items); err != nil {
		return items, err
	}
	return grown[:n], nil
}
