package machine

import (
	"fmt"
	"maps"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wicklua/wick/vm/internal/memory"
)

// A Budget is the memory that a VM and its threads may hold together. It is safe
// for concurrent use.
//
// Nothing is counted as it is allocated. A VM cannot have grown by more than the
// process has allocated, so it takes a census only when that could have used up the
// budget. It looks after each built-in, and after a few dozen steps.
type Budget struct {
	limit int64

	mu     sync.Mutex
	shares map[*meter]*census

	total, members atomic.Int64
	// overrun says that a member went on growing after it was told, and that the
	// total has not been within the limit since.
	overrun atomic.Bool
}

// NewBudget returns a budget of so many bytes, or nil if that is not positive.
func NewBudget(limit int64) *Budget {
	if limit <= 0 {
		return nil
	}
	return &Budget{limit: limit, shares: map[*meter]*census{}}
}

// record replaces or removes one VM's share, and returns the total.
func (b *Budget) record(m *meter, share *census) int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.shares[m] = share; share == nil {
		delete(b.shares, m)
	}
	all := census{large: map[uintptr]int64{}}
	for _, share := range b.shares {
		all.private += share.private
		maps.Copy(all.large, share.large)
	}
	b.members.Store(int64(len(b.shares)))
	b.total.Store(all.total())
	return all.total()
}

func (b *Budget) exceeded(bytes int64, how string) error {
	return fmt.Errorf("%w: %d bytes %s, and this VM may hold %d", ErrMemory, bytes, how, b.limit)
}

const (
	// meteredSteps is the budget of steps under a Budget. One step can allocate megabytes.
	meteredSteps = 64
	// meterEvery is how often the process is asked what it has allocated.
	meterEvery = 200 * time.Microsecond
	// censusPatience is how many times its own length passes before a census that only keeps the share fresh.
	censusPatience = 20
)

// meter is one VM's side of its budget.
type meter struct {
	*Budget
	// asked is what Reserve has granted since the last look, and heap what the process then had.
	asked, heap atomic.Int64

	looked, counted time.Duration // on the clock
	cost            time.Duration // of the last census
	allocated       int64         // by the process, when it ended
	granted         int64         // by Reserve, since
	share           int64
	// excess is the total at which the VM was last found to have too much, or 0 if it has not now.
	excess int64
}

var processStart = time.Now()

func clock() time.Duration { return time.Since(processStart) }

func newMeter(b *Budget) *meter {
	if b == nil {
		return nil
	}
	m := &meter{Budget: b}
	m.heap.Store(memory.InUse())
	return m
}

// grant is Reserve's part. It may be on any goroutine, where it cannot take a census.
// So it refuses only what cannot fit whatever the VM has dropped since the last.
func (m *meter) grant(bytes int64) error {
	if bytes > m.limit {
		return m.exceeded(bytes, "wanted")
	} else if total := m.total.Load(); total > 2*m.limit && bytes >= largeObject {
		return m.exceeded(total, "held")
	}
	// One built-in may ask many times. Its requests may be for what it drops at
	// once, and the heap may grow by other VMs, but hardly both.
	asked := m.asked.Add(bytes)
	grown := func() bool { return memory.InUse()+bytes-m.heap.Load() > m.limit }
	if asked > m.limit && asked/(m.limit/4+1) != (asked-bytes)/(m.limit/4+1) && grown() {
		if runtime.GC(); grown() {
			return m.exceeded(asked, "wanted")
		}
	}
	return nil
}

// due reports whether it is time for a census.
func (m *meter) due() bool {
	total := m.total.Load()
	// Near the limit, the least allocation would call for one.
	slack := max(m.limit-total, m.limit/8)
	if m.asked.Load() != 0 {
		m.granted += m.asked.Swap(0)
	}
	now := clock()
	if m.granted > slack || m.granted > max(m.limit-total, 0) && now-m.counted > m.cost {
		return true
	} else if now-m.looked < meterEvery {
		return false
	}
	allocated, heap := memory.Allocated()
	m.looked = now
	m.heap.Store(heap)
	// Others go by this VM's share, and it may have dropped what put it over the limit.
	stale := (m.members.Load() > 1 || m.excess > 0) && now-m.counted > censusPatience*m.cost
	return stale || allocated-m.allocated > slack
}

// count takes a census, and returns the total with the VM's threads.
func (r *Runtime) count() int64 {
	m, start := r.meter, clock()
	c := newCensus(r)
	c.walker.everything()
	total := m.record(m, c.end())
	allocated, heap := memory.Allocated() // only now, or what a census allocates would call for the next
	m.heap.Store(heap)
	m.allocated, m.granted, m.share, m.counted = allocated, 0, c.total(), clock()
	if m.cost = m.counted - start; total <= m.limit {
		m.excess = 0
		m.overrun.Store(false)
	}
	return total
}

// Recount brings the VM's share of its budget up to date, if it has one, before it
// waits or rests and leaves the budget to others. It returns what the script would be told.
func (r *Runtime) Recount() error {
	m := r.meter
	if m == nil {
		return nil
	}
	allocated, _ := memory.Allocated()
	little := m.limit / 32 / max(m.members.Load(), 1)
	m.granted += m.asked.Swap(0)
	if m.granted > little || (allocated-m.allocated > little || m.share > m.limit/8) && clock()-m.counted > 4*m.cost {
		return r.judge()
	}
	return nil
}

func (t *Thread) heedBudget() {
	if t.rt.meter.due() {
		t.tidy()
		t.Check(t.rt.judge())
	}
}

// judge takes a census, and returns [ErrMemory] if the VM is past its budget and has
// grown. Code that catches the error may tidy up. If it goes on growing instead, the run ends.
func (r *Runtime) judge() error {
	m := r.meter
	before, granted, little := m.share, m.granted, m.limit/16
	total := r.count()
	// A thread's growth is that thread's error, which this VM may catch. But it may
	// not go on handing out jobs that grow.
	grown := (m.share > before || m.overrun.Load()) && total > m.excess+little
	if total <= m.limit || !grown && granted <= little {
		return nil
	}
	err := m.exceeded(total, "held")
	if grown && (m.excess > 0 || m.overrun.Load()) && total > m.limit+m.limit/4 {
		m.overrun.Store(true)
		r.Halt(err)
	}
	m.excess = total
	return err
}

// Reserve is [Runtime.Reserve] for the running thread, which can take a census
// before the allocation, and raises the error.
func (t *Thread) Reserve(bytes int64) {
	r := t.rt
	if m := r.meter; m != nil && bytes >= largeObject && bytes <= m.limit && m.total.Load()+m.granted+m.asked.Load()+bytes > m.limit {
		// Small requests near the limit are left to the census that falls due.
		if bytes >= m.limit/64 && r.count()+bytes > m.limit {
			t.Raise(m.exceeded(bytes, "more wanted"))
		}
	}
	t.Check(r.Reserve(bytes))
}
