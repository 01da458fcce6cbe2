package parquet

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/work"
)

// values are stored values, back to back.
type values struct {
	count   int
	width   int // of each, or 0 if it varies
	data    []byte
	offsets []int64 // of each in data and of the end, if the width varies

	borrowed bool // whether data is a part of a page
}

var errShort = corrupt("it ends before its values do")

// view returns bytes as the numbers that they hold. Every processor that wick is
// built for is little-endian, and reads numbers at any address.
func view[T int32 | uint32 | uint64](data []byte) []T {
	var one T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(one)))
}

// reset empties v. Unless it may reuse its memory, it takes as much again.
func (v *values) reset(env *work.Env, width int, reuse bool) (err error) {
	data, offsets := v.data, v.offsets
	if v.borrowed {
		data = nil
	}
	if !reuse {
		data, err = grow.Room[byte](env, nil, len(data)+len(data)/16)
		offsets = make([]int64, 0, len(offsets)+len(offsets)/16)
	}
	*v = values{width: width, data: data[:0], offsets: append(offsets[:0], 0)}
	return err
}

func (v *values) start(i int) int {
	if v.width > 0 {
		return i * v.width
	}
	return int(v.offsets[i])
}

func (v *values) at(i int) []byte { return v.data[v.start(i):v.start(i+1)] }

// add appends one value, which is the parts joined.
func (v *values) add(env *work.Env, parts ...[]byte) (err error) {
	start := len(v.data)
	for _, part := range parts {
		if v.data, err = grow.Append(env, v.data, part...); err != nil {
			return err
		}
	}
	if v.count++; v.width == 0 {
		v.offsets, err = grow.Append(env, v.offsets, int64(len(v.data)))
	} else if len(v.data)-start != v.width {
		err = corrupt("a value has the wrong length")
	}
	return err
}

func (v *values) appendRange(env *work.Env, src *values, from, to int) (err error) {
	if v.count += to - from; v.width == 0 {
		if v.offsets, err = grow.Room(env, v.offsets, to-from); err != nil {
			return err
		}
		shift := int64(len(v.data)) - src.offsets[from]
		for _, end := range src.offsets[from+1 : to+1] {
			v.offsets = append(v.offsets, end+shift)
		}
	}
	v.data, err = grow.Append(env, v.data, src.data[src.start(from):src.start(to)]...)
	return err
}

var errIndex = corrupt("an index is outside its dictionary")

func (v *values) appendAt(env *work.Env, dictionary *values, indices []uint32) (err error) {
	if v.count += len(indices); v.width == 0 {
		return v.appendStringsAt(env, dictionary, indices)
	}
	if v.data, err = grow.Room(env, v.data, len(indices)*v.width); err != nil {
		return err
	}
	more := v.data[len(v.data):][:len(indices)*v.width]
	v.data = v.data[:len(v.data)+len(more)]
	switch v.width {
	case 8:
		return lookUp(view[uint64](more), view[uint64](dictionary.data), indices)
	case 4:
		return lookUp(view[uint32](more), view[uint32](dictionary.data), indices)
	}
	for k, i := range indices {
		if int(i) >= dictionary.count {
			return errIndex
		}
		copy(more[k*v.width:], dictionary.at(int(i)))
	}
	return nil
}

func lookUp[T any](dst, dictionary []T, indices []uint32) error {
	dst = dst[:len(indices)]
	for k, i := range indices {
		if int(i) >= len(dictionary) {
			return errIndex
		}
		dst[k] = dictionary[i]
	}
	return nil
}

func (v *values) appendStringsAt(env *work.Env, dictionary *values, indices []uint32) (err error) {
	if v.offsets, err = grow.Room(env, v.offsets, len(indices)); err != nil {
		return err
	}
	offsets, bounds, end := v.offsets, dictionary.offsets, int64(len(v.data))
	for _, i := range indices {
		if int(i) >= dictionary.count {
			return errIndex
		}
		end += bounds[i+1] - bounds[i]
		offsets = append(offsets, end)
	}
	data, err := grow.Room(env, v.data, int(end)-len(v.data))
	if err != nil {
		return err
	}
	for _, i := range indices {
		data = append(data, dictionary.data[bounds[i]:bounds[i+1]]...)
	}
	v.data, v.offsets = data, offsets
	return nil
}

