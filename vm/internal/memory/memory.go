// Package memory says whether the process can take more memory. A failed
// allocation kills a Go program, and so does the kernel when a container goes
// over its limit, so the question has to be asked beforehand.
package memory

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// unlimited stands for a limit that is absent or unknown.
const unlimited = 1 << 46

// slack is the address space that is left for the runtime, which maps its heap
// 64 MB at a time.
const slack = 192 << 20

// resident is how much memory the process may keep in use: what the machine and
// its control group allow, less a share for all that is not Go's heap.
var resident = sync.OnceValue(func() int64 { return min(physical(), cgroupLimit()) / 8 * 7 })

// largest is the biggest allocation that was granted fresh address space.
var largest atomic.Int64

// Limit returns the memory that Go may use in all. Of the address space, that
// excludes what the program's code and the runtime's reservations have taken.
func Limit() int64 {
	u := measure()
	return min(resident(), u.used+u.idle+unmapped()-slack)
}

// Room reports whether so many bytes can be allocated in one piece. It collects
// garbage before it says no.
func Room(bytes int64) bool {
	if bytes > Limit() {
		return false
	}
	if measure().fits(bytes) {
		return true
	}
	runtime.GC()
	return measure().fits(bytes)
}

// RoomForTables reports whether the heap's pointers, which is what Lua's tables
// consist of, have room to grow. At worst they are one array, which grows into a
// copy that is a quarter longer. It collects garbage first if asked to.
func RoomForTables(collect bool) bool {
	if collect {
		runtime.GC()
	}
	u := measure()
	growth := u.pointers / 4 * 5
	unmapped := unmapped()
	// The idle space may be that array's earlier copies, none of which is large enough.
	return u.used+growth <= resident() && (growth+slack/2 <= unmapped || growth+slack/8 <= u.idle/4)
}

// InUse returns the size of the objects on the heap, uncollected ones included.
func InUse() int64 { return measure().objects }

// usage is the state of Go's memory, in bytes.
type usage struct {
	used     int64 // all that holds something
	idle     int64 // mapped, and free for the heap to use again
	objects  int64
	pointers int64 // the part of the heap that the collector scans
}

func measure() usage {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/gc/scan/heap:bytes"},
	}
	metrics.Read(samples)
	sample := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	idle := sample(1) + sample(2)
	return usage{used: sample(0) - idle, idle: idle, objects: sample(3), pointers: sample(4)}
}

func (u usage) fits(bytes int64) bool {
	if u.used+bytes > resident() {
		return false
	}
	unmapped := unmapped()
	if bytes+slack <= unmapped {
		if bytes > largest.Load() {
			largest.Store(bytes)
		}
		return true
	}
	// Go never unmaps its heap, and does not say how the idle part is split up.
	// A hole as large as an earlier allocation is the most that can be expected.
	return bytes <= largest.Load() && bytes+max(slack-unmapped, 0) <= u.idle
}
