package hdf5

import (
	"errors"
	"strings"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/hdf5"
	"github.com/wicklua/wick/core/tensor"
)

// handleClass is what hdf5.lua calls. Lists of numbers cross as LongTensors, and
// lists of strings as one string and a LongTensor of their lengths.
func handleClass() sig.Class {
	const self = "file:" + handleName
	reading := func(name, params, doc string, body func(*sig.Call, *hdf5.File, string) error) sig.Func {
		return sig.Method(name, self+" path:string "+params, doc, func(c *sig.Call, h *handle) error {
			file, err := h.opened(c)
			if err != nil {
				return err
			}
			return body(c, file, c.String(1))
		})
	}
	writing := func(name, params, doc string, body func(*sig.Call, *hdf5.File, string) error) sig.Func {
		return reading(name, params, doc, func(c *sig.Call, file *hdf5.File, path string) error {
			if files := writersOf(c).files; !files[file] {
				files[file] = false
			}
			return body(c, file, path)
		})
	}
	saved := elem.Define(handleName, 1, func() *handle { return new(handle) }, (*handle).write, (*handle).read)
	return companion.Behind(chunkName, "hdf5", sig.Class{
		Name: handleName, Doc: "Opens a file.", Type: &saved,
		New: sig.One("path:string mode:'r'|'r+'|'w'|'w-'|'a'", open),
		Methods: []sig.Func{
			sig.Method("filename", self, "Returns the absolute path.", func(c *sig.Call, h *handle) error { return c.ReturnString(h.path) }),
			sig.Method("close", self+" keep:bool", "Closes the file, with or without its changes.",
				func(c *sig.Call, h *handle) error { return h.close(c, c.Bool(1)) }),
			reading("flush", "", "Puts the changes in the file.", func(_ *sig.Call, file *hdf5.File, _ string) error { return file.Flush() }),
			reading("stat", "", "Describes an object.", stat),
			reading("list", "", "Returns the names in a group.", func(c *sig.Call, file *hdf5.File, path string) error {
				return returnStrings(c)(file.List(c.Env, path))
			}),
			reading("attributes", "", "Returns the names of the attributes.", func(c *sig.Call, file *hdf5.File, path string) error {
				return returnStrings(c)(file.Attributes(c.Env, path))
			}),
			reading("attribute", "name:string", "Returns an attribute.", func(c *sig.Call, file *hdf5.File, path string) error {
				return returnArray(c)(file.ReadAttribute(c.Env, path, c.String(2)))
			}),
			reading("all", "", "Returns a dataset.", func(c *sig.Call, file *hdf5.File, path string) error {
				return returnArray(c)(file.Read(c.Env, path))
			}),
			reading("partial", "bounds:sizes", "Returns a box, given its first and last index in each dimension.", partial),
			writing("createGroup", "", "Makes the groups on a path.", func(c *sig.Call, file *hdf5.File, path string) error {
				return file.MakeGroup(c.Env, path)
			}),
			writing("write", "x:Tensor gzip:int shuffle:bool checksum:bool chunk:sizes", "Adds a dataset.",
				func(c *sig.Call, file *hdf5.File, path string) error {
					return file.Write(c.Env, path, c.Tensor(2), hdf5.Options{Gzip: c.Int(3), Shuffle: c.Bool(4), Checksum: c.Bool(5), Chunk: c.Sizes()})
				}),
			writing("append", "x:Tensor", "Adds rows to a dataset.", func(c *sig.Call, file *hdf5.File, path string) error {
				return file.Append(c.Env, path, c.Tensor(2))
			}),
		},
	})
}

func stat(c *sig.Call, file *hdf5.File, path string) error {
	info, err := file.Stat(c.Env, path)
	if err != nil {
		return err
	}
	kinds, class := [...]string{hdf5.Group: "group", hdf5.Dataset: "dataset", hdf5.NamedType: "datatype"}, ""
	if info.Numeric {
		class = info.Type.TensorName()
	}
	return errors.Join(c.ReturnString(kinds[info.Kind]), c.ReturnInt(info.ID), returnInts(c, info.Shape), c.ReturnString(class),
		c.ReturnString(info.TypeName), returnInts(c, info.Chunk), returnStrings(c)(info.Filters, nil))
}

func partial(c *sig.Call, file *hdf5.File, path string) error {
	var box hdf5.Box
	for bounds := c.Sizes(); len(bounds) >= 2; bounds = bounds[2:] {
		box.Start, box.Count = append(box.Start, bounds[0]-1), append(box.Count, bounds[1]-bounds[0]+1)
	}
	return returnArray(c)(file.ReadBox(c.Env, path, box))
}

func returnInts(c *sig.Call, values []int) error {
	longs := make([]int64, len(values))
	for i, n := range values {
		longs[i] = int64(n)
	}
	return c.ReturnObject(tensor.From(longs), nil)
}

func returnStrings(c *sig.Call) func([]string, error) error {
	return func(texts []string, err error) error {
		if err != nil {
			return err
		}
		lengths := make([]int, len(texts))
		for i, text := range texts {
			lengths[i] = len(text)
		}
		return errors.Join(c.ReturnString(strings.Join(texts, "")), returnInts(c, lengths))
	}
}

// returnArray gives a tensor, or else a list of strings and their shape.
func returnArray(c *sig.Call) func(hdf5.Array, error) error {
	return func(a hdf5.Array, err error) error {
		if err != nil || a.Tensor != nil {
			return c.ReturnObject(a.Tensor, err)
		}
		return errors.Join(returnStrings(c)(a.Strings, nil), returnInts(c, a.Shape))
	}
}
