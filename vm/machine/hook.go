package machine

import "github.com/wicklua/wick/vm/internal/compile"

// Hook is told of events in every thread of a VM, as debug.sethook's is.
//
// The loop has no test for hooks. While one is set, the budget is kept at 0, so
// that every call takes the slow path. That arms the callee: it writes Trap over
// each of its instructions. A trap that finds no hook disarms its routine again.
type Hook struct {
	// Func is called with "call", "return", "line" or "count", and the line or else -1.
	// Level 0 is the function concerned. No hook runs inside it.
	Func                  func(L *Thread, event string, line int)
	Calls, Returns, Lines bool
	// Count, if positive, is how many instructions pass between two "count" events.
	Count int

	counted int
	last    Frame // at the previous trap
}

// Hook returns the hook that is set, or nil.
func (r *Runtime) Hook() *Hook { return r.hook }

// SetHook sets the hook, or removes it.
func (r *Runtime) SetHook(hook *Hook) {
	if r.hook = hook; hook != nil {
		r.running.forfeit()
		r.running.armFrames()
		r.alert.Store(true)
	}
}

func (t *Thread) armFrames() {
	for f := range t.Frames() {
		if code := f.routine(); code != nil {
			code.arm(true)
		}
	}
}

func (r *routine) arm(armed bool) {
	if r.armed == armed {
		return
	}
	r.armed = armed
	for n := range r.code {
		if r.code[n].op = r.resting(r.code[n].plain); armed {
			r.code[n].op = compile.Trap
		}
	}
}

func (t *Thread) notify(event string, line int) {
	r := t.rt
	if r.hook == nil || r.hooking {
		return
	}
	// The top may mark the end of an open call's results, which the next instruction needs.
	top := t.top
	r.hooking, t.top = true, t.extent()
	defer func() { r.hooking = false }()
	t.Unconfined(func() { r.hook.Func(t, event, line) }) // Confined code cannot have set it.
	t.top = top
}

// hookCall follows the beginning of any call that has polled.
func (t *Thread) hookCall() {
	hook := t.rt.hook
	if hook == nil || t.rt.hooking {
		return
	}
	if t.pc != nil {
		t.window(t.base).function().routine.arm(true)
	}
	if hook.Calls {
		t.notify("call", -1)
	}
}

// trap tells the hook of an instruction, and then lifts the trap for it to run.
// The next trap or poll sets it again.
func (t *Thread) trap(i *instruction) *Thread {
	t.rt.resetTrap()
	t.announce()
	code := t.innermost().routine()
	switch t.rt.resetTrap(); {
	case t.rt.hook == nil:
		code.arm(false)
	case isReturn(i.plain):
		// In a recursion it may lead straight to itself, so its trap must stay.
		lifted := *i
		lifted.op = code.resting(i.plain)
		return t.step(&lifted, t.window(t.base))
	default:
		t.rt.lifted = i
	}
	i.op, t.pc = code.resting(i.plain), i
	return t
}

func isReturn(op compile.Op) bool {
	return op == compile.Return0 || op == compile.Return1 || op == compile.Return
}

func (r *Runtime) resetTrap() {
	if r.lifted != nil {
		r.lifted.op, r.lifted = compile.Trap, nil
	}
}

func (t *Thread) announce() {
	here, hook := t.innermost(), t.rt.hook
	code := here.routine()
	if hook == nil || t.rt.hooking {
		return
	}
	if hook.counted++; hook.Count > 0 && hook.counted >= hook.Count {
		hook.counted = 0
		t.notify("count", -1)
	}
	pc, last := here.index(), hook.last
	previous := pc - 1 // which is right when a call has just returned
	if hook.last = here; last.thread == t && last.depth == here.depth && uint(code.indexOf(last.pc)) < uint(len(code.code)) {
		previous = code.indexOf(last.pc) - 1
	}
	instructions := code.proto.Code
	if line := instructions[pc].Line; hook.Lines && (previous < 0 || previous >= pc || instructions[previous].Line != line) {
		t.notify("line", int(line))
	}
	if hook.Returns && isReturn(instructions[pc].Op) {
		t.notify("return", -1)
	}
}
