package tensor

import (
	"unsafe"

	"github.com/wicklua/wick/core/kernel"
)

// Scalar is one number of any element type: an exact int64 or a float64, so
// that Long values never pass through floating point. The zero value is 0.
type Scalar = kernel.Scalar

// Number returns f as a Scalar.
func Number(f float64) Scalar { return kernel.Number(f) }

// Integer returns i as an exact Scalar.
func Integer(i int64) Scalar { return kernel.Integer(i) }

func load(typ Type, p unsafe.Pointer) Scalar { return kernel.Load(typ.raw(), p) }

func store(typ Type, p unsafe.Pointer, v Scalar) { kernel.Store(typ.raw(), p, v) }

// round returns v as an element of the given type would hold it.
func round(typ Type, v Scalar) Scalar {
	var element uint64
	store(typ, unsafe.Pointer(&element), v)
	return load(typ, unsafe.Pointer(&element))
}
