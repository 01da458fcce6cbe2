package engine

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/bytecode"
)

// The limits of the call stack.
const (
	maxFrames    = 20000   // on one strand
	maxRegisters = 1 << 18 // on one strand
	maxNesting   = 4000    // of strands
	// maxAllFrames bounds the frames of nested strands together, since each
	// may also be a frame on Go's stack, whose overflow is fatal.
	maxAllFrames = 100000
)

// maxSpare is how many idle strands are kept.
const maxSpare = 64

// stackOptions let a strand start small. A call stack of fixed size would make
// calls a few percent faster, but costs 1.6 MB, and more time than all else in a new VM.
var stackOptions = lua.Options{
	CallStackSize: maxFrames, MinimizeStackMemory: true, SkipOpenLibs: true,
	RegistrySize: 128, RegistryGrowStep: 2048, RegistryMaxSize: maxRegisters,
}

// Strand is a stretch of the Lua stack that an error unwinds as a whole.
type Strand struct {
	runtime *Runtime
	state   *lua.LState

	caller  *Strand // nil for the root, and for the first strand of a coroutine
	nesting int     // strands in progress below this one
	below   int     // their frames
	// boundary marks a call from Go, which may hold locks or stack-like state
	// and so must not be suspended.
	boundary bool
}

func (r *Runtime) adopt(L *lua.LState) *Strand {
	s := &Strand{runtime: r, state: L}
	L.Panic = s.onError
	return s
}

// StrandOf returns the strand that L is, or a stand-in if it is none in progress.
func StrandOf(L *lua.LState) *Strand {
	r := Of(L)
	if r.current.state == L {
		return r.current
	}
	return &Strand{runtime: r, state: L}
}

// SetEnv sets the table of globals that chunks get from now on, as setfenv(0) does.
func (s *Strand) SetEnv(env *lua.LTable) {
	for ; s != nil; s = s.caller {
		s.state.Env = env
	}
}

// acquire returns an empty strand.
func (r *Runtime) acquire() *Strand {
	if last := len(r.spare) - 1; last >= 0 {
		s := r.spare[last]
		r.spare[last], r.spare = nil, r.spare[:last]
		return s
	}
	L := lua.NewState(stackOptions)
	L.G = r.root.state.G
	return r.adopt(L)
}

// release takes back a strand that has no frames.
func (r *Runtime) release(s *Strand) {
	s.state.SetTop(0)
	s.caller, s.boundary = nil, false
	if len(r.spare) < maxSpare {
		r.spare = append(r.spare, s)
	}
}

// stackOn places s on top of the strand that is running, and reports whether
// there is room.
func (s *Strand) stackOn(outer *Strand) bool {
	s.nesting, s.below = outer.nesting+1, outer.below+outer.depth()
	return s.nesting <= maxNesting && s.below <= maxAllFrames
}

// enter makes a new strand current, and moves n values from L to it.
func (r *Runtime) enter(L *lua.LState, n int) *Strand {
	s := r.acquire()
	s.caller, s.state.Env = r.current, L.Env
	// A coroutine can outlive the run, and an interpreter loop cannot start polling later.
	if r.run.Load().polled || r.coroutine.depth > 0 {
		s.state.SetContext(&r.poller)
	} else {
		s.state.RemoveContext()
	}
	L.XMoveTo(s.state, n)
	r.current = s
	return s
}

// call calls the first value on the strand's stack with the others. After a
// failure, the frames are still in place to be inspected.
func (s *Strand) call(nresults int) (failure *Failure) {
	defer func() {
		if cause := recover(); cause != nil {
			s.runtime.current = s
			failure = s.failure(cause)
		}
	}()
	L := s.state
	if fn := L.Get(1); fn.Type() != lua.LTFunction && L.GetMetaField(fn, "__call").Type() != lua.LTFunction {
		return &Failure{Value: lua.LString(misuse("call", bytecode.Variable{}, fn)), raisedOn: s}
	}
	L.Call(L.GetTop()-1, nresults)
	return nil
}

// protect pops a function and nargs arguments from L, calls it on a new
// strand, and pushes its results. If it fails, inspect sees the failure while
// the frames that failed are still the current ones.
func (r *Runtime) protect(L *lua.LState, nargs, nresults int, boundary bool, inspect func(*Failure)) *Failure {
	s := r.enter(L, nargs+1)
	s.boundary = boundary
	var failure *Failure
	if s.stackOn(s.caller) {
		failure = s.call(nresults)
	} else {
		failure = s.overflowed()
	}
	if failure == nil {
		r.current = s.caller
		s.state.XMoveTo(L, s.state.GetTop())
		r.release(s)
		return nil
	}
	if inspect != nil {
		inspect(failure)
	}
	r.current = s.caller
	if failure.raisedOn == s && s.unwind() {
		r.release(s)
	}
	failure.raisedOn = nil
	return failure
}

// unwind drops the frames that an error left, and reports whether the strand
// is fit for another call. LState.PCall would do it, but at the price of a
// second panic or of a traceback that takes quadratic time.
func (s *Strand) unwind() bool {
	L := s.state
	depth := s.depth()
	L.SetTop(0)
	if depth == 0 {
		return true
	}
	for range depth - 1 {
		L.RemoveCallerFrame()
	}
	L.Push(dropLastFrame)
	L.Call(0, 0)
	return s.top() == nil
}

// dropLastFrame takes its caller's place, so that no frame is left when it returns.
var dropLastFrame = &lua.LFunction{IsG: true, GFunction: func(L *lua.LState) int {
	L.RemoveCallerFrame()
	return 0
}}

// Try is a protected call for Go code. It pops a function and nargs arguments,
// and pushes the results if the call succeeds.
func (r *Runtime) Try(L *lua.LState, nargs, nresults int) *Failure {
	return r.protect(L, nargs, nresults, true, func(f *Failure) { f.record(r.current) })
}

// PCall is a protected call for scripts. It pops a function and nargs
// arguments and pushes the results, or else returns the error value, as
// transformed by the handler if there is one. It does not catch the end of the run.
func (r *Runtime) PCall(L *lua.LState, nargs int, handler lua.LValue) (caught lua.LValue) {
	failure := r.protect(L, nargs, lua.MultRet, false, func(f *Failure) {
		switch {
		case r.Interrupted() != nil:
			f.record(r.current)
		case handler != nil:
			r.handle(L, f, handler)
		}
	})
	if failure == nil {
		return nil
	}
	if r.Interrupted() != nil {
		Rethrow(L, failure)
	}
	return failure.Value
}

// handle replaces the value of a failure by what an xpcall's handler makes of
// it. The handler has a strand of its own, so it runs after an overflow too.
func (r *Runtime) handle(L *lua.LState, f *Failure, handler lua.LValue) {
	L.Push(handler)
	L.Push(f.Value)
	second := r.protect(L, 1, 1, true, nil)
	switch {
	case second == nil:
		f.Value = L.Get(-1)
		L.Pop(1)
	case r.Interrupted() != nil:
		*f = *second
	default:
		f.Value = lua.LString("error in error handling")
	}
}
