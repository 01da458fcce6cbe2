// Package corolib is Lua's coroutine library.
package corolib

import (
	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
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
func Open(L *machine.Thread) *machine.Table { return args.Library("coroutine", funcs) }

func coroutine(L *machine.Thread) *machine.Thread {
	co := L.Get(1).Thread()
	if co == nil {
		L.ArgError(1, "coroutine expected")
	}
	return co
}

func create(L *machine.Thread) int {
	return L.Return(L.NewCoroutine(L.CheckFunction(1).Value()).Value())
}

func isYieldable(L *machine.Thread) int { return L.Return(machine.Bool(L.Yieldable() == nil)) }

func resume(L *machine.Thread) int { return L.Resume(coroutine(L), L.Top()-1, false) }

func running(L *machine.Thread) int { return L.Return(L.Value(), machine.Bool(L.IsMain())) }

func status(L *machine.Thread) int { return L.Return(machine.String(coroutine(L).Status())) }

func wrap(L *machine.Thread) int {
	co := L.NewCoroutine(L.CheckFunction(1).Value())
	resume := func(L *machine.Thread) int { return L.Resume(co, L.Top(), true) }
	return L.Return(machine.Builtin{Call: resume}.Function(co.Value()).Value())
}

func yield(L *machine.Thread) int { return L.Yield(L.Top()) }
