package frames

import "github.com/wicklua/wick/vm/machine"

// Motion is a way for a stopped script to go on.
type Motion int

// All but the first end at the start of a line.
const (
	Continue Motion = iota
	Into            // any line of a script; wick's own modules are passed through
	Over            // one of the current call, or of a caller
	Out             // one of a caller
)

// stepper is the hook of a step, which borrows the VM's only place for one.
type stepper struct {
	hook      machine.Hook
	displaced *machine.Hook
}

func stepperOf(r *machine.Runtime) *stepper {
	return machine.Local(r, func() *stepper {
		r.OnReturn(func() { StopStepping(r) }) // A step off the end of one script must not stop the next.
		return &stepper{hook: machine.Hook{Calls: true, Lines: true}}
	})
}

// StopStepping ends any step, and gives the script its own hook back.
func StopStepping(r *machine.Runtime) {
	if s := stepperOf(r); r.Hook() == &s.hook {
		r.SetHook(s.displaced)
		s.hook.Func, s.displaced = nil, nil
	}
}

// Step has arrive called where a motion from the current call ends. The calls must be in progress.
func (s *Stack) Step(r *machine.Runtime, motion Motion, arrive func(*machine.Thread)) {
	// In each thread, the calls that the motion may end in are those up to a depth.
	deepest, from := map[*machine.Thread]int{}, s.current
	if motion == Out {
		from++
	}
	for _, frame := range s.frames[from:] {
		deepest[frame.Thread()] = max(deepest[frame.Thread()], frame.Depth())
	}
	step := stepperOf(r)
	step.displaced = r.Hook()
	step.hook.Func = func(L *machine.Thread, event string, _ int) {
		frame, _ := L.Level(0)
		within := frame.Depth() <= deepest[L]
		switch {
		case event == "call" && within: // It takes the place of one that has returned.
			deepest[L] = frame.Depth() - 1
		case event == "line" && (within || motion == Into) && isScript(frame):
			arrive(L)
		}
	}
	r.SetHook(&step.hook)
}
