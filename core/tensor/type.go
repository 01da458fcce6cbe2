package tensor

import (
	"github.com/x448/float16"

	"github.com/wicklua/wick/core/kernel"
)

// Type is the element type of a storage or a tensor.
type Type uint8

// The element types, under Torch's names.
const (
	Byte   = Type(kernel.Byte)   // uint8
	Char   = Type(kernel.Char)   // int8
	Short  = Type(kernel.Short)  // int16
	Int    = Type(kernel.Int)    // int32
	Long   = Type(kernel.Long)   // int64
	Float  = Type(kernel.Float)  // float32
	Double = Type(kernel.Double) // float64
	Half   = Type(kernel.Half)   // float16.Float16; stored and converted only
)

// NumTypes is the number of element types: range over it to visit them all.
const NumTypes = Half + 1

// Element is the Go type of each [Type].
type Element interface {
	uint8 | int8 | int16 | int32 | int64 | float32 | float64 | float16.Float16
}

var types = [NumTypes]struct {
	name, tensor, storage string
	size                  int
}{
	Byte:   {"Byte", "torch.ByteTensor", "torch.ByteStorage", 1},
	Char:   {"Char", "torch.CharTensor", "torch.CharStorage", 1},
	Short:  {"Short", "torch.ShortTensor", "torch.ShortStorage", 2},
	Int:    {"Int", "torch.IntTensor", "torch.IntStorage", 4},
	Long:   {"Long", "torch.LongTensor", "torch.LongStorage", 8},
	Float:  {"Float", "torch.FloatTensor", "torch.FloatStorage", 4},
	Double: {"Double", "torch.DoubleTensor", "torch.DoubleStorage", 8},
	Half:   {"Half", "torch.HalfTensor", "torch.HalfStorage", 2},
}

// String returns a name such as "Float".
func (t Type) String() string { return types[t].name }

// TensorName returns a class name such as "torch.FloatTensor".
func (t Type) TensorName() string { return types[t].tensor }

// StorageName returns a class name such as "torch.FloatStorage".
func (t Type) StorageName() string { return types[t].storage }

// Size returns the bytes in one element.
func (t Type) Size() int { return types[t].size }

// IsFloat reports whether t is Float, Double or Half.
func (t Type) IsFloat() bool { return t >= Float }

func (t Type) raw() kernel.Type { return kernel.Type(t) }

// wide returns the type in which sums of t accumulate.
func (t Type) wide() Type { return Type(t.raw().Wide()) }

// TypeOf returns the Type whose elements are E.
func TypeOf[E Element]() Type {
	var element E
	switch any(element).(type) {
	case uint8:
		return Byte
	case int8:
		return Char
	case int16:
		return Short
	case int32:
		return Int
	case int64:
		return Long
	case float32:
		return Float
	case float64:
		return Double
	}
	return Half
}
