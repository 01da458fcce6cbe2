package all

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/addons"
	"github.com/wicklua/wick/bindings/cuda"
	"github.com/wicklua/wick/bindings/internal/installer"
	"github.com/wicklua/wick/bindings/nngraph"
	"github.com/wicklua/wick/vm"
)

// commonNames are those that a program may well have given to a file of its own.
var commonNames = []string{"graph", "display", "stn"}

// rocks are the modules that stand for packages which Torch7's users installed.
func rocks() []vm.Module {
	modules := slices.Concat(nngraph.Modules(), cuda.Modules(), addons.Modules())
	for i, module := range modules {
		if slices.Contains(commonNames, module.Name) {
			modules[i] = newcomer(module)
		}
	}
	// The rocks that wick install added have no module, but every VM must find them, a thread's too.
	own := modules[0].Init
	modules[0].Init = func(L *lua.LState) {
		own(L)
		installer.Init(L)
	}
	return modules
}
