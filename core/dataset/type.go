package dataset

import (
	"fmt"
	"strings"

	"github.com/wicklua/wick/core/tensor"
)

// Type is the element type of a column.
type Type uint8

// The element types are those of tensors, and two more.
const (
	Byte   = Type(tensor.Byte)
	Char   = Type(tensor.Char)
	Short  = Type(tensor.Short)
	Int    = Type(tensor.Int)
	Long   = Type(tensor.Long)
	Float  = Type(tensor.Float)
	Double = Type(tensor.Double)
	Half   = Type(tensor.Half)
	Bool   = Type(tensor.NumTypes) // held as bytes, with 0 for false
	String = Bool + 1
)

// ParseType returns the type with the given name, in any letter case.
func ParseType(name string) (Type, error) {
	var names []string
	for t := range String + 1 {
		if strings.EqualFold(name, t.String()) {
			return t, nil
		}
		names = append(names, t.String())
	}
	return 0, fmt.Errorf("unknown type %q: the types are %s", name, strings.Join(names, ", "))
}

// String returns a name such as "Float".
func (t Type) String() string {
	switch t {
	case Bool:
		return "Bool"
	case String:
		return "String"
	}
	return tensor.Type(t).String()
}

// Size returns the bytes in one element, or 0 for String.
func (t Type) Size() int {
	if t == String {
		return 0
	}
	return t.stored().Size()
}

// IsFloat reports whether t is Float, Double or Half.
func (t Type) IsFloat() bool { return t.stored().IsFloat() }

// stored returns the type of the tensors that hold t.
func (t Type) stored() tensor.Type {
	if t >= Bool {
		return tensor.Byte
	}
	return tensor.Type(t)
}
