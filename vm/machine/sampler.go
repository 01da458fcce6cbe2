package machine

import (
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
)

// Call is one level of a sample.
type Call struct {
	Site
	Function *Function
	// Self is the first parameter of a Lua function, if that holds a table.
	Self *Table
	// Replaced is set if this is a tail call. Its Name is that of the call whose place it has taken.
	Replaced *Site
}

// sampler finds where a VM spends its time, with no test in the loop.
//
// A goroutine ticks, and each tick stands for the time since the one before. The
// running thread hears of it at the next poll, or as a built-in begins or returns.
// If one is returning, the tick fell inside it, and that is the sample.
//
// Otherwise the tick fell somewhere in the last budget of steps, and the place
// where it is heard says little: that is the head of a loop, or a call, and never
// the slow line. So the time is owed until the budget is spent, which favours no
// step. A hook then times a burst of instructions, and one of them is drawn, in
// proportion to what it took.
type sampler struct {
	record func(stack []Call, took time.Duration)
	due    atomic.Int64 // the time of the ticks that have not been heard

	working []Call // reused for the samples that need no burst

	owed  time.Duration
	stack []Call // what will be charged with it

	hook     Hook
	left     int           // the instructions that the burst has to go; 0 if there is none
	total    time.Duration // their cost so far
	running  Frame         // the one being timed, or else zero
	epoch    time.Time
	began    time.Duration // since the epoch
	overhead time.Duration // the least that one has taken, which is all the hook's own
}

// moment is where the running thread is when it hears of a tick.
type moment int

const (
	afterWork moment = iota // in a built-in, or something else that takes long, which has finished
	beforeBuiltin
	atPoll
)

const (
	// deepestSample bounds the cost of a sample. The outermost calls are left out.
	deepestSample = 256
	// meanBurst is in instructions. The length varies, lest it keep time with a loop.
	meanBurst = 96
	// longestDebt is what may be owed before a burst stops waiting for slow steps.
	longestDebt = 10 * time.Millisecond
	// The clock cannot tell what so little takes.
	instructionCost = 2 * time.Nanosecond
	callCost        = 8 * time.Nanosecond
)

// Sample has record called about once a period while a script runs, until stop is
// called, with the calls in progress, innermost first, and the time that they
// stand for. It is called on the VM's goroutine, and must neither use the VM nor keep the slice.
func (r *Runtime) Sample(period time.Duration, record func(stack []Call, took time.Duration)) (stop func(), err error) {
	if r.sampler != nil {
		return nil, errors.New("the profiler is running already")
	}
	s, done := &sampler{record: record, epoch: time.Now(), overhead: time.Second}, make(chan struct{})
	s.hook = Hook{Func: s.observe, Calls: true, Count: 1}
	r.sampler = s
	var ticking sync.WaitGroup
	ticking.Go(func() { s.tick(r, period, done) })
	return sync.OnceFunc(func() {
		close(done)
		ticking.Wait()
		s.settle(r)
		r.sampler = nil
	}), nil
}

func (s *sampler) tick(r *Runtime, period time.Duration, done <-chan struct{}) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for last := s.epoch; ; {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		now := time.Now()
		if r.Running() {
			s.due.Add(int64(now.Sub(last)))
			r.alert.Store(true)
		}
		last = now
	}
}

// sample gives the sampler its turn, if there is one.
func (t *Thread) sample(when moment) {
	if s := t.rt.sampler; s != nil {
		s.hear(t, when)
	}
}

func (s *sampler) hear(t *Thread, when moment) {
	r := t.rt
	s.running = Frame{} // What the hook has made the thread do is no instruction's cost.
	var due time.Duration
	if s.due.Load() > 0 { // Every poll comes here, and a swap is dear.
		due = time.Duration(s.due.Swap(0))
	}
	switch {
	case due == 0:
	case when == afterWork:
		if s.working = capture(s.working, t.innermost(), false); len(s.working) > 0 {
			s.record(s.working, due)
		}
	default:
		if s.left > 0 {
			s.settle(r)
		}
		s.stack = capture(s.stack, t.innermost(), true) // in case no burst comes
		if s.owed += due; s.owed > longestDebt && when != atPoll {
			t.forfeit()
		}
	}
	if when != atPoll || s.owed == 0 || s.left > 0 {
		return
	}
	if r.hook != nil { // The script's own makes every step poll, so this is near enough.
		s.settle(r)
		return
	}
	s.left, s.total = meanBurst/2+rand.N(meanBurst), 0
	r.SetHook(&s.hook)
}

// settle records what is owed, and ends any burst.
func (s *sampler) settle(r *Runtime) {
	if s.owed > 0 && len(s.stack) > 0 {
		s.record(s.stack, s.owed)
	}
	if s.owed, s.left = 0, 0; r.hook == &s.hook {
		r.SetHook(nil)
	}
}

// observe is the hook of a burst.
func (s *sampler) observe(t *Thread, event string, _ int) {
	if s.left--; s.left <= 0 {
		s.settle(t.rt)
		return
	}
	here := t.innermost()
	blamed, cost := here, instructionCost
	if event == "call" {
		cost = callCost
	} else if s.running.thread == t && s.running.depth == here.depth {
		took := time.Since(s.epoch) - s.began
		s.overhead = min(s.overhead, took)
		blamed, cost = s.running, cost+max(took-2*s.overhead, 0)
	}
	if s.total += cost; rand.N(s.total) < cost {
		s.stack = capture(s.stack, blamed, true)
	}
	if s.running = (Frame{}); event != "call" {
		s.running, s.began = here, time.Since(s.epoch)
	}
}

// capture refills stack with the calls from one outwards. If the time was Lua's, a built-in that has yet to begin is left out.
func capture(stack []Call, from Frame, inLua bool) []Call {
	stack = stack[:0]
	for f := range from.throughResumers() {
		code := f.routine()
		if code == nil && inLua && f == from {
			continue
		}
		call := Call{Site: f.Site(), Function: f.Function()}
		if code != nil && code.params > 0 {
			call.Self = Variable{thread: f.thread, place: f.base}.Get().Table()
		}
		if f.thread.frames[f.depth-1].tail {
			call.Replaced = new(f.called(Site{}))
		}
		if stack = append(stack, call); len(stack) == deepestSample {
			break
		}
	}
	return stack
}
