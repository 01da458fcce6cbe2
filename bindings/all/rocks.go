package all

import (
	"slices"

	"github.com/wicklua/wick/bindings/addons"
	"github.com/wicklua/wick/bindings/cuda"
	"github.com/wicklua/wick/bindings/internal/installer"
	"github.com/wicklua/wick/bindings/nngraph"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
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
	own := modules[0].Builtin.Init
	modules[0].Builtin.Init = func(L *machine.Thread) {
		own(L)
		installer.Init(L)
	}
	return modules
}
