package kernel

import "github.com/wicklua/wick/core/internal/loops"

// Type is an element type. Its methods are String, Size, which gives the bytes
// in one element, and Wide, which gives the type in which its sums accumulate.
type Type = loops.Type

// The element types, under Torch's names. Half is for storage only: it can be
// filled, moved and converted.
const (
	Byte   = loops.Byte   // uint8
	Char   = loops.Char   // int8
	Short  = loops.Short  // int16
	Int    = loops.Int    // int32
	Long   = loops.Long   // int64
	Float  = loops.Float  // float32
	Double = loops.Double // float64
	Half   = loops.Half   // IEEE 754 binary16
)

// Floating is the Go types of Float and Double elements.
type Floating = loops.Floating

// Real is the Go types of the elements that have arithmetic: those of Floating,
// uint8, int8, int16, int32 and int64.
type Real = loops.Real

// TypeOf returns the Type whose elements are T.
func TypeOf[T Real]() Type { return loops.TypeOf[T]() }

// Scalar is a number of no element type: a float64, or an int64 that is kept
// exact. Its methods are Float, Int and IsInteger. The zero Scalar is 0.
type Scalar = loops.Scalar

// Number returns f as a Scalar.
func Number(f float64) Scalar { return loops.Number(f) }

// Integer returns i as a Scalar, with no rounding.
func Integer(i int64) Scalar { return loops.Integer(i) }

// FromFloat converts f as a tensor does when it stores it: as C does on x86-64,
// on every processor.
func FromFloat[T Real](f float64) T { return loops.FromFloat[T](f) }
