package conv

import (
	"sync"
	"unsafe"

	"github.com/wicklua/wick/core/work"
)

const (
	cacheLine = 64
	page      = 4 << 10

	// What a loop may keep in the first- and second-level caches, in bytes.
	firstCache  = 24 << 10
	secondCache = 192 << 10

	// sharedWork is the least multiplications that pay for waking a thread.
	sharedWork = 1 << 21
)

func sizeOf[E float]() int { return int(unsafe.Sizeof(E(0))) }

// spread rounds a stride up to an odd number of cache lines, so that the rows
// that it parts do not compete for the same cache sets.
func spread[E float](n int) int {
	line := cacheLine / sizeOf[E]()
	return (pieces(n, line) | 1) * line
}

// aligned returns n zeros that start a cache line.
func aligned[E float](env *work.Env, n int) ([]E, error) {
	memory, err := work.Make[E](env, n+cacheLine)
	if err != nil {
		return nil, err
	}
	return memory[int(-uintptr(unsafe.Pointer(&memory[0]))%cacheLine)/sizeOf[E]():][:n], nil
}

// scratches is shared by all layers and both types, so a deep network holds a
// few of them, and not one for each layer.
var scratches sync.Pool

// withScratch gives body runs of stale memory, of the given lengths, each of which
// starts a cache line.
func withScratch[E float](env *work.Env, lengths []int, body func(runs [][]E) error) error {
	total := 0
	for _, n := range lengths {
		total += roundUp(n, cacheLine)
	}
	memory, _ := scratches.Get().(*[]float64)
	if words := total / (8 / sizeOf[E]()); memory == nil || len(*memory) < words {
		larger, err := aligned[float64](env, words)
		if err != nil {
			return err
		}
		memory = &larger
	}
	defer scratches.Put(memory)
	rest, runs := unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(*memory))), total), make([][]E, len(lengths))
	for i, n := range lengths {
		runs[i], rest = rest[:n:n], rest[roundUp(n, cacheLine):]
	}
	return body(runs)
}

// work returns the multiplications of the direct method. A plane with few
// filters waits for memory instead, and counts as having more.
func (s *Shape) work() float64 {
	return float64(s.Images*s.outArea()) * float64(s.Groups*s.Planes) * float64(max(s.Filters, 4)*s.taps())
}

// workers returns how many threads s is worth.
func (s *Shape) workers(env *work.Env) int {
	return int(max(min(float64(env.Workers()), s.work()/sharedWork), 1))
}

// filterCut returns how many filters each task takes, so that workers finish
// together. Tasks that share a band repeat the work on it, so none is made
// smaller than least.
func filterCut(filters, tasks, workers, least, unit int) int {
	parts := 1
	for tasks*parts%workers != 0 && tasks*parts < 6*workers && filters >= (parts+1)*least {
		parts++
	}
	return min(roundUp(pieces(filters, parts), unit), filters)
}

// tasks is work that threads may share, each with scratch memory of its own.
type tasks[E float] struct {
	count   int
	lengths []int           // of the scratch
	setUp   func(first []E) // if set, is given the first run of each new scratch
}

// run calls task for each i below t.count, on the given number of threads.
func (t tasks[E]) run(env *work.Env, workers int, task func(scratch [][]E, i int) error) error {
	some := func(lo, hi int) error {
		return withScratch(env, t.lengths, func(scratch [][]E) (err error) {
			if t.setUp != nil {
				t.setUp(scratch[0])
			}
			for i := lo; i < hi && err == nil; i++ {
				if err = task(scratch, i); err == nil && hi-lo > 1 {
					err = env.Err()
				}
			}
			return err
		})
	}
	if workers == 1 {
		return some(0, t.count)
	}
	var (
		once  sync.Once
		first error
	)
	err := env.Split(t.count, t.count/(16*workers), func(lo, hi int) {
		if err := some(lo, hi); err != nil {
			once.Do(func() { first = err })
		}
	})
	if err != nil {
		return err
	}
	return first
}
