// Package installer joins package rocks to Lua: it lets require find what is
// installed, and gives the tool wick install its functions.
package installer

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/rocks"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Beside returns a module that also sets up the user's rocks. They have no
// module of their own to do it, and every VM must find them, a thread's too.
func Beside(module vm.Module) vm.Module {
	own := module.Builtin.Init
	module.Builtin.Init = func(L *machine.Thread) {
		own(L)
		tool().Builtin.Init(L)
		luacall.Preload(L, tool().Name, tool().Builtin.Open)
		findRocks(L)
	}
	return module
}

// findRocks puts the user's rocks on package.path, and has a require that
// fails for a known rock say how to get it.
func findRocks(L *machine.Thread) {
	folder, err := rocks.Home()
	if err != nil || L.Runtime().Permit(machine.Files|machine.Environment) != nil {
		return
	}
	library := L.Global("package")
	L.SetField(library, "path", machine.String(withRocks(L.Field(library, "path").Text(), folder)))
	if searchers, ok := L.Field(library, "loaders").AsTable(); ok {
		searchers.SetInt(searchers.Len(), machine.NewFunction(advising(searchers.GetInt(searchers.Len()))).Value())
	}
}

// withRocks puts a folder before the current one, where Torch7 had its rocks: a
// script called rnn.lua can require 'rnn'. It is then also before the system's,
// whose versions may be other than those that Torch7's programs need.
func withRocks(path, folder string) string {
	templates := strings.FieldsFunc(path, func(r rune) bool { return r == ';' })
	at := slices.Index(templates, filepath.FromSlash("./?.lua"))
	if at < 0 {
		at = len(templates)
	}
	return strings.Join(slices.Insert(templates, at, filepath.Join(folder, "?.lua"), filepath.Join(folder, "?", "init.lua")), ";")
}

// advising returns the last searcher, with a line added to its message for a
// known rock. A searcher of its own would make five, where scripts expect four.
func advising(search machine.Value) machine.Native {
	return func(L *machine.Thread) int {
		result := L.CallFirst(search, L.Get(1))
		if name := rocks.Providing(L.Get(1).Text()); name != "" && result.Kind() != machine.FunctionKind {
			result = machine.String(result.Text() + "\nTo get it, run: wick install " + name)
		}
		L.Push(result)
		return 1
	}
}

var tool = sync.OnceValue(toolModule)
