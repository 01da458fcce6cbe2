package t7

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/wicklua/wick/core/tensor"
)

// bytesOf returns the memory of a slice of numbers.
func bytesOf[T int | int32 | int64 | float64](numbers []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*int(unsafe.Sizeof(one)))
}

// readWord reads a binary number of 4 bytes, which it sign-extends, or of 8.
func (r *Reader) readWord(width int) (int64, error) {
	if len(r.unread) < width {
		if err := r.fill(width); err != nil {
			return 0, r.cutShort(err)
		}
	}
	raw := r.unread
	r.unread = raw[width:]
	if width == 4 {
		word := binary.LittleEndian.Uint32(raw)
		if r.Format.BigEndian {
			word = bits.ReverseBytes32(word)
		}
		return int64(int32(word)), nil
	}
	word := binary.LittleEndian.Uint64(raw)
	if r.Format.BigEndian {
		word = bits.ReverseBytes64(word)
	}
	return int64(word), nil
}

// ReadInt reads a 32-bit integer.
func (r *Reader) ReadInt() (int32, error) {
	if r.Format.ASCII {
		var n [1]int32
		_, err := r.readText(tensor.Int, bytesOf(n[:]))
		return n[0], err
	}
	n, err := r.readWord(4)
	return int32(n), err
}

// ReadLong reads a long, of the width that the Format gives.
func (r *Reader) ReadLong() (int64, error) {
	switch {
	case r.Format.ASCII:
		var n [1]int64
		_, err := r.readText(tensor.Long, bytesOf(n[:]))
		return n[0], err
	case r.Format.Long32:
		return r.readWord(4)
	default:
		n, err := r.readWord(8)
		if err == nil {
			r.longs.note(n)
		}
		return n, err
	}
}

// ReadCount reads a long that counts the fields to come, and refuses one that
// the rest of the source is too short for.
func (r *Reader) ReadCount() (int, error) {
	n, err := r.ReadLong()
	if err == nil {
		err = r.expect(n, 1)
	}
	return int(n), err
}

// ReadDouble reads a float64.
func (r *Reader) ReadDouble() (float64, error) {
	if r.Format.ASCII {
		var f [1]float64
		_, err := r.readText(tensor.Double, bytesOf(f[:]))
		return f[0], err
	}
	word, err := r.readWord(8)
	return math.Float64frombits(uint64(word)), err
}

// ReadElements fills data, which is the memory of elements of the given type,
// such as a storage's. It returns how many elements it read, which is all of
// them unless there is an error.
func (r *Reader) ReadElements(typ tensor.Type, data []byte) (int, error) {
	width := typ.Size()
	switch {
	case len(data) == 0:
		return 0, nil
	case r.Format.ASCII:
		return r.readText(typ, data)
	case typ == tensor.Long && (r.Format.Long32 || r.longs == noLongs):
		for i := 0; i < len(data); i += width {
			n, err := r.ReadLong()
			if err != nil {
				return i / width, err
			}
			binary.NativeEndian.PutUint64(data[i:], uint64(n))
		}
		return len(data) / width, nil
	}
	n, err := r.readFull(data)
	if r.Format.swapped() {
		reverseEach(data[:n-n%width], width)
	}
	return n / width, err
}

// elementBytes returns the least that one element takes in the source.
func (r *Reader) elementBytes(typ tensor.Type) int {
	switch {
	case r.Format.ASCII:
		return 1
	case typ == tensor.Long && r.Format.Long32:
		return 4
	default:
		return typ.Size()
	}
}
