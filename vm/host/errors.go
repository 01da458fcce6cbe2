package host

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/engine"
)

// Raise raises err in Lua and does not return. The script sees a string that
// starts with its own file and line, and the *vm.Error that Go gets unwraps to
// err. An error from [Try] is raised again as it was, value and all.
func Raise(L *lua.LState, err error) { engine.Raise(L, err) }

// Try is LState.Call in protected mode. It pops a function and its nargs
// arguments, and pushes nresults results (all, for lua.MultRet) unless it
// returns an error. The function cannot yield.
//
// Cancellation and os.exit are errors too. A caller that would carry on after
// an error asks [Runtime.Interrupted] first.
func Try(L *lua.LState, nargs, nresults int) error {
	if failure := engine.Of(L).Try(L, nargs, nresults); failure != nil {
		return failure
	}
	return nil
}

// Exit ends the script as os.exit does, and does not return. No pcall catches
// it, and Go gets a *vm.Error that holds the code.
func Exit(L *lua.LState, code int) { engine.Raise(L, &engine.ExitError{Code: code}) }

// AllowYield lets a coroutine yield in the Lua code that a Go function calls.
// That function may then never be resumed, so it must hold no lock and defer
// nothing. Levels and tracebacks skip it.
func AllowYield(fn *lua.LFunction) { *fn = *engine.Hidden(fn.GFunction) }
