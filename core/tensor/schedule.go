package tensor

import (
	"sync"
	"unsafe"

	"github.com/wicklua/wick/core/work"
)

// grain is how many elements make one piece of work. An operation on no more
// stays on the caller's goroutine, and is not polled for cancellation.
const grain = 1 << 17

// schedule runs body on consecutive pieces of n units that each cost about as
// much as weight elements. Pieces depend only on n and weight.
type schedule func(env *work.Env, n, weight int, body func(lo, hi int) error) error

// inParallel is the schedule for pieces that are independent. Of several
// errors it returns the earliest piece's, as one thread would.
func inParallel(env *work.Env, n, weight int, body func(lo, hi int) error) error {
	if n <= grain/weight {
		return body(0, n)
	}
	var first struct {
		sync.Mutex
		at  int
		err error
	}
	err := env.Split(n, grain/weight, func(lo, hi int) {
		if err := body(lo, hi); err != nil {
			first.Lock()
			defer first.Unlock()
			if first.err == nil || lo < first.at {
				first.at, first.err = lo, err
			}
		}
	})
	if err != nil {
		return err
	}
	return first.err
}

// inOrder is the schedule for pieces that must follow one another.
func inOrder(env *work.Env, n, weight int, body func(lo, hi int) error) error {
	step := max(grain/weight, 1)
	for lo := 0; lo < n; lo += step {
		if lo > 0 {
			if err := env.Err(); err != nil {
				return err
			}
		}
		if err := body(lo, min(lo+step, n)); err != nil {
			return err
		}
	}
	return nil
}

// inRows cuts the units from lo up to hi at the multiples of width, and calls
// body with each row's number and its columns from and up to.
func inRows(lo, hi, width int, body func(row, from, to int) error) error {
	row, from := lo/width, lo%width
	for ; lo < hi; row, from = row+1, 0 {
		to := min(width, from+hi-lo)
		if err := body(row, from, to); err != nil {
			return err
		}
		lo += to - from
	}
	return nil
}

// meter polls for cancellation from a loop whose steps vary in cost.
type meter struct {
	env   *work.Env
	spent int
}

// spend records the handling of n elements.
func (m *meter) spend(n int) error {
	if m.spent += n; m.spent <= grain {
		return nil
	}
	m.spent = 0
	return m.env.Err()
}

const (
	// chunkLen is how many elements are gathered at a time, to stay in the
	// first-level cache.
	chunkLen = 2048

	// tileSide is the side of a block that is transposed at a time, to stay in
	// the second-level cache.
	tileSide = 128
)

// scratch is one goroutine's buffers. The padding keeps them from competing
// for the same cache sets.
type scratch [maxOperands][tileSide*tileSide + 40]uint64

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func borrowScratch() *scratch { return scratches.Get().(*scratch) }

func (s *scratch) giveBack() { scratches.Put(s) }

func (s *scratch) buffer(i int) unsafe.Pointer { return unsafe.Pointer(&s[i]) }
