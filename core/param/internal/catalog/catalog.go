// Package catalog knows ncnn's built-in layer types: their numbers, the names
// and types of their parameters, and the tensors that they read.
package catalog

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// IDs is the number of ids in a dictionary.
const IDs = 32

// The ids that every layer may carry.
const (
	ShapeHints  = 30
	FeatureMask = 31
)

// Kind is what a layer expects under an id.
type Kind uint8

// The kinds of a parameter.
const (
	Unknown Kind = iota
	Int
	Float
	String
	Ints
	Floats
	// FloatBits is an array of floats that ncnn's writer prints as the
	// integers with the same bits.
	FloatBits
)

// A Field describes one id.
type Field struct {
	Name string
	Kind Kind
}

// Flow is what is certain about a type's inputs and outputs.
type Flow uint8

// The flows.
const (
	General   Flow = iota // at least one input
	Source                // may have no input
	Unary                 // one input and one output
	SameShape             // Unary, and the output has the shape of the input
)

// A Type is one sort of layer. It is shared, and must not be changed.
type Type struct {
	Name string
	// Index is its number in a binary graph, or -1 if it is not built in.
	Index  int
	Flow   Flow
	Fields [IDs]Field
}

// Builtin reports whether ncnn defines the type.
func (t *Type) Builtin() bool { return t.Index >= 0 }

// Field describes an id. A nil Type knows none.
func (t *Type) Field(id int) Field {
	if t == nil || id < 0 || id >= IDs {
		return Field{}
	}
	return t.Fields[id]
}

// ID returns the id that has a name.
func (t *Type) ID(name string) (int, bool) {
	if t == nil || name == "" {
		return 0, false
	}
	id := slices.IndexFunc(t.Fields[:], func(f Field) bool { return f.Name == name })
	return id, id >= 0
}

type index struct {
	numbered []*Type
	named    map[string]*Type
	custom   *Type
}

var all = sync.OnceValue(func() index {
	x := index{named: map[string]*Type{}, custom: newType(-1, declaration{flow: Source})}
	for i, d := range declarations {
		t := newType(i, d)
		x.numbered, x.named[t.Name] = append(x.numbered, t), t
	}
	return x
})

func newType(index int, d declaration) *Type {
	kinds := map[string]Kind{"": Int, "f": Float, "s": String, "I": Ints, "F": Floats, "B": FloatBits}
	t := &Type{Name: d.name, Index: index, Flow: d.flow}
	t.Fields[ShapeHints], t.Fields[FeatureMask] = Field{"shape_hints", Ints}, Field{"featmask", Int}
	id := 0
	for field := range strings.FieldsSeq(d.fields) {
		if number, rest, ok := strings.Cut(field, "="); ok {
			id, _ = strconv.Atoi(number)
			field = rest
		}
		name, kind, _ := strings.Cut(field, ":")
		t.Fields[id] = Field{name, kinds[kind]}
		id++
	}
	return t
}

// Named returns the type of a name. All the names that are not built in share
// one nameless Type, which knows only the ids that every layer has.
func Named(name string) *Type {
	if t, ok := all().named[name]; ok {
		return t
	}
	return all().custom
}

// Numbered returns the built-in type with an index, or nil.
func Numbered(index int) *Type {
	if types := all().numbered; index >= 0 && index < len(types) {
		return types[index]
	}
	return nil
}

// Resembling returns the built-in name that differs from name only in case, or "".
func Resembling(name string) string {
	for _, d := range declarations {
		if strings.EqualFold(d.name, name) {
			return d.name
		}
	}
	return ""
}
