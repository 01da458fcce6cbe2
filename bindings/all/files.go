package all

import (
	"github.com/wicklua/wick/bindings/hdf5"
	"github.com/wicklua/wick/bindings/loadcaffe"
	"github.com/wicklua/wick/vm"
)

// files are the modules that read other programs' formats.
func files() []vm.Module {
	return []vm.Module{hdf5.Module(), loadcaffe.Module()}
}
