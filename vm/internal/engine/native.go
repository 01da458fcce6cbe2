package engine

import lua "github.com/yuin/gopher-lua"

// Wrapper gives Go values of the types that it knows their Lua form.
type Wrapper func(L *lua.LState, value any) (lua.LValue, bool)

// SetNative sets the wrapper that [Runtime.Native] asks.
func (r *Runtime) SetNative(wrap Wrapper) { r.native = wrap }

// Native returns the Lua form of a value that has a class of its own.
func (r *Runtime) Native(L *lua.LState, value any) (lua.LValue, bool) {
	if r.native == nil {
		return nil, false
	}
	return r.native(L, value)
}
