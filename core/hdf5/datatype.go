package hdf5

import (
	"fmt"
	"slices"

	"github.com/wicklua/wick/core/tensor"
)

// The classes of type.
const (
	integerClass     = 0
	floatClass       = 1
	stringClass      = 3
	bitfieldClass    = 4
	compoundClass    = 6
	enumerationClass = 8
	sequenceClass    = 9
	complexClass     = 11
)

var otherClasses = map[int]string{2: "time", 5: "opaque", compoundClass: "compound", 7: "reference", sequenceClass: "variable-length", 10: "array"}

// A form is how the elements of a type are read.
type form uint8

const (
	unreadable form = iota
	plainNumber
	unsignedNumber // of more than a byte
	oddFloat       // converted bit by bit
	fixedString
	heapString
)

type datatype struct {
	name      string
	form      form
	size      int         // of an element in the file
	typ       tensor.Type // of a number
	bigEndian bool
	complex   bool // an element is two numbers
	float     floatLayout
	padding   int // of a fixed string
}

// The ways to pad a string.
const zeroEnded, zeroPadded, spacePadded = 0, 1, 2

// floatLayout is where the bits of a float are, counted from the lowest.
type floatLayout struct {
	sign, exponent, exponentBits, fraction, fractionBits, bias int
	impliedOne                                                 bool
}

var ieee = map[tensor.Type]floatLayout{
	tensor.Half:   {15, 10, 5, 0, 10, 15, true},
	tensor.Float:  {31, 23, 8, 0, 23, 127, true},
	tensor.Double: {63, 52, 11, 0, 52, 1023, true},
}

var signedTypes = map[int]tensor.Type{1: tensor.Char, 2: tensor.Short, 4: tensor.Int, 8: tensor.Long}

// parseType reads a type. One that is inside another must be a number to be of any use.
func parseType(f *fields, inner bool) datatype {
	first, flags := f.int(1), f.int(3)
	class, version := first&15, first>>4
	t := datatype{name: otherClasses[class], size: f.int(4), bigEndian: flags&1 != 0}
	if t.size == 0 || version == 0 || class > complexClass {
		f.damaged("has class %d, version %d and size %d", class, version, t.size)
	}
	switch {
	case class == integerClass || class == bitfieldClass:
		t.parseInteger(f, class == integerClass && flags&8 != 0)
	case class == floatClass:
		t.parseFloat(f, flags)
	case inner:
	case class == stringClass:
		t.name, t.form, t.padding = "string", fixedString, flags&15
	case class == sequenceClass && flags&15 == 1:
		if t.name, t.form = "string", heapString; t.size != 8+f.file.addressSize {
			f.damaged("has strings that take %d bytes", t.size)
		}
	case class == enumerationClass:
		t = parseType(f, true)
		if t.size == 1 && flags&0xffff == 2 && memberName(f, version) == "FALSE" && memberName(f, version) == "TRUE" {
			t.name, t.typ = "bool", tensor.Byte
		}
	case class == complexClass:
		t.pair(parseType(f, true))
	case class == compoundClass && flags&0xffff == 2:
		t.parsePair(f, version)
	}
	return t
}

func (t *datatype) parseInteger(f *fields, signed bool) {
	offset, precision := f.int(2), f.int(2)
	typ, exists := signedTypes[t.size]
	t.name, t.typ = fmt.Sprint("int", precision), typ
	if !signed {
		t.name = "u" + t.name
	}
	switch {
	case !exists || offset != 0 || precision != 8*t.size:
	case signed:
		t.form = plainNumber
	case t.size == 1:
		t.form, t.typ = plainNumber, tensor.Byte
	default:
		t.form = unsignedNumber
	}
}

func (t *datatype) parseFloat(f *fields, flags int) {
	const vaxOrder, implied = 0x40, 2
	f.skip(4)
	l := floatLayout{flags >> 8 & 0xff, f.int(1), f.int(1), f.int(1), f.int(1), f.int(4), flags>>4&3 == implied}
	t.name, t.float = fmt.Sprint("float", 8*t.size), l
	if flags&vaxOrder != 0 {
		t.name = "VAX " + t.name
		return
	}
	for typ, standard := range ieee {
		if l == standard && t.size == typ.Size() {
			t.form, t.typ = plainNumber, typ
			return
		}
	}
	if t.size <= 16 && l.exponentBits <= 16 && max(l.sign+1, l.exponent+l.exponentBits, l.fraction+l.fractionBits) <= 8*t.size {
		t.form, t.typ = oddFloat, tensor.Double
	}
}

func memberName(f *fields, version int) string {
	name := f.name()
	if version < 3 {
		f.skip(padded(len(name)+1) - len(name) - 1)
	}
	return name
}

// parsePair recognises h5py's complex numbers, a compound of the floats r and i.
func (t *datatype) parsePair(f *fields, version int) {
	var parts [2]datatype
	for i, want := range []string{"r", "i"} {
		name, offsetSize := memberName(f, version), 4
		if version >= 3 {
			offsetSize = bytesFor(uint64(t.size))
		}
		if name != want || f.int(offsetSize) != i*t.size/2 || version == 1 && f.bytes(28)[0] != 0 {
			return
		}
		if parts[i] = parseType(f, true); !parts[i].typ.IsFloat() {
			return
		}
	}
	if parts[0] == parts[1] {
		t.pair(parts[0])
	}
}

func (t *datatype) pair(part datatype) {
	if size := t.size; size == 2*part.size && part.typ.IsFloat() {
		*t = part
		t.name, t.size, t.complex = fmt.Sprint("complex", 8*size), size, true
	}
}

// encodeType returns the message for the elements of a tensor.
func encodeType(typ tensor.Type) []byte {
	const version, signed, implied = 1 << 4, 8, 2 << 4
	size := byte(typ.Size())
	common := []byte{size, 0, 0, 0, 0, 0, 8 * size, 0}
	l, isFloat := ieee[typ]
	switch {
	case isFloat:
		return slices.Concat([]byte{version | floatClass, implied, byte(l.sign), 0}, common,
			[]byte{byte(l.exponent), byte(l.exponentBits), 0, byte(l.fractionBits)}, le.AppendUint32(nil, uint32(l.bias)))
	case typ == tensor.Byte:
		return append([]byte{version | integerClass, 0, 0, 0}, common...)
	}
	return append([]byte{version | integerClass, signed, 0, 0}, common...)
}
