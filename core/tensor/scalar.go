package tensor

import (
	"math"
	"unsafe"

	"github.com/x448/float16"
)

// Scalar is one number of any element type: an exact int64 or a float64, so
// that Long values never pass through floating point. The zero value is 0.
type Scalar struct {
	bits  uint64
	exact bool
}

// Number returns f as a Scalar.
func Number(f float64) Scalar { return Scalar{bits: math.Float64bits(f)} }

// Integer returns i as an exact Scalar.
func Integer(i int64) Scalar { return Scalar{bits: uint64(i), exact: true} }

// Float returns the nearest float64.
func (s Scalar) Float() float64 {
	if s.exact {
		return float64(int64(s.bits))
	}
	return math.Float64frombits(s.bits)
}

// Int returns the value without its fraction.
func (s Scalar) Int() int64 {
	if s.exact {
		return int64(s.bits)
	}
	return truncate(s.Float())
}

func truncate(f float64) int64 {
	if f >= -(1<<63) && f < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

// load reads the element of the given type at p.
func load(typ Type, p unsafe.Pointer) Scalar {
	switch typ {
	case Byte:
		return Integer(int64(*(*uint8)(p)))
	case Char:
		return Integer(int64(*(*int8)(p)))
	case Short:
		return Integer(int64(*(*int16)(p)))
	case Int:
		return Integer(int64(*(*int32)(p)))
	case Long:
		return Integer(*(*int64)(p))
	case Float:
		return Number(float64(*(*float32)(p)))
	case Double:
		return Number(*(*float64)(p))
	}
	return Number(float64((*(*float16.Float16)(p)).Float32()))
}

// store converts v to the given type and writes it at p.
func store(typ Type, p unsafe.Pointer, v Scalar) {
	switch typ {
	case Byte, Char:
		*(*uint8)(p) = uint8(v.Int())
	case Short:
		*(*int16)(p) = int16(v.Int())
	case Int:
		*(*int32)(p) = int32(v.Int())
	case Long:
		*(*int64)(p) = v.Int()
	case Float:
		*(*float32)(p) = float32(v.Float())
	case Double:
		*(*float64)(p) = v.Float()
	case Half:
		*(*float16.Float16)(p) = float16.Fromfloat32(float32(v.Float()))
	}
}
