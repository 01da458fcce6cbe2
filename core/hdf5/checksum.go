package hdf5

import (
	"encoding/binary"
	"math/bits"
)

var le = binary.LittleEndian

// lookup3 is Bob Jenkins's hash of that name, which guards the newer structures.
func lookup3(data []byte) uint32 {
	seed := 0xdeadbeef + uint32(len(data))
	v := [3]uint32{seed, seed, seed}
	for len(data) > 0 {
		var block [12]byte
		data = data[copy(block[:], data):]
		for i := range v {
			v[i] += le.Uint32(block[4*i:])
		}
		if len(data) > 0 {
			for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
				x, y, z := &v[i%3], &v[(i+1)%3], &v[(i+2)%3]
				*x = (*x - *z) ^ bits.RotateLeft32(*z, turn)
				*z += *y
			}
			continue
		}
		for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
			x, y := &v[(i+2)%3], v[(i+1)%3]
			*x = (*x ^ y) - bits.RotateLeft32(y, turn)
		}
	}
	return v[2]
}

// fletcher32 is the checksum of a chunk: two sums of big-endian words, in ones' complement.
func fletcher32(data []byte) uint32 {
	fold := func(sum uint64) uint64 {
		if sum == 0 {
			return 0
		}
		return (sum-1)%0xffff + 1
	}
	var low, high uint64
	for len(data) > 0 {
		piece := data[:min(len(data), 1<<20)]
		data = data[len(piece):]
		for ; len(piece) >= 2; piece = piece[2:] {
			low += uint64(binary.BigEndian.Uint16(piece))
			high += low
		}
		if len(piece) == 1 {
			low += uint64(piece[0]) << 8
			high += low
		}
		low, high = fold(low), fold(high)
	}
	return uint32(high<<16 | low)
}
