package all

import (
	"slices"

	"github.com/wicklua/wick/bindings/addons"
	"github.com/wicklua/wick/bindings/cuda"
	"github.com/wicklua/wick/bindings/nngraph"
	"github.com/wicklua/wick/vm"
)

// rocks are the modules that stand for packages which Torch7's users installed.
func rocks() []vm.Module {
	modules := slices.Concat(nngraph.Modules(), cuda.Modules(), addons.Modules())
	for i, module := range modules {
		if module.Name == "graph" {
			modules[i] = newcomer(module)
		}
	}
	return modules
}
