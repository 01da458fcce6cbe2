package tds

import (
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/work"
)

// MaxVecLen is the greatest length of a Vec.
const MaxVecLen = 1 << 36

// A Vec is an array of values, which may be nil, indexed from 0. The zero Vec
// is empty and ready. It is safe for concurrent use. A method that returns an
// error leaves it as it was.
type Vec struct {
	mu    sync.Mutex
	cells []cell
	store store
	edits uint64 // counts changes, so that a sort can tell if it was overtaken
}

// TypeName returns "tds.Vec".
func (*Vec) TypeName() string { return "tds.Vec" }

// Len returns the number of elements, nil or not.
func (v *Vec) Len() int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.cells)
}

// Get returns element i, and false if there is none. It does not allocate.
func (v *Vec) Get(i int) (elem.Value, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if i < 0 || i >= len(v.cells) {
		return elem.Value{}, false
	}
	return v.store.value(v.cells[i]), true
}

// All yields each index and element, until it reaches the end as it then is.
func (v *Vec) All() iter.Seq2[int, elem.Value] {
	return func(yield func(int, elem.Value) bool) {
		for i := 0; ; i++ {
			if value, ok := v.Get(i); !ok || !yield(i, value) {
				return
			}
		}
	}
}

// Set replaces element i. Past the end, it first extends the Vec with nils.
func (v *Vec) Set(env *work.Env, i int, value elem.Value) error {
	v.mu.Lock()
	defer v.unlockEdited()
	c, err := v.admit(env, i, max(len(v.cells), i+1), value)
	if err == nil {
		v.store.release(v.cells[i])
		v.cells[i] = c
	}
	return err
}

// Append adds an element at the end.
func (v *Vec) Append(env *work.Env, value elem.Value) error {
	v.mu.Lock()
	defer v.unlockEdited()
	return v.insert(env, len(v.cells), value)
}

// Insert makes value element i, and moves the later ones up. Past the end, it
// does what Set does.
func (v *Vec) Insert(env *work.Env, i int, value elem.Value) error {
	v.mu.Lock()
	defer v.unlockEdited()
	return v.insert(env, i, value)
}

func (v *Vec) insert(env *work.Env, i int, value elem.Value) error {
	c, err := v.admit(env, i, max(len(v.cells), i)+1, value)
	if err == nil {
		copy(v.cells[i+1:], v.cells[i:])
		v.cells[i] = c
	}
	return err
}

// Remove removes element i, if there is one, and moves the later ones down.
func (v *Vec) Remove(i int) {
	v.mu.Lock()
	defer v.unlockEdited()
	if i >= 0 && i < len(v.cells) {
		v.remove(i)
	}
}

// Pop removes and returns the last element, or returns false if there is none.
func (v *Vec) Pop() (elem.Value, bool) {
	v.mu.Lock()
	defer v.unlockEdited()
	last := len(v.cells) - 1
	if last < 0 {
		return elem.Value{}, false
	}
	value := v.store.value(v.cells[last])
	v.remove(last)
	return value, true
}

func (v *Vec) remove(i int) {
	v.store.release(v.cells[i])
	if i == 0 { // a queue takes constant time
		v.cells = v.cells[1:]
	} else {
		v.cells = slices.Delete(v.cells, i, i+1)
	}
}

// Resize cuts the Vec to n elements, or extends it with nils.
func (v *Vec) Resize(env *work.Env, n int) error {
	if n < 0 || n > MaxVecLen {
		return fmt.Errorf("size %d is out of range: a tds.Vec holds at most %d elements", n, MaxVecLen)
	}
	v.mu.Lock()
	defer v.unlockEdited()
	switch {
	case n == 0:
		v.cells, v.store = nil, store{}
	case n < len(v.cells):
		for _, c := range v.cells[n:] {
			v.store.release(c)
		}
		v.cells = v.cells[:n]
	}
	return v.pad(env, n)
}

// admit returns a cell for value, once the Vec has been extended to n elements
// so that i can take it.
func (v *Vec) admit(env *work.Env, i, n int, value elem.Value) (cell, error) {
	if i < 0 || i >= MaxVecLen || n > MaxVecLen {
		return 0, fmt.Errorf("index out of range: a tds.Vec holds at most %d elements", MaxVecLen)
	}
	c, err := v.store.put(env, value)
	if err != nil {
		return 0, err
	}
	if err := v.pad(env, n); err != nil {
		v.store.release(c)
		return 0, err
	}
	return c, nil
}

// pad extends the Vec with nils to n elements, which is at least its length.
func (v *Vec) pad(env *work.Env, n int) error {
	cells, err := extend(env, v.cells, n)
	if err != nil {
		return err
	}
	for i := len(v.cells); i < n; i++ {
		if (i+1)%pollEvery == 0 {
			if err := env.Err(); err != nil {
				return err
			}
		}
		cells[i] = nilCell
	}
	v.cells = cells
	return nil
}

// unlockEdited ends every method that changes the Vec.
func (v *Vec) unlockEdited() {
	v.edits++
	if v.store.wasteful(len(v.cells)) {
		v.store.compact(v.eachCell)
	}
	if invariants {
		v.store.check(v.eachCell)
	}
	v.mu.Unlock()
}

func (v *Vec) eachCell(yield func(*cell) bool) {
	for i := range v.cells {
		if !yield(&v.cells[i]) {
			return
		}
	}
}

// snapshot also returns the count of edits at that moment.
func (v *Vec) snapshot(env *work.Env) (*snapshot, uint64, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	s, err := v.store.snapshot(env, len(v.cells))
	if err != nil {
		return nil, 0, err
	}
	s.cells = append(s.cells, v.cells...)
	return s, v.edits, nil
}
