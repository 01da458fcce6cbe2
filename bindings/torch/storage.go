package torch

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/wicklua/wick/bindings/internal/pointer"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

func storageClass(methods []sig.Func) sig.Class {
	return sig.Class{
		Name: "torch.*Storage",
		Doc:  "Makes a flat array: of zeros, from a list, over part of another storage or at its address, or mapped from a file.",
		New: []sig.Form{
			// A number goes here whatever follows it, and is never taken for a path.
			{Params: "[size:int=0]", Body: storageOfZeros},
			{Params: "size:int address:int", Body: storageAt},
			{Params: "size:int pointer:any ignored:...", Body: func(c *sig.Call) error {
				if pointer.In(c.Value(1)) != nil {
					return storageAt(c)
				}
				return storageOfZeros(c)
			}},
			{Params: "path:string [shared:bool=false] [size:int=0] [inMemory:bool=false]", Body: mapFile},
			{Params: "values:table", Body: storageFromTable},
			{Params: "storage:S [offset:index=1] [size:int]", Body: func(c *sig.Call) error {
				s := c.Storage(0)
				return c.ReturnObject(s.Slice(c.Int(1), c.IntOr(2, s.Len()-c.Int(1))))
			}},
		},
		Methods: methods,
		Get:     getElement,
		Set:     setElement,
	}
}

func storageMethods() []sig.Func {
	size := sig.One("s:S", func(c *sig.Call) error { return c.ReturnInt(c.Storage(0).Len()) })
	return forAllTypes([]sig.Func{
		{Name: "size", Doc: "Returns the number of elements.", Forms: size},
		{Name: "__len__", Doc: "Returns the number of elements: #s.", Forms: size},
		elementSize(),
		{Name: "__factory", Doc: "Returns an empty storage.", Static: true,
			Forms: sig.One("", func(c *sig.Call) error { return c.ReturnObject(tensor.NewStorage(c.Env, c.Type, 0)) })},
		{Name: "resize", Doc: "Changes the number of elements, keeping those that fit.",
			Forms: sig.One("*s:S size:int", func(c *sig.Call) error { return c.Storage(0).Resize(c.Env, c.Int(1)) })},
		{Name: "fill", Doc: "Sets every element to a number.",
			Forms: sig.One("*s:S value:number", func(c *sig.Call) error { return tensor.Fill(c.Env, c.Storage(0).Tensor(), c.Scalar(1)) })},
		{Name: "copy", Doc: "Copies a storage of the same size, converting its type.",
			Forms: sig.One("*s:S source:Storage", func(c *sig.Call) error {
				return tensor.Copy(c.Env, c.Storage(0).Tensor(), c.Storage(1).Tensor())
			})},
		{Name: "totable", Doc: "Returns the elements as a list.", Forms: sig.One("s:S", storageToTable)},
		{Name: "string", Doc: "Returns the bytes as a string or, given a string, takes its size and bytes.",
			Types: sig.Only(tensor.Byte, tensor.Char), Forms: sig.One("*s:S [text:string]", storageString)},
		{Name: "__tostring__", Doc: "Returns the elements as text, then the type and size.",
			Forms: sig.One("s:S", func(c *sig.Call) error { return returning(c.ReturnString)(tensor.FormatStorage(c.Env, c.Storage(0))) })},
	})
}

func storageOfZeros(c *sig.Call) error {
	return c.ReturnObject(tensor.NewStorage(c.Env, c.Type, c.Int(0)))
}

func storageFromTable(c *sig.Call) error {
	s, err := tensor.NewStorage(c.Env, c.Type, c.Table(0).Len())
	if err == nil && s.Len() > 0 {
		err = fillFromTable(c, s.Tensor(), c.Table(0))
	}
	return c.ReturnObject(s, err)
}

// sharedMemory is where Linux keeps the objects of shm_open.
const sharedMemory = "/dev/shm"

func mapFile(c *sig.Call) error {
	if err := c.Host.Permit(machine.Files); err != nil {
		return err
	}
	path, shared := c.String(0), c.Bool(1)
	if !shared || !c.Bool(3) {
		return c.ReturnObject(tensor.MapFile(path, c.Type, c.Int(2), shared))
	}
	path = filepath.Join(sharedMemory, filepath.Base(path))
	s, err := tensor.MapFile(path, c.Type, c.Int(2), true)
	if err != nil {
		return err
	}
	// The name goes with the storage. Another process may have removed it first.
	unlink := sync.OnceFunc(func() { _ = os.Remove(path) })
	runtime.AddCleanup(s, func(unlink func()) { unlink() }, unlink)
	c.Host.OnClose(unlink)
	return c.ReturnObject(s, nil)
}

func storageString(c *sig.Call) error {
	s := c.Storage(0)
	if !c.Has(1) {
		if err := c.Env.Allow(s.Len(), 1); err != nil {
			return err
		}
		return c.ReturnString(string(s.Bytes()))
	}
	if err := s.Resize(c.Env, len(c.String(1))); err != nil {
		return err
	}
	copy(s.Bytes(), c.String(1))
	return nil
}

func getElement(c *sig.Call, self elem.Object, key machine.Value) (machine.Value, error) {
	s, isStorage := self.(*tensor.Storage)
	if !isStorage || isName(key) {
		return machine.Nil, nil
	}
	index, isNumber := toScalar(key)
	if !isNumber {
		return machine.Nil, nil
	}
	value, err := s.At(sig.Truncate(index.Float()) - 1)
	return machine.Number(value.Float()), err
}

func setElement(c *sig.Call, self elem.Object, key, value machine.Value) error {
	s, isStorage := self.(*tensor.Storage)
	index, isNumber := toScalar(key)
	if !isStorage || !isNumber {
		return fmt.Errorf("the class %s cannot be indexed with a %s", self.TypeName(), c.State.Type(key))
	}
	number, ok := toScalar(value)
	if !ok {
		return fmt.Errorf("a number is expected in a %s, got %s", s.TypeName(), c.State.Type(value))
	}
	return s.SetAt(sig.Truncate(index.Float())-1, number)
}
