package all

import "github.com/wicklua/wick/vm"

func layers() []vm.Module {
	return []vm.Module{}
}
