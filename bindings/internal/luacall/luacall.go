// Package luacall is how bindings reach the Lua side: its functions and its
// modules. Each call raises what the Lua code raises.
package luacall

import (
	"github.com/wicklua/wick/vm/machine"
)

func call(L *machine.Thread, results int, fn machine.Value, args []machine.Value) {
	L.Push(fn)
	L.Call(L.Return(args...), results)
}

// Pair returns the first two results of fn: for most of Lua's functions, a
// value and the reason why there is none.
func Pair(L *machine.Thread, fn machine.Value, args ...machine.Value) (first, second machine.Value) {
	call(L, 2, fn, args)
	first, second = L.Get(-2), L.Get(-1)
	L.Pop(2)
	return first, second
}

// All returns every result of fn.
func All(L *machine.Thread, fn machine.Value, args ...machine.Value) []machine.Value {
	results := make([]machine.Value, Forward(L, fn, args...))
	for i := range results {
		results[i] = L.Get(i - len(results))
	}
	L.Pop(len(results))
	return results
}

// Forward leaves the results of fn on the stack, and counts them.
func Forward(L *machine.Thread, fn machine.Value, args ...machine.Value) int {
	top := L.Top()
	call(L, machine.MultRet, fn, args)
	return L.Top() - top
}

// Member returns a field of a module, such as io's popen.
func Member(L *machine.Thread, module, name string) machine.Value {
	return L.Field(L.Require(module), name)
}

// Package returns a field of the package library. Unlike [Member], it runs no
// Lua code, so a module's Init may call it.
func Package(L *machine.Thread, name string) machine.Value {
	return L.Field(L.Runtime().Loaded().GetString("package"), name)
}

// Preload lets scripts require a module that comes with another, such as tds.elem.
func Preload(L *machine.Thread, name string, open machine.Native) {
	L.Runtime().Preloaded().SetString(name, machine.NewFunction(open).Value())
}

// RequireIfPresent loads a module, unless the application left it out of the VM.
func RequireIfPresent(L *machine.Thread, name string) {
	if !L.Field(Package(L, "preload"), name).IsNil() {
		L.Require(name)
	}
}
