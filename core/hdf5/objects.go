package hdf5

import (
	"maps"
	"slices"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// A Kind is what a path leads to.
type Kind int

// The kinds. A named type holds no data.
const (
	Group Kind = iota
	Dataset
	NamedType
)

// Info describes an object. All but the first two fields are a dataset's.
type Info struct {
	Kind Kind
	// ID is the same for every path that leads to the object, until the file is next changed.
	ID int

	// Shape is empty for a scalar.
	Shape []int
	// TypeName is as in NumPy for a number, and otherwise a word such as "string" or "compound".
	TypeName string
	// Numeric says that the elements are read into a tensor, of Type or, if they are unsigned, of a wider one.
	Numeric bool
	Type    tensor.Type
	// Chunk is empty unless the dataset is chunked.
	Chunk []int
	// Filters have names such as "gzip", in the order that they were applied.
	Filters []string
}

// Stat describes the object at a path. If there is none, the error wraps [io/fs.ErrNotExist].
func (f *File) Stat(env *work.Env, path string) (info Info, err error) {
	err = f.view(env, path, func(j job) {
		n := j.lookup(path)
		info = Info{Kind: n.kind, ID: n.id}
		if d := n.dataset; d != nil {
			info.Shape, info.Chunk, info.TypeName, info.Type = slices.Clone(d.shape), slices.Clone(d.chunkSizes), d.name, d.typ
			info.Numeric = d.form == plainNumber || d.form == unsignedNumber || d.form == oddFloat
			for _, filter := range d.filters {
				info.Filters = append(info.Filters, filter.String())
			}
		}
	})
	return info, err
}

// List returns the names in a group, in order. Anything else has none.
func (f *File) List(env *work.Env, path string) (names []string, err error) {
	err = f.view(env, path, func(j job) {
		n := j.lookup(path)
		j.mu.Lock()
		defer j.mu.Unlock()
		names = slices.Sorted(maps.Keys(j.linksOf(n)))
	})
	return names, err
}

// Read returns a whole dataset.
func (f *File) Read(env *work.Env, path string) (Array, error) {
	return f.read(env, path, func(shape []int) Box { return whole(slices.Clone(shape)) })
}

// ReadBox returns a part of a dataset. If the box is not inside it, the error wraps [tensor.ErrRange].
func (f *File) ReadBox(env *work.Env, path string, box Box) (Array, error) {
	return f.read(env, path, func(shape []int) Box {
		if len(box.Start) != len(shape) || len(box.Count) != len(shape) {
			fail("%d ranges for a dataset of %d dimensions", len(box.Count), len(shape))
		}
		for d, size := range shape {
			if start, count := box.Start[d], box.Count[d]; start < 0 || count < 0 || count > size-start {
				fail("%w: %d to %d in dimension %d, which has %d", tensor.ErrRange, start+1, start+count, d+1, size)
			}
		}
		return Box{box.Start, slices.Clone(box.Count)}
	})
}

func (f *File) read(env *work.Env, path string, choose func(shape []int) Box) (a Array, err error) {
	err = f.view(env, path, func(j job) {
		d := j.lookup(path).dataset
		if d == nil {
			fail("it is not a dataset")
		}
		check(d.refused)
		box := choose(d.shape)
		a = j.array(d.datatype, box.Count, func(raw []byte) { j.readBox(d, raw, box) })
	})
	return a, err
}

// Attributes returns the names of an object's attributes, in order.
func (f *File) Attributes(env *work.Env, path string) (names []string, err error) {
	err = f.view(env, path, func(j job) { names = slices.Sorted(maps.Keys(j.attributes(j.lookup(path)))) })
	return names, err
}

// ReadAttribute returns the value of an object's attribute.
func (f *File) ReadAttribute(env *work.Env, path, name string) (a Array, err error) {
	err = f.view(env, path+": attribute "+name, func(j job) {
		read := j.attributes(j.lookup(path))[name]
		if read == nil {
			fail("no such attribute")
		}
		a = read()
	})
	return a, err
}

// MakeGroup makes the groups on a path that are missing.
func (f *File) MakeGroup(env *work.Env, path string) error {
	return f.change(env, path, func(w writer) { w.group(names(path)) })
}

// Write adds a dataset, and the groups on the way to it. If the path is taken,
// the error wraps [io/fs.ErrExist]. An empty tensor gets the shape (0,).
func (f *File) Write(env *work.Env, path string, t *tensor.Tensor, options Options) error {
	return f.change(env, path, func(w writer) { w.create(path, t, options) })
}

// Append adds the rows of t to a chunked dataset, converted to its type.
func (f *File) Append(env *work.Env, path string, t *tensor.Tensor) error {
	return f.change(env, path, func(w writer) { w.append(w.lookup(path), t) })
}
