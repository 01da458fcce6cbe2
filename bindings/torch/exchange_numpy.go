package torch

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/npy"
	"github.com/wicklua/wick/vm/machine"
)

// noteChange adds to a list of notes, if there is one, how a tensor differs from what its file has.
func noteChange(notes *machine.Table, what, change string) {
	if notes != nil && change != "" {
		notes.Append(machine.String(what + " " + change))
	}
}

func readNpy(c *sig.Call, file *os.File, size int64, notes *machine.Table) error {
	array, err := npy.ReadArray(c.Env, file, size)
	if err == nil {
		err = array.Unread
	}
	if err != nil {
		return err
	}
	noteChange(notes, "the array", array.Change)
	return c.Return(valueOfArray(c, array))
}

// readNpz leaves out an array that has no Lua value. As in NumPy, it is an error to ask for that one.
func readNpz(c *sig.Call, file *os.File, size int64, notes *machine.Table) error {
	arrays, err := npy.ReadArrays(c.Env, file, size)
	if err != nil {
		return err
	}
	table, unread := machine.NewTable(0, len(arrays)), map[string]error{}
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		what := fmt.Sprintf("array %.100q", name)
		if array := arrays[name]; array.Unread != nil {
			unread[name] = fmt.Errorf("%s: %s: %w", file.Name(), what, array.Unread)
			noteChange(notes, what, "was left out: "+array.Unread.Error())
		} else {
			table.SetString(name, valueOfArray(c, array))
			noteChange(notes, what, array.Change)
		}
	}
	if len(unread) > 0 {
		behaviour := machine.NewTable(0, 0)
		behaviour.SetString("__index", machine.NewFunction(func(L *machine.Thread) int {
			if err := unread[L.Get(2).Text()]; err != nil {
				L.Raise(err)
			}
			return 0
		}).Value())
		table.SetMetatable(behaviour)
	}
	return c.Return(table.Value())
}

// valueOfArray returns a tensor, or else strings in a list for each dimension.
func valueOfArray(c *sig.Call, array npy.Array) machine.Value {
	switch {
	case array.Tensor != nil:
		return c.Wrap(c.L, array.Tensor).Value()
	case len(array.Strings) == 0:
		return machine.NewTable(0, 0).Value()
	case len(array.Shape) == 0:
		return machine.String(array.Strings[0])
	}
	list := machine.NewTable(array.Shape[0], 0)
	for part := range slices.Chunk(array.Strings, len(array.Strings)/array.Shape[0]) {
		list.Append(valueOfArray(c, npy.Array{Strings: part, Shape: array.Shape[1:]}))
	}
	return list.Value()
}
