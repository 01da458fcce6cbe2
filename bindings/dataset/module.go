// Package dataset is the Lua module dataset: nested records held as columns,
// read in batches, and kept in .t7, Parquet, Arrow, JSON Lines and CSV files.
//
// It is the only module that links the Parquet and Arrow libraries.
package dataset

import (
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/wicklua/wick/bindings/internal/rng"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/random"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module dataset, for vm.Options. It needs torch and tds.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{
		Name:     "dataset",
		Requires: []string{"torch", "tds"},
		Funcs: []sig.Func{
			sig.Function("new", "[fields:table]", "Returns a dataset of {name, column} pairs, after checking that their sizes agree.", newDataset),
			sig.Function("fromRecords", "records:table [options:table]", "Returns a dataset of a list of Lua tables.", fromRecords),
			sig.Function("load", "path:string [options:table]", "Reads a file, a folder of part files or a glob pattern. The format follows the extension.", load),
			sig.Function("scan", "path:string [size:int] [options:table]", "Returns an iterator over batches of a file, a folder, a pattern or standard input, which holds little of it at a time.", scan),
			sig.Function("writer", "path:string [options:table]", "Returns a writer of a file or of standard output, which takes one batch at a time.", newWriter),
			sig.Function("unpack", "records:table|tds.Vec|dataset.Dataset [prototype:dataset.Dataset]", "Joins a list of datasets into one. The prototype gives the fields when there are none.", unpack),
			sig.Function("tree", "names:table", "Returns the fields and the domains that a list of names describes.", describeNames),
			sig.Function("collect", "vectors:table tensors:table limit:int", "Offers each tensor to the vector beside it, by reservoir sampling with one decision for all.", collectAll),
			sig.Function("toBlob", "value:Tensor|tds.Utf8Buffer|dataset.Cursor [options:string|table]", "Returns a tensor, strings or a cursor as the bytes of a Caffe2 BlobProto with the given name.", toBlob),
			sig.Function("fromBlob", "bytes:string|table [source:dataset.Dataset|dataset.Cursor]", "Returns what a BlobProto holds, and a description of it. A cursor needs its dataset.", fromBlob),
		},
		Classes: []sig.Class{datasetClass(), cursorClass(), walkerClass(), vectorClass(), writerClass()},
		Open: func(c *sig.Call, module *machine.Table) error {
			module.SetString("null", nullOf(c.L))
			// These have nothing to index but their methods. Finding one in the class
			// itself, with no call to Go, takes a third off the cost of a batch.
			for _, name := range [...]string{"dataset.Dataset", "dataset.Cursor"} {
				class := c.Defined(c.L, name)
				class.SetString("__index", class.Value())
			}
			return nil
		},
	}.Build()
})

// returnIterator returns a Lua function that gives what next does, which is nil
// at the end. Its errors are raised under the given name.
func returnIterator(c *sig.Call, name string, next func(*machine.Thread) (machine.Value, error)) error {
	return c.Return(machine.NewIterator(func(L *machine.Thread) int {
		value, err := next(L)
		if err != nil {
			L.Raise(fmt.Errorf("%s: %w", name, err))
		}
		L.Push(value)
		return 1
	}).Value())
}

// randomOf draws from torch's generator, so that torch.manualSeed governs it.
func randomOf(c *sig.Call) *rand.Rand { return rand.New(twister{rng.Default(c.Host)}) }

type twister struct{ *random.Generator }

func (t twister) Uint64() uint64 { return uint64(t.Uint32())<<32 | uint64(t.Uint32()) }

func numbers(L *machine.Thread, values []int) *machine.Table {
	list := machine.NewTable(len(values), 0)
	for _, value := range values {
		list.Append(machine.Int(value))
	}
	return list
}

func texts(L *machine.Thread, values []string) *machine.Table {
	list := machine.NewTable(len(values), 0)
	for _, value := range values {
		list.Append(machine.String(value))
	}
	return list
}
