package jpeg

import (
	"encoding/binary"
	"errors"
	"io"
	"math/bits"

	"github.com/wicklua/wick/core/work"
)

// maxSide is libjpeg's limit.
const maxSide = 65500

// A code is the bits for one symbol.
type code struct{ bits, length uint16 }

// codesOf lists the codes of a Huffman table by symbol.
func codesOf(table []byte) (codes [256]code) {
	symbols, next := table[17:], uint16(0)
	for length := uint16(1); length <= 16; length++ {
		for range table[length] {
			codes[symbols[0]], symbols, next = code{next, length}, symbols[1:], next+1
		}
		next <<= 1
	}
	return codes
}

// channel is a component that is being written.
type channel struct {
	samples       []uint8
	width, height int
	blocks        int // along each side of a unit
	quantizer     *quantizer
	dc, ac        [256]code
	predictor     int
}

// quantizer is a table in zigzag order.
type quantizer struct {
	steps [64]uint32
	// reciprocals divide by 8 steps, since the transform's results are 8 times too large.
	reciprocals [64]uint64
}

func newQuantizer(standard *[64]uint8, quality int) *quantizer {
	percent := 200 - 2*quality
	if quality < 50 {
		percent = 5000 / max(quality, 1)
	}
	q := &quantizer{}
	for k, step := range standard {
		q.steps[k] = uint32(max((int(step)*percent+50)/100, 1))
		q.reciprocals[k] = 1<<40/uint64(8*q.steps[k]) + 1
	}
	return q
}

type encoder struct {
	out     []byte
	pending uint64
	count   uint // of the bits in pending
}

// Encode writes a sequential JPEG of grey or RGB pixels, whose channels are
// interleaved. The quality is from 0 to 100. If halve is set, colour is kept at
// half the resolution each way.
func Encode(env *work.Env, w io.Writer, pixels []uint8, size Header, quality int, halve bool) error {
	if size.Width > maxSide || size.Height > maxSide {
		return errors.New("a JPEG has at most 65500 pixels on a side")
	}
	if err := env.Allow(len(pixels), 2); err != nil {
		return err
	}
	channels := separate(pixels, size, halve)
	for i := range channels {
		c, kind := &channels[i], min(i, 1)
		c.quantizer = newQuantizer(&standardQuantizers[kind], quality)
		c.dc, c.ac = codesOf(standardTables[2*kind]), codesOf(standardTables[2*kind+1])
	}
	e := &encoder{}
	e.headers(size, channels)
	side := 8 * channels[0].blocks
	for y := range ceilDiv(size.Height, side) {
		for x := range ceilDiv(size.Width, side) {
			for i := range channels {
				c := &channels[i]
				for b := range c.blocks * c.blocks {
					e.block(c, 8*(x*c.blocks+b%2), 8*(y*c.blocks+b/2))
				}
			}
		}
		if _, err := w.Write(e.out); err != nil {
			return err
		}
		e.out = e.out[:0]
	}
	e.put(0x7f, 7)
	_, err := w.Write(append(e.out, 0xff, endOfImage))
	return err
}

// separate returns the luma and the chroma of pixels, with JFIF's factors to 16 binary places.
func separate(pixels []uint8, size Header, halve bool) []channel {
	channels := make([]channel, size.Channels)
	for i := range channels {
		channels[i] = channel{samples: pixels, width: size.Width, height: size.Height, blocks: 1}
	}
	if size.Channels == 1 {
		return channels
	}
	count := size.Width * size.Height
	luma, blue, red := make([]uint8, count), make([]uint8, count), make([]uint8, count)
	for i := range luma {
		const middle = 128<<16 + 1<<15 - 1
		pixel := pixels[3*i:][:3]
		r, g, b := int32(pixel[0]), int32(pixel[1]), int32(pixel[2])
		luma[i] = uint8((19595*r + 38470*g + 7471*b + 1<<15) >> 16)
		blue[i] = uint8((32768*b - 11059*r - 21709*g + middle) >> 16)
		red[i] = uint8((32768*r - 27439*g - 5329*b + middle) >> 16)
	}
	channels[0].samples, channels[1].samples, channels[2].samples = luma, blue, red
	if halve {
		channels[0].blocks = 2
		channels[1].halve()
		channels[2].halve()
	}
	return channels
}

