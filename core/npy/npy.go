// Package npy reads and writes NumPy's files: .npy, which holds one array, and
// .npz, a zip archive of named ones.
//
// Every element type is written as itself. Reading takes either byte order and
// Fortran order, and always gives a contiguous tensor. Types that tensors lack
// are widened without loss: bool to Byte, uint16 to Int, and uint32 and uint64 to
// Long. An array without dimensions becomes a vector of one element, and one
// without elements an empty tensor. Objects are refused, never unpickled.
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
	rest := &io.LimitedReader{R: r, N: size}
	header, err := readHeader(rest)
	if err != nil {
		return nil, err
	}
	array, err := parseHeader(header)
	if err != nil {
		return nil, err
	}
	return array.Read(env, rest, rest.N)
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
