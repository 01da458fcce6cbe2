package elem

import (
	"fmt"
	"strconv"
)

// An Object is a Go value that scripts hold by reference, such as a tensor or
// a container. It is normally a pointer, and must be comparable: two objects
// are the same when == says so.
type Object interface {
	// TypeName returns the name that scripts see and files record, such as
	// "torch.FloatTensor".
	TypeName() string
}

// Kind tells which of its five forms a Value has.
type Kind uint8

// The kinds of Value.
const (
	NilKind Kind = iota
	BoolKind
	NumberKind
	StringKind
	ObjectKind
)

// A Value is nil, a boolean, a number, a string or an Object. The zero Value
// is nil. Values are immutable, compare with ==, and are made without
// allocating.
type Value struct {
	kind   Kind
	number float64
	text   string
	object Object
}

// Bool returns b as a Value.
func Bool(b bool) Value {
	if b {
		return Value{kind: BoolKind, number: 1}
	}
	return Value{kind: BoolKind}
}

// Number returns f as a Value.
func Number(f float64) Value { return Value{kind: NumberKind, number: f} }

// String returns s, which may hold any bytes, as a Value.
func String(s string) Value { return Value{kind: StringKind, text: s} }

// Ref returns a Value that refers to o, or the nil Value if o is nil.
func Ref(o Object) Value {
	if o == nil {
		return Value{}
	}
	return Value{kind: ObjectKind, object: o}
}

// Kind returns the form of v.
func (v Value) Kind() Kind { return v.kind }

// IsNil reports whether v is nil.
func (v Value) IsNil() bool { return v.kind == NilKind }

// Bool reports whether v is the boolean true.
func (v Value) Bool() bool { return v.kind == BoolKind && v.number != 0 }

// Number returns the number in v, or 0 if v is of another kind.
func (v Value) Number() float64 {
	if v.kind != NumberKind {
		return 0
	}
	return v.number
}

// Text returns the string in v, or "" if v is of another kind.
func (v Value) Text() string { return v.text }

// Object returns the object in v, or nil if v is of another kind.
func (v Value) Object() Object { return v.object }

// TypeName returns "nil", "boolean", "number", "string" or the type name of
// the object.
func (v Value) TypeName() string {
	if v.kind == ObjectKind {
		return v.object.TypeName()
	}
	return [...]string{"nil", "boolean", "number", "string"}[v.kind]
}

// String describes v for a message: a string is quoted, and an object is named
// by its type.
func (v Value) String() string {
	switch v.kind {
	case BoolKind:
		return strconv.FormatBool(v.Bool())
	case NumberKind:
		return fmt.Sprintf("%.14g", v.number)
	case StringKind:
		return strconv.Quote(v.text)
	default:
		return v.TypeName()
	}
}
