package machine

import "context"

// A step is a call, or a pass of a loop.
const (
	// firstBudget is small because nothing alerts a run before its first poll.
	firstBudget = 16
	budget      = 1024
)

// stepper deals out the steps of a run, in budgets that the running thread counts down.
type stepper struct {
	limited bool
	left    int64 // beside the budget
}

func (s *stepper) start(t *Thread, limit int64, hooked bool) {
	s.limited, s.left, t.budget = limit > 0, limit, 0
	if !hooked {
		s.grant(t, firstBudget)
	}
}

func (s *stepper) grant(t *Thread, steps int) {
	if s.limited {
		steps = int(min(int64(steps), s.left))
	}
	s.left, t.budget = s.left-int64(steps), steps
}

// forfeit hands back the thread's budget, or pays for the step that overdrew it.
func (t *Thread) forfeit() {
	t.rt.steps.left += int64(t.budget)
	t.budget = 0
}

// pollLoop is poll at the start of a pass. It returns t, as the loop wants.
func (t *Thread) pollLoop() *Thread {
	t.openTop()
	t.poll()
	return t
}

// poll looks at all that the loop does not, and grants a new budget.
func (t *Thread) poll() {
	r := t.rt
	if t.forfeit(); r.steps.limited && r.steps.left < 0 {
		r.Halt(ErrSteps)
	}
	for c := r.run.Load(); c != nil; c = c.outer {
		if c.done != nil && c.state().unwatch == nil {
			c.state().unwatch = context.AfterFunc(c.given, func() { r.alert.Store(true) })
		}
	}
	r.resetTrap()
	t.attend()
	t.watchMemory()
	t.sample(atPoll)
	if r.hook == nil && r.meter != nil {
		r.steps.grant(t, meteredSteps)
	} else if r.hook == nil {
		r.steps.grant(t, budget)
	}
}

// attend does what an alert may be for.
func (t *Thread) attend() {
	r := t.rt
	if r.alert.Load() {
		r.alert.Store(r.hook != nil || r.meter != nil)
		r.errands.Lock()
		errands := r.errands.list
		r.errands.list = nil
		r.errands.Unlock()
		for _, errand := range errands {
			errand(t)
		}
	}
	if err := r.Interrupted(); err != nil {
		r.alert.Store(true) // Go code that swallows the error must not get far.
		t.Raise(err)
	}
	if r.meter != nil {
		t.heedBudget()
	}
}

// beforeReturn answers an alert while the function that is returning is still on the stack.
func (t *Thread) beforeReturn() {
	top := t.top
	t.top = t.extent()
	if t.stack[t.base-1].u == tagNative {
		t.sample(afterWork)
	}
	t.attend()
	if hook := t.rt.hook; hook != nil && hook.Returns && t.stack[t.base-1].u == tagNative {
		t.notify("return", -1)
	}
	t.top = top
}

// Alert has the running thread call errand soon: when the built-in that it is in
// returns, or within a budget of steps. Any goroutine may call it.
func (r *Runtime) Alert(errand func(L *Thread)) {
	r.errands.Lock()
	r.errands.list = append(r.errands.list, errand)
	r.errands.Unlock()
	r.alert.Store(true)
}
