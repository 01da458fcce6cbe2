// Package optim is the Lua module optim: Torch7's optimizers, and its tools for
// following a training run.
//
// All of it is Lua over tensor operations, in the folder lua. Each file there
// is compiled when a script first names something that it defines.
package optim

import (
	_ "embed"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module optim, for vm.Options. It needs the module torch,
// and for a Logger that writes a file, paths. Requiring it also sets the global
// optim.
func Module() vm.Module { return module() }

var (
	//go:embed lua/descent.lua
	descentSource string
	//go:embed lua/lbfgs.lua
	lbfgsSource string
	//go:embed lua/conjugate.lua
	conjugateSource string
	//go:embed lua/evolution.lua
	evolutionSource string
	//go:embed lua/fista.lua
	fistaSource string
	//go:embed lua/confusion.lua
	confusionSource string
	//go:embed lua/logger.lua
	loggerSource string
)

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{Name: "optim", Global: true, Requires: []string{"torch"}, Lazy: []sig.Lazy{
		{
			Names: []string{"sgd", "nag", "adam", "adamax", "adagrad", "adadelta", "rmsprop", "asgd", "rprop", "checkgrad"},
			Chunk: machine.Embedded("optim/descent.lua", descentSource),
		},
		{Names: []string{"lbfgs", "lswolfe", "polyinterp"}, Chunk: machine.Embedded("optim/lbfgs.lua", lbfgsSource)},
		{Names: []string{"cg"}, Chunk: machine.Embedded("optim/conjugate.lua", conjugateSource)},
		{Names: []string{"cmaes", "de"}, Chunk: machine.Embedded("optim/evolution.lua", evolutionSource)},
		{Names: []string{"FistaLS"}, Chunk: machine.Embedded("optim/fista.lua", fistaSource)},
		{Names: []string{"ConfusionMatrix"}, Chunk: machine.Embedded("optim/confusion.lua", confusionSource)},
		{Names: []string{"Logger"}, Chunk: machine.Embedded("optim/logger.lua", loggerSource)},
	}}.Build()
})
