// Package luacall is how bindings reach the Lua side: its functions and its
// modules. Each call raises what the Lua code raises.
package luacall

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
)

func call(L *lua.LState, results int, fn lua.LValue, args []lua.LValue) {
	L.Push(fn)
	for _, arg := range args {
		L.Push(arg)
	}
	L.Call(len(args), results)
}

// First returns the first result of fn.
func First(L *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	call(L, 1, fn, args)
	result := L.Get(-1)
	L.Pop(1)
	return result
}

// Pair returns the first two results of fn: for most of Lua's functions, a
// value and the reason why there is none.
func Pair(L *lua.LState, fn lua.LValue, args ...lua.LValue) (first, second lua.LValue) {
	call(L, 2, fn, args)
	first, second = L.Get(-2), L.Get(-1)
	L.Pop(2)
	return first, second
}

// All returns every result of fn.
func All(L *lua.LState, fn lua.LValue, args ...lua.LValue) []lua.LValue {
	results := make([]lua.LValue, Forward(L, fn, args...))
	for i := range results {
		results[i] = L.Get(i - len(results))
	}
	L.Pop(len(results))
	return results
}

// Forward leaves the results of fn on the stack, and counts them.
func Forward(L *lua.LState, fn lua.LValue, args ...lua.LValue) int {
	top := L.GetTop()
	call(L, lua.MultRet, fn, args)
	return L.GetTop() - top
}

// Member returns a field of a module, such as io's popen.
func Member(L *lua.LState, module, name string) lua.LValue {
	return L.GetField(host.Of(L).Require(L, module), name)
}

// Package returns a field of the package library. Unlike [Member], it runs no
// Lua code, so a module's Init may call it.
func Package(L *lua.LState, name string) lua.LValue {
	return L.GetField(L.GetField(L.G.Registry.RawGetString("_LOADED"), "package"), name)
}

// Preload lets scripts require a module that comes with another, such as tds.elem.
func Preload(L *lua.LState, name string, open lua.LGFunction) {
	L.SetField(Package(L, "preload"), name, L.NewFunction(open))
}

// RequireIfPresent loads a module, unless the application left it out of the VM.
func RequireIfPresent(L *lua.LState, name string) {
	if L.GetField(Package(L, "preload"), name) != lua.LNil {
		host.Of(L).Require(L, name)
	}
}
