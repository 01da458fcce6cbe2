package all

import (
	"fmt"
	"os"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// newcomer makes a module that Torch7 did not have give way to a file of its
// name on package.path, since many old programs have a dataset.lua of their own.
func newcomer(module vm.Module) vm.Module {
	builtIn := module.Open
	module.Open = func(L *lua.LState) int {
		file := namesake(L, module.Name)
		if file == "" {
			return builtIn(L)
		}
		chunk, problem := luacall.Pair(L, L.GetGlobal("loadfile"), lua.LString(file))
		if chunk == lua.LNil {
			host.Raise(L, fmt.Errorf("error loading module '%s' from file '%s':\n\t%s", module.Name, file, problem))
		}
		return luacall.Forward(L, chunk, lua.LString(module.Name))
	}
	return module
}

// namesake returns the file that package.path has for a module, or "". The
// script that is running is not a module, whatever it is called.
func namesake(L *lua.LState, name string) string {
	if host.Of(L).Permit(host.Files) != nil {
		return ""
	}
	search, path := luacall.Member(L, "package", "searchpath"), luacall.Member(L, "package", "path")
	file := lua.LVAsString(luacall.First(L, search, lua.LString(name), path))
	found, err := os.Stat(file)
	if err != nil {
		return ""
	}
	getinfo := luacall.Member(L, "debug", "getinfo")
	for level := 1; ; level++ {
		frame := luacall.First(L, getinfo, lua.LNumber(level), lua.LString("S"))
		if frame == lua.LNil {
			return file
		}
		source, isFile := strings.CutPrefix(lua.LVAsString(L.GetField(frame, "source")), "@")
		if running, err := os.Stat(source); isFile && err == nil && os.SameFile(found, running) {
			return ""
		}
	}
}
