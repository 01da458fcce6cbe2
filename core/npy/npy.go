// Package npy reads and writes NumPy's files: .npy, which holds one array, and
// .npz, a zip archive of named ones.
//
// Every element type is written as itself. Reading takes either byte order and
// Fortran order, and always gives a contiguous tensor. Types that tensors lack
// are widened without loss: bool to Byte, uint16 to Int, and uint32 and uint64 to
// Long. An array without dimensions becomes a vector of one element, and one
// without elements an empty tensor. [ReadArray] tells of those changes, and also
// reads strings. Objects are refused, never unpickled.
//
// The error for a file that ends early wraps [io.ErrUnexpectedEOF].
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wicklua/wick/core/internal/rawarray"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

const (
	magic = "\x93NUMPY"

	// maxHeader is all that version 1 can hold. Only record types need more.
	maxHeader = 1<<16 - 1
)

// IsArray reports whether a file that starts with these bytes is a .npy file.
func IsArray(start []byte) bool { return strings.HasPrefix(string(start), magic) }

// Read reads a .npy file of the given size. Like numpy.load, it leaves anything
// after the first array unread.
func Read(env *work.Env, r io.Reader, size int64) (*tensor.Tensor, error) {
	array, err := ReadArray(env, r, size)
	if err != nil {
		return nil, err
	}
	return array.Tensor, array.refusal()
}

// An Array is what a .npy file holds. It has one of Tensor, Strings and Unread.
type Array struct {
	Tensor *tensor.Tensor
	Change string // how Tensor differs from the array, as in "was bool, and is now uint8", or ""

	Strings []string // in row-major order
	Shape   []int    // as the file has it

	Unread error // why neither can hold it
}

// refusal returns why the array is no tensor, or nil.
func (a Array) refusal() error {
	if a.Strings != nil {
		return unsupported("strings")
	}
	return a.Unread
}

// ReadArray is [Read] for arrays of any type. Only a fault in the file is an error.
func ReadArray(env *work.Env, r io.Reader, size int64) (a Array, err error) {
	rest := &io.LimitedReader{R: r, N: size}
	text, err := readHeader(rest)
	if err != nil {
		return a, err
	}
	h, err := parseHeader(text)
	if a.Shape = h.Shape; err == nil && stringBytes(h.descriptor) > 0 {
		a.Strings, err = readStrings(env, h, rest)
	} else if err == nil {
		if h.Encoding, err = encodingOf(h.descriptor); err == nil {
			a.Tensor, err = h.Read(env, rest, rest.N)
			a.Change = h.Change()
		}
	}
	if errors.Is(err, tensor.ErrType) || errors.Is(err, tensor.ErrRange) {
		return Array{Unread: err}, nil
	}
	return a, err
}

// readHeader returns the text that follows the magic, the version and its length.
func readHeader(r *io.LimitedReader) (string, error) {
	start, err := take(r, len(magic)+2)
	if n := min(len(start), len(magic)); string(start[:n]) != magic[:n] {
		return "", fmt.Errorf("not a .npy file: it starts with %q", start)
	}
	if err != nil {
		return "", err
	}
	width := 4
	switch major, minor := start[len(magic)], start[len(magic)+1]; {
	case major < 1 || major > 3 || minor != 0:
		return "", fmt.Errorf(".npy version %d.%d is not supported: 1.0, 2.0 and 3.0 are", major, minor)
	case major == 1:
		width = 2
	}
	field, err := take(r, width)
	if err != nil {
		return "", err
	}
	length := binary.LittleEndian.Uint32(append(field, 0, 0))
	if length > maxHeader {
		return "", fmt.Errorf("a header of %d bytes, where the limit is %d", length, maxHeader)
	}
	text, err := take(r, int(length))
	return string(text), err
}

// take returns the next n bytes of the header, or those that there are and an error.
func take(r io.Reader, n int) ([]byte, error) {
	data := make([]byte, n)
	got, err := io.ReadFull(r, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = rawarray.Truncated("the header", uint64(n), int64(got))
	}
	return data[:got], err
}

// Write writes t as a .npy file of version 1.0. An empty tensor has the shape (0,).
func Write(env *work.Env, w io.Writer, t *tensor.Tensor) error {
	const before, alignment = len(magic) + 4, 64
	text := formatHeader(t)
	text += strings.Repeat(" ", alignment-1-(before+len(text))%alignment) + "\n"
	header := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text)))
	if _, err := w.Write(append(header, text...)); err != nil {
		return err
	}
	return rawarray.Write(env, w, t)
}
