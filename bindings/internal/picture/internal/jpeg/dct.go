package jpeg

// The transforms are those of Loeffler, Ligtenberg and Moschytz, in libjpeg's
// fixed point: constants have 13 binary places, and 2 are kept between passes.
const (
	constantBits = 13
	keptBits     = 2
)

// store transforms a block of dequantized coefficients, which it overwrites, into
// the component's samples.
func (c *component) store(column, row int, b *[64]int32) {
	stride := 8 * c.columns
	samples := c.samples[8*(row*stride+column):]

	// Each pass writes its results transposed, so both read down columns.
	var half [64]int32
	transformColumns(&half, b, 1<<(constantBits-keptBits-1), constantBits-keptBits)
	const lastShift = constantBits + keptBits + 3
	transformColumns(b, &half, 1<<(lastShift-1)+128<<lastShift, lastShift)
	for y := range 8 {
		to, v := (*[8]uint8)(samples[y*stride:]), (*[8]int32)(b[8*y:])
		if uint32(v[0]|v[1]|v[2]|v[3]|v[4]|v[5]|v[6]|v[7]) <= 255 {
			to[0], to[1], to[2], to[3] = uint8(v[0]), uint8(v[1]), uint8(v[2]), uint8(v[3])
			to[4], to[5], to[6], to[7] = uint8(v[4]), uint8(v[5]), uint8(v[6]), uint8(v[7])
			continue
		}
		for x := range to {
			to[x] = saturate(v[x])
		}
	}
}

// transformColumns transforms each column of from into a row of to. Each result
// gets a bias, and is then shifted down.
func transformColumns(to, from *[64]int32, bias int32, shift uint) {
	shift &= 31
	for i := range 8 {
		out := (*[8]int32)(to[8*i:])
		x0, x1, x2, x3 := from[i]<<constantBits+bias, from[i+8], from[i+16], from[i+24]
		x4, x5, x6, x7 := from[i+32]<<constantBits, from[i+40], from[i+48], from[i+56]
		if x1|x2|x3|x4|x5|x6|x7 == 0 {
			v := x0 >> shift
			out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7] = v, v, v, v, v, v, v, v
			continue
		}
		shared := (x2 + x6) * 4433
		outer, inner := shared+x2*6270, shared-x6*15137
		even0, even3, even1, even2 := x0+x4+outer, x0+x4-outer, x0-x4+inner, x0-x4-inner

		shared = (x1 + x3 + x5 + x7) * 9633
		a, b, c, d := (x1+x7)*-7373, (x3+x5)*-20995, shared-(x3+x7)*16069, shared-(x1+x5)*3196
		odd0, odd1, odd2, odd3 := x1*12299+a+d, x3*25172+b+c, x5*16819+b+d, x7*2446+a+c

		out[0], out[7] = (even0+odd0)>>shift, (even0-odd0)>>shift
		out[1], out[6] = (even1+odd1)>>shift, (even1-odd1)>>shift
		out[2], out[5] = (even2+odd2)>>shift, (even2-odd2)>>shift
		out[3], out[4] = (even3+odd3)>>shift, (even3-odd3)>>shift
	}
}

func saturate(v int32) uint8 {
	if uint32(v) > 255 {
		v = ^v >> 31
	}
	return uint8(v)
}

// analyzeRows is the forward transform, of each row of from into a column of to.
func analyzeRows(to, from *[64]int32, shift uint) {
	shift &= 31
	bias := int32(1) << shift >> 1
	for i := range 8 {
		x := (*[8]int32)(from[8*i:])
		s0, s1, s2, s3 := x[0]+x[7], x[1]+x[6], x[2]+x[5], x[3]+x[4]
		d0, d1, d2, d3 := x[0]-x[7], x[1]-x[6], x[2]-x[5], x[3]-x[4]

		shared := (s0-s3+s1-s2)*4433 + bias
		to[i], to[i+32] = ((s0+s3+s1+s2)<<constantBits+bias)>>shift, ((s0+s3-s1-s2)<<constantBits+bias)>>shift
		to[i+16], to[i+48] = (shared+(s0-s3)*6270)>>shift, (shared-(s1-s2)*15137)>>shift

		shared = (d0+d1+d2+d3)*9633 + bias
		a, b, c, d := (d0+d3)*-7373, (d1+d2)*-20995, shared-(d1+d3)*16069, shared-(d0+d2)*3196
		to[i+8], to[i+24] = (d0*12299+a+d)>>shift, (d1*25172+b+c)>>shift
		to[i+40], to[i+56] = (d2*16819+b+d)>>shift, (d3*2446+a+c)>>shift
	}
}
