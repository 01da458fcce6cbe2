package pointer

import (
	"strings"

	"github.com/wicklua/wick/core/tensor"
)

// Element is one of C's arithmetic types, or void.
type Element struct {
	// Name is the type as C spells it.
	Name string
	// Type is the element type of the same size and kind.
	Type tensor.Type
	// unsigned marks the unsigned twin of a signed Type.
	unsigned bool
}

// Void has the size of a byte, and no values.
var Void = &Element{Name: "void", Type: tensor.Byte}

var elements = []*Element{
	tensor.Byte:     {Name: "unsigned char", Type: tensor.Byte},
	tensor.Char:     {Name: "char", Type: tensor.Char},
	tensor.Short:    {Name: "short", Type: tensor.Short},
	tensor.Int:      {Name: "int", Type: tensor.Int},
	tensor.Long:     {Name: "long", Type: tensor.Long},
	tensor.Float:    {Name: "float", Type: tensor.Float},
	tensor.Double:   {Name: "double", Type: tensor.Double},
	tensor.Half:     {Name: "half", Type: tensor.Half},
	tensor.NumTypes: Void,
	{Name: "unsigned short", Type: tensor.Short, unsigned: true},
	{Name: "unsigned int", Type: tensor.Int, unsigned: true},
	{Name: "unsigned long", Type: tensor.Long, unsigned: true},
}

// synonyms holds the other spellings, as on 64-bit Linux.
var synonyms = map[string]string{
	"signed char": "char", "int8_t": "char", "uint8_t": "unsigned char", "bool": "unsigned char",
	"short int": "short", "int16_t": "short", "uint16_t": "unsigned short",
	"signed int": "int", "int32_t": "int", "unsigned": "unsigned int", "uint32_t": "unsigned int",
	"long int": "long", "long long": "long", "int64_t": "long", "intptr_t": "long", "ptrdiff_t": "long", "ssize_t": "long",
	"unsigned long long": "unsigned long", "uint64_t": "unsigned long", "uintptr_t": "unsigned long", "size_t": "unsigned long",
}

// Named returns the type that words spell, or nil.
func Named(words []string) *Element {
	name := strings.Join(words, " ")
	for _, e := range elements {
		if e.Name == name || e.Name == synonyms[name] {
			return e
		}
	}
	return nil
}
