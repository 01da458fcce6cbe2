package machine

import "github.com/wicklua/wick/vm/internal/compile"

// frame says how a call returns. The function that is running has its pc and base in
// the thread, so each frame holds its caller's.
type frame struct {
	pc       *instruction
	base     int32
	result   int32  // where the results go
	want     uint16 // how many, or compile.Many
	then     sequel
	tail     bool   // another function has taken the place of the one that was called
	varargs  int32  // of a function that takes them: how many lie below it
	finisher Native // for toNative
}

// sequel is what happens when a call has returned.
type sequel uint8

const (
	toLua          sequel = iota // the caller goes on with its next instruction
	toBranch                     // it finishes a comparison
	toBranchUnless               // the same, with the result negated
	toRepeat                     // it runs the same instruction again
	toGo                         // the loop ends
	toNative                     // the built-in that called goes on in its finisher, or returns the results
	toProtector                  // pcall returns true and the results; an error unwinds to here
	toResumer                    // the coroutine is dead

	// confining marks the frame whose return ends a confinement.
	confining sequel = 1 << 7
)

// MultRet is the count of results that means all of them.
const MultRet = -1

// Beside a count of results, a built-in can return one of these.
const (
	calling   = -1 - iota // it has pushed a frame, whose function is yet to begin
	switching             // it has made another thread the running one
)

// enter pushes a frame for the function at a place on the stack, whose arguments reach to the top.
func (t *Thread) enter(callee, result int, want uint16, then sequel) *frame {
	n := len(t.frames)
	if n == cap(t.frames) {
		t.moreFrames()
	}
	t.frames = t.frames[:n+1]
	f := &t.frames[n]
	f.pc, f.base, f.result, f.want, f.then, f.tail = t.pc, int32(t.base), int32(result), want, then, false
	t.pc, t.base = nil, callee+1
	return f
}

func (t *Thread) moreFrames() {
	limit := maxFrames + t.rt.leeway
	if len(t.frames) >= limit {
		t.Raise(errOverflowed)
	}
	t.frames = append(make([]frame, 0, min(2*len(t.frames), limit)), t.frames...)
}

// drive carries on from what a built-in has returned, or from a Lua function's
// return of n values at the top, until there are instructions to run. It returns
// the thread that has them, or nil once a frame has returned to Go.
func (t *Thread) drive(n int) *Thread {
	for {
		switch n {
		case calling:
			native := t.begin()
			if native == nil {
				return t
			}
			n = native(t)
			continue
		case switching:
			t = t.rt.running
			n = t.incoming
			continue
		}
		if t.rt.alert.Load() {
			t.beforeReturn()
		}
		f := t.leave(n)
		if f.then&confining != 0 {
			t.release()
		}
		switch n = t.top - int(f.result); f.then &^ confining {
		case toLua:
			return t
		case toBranch, toBranchUnless:
			t.branch(t.stack[f.result].Truth() == (f.then&^confining == toBranch))
			return t
		case toRepeat:
			t.pc = t.pc.by(-instructionBytes)
			return t
		case toGo:
			return nil
		case toNative:
			if finisher := f.finisher; finisher != nil {
				f.finisher = nil
				n = finisher(t)
			}
		case toProtector:
			t.stack[f.result-1] = True // over pcall itself, or xpcall's handler
			n++
		case toResumer:
			n = t.suspend(n, dead)
		}
	}
}

// leave pops a frame, and puts the n values at the top where it wants them.
func (t *Thread) leave(n int) *frame {
	last := len(t.frames) - 1
	f := &t.frames[last]
	from, to, want := t.top-n, int(f.result), int(f.want)
	if want == compile.Many {
		want = n
	}
	stack := t.stack
	for i := range want {
		if i < n {
			stack[to+i] = stack[from+i]
		} else {
			stack[to+i] = Value{u: tagNil}
		}
	}
	t.frames, t.pc, t.base, t.top = t.frames[:last], f.pc, int(f.base), to+want
	return f
}

// begin starts the function whose frame has been pushed. It returns a built-in
// for the caller to run, or else has set up a Lua function.
func (t *Thread) begin() (native Native) {
	callee := t.stack[t.base-1]
	if callee.u != tagClosure && callee.u != tagNative {
		callee = t.throughCall(t.base - 1)
	}
	if f := callee.function(); callee.u == tagNative {
		if native = f.builtin.Call; t.rt.memory.tight {
			t.tidy()
		}
		t.sample(beforeBuiltin)
	} else {
		t.setUp(f.routine)
	}
	if t.budget--; t.budget < 0 {
		t.poll()
		t.hookCall()
	}
	return native
}

// beginPlainly is begin for a Lua function that needs nothing set up. It reports false for any other.
func (t *Thread) beginPlainly() bool {
	callee := t.stack[t.base-1]
	if callee.u != tagClosure || t.budget <= 0 {
		return false
	}
	code := callee.function().routine
	if t.base+code.room >= len(t.stack) || t.top-t.base < code.params {
		return false
	}
	t.pc, t.budget = code.entry, t.budget-1
	return true
}

// throughCall puts the __call of the value at a place before that value.
func (t *Thread) throughCall(at int) Value {
	handler := t.Metatable(t.stack[at]).Field(callKey)
	if handler.Function() == nil {
		if t.frames[len(t.frames)-1].then == toProtector { // It is the result of a pcall, and no line's fault.
			t.Throw(String("attempt to call a "+t.stack[at].Kind().String()+" value"), 0)
		}
		t.misuse("call", Frame{t, t.base, nil, len(t.frames)}.Site().Name(), t.stack[at])
	}
	t.grow(t.top + 1)
	copy(t.stack[at+1:], t.stack[at:t.top])
	t.stack[at] = handler
	t.top++
	return handler
}

