package vm

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/wicklua/wick/vm/machine"
)

// Pool lends out VMs that are set up already. Each is as the set-up left it:
// nothing that an earlier borrower's scripts did can be seen in it. A Pool is safe
// for concurrent use.
//
// Returning a VM stops its jobs, closes its files, and undoes each change to its
// tables, functions, tensors, containers and settings. If some change cannot be
// undone, the VM is closed, and a later borrower waits for a new one. Go values
// behind proxies, and containers that came from Go, are the application's, and stay
// as scripts left them. docs/embedding.md has the details.
type Pool struct {
	options Options
	setUp   func(context.Context, *VM) error

	mu     sync.Mutex
	idle   []idleVM // the longest idle first
	closed bool
}

type idleVM struct {
	runtime *machine.Runtime
	since   time.Time
}

// idleTime is how long a pool keeps a VM that it has no use for.
const idleTime = time.Minute

// NewPool returns a pool of VMs with the given options. It calls setUp, which may
// be nil, on each new one, and on the first before it returns. Later calls come
// from [Pool.Get], under its context, and so may overlap.
//
// A tensor that setUp passes to Set, Run or Call is copied, so that no VM can write another's.
func NewPool(ctx context.Context, options Options, setUp func(context.Context, *VM) error) (*Pool, error) {
	p := &Pool{options: options, setUp: setUp}
	p.options.Modules, p.options.budget = slices.Clone(options.Modules), nil
	// The VMs share the application's writers, and so a lock for each.
	streams := machine.New(options.config())
	p.options.Stdout, p.options.Stderr = streams.Stdout(), streams.Stderr()
	r, err := p.build(ctx)
	if err != nil {
		return nil, err
	}
	p.idle = []idleVM{{r, time.Now()}}
	return p, nil
}

func (p *Pool) build(ctx context.Context) (_ *machine.Runtime, err error) {
	m, err := start(p.options, true)
	if err != nil {
		return nil, err
	}
	ready := false
	defer func() {
		if !ready {
			err = errors.Join(err, m.Close())
		}
	}()
	if p.setUp != nil {
		if err := p.setUp(ctx, m); err != nil {
			return nil, err
		}
	}
	m.settle()
	if err := m.runtime.Checkpoint(ctx); err != nil {
		return nil, err
	}
	ready = true
	return m.runtime, nil
}

// Get returns a VM, for the caller to give to [Pool.Put] when done. If none is
// idle it sets one up, so the pool grows to as many as are in use at once.
func (p *Pool) Get(ctx context.Context) (*VM, error) {
	r, err := p.take()
	if r == nil && err == nil {
		r, err = p.build(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &VM{runtime: r, pool: p}, nil
}

func (p *Pool) take() (*machine.Runtime, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if p.closed {
		return nil, ErrClosed
	} else if last < 0 {
		return nil, nil
	}
	r := p.idle[last].runtime
	p.idle = slices.Delete(p.idle, last, last+1)
	return r, nil
}

// Put takes back a VM from [Pool.Get]. To the caller it is then closed, and so
// are the funcs decoded from it. Results stay as they were. The error is one that
// [VM.Close] would return, which does the same for such a VM.
func (p *Pool) Put(m *VM) error {
	if m.pool != p {
		return errors.New("vm: Put of a VM that is not from this pool")
	}
	return m.Close()
}

func (p *Pool) restore(r *machine.Runtime) error {
	restored, err := r.Rollback()
	surplus := []idleVM{{runtime: r}}
	p.mu.Lock()
	if now := time.Now(); restored && !p.closed {
		p.idle = append(p.idle, idleVM{r, now})
		stale := slices.IndexFunc(p.idle, func(m idleVM) bool { return now.Sub(m.since) < idleTime })
		surplus = slices.Clone(p.idle[:stale])
		p.idle = slices.Delete(p.idle, 0, stale)
	}
	p.mu.Unlock()
	return errors.Join(err, closeAll(surplus))
}

// Do calls f with a VM from [Pool.Get], and returns that afterwards.
func (p *Pool) Do(ctx context.Context, f func(m *VM) error) (err error) {
	m, err := p.Get(ctx)
	if err != nil {
		return err
	}
	defer func() {
		if lost := m.Close(); err == nil {
			err = lost
		}
	}()
	return f(m)
}

// Close closes the idle VMs, and has the others closed as they come back.
func (p *Pool) Close() error {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	p.mu.Unlock()
	return closeAll(idle)
}

func closeAll(idle []idleVM) (err error) {
	for _, m := range idle {
		err = errors.Join(err, m.runtime.Close())
	}
	return err
}

// surrender returns the VM's runtime, and leaves a closed one in its place.
func (m *VM) surrender() *machine.Runtime {
	r := m.runtime
	m.runtime, m.lent, m.returned = machine.New(machine.Config{}), nil, true
	_ = m.runtime.Close() // It has written nothing.
	return r
}
