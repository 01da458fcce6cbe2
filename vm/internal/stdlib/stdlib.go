// Package stdlib opens Lua's standard libraries, as LuaJIT 2.1 has them when
// built with 5.2 compatibility. Each library is a package below this one.
package stdlib

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/stdlib/bitlib"
	"github.com/wicklua/wick/vm/internal/stdlib/iolib"
	"github.com/wicklua/wick/vm/internal/stdlib/mathlib"
	"github.com/wicklua/wick/vm/internal/stdlib/oslib"
	"github.com/wicklua/wick/vm/internal/stdlib/strlib"
	"github.com/wicklua/wick/vm/internal/stdlib/tablib"
)

// libraries are opened in this order. Each becomes a global and a loaded module.
var libraries = []struct {
	name string
	open func(*lua.LState) *lua.LTable
}{
	{"package", stock("package", lua.OpenPackage)},
	{"_G", stock("", lua.OpenBase)},
	{"coroutine", stock("coroutine", lua.OpenCoroutine)},
	{"debug", stock("debug", lua.OpenDebug)},

	{"string", strlib.Open},
	{"table", tablib.Open},
	{"math", mathlib.Open},
	{"io", iolib.Open},
	{"os", oslib.Open},
	{"bit", bitlib.Open},
}

// Open opens every library in a new state.
func Open(L *lua.LState) {
	for _, library := range libraries {
		table := library.open(L)
		L.SetGlobal(library.name, table)
		L.SetField(L.GetField(L.G.Registry, "_LOADED"), library.name, table)
	}
	tablib.Preload(L)
	finish(L)
}

func stock(name string, open lua.LGFunction) func(*lua.LState) *lua.LTable {
	return func(L *lua.LState) *lua.LTable {
		L.Push(L.NewFunction(open))
		L.Push(lua.LString(name))
		L.Call(1, 1)
		defer L.Pop(1)
		return L.Get(-1).(*lua.LTable)
	}
}

func finish(L *lua.LState) {
	r := engine.Of(L)
	L.SetField(L.GetGlobal("table"), "unpack", L.GetGlobal("unpack"))
	L.Register("pcall", func(L *lua.LState) int {
		caught := r.PCall(L, L.GetTop()-1, nil)
		if caught != nil {
			L.Push(caught)
		}
		L.Insert(lua.LBool(caught == nil), 1)
		return L.GetTop()
	})
}
