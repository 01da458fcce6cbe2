package picture

import (
	"errors"
	"math"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Warping says how [Warp] reads a flow field.
type Warping struct {
	Interpolation Interpolation
	// Relative takes the field as steps from each pixel, and not as positions.
	Relative bool
	// Pad gives a position beyond the picture the level Padding, where
	// otherwise it moves to the nearest edge.
	Pad bool
	// Padding is also the level of the pixels beyond the edge that Bicubic mixes in.
	Padding float64
}

// Warp fetches each pixel of dst from the position in src that a flow field
// gives. The field is 2 x height x width, of any type, with y before x.
func Warp(env *work.Env, dst, src, field *tensor.Tensor, how Warping) error {
	if err := checkPicture(src); err != nil {
		return err
	}
	if field.Dim() != 3 || field.Size(0) != 2 {
		return errors.New("a flow field is 2 x height x width")
	}
	if field.Type() != tensor.Float || !field.IsContiguous() || field.Storage() == dst.Storage() || field.Check() != nil {
		var err error
		if field, err = tensor.Convert(env, field, tensor.Float); err != nil {
			return err
		}
	}
	flow := frameOf[float32](field)
	return transform(env, dst, src, sizedLike(src, flow.height, flow.width), func(l loops, out, in *tensor.Tensor) error {
		return l.warp(env, out, in, flow, how)
	})
}

// A course is one row of a flow field.
type course struct {
	xs, ys       []float32
	y, relative  float32 // relative is 1 or 0
	lastX, lastY float32
	pad          bool
}

// at returns the position for pixel x, and whether it is within the picture.
func (c *course) at(x int) (fromX, fromY float32, within bool) {
	fromX, fromY = float32(c.relative*float32(x))+c.xs[x], c.y+c.ys[x]
	return fromX, fromY, fromX >= 0 && fromX <= c.lastX && fromY >= 0 && fromY <= c.lastY
}

// confine moves a position to the nearest edge, and tells whether it is to be used.
func (c *course) confine(x, y float32) (_, _ float32, used bool) {
	return confine(x, c.lastX), confine(y, c.lastY), !c.pad
}

// confine limits v to the range from 0 to last, and makes NaN 0.
func confine(v, last float32) float32 {
	if v > 0 {
		return min(v, last)
	}
	return 0
}

func (typed[E, F]) warp(env *work.Env, dst, src *tensor.Tensor, flow frame[float32], how Warping) error {
	out, in, blank := frameOf[E](dst), frameOf[E](src), E(how.Padding)
	courseOf := func(y int) *course {
		c := course{xs: flow.row(1, y), ys: flow.row(0, y), lastX: float32(in.width - 1), lastY: float32(in.height - 1), pad: how.Pad}
		if how.Relative {
			c.y, c.relative = float32(y), 1
		}
		return &c
	}
	switch how.Interpolation {
	case Nearest:
		return pick(env, out, in, blank, func(y int, offsets []int) {
			c := courseOf(y)
			for x := range offsets {
				fromX, fromY, ok := c.at(x)
				if !ok {
					fromX, fromY, ok = c.confine(fromX, fromY)
				}
				if offsets[x] = outside; ok {
					offsets[x] = in.offset(int(float64(fromX)+0.5), int(float64(fromY)+0.5))
				}
			}
		})
	case Bilinear:
		return blend(env, out, in, blank, func(y int, probes []probe[F]) {
			c := courseOf(y)
			for x := range probes {
				fromX, fromY, ok := c.at(x)
				if !ok {
					fromX, fromY, ok = c.confine(fromX, fromY)
				}
				left, top := min(int(fromX), in.width-1), min(int(fromY), in.height-1)
				probes[x].set(top*in.width+left, min(in.width-1-left, 1), min(in.height-1-top, 1)*in.width,
					F(fromX)-F(left), F(fromY)-F(top))
				if !ok {
					probes[x].at = outside
				}
			}
		})
	}
	sample := sampleCubic[E, F]
	if how.Interpolation == Lanczos {
		sample = sampleLanczos[E, F]
	}
	return eachRow(env, out.height, 16*out.channels*out.width, func(lo, hi int) {
		for y := lo; y < hi; y++ {
			c := courseOf(y)
			for x := range out.width {
				pixel, step := out.levels[y*out.width+x:], out.height*out.width
				fromX, fromY, ok := c.at(x)
				if !ok {
					fromX, fromY, ok = c.confine(fromX, fromY)
				}
				if ok {
					sample(pixel, step, &in, fromX, fromY, blank)
					continue
				}
				for channel := range out.channels {
					pixel[channel*step] = blank
				}
			}
		}
	})
}

// sampleCubic stores the levels at a position in every step-th element of pixel.
func sampleCubic[E level, F float](pixel []E, step int, in *frame[E], x, y float32, blank E) {
	left, top, width := int(x)-1, int(y)-1, in.width
	x0, x1, x2, x3 := cubicWeights(F(x) - F(left+1))
	y0, y1, y2, y3 := cubicWeights(F(y) - F(top+1))
	line := func(run []E) F { return x0*F(run[0]) + x1*F(run[1]) + x2*F(run[2]) + x3*F(run[3]) }
	inside := left >= 0 && top >= 0 && left+4 <= width && top+4 <= in.height
	for c := range in.channels {
		levels, at, stride := in.levels, (c*in.height+top)*width+left, width
		if !inside {
			var padded [16]E
			for i := range padded {
				if padded[i] = blank; in.offset(left+i%4, top+i/4) != outside {
					padded[i] = levels[at+i/4*width+i%4]
				}
			}
			levels, at, stride = padded[:], 0, 4
		}
		pixel[c*step] = settle[E](y0*line(levels[at:at+4]) + y1*line(levels[at+stride:at+stride+4]) +
			y2*line(levels[at+2*stride:at+2*stride+4]) + y3*line(levels[at+3*stride:at+3*stride+4]))
	}
}

// cubicWeights returns the factor that cubic gives each of its levels.
func cubicWeights[F float](t F) (a, b, c, d F) {
	return t * (t*(1-0.5*t) - 0.5), t*t*(1.5*t-2.5) + 1, t * (t*(2-1.5*t) + 0.5), t * t * (0.5*t - 0.5)
}

// sampleLanczos is like sampleCubic, but repeats the edge.
func sampleLanczos[E level, F float](pixel []E, step int, in *frame[E], x, y float32, _ E) {
	columns, across := lanczos(x, in.width)
	rows, down := lanczos(y, in.height)
	for c := range in.channels {
		var sum float64
		for j := range rows {
			row, line := in.row(c, rows[j]), 0.0
			for i := range columns {
				line += across[i] * float64(row[columns[i]])
			}
			sum += down[j] * line
		}
		pixel[c*step] = settle[E](F(sum))
	}
}

// lanczos returns the six pixels around a place in a line of n, and their weights.
//
// A pixel at distance d weighs sin(πd) sin(πd/3) / d². The first factor is the
// same for all six but for its sign, so it cancels when they are made to sum to
// 1, and the second follows from one angle.
func lanczos(place float32, n int) (pixels [6]int, weights [6]float64) {
	whole := int(place)
	for i := range pixels {
		pixels[i] = min(max(whole+i-2, 0), n-1)
	}
	fraction := float64(place) - float64(whole)
	if fraction < 1e-6 {
		weights[2] = 1
		return pixels, weights
	}
	sin, cos := math.Sincos(math.Pi / 3 * fraction)
	ahead, behind := math.Sqrt(3)/2*cos+sin/2, math.Sqrt(3)/2*cos-sin/2
	total := 0.0
	for i, window := range [6]float64{behind, -ahead, sin, behind, -ahead, sin} {
		distance := fraction + float64(2-i)
		weights[i] = window / (distance * distance)
		total += weights[i]
	}
	for i := range weights {
		weights[i] /= total
	}
	return pixels, weights
}
