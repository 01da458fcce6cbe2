// Package trepl is the Lua module trepl: what Torch7's th command gave its
// scripts beyond the libraries. The prompt itself is package repl.
package trepl

import (
	"errors"
	"os"

	lua "github.com/yuin/gopher-lua"
	"golang.org/x/term"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// Module returns the module trepl, for vm.Options. Requiring it teaches require
// relative names, and sets the global import. With it come trepl.colors and
// trepl.colorize.
func Module() vm.Module {
	return vm.Module{Name: "trepl", Open: open, Init: func(L *lua.LState) {
		luacall.Preload(L, "trepl.colors", openColors)
		luacall.Preload(L, "trepl.colorize", openColorize)
	}}
}

func open(L *lua.LState) int {
	companion.Extend(L, L.G.Global, "require(name)",
		"Loads a module the first time that it is asked for, and returns it. "+
			"A name that starts with a dot is a file near the calling script, and runs each time.",
		relativeRequire(L.GetGlobal("require")))
	companion.Extend(L, L.G.Global, "import(name [, replace])",
		"Requires a module and makes globals of its fields, keeping those that exist unless replace is true.", importFields)
	L.Push(L.NewFunction(func(L *lua.LState) int {
		host.Raise(L, errors.New("a script cannot open the prompt; run wick -i to get one when the script ends"))
		return 0
	}))
	return 1
}

func importFields(L *lua.LState) int {
	name, replace, globals := L.CheckString(1), L.ToBool(2), L.G.Global
	module := host.Of(L).Require(L, name)
	if global := globals.RawGetString(name); global.Type() == lua.LTTable {
		module = global
	}
	table, ok := module.(*lua.LTable)
	if !ok {
		return 0
	}
	// A built-in module defines some of its fields only when pairs asks for them.
	luacall.First(L, L.GetGlobal("pairs"), table)
	table.ForEach(func(key, value lua.LValue) {
		if replace || globals.RawGet(key) == lua.LNil {
			globals.RawSet(key, value)
		}
	})
	return 0
}

// openColors returns the ANSI codes, which are all empty where colour is not wanted.
func openColors(L *lua.LState) int {
	codes := companion.Colors(L)
	for name, code := range map[string]lua.LString{"bright": "1", "dim": "2", "underline": "4", "blink": "5", "reverse": "7", "hidden": "8"} {
		codes.RawSetString(name, "\x1b["+code+"m")
	}
	if !wantsColour(host.Of(L)) {
		codes.ForEach(func(name, _ lua.LValue) { codes.RawSet(name, lua.LString("")) })
	}
	L.Push(codes)
	return 1
}

func wantsColour(r *host.Runtime) bool {
	_, stdout, _ := r.Streams()
	screen, ok := stdout.(*os.File)
	return ok && term.IsTerminal(int(screen.Fd())) && (r.Permit(host.Environment) != nil || os.Getenv("NO_COLOR") == "")
}

func openColorize(L *lua.LState) int {
	painters := L.NewTable()
	if codes, ok := host.Of(L).Require(L, "trepl.colors").(*lua.LTable); ok {
		codes.ForEach(func(name, _ lua.LValue) {
			companion.Extend(L, painters, "trepl.colorize."+name.String()+"(text)", "Returns text in that style, if standard output is a terminal.",
				func(L *lua.LState) int {
					text := host.ToString(L, L.CheckAny(1))
					L.Push(lua.LString(lua.LVAsString(codes.RawGet(name)) + text + lua.LVAsString(codes.RawGetString("none"))))
					return 1
				})
		})
	}
	L.Push(painters)
	return 1
}
