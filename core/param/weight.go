package param

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/x448/float16"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Encoding is how a weight file stores a tensor.
type Encoding uint8

// The encodings. All but Raw start with a tag that tells them apart.
const (
	Raw   Encoding = iota // float32, where the layer allows nothing else
	FP32                  // float32
	FP16                  // IEEE halves
	Int8                  // signed bytes
	Table                 // 256 float32, and a byte for each element to choose one
)

// String returns "raw", "fp32", "fp16", "int8" or "table".
func (e Encoding) String() string { return [...]string{"raw", "fp32", "fp16", "int8", "table"}[e] }

const (
	tagFP32    = 0
	tagFP32Alt = 0x0002C056
	tagFP16    = 0x01306B47
	tagInt8    = 0x000D4B38
	tableSize  = 256
)

func encodingOfTag(tag uint32) Encoding {
	switch tag {
	case tagFP32, tagFP32Alt:
		return FP32
	case tagFP16:
		return FP16
	case tagInt8:
		return Int8
	}
	return Table
}

// layout returns the bytes before the first element, and those of each element.
func (e Encoding) layout() (head, width int) {
	return [...]int{0, 4, 4, 4, 4 + 4*tableSize}[e], [...]int{4, 4, 2, 1, 1}[e]
}

// size returns the bytes that so many elements take, tag and padding included.
func (e Encoding) size(count int64) int64 {
	head, width := e.layout()
	n := int64(head) + count*int64(width)
	return n + padding(n)
}

// stored is a tensor as a file has it. Its bytes are never changed.
type stored struct {
	encoding Encoding
	count    int
	data     []byte
}

func wordAt(b []byte, i int) uint32 { return binary.LittleEndian.Uint32(b[4*i:]) }

// decode fills out with the elements from start on.
func (s stored) decode(out []float32, start int) {
	head, width := s.encoding.layout()
	in := s.data[head+start*width:]
	switch s.encoding {
	case FP16:
		for i := range out {
			out[i] = float16.Frombits(binary.LittleEndian.Uint16(in[2*i:])).Float32()
		}
	case Int8:
		for i := range out {
			out[i] = float32(int8(in[i]))
		}
	case Table:
		for i := range out {
			out[i] = math.Float32frombits(wordAt(s.data, 1+int(in[i])))
		}
	default:
		for i := range out {
			out[i] = math.Float32frombits(wordAt(in, i))
		}
	}
}

// inPieces calls f with each run of a long slice and where it starts, until f
// fails or env says to stop.
func inPieces[E any](env *work.Env, all []E, f func(piece []E, start int) error) error {
	for start := 0; start < len(all); start += pollEvery {
		if err := cmp.Or(f(all[start:min(start+pollEvery, len(all))], start), env.Err()); err != nil {
			return err
		}
	}
	return nil
}

// A Weight is one tensor of a layer. It stays as the file had it until its
// tensor is asked for, and is written back that way unless the tensor changed.
type Weight struct {
	// Encoding is how it will be stored. Where the layer's type calls for a tag
	// and this is Raw, it is stored as Int8 if its tensor is, and else as FP32.
	Encoding Encoding

	source stored
	values *tensor.Tensor
}

// NewWeight returns a weight that holds t, which may have any type and shape.
func NewWeight(t *tensor.Tensor) *Weight { return &Weight{values: t} }

// Len returns the number of elements.
func (w *Weight) Len() int {
	if w.values != nil {
		return w.values.Len()
	}
	return w.source.count
}

// Tensor returns the weight's own tensor, so that changing it changes the
// weight. One from a file is a vector of Float, or of Char for Int8.
func (w *Weight) Tensor(env *work.Env) (*tensor.Tensor, error) {
	if w.values != nil {
		return w.values, nil
	}
	if w.source.encoding == Int8 {
		t, err := tensor.New(env, tensor.Char, w.source.count)
		if err == nil && t.Len() > 0 {
			copy(t.Storage().Bytes(), w.source.data[4:])
		}
		w.values = t
		return t, err
	}
	floats, err := w.floats(env)
	if err == nil {
		w.values = tensor.From(floats)
	}
	return w.values, err
}

