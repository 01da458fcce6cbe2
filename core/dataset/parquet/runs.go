package parquet

import (
	"encoding/binary"

	"github.com/wicklua/wick/core/work"
)

// cutPrefixed splits off the bytes that follow a 4-byte count of them.
func cutPrefixed(src []byte) (counted, rest []byte, _ error) {
	if len(src) < 4 || int64(binary.LittleEndian.Uint32(src)) > int64(len(src)-4) {
		return nil, nil, errShort
	}
	end := 4 + int(binary.LittleEndian.Uint32(src))
	return src[4:end], src[end:], nil
}

// A scanner takes varints and bytes from the front of rest, and zeros once it has run short.
type scanner struct {
	rest  []byte
	short bool
}

func (s *scanner) unsigned() uint64 {
	u, n := binary.Uvarint(s.rest)
	s.rest, s.short = s.rest[max(n, 0):], s.short || n <= 0
	return u
}

func (s *scanner) zigzag() uint64 {
	u := s.unsigned()
	return u>>1 ^ -(u & 1)
}

// bytes takes n bytes, or else as few as least: writers may leave out the
// padding of the last group.
func (s *scanner) bytes(n, least int) []byte {
	n = min(n, len(s.rest))
	taken := s.rest[:n]
	s.rest, s.short = s.rest[n:], s.short || n < least
	return taken
}

// unpack fills dst with numbers of the given width, lowest bit first. Bits past
// the end of src are zeros.
func unpack[T uint8 | uint32 | uint64](dst []T, src []byte, width int) {
	mask, i := uint64(1)<<width-1, 0
	// Eight numbers take width bytes, and four short ones come from one word.
	for at, shift := 0, uint(width)&63; width <= 16 && i+8 <= len(dst) && at+16 <= len(src); i, at = i+8, at+width {
		group, eight := (*[16]byte)(src[at:]), (*[8]T)(dst[i:])
		low, high := binary.LittleEndian.Uint64(group[:]), binary.LittleEndian.Uint64(group[width/2:])>>(width&1*4)
		eight[0], eight[4], low, high = T(low&mask), T(high&mask), low>>shift, high>>shift
		eight[1], eight[5], low, high = T(low&mask), T(high&mask), low>>shift, high>>shift
		eight[2], eight[6], low, high = T(low&mask), T(high&mask), low>>shift, high>>shift
		eight[3], eight[7] = T(low&mask), T(high&mask)
	}
	for ; i < len(dst); i++ {
		at, shift := i*width/8, i*width%8
		if width <= 56 && at+8 <= len(src) {
			dst[i] = T(binary.LittleEndian.Uint64(src[at:]) >> shift & mask)
			continue
		}
		var window [9]byte
		copy(window[:], src[min(at, len(src)):])
		dst[i] = T((binary.LittleEndian.Uint64(window[:])>>shift | uint64(window[8])<<(64-shift)) & mask)
	}
}

// fill sets all of dst to a value, in ever longer copies.
func fill[T any](dst []T, value T) {
	const short = 16
	for i := range dst[:min(len(dst), short)] {
		dst[i] = value
	}
	for done := short; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}

// decodeRuns decodes n numbers from Parquet's hybrid of repeated and bit-packed runs.
func decodeRuns[T uint8 | uint32](env *work.Env, room []T, src []byte, width, n int) ([]T, error) {
	all, err := sized(env, room, n)
	if err != nil || width == 0 {
		clear(all)
		return all, err
	}
	s := scanner{rest: src, short: width > 32}
	for dst := all; len(dst) > 0 && !s.short; {
		header := s.unsigned()
		count := int(min(header>>1, maxPageEntries))
		if header&1 != 0 {
			run := dst[:min(8*count, len(dst))]
			unpack(run, s.rest, width)
			s.bytes(count*width, (len(run)*width+7)/8)
			dst = dst[len(run):]
			continue
		}
		var value uint32
		for i, b := range s.bytes((width+7)/8, (width+7)/8) {
			value |= uint32(b) << (8 * i)
		}
		run := dst[:min(count, len(dst))]
		fill(run, T(value&(1<<width-1)))
		dst = dst[len(run):]
	}
	if s.short {
		return nil, errShort
	}
	return all, nil
}

// decodeDeltas decodes n numbers that are stored as bit-packed differences, and
// returns the bytes after them.
func decodeDeltas(env *work.Env, src []byte, n int) (_ []uint64, rest []byte, _ error) {
	s := scanner{rest: src}
	block, parts, total, last := s.unsigned(), s.unsigned(), s.unsigned(), s.zigzag()
	if s.short || n < 1 || total != uint64(n) || parts == 0 || block == 0 || block > maxPageEntries || block%parts != 0 {
		return nil, nil, corrupt("its differences have an invalid header")
	}
	all, err := work.Make[uint64](env, n)
	if err != nil {
		return nil, nil, err
	}
	all[0] = last
	for dst, size := all[1:], int(block/parts); len(dst) > 0 && !s.short; {
		least := s.zigzag()
		for _, width := range s.bytes(int(parts), int(parts)) {
			if len(dst) == 0 {
				break
			}
			run := dst[:min(size, len(dst))]
			s.short = s.short || width > 64
			unpack(run, s.bytes(size*int(width)/8, (len(run)*int(width)+7)/8), int(width))
			for i := range run {
				last += least + run[i]
				run[i] = last
			}
			dst = dst[len(run):]
		}
	}
	if s.short {
		return nil, nil, errShort
	}
	return all, s.rest, nil
}
