package border

import (
	"cmp"
	"context"
	"errors"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/machine"
)

// Native returns a function written against gopher-lua as one of the machine's.
func (b *Border) Native(fn lua.LGFunction) machine.Native {
	wrapped := b.state.NewFunction(fn)
	return func(t *machine.Thread) int { return b.call(t, wrapped) }
}

// Do runs f on the LState, with an empty stack, and raises what it raises.
func (b *Border) Do(t *machine.Thread, f func(L *lua.LState)) {
	b.state.Push(b.state.NewFunction(func(L *lua.LState) int {
		f(L)
		return 0
	}))
	b.finish(t, b.Try(b.state, 0, 0))
}

// call calls fn with the running built-in's arguments, and pushes its results.
func (b *Border) call(t *machine.Thread, fn *lua.LFunction) int {
	L, nargs := b.state, t.Top()
	top := L.GetTop()
	defer L.SetTop(top)
	L.Push(fn)
	for n := 1; n <= nargs; n++ {
		L.Push(b.Out(t.Get(n)))
	}
	b.finish(t, b.Try(L, nargs, lua.MultRet))
	for n := top + 1; n <= L.GetTop(); n++ {
		t.Push(b.In(L.Get(n)))
	}
	return L.GetTop() - top
}

func (b *Border) finish(t *machine.Thread, err error) {
	b.Settle()
	t.Check(err)
	t.Check(b.runtime.Interrupted())
}

// panicked carries a panic through LState.PCall, which would keep only its text.
type panicked struct{ cause any }

func (panicked) Error() string { return "panic" }

// shield calls its first argument with the others.
func shield(L *lua.LState) int {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *lua.ApiError:
			cause.StackTrace = cmp.Or(cause.StackTrace, " ") // or else PCall composes one
			panic(cause)
		default:
			panic(&lua.ApiError{Type: lua.ApiErrorPanic, Object: lua.LNil, Cause: panicked{cause}, StackTrace: " "})
		}
	}()
	L.Call(L.GetTop()-1, lua.MultRet)
	return L.GetTop()
}

// Try is LState.PCall, with an error that is a [*machine.Failure].
func (b *Border) Try(L *lua.LState, nargs, nresults int) error {
	L.Insert(b.shield, L.GetTop()-nargs)
	raised, failed := errors.AsType[*lua.ApiError](L.PCall(nargs+1, nresults, nil))
	if !failed {
		return nil
	}
	t := b.runtime.Thread()
	return t.Guard(func() {
		if p, ok := errors.AsType[panicked](raised.Cause); ok {
			panic(p.cause)
		} else if f, ok := errors.AsType[*machine.Failure](raised.Cause); ok {
			t.Raise(f)
		}
		// RaiseError puts a space after the position, which gopher-lua does not know.
		if text, ok := raised.Object.(lua.LString); ok && strings.HasPrefix(string(text), " ") {
			t.Raise(errors.New(strings.Replace(string(text[1:]), " to (anonymous) (", " to '"+calledName(t)+"' (", 1)))
		}
		t.Throw(b.In(raised.Object), 0)
	})
}

func calledName(t *machine.Thread) string {
	if frame, ok := t.Level(0); ok {
		return cmp.Or(frame.Site().Name().Name, "?")
	}
	return "?"
}

// Raise raises err from a function written against gopher-lua, as [machine.Thread.Raise] does.
func (b *Border) Raise(err error) {
	f := b.runtime.Thread().Fail(err)
	panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: b.Out(f.Value), Cause: f, StackTrace: " "})
}

// Enter runs body in the machine for a function written against gopher-lua, and raises what it raises.
func (b *Border) Enter(body func(t *machine.Thread)) {
	var err error
	b.Settle()
	if t := b.runtime.Thread(); b.runtime.Running() {
		top := t.Top()
		err = t.Guard(func() { body(t) })
		t.SetTop(top)
	} else { // The application is using the state between calls.
		err = b.runtime.Do(context.Background(), func(t *machine.Thread) error {
			body(t)
			return nil
		})
	}
	if err != nil {
		b.Raise(err)
	}
}

// fromGo returns a function that pushes its arguments in the machine, and returns what body replaces them with.
func (b *Border) fromGo(body func(t *machine.Thread, nargs int)) lua.LGFunction {
	return func(L *lua.LState) int {
		nargs := L.GetTop()
		b.Enter(func(t *machine.Thread) {
			top := t.Top()
			for n := 1; n <= nargs; n++ {
				t.Push(b.In(L.Get(n)))
			}
			body(t, nargs)
			for n := top + 1; n <= t.Top(); n++ {
				L.Push(b.Out(t.Get(n)))
			}
		})
		return L.GetTop() - nargs
	}
}
