package loops

import (
	"math"
	"unsafe"

	"github.com/x448/float16"
)

// Type is an element type.
type Type uint8

// The element types, under Torch's names. Half is for storage only: it can be
// filled, moved and converted.
const (
	Byte   Type = iota // uint8
	Char               // int8
	Short              // int16
	Int                // int32
	Long               // int64
	Float              // float32
	Double             // float64
	Half               // IEEE 754 binary16

	typeCount
)

var (
	typeNames = [typeCount]string{"Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Half"}
	typeSizes = [typeCount]int{1, 1, 2, 4, 8, 4, 8, 2}
)

// String returns the name of t's constant, such as "Float".
func (t Type) String() string { return typeNames[t] }

// Size returns the bytes in one element.
func (t Type) Size() int { return typeSizes[t] }

// Wide returns the type in which sums of t accumulate: Long or Double.
func (t Type) Wide() Type {
	if t <= Long {
		return Long
	}
	return Double
}

type integer interface {
	uint8 | int8 | int16 | int32 | int64
}

// Floating is the Go types of Float and Double elements.
type Floating interface{ float32 | float64 }

// Real is the Go types of the elements that have arithmetic.
type Real interface{ integer | Floating }

// TypeOf returns the Type whose elements are T.
func TypeOf[T Real]() Type {
	var zero T
	switch size := unsafe.Sizeof(zero); {
	case isFloating[T]() && size == 4:
		return Float
	case isFloating[T]():
		return Double
	case size == 8:
		return Long
	case size == 4:
		return Int
	case size == 2:
		return Short
	case zero-1 < 0:
		return Char
	}
	return Byte
}

// isFloating is a constant in each instantiation.
func isFloating[T Real]() bool { return T(1)/2 != 0 }

// Scalar is a number of no element type: a float64, or an int64 that is kept
// exact. The zero Scalar is 0.
type Scalar struct {
	bits  uint64
	exact bool
}

// Number returns f as a Scalar.
func Number(f float64) Scalar { return Scalar{bits: math.Float64bits(f)} }

// Integer returns i as a Scalar, with no rounding.
func Integer(i int64) Scalar { return Scalar{bits: uint64(i), exact: true} }

// IsInteger reports whether s was made by [Integer].
func (s Scalar) IsInteger() bool { return s.exact }

// Float returns the float64 nearest to s.
func (s Scalar) Float() float64 { return Cast[float64](s) }

// Int returns s as an int64, by the rule of [FromFloat].
func (s Scalar) Int() int64 { return Cast[int64](s) }

// Cast returns s as a T. An integer wraps around; for the rest see [FromFloat].
func Cast[T Real](s Scalar) T {
	if s.exact {
		return T(int64(s.bits))
	}
	return FromFloat[T](math.Float64frombits(s.bits))
}

func scalarOf[T Real](v T) Scalar {
	if isFloating[T]() {
		return Number(float64(v))
	}
	return Integer(int64(v))
}

// FromFloat converts f as C does on x86-64, on every processor; Go's own
// conversion varies. For an integer type the fraction is dropped. NaN and
// numbers out of range become the least int64 where T is int64, and otherwise
// the least int32, whose low bits are then kept.
func FromFloat[T Real](f float64) T {
	if isFloating[T]() {
		return T(f)
	}
	whole := int64(math.MinInt64)
	if unsafe.Sizeof(T(0)) < 8 {
		whole = math.MinInt32
	}
	if math.Abs(f) < -float64(whole) {
		whole = int64(f)
	}
	return T(whole)
}

// Value is one element of some Type, held in the first bytes of a word. It is
// how a [Loop] takes its scalar arguments.
type Value uint64

// ValueOf returns s as an element of type t.
func ValueOf(t Type, s Scalar) Value {
	var v Value
	Store(t, unsafe.Pointer(&v), s)
	return v
}

func pack[T Real](x T) Value {
	var v Value
	*(*T)(unsafe.Pointer(&v)) = x
	return v
}

func unpack[T any](v Value) T { return *(*T)(unsafe.Pointer(&v)) }

// Load returns the element of type t at p.
func Load(t Type, p unsafe.Pointer) Scalar {
	switch t {
	case Byte:
		return scalarOf(*(*uint8)(p))
	case Char:
		return scalarOf(*(*int8)(p))
	case Short:
		return scalarOf(*(*int16)(p))
	case Int:
		return scalarOf(*(*int32)(p))
	case Long:
		return scalarOf(*(*int64)(p))
	case Float:
		return scalarOf(*(*float32)(p))
	case Double:
		return scalarOf(*(*float64)(p))
	default:
		return scalarOf((*(*float16.Float16)(p)).Float32())
	}
}

// Store sets the element of type t at p to s.
func Store(t Type, p unsafe.Pointer, s Scalar) {
	switch t {
	case Byte:
		*(*uint8)(p) = Cast[uint8](s)
	case Char:
		*(*int8)(p) = Cast[int8](s)
	case Short:
		*(*int16)(p) = Cast[int16](s)
	case Int:
		*(*int32)(p) = Cast[int32](s)
	case Long:
		*(*int64)(p) = Cast[int64](s)
	case Float:
		*(*float32)(p) = Cast[float32](s)
	case Double:
		*(*float64)(p) = Cast[float64](s)
	default:
		*(*float16.Float16)(p) = float16.Fromfloat32(Cast[float32](s))
	}
}

// pointer shortens the signatures of the loops.
type pointer = unsafe.Pointer

// run returns the n elements at p.
func run[T any](p pointer, n int) []T { return unsafe.Slice((*T)(p), n)[:n] }

// first returns the address of s's first element.
func first[T any](s []T) pointer { return pointer(unsafe.SliceData(s)) }
