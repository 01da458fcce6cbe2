package all

import (
	"github.com/wicklua/wick/bindings/image"
	"github.com/wicklua/wick/vm"
)

func pictures() []vm.Module {
	return []vm.Module{image.Module()}
}
