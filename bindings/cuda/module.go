// Package cuda is the Lua modules cutorch, cunn and cudnn, which let scripts
// that were written for a GPU run on the CPU.
//
// CUDA's tensor types are other names for the CPU's, and there is one device.
// Nearly all of it is Lua, in the folder lua.
package cuda

import (
	"embed"
	"sync"

	"github.com/wicklua/wick/bindings/internal/cudnn"
	"github.com/wicklua/wick/bindings/internal/scripted"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Modules returns cutorch, cunn and cudnn, for vm.Options. They need the
// modules torch and nn.
func Modules() []vm.Module {
	modules := folder().Modules()
	for i := range modules {
		modules[i].Builtin.Init = func(L *machine.Thread) {
			folder().Install(L)
			cudnn.Install(L)
		}
	}
	return modules
}

//go:embed lua
var sources embed.FS

var folder = sync.OnceValue(func() *scripted.Folder { return scripted.New(sources, nil, placesModule()) })
