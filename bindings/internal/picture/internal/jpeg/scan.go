package jpeg

import (
	"errors"
	"io"
	"slices"
)

// zigzag gives the place in a block of each coefficient, in the order of coding.
var zigzag = [64]uint8{
	0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5, 12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6, 7, 14, 21, 28,
	35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
}

// scan is one pass over some components.
type scan struct {
	bitReader
	components []*component

	// A progressive scan brings the coefficients from first to last, down to
	// the bit shift. One that refines brings only that bit.
	first, last int
	shift       uint
	refines     bool
	emptyBlocks int // how many more blocks have no new coefficient
}

// readScan reads a scan's header (B.2.3), and then its data.
func (d *decoder) readScan(body []byte) error {
	if len(body) < 6 || len(body) != 4+2*int(body[0]) {
		return errSegment
	}
	for _, table := range standardTables {
		if d.tables[table[0]>>4][table[0]&15] == nil {
			_ = d.readTables(table) // They are well formed.
		}
	}
	s := &scan{last: 63}
	if tail := body[len(body)-3:]; d.progressive {
		s.first, s.last, s.refines, s.shift = int(tail[0]), int(tail[1]), tail[2]>>4 != 0, uint(tail[2]&15)
		if s.first > s.last || s.last > 63 || s.shift > 13 || s.first == 0 && s.last > 0 || s.first > 0 && body[0] > 1 {
			return errors.New("a progressive scan is malformed")
		}
	}
	for fields := range slices.Chunk(body[1:len(body)-3], 2) {
		if err := d.join(s, fields[0], fields[1]>>4, fields[1]&15); err != nil {
			return err
		}
	}
	if err := d.readUnits(s); err != nil {
		return err
	}
	for _, c := range s.components {
		if s.shift == 0 {
			c.exact |= (1<<(s.last-s.first+1) - 1) << s.first
		}
	}
	return nil
}

// join adds a component to a scan. Some encoders give all of them one id.
func (d *decoder) join(s *scan, id, dc, ac byte) error {
	for i := range d.components {
		c := &d.components[i]
		if c.id != id || slices.Contains(s.components, c) {
			continue
		}
		s.components = append(s.components, c)
		c.dc, c.ac = d.tables[0][dc&3], d.tables[1][ac&3]
		if c.dc == nil && s.first == 0 && !s.refines || c.ac == nil && s.last > 0 {
			return errors.New("a Huffman table is missing")
		}
		if c.samples == nil {
			return d.begin(c)
		}
		return nil
	}
	return errors.New("a scan names an unknown component")
}

// readUnits reads a scan's data. A unit is one block if the scan has one
// component, and otherwise h by v blocks of each (A.2).
func (d *decoder) readUnits(s *scan) error {
	wide, high, interleaved := d.unitsWide, d.unitsHigh, len(s.components) > 1
	if c := s.components[0]; !interleaved {
		wide, high = ceilDiv(c.width, 8), ceilDiv(c.height, 8)
	}
	d.restart(s)
	left := d.interval
	for y := range high {
		for x := range wide {
			if d.interval > 0 && left == 0 {
				if marker, err := d.marker(); err != nil || marker&^7 != firstRestart {
					return errors.New("a restart marker is missing")
				}
				d.restart(s)
				left = d.interval
			}
			left--
			for _, c := range s.components {
				h, v := 1, 1
				if interleaved {
					h, v = c.h, c.v
				}
				for row := y * v; row < (y+1)*v; row++ {
					for column := x * h; column < (x+1)*h; column++ {
						if s.readBlock(c, column, row); s.at > s.end {
							return io.ErrUnexpectedEOF
						}
					}
				}
			}
		}
		if err := d.env.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) restart(s *scan) {
	s.bitReader, s.emptyBlocks = d.entropyData(), 0
	for _, c := range s.components {
		c.predictor = 0
	}
}

func (s *scan) readBlock(c *component, column, row int) {
	if c.blocks == nil {
		var b [64]int32
		b[0] = int32(s.readDC(c)) * c.quantizer[0]
		s.readAC(c.ac, c.quantizer, &b)
		c.store(column, row, &b)
		return
	}
	switch b := &c.blocks[row*c.columns+column]; {
	case s.first == 0 && s.refines:
		b[0] |= int16(s.bits(1) << s.shift)
	case s.first == 0:
		b[0] = s.readDC(c) << s.shift
	case s.refines:
		s.refineBand(c.ac, b)
	default:
		s.readBand(c.ac, b)
	}
}

func (s *scan) readDC(c *component) int16 {
	_, difference := s.coefficient(c.dc)
	c.predictor += difference
	return int16(c.predictor)
}

// readAC reads and dequantizes the rest of a sequential block (F.2.2.2). Most of a
// file passes through this loop, so it is bitReader.coefficient written out.
func (s *scan) readAC(h *huffman, quantizer, b *[64]int32) {
	data, at := s.data, s.at
	for k := 1; k < 64; k++ {
		bits := peek(data, at)
		entry := h.find(bits)
		length, size := uint(entry>>8), uint(entry&15)
		at += length + size
		if k += int(entry >> 4 & 15); size != 0 {
			place := zigzag[min(k, 63)] & 63
			b[place] = int32(signed(bits<<(length&63), size)) * quantizer[place]
		} else if entry&0xff != 0xf0 {
			break
		}
	}
	s.at = at
}

// readBand reads the first bits of some coefficients (G.1.2.2).
func (s *scan) readBand(h *huffman, b *block) {
	for k := s.first; k <= s.last && s.emptyBlocks == 0; k++ {
		run, value := s.coefficient(h)
		if k += run; value != 0 {
			b[zigzag[min(k, 63)]] = int16(value << s.shift)
		} else if run < 15 {
			s.emptyBlocks = 1<<run + s.bits(uint(run))
		}
	}
	s.emptyBlocks = max(s.emptyBlocks-1, 0)
}

// refineBand reads one more bit of some coefficients (G.1.2.3).
func (s *scan) refineBand(h *huffman, b *block) {
	k := s.first
	for ; k <= s.last && s.emptyBlocks == 0; k++ {
		run, value := s.coefficient(h)
		if value == 0 && run < 15 {
			s.emptyBlocks = 1<<run + s.bits(uint(run))
			break
		}
		if k = s.passZeros(b, k, run); value != 0 {
			b[zigzag[min(k, 63)]] = int16(value << s.shift)
		}
	}
	if s.emptyBlocks > 0 {
		s.passZeros(b, k, len(b))
		s.emptyBlocks--
	}
}

// passZeros goes from coefficient k past a number of zeros, and returns where the
// next zero is. Each other coefficient on the way gets its next bit.
func (s *scan) passZeros(b *block, k, zeros int) int {
	for ; k <= s.last; k++ {
		if v := &b[zigzag[k&63]&63]; *v != 0 {
			*v += int16(s.bits(1)<<s.shift) * (*v>>15 | 1)
		} else if zeros--; zeros < 0 {
			break
		}
	}
	return k
}
