// Package all lists every module of wick.
//
// It links Parquet and Arrow. An application that needs only some modules
// names those in vm.Options instead, and stays smaller.
package all

import (
	"slices"

	"github.com/wicklua/wick/bindings/addons"
	"github.com/wicklua/wick/bindings/bit32"
	"github.com/wicklua/wick/bindings/cjson"
	"github.com/wicklua/wick/bindings/cuda"
	"github.com/wicklua/wick/bindings/dataset"
	"github.com/wicklua/wick/bindings/ffi"
	"github.com/wicklua/wick/bindings/gnuplot"
	"github.com/wicklua/wick/bindings/graphicsmagick"
	"github.com/wicklua/wick/bindings/hdf5"
	"github.com/wicklua/wick/bindings/image"
	"github.com/wicklua/wick/bindings/internal/installer"
	"github.com/wicklua/wick/bindings/lfs"
	"github.com/wicklua/wick/bindings/loadcaffe"
	"github.com/wicklua/wick/bindings/md5"
	"github.com/wicklua/wick/bindings/nn"
	"github.com/wicklua/wick/bindings/nngraph"
	"github.com/wicklua/wick/bindings/optim"
	"github.com/wicklua/wick/bindings/param"
	"github.com/wicklua/wick/bindings/paths"
	"github.com/wicklua/wick/bindings/sys"
	"github.com/wicklua/wick/bindings/tds"
	"github.com/wicklua/wick/bindings/threads"
	"github.com/wicklua/wick/bindings/torch"
	"github.com/wicklua/wick/bindings/trepl"
	"github.com/wicklua/wick/bindings/xlua"
	"github.com/wicklua/wick/vm"
)

// commonNames are those that a program may well have given to a file of its own.
var commonNames = []string{"dataset", "param", "graph", "display", "stn"}

// Modules returns every module, for vm.Options. A file such as dataset.lua on
// package.path comes before a module with so common a name.
func Modules() []vm.Module {
	modules := slices.Concat([]vm.Module{
		installer.Beside(torch.Module()),
		tds.Module(),
		dataset.Module(),
		param.Module(),
		threads.Module(),
		nn.Module(),
		nn.THNN(),
		optim.Module(),
		paths.Module(),
		sys.Module(),
		xlua.Module(),
		xlua.Dok(),
		trepl.Module(),
		lfs.Module(),
		bit32.Module(),
		md5.Module(),
		cjson.Module(),
		ffi.Module(),
		image.Module(),
		gnuplot.Module(),
		hdf5.Module(),
		loadcaffe.Module(),
	}, graphicsmagick.Modules(), nngraph.Modules(), cuda.Modules(), addons.Modules())
	for i, module := range modules {
		if slices.Contains(commonNames, module.Name) {
			modules[i] = newcomer(module)
		}
	}
	return modules
}
