package machine

import (
	"errors"
	"slices"
)

// Thread is a coroutine, or the VM's main line of execution. A built-in is given
// the one that is running, and sees its own stretch of the stack, counted from 1.
type Thread struct {
	pc     *instruction // the next one of the running Lua function; nil while a call begins
	base   int          // where the running function's registers or arguments start
	top    int          // where a built-in's values end, or those of an open call
	budget int          // steps until the next poll
	stack  []Value
	frames []frame
	rt     *Runtime
	env    *Table // the globals of the chunks that it loads

	coroutine
	confinement
}

// The limits of a thread's stacks, and of calls from Go into Lua that lie inside one another.
const (
	maxFrames = 200_000
	maxValues = 1 << 21
	maxDepth  = 50_000
	// spareRoom lets the handler of an overflow run.
	spareRoom = 2000
)

var errOverflowed = errors.New("stack overflow")

func newThread(r *Runtime, env *Table) *Thread {
	// Slot 0 stands where a function would, below the thread's first call.
	t := &struct {
		Thread
		stack  [20]Value
		frames [4]frame
	}{}
	t.Thread = Thread{rt: r, env: env, base: 1, top: 1, stack: t.stack[:], frames: t.frames[:0]}
	return &t.Thread
}

// Runtime returns the VM that the thread belongs to.
func (t *Thread) Runtime() *Runtime { return t.rt }

// Env returns the table of globals that chunks get when this thread loads them.
func (t *Thread) Env() *Table { return t.env }

// grow makes room for more than size values. A pointer to the end of a window so stays inside the stack.
func (t *Thread) grow(size int) {
	if size >= len(t.stack) {
		t.resize(size)
	}
}

func (t *Thread) resize(size int) {
	limit := maxValues + t.rt.leeway*8
	if size >= limit {
		t.Raise(errOverflowed)
	}
	size = min(max(2*len(t.stack), size+size/4+1), limit)
	mustHaveRoom(size * valueBytes)
	old := t.stack
	t.stack = make([]Value, size)
	copy(t.stack, old)
	clear(old) // It may lie in the thread's own allocation.
}

// extent returns where the values that are in use end.
func (t *Thread) extent() int {
	if f := t.stack[t.base-1]; f.u == tagClosure && t.pc != nil {
		return max(t.top, t.base+f.function().routine.proto.Registers)
	}
	return max(t.top, t.base)
}

// scrub drops the pointers that the stack holds to no purpose: beside numbers, and past the end. It may move the stack.
func (t *Thread) scrub() {
	end := t.extent()
	for i := range t.stack[:end] {
		if t.stack[i].IsNumber() {
			t.stack[i].p = nil
		}
	}
	t.shrink(end)
	clear(t.stack[end:])
}

// slack is more than any call in progress can count on having past the values
// in use: a function's registers, or room for the results that Go has asked for.
const slack = 1 << 16

// shrink gives back what a deep recursion has left of the stacks.
func (t *Thread) shrink(end int) {
	if size := end + slack; len(t.stack) > 2*size {
		t.stack = slices.Clone(t.stack[:size])
	}
	if cap(t.frames) > 4*len(t.frames)+slack/8 {
		t.frames = append(make([]frame, 0, 2*len(t.frames)+4), t.frames...)
	}
}

// Top returns how many values the running built-in has on the stack.
func (t *Thread) Top() int { return t.top - t.base }

// SetTop drops values, or adds nils, until there are n.
func (t *Thread) SetTop(n int) {
	for t.Top() < n {
		t.Push(Nil)
	}
	t.top = t.base + max(n, 0)
}

// Get returns the value at a position, which counts from the top if it is negative, or Nil if there is none.
func (t *Thread) Get(n int) Value {
	if n < 0 {
		n += t.top - t.base + 1
	}
	if uint(n-1) < uint(t.top-t.base) {
		return t.stack[t.base+n-1]
	}
	return Value{u: tagNil}
}

// From returns the values from a position to the top. The slice is the stack's
// own, and is good until something is pushed or called.
func (t *Thread) From(n int) []Value { return t.stack[min(t.base+n-1, t.top):t.top] }

// Push adds a value on top.
func (t *Thread) Push(v Value) {
	if t.top+1 >= len(t.stack) {
		t.resize(t.top + 1)
	}
	t.stack[t.top] = v
	t.top++
}

// Return pushes a function's results and counts them.
func (t *Thread) Return(results ...Value) int {
	t.grow(t.top + len(results))
	for _, v := range results {
		t.stack[t.top] = v
		t.top++
	}
	return len(results)
}

// Pop drops n values.
func (t *Thread) Pop(n int) { t.top = max(t.top-n, t.base) }

// Replace sets the value at a position.
func (t *Thread) Replace(n int, v Value) { t.From(n)[0] = v }

// Insert puts a value at a position, and moves those from there on up.
func (t *Thread) Insert(v Value, n int) {
	t.Push(v)
	moved := t.From(n)
	copy(moved[1:], moved)
	moved[0] = v
}

// Remove drops the value at a position, and moves those above it down.
func (t *Thread) Remove(n int) {
	moved := t.From(n)
	copy(moved, moved[1:])
	t.top--
}
