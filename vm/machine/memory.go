package machine

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/wicklua/wick/vm/internal/memory"
)

// ErrMemory is the cause of every refused allocation.
var ErrMemory = errors.New("not enough memory")

const (
	// reportEvery is how many bytes a VM grants by itself, before it adds them
	// to the count that all VMs share.
	reportEvery = 256 << 10
	// grace is how much a script may allocate to recover from running out.
	grace = 4 << 20
	// lookEvery is how often a run looks at what it has taken without asking.
	lookEvery = 10 * time.Millisecond
)

// memoryWatch is what a VM knows of the process's memory.
type memoryWatch struct {
	// unchecked is what has been reserved since the memory in use was measured.
	unchecked atomic.Int64
	// tolerated is the size of the heap up to which a shortage is borne, or 0 if there is none.
	tolerated atomic.Int64
	// largest is the greatest large reservation so far.
	largest atomic.Int64
	// tight says that another like it would not fit. What a script has dropped may then
	// be needed at any moment, so the stack is scrubbed before each call of a built-in.
	tight       bool
	lastLook    time.Time
	collections int64
}

// Reserve reports whether an allocation of the given size may be made. It is
// cheap for small sizes, and any goroutine may call it.
func (r *Runtime) Reserve(bytes int64) error {
	if limit := r.config.MaxAlloc; limit > 0 && bytes > limit {
		return fmt.Errorf("%w: %d bytes wanted, and the limit is %d", ErrMemory, bytes, limit)
	}
	if r.meter != nil && bytes > 0 {
		if err := r.meter.grant(bytes); err != nil {
			return err
		}
	}
	if bytes < 0 || !r.memory.room(bytes) {
		return shortage(bytes)
	}
	if bytes >= memory.Small {
		r.memory.largest.Store(max(bytes, r.memory.largest.Load()))
		r.Alert(func(t *Thread) { t.lookAtMemory(true) })
	}
	return nil
}

func shortage(bytes int64) error {
	return fmt.Errorf("%w: %d bytes wanted, and the process may use %d in all", ErrMemory, bytes, memory.Limit())
}

// room reports whether the process can take so many bytes more.
func (w *memoryWatch) room(bytes int64) bool {
	if bytes < reportEvery && w.unchecked.Add(bytes) < reportEvery {
		return true
	}
	if memory.Take(max(w.unchecked.Swap(0), bytes)) {
		return true
	}
	// This refusal reports the shortage, so the code that catches it gets the grace.
	w.tolerated.Store(memory.InUse() + grace)
	return false
}

// mustHaveRoom asks the process before a table or a stack takes much at once.
func mustHaveRoom(bytes int) {
	if bytes >= reportEvery && !memory.Take(int64(bytes)) {
		Abort(shortage(int64(bytes)))
	}
}

// watchMemory covers the small things that scripts make without asking. It raises
// [ErrMemory] if memory is short and the heap still grows: a shortage alone would
// also fail the code that has just caught the error.
func (t *Thread) watchMemory() {
	if time.Since(t.rt.memory.lastLook) >= lookEvery {
		t.lookAtMemory(false)
	}
}

// lookAtMemory bears a shortage that an allocation which was just granted has caused.
func (t *Thread) lookAtMemory(granted bool) {
	w := &t.rt.memory
	defer func() { w.lastLook = time.Now() }()
	crowded, fits, collections := memory.Survey(w.largest.Load())
	if w.tight = !fits; collections != w.collections {
		w.collections = collections
		t.tidy()
		t.rt.sweepWeak()
	}
	if !crowded {
		w.tolerated.Store(0)
	} else if granted {
		w.tolerated.Store(memory.InUse() + grace)
	} else if memory.InUse() > w.tolerated.Load() && !memory.Take(memory.Small) {
		w.tolerated.Store(memory.InUse() + grace)
		t.Raise(ErrMemory)
	}
}

// tidy lets go of what only seems to be in use.
func (t *Thread) tidy() {
	t.rt.heedLateModes()
	for each := t; each != nil; each = each.parent {
		each.scrub()
	}
}

// Collect runs a whole collection, after which weak tables hold nothing that has gone.
func (t *Thread) Collect() {
	t.tidy()
	runtime.GC()
	t.rt.sweepWeak()
}
