package all

import (
	"fmt"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// newcomer makes a module that Torch7 did not have give way to a file of its
// name on package.path, since many old programs have a dataset.lua of their own.
func newcomer(module vm.Module) vm.Module {
	builtIn := module.Builtin.Open
	module.Builtin.Open = func(L *machine.Thread) int {
		file := namesake(L, module.Name)
		if file == "" {
			return builtIn(L)
		}
		chunk, problem := luacall.Pair(L, L.Global("loadfile"), machine.String(file))
		if chunk.IsNil() {
			L.Raise(fmt.Errorf("error loading module '%s' from file '%s':\n\t%s", module.Name, file, problem))
		}
		return luacall.Forward(L, chunk, machine.String(module.Name))
	}
	return module
}

// namesake returns the file that package.path has for a module, or "". The
// script that is running is not a module, whatever it is called.
func namesake(L *machine.Thread, name string) string {
	if L.Runtime().Permit(machine.Files) != nil {
		return ""
	}
	search, path := luacall.Member(L, "package", "searchpath"), luacall.Member(L, "package", "path")
	file := L.CallFirst(search, machine.String(name), path).Text()
	if companion.IsRunning(L, file) {
		return ""
	}
	return file
}
