package jpeg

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
func double(to, near, far []uint8, even, odd int) {
	far, to = far[:len(near)], to[:2*len(near)]
	left := 3*int(near[0]) + int(far[0])
	to[0] = uint8((4*left + even) >> 4)
	for x := 1; x < len(near); x++ {
		right := 3*int(near[x]) + int(far[x])
		to[2*x-1], to[2*x] = uint8((3*left+right+odd)>>4), uint8((3*right+left+even)>>4)
		left = right
	}
	to[len(to)-1] = uint8((4*left + odd) >> 4)
}

// toRGB converts rows of Y, Cb and Cr in place, with JFIF's factors to 16 binary places.
func toRGB(first, second, third []uint8) {
	second, third = second[:len(first)], third[:len(first)]
	for x, luma := range first {
		y, cb, cr := int32(luma)<<16+1<<15, int32(second[x])-128, int32(third[x])-128
		first[x] = saturate((y + 91881*cr) >> 16)
		second[x] = saturate((y - 22554*cb - 46802*cr) >> 16)
		third[x] = saturate((y + 116130*cb) >> 16)
	}
}
