package dataset

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/vm/machine"
)

// A puller runs a scan on a goroutine, a batch at a time as it is asked. A loop
// that ends early says nothing, so the scan is also stopped, and its file
// closed, when the puller is collected or the VM is closed. iter.Pull cannot be
// stopped from the collector's goroutine if its own is locked to a thread.
type puller struct {
	*pulling
	piped bool
}

type pulling struct {
	asked   chan struct{}
	answers chan answer // closed when the goroutine ends
	stopped chan struct{}
	stop    func()
	stuck   atomic.Bool // whether the goroutine may be waiting for standard input, and cannot be waited for
}

type answer struct {
	batch *dataset.Dataset
	err   error
}

// openScans are those of one VM that have not been stopped.
type openScans struct{ set sync.Map }

func newPuller(r *machine.Runtime, all iter.Seq2[*dataset.Dataset, error], piped bool) *puller {
	open := machine.Local(r, func() *openScans {
		open := new(openScans)
		r.OnClose(func() {
			for p := range open.set.Range {
				p.(*pulling).stop()
			}
		})
		return open
	})
	p := &pulling{asked: make(chan struct{}, 1), answers: make(chan answer, 1), stopped: make(chan struct{})}
	p.stop = sync.OnceFunc(func() {
		close(p.stopped)
		for !p.stuck.Load() {
			if _, more := <-p.answers; !more {
				break
			}
		}
		open.set.Delete(p)
	})
	open.set.Store(p, nil)
	go p.run(all)
	handle := &puller{p, piped}
	runtime.AddCleanup(handle, func(p *pulling) { p.stop() }, p)
	return handle
}

func (p *pulling) run(all iter.Seq2[*dataset.Dataset, error]) {
	defer close(p.answers)
	defer func() {
		// On the script's own goroutine, the VM would have caught this.
		if cause := recover(); cause != nil {
			p.answers <- answer{err: fmt.Errorf("internal error: %v", cause)}
		}
	}()
	wanted := func() bool {
		select {
		case <-p.asked:
			return true
		case <-p.stopped:
			return false
		}
	}
	if !wanted() {
		return
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	for batch, err := range all {
		if p.answers <- (answer{batch, err}); !wanted() {
			return
		}
		sweep(heap)
	}
}

// sweep collects the batches that a scan has left behind, while the heap has so
// few pointers that this costs little. The command lets far more garbage gather
// than a scan ever holds, which would make its memory grow with the file up to
// that point. Under Go's own settings the collector always comes first.
func sweep(heap []metrics.Sample) {
	const smallScan, slack = 16 << 20, 8 << 20
	metrics.Read(heap)
	if live, all := heap[0].Value.Uint64(), heap[1].Value.Uint64(); heap[2].Value.Uint64() < smallScan && all > live+max(live/4, slack) {
		runtime.GC()
	}
}

// next returns nil after the last batch.
func (p *puller) next(ctx context.Context) (*dataset.Dataset, error) {
	select {
	case p.asked <- struct{}{}:
	default: // the goroutine has ended
	}
	defer runtime.KeepAlive(p)
	var cancelled <-chan struct{}
	if p.piped && !p.stuck.Load() {
		cancelled = ctx.Done()
	} else if p.piped {
		return nil, nil
	}
	select {
	case a := <-p.answers:
		return a.batch, a.err
	case <-cancelled:
		p.stuck.Store(true)
		return nil, context.Cause(ctx)
	}
}
