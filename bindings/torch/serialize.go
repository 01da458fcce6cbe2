package torch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/internal/serial"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/t7"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/machine"
)

// registerTensors lets tensors and storages into containers, files and threads.
func registerTensors(_ *machine.Thread, state *luat.State) {
	for typ := range tensor.NumTypes {
		state.Types.Add(t7.TensorType(typ))
		state.Types.Add(t7.StorageType(typ))
	}
}

func serializationFunctions() []sig.Func {
	const (
		written = " [format:'binary'|'ascii']"
		read    = " [format:'binary'|'ascii'|'b32'|'b64'] [referenced:bool=true] [options:table]"
	)
	saves, loads := sig.One("path:string [value:any]"+written+" [referenced:bool=true]", save), sig.One("path:string"+read, load)
	return []sig.Func{
		{Name: "save", Doc: "Writes a value, and all that it refers to, to a .t7 file, or to a .npy, .npz or .safetensors file " +
			"by that extension. If it fails, the old file stays whole.", Forms: saves},
		{Name: "load", Doc: "Reads a .t7 file of any format, or a .npy, .npz or .safetensors file. " +
			"A function from the file is confined, unless options is {trusted = true}. {safe = true} refuses functions, " +
			"and with inert = true they load but cannot be called.", Forms: loads},
		{Name: "saveobj", Doc: "Is torch.save.", Forms: saves},
		{Name: "loadobj", Doc: "Is torch.load.", Forms: loads},
		{Name: "serialize", Doc: "Returns what torch.save would write, as a string.",
			Forms: sig.One("[value:any]"+written, func(c *sig.Call) error {
				storage, size, err := marshal(c)
				if err == nil {
					err = c.Env.Allow(size, 1)
				}
				if err != nil {
					return err
				}
				return c.ReturnString(string(storage.Bytes()[:size]))
			})},
		{Name: "serializeToStorage", Doc: "Returns what torch.save would write, as a CharStorage.",
			Forms: sig.One("[value:any]"+written, func(c *sig.Call) error {
				storage, size, err := marshal(c)
				if err != nil {
					return err
				}
				return c.ReturnObject(storage, storage.Resize(c.Env, size))
			})},
		{Name: "deserialize", Doc: "Is torch.load from a string.",
			Forms: sig.One("data:string"+read, func(c *sig.Call) error { return loadFrom(c, "", strings.NewReader(c.String(0))) })},
		{Name: "deserializeFromStorage", Doc: "Is torch.load from a storage, or from a vector of bytes.",
			Forms: append(sig.One("data:CharStorage|ByteStorage"+read, func(c *sig.Call) error {
				return loadFrom(c, "", bytes.NewReader(c.Storage(0).Bytes()))
			}), sig.One("data:CharTensor|ByteTensor"+read, func(c *sig.Call) error {
				own, err := tensor.Clone(c.Env, c.Tensor(0))
				if err != nil {
					return err
				}
				var data []byte
				if own.Storage() != nil {
					data = own.Storage().Bytes()
				}
				return loadFrom(c, "", bytes.NewReader(data))
			})...)},
	}
}

// contentMethods are read and write for the tensor or storage that self declares.
func contentMethods(self string) []sig.Func {
	method := func(do func(*serial.File, *machine.Thread, elem.Object) error) []sig.Form {
		return sig.One(self+" file:torch.File [version:any]", func(c *sig.Call) error {
			f := sig.Object[*serial.File](c, 1)
			if f == nil {
				return errors.New("a table cannot stand for a torch.File")
			}
			return do(f, c.L, sig.Object[elem.Object](c, 0))
		})
	}
	return forAllTypes([]sig.Func{
		{Name: "write", Doc: "Writes the contents to a torch.File, without the name of the class.", Forms: method((*serial.File).WriteContents)},
		{Name: "read", Doc: "Takes its contents from a torch.File, as write left them.", Forms: method((*serial.File).ReadContents)},
	})
}

func marshal(c *sig.Call) (*tensor.Storage, int, error) {
	return serial.Marshal(c.L, c.Value(0), serial.Options{ASCII: c.String(1) == "ascii"})
}

func save(c *sig.Call) error {
	path := c.String(0)
	if err := c.Host.Permit(machine.Files); err != nil {
		return err
	}
	if !c.Has(2) {
		if handled, err := saveExchange(c, path, c.Value(1)); handled {
			return err
		}
	}
	options, opened := serial.Options{Name: path, ASCII: c.String(2) == "ascii", Unreferenced: !c.Bool(3)}, false
	_ = c.Host.Flush() // The path may be /dev/stdout. Closing the VM reports a failure.
	err := atomicfile.Save(c.Env, path, func(sink io.Writer) error {
		opened = true
		return serial.Save(c.L, sink, c.Value(1), options)
	})
	if !opened {
		return cannotOpen(path, serial.Access{Write: true}, err)
	}
	return err
}

func load(c *sig.Call) error {
	path := c.String(0)
	if _, err := loadOptions(c, path); err != nil {
		return err
	}
	stream, err := (*host.Runtime)(c.Host).Open(path, os.O_RDONLY)
	if err != nil {
		return cannotOpen(path, serial.Access{Read: true}, err)
	}
	defer stream.Close()
	if handled, err := loadExchange(c, path); handled {
		return err
	}
	return loadFrom(c, path, stream)
}

func loadFrom(c *sig.Call, name string, source io.Reader) error {
	options, err := loadOptions(c, name)
	if err != nil {
		return err
	}
	value, err := serial.Load(c.L, source, options)
	if err != nil {
		return err
	}
	return c.Return(value)
}

// loadOptions reads the options of a load. A misspelt one would leave it
// unsafe, so it is an error.
func loadOptions(c *sig.Call, name string) (options serial.Options, err error) {
	options = serial.Options{Name: name, Long32: c.String(1) == "b32", Unreferenced: !c.Bool(2)}
	if given := c.Table(3); given != nil {
		for key, value := range given.All() {
			switch key.Text() {
			case "safe":
				options.Safe = value.Truth()
			case "inert":
				options.Inert = value.Truth()
			case "trusted":
				options.Trusted = value.Truth()
			default:
				err = fmt.Errorf("unknown option %q: there are only trusted, safe and inert", c.L.ToString(key))
			}
		}
	}
	// People choose these formats because they cannot hold code.
	switch strings.ToLower(filepath.Ext(name)) {
	case ".npy", ".npz", ".safetensors":
		options.Safe, options.Inert = true, false
	}
	return options, err
}

// cannotOpen words a failure as Torch7 does, and adds the reason.
func cannotOpen(name string, access serial.Access, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot open <%s> in mode %s: %w", name, strings.TrimSpace(modeText(access)), err)
}
