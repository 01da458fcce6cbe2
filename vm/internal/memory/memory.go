// Package memory says whether the process can take more memory. A failed
// allocation kills a Go program, and so does the kernel when a container goes
// over its limit, so the question has to be asked beforehand.
package memory

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// unlimited stands for a limit that is absent or unknown.
const unlimited = 1 << 46

// slack is the address space that is left for the runtime, which maps its heap
// 64 MB at a time.
const slack = 192 << 20

// resident is how much memory the process may keep in use: what the machine and
// its control group allow, less a share for all that is not Go's heap.
var resident = sync.OnceValue(func() int64 { return min(physical(), cgroupLimit()) / 8 * 7 })

// Small is the size up to which the slack would cover an allocation, should the
// idle space turn out to have no hole for it.
const Small = 16 << 20

// unmeasured is what [Take] has granted since it last measured.
var unmeasured atomic.Int64

// promiseTime is how long room is kept for an allocation that has not shown
// up. It may never do so, since some callers ask for an estimate.
const promiseTime = 250 * time.Millisecond

// promised is the room that was granted and is not yet seen to be taken.
// Without it, threads that ask together would each be given the same room.
var promised struct {
	sync.Mutex
	total int64 // what usage.allocated will then have reached
	until time.Time
}

// Limit returns the memory that Go may use in all. Of the address space, that
// excludes what the program's code and the runtime's reservations have taken.
func Limit() int64 {
	u := measure()
	return min(resident(), u.used+u.idle+unmapped()-slack)
}

// Take is [Room] for one of many allocations. It measures only once they add up.
func Take(bytes int64) bool {
	if bytes < Small && unmeasured.Add(bytes) < Small {
		return true
	}
	// Until there is room again, every caller has to look.
	room := Room(max(bytes, Small))
	if room {
		unmeasured.Store(0)
	}
	return room
}

// Room reports whether so many bytes can be allocated in one piece. It collects
// garbage before it says no.
func Room(bytes int64) bool {
	if bytes > Limit() {
		return false
	}
	asked := measure()
	if bytes <= Small && asked.fits(bytes) {
		return true
	}
	promised.Lock()
	defer promised.Unlock()
	u, pending := measurePending()
	for pending > 0 && !u.fits(pending+bytes) {
		time.Sleep(time.Millisecond)
		u, pending = measurePending()
	}
	if !u.fits(bytes) {
		// Threads that have queued up here need not collect one after another.
		if u.collections < asked.collections+2 {
			runtime.GC()
		}
		if u = measure(); !u.fits(bytes) && (u.used+bytes > resident() || !u.hasHole(bytes)) {
			return false
		}
		u = measure()
	}
	promised.total, promised.until = u.allocated+pending+bytes, time.Now().Add(promiseTime)
	return true
}

// measurePending also returns the bytes that are promised. The caller holds that lock.
func measurePending() (u usage, pending int64) {
	if u = measure(); time.Now().Before(promised.until) {
		pending = max(promised.total-u.allocated, 0)
	}
	return u, pending
}

// Survey reports whether small allocations are close to failing, whether one of
// so many bytes could be made without collecting, and how many collections the process has had.
func Survey(bytes int64) (crowded, fits bool, collections int64) {
	u := measure()
	return !u.fits(Small), u.fits(bytes), u.collections
}

// InUse returns the size of the objects on the heap, uncollected ones included.
func InUse() int64 { return measure().objects }

// usage is the state of Go's memory, in bytes.
type usage struct {
	used    int64 // all that holds something
	idle    int64 // mapped, and free for the heap to use again
	objects int64

	allocated, collections int64 // since the process began
}

func measure() usage {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/gc/heap/allocs:bytes"},
		{Name: "/gc/cycles/total:gc-cycles"},
	}
	metrics.Read(samples)
	sample := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	idle := sample(1) + sample(2)
	return usage{
		used: sample(0) - idle, idle: idle, objects: sample(3),
		allocated: sample(4), collections: sample(5),
	}
}

// fits reports whether an allocation is safe however the idle space is split up.
func (u usage) fits(bytes int64) bool {
	spare := unmapped() - slack
	return u.used+bytes <= resident() && (bytes <= spare || bytes <= Small && bytes+max(-spare, 0) <= u.idle)
}

// Allocated returns how much the process has allocated since it began, and [InUse].
func Allocated() (total, inUse int64) {
	samples := [...]metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples[:])
	return int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64())
}
