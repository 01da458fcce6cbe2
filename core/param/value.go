package param

import (
	"encoding/binary"
	"math"
	"strings"
)

// Kind is the type of a [Value].
type Kind uint8

// The kinds. An array that mixes ints and floats is of KindFloats.
const (
	KindNone Kind = iota
	KindInt
	KindFloat
	KindString
	KindInts
	KindFloats
)

// String returns "int", "float", "string", "ints", "floats" or "none".
func (k Kind) String() string {
	return [...]string{"none", "int", "float", "string", "ints", "floats"}[k]
}

// IsArray reports whether k is KindInts or KindFloats.
func (k Kind) IsArray() bool { return k >= KindInts }

// A Value is a number, a string or an array of numbers. It never changes, and
// == compares types and bits. The zero Value stands for an absent id.
type Value struct {
	kind Kind
	// word is the bits of a number, or the length of an array.
	word uint32
	// data is a string, or the little-endian words of an array. In a mixed
	// array, the Kind of each element follows them.
	data string
}

// Int returns an int.
func Int(n int32) Value { return Value{kind: KindInt, word: uint32(n)} }

// Float returns a float.
func Float(f float32) Value { return Value{kind: KindFloat, word: math.Float32bits(f)} }

// String returns a string.
func String(s string) Value { return Value{kind: KindString, data: s} }

// Ints returns an array of ints.
func Ints(elements ...int32) Value { return arrayOf(KindInts, elements, Int) }

// Floats returns an array of floats.
func Floats(elements ...float32) Value { return arrayOf(KindFloats, elements, Float) }

func arrayOf[E any](empty Kind, elements []E, value func(E) Value) Value {
	var array arrayBuilder
	for _, e := range elements {
		array.add(value(e))
	}
	return array.finish(empty)
}

// Kind returns the type.
func (v Value) Kind() Kind { return v.kind }

// Number returns an int or a float, exactly, and 0 for any other kind.
func (v Value) Number() float64 {
	switch v.kind {
	case KindInt:
		return float64(int32(v.word))
	case KindFloat:
		return float64(math.Float32frombits(v.word))
	}
	return 0
}

// String returns a string as it is, and a number or an array as text spells it.
func (v Value) String() string {
	if v.kind == KindString || v.kind == KindNone {
		return v.data
	}
	return string(appendNumbers(nil, v))
}

// Len returns the length of an array, and 0 for any other kind.
func (v Value) Len() int {
	if v.kind.IsArray() {
		return int(v.word)
	}
	return 0
}

// At returns an element of an array, and panics if there is no such element.
func (v Value) At(i int) Value {
	element := Value{kind: KindInt, word: binary.LittleEndian.Uint32([]byte(v.words()[4*i : 4*i+4]))}
	if kinds := v.data[4*v.Len():]; kinds != "" {
		element.kind = Kind(kinds[i])
	} else if v.kind == KindFloats {
		element.kind = KindFloat
	}
	return element
}

func (v Value) words() string { return v.data[:4*v.Len()] }

// contains reports whether v, or an element of it, is a number that passes a test.
func (v Value) contains(test func(Value) bool) bool {
	for i := range v.Len() {
		if test(v.At(i)) {
			return true
		}
	}
	return (v.kind == KindInt || v.kind == KindFloat) && test(v)
}

func (v Value) nonFinite() bool { return v.kind == KindFloat && exponent(v.word) == 0xff }

func exponent(bits uint32) uint32 { return bits >> 23 & 0xff }

// arrayBuilder makes arrays one after another, in memory that it reuses.
type arrayBuilder struct {
	words, kinds []byte
	floats       int
}

func (b *arrayBuilder) add(element Value) {
	if b.words == nil {
		const usual = 12
		room := make([]byte, 5*usual)
		b.words, b.kinds = room[:0:4*usual], room[4*usual:][:0]
	}
	b.words = binary.LittleEndian.AppendUint32(b.words, element.word)
	b.kinds = append(b.kinds, byte(element.kind))
	if element.kind == KindFloat {
		b.floats++
	}
}

func (b *arrayBuilder) len() int { return len(b.kinds) }

// finish returns the array, which has the given kind if it has no elements.
func (b *arrayBuilder) finish(empty Kind) Value {
	v := Value{kind: KindFloats, word: uint32(b.len())}
	switch {
	case b.len() == 0:
		v.kind = empty
	case b.floats == 0:
		v.kind = KindInts
	case b.floats < b.len():
		b.words = append(b.words, b.kinds...)
	}
	v.data = string(b.words)
	*b = arrayBuilder{words: b.words[:0], kinds: b.kinds[:0]}
	return v
}

// spellable reports whether text has a way to write a string.
func spellable(s string) bool { return !strings.ContainsAny(s, "\"\n\r\x00") }
