package work

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Split calls body on the consecutive pieces [lo, hi) of [0, n), each grain
// long but for the last, on up to [Env.Workers] goroutines. It polls
// [Env.Err] before each piece, and returns when none is running.
//
// The pieces depend only on n and grain, so a caller that keeps one partial
// result per piece gets the same answer from any number of threads. Choose a
// grain worth between 50 µs and a few milliseconds. A panic in body is raised
// again on the caller's goroutine, where it can be recovered.
//
// The other goroutines stay for 100 µs, in case e splits again.
//
// body escapes to the heap. A caller that must not allocate handles
// n <= grain itself.
func (e *Env) Split(n, grain int, body func(lo, hi int)) error {
	grain = max(grain, 1)
	if n <= grain {
		if n > 0 {
			body(0, n)
		}
		return nil
	}
	s := &split{env: e, n: n, grain: grain, pieces: (n-1)/grain + 1, body: body}
	var crew []*helper
	if count := min(e.Workers(), s.pieces) - 1; count > 0 {
		crew = s.recruit(count)
	}
	s.await(crew, s.drain() < s.pieces)
	if s.panicked != nil {
		s.panicked()
	}
	return s.err
}

// split is the state that the goroutines of one Split share.
type split struct {
	env              *Env
	n, grain, pieces int
	body             func(lo, hi int)

	next    atomic.Int64
	helpers sync.WaitGroup
	patient bool // its goroutines spin before they sleep

	first    sync.Once // guards err and panicked
	err      error
	panicked func()
}

// drain runs pieces until none is left, and counts them.
func (s *split) drain() (done int) {
	// A mapped file may have been cut short, which must not end the process.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			s.abandon(nil, func() { panic(cause) })
		}
	}()
	for ; ; done++ {
		piece := int(s.next.Add(1) - 1)
		if piece >= s.pieces {
			return done
		}
		if err := s.env.Err(); err != nil {
			s.abandon(err, nil)
			return done
		}
		lo := piece * s.grain
		s.body(lo, lo+min(s.grain, s.n-lo))
	}
}

func (s *split) abandon(err error, panicked func()) {
	s.next.Store(int64(s.pieces))
	s.first.Do(func() { s.err, s.panicked = err, panicked })
}
