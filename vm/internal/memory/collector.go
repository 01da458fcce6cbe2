package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is the least garbage that may gather between two collections. At
// Go's own 4 MB, a script with a small heap pays for a whole collection with
// each large temporary tensor.
const headroom = 64 << 20

// TuneCollector makes the collector lazier while the heap is small, and keener
// as the process nears its limit. It yields to GOGC and GOMEMLIMIT.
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
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100, 100*headroom/max(live[0].Value.Uint64(), smallestHeap))))
	runtime.AddCleanup(new(*byte), pace, struct{}{})
}
