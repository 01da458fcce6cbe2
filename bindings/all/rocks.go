package all

import "github.com/wicklua/wick/vm"

func rocks() []vm.Module {
	return []vm.Module{}
}
