// Package scripted makes modules of a folder of embedded Lua files.
package scripted

import (
	"io/fs"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// Modules returns a module for each Lua file below the folder lua, named as
// require would name it: lua/a.lua is a, and lua/a/b.lua is a.b. A module is
// what its file returns. Shorter names come first.
//
// classes maps the start of a class's name to the module that defines it. That
// is required when a saved object, or a script, asks for the class.
func Modules(files fs.FS, classes map[string]string) []vm.Module {
	var modules []vm.Module
	for _, pattern := range []string{"lua/*.lua", "lua/*/*.lua"} {
		paths, _ := fs.Glob(files, pattern) // it fails only on a malformed pattern
		for _, path := range paths {
			source, err := fs.ReadFile(files, path)
			if err != nil {
				panic(err) // the files are part of the binary
			}
			modules = append(modules, module(strings.TrimPrefix(path, "lua/"), string(source), classes))
		}
	}
	return modules
}

func module(file, source string, classes map[string]string) vm.Module {
	name := strings.ReplaceAll(strings.TrimSuffix(file, ".lua"), "/", ".")
	chunk := host.Embedded(file, source)
	type loading struct{ names map[string]bool }
	started := func(L *lua.LState) map[string]bool {
		return host.Local(host.Of(L), func() *loading { return &loading{map[string]bool{}} }).names
	}
	return vm.Module{
		Name: name,
		Init: func(L *lua.LState) {
			for prefix, owner := range classes {
				if owner != name {
					continue
				}
				luat.Of(L).Claim(prefix, func(L *lua.LState, _ string) {
					// The file itself may ask whether one of its classes exists.
					if !started(L)[name] {
						host.Of(L).Require(L, name)
					}
				})
			}
		},
		Open: func(L *lua.LState) int {
			started(L)[name] = true
			L.Push(chunk.Call(L))
			return 1
		},
	}
}
