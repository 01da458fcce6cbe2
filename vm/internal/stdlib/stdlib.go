// Package stdlib opens Lua's standard libraries, as LuaJIT 2.1 has them when
// built with 5.2 compatibility. Each library is a package below this one.
package stdlib

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/stdlib/baselib"
	"github.com/wicklua/wick/vm/internal/stdlib/bitlib"
	"github.com/wicklua/wick/vm/internal/stdlib/corolib"
	"github.com/wicklua/wick/vm/internal/stdlib/debuglib"
	"github.com/wicklua/wick/vm/internal/stdlib/iolib"
	"github.com/wicklua/wick/vm/internal/stdlib/jitlib"
	"github.com/wicklua/wick/vm/internal/stdlib/mathlib"
	"github.com/wicklua/wick/vm/internal/stdlib/oslib"
	"github.com/wicklua/wick/vm/internal/stdlib/pkglib"
	"github.com/wicklua/wick/vm/internal/stdlib/strlib"
	"github.com/wicklua/wick/vm/internal/stdlib/tablib"
)

// libraries are opened in this order. Each becomes a global and a loaded module.
var libraries = []struct {
	name string
	open func(*lua.LState) *lua.LTable
}{
	{"package", pkglib.Open},
	{"_G", baselib.Open},
	{"coroutine", corolib.Open},
	{"debug", debuglib.Open},
	{"string", strlib.Open},
	{"table", tablib.Open},
	{"math", mathlib.Open},
	{"io", iolib.Open},
	{"os", oslib.Open},
	{"bit", bitlib.Open},
	{"jit", jitlib.Open},
}

// Open opens every library in a new state.
func Open(L *lua.LState) {
	for _, library := range libraries {
		table := library.open(L)
		L.SetGlobal(library.name, table)
		L.SetField(L.GetField(L.G.Registry, "_LOADED"), library.name, table)
	}
	tablib.Preload(L)
	L.SetField(L.GetGlobal("table"), "unpack", L.GetGlobal("unpack"))
	engine.StringArithmetic(L.GetMetatable(lua.LString("")).(*lua.LTable))
}
