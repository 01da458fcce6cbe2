package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// quickBits is the length of the codes that one look-up finds.
const quickBits = 10

// huffman is a canonical code (annex C).
type huffman struct {
	// quick has length<<8 | symbol for each prefix, or 0 if the code is longer.
	quick [1 << quickBits]uint16
	// For each length, limit is the first code that is too large, and base what
	// to add to a code to find it in symbols.
	limit, base [17]int
	symbols     []byte
}

// readTables reads Huffman tables (B.2.4.2).
func (d *decoder) readTables(body []byte) error {
	malformed := errors.New("a Huffman table is malformed")
	for len(body) > 0 {
		class, index := body[0]>>4, body[0]&15
		if len(body) < 17 || class > 1 || index > 3 {
			return malformed
		}
		h, code, total := &huffman{symbols: body[17:]}, 0, 0
		for length := 1; length <= 16; length++ {
			count := int(body[length])
			if code+count > 1<<length || total+count > len(h.symbols) {
				return malformed
			}
			h.limit[length], h.base[length] = code+count, total-code
			if spare := quickBits - length; spare >= 0 {
				for i := range count << spare {
					h.quick[code<<spare+i] = uint16(length)<<8 | uint16(h.symbols[total+i>>spare])
				}
			}
			code, total = (code+count)<<1, total+count
		}
		d.tables[class][index], body = h, body[17+total:]
	}
	return nil
}

// find returns length<<8 | symbol for the code at the top of bits.
func (h *huffman) find(bits uint64) uint16 {
	if entry := h.quick[bits>>(64-quickBits)]; entry != 0 {
		return entry
	}
	return h.findLong(bits)
}

// findLong takes bits that are no code for the symbol 0, as libjpeg does.
func (h *huffman) findLong(bits uint64) uint16 {
	for length := quickBits + 1; length <= 16; length++ {
		if code := int(bits >> (64 - length)); code < h.limit[length] {
			return uint16(length)<<8 | uint16(h.symbols[code+h.base[length]])
		}
	}
	return 16 << 8
}

// bitReader reads the data between two markers.
//
// The data is copied without its stuffed bytes, and followed by more zeros than
// one block can consume, so that the end is looked for only after each block.
type bitReader struct {
	data    []byte
	at, end uint // in bits
}

const padding = 64*4 + 16

// entropyData returns the bits up to the next marker, and leaves d there.
func (d *decoder) entropyData() bitReader {
	data := d.entropy[:0]
	for d.at < len(d.data) {
		rest := d.data[d.at:]
		n := bytes.IndexByte(rest, 0xff)
		if n < 0 {
			n = len(rest)
		}
		data, d.at = append(data, rest[:n]...), d.at+n
		if n+1 >= len(rest) || rest[n+1] != 0 {
			break
		}
		data, d.at = append(data, 0xff), d.at+2
	}
	d.entropy = append(data, make([]byte, padding)...)
	return bitReader{data: d.entropy, end: 8 * uint(len(data))}
}

// peek returns at least 57 bits from a place, at the top of a word.
func peek(data []byte, at uint) uint64 { return binary.BigEndian.Uint64(data[at>>3:]) << (at & 7) }

// signed returns the number that the top n bits stand for (F.2.2.1).
func signed(bits uint64, n uint) int {
	return int(bits>>1>>((63-n)&63)) - (1<<(n&63)-1)&^int(int64(bits)>>63)
}

func (r *bitReader) bits(n uint) int {
	v := peek(r.data, r.at) >> 1 >> ((63 - n) & 63)
	r.at += n
	return int(v)
}

// coefficient reads a symbol, which is a run of zeros and a size, and then a
// value of that size. The value is 0 only if the size is.
func (r *bitReader) coefficient(h *huffman) (run, value int) {
	bits := peek(r.data, r.at)
	entry := h.find(bits)
	length, size := uint(entry>>8), uint(entry&15)
	r.at += length + size
	return int(entry >> 4 & 15), signed(bits<<(length&63), size)
}
