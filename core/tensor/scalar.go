package tensor

import (
	"unsafe"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
)

// Scalar is one number of any element type: an exact int64 or a float64, so
// that Long values never pass through floating point. The zero value is 0.
type Scalar = kernel.Scalar

// Number returns f as a Scalar.
func Number(f float64) Scalar { return kernel.Number(f) }

// Integer returns i as an exact Scalar.
func Integer(i int64) Scalar { return kernel.Integer(i) }

// Decode returns the element of type t that starts b, as [Storage.Bytes] holds
// it. It panics if b is too short.
func (t Type) Decode(b []byte) Scalar {
	_ = b[t.Size()-1]
	return load(t, unsafe.Pointer(&b[0]))
}

// Encode is the reverse of [Type.Decode].
func (t Type) Encode(b []byte, v Scalar) {
	_ = b[t.Size()-1]
	store(t, unsafe.Pointer(&b[0]), v)
}

func load(typ Type, p unsafe.Pointer) Scalar { return loops.Load(typ.raw(), p) }

func store(typ Type, p unsafe.Pointer, v Scalar) { loops.Store(typ.raw(), p, v) }

// round returns v as an element of the given type would hold it.
func round(typ Type, v Scalar) Scalar {
	var element uint64
	store(typ, unsafe.Pointer(&element), v)
	return load(typ, unsafe.Pointer(&element))
}
