// Package work says what a computation may use: how many cores, how much
// memory, and for how long.
//
// No package in core keeps such settings in globals, since one process runs
// many interpreters. A function that allocates or loops in proportion to its
// input takes an [*Env] first, as it would a context. A nil *Env is valid: it
// uses every core, and neither limits nor stops anything.
package work

import (
	"fmt"
	"math"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// maxBytes is beyond any machine's memory and below the size at which make
// panics, so even an Env with no limit turns an absurd size into an error.
const maxBytes = min(1<<44, math.MaxInt)

// Env is the allowance of one caller. Its methods may be called from any
// goroutine, while its fields are left alone.
type Env struct {
	// Threads is the most goroutines that one operation keeps busy. Zero
	// means GOMAXPROCS.
	Threads int

	// Reserve, if set, is asked before an allocation, and refuses it by
	// returning an error. Go cannot recover from a failed allocation, so this
	// is the only chance to survive one.
	Reserve func(bytes int64) error

	// Stop, if set, is polled during long work, which ends with the first
	// error that it returns. The Err method of a context fits.
	Stop func() error

	crew atomic.Pointer[[]*helper] // of the last split
}

// SizeError reports an allocation whose size is negative or beyond any machine.
type SizeError struct {
	Count, ItemBytes int
}

func (e *SizeError) Error() string {
	if e.Count < 0 {
		return fmt.Sprintf("invalid size %d", e.Count)
	}
	return fmt.Sprintf("not enough memory: %d items of %d bytes", e.Count, e.ItemBytes)
}

// Workers returns how many goroutines one operation may keep busy.
func (e *Env) Workers() int {
	if e == nil || e.Threads <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return e.Threads
}

// Err returns the reason to stop working, or nil. A long loop calls it every
// few milliseconds.
func (e *Env) Err() error {
	if e == nil || e.Stop == nil {
		return nil
	}
	return e.Stop()
}

// Allow reports whether count items of the given size may be allocated.
func (e *Env) Allow(count, itemBytes int) error {
	if count < 0 || itemBytes > 0 && count > maxBytes/itemBytes {
		return &SizeError{Count: count, ItemBytes: itemBytes}
	}
	if e == nil || e.Reserve == nil {
		return nil
	}
	return e.Reserve(int64(count) * int64(itemBytes))
}

// Make is make([]T, n) for an n that a script or a file chose.
func Make[T any](e *Env, n int) ([]T, error) {
	var item T
	if err := e.Allow(n, int(unsafe.Sizeof(item))); err != nil {
		return nil, err
	}
	return make([]T, n), nil
}
