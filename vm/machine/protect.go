package machine

import "slices"

// caught is a failure that a call from Go has recovered, and has yet to hand to a pcall or a resumer.
type caught struct {
	*Failure
	protector int // the frame of that pcall, or -1
}

// attempt runs the frames from floor up, which belong to one [Thread.Call], until
// they return or an error comes that they can catch. It starts by unwinding for an earlier one.
func (t *Thread) attempt(floor, depth int, earlier *caught) (next *caught) {
	r, finished := t.rt, false
	defer func() {
		if finished || r.Interrupted() != nil {
			return
		}
		failed := r.running
		var protector int
		if failed != t {
			protector = failed.protector(0, failed.depth)
		} else if protector = t.protector(floor, depth); protector < 0 {
			return // The error is for an outer call. The frames stay, for its traceback.
		}
		if cause := recover(); cause != nil {
			r.depth = depth
			next = &caught{failed.failure(cause), protector}
		}
	}()
	if earlier == nil && t.beginPlainly() {
		run(t)
	} else if earlier == nil {
		run(t.drive(calling))
	} else {
		run(r.running.unwind(earlier.protector, earlier.Failure))
	}
	finished = true
	return nil
}

// protector returns the innermost pcall's frame between floor and the next call from Go, or -1.
// depth is the runtime's while those frames are the last.
func (t *Thread) protector(floor, depth int) int {
	end := len(t.frames)
	if t.rt.depth > depth {
		end = floor + slices.IndexFunc(t.frames[floor:], func(f frame) bool { return f.then&^confining == toGo })
	}
	for n := end - 1; n >= floor; n-- {
		if t.frames[n].then&^confining == toProtector {
			return n
		}
	}
	return -1
}

// unwind hands a failure to the pcall of the nth frame, or ends the coroutine with it.
func (t *Thread) unwind(n int, failure *Failure) *Thread {
	if n < 0 {
		parent := t.parent
		t.bury(failure)
		return parent.drive(parent.resumeFailed(failure, t.wrapped))
	}
	f, value := t.frames[n], failure.Value
	if handler := t.stack[f.base]; f.result > f.base && n < t.confinedFrom && !t.inherited {
		// The handler is the program's, though the calls that failed were confined.
		t.Unconfined(func() { value = t.handle(handler, value) })
	} else if f.result > f.base {
		value = t.handle(handler, value)
	}
	t.cut(n)
	t.top = t.base
	return t.drive(t.Return(False, value))
}

// cut drops the frames from the nth on.
func (t *Thread) cut(n int) {
	if n < len(t.frames) {
		t.pc, t.base = t.frames[n].pc, int(t.frames[n].base)
		t.frames = t.frames[:n]
	}
	if n < t.confinedFrom {
		t.release()
	}
}

// handle returns what the handler of an xpcall makes of an error. The frames that failed are still there.
func (t *Thread) handle(handler, value Value) Value {
	r := t.rt
	defer func(leeway, frames, values int) {
		// The spare room is taken back, or the next overflow would use it up before its handler ran.
		r.leeway = leeway
		t.frames = t.frames[:len(t.frames):max(min(cap(t.frames), frames), len(t.frames))]
		t.stack = t.stack[:min(len(t.stack), values)]
	}(r.leeway, max(cap(t.frames), maxFrames), max(len(t.stack), maxValues))
	r.leeway, t.top = spareRoom, t.extent()
	if failure := t.protect(false, func() { value = t.CallFirst(handler, value) }); failure != nil {
		if r.Interrupted() != nil {
			panic(failure)
		}
		return String("error in error handling")
	}
	return value
}

// ProtectedCall ends pcall: return what it returns. It calls the function that has
// nargs arguments above it. A value below that function is the handler of an xpcall.
func (t *Thread) ProtectedCall(nargs int) int {
	t.enterTop(nargs, MultRet, toProtector)
	return calling
}

// protect calls body, and returns what it raises, with the stack as it was before.
func (t *Thread) protect(traced bool, body func()) (failure *Failure) {
	r, frames, top, depth, finished := t.rt, len(t.frames), t.top, t.rt.depth, false
	defer func() {
		if finished {
			return
		}
		if cause := recover(); cause != nil {
			failure = r.running.failure(cause)
			for r.depth = depth; r.running != t; {
				r.running.bury(failure)
			}
			if traced {
				t.record(failure)
			}
			t.cut(frames)
			t.top = top
		}
	}()
	body()
	finished = true
	return nil
}

// Try is [Thread.Call] in protected mode. It pushes no results if it returns an
// error, which is a [*Failure].
//
// Cancellation and os.exit are errors too. A caller that would carry on after an
// error asks [Runtime.Interrupted] first.
func (t *Thread) Try(nargs, nresults int) error {
	if failure := t.protect(true, func() { t.Call(nargs, nresults) }); failure != nil {
		t.Pop(nargs + 1)
		return failure
	}
	return nil
}

// Guard calls body, and returns what it raises as [Thread.Try] does.
func (t *Thread) Guard(body func()) error {
	if failure := t.protect(true, body); failure != nil {
		return failure
	}
	return nil
}
