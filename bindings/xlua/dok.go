package xlua

import (
	_ "embed"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Dok returns the module dok, for vm.Options, which must list xlua too. It has
// the functions that libraries use for named arguments, and no documentation
// browser. Requiring it also sets the global dok.
func Dok() vm.Module { return dok() }

//go:embed lua/dok.lua
var dokSource string

var dok = sync.OnceValue(func() vm.Module {
	return sig.Module{Name: "dok", Global: true, Lazy: []sig.Lazy{
		{Names: []string{"unpack", "usage", "error"}, Chunk: machine.Embedded("xlua/dok.lua", dokSource)},
	}}.Build()
})