// halve averages squares of four, rounding down and up by turns. It fills whole
// blocks across, since the last column is repeated before the averaging.
func (c *channel) halve() {
	width, height := 8*ceilDiv(c.width, 16), ceilDiv(c.height, 2)
	halved := make([]uint8, width*height)
	for y := range height {
		upper, lower := c.samples[2*y*c.width:], c.samples[min(2*y+1, c.height-1)*c.width:]
		for x := range width {
			left, right := min(2*x, c.width-1), min(2*x+1, c.width-1)
			halved[y*width+x] = uint8((int(upper[left]) + int(upper[right]) + int(lower[left]) + int(lower[right]) + 1 + x&1) >> 2)
		}
	}
	c.samples, c.width, c.height = halved, width, height
}

func (e *encoder) segment(marker byte, body []byte) {
	e.out = append(binary.BigEndian.AppendUint16(append(e.out, 0xff, marker), uint16(2+len(body))), body...)
}

func (e *encoder) headers(size Header, channels []channel) {
	e.out = append(e.out, 0xff, startOfImage)
	e.segment(jfifHeader, []byte("JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"))
	kinds, frameKind := min(len(channels), 2), byte(baselineFrame)
	for i, c := range channels[:kinds] {
		narrow, wide, fits := []byte{byte(i)}, []byte{1<<4 | byte(i)}, true
		for _, step := range c.quantizer.steps {
			narrow, wide, fits = append(narrow, byte(step)), binary.BigEndian.AppendUint16(wide, uint16(step)), fits && step < 256
		}
		if !fits {
			narrow, frameKind = wide, extendedFrame
		}
		e.segment(quantizers, narrow)
	}
	frame := []byte{8, byte(size.Height >> 8), byte(size.Height), byte(size.Width >> 8), byte(size.Width), byte(len(channels))}
	scan := []byte{byte(len(channels))}
	for i, c := range channels {
		kind := byte(min(i, 1))
		frame, scan = append(frame, byte(i+1), byte(c.blocks)*0x11, kind), append(scan, byte(i+1), kind*0x11)
	}
	e.segment(frameKind, frame)
	for _, table := range standardTables[:2*kinds] {
		e.segment(huffmanTables, table)
	}
	e.segment(startOfScan, append(scan, 0, 63, 0))
}

// put writes the low bits of v, of which no other is set.
func (e *encoder) put(v uint64, length uint) {
	e.pending, e.count = e.pending<<(length&63)|v, e.count+length
	for e.count >= 8 {
		e.count -= 8
		b := byte(e.pending >> (e.count & 63))
		if e.out = append(e.out, b); b == 0xff {
			e.out = append(e.out, 0)
		}
	}
}

// coefficient writes a run of zeros and the value after it (F.1.2).
func (e *encoder) coefficient(codes *[256]code, run, value int) {
	sign := value >> 63
	size := uint(bits.Len(uint(value ^ sign - sign)))
	c := codes[uint8(run<<4)|uint8(size)]
	e.put(uint64(c.bits)<<size|uint64(value+sign)&(1<<size-1), uint(c.length)+size)
}

// block writes the samples from a corner on, and repeats the last ones past the edge.
func (e *encoder) block(c *channel, left, top int) {
	if left >= c.width || top >= c.height { // It only completes a unit.
		e.coefficient(&c.dc, 0, 0)
		e.coefficient(&c.ac, 0, 0)
		return
	}
	var samples, half [64]int32
	for y := range 8 {
		row := c.samples[min(top+y, c.height-1)*c.width:][left:c.width]
		for x := range 8 {
			samples[8*y+x] = int32(row[min(x, len(row)-1)]) - 128
		}
	}
	analyzeRows(&half, &samples, constantBits-keptBits)
	analyzeRows(&samples, &half, constantBits+keptBits)
	run := 0
	for k, at := range &zigzag {
		v := int(samples[at&63])
		sign := v >> 63
		v = int((uint64(v^sign-sign)+4*uint64(c.quantizer.steps[k]))*c.quantizer.reciprocals[k]>>40) ^ sign - sign
		switch {
		case k == 0:
			e.coefficient(&c.dc, 0, v-c.predictor)
			c.predictor = v
		case v == 0:
			run++
		default:
			for ; run > 15; run -= 16 {
				e.coefficient(&c.ac, 15, 0)
			}
			e.coefficient(&c.ac, run, v)
			run = 0
		}
	}
	if run > 0 {
		e.coefficient(&c.ac, 0, 0)
	}
}
