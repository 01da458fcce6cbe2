package threads

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"weak"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/internal/serial"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// The built-in ways to send values. A script may name a module of its own, with
// the functions save and load.
const (
	copying = "threads.serialize"
	sharing = "threads.sharedserialize"
)

func builtinScheme(scheme string) bool { return scheme == copying || scheme == sharing }

// cargo is values between two VMs.
type cargo interface {
	Unpack(L *machine.Thread) ([]machine.Value, error)
}

// pack may run Lua code, and raises what that raises.
func pack(L *machine.Thread, scheme string, name func(int) string, values ...machine.Value) (cargo, error) {
	if !builtinScheme(scheme) {
		return packByModule(L, scheme, values)
	}
	types := luat.Of(L).Types
	return serial.Pack(L, func(object elem.Object) bool {
		if _, isLock := object.(public); isLock {
			return true // a copy would be of no use
		}
		t, registered := types.Lookup(object.TypeName())
		return scheme == sharing && registered && !t.Unshared
	}, name, values...)
}

// saved is what the function save of a script's module made of a list.
type saved struct {
	scheme  string
	storage *tensor.Storage
	count   int
}

func packByModule(L *machine.Thread, scheme string, values []machine.Value) (cargo, error) {
	list := machine.NewTable(len(values), 0)
	for i, value := range values {
		list.SetInt(i+1, value)
	}
	storage, ok := luat.Unwrap[*tensor.Storage](callField(L, scheme, "save", list.Value()))
	if !ok {
		return nil, fmt.Errorf("the function save of %s must return a CharStorage", scheme)
	}
	return saved{scheme, storage, len(values)}, nil
}

func (s saved) Unpack(L *machine.Thread) ([]machine.Value, error) {
	list, ok := callField(L, s.scheme, "load", luat.Of(L).Wrap(L, s.storage).Value()).AsTable()
	if !ok {
		return nil, fmt.Errorf("the function load of %s must return what was saved", s.scheme)
	}
	values := make([]machine.Value, s.count)
	for i := range values {
		values[i] = list.GetInt(i + 1)
	}
	return values, nil
}

func callField(L *machine.Thread, module, field string, argument machine.Value) machine.Value {
	return L.CallFirst(luacall.Member(L, module, field), argument)
}

func copyingModule() sig.Module {
	return sig.Module{Name: copying, Funcs: []sig.Func{
		{Name: "save", Doc: "Returns a CharStorage that holds a copy of a value.",
			Forms: sig.One("[value:any]", func(c *sig.Call) error {
				storage, size, err := serial.Marshal(c.L, c.Value(0), serial.Options{})
				if err != nil {
					return err
				}
				return c.ReturnObject(storage, storage.Resize(c.Env, size+1)) // with the zero that a MemoryFile wants
			})},
		{Name: "load", Doc: "Returns the value in a storage from save.",
			Forms: sig.One("saved:CharStorage", func(c *sig.Call) error {
				value, err := serial.Load(c.L, bytes.NewReader(c.Storage(0).Bytes()), serial.Options{})
				if err != nil {
					return err
				}
				return c.Return(value)
			})},
	}}
}

// sharingModule gives out storages that are only keys. Bytes cannot keep an
// object alive, and an address read back from them could be anything.
func sharingModule() sig.Module {
	return sig.Module{Name: sharing, Funcs: []sig.Func{
		{Name: "save", Doc: "Returns a CharStorage that stands for a value, in which tensors, storages and containers are shared.",
			Forms: sig.One("[value:any]", func(c *sig.Call) error {
				packed, err := pack(c.L, sharing, func(int) string { return "value" }, c.Value(0))
				if err != nil {
					return err
				}
				storage, parcels := tensor.StorageFrom([]int8{0}), &homeOf(c.State).family.parcels
				key := weak.Make(storage)
				parcels.Store(key, packed)
				runtime.AddCleanup(storage, func(key weak.Pointer[tensor.Storage]) { parcels.Delete(key) }, key)
				return c.ReturnObject(storage, nil)
			})},
		{Name: "load", Doc: "Returns the value that a storage from save stands for.",
			Forms: sig.One("saved:CharStorage", func(c *sig.Call) error {
				packed, ok := homeOf(c.State).family.parcels.Load(weak.Make(c.Storage(0)))
				if !ok {
					return errors.New("the storage is not one that save returned; a copy of that will not do")
				}
				values, err := packed.(cargo).Unpack(c.L)
				if err != nil {
					return err
				}
				return c.Return(values...)
			})},
	}}
}
