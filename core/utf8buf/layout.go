package utf8buf

import (
	"encoding/binary"
	"fmt"

	"github.com/wicklua/wick/core/work"
)

const offsetBytes = 8

// Bytes returns s in ND4J's layout: the offsets as little-endian int64s that
// start at 0, then the strings. The number of strings is not stored.
func (s Strings) Bytes(env *work.Env) ([]byte, error) {
	header := (s.Len() + 1) * offsetBytes
	out, err := work.Make[byte](env, header+len(s.data))
	if err != nil {
		return nil, err
	}
	for i, offset := range s.offsets {
		binary.LittleEndian.PutUint64(out[i*offsetBytes:], uint64(offset-s.offsets[0]))
	}
	copy(out[header:], s.data)
	return out, nil
}

// FromBytes reads n strings in the layout that [Strings.Bytes] writes. It
// checks that the header fits, starts at 0, never decreases and ends within
// layout; bytes after the last string are ignored. The result shares the
// strings' bytes with layout, which must not change afterwards.
func FromBytes(env *work.Env, layout []byte, n int) (Strings, error) {
	if n < 0 {
		return Strings{}, fmt.Errorf("invalid count of strings: %d", n)
	}
	if n >= len(layout)/offsetBytes {
		return Strings{}, fmt.Errorf("the header of %d strings does not fit in %d bytes", n, len(layout))
	}
	offsets, err := work.Make[int64](env, n+1)
	if err != nil {
		return Strings{}, err
	}
	data := layout[len(offsets)*offsetBytes:]
	var end int64
	for i := range offsets {
		offset := int64(binary.LittleEndian.Uint64(layout[i*offsetBytes:]))
		switch {
		case i == 0 && offset != 0:
			return Strings{}, fmt.Errorf("the header starts at %d, not at 0", offset)
		case offset < end:
			return Strings{}, fmt.Errorf("the header decreases at string %d, from %d to %d", i, end, offset)
		case offset > int64(len(data)):
			return Strings{}, fmt.Errorf("string %d ends at byte %d, but only %d follow the header", i, offset, len(data))
		}
		offsets[i], end = offset, offset
	}
	return Strings{offsets, data[:end:end]}, nil
}
