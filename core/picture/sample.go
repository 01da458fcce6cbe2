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
func byRows[E level, P any](env *work.Env, out, in frame[E], locate func(y int, places []P), fetch func(row, plane []E, places []P)) error {
	const largestPlace = 128
	if err := allowRows(env, out.width, largestPlace); err != nil {
		return err
	}
	return eachRow(env, out.height, out.channels*out.width, func(lo, hi int) {
		places := make([]P, out.width)
		for y := lo; y < hi; y++ {
			locate(y, places)
			for c := range out.channels {
				fetch(out.row(c, y), in.plane(c), places)
			}
		}
	})
}

// pick copies the pixels whose offsets locate gives.
func pick[E level](env *work.Env, out, in frame[E], blank E, locate func(y int, offsets []int)) error {
	return byRows(env, out, in, locate, func(row, plane []E, offsets []int) {
		for x, at := range offsets[:len(row)] {
			if uint(at) < uint(len(plane)) {
				row[x] = plane[at]
			} else {
				row[x] = blank
			}
		}
	})
}

// A probe is a place among four pixels.
type probe[F float] struct {
	at          int // the offset of the top left one, or outside
	right, down int // the steps from it to the others
	tx, ty      F   // how far the place is towards them
}

// blend mixes the pixels around the places that locate gives.
func blend[E level, F float](env *work.Env, out, in frame[E], blank E, locate func(y int, probes []probe[F])) error {
	return byRows(env, out, in, locate, func(row, plane []E, probes []probe[F]) {
		for x := range probes[:len(row)] {
			p := &probes[x]
			if p.at == outside {
				row[x] = blank
				continue
			}
			sx, sy, below := 1-p.tx, 1-p.ty, p.at+p.down
			row[x] = settle[E](F(F(plane[p.at])*(sx*sy)) + F(F(plane[p.at+p.right])*(p.tx*sy)) +
				F(F(plane[below])*(sx*p.ty)) + F(F(plane[below+p.right])*(p.tx*p.ty)))
		}
	})
}
