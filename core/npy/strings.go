package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wicklua/wick/core/internal/rawarray"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// stringBytes returns the size of each item if a descriptor is that of strings, and else 0.
func stringBytes(descriptor string) int {
	code := strings.TrimLeft(descriptor, "<>|=")
	length, err := strconv.ParseUint(code[min(1, len(code)):], 10, 24)
	switch {
	case err != nil:
	case code[0] == 'S':
		return int(length)
	case code[0] == 'U':
		return 4 * int(length)
	}
	return 0
}

// readStrings returns the items in row-major order, without the zeros that pad them.
func readStrings(env *work.Env, h header, r *io.LimitedReader) ([]string, error) {
	// As bytes, each item is one more axis, which varies fastest in either order.
	size, raw := stringBytes(h.descriptor), h.Array
	if raw.Shape = append(raw.Shape[:len(raw.Shape):len(raw.Shape)], size); raw.ColumnMajor && len(h.Shape) > 1 {
		return nil, unsupported("strings in Fortran order")
	}
	raw.Encoding, raw.ColumnMajor, raw.BigEndian = rawarray.Native(tensor.Byte), false, false
	t, err := raw.Read(env, r, r.N)
	if err != nil || t.Len() == 0 {
		return []string{}, err
	}
	texts, err := work.Make[string](env, t.Len()/size)
	if err != nil {
		return nil, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	if h.BigEndian {
		order = binary.BigEndian
	}
	wide := strings.Contains(h.descriptor, "U")
	for i := range texts {
		item := t.Storage().Bytes()[i*size:][:size]
		if wide {
			text := item[:0] // UTF-8 is never the longer
			for at := 0; at < size; at += 4 {
				character := rune(order.Uint32(item[at:]))
				if !utf8.ValidRune(character) {
					return nil, unsupported(fmt.Sprintf("strings with the code %#x, which is no character", uint32(character)))
				}
				text = utf8.AppendRune(text, character)
			}
			item = text
		}
		texts[i] = string(bytes.TrimRight(item, "\x00"))
	}
	return texts, env.Err()
}
