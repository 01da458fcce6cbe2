// Package torch is the Lua module torch: tensors, storages and their maths,
// classes, random numbers, files and serialization.
//
// Each file holds the signature table of one topic, with the short bodies that
// hand its arguments to package core. This one gathers the tables.
package torch

import (
	"slices"
	"sync"

	"github.com/wicklua/wick/bindings/internal/rng"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module torch, for vm.Options. Requiring it also sets the
// global torch.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module { return declare().Build() })

// operations are both functions, torch.add(x, y), and methods, x:add(y).
func operations() []sig.Func {
	funcs := slices.Concat(
		constructionOperations(),
		arithmeticOperations(),
		mathOperations(),
		comparisonOperations(),
		reductionOperations(),
		orderOperations(),
		gatherOperations(),
		productOperations(),
		randomOperations(),
	)
	for i := range funcs {
		funcs[i].Strict = true
	}
	return append(funcs, viewOperations()...)
}

// functions are not methods.
func functions() []sig.Func {
	return slices.Concat(
		classFunctions(),
		settingFunctions(),
		packageFunctions(),
		pointerFunctions(),
		conversionFunctions(),
		lapackFunctions(),
		generatorFunctions(),
		aliasFunctions(),
		timerFunctions(),
		serializationFunctions(),
		exchangeFunctions(),
	)
}

// tensorMethods are not functions.
func tensorMethods() []sig.Func {
	return slices.Concat(
		shapeMethods(),
		viewMethods(),
		conversionMethods(),
		applyMethods(),
		pointerMethods("T"),
		contentMethods("x:T"),
		indexMethods(),
		operatorMethods(),
	)
}

func declare() sig.Module {
	both := operations()
	return sig.Module{
		Name:   "torch",
		Global: true,
		Funcs:  slices.Concat(functions(), both),
		Classes: []sig.Class{
			tensorClass(slices.Concat(tensorMethods(), both)),
			storageClass(slices.Concat(storageMethods(), pointerMethods("S"), contentMethods("s:S"))),
			generatorClass(),
			timerClass(),
			fileClass(),
			diskFileClass(),
			memoryFileClass(),
			pipeFileClass(),
		},
		Lazy: luaUtilities(),
		Init: registerTensors,
		Open: func(c *sig.Call, torch *machine.Table) error {
			extendLua(c)
			setDefaultType(c, torch, c.DefaultType)
			torch.SetString("_heaptracking", machine.True)
			torch.SetString("_gen", c.Wrap(c.L, rng.Default(c.Host)).Value())
			return nil
		},
	}
}

// doNothing is the body of what only C's memory management needed.
func doNothing(*sig.Call) error { return nil }

// returning lets one of the Return methods of a call take a value and an error.
func returning[V any](push func(V) error) func(V, error) error {
	return func(value V, err error) error {
		if err != nil {
			return err
		}
		return push(value)
	}
}
