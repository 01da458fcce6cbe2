// Package corolib is Lua's coroutine library.
package corolib

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

var funcs = []args.Func{
	{Name: "create", Forms: "f", Fn: create, Doc: "Returns a suspended coroutine that will run f."},
	{Name: "isyieldable", Fn: isYieldable, Doc: "Tells whether the running code can yield."},
	{Name: "resume", Forms: "co, ...", Fn: resume, Doc: "Runs co until it yields or ends, and returns true and its values, or false and its error."},
	{Name: "running", Fn: running, Doc: "Returns the running coroutine, and whether it is the main one."},
	{Name: "status", Forms: "co", Fn: status, Doc: "Returns 'suspended', 'running', 'normal' or 'dead'."},
	{Name: "wrap", Forms: "f", Fn: wrap, Doc: "Returns a function that resumes a new coroutine each time it is called, and raises its error."},
	{Name: "yield", Forms: "...", Fn: yield, Doc: "Suspends the running coroutine, and returns the values that it is next resumed with."},
}

// Open returns the coroutine table.
func Open(L *lua.LState) *lua.LTable { return args.Library(L, "coroutine", funcs) }

func coroutine(L *lua.LState) *engine.Coroutine {
	c, ok := L.Get(1).(*engine.Coroutine)
	if !ok {
		args.Error(L, 1, "coroutine expected")
	}
	return c
}

func create(L *lua.LState) int { return args.Return(L, engine.NewCoroutine(args.Function(L, 1))) }

func isYieldable(L *lua.LState) int {
	return args.Return(L, lua.LBool(engine.Of(L).Yieldable(L) == nil))
}

func resume(L *lua.LState) int {
	if failure := engine.Of(L).Resume(L, coroutine(L), L.GetTop()-1); failure != nil {
		return args.Return(L, lua.LFalse, failure.Value)
	}
	L.Replace(1, lua.LTrue)
	return L.GetTop()
}

func running(L *lua.LState) int {
	c, main := engine.Of(L).Coroutine()
	return args.Return(L, c, lua.LBool(main))
}

func status(L *lua.LState) int { return args.Return(L, lua.LString(coroutine(L).Status())) }

func wrap(L *lua.LState) int {
	c := engine.NewCoroutine(args.Function(L, 1))
	return args.Return(L, L.NewFunction(func(L *lua.LState) int {
		if failure := engine.Of(L).Resume(L, c, L.GetTop()); failure != nil {
			engine.Propagate(L, failure)
		}
		return L.GetTop()
	}))
}

func yield(L *lua.LState) int {
	engine.Of(L).Yield(L)
	return L.GetTop()
}
