// Package blob reads and writes tensors and cursors as Caffe2's BlobProto, byte
// for byte as Caffe2 writes them.
package blob

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/wicklua/wick/core/dataset"
	"github.com/wicklua/wick/core/work"
)

// The fields of a BlobProto.
const (
	blobName    = 1
	blobType    = 2
	blobTensor  = 3
	blobContent = 4
)

// Its types.
const (
	typeTensor = "Tensor"
	typeCursor = "std::unique_ptr<TreeCursor>"
)

// A Blob is a named tensor or cursor. Exactly one of the two is set.
type Blob struct {
	Name   string
	Tensor *Tensor
	Cursor *Cursor
}

// A Tensor is Caffe2's, which may have no dimensions, or sizes of 0.
type Tensor struct {
	Dims []int

	// Values has the elements in row-major order, whatever its own shape.
	Values dataset.Column

	// Uint16 says that Values, which are Int, are stored in 16 bits.
	Uint16 bool
}

// A Cursor is the fields of a dataset, and what [dataset.Cursor.Offsets] returns.
type Cursor struct {
	Fields  []string
	Offsets []int
}

// Marshal returns the blob's bytes.
func (b Blob) Marshal(env *work.Env) ([]byte, error) {
	out := appendBytes(nil, blobName, []byte(b.Name))
	if b.Cursor == nil {
		message, err := b.Tensor.marshal(env, b.Name, true)
		return appendBytes(appendBytes(out, blobType, []byte(typeTensor)), blobTensor, message), err
	}
	out = appendBytes(out, blobType, []byte(typeCursor))
	if n := len(b.Cursor.Offsets); n > 0 {
		offsets := make([]int64, n)
		for i, offset := range b.Cursor.Offsets {
			offsets[i] = int64(offset)
		}
		message, err := (&Tensor{Dims: []int{n}, Values: dataset.FromSlice(offsets)}).marshal(env, "", false)
		if err != nil {
			return nil, err
		}
		out = appendBytes(out, blobTensor, message)
	}
	var content []byte
	for _, name := range b.Cursor.Fields {
		if strings.ContainsFunc(name, isSpace) {
			return nil, fmt.Errorf("the field %q has a space in its name, which a BlobProto would read as two", name)
		}
		content = append(append(content, name...), ' ')
	}
	return appendBytes(out, blobContent, content), nil
}

func isSpace(r rune) bool { return r <= unicode.MaxASCII && unicode.IsSpace(r) }

// Unmarshal reads one blob, or the segments of a tensor in any order, into which
// Caffe2's stores split those of over a million elements.
func Unmarshal(env *work.Env, messages ...[]byte) (Blob, error) {
	var b Blob
	var segments []segment
	for _, message := range messages {
		var typ string
		var tensor, content []byte
		err := eachField(message, func(number protowire.Number, value []byte) error {
			switch number {
			case blobName:
				b.Name = string(value)
			case blobType:
				typ = string(value)
			case blobTensor:
				tensor = value
			case blobContent:
				content = value
			}
			return nil
		})
		switch {
		case err != nil:
			return Blob{}, err
		case typ == typeCursor && content != nil && len(messages) == 1:
			b.Cursor, err = unmarshalCursor(env, tensor, content)
			return b, err
		case typ != typeTensor || tensor == nil:
			return Blob{}, fmt.Errorf("the BlobProto of type %.60q holds neither a tensor nor a cursor", typ)
		}
		s, err := unmarshalSegment(env, tensor)
		if err != nil {
			return Blob{}, err
		}
		segments = append(segments, s)
	}
	if len(segments) == 0 {
		return Blob{}, errors.New("there is no BlobProto to read")
	}
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.begin, b.begin) })
	var err error
	b.Tensor, err = join(env, segments)
	return b, err
}

func unmarshalCursor(env *work.Env, tensor, content []byte) (*Cursor, error) {
	c := &Cursor{Fields: strings.FieldsFunc(string(content), isSpace)}
	if tensor == nil {
		return c, nil
	}
	s, err := unmarshalSegment(env, tensor)
	if err != nil {
		return nil, err
	}
	if s.Values.Type() != dataset.Long {
		return nil, fmt.Errorf("the offsets of a cursor are %v, not Long", s.Values.Type())
	}
	for i := range s.Values.Len() {
		c.Offsets = append(c.Offsets, int(s.Values.At(i).Int()))
	}
	return c, nil
}

func appendBytes(dst []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(dst, number, protowire.BytesType), value)
}

func appendInt(dst []byte, number protowire.Number, value int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(dst, number, protowire.VarintType), uint64(value))
}

// eachField visits the fields of a message. A value has no length before it, so
// that one number looks the same as a packed run of them.
func eachField(message []byte, visit func(number protowire.Number, value []byte) error) error {
	for len(message) > 0 {
		number, wire, n := protowire.ConsumeTag(message)
		if n >= 0 {
			message = message[n:]
			n = protowire.ConsumeFieldValue(number, wire, message)
		}
		if n < 0 {
			return fmt.Errorf("corrupt BlobProto: %w", protowire.ParseError(n))
		}
		value := message[:n]
		if wire == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		if err := visit(number, value); err != nil {
			return err
		}
		message = message[n:]
	}
	return nil
}
