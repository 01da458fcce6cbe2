package torch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/atomicfile"
	"github.com/wicklua/wick/core/npy"
	"github.com/wicklua/wick/core/safetensors"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// exchangeFunctions read and write the formats of NumPy and PyTorch.
func exchangeFunctions() []sig.Func {
	loads := func(read exchangeReader) []sig.Form {
		return sig.One("path:string [notes:table]", func(c *sig.Call) error { return loadWith(c, c.String(0), read, c.Table(1)) })
	}
	return []sig.Func{
		{Name: "loadNpy", Doc: "Reads a NumPy .npy file as a tensor.", Forms: loads(readNpy)},
		{Name: "loadNpz", Doc: "Reads a NumPy .npz file as a table from names to tensors and lists of strings.", Forms: loads(readNpz)},
		{Name: "loadSafetensors", Doc: "Reads a .safetensors file as a table from names to tensors, and a table of its metadata.",
			Forms: loads(readSafetensors)},
		{Name: "saveNpy", Doc: "Writes a tensor as a NumPy .npy file.",
			Forms: sig.One("path:string x:Tensor", func(c *sig.Call) error { return saveNpy(c, c.String(0), c.Value(1)) })},
		{Name: "saveNpz", Doc: "Writes a table of tensors as a NumPy .npz file, those of nested tables under dotted names.",
			Forms: sig.One("path:string tensors:any [compress:bool=false]", func(c *sig.Call) error {
				return saveNpz(c, c.String(0), c.Value(1), c.Bool(2))
			})},
		{Name: "saveSafetensors", Doc: "Writes a table of tensors as a .safetensors file, those of nested tables under dotted names.",
			Forms: sig.One("path:string tensors:any [metadata:table]", func(c *sig.Call) error {
				return saveSafetensors(c, c.String(0), c.Value(1), c.Table(2))
			})},
		{Name: "namedTensors", Doc: "Returns every tensor inside an object under its dotted name, and a list of the names of all else.",
			Forms: sig.One("object:any", namedTensors)},
	}
}

// An exchangeReader returns the content of a file to the script, and adds what it had to change to notes, which may be nil.
type exchangeReader func(c *sig.Call, file *os.File, size int64, notes *machine.Table) error

// loadExchange is torch.load for a file whose first bytes are those of an
// exchange format. It leaves any other, or one that it cannot open, to its caller.
func loadExchange(c *sig.Call, path string) (handled bool, err error) {
	start := firstBytes(c, path)
	switch {
	case npy.IsArray(start):
		return true, loadWith(c, path, readNpy, nil)
	case npy.IsArchive(start):
		return true, loadWith(c, path, readNpz, nil)
	case safetensors.IsFile(start):
		if err = loadWith(c, path, readSafetensors, nil); err == nil {
			c.L.Pop(1) // the metadata, which would be a stray argument in f(torch.load(path))
		}
		return true, err
	}
	return false, nil
}

// firstBytes returns nothing of a pipe, which can be read only once.
func firstBytes(c *sig.Call, path string) []byte {
	file, _, err := openRegular(c, path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start := make([]byte, 1024)
	n, _ := file.Read(start) // whoever reads the whole file reports the error
	return start[:n]
}

// saveExchange is torch.save for a path with the extension of an exchange format.
func saveExchange(c *sig.Call, path string, value machine.Value) (handled bool, err error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return true, saveNpy(c, path, value)
	case ".npz":
		return true, saveNpz(c, path, value, false)
	case ".safetensors":
		return true, saveSafetensors(c, path, value, nil)
	}
	return false, nil
}

func openRegular(c *sig.Call, path string) (*os.File, int64, error) {
	if err := c.Host.Permit(machine.Files); err != nil {
		return nil, 0, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot open %s: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("cannot open %s: not a regular file", path)
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

func loadWith(c *sig.Call, path string, read exchangeReader, notes *machine.Table) error {
	file, size, err := openRegular(c, path)
	if err != nil {
		return err
	}
	defer file.Close()
	return inExchangeFile(path, read(c, file, size, notes))
}

func saveWith(c *sig.Call, path string, write func(io.Writer) error) error {
	if err := c.Host.Permit(machine.Files); err != nil {
		return err
	}
	_ = c.Host.Flush() // The path may be /dev/stdout.
	return inExchangeFile(path, atomicfile.Save(c.Env, path, write))
}

// inExchangeFile puts the path before an error that lacks it.
func inExchangeFile(path string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); named || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func readSafetensors(c *sig.Call, file *os.File, size int64, notes *machine.Table) error {
	content, err := safetensors.Read(c.Env, file, size)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(content.Changes)) {
		noteChange(notes, fmt.Sprintf("tensor %.100q", name), content.Changes[name])
	}
	metadata := machine.NewTable(0, 0)
	for _, key := range slices.Sorted(maps.Keys(content.Metadata)) {
		metadata.SetString(key, machine.String(content.Metadata[key]))
	}
	return c.Return(tableOfTensors(c, content.Tensors).Value(), metadata.Value())
}

// tableOfTensors inserts the names in order, which is the order that pairs gives.
func tableOfTensors(c *sig.Call, tensors map[string]*tensor.Tensor) *machine.Table {
	table := machine.NewTable(0, len(tensors))
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		table.SetString(name, c.Wrap(c.L, tensors[name]).Value())
	}
	return table
}

func saveNpy(c *sig.Call, path string, value machine.Value) error {
	t, ok := luat.Unwrap[*tensor.Tensor](value)
	if !ok {
		return fmt.Errorf("%s: a .npy file holds one tensor, not a %s; a .npz file holds a table of them", path, c.State.Type(value))
	}
	return saveWith(c, path, func(w io.Writer) error { return npy.Write(c.Env, w, t) })
}

func saveNpz(c *sig.Call, path string, value machine.Value, compress bool) error {
	tensors, err := onlyTensors(c, value)
	if err != nil {
		return inExchangeFile(path, err)
	}
	return saveWith(c, path, func(w io.Writer) error { return npy.WriteArchive(c.Env, w, tensors, compress) })
}

func saveSafetensors(c *sig.Call, path string, value machine.Value, metadata *machine.Table) (err error) {
	content := safetensors.File{Metadata: make(map[string]string)}
	content.Tensors, err = onlyTensors(c, value)
	if metadata != nil {
		for key, text := range metadata.All() {
			if !key.IsText() || !text.IsText() {
				err = fmt.Errorf("metadata holds strings and numbers, not a %s under a %s", text.Kind(), key.Kind())
				continue
			}
			content.Metadata[c.L.ToString(key)] = c.L.ToString(text)
		}
	}
	if err != nil {
		return inExchangeFile(path, err)
	}
	return saveWith(c, path, func(w io.Writer) error { return safetensors.Write(c.Env, w, content) })
}
