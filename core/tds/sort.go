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
	return v.sort(env, func(s *snapshot) (lessFunc, error) {
		for i, c := range s.cells {
			first := s.cells[0]
			switch {
			case first.isNumber() && c.isNumber(), first.isString() && c.isString():
			case c.isNumber() || c.isString():
				return nil, fmt.Errorf("cannot sort a %s (element 1) with a %s (element %d) without a comparator",
					s.store.value(first).TypeName(), s.store.value(c).TypeName(), i+1)
			default:
				return nil, fmt.Errorf("cannot sort a %s (element %d) without a comparator", s.store.value(c).TypeName(), i+1)
			}
		}
		if len(s.cells) > 0 && s.cells[0].isString() {
			text := s.store.strings.text
			return func(a, b cell) (bool, error) { return text(a.payload()) < text(b.payload()), nil }, nil
		}
		return func(a, b cell) (bool, error) { return cmp.Less(a.number(), b.number()), nil }, nil
	})
}

// SortFunc sorts by less, and stops at its first error. A less that is not a
// consistent order gives some permutation. Ties fall as they did in Torch7: of
// two equal elements, the later comes first.
func (v *Vec) SortFunc(env *work.Env, less func(a, b elem.Value) (bool, error)) error {
	return v.sort(env, func(s *snapshot) (lessFunc, error) {
		return func(a, b cell) (bool, error) { return less(s.store.value(a), s.store.value(b)) }, nil
	})
}

type lessFunc func(a, b cell) (bool, error)

// sort sorts a snapshot, without the lock, and then adopts its order.
func (v *Vec) sort(env *work.Env, order func(*snapshot) (lessFunc, error)) error {
	s, edits, err := v.snapshot(env)
	if err != nil {
		return err
	}
	sorter := mergeSorter{env: env}
	if sorter.less, err = order(s); err != nil {
		return err
	}
	if sorter.spare, err = work.Make[cell](env, len(s.cells)/2); err != nil {
		return err
	}
	if err := sorter.sort(s.cells); err != nil {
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

// A mergeSorter makes close to the fewest comparisons possible, which is what
// counts when each is a call into a script.
type mergeSorter struct {
	env   *work.Env
	less  lessFunc
	spare []cell
	steps int
}

func (m *mergeSorter) sort(cells []cell) error {
	if len(cells) < 2 {
		return nil
	}
	half := len(cells) / 2
	if err := m.sort(cells[:half]); err != nil {
		return err
	}
	if err := m.sort(cells[half:]); err != nil {
		return err
	}
	left, right, out := append(m.spare[:0], cells[:half]...), cells[half:], 0
	for ; len(left) > 0 && len(right) > 0; out++ {
		leftFirst, err := m.less(left[0], right[0])
		if m.steps++; err == nil && m.steps%pollEvery == 0 {
			err = m.env.Err()
		}
		if err != nil {
			return err
		}
		if leftFirst {
			cells[out], left = left[0], left[1:]
		} else {
			cells[out], right = right[0], right[1:]
		}
	}
	copy(cells[out:], left) // what remains of right is in place already
	return nil
}
