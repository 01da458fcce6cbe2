// Package jpeg reads JPEG files to the very levels that libjpeg gives, and writes
// the very bytes.
//
// Go's image/jpeg is not used for this. It rounds its transforms differently and
// repeats chroma samples where libjpeg interpolates them, so a network would not
// see the pixels that it was trained on. BenchmarkDecode compares their speeds.
//
// It reads Huffman-coded files of 8 bits, sequential or progressive, with one,
// three or four components. Section numbers are those of ITU-T T.81.
package jpeg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/wicklua/wick/core/work"
)

// Markers (table B.1).
const (
	baselineFrame    = 0xc0
	extendedFrame    = 0xc1
	progressiveFrame = 0xc2
	huffmanTables    = 0xc4
	lastFrame        = 0xcf
	firstRestart     = 0xd0
	startOfImage     = 0xd8
	endOfImage       = 0xd9
	startOfScan      = 0xda
	quantizers       = 0xdb
	restartInterval  = 0xdd
	jfifHeader       = 0xe0
	adobeHeader      = 0xee
)

// maxScans is far more than an encoder writes. Each scan may visit every block
// for a few bytes, so their number bounds the work that a small file can ask for.
const maxScans = 256

// Header is the size of a picture.
type Header struct{ Channels, Height, Width int }

// block is 8x8 quantized coefficients, in rows.
type block [64]int16

// component is one channel as it is coded, perhaps at a lower resolution.
type component struct {
	id            byte
	h, v          int // its blocks in one unit of an interleaved scan
	width, height int // in samples
	columns, rows int // in blocks, padded to whole units

	quantizerIndex byte
	quantizer      *[64]int32 // as it was at the component's first scan
	exact          uint64     // the coefficients whose last bit has come, in zigzag order

	samples []uint8 // 8*columns in each row
	blocks  []block // only for a progressive file

	dc, ac    *huffman // in the present scan
	predictor int
}

type decoder struct {
	env  *work.Env
	data []byte
	at   int

	Header
	progressive          bool
	components           []component
	maxH, maxV           int
	unitsWide, unitsHigh int

	quantizers     [4]*[64]int32
	tables         [2][4]*huffman // DC, then AC
	interval       int
	jfif, adobe    bool
	adobeTransform byte

	entropy []byte // the memory of each bitReader in turn
}

// ReadHeader returns the size of the picture that data starts with. If the error
// is io.ErrUnexpectedEOF, more of the file may give it.
func ReadHeader(data []byte) (Header, error) {
	d := &decoder{data: data}
	err := d.read(func() bool { return d.components != nil })
	return d.Header, err
}

// Decode fills planes, which has the size that [ReadHeader] gives, with each
// channel in turn: grey, RGB, or CMYK as it is stored, in which 255 is no ink.
func Decode(env *work.Env, planes []uint8, data []byte) error {
	d := &decoder{env: env, data: data}
	err := d.read(func() bool { return false })
	// A file that lacks only its last marker is whole.
	if err != nil && (!errors.Is(err, io.ErrUnexpectedEOF) || !d.isExact()) {
		return err
	}
	for i := range d.components {
		if err := d.finish(&d.components[i]); err != nil {
			return err
		}
	}
	return d.convert(planes)
}

func (d *decoder) isExact() bool {
	for _, c := range d.components {
		if c.exact != 1<<64-1 {
			return false
		}
	}
	return d.components != nil
}

// read follows the segments until the picture ends, or enough says so.
func (d *decoder) read(enough func() bool) error {
	if !bytes.HasPrefix(d.data, []byte{0xff, startOfImage}) {
		return errors.New("no start marker")
	}
	for scans := 0; !enough(); {
		marker, err := d.marker()
		switch {
		case err != nil:
		case marker == endOfImage && d.components == nil:
			err = errors.New("the file holds no picture")
		case marker == endOfImage:
			return nil
		case marker == startOfScan && scans == maxScans:
			err = fmt.Errorf("more than %d scans", maxScans)
		case marker == 1 || marker >= firstRestart && marker <= startOfImage: // These have no segment.
		default:
			if err = d.segment(marker); marker == startOfScan {
				scans++
			}
		}
		if err != nil {
			return fmt.Errorf("at byte %d: %w", d.at, err)
		}
	}
	return nil
}

// marker returns the next marker. Like libjpeg, it passes over stray bytes.
func (d *decoder) marker() (byte, error) {
	for ; d.at+1 < len(d.data); d.at++ {
		if next := d.data[d.at+1]; d.data[d.at] == 0xff && next != 0 && next != 0xff {
			d.at += 2
			return next, nil
		}
	}
	return 0, io.ErrUnexpectedEOF
}

