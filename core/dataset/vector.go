package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"unsafe"

	"github.com/wicklua/wick/core/work"
)

// TensorVector is a list of columns, which can serve as a reservoir sample of
// all those that were offered to it. It is safe for concurrent use, and its
// zero value is empty.
type TensorVector struct {
	mu      sync.Mutex
	columns []Column
	offered int // kept here, so that sampling goes on after a save
}

// TypeName returns "dataset.TensorVector".
func (*TensorVector) TypeName() string { return "dataset.TensorVector" }

// Len returns the number of columns.
func (v *TensorVector) Len() int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.columns)
}

// At returns column i, and whether there is one.
func (v *TensorVector) At(i int) (Column, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if i < 0 || i >= len(v.columns) {
		return Column{}, false
	}
	return v.columns[i], true
}

// Append adds a copy of c.
func (v *TensorVector) Append(env *work.Env, c Column) error {
	copied, err := c.clone(env)
	if err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.columns = append(v.columns, copied)
	v.offered++
	return nil
}

func (v *TensorVector) state() (columns []Column, offered int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.columns), v.offered
}

// Concat copies the items of all the columns into one. Those that have items
// must agree in type and shape.
func (v *TensorVector) Concat(env *work.Env) (Column, error) {
	columns, _ := v.state()
	if len(columns) == 0 {
		return Column{}, errors.New("cannot concatenate an empty tensor vector")
	}
	whole := columns[0].blank()
	err := whole.extend(env, columns...)
	return whole, err
}

// Collect offers a copy of each column to the vector at the same index, by
// reservoir sampling. Each vector holds up to limit columns, and all that were
// offered are equally likely to be among them. The vectors share one decision,
// so that inputs stay paired with their labels.
func Collect(env *work.Env, random *rand.Rand, limit int, vectors []*TensorVector, columns []Column) error {
	switch {
	case limit < 1:
		return fmt.Errorf("the number to collect must be positive, not %d", limit)
	case len(vectors) == 0 || len(vectors) != len(columns):
		return fmt.Errorf("cannot collect %d tensors into %d vectors", len(columns), len(vectors))
	}
	// Locking in the order of addresses rules out a deadlock.
	sorted := slices.SortedFunc(slices.Values(vectors), func(a, b *TensorVector) int {
		return cmp.Compare(uintptr(unsafe.Pointer(a)), uintptr(unsafe.Pointer(b)))
	})
	if sorted = slices.Compact(sorted); len(sorted) < len(vectors) {
		return errors.New("one vector is given twice")
	}
	for _, v := range sorted {
		v.mu.Lock()
		defer v.mu.Unlock()
	}

	slot := vectors[0].offered
	for i, v := range vectors {
		if v.offered != slot || len(v.columns) != min(slot, limit) {
			return fmt.Errorf("vector %d holds %d of %d tensors, which is no sample of %d from %d",
				i+1, len(v.columns), v.offered, limit, slot)
		}
	}
	if slot >= limit {
		slot = random.IntN(slot + 1)
	}
	copies := make([]Column, len(columns))
	for i := 0; i < len(columns) && slot < limit; i++ {
		var err error
		if copies[i], err = columns[i].clone(env); err != nil {
			return err
		}
	}
	for i, v := range vectors {
		v.offered++
		if slot < len(v.columns) {
			v.columns[slot] = copies[i]
		} else if slot < limit {
			v.columns = append(v.columns, copies[i])
		}
	}
	return nil
}
