// Package elem is the one registry from a type's name to its behaviour.
//
// A [Value] is what a container holds: nil, a boolean, a number, a string or
// an [Object]. A [Type] describes one sort of Object, and a [Registry] lists
// the types that one interpreter knows. Containers, serialization and threads
// all ask that list, so a Go type joins all three with one call:
//
//	registry.Add(elem.Define("geo.Point", 1, NewPoint, (*Point).write, (*Point).read))
//
// Its objects are then stored and fetched by reference in a tds.Hash or
// tds.Vec, shared between threads, and saved in .t7 files.
//
// # Serialization
//
// A type writes itself to a [Writer] as a sequence of fields, and reads the
// same sequence from a [Reader]. The stream records the name and version, and
// keeps identity: an object that is written twice is read once and shared.
// Reading has two steps, New and then Read, so that an object can be referred
// to while it is still being read. That is all it takes for cycles to work.
package elem

import (
	"iter"
	"maps"
)

// A Type says how the objects of one name are written and read. A Type with
// only a Name can be stored and shared, but not saved.
type Type struct {
	// Name is what TypeName returns for the objects.
	Name string

	// Version is recorded with each object and handed back to Read.
	Version int

	// Unshared says that the objects are not safe for concurrent use, so
	// threads that share other objects still copy these.
	Unshared bool

	// New returns an empty object for Read to fill.
	New func() Object

	// Write writes the contents of an object.
	Write func(o Object, w Writer) error

	// Read fills an object from New with what Write wrote at the given
	// version. The input is not to be trusted.
	Read func(o Object, r Reader, version int) error
}

// Saveable reports whether the type says how it is written and read.
func (t *Type) Saveable() bool { return t.New != nil && t.Write != nil && t.Read != nil }

// Define returns the Type whose objects have the Go type T. Method
// expressions fit write and read.
func Define[T Object](name string, version int, empty func() T, write func(T, Writer) error, read func(T, Reader, int) error) Type {
	return Type{
		Name:    name,
		Version: version,
		New:     func() Object { return empty() },
		Write: func(o Object, w Writer) error {
			typed, ok := o.(T)
			if !ok {
				return &TypeError{Want: name, Got: o.TypeName()}
			}
			return write(typed, w)
		},
		Read: func(o Object, r Reader, version int) error {
			typed, ok := o.(T)
			if !ok {
				return &TypeError{Want: name, Got: o.TypeName()}
			}
			return read(typed, r, version)
		},
	}
}

// A Registry maps names to types. The zero Registry is empty and ready.
// Lookup may be called from many goroutines, while none calls Add.
type Registry struct {
	types map[string]*Type
}

// Add registers t under its name, in place of any earlier type of that name.
func (r *Registry) Add(t Type) {
	if r.types == nil {
		r.types = make(map[string]*Type)
	}
	r.types[t.Name] = &t
}

// Lookup returns the type of the given name, which the caller must not
// change. A nil Registry has no types.
func (r *Registry) Lookup(name string) (*Type, bool) {
	if r == nil {
		return nil, false
	}
	t, ok := r.types[name]
	return t, ok
}

// All yields every type, in no set order. The caller must not change them.
func (r *Registry) All() iter.Seq[*Type] { return maps.Values(r.types) }
