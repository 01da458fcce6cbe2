package engine

import (
	"errors"
	"fmt"
	"runtime"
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
	// watchEvery is how often a run looks at what tables have taken.
	watchEvery = 20 * time.Millisecond
)

// Reserve reports whether an allocation of the given size may be made. Any
// goroutine may call it.
func (r *Runtime) Reserve(bytes int64) error {
	if limit := r.config.MaxAlloc; limit > 0 && bytes > limit {
		return fmt.Errorf("%w: %d bytes wanted, and the limit is %d", ErrMemory, bytes, limit)
	}
	if bytes < 0 || !r.room(bytes) {
		return fmt.Errorf("%w: %d bytes wanted, and the process may use %d in all", ErrMemory, bytes, memory.Limit())
	}
	return nil
}

// room reports whether the process can take so many bytes more.
func (r *Runtime) room(bytes int64) bool {
	if bytes < reportEvery && r.unchecked.Add(bytes) < reportEvery {
		return true
	}
	if memory.Take(max(r.unchecked.Swap(0), bytes)) {
		return true
	}
	// This refusal reports the shortage, so the code that catches it gets the grace.
	if r.poller.tolerated.Load() > 0 {
		r.poller.tolerated.Store(memory.InUse() + grace)
	}
	return false
}

// outOfMemory reports whether the interpreter must raise [ErrMemory]: memory
// is short, and the heap still grows. A shortage alone would also fail the code
// that has just caught the error.
func (p *poller) outOfMemory() bool {
	if memory.RoomForTables(true) {
		p.tolerated.Store(0)
		return false
	}
	inUse := memory.InUse()
	tolerated := p.tolerated.Load()
	if inUse <= tolerated {
		return false
	}
	p.tolerated.Store(inUse + grace)
	return tolerated > 0
}

// watchMemory has the interpreter check its memory when that looks short, since
// tables grow without asking. Only one that polls will hear. The function that it returns ends the watch.
func (r *Runtime) watchMemory(this *run) (stop func() bool) {
	var look func()
	look = func() {
		if this.ctx.Err() == nil {
			if !memory.RoomForTables(false) {
				r.poller.crowded.Store(true)
				runtime.GC() // Left alone, the collector may be waiting for the heap to double.
			}
			time.AfterFunc(watchEvery, look)
		}
	}
	return time.AfterFunc(watchEvery, look).Stop
}