// floats returns the elements in order, in memory that may be the tensor's.
func (w *Weight) floats(env *work.Env) ([]float32, error) {
	if w.values == nil {
		floats, err := work.Make[float32](env, w.source.count)
		if err != nil {
			return nil, err
		}
		return floats, inPieces(env, floats, func(piece []float32, start int) error {
			w.source.decode(piece, start)
			return nil
		})
	}
	t, err := w.values, w.values.Check()
	if err == nil && (t.Type() != tensor.Float || !t.IsContiguous()) {
		t, err = tensor.Convert(env, t, tensor.Float)
	}
	if err != nil || t.Len() == 0 {
		return nil, err
	}
	return tensor.Data[float32](t), nil
}

func (w *Weight) clone(env *work.Env) (c *Weight, err error) {
	c = new(*w)
	if w.values != nil {
		c.values, err = tensor.Clone(env, w.values)
	}
	return c, err
}

// EncodingIn returns how the weight is written when it fills a slot.
func (w *Weight) EncodingIn(slot Slot) Encoding {
	switch {
	case !slot.Tagged:
		return Raw
	case w.Encoding != Raw:
		return w.Encoding
	case w.values != nil && w.values.Type() == tensor.Char:
		return Int8
	}
	return FP32
}

// encode returns the weight as a file should have it.
func (w *Weight) encode(env *work.Env, encoding Encoding) (stored, error) {
	alike := w.source.data != nil && encoding == w.source.encoding && w.Len() == w.source.count
	if alike && w.values == nil {
		return w.source, nil
	}
	floats, err := w.floats(env)
	if err != nil {
		return stored{}, err
	}
	if alike && w.source.holds(env, floats) {
		return w.source, nil
	}
	data, err := work.Make[byte](env, int(encoding.size(int64(len(floats)))))
	if err != nil {
		return stored{}, err
	}
	s := stored{encoding, len(floats), data}
	return s, s.fill(env, floats)
}

// holds reports whether floats are, bit for bit, what s decodes to.
func (s stored) holds(env *work.Env, floats []float32) bool {
	room := make([]float32, min(len(floats), pollEvery))
	return nil == inPieces(env, floats, func(piece []float32, start int) error {
		s.decode(room[:len(piece)], start)
		if !bytes.Equal(tensor.StorageFrom(piece).Bytes(), tensor.StorageFrom(room[:len(piece)]).Bytes()) {
			return errChanged
		}
		return nil
	})
}

var errChanged = errors.New("the tensor was changed")

// fill writes floats into the new bytes of s.
func (s stored) fill(env *work.Env, floats []float32) error {
	head, width := s.encoding.layout()
	if head > 0 {
		binary.LittleEndian.PutUint32(s.data, [...]uint32{FP32: tagFP32, FP16: tagFP16, Int8: tagInt8, Table: 1}[s.encoding])
	}
	if s.encoding == Table {
		return quantize(env, s.data[4:head], s.data[head:], floats)
	}
	return inPieces(env, floats, func(piece []float32, start int) error {
		out := s.data[head+start*width:]
		for i, f := range piece {
			fits := true
			switch s.encoding {
			case FP16:
				half := float16.Fromfloat32(f)
				fits = !half.IsInf(0) || Float(f).nonFinite()
				binary.LittleEndian.PutUint16(out[2*i:], half.Bits())
			case Int8:
				fits = f >= math.MinInt8 && f <= math.MaxInt8 && f == float32(int8(f))
				out[i] = byte(int8(f))
			default:
				binary.LittleEndian.PutUint32(out[4*i:], math.Float32bits(f))
			}
			if !fits {
				return fmt.Errorf("%s cannot hold the value %g", s.encoding, f)
			}
		}
		return nil
	})
}
