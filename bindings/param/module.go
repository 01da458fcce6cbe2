// Package param is the Lua module param, which reads, checks, edits, runs and
// writes the models of ncnn, and exports those of nn.
//
// # Lists
//
// net.layers, and a layer's inputs, outputs and weights, are real Lua tables,
// so that table.concat and table.remove work on them. Each is made when it is
// first asked for, and is the truth from then on. The tables are watched: every
// method starts by reading into the Go net those that a script has changed, and
// an edit ends by writing back those that it has.
package param

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/param"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module param, for vm.Options. It needs torch.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{
		Name:     "param",
		Requires: []string{"torch"},
		Funcs: append([]sig.Func{
			sig.Function("parse", "text:string [layerType:string]",
				"Returns the dictionary in text such as '0=100 1=1.25'. The type of layer gives its ids names.", parse),
			{Name: "decode", Doc: "Reads a binary dictionary from a string, and also returns the position after it, or from an open file. The type of layer says which values are floats.",
				Forms: []sig.Form{
					{Params: "bytes:string [position:index] [layerType:string]", Body: decodeBytes},
					{Params: "file:any [layerType:string]", Body: decodeFile},
				}},
			sig.Function("load", "graph:string [weights:string]",
				"Reads a model from its graph, in text or binary of any generation, and optionally its weight file.", load),
			sig.Function("loadString", "graph:string [weights:string]", "Is param.load for the contents of the files.", loadString),
		}, exportFuncs()...),
		Classes: []sig.Class{dictClass(), layerClass(), netClass()},
	}.Build()
})

func load(c *sig.Call) error {
	return loadWith(c, func(path string, read func(io.Reader) error) error {
		file, err := (*host.Runtime)(c.Host).Open(path, os.O_RDONLY)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := read(file); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
}

func loadString(c *sig.Call) error {
	return loadWith(c, func(contents string, read func(io.Reader) error) error { return read(strings.NewReader(contents)) })
}

// loadWith reads the graph and the weights from what open makes of the two parameters.
func loadWith(c *sig.Call, open func(string, func(io.Reader) error) error) error {
	var net *param.Net
	err := open(c.String(0), func(r io.Reader) (err error) {
		net, err = param.ReadGraph(c.Env, r)
		return err
	})
	if err == nil && c.Has(1) {
		err = open(c.String(1), func(r io.Reader) error { return net.ReadWeights(c.Env, r) })
	}
	if err != nil {
		return err
	}
	return c.ReturnObject(newNetView(net), nil)
}

// elements returns the values of a list, which must have no holes or other keys.
func elements(list *machine.Table, what string) ([]machine.Value, error) {
	count := 0
	for range list.All() {
		count++
	}
	values := make([]machine.Value, count)
	for i := range values {
		if values[i] = list.GetInt(i + 1); values[i].IsNil() {
			return nil, fmt.Errorf("%s must be a list, with no holes and no other keys", what)
		}
	}
	return values, nil
}

// oneOrMany returns the elements of a list, nothing for nil, or any other value alone.
func oneOrMany(v machine.Value, what string) ([]machine.Value, error) {
	if list, ok := v.AsTable(); ok {
		return elements(list, what)
	}
	if v.IsNil() {
		return nil, nil
	}
	return []machine.Value{v}, nil
}

// refill makes list hold the items and no more. A nil list is made.
func refill[E any](list *machine.Table, items []E, convert func(E) machine.Value) *machine.Table {
	if list == nil {
		list = machine.NewTable(len(items), 0)
	}
	for i := list.Len(); i > len(items); i-- {
		list.SetInt(i, machine.Nil)
	}
	for i, item := range items {
		list.SetInt(i+1, convert(item))
	}
	return list
}

func luaString(s string) machine.Value { return machine.String(s) }

// nameOf reads the name of a type, layer or blob. Converters often use numerals.
func nameOf(c *sig.Call, v machine.Value, what string) (string, error) {
	switch v.Kind() {
	case machine.StringKind:
		return v.Text(), nil
	case machine.NumberKind:
		return machine.FormatNumber(v.Float()), nil
	}
	return "", fmt.Errorf("%s: a name is expected, not a %s value", what, c.State.Type(v))
}

// namesOf reads a name or a list of names.
func namesOf(c *sig.Call, v machine.Value, what string) ([]string, error) {
	values, err := oneOrMany(v, what)
	names := make([]string, len(values))
	for i := 0; err == nil && i < len(values); i++ {
		names[i], err = nameOf(c, values[i], what)
	}
	return names, err
}