// decodeStrings decodes strings that each follow their length.
func (v *values) decodeStrings(env *work.Env, src []byte, n int) error {
	if n > len(src)/4 {
		return errShort
	}
	data, err := grow.Room(env, v.data, len(src)-4*n)
	if err != nil {
		return err
	}
	offsets, err := grow.Room(env, v.offsets, n)
	for i := 0; i < n && err == nil; i++ {
		var text []byte
		text, src, err = cutPrefixed(src)
		data = append(data, text...)
		offsets = append(offsets, int64(len(data)))
	}
	v.data, v.offsets = data, offsets
	return err
}

// decode replaces the values with n from src, which they may share.
func (v *values) decode(env *work.Env, t *leafType, encoding format.Encoding, src []byte, n int) (err error) {
	_ = v.reset(env, t.width, true) // which then allocates nothing
	isText, isInteger := t.physical >= format.ByteArray, t.physical == format.Int32 || t.physical == format.Int64
	switch {
	case n < 0:
		return errShort
	case encoding == format.Plain && t.physical == format.ByteArray:
		err = v.decodeStrings(env, src, n)
	case encoding == format.Plain && t.physical == format.Boolean:
		if n > 8*len(src) {
			return errShort
		}
		if v.data, err = sized(env, v.data, n); err == nil {
			unpack(v.data, src, 1)
		}
	case encoding == format.RLE && t.physical == format.Boolean:
		if src, _, err = cutPrefixed(src); err == nil {
			v.data, err = decodeRuns(env, v.data, src, 1, n)
		}
	case (encoding == format.Plain || encoding == format.ByteStreamSplit) && t.width > 0:
		if n*t.width > len(src) {
			return errShort
		}
		if encoding == format.Plain {
			v.data, v.borrowed = src[:n*t.width], true
		} else if v.data, err = sized(env, v.data, n*t.width); err == nil {
			for b := range t.width {
				for i, piece := range src[b*n:][:n] {
					v.data[i*t.width+b] = piece
				}
			}
		}
	case encoding == format.DeltaBinaryPacked && isInteger:
		var numbers []uint64
		if numbers, _, err = decodeDeltas(env, src, n); err == nil {
			v.data, err = grow.Room(env, v.data, n*t.width+8)
		}
		for i := 0; i < n && err == nil; i++ {
			v.data = binary.LittleEndian.AppendUint64(v.data, numbers[i])[:(i+1)*t.width]
		}
	case (encoding == format.DeltaLengthByteArray || encoding == format.DeltaByteArray) && isText:
		err = v.decodeSuffixes(env, src, n, encoding == format.DeltaByteArray)
	default:
		return fmt.Errorf("its encoding, %v, is unknown for values of %v", encoding, t.physical)
	}
	v.count = n
	return err
}

// decodeSuffixes decodes strings that come after their lengths and, if they share
// a start with the one before, after the lengths of that too.
func (v *values) decodeSuffixes(env *work.Env, src []byte, n int, shared bool) (err error) {
	var prefixes, lengths []uint64
	if shared {
		if prefixes, src, err = decodeDeltas(env, src, n); err != nil {
			return err
		}
	}
	if lengths, src, err = decodeDeltas(env, src, n); err != nil {
		return err
	}
	var last []byte
	for i := range n {
		prefix, length := 0, int(uint32(lengths[i]))
		if shared {
			prefix = int(uint32(prefixes[i]))
		}
		if prefix > len(last) || length > len(src) {
			return errShort
		}
		if err := v.add(env, last[:prefix], src[:length]); err != nil {
			return err
		}
		last, src = v.at(i), src[length:]
	}
	return nil
}
