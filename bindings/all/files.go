package all

import "github.com/wicklua/wick/vm"

func files() []vm.Module {
	return []vm.Module{}
}
