// Package stdlib opens Lua's standard libraries, as LuaJIT 2.1 has them when
// built with 5.2 compatibility. Each library is a package below this one.
package stdlib

import (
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
	"github.com/wicklua/wick/vm/machine"
)

// libraries are opened in this order. Each becomes a global and a loaded module.
var libraries = []struct {
	name string
	open func(*machine.Thread) *machine.Table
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
func Open(L *machine.Thread) {
	r := L.Runtime()
	for _, library := range libraries {
		table := library.open(L)
		r.Protect(table)
		r.Globals().SetString(library.name, table.Value())
		r.Loaded().SetString(library.name, table.Value())
	}
	tablib.Preload(L)
	L.SetField(L.Global("table"), "unpack", L.Global("unpack"))
}
