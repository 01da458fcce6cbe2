// Package trepl is the Lua module trepl: what Torch7's th command gave its
// scripts beyond the libraries. The prompt itself is package repl.
package trepl

import (
	"errors"
	"os"

	"golang.org/x/term"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module trepl, for vm.Options. Requiring it teaches require
// relative names, and sets the global import. With it come trepl.colors and
// trepl.colorize.
func Module() vm.Module {
	return vm.Module{Name: "trepl", Builtin: machine.Module{Open: open, Init: func(L *machine.Thread) {
		luacall.Preload(L, "trepl.colors", openColors)
		luacall.Preload(L, "trepl.colorize", openColorize)
	}}}
}

func open(L *machine.Thread) int {
	companion.Extend(L, L.Runtime().Globals().Value(), "require(name)",
		"Loads a module the first time that it is asked for, and returns it. "+
			"A name that starts with a dot is a file near the calling script, and runs each time.",
		relativeRequire(L.Global("require")))
	companion.Extend(L, L.Runtime().Globals().Value(), "import(name [, replace])",
		"Requires a module and makes globals of its fields, keeping those that exist unless replace is true.", importFields)
	L.Push(machine.NewFunction(func(L *machine.Thread) int {
		L.Raise(errors.New("a script cannot open the prompt; run wick -i to get one when the script ends"))
		return 0
	}).Value())
	return 1
}

func importFields(L *machine.Thread) int {
	name, replace, globals := L.CheckString(1), L.Get(2).Truth(), L.Runtime().Globals()
	module := L.Require(name)
	if global := globals.GetString(name); global.Kind() == machine.TableKind {
		module = global
	}
	table, ok := module.AsTable()
	if !ok {
		return 0
	}
	// A built-in module defines some of its fields only when pairs asks for them.
	L.CallFirst(L.Global("pairs"), table.Value())
	for key, value := range table.All() {
		if replace || globals.Get(key).IsNil() {
			globals.Set(key, value)
		}
	}
	return 0
}

// openColors returns the ANSI codes, which are all empty where colour is not wanted.
func openColors(L *machine.Thread) int {
	codes := companion.Colors(L)
	for name, code := range map[string]string{"bright": "1", "dim": "2", "underline": "4", "blink": "5", "reverse": "7", "hidden": "8"} {
		codes.SetString(name, machine.String("\x1b["+code+"m"))
	}
	if !wantsColour(L.Runtime()) {
		for name := range codes.All() {
			codes.Set(name, machine.String(""))
		}
	}
	L.Push(codes.Value())
	return 1
}

func wantsColour(r *machine.Runtime) bool {
	_, stdout, _ := r.Streams()
	screen, ok := stdout.(*os.File)
	return ok && term.IsTerminal(int(screen.Fd())) && (r.Permit(machine.Environment) != nil || os.Getenv("NO_COLOR") == "")
}

func openColorize(L *machine.Thread) int {
	painters := machine.NewTable(0, 0)
	if codes, ok := L.Require("trepl.colors").AsTable(); ok {
		for name := range codes.All() {
			companion.Extend(L, painters.Value(), "trepl.colorize."+name.String()+"(text)", "Returns text in that style, if standard output is a terminal.",
				func(L *machine.Thread) int {
					text := L.ToString(L.CheckAny(1))
					L.Push(machine.String(codes.Get(name).Text() + text + codes.GetString("none").Text()))
					return 1
				})
		}
	}
	L.Push(painters.Value())
	return 1
}
