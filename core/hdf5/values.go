package hdf5

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Array is the content of a dataset, of a part of one, or of an attribute.
type Array struct {
	// Shape is empty for a scalar.
	Shape []int
	// Tensor holds numbers, and is nil for strings.
	Tensor *tensor.Tensor
	// Strings are in row-major order.
	Strings []string
}

// array makes an Array of the elements that fill gives, as the file has them.
func (j job) array(t datatype, shape []int, fill func(raw []byte)) Array {
	if t.form == unreadable {
		check(unsupported("the %s type", t.name))
	}
	a, count := Array{Shape: shape}, volume(shape)
	if t.form == fixedString || t.form == heapString {
		a.Strings = must(work.Make[string](j.env, count))
		raw := must(work.Make[byte](j.env, count*t.size))
		fill(raw)
		j.decodeStrings(a.Strings, t, raw)
		return a
	}
	if count == 0 {
		a.Tensor = tensor.Empty(t.typ)
		return a
	}
	sizes, size := slices.Clone(shape), t.size
	if t.complex {
		sizes, size, count = append(sizes, 2), size/2, 2*count
	} else if len(sizes) == 0 {
		sizes = []int{1}
	}
	a.Tensor = must(tensor.New(j.env, t.typ, sizes...))
	raw := a.Tensor.Storage().Bytes()
	if t.form == oddFloat {
		raw = must(work.Make[byte](j.env, count*size))
	}
	if fill(raw); t.bigEndian {
		swap(raw, size)
	}
	switch t.form {
	case oddFloat:
		for i, numbers := 0, tensor.Data[float64](a.Tensor); i < count; i++ {
			numbers[i] = t.float.decode(raw[i*size:][:size])
		}
	case unsignedNumber:
		a.Tensor = j.widenIfNeeded(a.Tensor, raw, size)
	}
	return a
}

func volume(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// swap reverses the bytes of each number.
func swap(raw []byte, size int) {
	switch size {
	case 1:
	case 4:
		for ; len(raw) >= 4; raw = raw[4:] {
			le.PutUint32(raw, bits.ReverseBytes32(le.Uint32(raw)))
		}
	case 8:
		for ; len(raw) >= 8; raw = raw[8:] {
			le.PutUint64(raw, bits.ReverseBytes64(le.Uint64(raw)))
		}
	default:
		for number := range slices.Chunk(raw, size) {
			slices.Reverse(number)
		}
	}
}

// widenIfNeeded returns t, whose memory is raw, unless one of its unsigned numbers reads as negative.
func (j job) widenIfNeeded(t *tensor.Tensor, raw []byte, size int) *tensor.Tensor {
	top := size - 1
	for top < len(raw) && raw[top] < 0x80 {
		top += size
	}
	if top >= len(raw) {
		return t
	}
	if size == 8 {
		fail("%w: the unsigned %d does not fit in a torch.LongTensor", tensor.ErrRange, le.Uint64(raw[top-7:]))
	}
	wide := must(tensor.New(j.env, signedTypes[2*size], t.Sizes()...))
	for i, memory := 0, wide.Storage().Bytes(); i < len(raw); i += size {
		copy(memory[2*i:], raw[i:i+size])
	}
	return wide
}

func (l floatLayout) decode(raw []byte) float64 {
	field := func(first, count int) (n uint64) {
		for i := first + count - 1; i >= first; i-- {
			n = n<<1 | uint64(raw[i/8]>>(i%8)&1)
		}
		return n
	}
	used := min(l.fractionBits, 64)
	fraction, exponent := field(l.fraction+l.fractionBits-used, used), int(field(l.exponent, l.exponentBits))
	value, sign := math.Ldexp(float64(fraction), -used), 1-2*float64(field(l.sign, 1))
	infinite := value == 0
	if !l.impliedOne {
		value, infinite = 2*value, value == 0.5
	} else if exponent > 0 {
		value++
	}
	switch {
	case exponent < 1<<l.exponentBits-1:
		return sign * math.Ldexp(value, max(exponent, 1)-l.bias)
	case infinite:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

func (j job) decodeStrings(texts []string, t datatype, raw []byte) {
	heaps, total := map[uint64]map[int][]byte{}, 0
	for i := range texts {
		text := raw[i*t.size:][:t.size]
		switch {
		case t.form == heapString:
			f := fields{file: j.snapshot, data: text}
			length, address, number := f.int(4), f.address(), f.int(4)
			if length > 0 && heaps[address] == nil {
				heaps[address] = j.globalHeap(address)
			}
			if text = heaps[address][number]; len(text) < length {
				j.damaged(address, "a heap lacks string %d", number)
			}
			// Any number of elements can be one long string.
			if text, total = text[:length], total+length; total>>20 != (total-length)>>20 {
				check(j.env.Allow(total, 1))
			}
		case t.padding == zeroEnded:
			text, _, _ = bytes.Cut(text, []byte{0})
		case t.padding == zeroPadded:
			text = bytes.TrimRight(text, "\x00")
		case t.padding == spacePadded:
			text = bytes.TrimRight(text, " ")
		}
		texts[i] = string(text)
	}
}

// attributes returns a way to read each attribute of a node.
func (j job) attributes(n *node) map[string]func() Array {
	readers := map[string]func() Array{}
	for _, f := range j.members(n, attributeMessage) {
		version, flags := f.version(1, 3), f.int(1)
		sizes := [3]int{f.int(2), f.int(2), f.int(2)}
		if version == 3 {
			f.skip(1)
		}
		var parts [3]*fields // the name, the type and the shape
		for i, size := range sizes {
			if version == 1 {
				size, flags = padded(size), 0
			}
			parts[i] = f.part(size, f.what)
		}
		readers[parts[0].name()] = func() Array {
			for i, kind := range []int{datatypeMessage, dataspaceMessage} {
				if flags&(1<<i) != 0 {
					parts[i+1] = j.shared(parts[i+1], kind)
				}
			}
			t := parseType(parts[1], false)
			shape, _ := parseSpace(parts[2])
			data := f.bytes(f.product(t.size, shape...))
			return j.array(t, shape, func(raw []byte) { copy(raw, data) })
		}
	}
	return readers
}
