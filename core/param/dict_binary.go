package param

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/param/internal/catalog"
	"github.com/wicklua/wick/core/work"
)

// DecodeDict reads the binary dictionary that starts at data[offset], and
// returns the offset after it.
//
// Binary does not record which words are floats. The type of layer says, and
// where it does not, or is "", the bits are the guide. They are kept either way.
func DecodeDict(env *work.Env, data []byte, offset int, layerType string) (d *Dict, next int, err error) {
	if offset < 0 || offset > len(data) {
		return nil, 0, fmt.Errorf("offset %d is outside the %s", offset, counted(len(data), "byte"))
	}
	in := decoder{env: env, data: data, at: offset}
	d, err = in.dict(typeNamed(layerType))
	return d, in.at, err
}

// ReadDict is [DecodeDict] for a stream, of which it takes no more than the dictionary.
func ReadDict(env *work.Env, r io.Reader, layerType string) (*Dict, error) {
	in := decoder{env: env, stream: r}
	return in.dict(typeNamed(layerType))
}

// AppendBinary appends the dictionary in ncnn's binary form. The error is always nil.
func (d *Dict) AppendBinary(b []byte) ([]byte, error) { return appendRecords(b, d.list()), nil }

func appendRecords(b []byte, entries []entry) []byte {
	for _, e := range entries {
		switch id := int(e.id); {
		case e.kind == KindString:
			b = append(appendWords(b, stringKey-id, len(e.data)), e.data...)
			b = append(b, make([]byte, padding(len(e.data)))...)
		case e.kind.IsArray():
			b = append(appendWords(b, arrayKey-id, e.Len()), e.words()...)
		default:
			b = appendWords(b, id, int(int32(e.word)))
		}
	}
	return appendWords(b, endKey)
}

func appendWords(b []byte, words ...int) []byte {
	for _, word := range words {
		b = binary.LittleEndian.AppendUint32(b, uint32(word))
	}
	return b
}

// padding returns the bytes that bring n to a multiple of four.
func padding[N int | int64](n N) N { return -n & 3 }

// A decoder takes binary input from memory or, if it has one, from a stream.
type decoder struct {
	env    *work.Env
	data   []byte // all the input, or the latest piece of the stream
	stream io.Reader
	at     int
	layer  string // for errors
	steps  int
}

func (in *decoder) failAt(at int, err error) error {
	return &Error{Offset: at, Layer: in.layer, Err: err}
}

// take returns the next n bytes, which are valid until the next call.
func (in *decoder) take(n int) ([]byte, error) {
	if in.steps += 1 + n/256; in.steps >= pollEvery {
		if in.steps = 0; in.env.Err() != nil {
			return nil, in.env.Err()
		}
	}
	var err error
	rest := in.data[min(in.at, len(in.data)):]
	if in.stream != nil {
		rest, err = readUpTo(in.env, in.stream, in.data[:0], n)
		in.data = rest
	}
	if err == nil && len(rest) < n {
		err = fmt.Errorf("%w: %s needed, %d left", io.ErrUnexpectedEOF, counted(n, "byte"), len(rest))
	}
	if err != nil {
		return nil, err
	}
	in.at += n
	return rest[:n], nil
}

