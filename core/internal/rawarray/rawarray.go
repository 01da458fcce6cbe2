// Package rawarray moves tensors to and from packed runs of numbers, which is
// what the exchange formats hold after their headers. Like every machine that
// wick is built for, it takes memory to be little-endian.
package rawarray

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// pieceBytes are moved between polls. Compressing them takes some 10 ms.
const pieceBytes = 1 << 18

// Array says how a file holds one array.
type Array struct {
	Encoding
	Shape       []int
	BigEndian   bool
	ColumnMajor bool
}

// Truncated returns the error for a file with fewer bytes left than something
// needs. It wraps [io.ErrUnexpectedEOF].
func Truncated(what string, need uint64, left int64) error {
	return fmt.Errorf("truncated: %s needs %d bytes, and %d are left: %w", what, need, left, io.ErrUnexpectedEOF)
}

// Bytes returns the length of the array's data.
func (a Array) Bytes() (int64, error) {
	switch {
	case len(a.Shape) > tensor.MaxDim:
		return 0, fmt.Errorf("an array of %d dimensions, where the limit is %d", len(a.Shape), tensor.MaxDim)
	case slices.ContainsFunc(a.Shape, func(n int) bool { return n < 0 }):
		return 0, fmt.Errorf("corrupt: the shape %v has a negative size", a.Shape)
	case slices.Contains(a.Shape, 0):
		return 0, nil
	}
	total := a.size
	for _, n := range a.Shape {
		if n > math.MaxInt/total {
			return 0, fmt.Errorf("corrupt: the shape %v is larger than any file", a.Shape)
		}
		total *= n
	}
	return int64(total), nil
}

// Read makes a contiguous tensor of the data that r starts with, of which it has
// at most left bytes. An array without elements becomes an empty tensor, and one
// without dimensions a vector of one element.
func (a Array) Read(env *work.Env, r io.Reader, left int64) (*tensor.Tensor, error) {
	length, err := a.Bytes()
	switch {
	case err != nil:
		return nil, err
	case length > left:
		return nil, Truncated(fmt.Sprint("an array of shape ", a.Shape), uint64(length), left)
	case length == 0:
		return tensor.Empty(a.typ), nil
	}
	storage, err := tensor.NewStorage(env, a.typ, int(length)/a.size)
	if err != nil {
		return nil, err
	}
	if err := a.fill(env, storage.Bytes(), r); err != nil {
		return nil, err
	}
	t := storage.Tensor()
	if len(a.Shape) > 1 {
		if err := t.SetStorage(env, storage, 0, a.Shape, a.strides()); err != nil {
			return nil, err
		}
	}
	return tensor.Contiguous(env, t)
}

// strides returns nil for the usual order.
func (a Array) strides() (strides []int) {
	if !a.ColumnMajor {
		return nil
	}
	step := 1
	for _, n := range a.Shape {
		strides, step = append(strides, step), step*n
	}
	return strides
}

// fill reads the elements whose memory is given.
func (a Array) fill(env *work.Env, memory []byte, r io.Reader) error {
	var narrow []byte
	if a.widen != nil {
		narrow = make([]byte, min(len(memory), pieceBytes))
	}
	for piece := range slices.Chunk(memory, pieceBytes) {
		if err := env.Err(); err != nil {
			return err
		}
		raw := piece
		if a.widen != nil {
			raw = narrow[:len(piece)/a.typ.Size()*a.size]
		}
		if _, err := io.ReadFull(r, raw); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("truncated in an array's data: %w", io.ErrUnexpectedEOF)
		} else if err != nil {
			return err
		}
		if a.BigEndian {
			for element := range slices.Chunk(raw, a.size) {
				slices.Reverse(element)
			}
		}
		if a.widen != nil {
			if err := a.widen(piece, raw); err != nil {
				return err
			}
		}
	}
	return nil
}

// Shape returns the shape that t is saved with: its sizes, or one size of 0.
func Shape(t *tensor.Tensor) []int {
	if t.Dim() == 0 {
		return []int{0}
	}
	return t.Sizes()
}

// Write writes the elements of t in row-major order, little-endian.
func Write(env *work.Env, w io.Writer, t *tensor.Tensor) error {
	t, err := tensor.Contiguous(env, t)
	if err != nil || t.Len() == 0 {
		return err
	}
	size, all := t.Type().Size(), t.Storage().Bytes()
	start, end := t.Offset()*size, (t.Offset()+t.Len())*size
	if end > len(all) {
		return fmt.Errorf("%w: the storage shrank while it was being saved", tensor.ErrRange)
	}
	for piece := range slices.Chunk(all[start:end], pieceBytes) {
		if err := env.Err(); err != nil {
			return err
		}
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
