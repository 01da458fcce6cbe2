package engine

import (
	"context"
	"errors"

	lua "github.com/yuin/gopher-lua"
)

// ErrClosed is what Do returns after Close.
var ErrClosed = errors.New("vm: closed")

// Do calls f in a run of its own, as a Go function with an empty stack. What f
// returns or raises comes back as Config.Export makes it.
func (r *Runtime) Do(ctx context.Context, f func(L *lua.LState) error) (err error) {
	if r.closed {
		return ErrClosed
	}
	r.within(ctx, func() {
		L := r.State()
		L.Push(Hidden(func(L *lua.LState) int {
			err := r.Interrupted()
			if err == nil {
				err = f(L)
			}
			// Go code on the way may have swallowed an exit.
			if exit, ok := errors.AsType[*ExitError](r.Interrupted()); ok && err == nil {
				err = exit
			}
			if err != nil {
				Raise(L, err)
			}
			return 0
		}))
		if failure := r.Try(L, 0, 0); failure != nil {
			err = r.config.Export(failure, r.message(L, failure))
			r.exported.err, r.exported.failure = err, failure
		}
	})
	return err
}

// message returns a failure as text, through its value's __tostring if that works.
func (r *Runtime) message(L *lua.LState, f *Failure) string {
	if method := L.GetMetaField(f.Value, "__tostring"); method != lua.LNil {
		L.Push(method)
		L.Push(f.Value)
		if r.Try(L, 1, 1) == nil {
			text, ok := L.Get(-1).(lua.LString)
			if L.Pop(1); ok {
				return string(text)
			}
		}
	}
	return f.Error()
}

// failureIn returns a copy of the failure that err is, or that Do last gave
// out as err. Go code that passes one on adds nothing to it.
func (r *Runtime) failureIn(err error) (*Failure, bool) {
	f, ok := err.(*Failure)    //nolint:errorlint // A wrapped one has more to say.
	if err == r.exported.err { //nolint:errorlint // The same.
		f, ok = r.exported.failure, true
	}
	if !ok || f == nil {
		return nil, false
	}
	return new(*f), true
}
