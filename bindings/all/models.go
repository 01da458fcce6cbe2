package all

import "github.com/wicklua/wick/vm"

func models() []vm.Module {
	return []vm.Module{}
}
