package t7

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// A Format says how numbers are laid down. The zero Format is what Torch7
// wrote on a 64-bit PC.
type Format struct {
	// ASCII writes numbers as text. Bytes and chars stay raw.
	ASCII bool
	// NoSpacing leaves out the spaces and newlines between text numbers.
	NoSpacing bool
	// BigEndian puts the high byte of a binary number first.
	BigEndian bool
	// Long32 gives a binary long 4 bytes, as 32-bit systems and Windows did.
	Long32 bool
}

// swapped reports whether binary numbers are in the reverse of memory's order.
func (f Format) swapped() bool {
	bigEndianCPU := binary.NativeEndian.Uint16([]byte{0, 1}) == 1
	return f.BigEndian != bigEndianCPU
}

// reverseEach reverses the bytes of every element of the given width.
func reverseEach(data []byte, width int) {
	for element := range slices.Chunk(data, width) {
		slices.Reverse(element)
	}
}

// A Tag is the number that starts a value and gives its type.
type Tag int32

// The tags. Torch7 changed the layout of functions twice, and reads all three.
const (
	TagNil            Tag = 0
	TagNumber         Tag = 1
	TagString         Tag = 2
	TagTable          Tag = 3
	TagObject         Tag = 4
	TagBoolean        Tag = 5
	TagOldestFunction Tag = 6 // no index; upvalues are a list of values
	TagOlderFunction  Tag = 7 // upvalues are a list of values
	TagFunction       Tag = 8 // upvalues are a list of {name=, id=, value=}
	tagCount              = 9
)

// IsScalar reports whether the tag is that of nil, a number, a string or a
// boolean.
func (t Tag) IsScalar() bool { return t <= TagString || t == TagBoolean }

// MaxDepth is how deeply values may nest, in either direction.
const MaxDepth = 20_000

var (
	// ErrTruncated is the cause when the input ends too soon.
	ErrTruncated = errors.New("truncated")

	// ErrTooDeep is the cause when values nest beyond MaxDepth.
	ErrTooDeep = fmt.Errorf("values are nested more than %d deep", MaxDepth)
)

// An Error is a fault in the input, with its place.
type Error struct {
	Name   string // of the file; may be empty
	Offset int64  // in bytes, from 0
	Err    error
}

func (e *Error) Error() string {
	if e.Name == "" {
		return fmt.Sprintf("offset %d: %v", e.Offset, e.Err)
	}
	return fmt.Sprintf("%s: offset %d: %v", e.Name, e.Offset, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// nesting counts the values that are open in a stream.
type nesting struct{ depth int }

// enter starts a nested value, or fails with [ErrTooDeep].
func (n *nesting) enter() error {
	if n.depth >= MaxDepth {
		return ErrTooDeep
	}
	n.depth++
	return nil
}

// leave ends the value that a successful enter started.
func (n *nesting) leave() { n.depth-- }

const (
	// bufferSize is the most that a Reader or Writer holds.
	bufferSize = 64 << 10
	// pieceSize is the most that moves between two looks at the Env.
	pieceSize = 4 << 20
)
