package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wicklua/wick/core/internal/grow"
	"github.com/wicklua/wick/core/work"
)

// values are stored values, back to back.
type values struct {
	count int
	width int // of each, or 0 if it varies
	data  []byte
	ends  []int // of each in data, if the width varies
}

var errShort = corrupt("it ends before its values do")

func (v *values) start(i int) int {
	if v.width > 0 || i == 0 {
		return i * v.width
	}
	return v.ends[i-1]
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
		v.ends, err = grow.Append(env, v.ends, len(v.data))
	} else if len(v.data)-start != v.width {
		err = corrupt("a value has the wrong length")
	}
	return err
}

func (v *values) appendRange(env *work.Env, src *values, from, to int) (err error) {
	if v.width > 0 {
		v.data, err = grow.Append(env, v.data, src.data[from*v.width:to*v.width]...)
		v.count += to - from
		return err
	}
	for i := from; i < to && err == nil; i++ {
		err = v.add(env, src.at(i))
	}
	return err
}

func (v *values) appendAt(env *work.Env, dictionary *values, indices []uint32) (err error) {
	if v.data, err = grow.Room(env, v.data, len(indices)*v.width); err != nil {
		return err
	}
	for _, index := range indices {
		switch i := int(index); {
		case i >= dictionary.count:
			return corrupt("an index is outside its dictionary")
		case v.width == 8:
			v.data, v.count = binary.NativeEndian.AppendUint64(v.data, binary.NativeEndian.Uint64(dictionary.data[8*i:])), v.count+1
		case v.width == 4:
			v.data, v.count = binary.NativeEndian.AppendUint32(v.data, binary.NativeEndian.Uint32(dictionary.data[4*i:])), v.count+1
		default:
			if err := v.add(env, dictionary.at(i)); err != nil {
				return err
			}
		}
	}
	return nil
}

// decode replaces the values with n from src.
func (v *values) decode(env *work.Env, t *leafType, encoding format.Encoding, src []byte, n int) (err error) {
	*v = values{width: t.width, data: v.data[:0], ends: v.ends[:0]}
	isText, isInteger := t.physical >= format.ByteArray, t.physical == format.Int32 || t.physical == format.Int64
	switch {
	case n < 0:
		return errShort
	case encoding == format.Plain && t.physical == format.ByteArray:
		for v.count < n && err == nil {
			var text []byte
			if text, src, err = cutPrefixed(src); err == nil {
				err = v.add(env, text)
			}
		}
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
		if v.data, err = grow.Append(env, v.data, src[:n*t.width]...); encoding == format.ByteStreamSplit {
			for i := range v.data {
				v.data[i] = src[i%t.width*n+i/t.width]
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
