// Package hdf5 is the Lua module hdf5, with the interface of torch-hdf5.
//
// The classes that scripts see are in hdf5.lua. They hold a path and a handle,
// which is an open file of package core/hdf5.
package hdf5

import (
	_ "embed"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module hdf5, for vm.Options. It needs the module torch.
// Requiring it also sets the global hdf5.
func Module() vm.Module { return module() }

const chunkName = "hdf5.lua"

//go:embed hdf5.lua
var source string

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{Name: "hdf5", Global: true, Requires: []string{"torch"}, Classes: []sig.Class{handleClass()}, Lazy: []sig.Lazy{{
		Names: []string{"open", "HDF5File", "HDF5Group", "HDF5DataSet", "DataSetOptions"},
		Chunk: machine.Embedded(chunkName, source),
	}}}.Build()
})
