// Package bulk saves runs of bytes of any length as fields of an object.
//
// A run is its length as a long, and then strings that add up to it. A storage
// would do as well, but a stream remembers every object that it has read, and
// so could not be scanned in bounded memory.
package bulk

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/work"
)

const pieceBytes = 1 << 20

// Write writes data as one run.
func Write(w elem.Writer, data []byte) error {
	if err := w.WriteLong(int64(len(data))); err != nil {
		return err
	}
	for piece := range slices.Chunk(data, pieceBytes) {
		if err := w.Env().Err(); err != nil {
			return err
		}
		if err := w.WriteString(unsafe.String(&piece[0], len(piece))); err != nil {
			return err
		}
	}
	return nil
}

// Read reads one run into new memory.
func Read(r elem.Reader) ([]byte, error) {
	size, err := r.ReadCount()
	if err != nil {
		return nil, err
	}
	data, err := work.Make[byte](r.Env(), size)
	if err != nil {
		return nil, err
	}
	for rest := data; len(rest) > 0; {
		piece, err := r.ReadString()
		if err == nil {
			err = r.Env().Err()
		}
		if err != nil {
			return nil, err
		}
		if len(piece) == 0 || len(piece) > len(rest) {
			return nil, fmt.Errorf("corrupt: a piece of %d bytes, where %d remain", len(piece), len(rest))
		}
		rest = rest[copy(rest, piece):]
	}
	return data, nil
}
