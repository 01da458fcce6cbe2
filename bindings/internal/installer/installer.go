// Package installer joins package rocks to Lua: it lets require find what is
// installed, and gives the tool wick install its functions.
package installer

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/core/rocks"
	"github.com/wicklua/wick/vm/host"
)

// Init puts the user's rocks on a new VM's package.path, and has a require that
// fails for a known rock say how to get it.
func Init(L *lua.LState) {
	module := tool()
	module.Init(L)
	luacall.Preload(L, module.Name, module.Open)

	folder, err := rocks.Home()
	if err != nil || host.Of(L).Permit(host.Files|host.Environment) != nil {
		return
	}
	library := L.GetGlobal("package")
	L.SetField(library, "path", lua.LString(withRocks(lua.LVAsString(L.GetField(library, "path")), folder)))
	if searchers, ok := L.GetField(library, "loaders").(*lua.LTable); ok {
		searchers.RawSetInt(searchers.Len(), L.NewFunction(advising(searchers.RawGetInt(searchers.Len()))))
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
func advising(search lua.LValue) lua.LGFunction {
	return func(L *lua.LState) int {
		result := luacall.First(L, search, L.Get(1))
		if name := rocks.Providing(lua.LVAsString(L.Get(1))); name != "" && result.Type() != lua.LTFunction {
			result = lua.LString(lua.LVAsString(result) + "\nTo get it, run: wick install " + name)
		}
		L.Push(result)
		return 1
	}
}

var tool = sync.OnceValue(toolModule)
