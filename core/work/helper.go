package work

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long a goroutine spins for another before it lets its thread
// sleep. Waking a thread takes about as long, and a network's next layer comes sooner.
const patience = 100 * time.Microsecond

// helper is a goroutine that works on a split, and then lingers for the next.
type helper struct {
	job atomic.Pointer[split] // nil while it lingers
}

// retired is the job of a helper whose goroutine has ended.
var retired = new(split)

// recruit has count helpers work on s: the Env's last ones, where they still linger.
func (s *split) recruit(count int) []*helper {
	crew := make([]*helper, count)
	// A nil Env has nowhere to keep them, and one that spins without a core of its own holds the others up.
	if s.patient = s.env != nil && count < runtime.GOMAXPROCS(0); s.patient {
		if last := s.env.crew.Load(); last != nil {
			copy(crew, *last)
		}
		defer s.env.crew.Store(&crew)
	}
	s.helpers.Add(count)
	for i, h := range crew {
		if h == nil || !h.job.CompareAndSwap(nil, s) {
			crew[i] = new(helper)
			crew[i].job.Store(s)
			go crew[i].serve()
		}
	}
	return crew
}

func (h *helper) serve() {
	for {
		s := h.job.Load()
		// One that came too late for any piece has no core to itself: the machine is busy.
		if h.work(s) > 0 && s.patient {
			h.spinWhile(nil)
		}
		if h.job.CompareAndSwap(nil, retired) {
			return
		}
	}
}

// work frees h before it tells s, so that the caller's next split can have it.
func (h *helper) work(s *split) (pieces int) {
	defer s.helpers.Done()
	pieces = s.drain()
	h.job.Store(nil)
	return pieces
}

// spinWhile returns when h has another job, or patience has run out. The count
// is for a clock that stands still, as testing/synctest's does.
func (h *helper) spinWhile(job *split) {
	start := time.Now()
	for range 10_000 {
		if h.job.Load() != job || time.Since(start) > patience {
			return
		}
	}
}

// await returns when the crew has finished with s. It spins only for one that has had time to help.
func (s *split) await(crew []*helper, helped bool) {
	for i := 0; helped && s.patient && i < len(crew); i++ {
		if crew[i].spinWhile(s); crew[i].job.Load() == s {
			break
		}
	}
	s.helpers.Wait()
}
