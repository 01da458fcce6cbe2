package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is the least garbage that may gather between two collections. At
// Go's own 4 MB, a script with a small heap pays for a whole collection with
// each large temporary tensor. No heap is collected below twice that.
const headroom = 32 << 20

// TuneCollector makes the collector lazier while the heap is small, and keener
// when it is mostly tensors or the process nears its limit. It yields to GOGC and
// GOMEMLIMIT.
func TuneCollector() {
	if os.Getenv("GOMEMLIMIT") == "" {
		// The collector does not count the holes in the heap, and the limit does.
		debug.SetMemoryLimit(Limit() / 8 * 7)
	}
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
}

// pace sets the goal of the next collection, and has itself called after that.
func pace(struct{}) {
	const smallestHeap = 4 << 20 // Go scales this by the percentage too
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	live, pointers := max(samples[0].Value.Uint64(), smallestHeap), samples[1].Value.Uint64()
	// A collection costs in proportion to the pointers, and tensors have none. So
	// garbage may match the pointers, but only a small share of the rest.
	debug.SetGCPercent(int(100 * max(2*headroom-min(live, headroom), min(pointers, live), live/8) / live))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}
