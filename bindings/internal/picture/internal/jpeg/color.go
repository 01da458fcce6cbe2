package jpeg

import (
	"encoding/binary"
	"sync"
)

// convert brings each component to the full size, in planes, and undoes the
// colour transform there.
func (d *decoder) convert(planes []uint8) error {
	row := func(channel, y int) []uint8 { return planes[(channel*d.Height+y)*d.Width:][:d.Width] }
	transformed := d.isYCbCr()
	return d.env.Split(d.Height, 1<<16/d.Width, func(lo, hi int) {
		wide := make([]uint8, d.Width+1) // a doubled row may be one too long
		for y := lo; y < hi; y++ {
			for i := range d.components {
				c := &d.components[i]
				copy(row(i, y), c.enlarge(wide, y, d.maxH/c.h, d.maxV/c.v))
			}
			if transformed {
				toRGB(row(0, y), row(1, y), row(2, y))
			}
			for i := 0; transformed && d.Channels == 4 && i < 3; i++ {
				inks := row(i, y)
				for x, v := range inks {
					inks[x] = ^v
				}
			}
		}
	})
}

// isYCbCr tells whether the first three components are luma and chroma.
func (d *decoder) isYCbCr() bool {
	switch c := d.components; {
	case len(c) == 1:
		return false
	case len(c) == 3 && d.jfif:
		return true
	case d.adobe:
		return d.adobeTransform != 0
	default:
		return len(c) == 3 && string([]byte{c[0].id, c[1].id, c[2].id}) != "RGB"
	}
}

func (c *component) row(y int) []uint8 { return c.samples[8*c.columns*y:][:c.width] }

// enlarge returns row y of a component that is stretched h times across and v
// times down, perhaps in the memory of to.
//
// A doubling takes three parts of the nearer sample and one of the farther, and
// rounds up and down by turns. Any other factor repeats samples.
func (c *component) enlarge(to []uint8, y, h, v int) []uint8 {
	near := c.row(y / v)
	far := c.row(min(max(y/v+y%2*2-1, 0), c.height-1))[:len(near)]
	switch {
	case h == 1 && v == 2:
		for x := range near {
			to[x] = uint8((3*int(near[x]) + int(far[x]) + 1 + y%2) >> 2)
		}
	case h == 1:
		return near
	case h == 2 && v == 1 && c.width > 2:
		double(to, near, near, 4, 8)
	case h == 2 && v == 2 && c.width > 2:
		double(to, near, far, 8, 7)
	default:
		for x := range to[:min(len(to), h*c.width)] {
			to[x] = near[x/h]
		}
	}
	return to
}

// double makes two samples of each, rounding even and odd ones by sixteenths.
func double(to, near, far []uint8, even, odd uint64) {
	n := len(near)
	far, to = far[:n], to[:2*n]
	at := func(x int) uint64 { return 3*uint64(near[x]) + uint64(far[x]) }
	// Each word holds four neighbours, in 16 bits each.
	const lanes = 0x0001_0001_0001_0001
	spread := func(samples []uint8) uint64 {
		v := uint64(binary.LittleEndian.Uint32(samples))
		v = (v | v<<16) & 0x0000_ffff_0000_ffff
		return (v | v<<8) & (0xff * lanes)
	}
	x, before := 0, at(0)
	for ; x+4 < n; x += 4 {
		these := 3*spread(near[x:]) + spread(far[x:])
		evens, odds := 3*these+(these<<16|before)+even*lanes, 3*these+(these>>16|at(x+4)<<48)+odd*lanes
		binary.LittleEndian.PutUint64(to[2*x:], evens>>4&(0xff*lanes)|odds<<4&(0xff00*lanes))
		before = these >> 48
	}
	for ; x < n; x++ {
		to[2*x], to[2*x+1] = uint8((3*at(x)+before+even)>>4), uint8((3*at(x)+at(min(x+1, n-1))+odd)>>4)
		before = at(x)
	}
}

// Red, green and blue are summed in one word, each in ten bits from these places,
// and 256 too high so that none borrows. Green has 16 binary places below it.
const (
	greenAt, redAt, blueAt = 16, 32, 48
	eachColor              = 1<<greenAt | 1<<redAt | 1<<blueAt
)

// chromaTerms are what each Cb and each Cr add to that word, by JFIF's factors.
var chromaTerms = sync.OnceValue(func() *[2][256]int64 {
	var terms [2][256]int64
	for i := range int64(256) {
		const half = 1 << 15
		terms[0][i] = (116130*(i-128)+half)>>16<<blueAt - 22554*(i-128) + half + 256*eachColor
		terms[1][i] = (91881*(i-128)+half)>>16<<redAt - 46802*(i-128)
	}
	return &terms
})

// toRGB converts rows of Y, Cb and Cr in place.
func toRGB(first, second, third []uint8) {
	second, third = second[:len(first)], third[:len(first)]
	terms := chromaTerms()
	for x, luma := range first {
		sum := int64(luma)*eachColor + terms[0][second[x]] + terms[1][third[x]]
		if sum&(256*eachColor) == 256*eachColor {
			first[x], second[x], third[x] = uint8(sum>>redAt), uint8(sum>>greenAt), uint8(sum>>blueAt)
			continue
		}
		level := func(at uint) uint8 { return saturate(int32(sum>>at&1023) - 256) }
		first[x], second[x], third[x] = level(redAt), level(greenAt), level(blueAt)
	}
}
