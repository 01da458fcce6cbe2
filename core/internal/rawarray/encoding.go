package rawarray

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wicklua/wick/core/tensor"
)

// An Encoding is how a file holds one number, and the element type that can
// hold every such number exactly.
type Encoding struct {
	size int
	typ  tensor.Type
	// widen turns little-endian numbers into elements. It is nil if they are the same.
	widen func(elements, raw []byte) error
	name  string // of an encoding that is widened
}

// Native returns the encoding of an element type.
func Native(typ tensor.Type) Encoding { return Encoding{size: typ.Size(), typ: typ} }

// The encodings that are not those of an element type.
var (
	Bool       = Encoding{1, tensor.Byte, widenBool, "bool"}
	Uint16     = Encoding{2, tensor.Int, placeAt(0, 2, 4), "uint16"}
	Uint32     = Encoding{4, tensor.Long, placeAt(0, 4, 8), "uint32"}
	Uint64     = Encoding{8, tensor.Long, widenUint64, "uint64"}
	Bfloat16   = Encoding{2, tensor.Float, placeAt(2, 2, 4), "bfloat16"}     // the upper half of a float32
	Float8E5M2 = Encoding{1, tensor.Half, placeAt(1, 1, 2), "float8 (e5m2)"} // the upper half of a float16
	Float8E4M3 = Encoding{1, tensor.Float, widenE4M3, "float8 (e4m3)"}
)

// placeAt widens numbers by putting their bytes at an offset in zeroed elements.
func placeAt(offset, from, to int) func(elements, raw []byte) error {
	return func(elements, raw []byte) error {
		for b := range from {
			for i, at := b, offset+b; i < len(raw); i, at = i+from, at+to {
				elements[at] = raw[i]
			}
		}
		return nil
	}
}

func widenBool(elements, raw []byte) error {
	for i, b := range raw {
		elements[i] = min(b, 1)
	}
	return nil
}

func widenUint64(elements, raw []byte) error {
	for i := 0; i < len(raw); i += 8 {
		if n := binary.LittleEndian.Uint64(raw[i:]); n > math.MaxInt64 {
			return fmt.Errorf("%w: the unsigned %d does not fit in a torch.LongTensor", tensor.ErrRange, n)
		}
	}
	copy(elements, raw)
	return nil
}

// widenE4M3 reads a sign, four bits of exponent biased by 7, and three of
// fraction. The format has no infinities, and NaN is all seven bits set.
func widenE4M3(elements, raw []byte) error {
	for i, b := range raw {
		var bits uint32
		switch magnitude := uint32(b & 0x7f); {
		case magnitude == 0x7f:
			bits = 0x7fc00000
		case magnitude < 8:
			bits = math.Float32bits(float32(magnitude) * 0x1p-9)
		default:
			bits = magnitude<<20 + (127-7)<<23
		}
		binary.LittleEndian.PutUint32(elements[4*i:], bits|uint32(b&0x80)<<24)
	}
	return nil
}

// typeNames are NumPy's.
var typeNames = [tensor.NumTypes]string{
	tensor.Byte: "uint8", tensor.Char: "int8", tensor.Short: "int16", tensor.Int: "int32", tensor.Long: "int64",
	tensor.Half: "float16", tensor.Float: "float32", tensor.Double: "float64",
}

// Change says how the array's tensor differs from it, as in "was bool, and is now uint8", or is "".
func (a Array) Change() string {
	var changes []string
	if a.widen != nil {
		changes = append(changes, fmt.Sprintf("was %s, and is now %s", a.name, typeNames[a.typ]))
	}
	if len(a.Shape) == 0 {
		changes = append(changes, "had no dimensions, and is now a vector of one element")
	} else if len(a.Shape) > 1 && slices.Contains(a.Shape, 0) {
		changes = append(changes, fmt.Sprintf("had the shape %v, and now has [0]", a.Shape))
	}
	return strings.Join(changes, "; it ")
}
