package all

import (
	"github.com/wicklua/wick/bindings/nn"
	"github.com/wicklua/wick/vm"
)

func layers() []vm.Module {
	return []vm.Module{nn.THNN()}
}