var errSegment = errors.New("a segment has the wrong length")

func (d *decoder) segment(marker byte) error {
	rest := d.data[d.at:]
	if len(rest) < 2 || len(rest) < int(binary.BigEndian.Uint16(rest)) {
		return io.ErrUnexpectedEOF
	}
	body := rest[2:max(binary.BigEndian.Uint16(rest), 2)]
	d.at += 2 + len(body)
	switch {
	case marker == huffmanTables:
		return d.readTables(body)
	case marker >= baselineFrame && marker <= progressiveFrame:
		d.progressive = marker == progressiveFrame
		return d.readFrame(body)
	case marker > progressiveFrame && marker <= lastFrame:
		return errors.New("lossless, hierarchical and arithmetic coding are not supported")
	case marker == quantizers:
		return d.readQuantizers(body)
	case marker == startOfScan:
		return d.readScan(body)
	case marker == restartInterval:
		if len(body) != 2 {
			return errSegment
		}
		d.interval = int(binary.BigEndian.Uint16(body))
	case marker == jfifHeader && bytes.HasPrefix(body, []byte("JFIF\x00")):
		d.jfif = true
	case marker == adobeHeader && len(body) >= 12 && bytes.HasPrefix(body, []byte("Adobe")):
		d.adobe, d.adobeTransform = true, body[11]
	}
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// readFrame reads the picture's size and components (B.2.2).
func (d *decoder) readFrame(body []byte) error {
	if len(body) < 6 || len(body) != 6+3*int(body[5]) {
		return errSegment
	}
	header := Header{int(body[5]), int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))}
	switch {
	case d.components != nil:
		return errors.New("a second frame")
	case body[0] != 8:
		return fmt.Errorf("samples of %d bits are not supported", body[0])
	case header.Width == 0 || header.Height == 0:
		return errors.New("the picture is empty")
	case header.Channels != 1 && header.Channels != 3 && header.Channels != 4:
		return fmt.Errorf("%d components are not supported", header.Channels)
	}
	components := make([]component, header.Channels)
	for i := range components {
		c, fields := &components[i], body[6+3*i:]
		c.id, c.h, c.v, c.quantizerIndex = fields[0], int(fields[1]>>4), int(fields[1]&15), fields[2]
		if c.h < 1 || c.h > 4 || c.v < 1 || c.v > 4 || c.quantizerIndex > 3 {
			return errors.New("a component is malformed")
		}
		d.maxH, d.maxV = max(d.maxH, c.h), max(d.maxV, c.v)
	}
	d.unitsWide, d.unitsHigh = ceilDiv(header.Width, 8*d.maxH), ceilDiv(header.Height, 8*d.maxV)
	for i := range components {
		c := &components[i]
		if d.maxH%c.h != 0 || d.maxV%c.v != 0 {
			return errors.New("fractional sampling is not supported")
		}
		c.width, c.height = ceilDiv(header.Width*c.h, d.maxH), ceilDiv(header.Height*c.v, d.maxV)
		c.columns, c.rows = d.unitsWide*c.h, d.unitsHigh*c.v
	}
	d.Header, d.components = header, components
	return nil
}

// readQuantizers reads tables of 8 or 16 bits (B.2.4.1).
func (d *decoder) readQuantizers(body []byte) error {
	for len(body) > 0 {
		width, index := 1+int(body[0]>>4), body[0]&15
		if width > 2 || index > 3 || len(body) < 1+64*width {
			return errors.New("a quantization table is malformed")
		}
		table := new([64]int32)
		for k := range table {
			for _, b := range body[1+k*width:][:width] {
				table[zigzag[k]] = table[zigzag[k]]<<8 | int32(b)
			}
		}
		d.quantizers[index], body = table, body[1+64*width:]
	}
	return nil
}

// begin readies a component for its first scan.
func (d *decoder) begin(c *component) (err error) {
	if c.quantizer = d.quantizers[c.quantizerIndex]; c.quantizer == nil {
		return errors.New("a quantization table is missing")
	}
	if d.progressive {
		if c.blocks, err = work.Make[block](d.env, c.columns*c.rows); err != nil {
			return err
		}
	}
	c.samples, err = work.Make[uint8](d.env, 64*c.columns*c.rows)
	return err
}

// finish turns what a component's progressive scans have gathered into samples.
func (d *decoder) finish(c *component) error {
	if c.samples == nil {
		return errors.New("a component has no scan")
	}
	return d.env.Split(len(c.blocks), 1024, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			var b [64]int32
			for k, v := range &c.blocks[i] {
				b[k] = int32(v) * c.quantizer[k]
			}
			c.store(i%c.columns, i/c.columns, &b)
		}
	})
}