func (t *Thread) setUp(code *routine) {
	if code.sealed {
		t.Raise(Untrusted("be called while that file is loading"))
	}
	if code.entry == nil {
		t.rt.link(code)
	}
	registers, params := code.proto.Registers, code.params
	t.grow(max(t.top, t.base+params) + 1 + registers)
	stack := t.stack
	for ; t.top < t.base+params; t.top++ {
		stack[t.top] = Value{u: tagNil}
	}
	if code.proto.IsVararg {
		// The extra arguments stay where they are, and the function and its parameters move above them.
		t.frames[len(t.frames)-1].varargs = int32(t.top - t.base - params)
		for n := range params + 1 {
			stack[t.top+n], stack[t.base-1+n] = stack[t.base-1+n], Value{u: tagNil}
		}
		t.base = t.top + 1
	}
	if code.untrusted {
		t.confine()
	}
	t.pc, t.top = code.entry, t.base+registers
}

// call does the instruction Call for any callee.
func (t *Thread) call(i *instruction) *Thread {
	callee := t.register(i.a)
	t.top = callee + 1 + t.count(i.b, callee+1)
	t.enter(callee, callee, i.c, toLua)
	return t.drive(calling)
}

// callOther does Call or TailCall for what is not a Lua function. It is the
// short way to a built-in, which keeps its caller's frame even in a tail call, so that its errors have a line.
func (t *Thread) callOther(i *instruction, r window) *Thread {
	if r.at(i.a).u != tagNative || t.budget <= 0 || t.rt.memory.tight || t.rt.sampler != nil && t.rt.alert.Load() {
		if i.plain == compile.TailCall {
			return t.tailCall(i)
		}
		return t.call(i)
	}
	t.budget--
	builtin, callee := r.at(i.a).function().builtin, t.register(i.a)
	count := t.count(i.b, callee+1)
	if builtin.Quick != nil && uint(count-1) < 2 && (i.c <= 1 || i.c == compile.Many) {
		second := Value{u: tagNil}
		if count == 2 {
			second = *r.at(i.a + two)
		}
		if result, ok := builtin.Quick(*r.at(i.a + one), second); ok {
			*r.at(i.a), t.top = result, callee+1
			return t
		}
	}
	t.top = callee + 1 + count
	t.enter(callee, callee, i.c, toLua)
	n := builtin.Call(t)
	last := len(t.frames) - 1
	if n != 1 || i.c > 1 && i.c != compile.Many || t.frames[last].then != toLua || t.rt.alert.Load() {
		return t.drive(n)
	}
	t.stack[callee] = t.stack[t.top-1]
	t.frames, t.pc, t.base, t.top = t.frames[:last], i.next(), int(t.frames[last].base), callee+1
	return t
}

func (t *Thread) tailCall(i *instruction) *Thread {
	callee := t.register(i.a)
	if v := t.stack[callee]; v.u != tagClosure && t.Metatable(v).Field(callKey).u != tagClosure || v.u == tagNative {
		return t.call(i)
	}
	f, to := &t.frames[len(t.frames)-1], t.base-1
	if code := t.stack[to].function().routine; code.proto.IsVararg {
		to -= int(f.varargs) + code.params + 1
	}
	count := copy(t.stack[to:], t.stack[callee:callee+1+t.count(i.b, callee+1)])
	f.tail, t.pc, t.base, t.top = true, nil, to+1, to+count
	return t.drive(calling)
}

// metamethod starts a call on behalf of the running instruction, from the top on.
func (t *Thread) metamethod(result int, want uint16, then sequel, call ...Value) *Thread {
	callee := t.top
	t.Return(call...)
	t.enter(callee, result, want, then)
	return t.drive(calling)
}

// enterTop pushes a frame for the function that has nargs arguments above it.
func (t *Thread) enterTop(nargs, nresults int, then sequel) *frame {
	callee := t.top - nargs - 1
	t.grow(callee + nresults)
	return t.enter(callee, callee, uint16(nresults), then) // MultRet becomes compile.Many.
}

// Call pops a function and its nargs arguments, calls it, and pushes nresults
// results. It raises what the function raises.
func (t *Thread) Call(nargs, nresults int) {
	r := t.rt
	if r.depth >= maxDepth+r.leeway {
		t.Raise(errOverflowed)
	}
	t.enterTop(nargs, nresults, toGo)
	r.depth++
	floor, depth := len(t.frames), r.depth
	for caught := t.attempt(floor, depth, nil); caught != nil; {
		caught = t.attempt(floor, depth, caught)
	}
	r.depth--
}

// CallFirst calls fn, and returns its first result.
func (t *Thread) CallFirst(fn Value, args ...Value) Value {
	t.Push(fn)
	t.Call(t.Return(args...), 1)
	t.top--
	return t.stack[t.top]
}

// CallThen ends a built-in with a call, across which a coroutine can yield: return
// what it returns. It pops a function and its nargs arguments. When that has
// returned, finisher runs in the built-in's place, with nresults results pushed.
// If it is nil, they are the built-in's own.
func (t *Thread) CallThen(nargs, nresults int, finisher Native) int {
	t.enterTop(nargs, nresults, toNative).finisher = finisher
	return calling
}
