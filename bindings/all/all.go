// Package all lists every module of wick.
//
// It links Parquet and Arrow. An application that needs only some modules
// names those in vm.Options instead, and stays smaller.
package all

import (
	"slices"

	"github.com/wicklua/wick/bindings/bit32"
	"github.com/wicklua/wick/bindings/cjson"
	"github.com/wicklua/wick/bindings/dataset"
	"github.com/wicklua/wick/bindings/ffi"
	"github.com/wicklua/wick/bindings/lfs"
	"github.com/wicklua/wick/bindings/md5"
	"github.com/wicklua/wick/bindings/nn"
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

// Modules returns every module, for vm.Options. A dataset.lua or a param.lua on
// package.path comes before the module of that name, which Torch7 did not have.
func Modules() []vm.Module {
	return slices.Concat([]vm.Module{
		torch.Module(),
		tds.Module(),
		newcomer(dataset.Module()),
		newcomer(param.Module()),
		threads.Module(),
		nn.Module(),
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
	}, pictures(), rocks(), layers(), files(), models())
}
