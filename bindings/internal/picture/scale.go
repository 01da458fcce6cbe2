package picture

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Interpolation is a way to find the level between pixels.
type Interpolation uint8

// The interpolations, from the quickest to the sharpest.
const (
	Nearest  Interpolation = iota
	Bilinear               // of 2x2 pixels; in shrinking, the mean of those covered
	Bicubic                // Catmull and Rom's, of 4x4 pixels
	Lanczos                // of 6x6 pixels; only Warp has it
)

// Scale stretches src to a width and a height.
//
// Bilinear enlargement and Bicubic keep the corner pixels where they are. Rows
// are stretched first and then columns, and bytes are rounded after each pass.
func Scale(env *work.Env, dst, src *tensor.Tensor, width, height int, how Interpolation) error {
	if err := cmp.Or(checkPicture(src), checkSize(width, height)); err != nil {
		return err
	}
	return transform(env, dst, src, sizedLike(src, height, width), func(l loops, out, in *tensor.Tensor) error {
		switch how {
		case Nearest:
			return l.scaleNearest(env, out, in)
		case Bicubic:
			return l.scaleCubic(env, out, in)
		case Bilinear:
			_, inHeight, inWidth := shape(in)
			if err := env.Allow(inWidth+width+inHeight+height, tapBytes); err != nil {
				return err
			}
			return l.resample(env, out, in, linearFilter(inWidth, width), linearFilter(inHeight, height))
		}
		return errors.New("scaling has no such interpolation")
	})
}

func checkSize(width, height int) error {
	if width < 1 || height < 1 {
		return fmt.Errorf("a picture cannot be %d wide and %d high", width, height)
	}
	return nil
}

func (typed[E, F]) scaleNearest(env *work.Env, dst, src *tensor.Tensor) error {
	out, in := frameOf[E](dst), frameOf[E](src)
	nearest := func(i, from, to int) int { return min(int(float32(i)*(float32(from)/float32(to))), from-1) }
	columns, err := work.Make[int](env, out.width)
	if err != nil {
		return err
	}
	for x := range columns {
		columns[x] = nearest(x, in.width, out.width)
	}
	return eachRow(env, out.channels*out.height, out.width, func(lo, hi int) {
		for r := lo; r < hi; r++ {
			c, y := r/out.height, r%out.height
			to, from := out.row(c, y)[:len(columns)], in.row(c, nearest(y, in.height, out.height))
			for x, at := range columns {
				to[x] = from[at]
			}
		}
	})
}

// A knot is where an output of a stretched line falls: past input at, by a fraction.
type knot struct {
	at       int
	fraction float32
}

// knotOf places output i of a line whose ends stay where they are.
func knotOf(i, from, to int) knot {
	switch {
	case from == to:
		return knot{at: i}
	case i == to-1:
		return knot{at: from - 1}
	}
	place := float32(float32(i) * (float32(from-1) / float32(to-1)))
	if at := int(place); at < from-1 {
		return knot{at, place - float32(at)}
	}
	return knot{at: from - 1}
}

// cubic is the Catmull-Rom spline through four levels, at t between the middle two.
//
//nolint:unconvert // The conversions round each product.
func cubic[F float](a, b, c, d, t F) F {
	return F(float64(b) + float64(0.5*float64(t)*float64(c-a+F(t*(F(2*a)-F(5*b)+F(4*c)-d+F(t*(F(3*(b-c))+d-a)))))))
}

func (typed[E, F]) scaleCubic(env *work.Env, dst, src *tensor.Tensor) error {
	out, in := frameOf[E](dst), frameOf[E](src)
	knots, err := work.Make[knot](env, out.width)
	if err != nil {
		return err
	}
	for x := range knots {
		knots[x] = knotOf(x, in.width, out.width)
	}
	return twoPasses(env, out, in, func(channel int, half frame[F], lo, hi int) {
		for y := lo; y < hi; y++ {
			cubicRow(half.row(0, y), in.row(channel, y), knots)
		}
	}, func(channel int, half frame[F], lo, hi int) {
		for y := lo; y < hi; y++ {
			to, k := out.row(channel, y), knotOf(y, in.height, out.height)
			row := func(offset int) []F { return half.row(0, min(max(k.at+offset, 0), half.height-1))[:len(to)] }
			if k.fraction == 0 {
				for x, v := range row(0) {
					to[x] = E(v)
				}
				continue
			}
			above, upper, lower, below := row(-1), row(0), row(1), row(2)
			for x := range to {
				a, b, c, d := above[x], upper[x], lower[x], below[x]
				if k.at == 0 {
					a = 2*b - c
				}
				if k.at+2 == half.height {
					d = 2*c - b
				}
				to[x] = settle[E](cubic(a, b, c, d, F(k.fraction)))
			}
		}
	})
}

func cubicRow[E level, F float](to []F, from []E, knots []knot) {
	for x, k := range knots {
		if k.fraction == 0 {
			to[x] = F(from[k.at])
			continue
		}
		// Past an end, the line goes on straight.
		b, c := F(from[k.at]), F(from[k.at+1])
		a, d := 2*b-c, 2*c-b
		if k.at > 0 {
			a = F(from[k.at-1])
		}
		if k.at+2 < len(from) {
			d = F(from[k.at+2])
		}
		to[x] = F(settle[E](cubic(a, b, c, d, F(k.fraction))))
	}
}

// twoPasses scales each channel in turn: across stretches a range of rows into
// a plane that is half done, and down fills a range of out's rows from that.
func twoPasses[E level, F float](env *work.Env, out, in frame[E], across, down func(channel int, half frame[F], lo, hi int)) error {
	if err := env.Allow(in.height, out.width); err != nil { // lest their product overflow
		return err
	}
	levels, err := work.Make[F](env, in.height*out.width)
	half := frame[F]{levels, 1, in.height, out.width}
	for c := 0; c < in.channels && err == nil; c++ {
		err = eachRow(env, in.height, in.width+out.width, func(lo, hi int) { across(c, half, lo, hi) })
		if err == nil {
			err = eachRow(env, out.height, out.width*(1+in.height/out.height), func(lo, hi int) { down(c, half, lo, hi) })
		}
		err = cmp.Or(err, env.Err())
	}
	return err
}
