package threads

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/internal/pointer"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

const (
	// maxWorkers is the most threads in one pool.
	maxWorkers = 1024
	// maxFamily is the most threads in all the pools of a VM and of its threads.
	maxFamily = 4096
	// maxGenerations is how deeply threads may start threads.
	maxGenerations = 8
	// workerBytes is roughly what an idle worker's VM takes.
	workerBytes = 2 << 20
	// sweepSlack is how many more workers may be made before dropped pools are sought.
	sweepSlack = 64
)

// A home is what one VM knows about threads.
type home struct {
	state      *luat.State
	family     *family
	generation int    // 0 unless the VM is a worker
	scheme     string // the serialization of pools to come
	helpers    *machine.Table

	crews []tracked
	// busy holds the work of the pools that have jobs.
	busy    []*shift
	sweepAt int // the count of workers that prompts the next sweep

	dismissing bool
}

// tracked is a crew, and whether a script can still reach its pool.
type tracked struct {
	crew      *crew
	reachable func() bool
}

func homeOf(state *luat.State) *home {
	return machine.Local(state.Host, func() *home {
		h := &home{state: state, family: new(family), scheme: copying, sweepAt: sweepSlack}
		state.Host.OnInterrupt(h.interrupt)
		state.Host.OnClose(h.close)
		return h
	})
}

// helper returns a function of helpers.lua.
func (h *home) helper(L *machine.Thread, name string) machine.Value {
	if h.helpers == nil {
		h.helpers = helpers.Call(L).Table()
	}
	return h.helpers.GetString(name)
}

// hire returns n workers, which last until they are closed, or are idle and
// no longer reachable.
func (h *home) hire(L *machine.Thread, n int, reachable func() bool) (*crew, error) {
	switch {
	case n < 1 || n > maxWorkers:
		return nil, fmt.Errorf("a pool has from 1 to %d threads, not %d", maxWorkers, n)
	case h.generation == maxGenerations:
		return nil, fmt.Errorf("threads have started threads more than %d deep", maxGenerations)
	}
	if h.family.workers.Load()+int64(n) > maxFamily {
		h.sweepAt = 0
	}
	h.sweep(L)
	if err := h.state.Host.Recount(); err != nil {
		return nil, err
	}
	hired, unbuilt := &h.family.workers, &h.family.unbuilt
	if hired.Add(int64(n)) > maxFamily {
		hired.Add(int64(-n))
		return nil, fmt.Errorf("all pools together may have %d threads", maxFamily)
	}
	// Workers take their memory later. Unless those still to do so were counted,
	// pools that are hired at once would each be given the same room.
	if err := h.state.Env.Allow(int(unbuilt.Add(int64(n))), workerBytes); err != nil {
		hired.Add(int64(-n))
		unbuilt.Add(int64(-n))
		return nil, err
	}
	c := newCrew(n, vm.OptionsOf(L.Runtime()), h.state.Host.Reserve, h.inheritance(L))
	c.lost = h.state.Host.Lost
	c.notify = func() { h.state.Host.Alert(h.dismissDropped) }
	c.dismiss = sync.OnceFunc(func() { hired.Add(int64(-n)) })
	c.settle = func(w *worker) {
		if !w.settled {
			w.settled = true
			unbuilt.Add(-1)
		}
	}
	h.crews = append(h.crews, tracked{c, reachable})
	return c, nil
}

// inheritance returns what sets up a worker. That runs on the worker's
// goroutine, so it holds copies, and nothing of this VM.
func (h *home) inheritance(L *machine.Thread) func(*machine.Thread) {
	family, generation, cores := h.family, h.generation+1, h.state.Env.Threads
	types, path := slices.Collect(h.state.Types.All()), luacall.Package(L, "path").Text()
	book := pointer.BookOf(h.state.Host)
	return func(L *machine.Thread) {
		state := luat.Of(L)
		book.ShareWith(state.Host)
		child := homeOf(state)
		child.family, child.generation, state.Env.Threads = family, generation, cores
		for _, t := range types {
			if _, ok := state.Types.Lookup(t.Name); !ok {
				state.Types.Add(*t)
			}
		}
		L.SetField(L.Require("package"), "path", machine.String(path))
		luacall.RequireIfPresent(L, "torch")
	}
}

// sweep closes the pools that scripts have dropped. Their VMs stay live until
// then, so left to its own pace the collector would fall ever further behind.
func (h *home) sweep(L *machine.Thread) {
	h.crews = slices.DeleteFunc(h.crews, func(t tracked) bool { return t.crew.closed })
	if h.workers() < h.sweepAt {
		return
	}
	runtime.GC()
	h.dismissDropped(L)
	h.sweepAt = 2*h.workers() + sweepSlack
}

// dismissDropped takes the results that dropped pools have ready, as Torch7's
// finalizer did, and closes those that have no job left. It waits for nothing.
func (h *home) dismissDropped(L *machine.Thread) {
	if h.dismissing {
		return
	}
	h.dismissing = true
	defer func() { h.dismissing = false }()
	for _, t := range slices.Clone(h.crews) {
		if t.crew.closed || t.reachable() {
			continue
		}
		t.crew.dropped.Store(true)
		if i := slices.IndexFunc(h.busy, func(s *shift) bool { return s.crew == t.crew }); i >= 0 {
			for s := h.busy[i]; !s.crew.closed && len(s.callbacks) > 0 && (s.failed || s.crew.hasResult()); {
				L.Unconfined(func() { L.Check(s.takeUnwanted(L)) })
			}
		}
		if !t.crew.closed && t.crew.idle() && !slices.ContainsFunc(h.busy, func(s *shift) bool { return s.crew == t.crew }) {
			t.crew.close()
		}
	}
	h.crews = slices.DeleteFunc(h.crews, func(t tracked) bool { return t.crew.closed })
}

func (h *home) workers() (n int) {
	for _, t := range h.crews {
		n += len(t.crew.workers)
	}
	return n
}

// interrupt stops and forgets every job, and leaves the pools ready for more.
func (h *home) interrupt() {
	for _, t := range h.crews {
		t.crew.cancel() // all at once, since they may take a moment each
	}
	for _, t := range h.crews {
		t.crew.abort()
	}
	for _, p := range h.busy {
		clear(p.callbacks)
	}
	h.busy = nil
}

func (h *home) close() {
	h.interrupt()
	for _, t := range h.crews {
		t.crew.close()
	}
	h.crews = nil
}

// await receives from ready, unless the script is interrupted first.
func await[T any](h *home, ready <-chan T) (value T, err error) {
	if err := h.state.Host.Recount(); err != nil {
		return value, err
	}
	select {
	case value = <-ready:
		return value, nil
	case <-h.state.Host.Context().Done():
		return value, h.stopped()
	}
}

// offer is [await] for sending.
func offer[T any](h *home, room chan<- T, value T) error {
	select {
	case room <- value:
		return nil
	case <-h.state.Host.Context().Done():
		return h.stopped()
	}
}

func (h *home) stopped() error {
	h.interrupt()
	return h.state.Env.Err()
}
