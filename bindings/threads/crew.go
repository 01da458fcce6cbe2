package threads

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// A crew runs jobs on a fixed set of VMs. One goroutine, its owner, calls its
// methods. A worker has a goroutine only while it has a job, so an idle crew is
// nothing but memory.
//
// With n workers, a queue holds n jobs and n results may wait to be taken. A
// worker whose result does not fit rests until it does. Scripts rely on those
// bounds to keep a data loader only a few batches ahead.
type crew struct {
	options vm.Options
	reserve func(bytes int64) error
	prepare func(*machine.Thread) // runs first in each VM
	dismiss func()                // tells the family that the workers have gone
	settle  func(*worker)         // tells the family that a worker needs no more room for its VM
	lost    func(error)           // tells the owner what a worker's VM could not write
	notify  func()                // has the owner look at its dropped crews soon
	workers []*worker
	closed  bool
	added   int // counts jobs

	dropped atomic.Bool // no script can reach it

	// finished has a token if a result may have come since the owner last looked.
	finished chan struct{}
	running  sync.WaitGroup

	mu      sync.Mutex // guards the rest, and each worker's queue and busy
	ctx     context.Context
	cancel  context.CancelFunc
	queue   []job // for whichever worker is free
	results []result
}

type worker struct {
	id    int    // from 1
	vm    *vm.VM // made for its first job
	queue []job
	busy  bool // running or resting

	settled bool // whether it has left the family's count of the unbuilt
}

// A job runs in a worker's VM, and returns what is to go back.
type job struct {
	ticket int
	origin context.Context // of the call from Go that added it
	run    func(L *machine.Thread) (cargo, error)
}

type result struct {
	ticket int
	worker *worker
	cargo  cargo
	err    error
}

// anyWorker stands for a worker's id where any will do.
const anyWorker = 0

func newCrew(n int, options vm.Options, reserve func(int64) error, prepare func(*machine.Thread)) *crew {
	c := &crew{options: options, reserve: reserve, prepare: prepare, finished: make(chan struct{}, 1)}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	for i := range n {
		c.workers = append(c.workers, &worker{id: i + 1})
	}
	return c
}

func (c *crew) queueOf(id int) *[]job {
	if id == anyWorker {
		return &c.queue
	}
	return &c.workers[id-1].queue
}

// accepts reports whether a queue has room.
func (c *crew) accepts(id int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(*c.queueOf(id)) < len(c.workers)
}

// add queues a job, whether or not there is room.
func (c *crew) add(id int, j job) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.added++
	queue := c.queueOf(id)
	*queue = append(*queue, j)
	for _, w := range c.workers {
		if !w.busy && (id == anyWorker || id == w.id) {
			c.wake(w)
			return
		}
	}
}

// next takes a worker's next job, or else marks it idle. The lock is held.
func (c *crew) next(w *worker) (job, bool) {
	for _, queue := range [...]*[]job{&w.queue, &c.queue} {
		if w.busy = len(*queue) > 0; w.busy {
			j := (*queue)[0]
			*queue = slices.Delete(*queue, 0, 1)
			return j, true
		}
	}
	return job{}, false
}

// wake starts a worker's goroutine if there is a job for it. The lock is held.
func (c *crew) wake(w *worker) {
	if j, ok := c.next(w); ok {
		ctx := c.ctx
		c.running.Go(func() {
			for more := true; more; {
				j, more = c.deliver(c.perform(ctx, w, j))
			}
			if c.dropped.Load() {
				c.notify()
			}
		})
	}
}

func (c *crew) perform(ctx context.Context, w *worker, j job) result {
	r := result{ticket: j.ticket, worker: w}
	if w.vm == nil {
		w.vm, r.err = c.newVM(w.id)
		if c.settle(w); r.err != nil {
			return r
		}
	}
	// A context is cancelled as a matter of course once its call has returned, but a deadline holds.
	if _, limited := j.origin.Deadline(); limited {
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(j.origin, func() {
			if errors.Is(j.origin.Err(), context.DeadlineExceeded) {
				cancel(context.Cause(j.origin))
			}
		})()
	}
	r.err = w.vm.Machine().Do(ctx, func(L *machine.Thread) (err error) {
		if r.cargo, err = j.run(L); err != nil {
			return err
		}
		return L.Runtime().Recount()
	})
	if r.err != nil {
		_ = w.vm.Machine().Recount() // The job has failed already.
	}
	return r
}

func (c *crew) newVM(id int) (*vm.VM, error) {
	// The room may have gone to other uses since the crew was hired.
	if err := c.reserve(workerBytes); err != nil {
		return nil, err
	}
	m, err := vm.New(c.options)
	if err != nil {
		return nil, err
	}
	// Cancelling this would leave a VM half set up, and it takes a millisecond.
	return m, m.Machine().Do(context.Background(), func(L *machine.Thread) error {
		L.Runtime().Globals().SetString("__threadid", machine.Int(id))
		c.prepare(L)
		return nil
	})
}

// deliver posts a result, and returns the job that its worker goes on to.
func (c *crew) deliver(r result) (job, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.results = append(c.results, r)
	select {
	case c.finished <- struct{}{}:
	default:
	}
	if len(c.results) > len(c.workers) || c.ctx.Err() != nil {
		return job{}, false
	}
	return c.next(r.worker)
}

// take returns the oldest result, if there is one.
func (c *crew) take() (result, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.results) == 0 {
		return result{}, false
	}
	r := c.results[0]
	c.results = slices.Delete(c.results, 0, 1)
	if n := len(c.workers); len(c.results) >= n {
		c.wake(c.results[n-1].worker) // its result fits at last
	}
	return r, true
}

// hasResult reports whether take would return one.
func (c *crew) hasResult() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.results) > 0
}

// idle reports whether no worker has a job.
func (c *crew) idle() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !slices.ContainsFunc(c.workers, func(w *worker) bool { return w.busy })
}

// abort stops the jobs that are running, and drops the others and all results.
func (c *crew) abort() {
	c.cancel()
	c.running.Wait()
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.queue, c.results = nil, nil
	for _, w := range c.workers {
		w.queue, w.busy = nil, false
	}
}

// close aborts, and closes the VMs.
func (c *crew) close() {
	c.abort()
	c.closed = true
	c.dismiss()
	for _, w := range c.workers {
		if c.settle(w); w.vm != nil {
			c.lost(w.vm.Close())
			w.vm = nil
		}
	}
}
