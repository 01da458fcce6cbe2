package picture

import "github.com/wicklua/wick/core/work"

// The transforms that bend a picture work a row at a time. They first find where
// each of its pixels comes from, and then fetch those for each channel.

// outside stands for the offset of a place beyond the picture.
const outside = -1

// offset returns where a pixel is in a plane, or outside.
func (f frame[E]) offset(x, y int) int {
	if uint(x) >= uint(f.width) || uint(y) >= uint(f.height) {
		return outside
	}
	return y*f.width + x
}

// byRows has locate fill a P for each pixel of a row of out, and then has fetch
// fill that row of each channel.
func byRows[E level, P any](env *work.Env, out, in frame[E], blank E,
	locate func(y int, places []P), fetch func(row, plane []E, blank E, places []P),
) error {
	const largestPlace = 56
	if err := allowRows(env, out.width, largestPlace); err != nil {
		return err
	}
	return eachRow(env, out.height, out.channels*out.width, func(lo, hi int) {
		places := make([]P, out.width)
		for y := lo; y < hi; y++ {
			locate(y, places)
			for c := range out.channels {
				fetch(out.row(c, y), in.plane(c), blank, places)
			}
		}
	})
}

// pick copies the pixels whose offsets locate gives.
func pick[E level](env *work.Env, out, in frame[E], blank E, locate func(y int, offsets []int)) error {
	return byRows(env, out, in, blank, locate, pickRow)
}

func pickRow[E level](row, plane []E, blank E, offsets []int) {
	for x, at := range offsets[:len(row)] {
		if uint(at) < uint(len(plane)) {
			row[x] = plane[at]
		} else {
			row[x] = blank
		}
	}
}

// A probe is a place among four pixels.
type probe[F float] struct {
	at          int // the offset of the top left one, or outside
	right, down int // the steps from it to the others
	weights     [4]F
}

// set puts a probe at fractions tx and ty of the way from its first pixel.
func (p *probe[F]) set(at, right, down int, tx, ty F) {
	p.at, p.right, p.down = at, right, down
	p.weights[0], p.weights[1], p.weights[2], p.weights[3] = (1-tx)*(1-ty), tx*(1-ty), (1-tx)*ty, tx*ty
}

// blend mixes the pixels around the places that locate gives.
func blend[E level, F float](env *work.Env, out, in frame[E], blank E, locate func(y int, probes []probe[F])) error {
	return byRows(env, out, in, blank, locate, blendRow)
}

//nolint:unconvert // The conversions round each product.
func blendRow[E level, F float](row, plane []E, blank E, probes []probe[F]) {
	probes = probes[:len(row)]
	for x := range row {
		if p := &probes[x]; uint(p.at) < uint(len(plane)) {
			row[x] = settle[E](F(F(plane[p.at])*p.weights[0]) + F(F(plane[p.at+p.right])*p.weights[1]) +
				F(F(plane[p.at+p.down])*p.weights[2]) + F(F(plane[p.at+p.down+p.right])*p.weights[3]))
		} else {
			row[x] = blank
		}
	}
}
