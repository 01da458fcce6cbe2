package tds

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/work"
)

// ErrEditedDuringSort reports that a comparator, or another goroutine, changed
// a Vec that was being sorted. The change stands, and the sort is dropped.
var ErrEditedDuringSort = errors.New("the tds.Vec was changed while it was being sorted")

// pollEvery is how many cheap steps a loop takes between looks at its Env.
const pollEvery = 1 << 16

// Sort puts a Vec of numbers, or one of strings, in ascending order. Strings
// compare as bytes, and NaN comes first.
func (v *Vec) Sort(env *work.Env) error {
	return v.reorder(env, func(s *snapshot) error {
		for i, c := range s.cells {
			first := s.cells[0]
			switch {
			case first.isNumber() && c.isNumber(), first.isString() && c.isString():
			case c.isNumber() || c.isString():
				return fmt.Errorf("cannot sort a %s (element 1) with a %s (element %d) without a comparator",
					s.store.value(first).TypeName(), s.store.value(c).TypeName(), i+1)
			default:
				return fmt.Errorf("cannot sort a %s (element %d) without a comparator", s.store.value(c).TypeName(), i+1)
			}
		}
		if len(s.cells) > 0 && s.cells[0].isString() {
			text := s.store.strings.text
			return mergeSort(env, s.cells, func(a, b *cell) bool { return text(a.payload()) < text(b.payload()) })
		}
		return mergeSort(env, s.cells, func(a, b *cell) bool { return cmp.Less(a.number(), b.number()) })
	})
}

// SortBy sorts v by a key that it takes once from each element, and stops at the
// first error of key. A less that is not a consistent order gives some
// permutation, and one that panics leaves v as it was. Ties fall as they did in
// Torch7: of two equal elements, the later comes first.
func SortBy[K any](env *work.Env, v *Vec, key func(elem.Value) (K, error), less func(a, b K) bool) error {
	type keyed struct {
		key  K
		cell cell
	}
	return v.reorder(env, func(s *snapshot) error {
		items, err := work.Make[keyed](env, len(s.cells))
		for i := 0; i < len(items) && err == nil; i++ {
			items[i].cell = s.cells[i]
			if items[i].key, err = key(s.store.value(s.cells[i])); err == nil && (i+1)%pollEvery == 0 {
				err = env.Err()
			}
		}
		if err != nil {
			return err
		}
		err = mergeSort(env, items, func(a, b *keyed) bool { return less(a.key, b.key) })
		for i := range items {
			s.cells[i] = items[i].cell
		}
		return err
	})
}

// reorder has sort arrange a snapshot, without the lock, and then adopts its order.
func (v *Vec) reorder(env *work.Env, sort func(*snapshot) error) error {
	s, edits, err := v.snapshot(env)
	if err == nil {
		err = sort(s)
	}
	if err != nil {
		return err
	}
	v.mu.Lock()
	defer v.unlockEdited()
	if v.edits != edits {
		return ErrEditedDuringSort
	}
	v.cells = s.cells
	return nil
}

// mergeSort makes close to the fewest comparisons possible, which is what counts
// when each is a call into a script.
func mergeSort[T any](env *work.Env, items []T, less func(a, b *T) bool) error {
	spare, err := work.Make[T](env, len(items)/2)
	if err != nil {
		return err
	}
	return (&merger[T]{env: env, less: less, spare: spare}).sort(items)
}

type merger[T any] struct {
	env   *work.Env
	less  func(a, b *T) bool
	spare []T
	steps int
}

func (m *merger[T]) sort(items []T) error {
	if len(items) < 2 {
		return nil
	}
	half := len(items) / 2
	if err := m.sort(items[:half]); err != nil {
		return err
	}
	if err := m.sort(items[half:]); err != nil {
		return err
	}
	left, right, out := append(m.spare[:0], items[:half]...), items[half:], 0
	for ; len(left) > 0 && len(right) > 0; out++ {
		if m.steps++; m.steps%pollEvery == 0 {
			if err := m.env.Err(); err != nil {
				return err
			}
		}
		if m.less(&left[0], &right[0]) {
			items[out], left = left[0], left[1:]
		} else {
			items[out], right = right[0], right[1:]
		}
	}
	copy(items[out:], left) // what remains of right is in place already
	return nil
}