// readUpTo appends to b until it has limit bytes or r ends. It allocates as
// bytes arrive, so a false length costs nothing.
func readUpTo(env *work.Env, r io.Reader, b []byte, limit int) ([]byte, error) {
	const piece = 1 << 22
	for len(b) < limit {
		var err error
		if b, err = grow.Room(env, b, 1); err != nil {
			return nil, err
		}
		n, err := r.Read(b[len(b):min(cap(b), limit, len(b)+piece)])
		if b = b[:len(b)+n]; errors.Is(err, io.EOF) {
			break
		}
		if err = errors.Join(err, env.Err()); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (in *decoder) integer() (int, error) {
	b, err := in.take(4)
	if err != nil {
		return 0, err
	}
	return int(int32(binary.LittleEndian.Uint32(b))), nil
}

func (in *decoder) dict(layer *catalog.Type) (*Dict, error) {
	d := &Dict{layer: layer}
	for records := 0; ; records++ {
		start := in.at
		key, err := in.integer()
		switch {
		case err != nil:
			return nil, in.failAt(start, fmt.Errorf("the dictionary is not closed by %d: %w", endKey, err))
		case key == endKey:
			return d, nil
		case records == maxRecords:
			return nil, in.failAt(start, fmt.Errorf("the dictionary is not closed within %d records", maxRecords))
		}
		id, read := key, in.scalar
		if key <= stringKey {
			id, read = stringKey-key, in.text
		} else if key <= arrayKey {
			id, read = arrayKey-key, in.countedArray
		}
		if id < 0 || id >= catalog.IDs {
			return nil, in.failAt(start, fmt.Errorf("key %d: %w", key, idRangeError(id)))
		}
		v, err := read(layer.Field(id).Kind)
		if err != nil {
			return nil, in.failAt(start, fmt.Errorf("%s: %w", describeID(layer, id), err))
		}
		d.entries = put(d.entries, entry{Value: v, id: uint8(id), repeated: find(d.entries, id) >= 0})
	}
}

func (in *decoder) scalar(want catalog.Kind) (Value, error) {
	n, err := in.integer()
	v := Int(int32(n))
	if wantsFloats(want) && canBeFloat(v.word) || !wantsFloats(want) && !wantsInts(want) && looksFloat(v.word) {
		v.kind = KindFloat
	}
	return v, err
}

func (in *decoder) text(catalog.Kind) (Value, error) {
	n, err := in.integer()
	if err == nil {
		err = checkStringLen(n)
	}
	if err != nil {
		return Value{}, err
	}
	b, err := in.take(n + padding(n))
	if err != nil {
		return Value{}, err
	}
	return String(string(b[:n])), nil
}

func (in *decoder) countedArray(want catalog.Kind) (Value, error) {
	n, err := in.integer()
	if err != nil {
		return Value{}, err
	}
	return in.array(n, want)
}

func (in *decoder) array(n int, want catalog.Kind) (Value, error) {
	if err := checkArrayLen(n); err != nil {
		return Value{}, err
	}
	b, err := in.take(4 * n)
	if err == nil {
		err = in.env.Allow(n, 4)
	}
	if err != nil {
		return Value{}, err
	}
	v := Value{kind: KindInts, word: uint32(n), data: string(b)}
	switch {
	case wantsInts(want):
	case wantsFloats(want):
		var array arrayBuilder
		for i := range n {
			element := v.At(i)
			if canBeFloat(element.word) {
				element.kind = KindFloat
			}
			array.add(element)
		}
		v = array.finish(KindFloats)
	case v.contains(func(e Value) bool { return e.word != 0 }) && !v.contains(func(e Value) bool { return e.word != 0 && !looksFloat(e.word) }):
		v.kind = KindFloats
	}
	return v, nil
}

func wantsFloats(k catalog.Kind) bool { return k == catalog.Float || k == catalog.Floats }
func wantsInts(k catalog.Kind) bool {
	return k == catalog.Int || k == catalog.Ints || k == catalog.FloatBits
}

// canBeFloat is false for denormals and NaNs. Nobody means those: they are the
// bits of a small int that was written where a float belongs.
func canBeFloat(bits uint32) bool {
	return bits<<9 == 0 || exponent(bits) != 0 && exponent(bits) != 0xff
}

// looksFloat guesses the type of a word. The ints that it mistakes are beyond
// 500 million, and the floats are within 1e-20 of zero.
func looksFloat(bits uint32) bool {
	size := math.Abs(float64(math.Float32frombits(bits)))
	return size >= 1e-20 && size <= math.MaxFloat32
}
