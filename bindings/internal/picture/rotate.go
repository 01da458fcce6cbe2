package picture

import (
	"cmp"
	"math"

	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Rotate turns src anticlockwise about its centre by an angle in radians. The
// corners that it uncovers are 0. It takes the nearest pixel unless smooth is
// set, and then it is bilinear.
func Rotate(env *work.Env, dst, src *tensor.Tensor, angle float64, smooth bool) error {
	if err := checkPicture(src); err != nil {
		return err
	}
	return transform(env, dst, src, src.Sizes(), func(l loops, out, in *tensor.Tensor) error {
		return l.rotate(env, out, in, angle, smooth)
	})
}

func (typed[E, F]) rotate(env *work.Env, dst, src *tensor.Tensor, angle float64, smooth bool) error {
	out, in := frameOf[E](dst), frameOf[E](src)
	sin, cos := math.Sincos(float64(float32(angle)))
	midX, midY := float32(in.width-1)/2, float32(in.height-1)/2
	if !smooth {
		sin, cos := float32(sin), float32(cos)
		return pick(env, out, in, 0, func(y int, offsets []int) {
			dy := float32(y) - midY
			for x := range offsets {
				dx := float32(x) - midX
				fromX, fromY := float32(cos*dx)-float32(sin*dy)+midX, float32(cos*dy)+float32(sin*dx)+midY
				offsets[x] = outside
				if fromX > -0.5 && fromY > -0.5 {
					offsets[x] = in.offset(int(float64(fromX)+0.5), int(float64(fromY)+0.5))
				}
			}
		})
	}
	return blend(env, out, in, 0, func(y int, probes []probe[F]) {
		dy := float64(float32(y) - midY)
		for x := range probes {
			dx := float64(float32(x) - midX)
			left, right, tx := straddle(F(float64(cos*dx)-float64(sin*dy))+F(midX), in.width)
			top, bottom, ty := straddle(F(float64(cos*dy)+float64(sin*dx))+F(midY), in.height)
			if left == outside || top == outside {
				probes[x].at = outside
			} else {
				probes[x].set(top*in.width+left, right-left, (bottom-top)*in.width, tx, ty)
			}
		}
	})
}

// straddle returns the pixels on either side of a place in a line of n, and how
// far it is from the first. The pixels at the ends reach half a pixel outwards.
func straddle[F float](place F, n int) (before, after int, fraction F) {
	switch {
	case !(place > -0.5 && place < F(n)-0.5):
		return outside, outside, 0
	case place < 0:
		return 0, 0, place + 1
	}
	before = min(int(place), n-1)
	return before, min(before+1, n-1), place - F(before)
}

// Polar says how [Unroll] maps a picture.
type Polar struct {
	// Logarithmic spaces the distances evenly in their logarithm.
	Logarithmic bool
	// Full reaches the corners, and not only the nearest edge.
	Full bool
	// Smooth is bilinear, where otherwise one pixel is taken.
	Smooth bool
}

// Unroll draws src in polar coordinates about its centre, at the given size:
// the distance grows along each row, and the angle down each column.
func Unroll(env *work.Env, dst, src *tensor.Tensor, width, height int, how Polar) error {
	if err := cmp.Or(checkPicture(src), checkSize(width, height)); err != nil {
		return err
	}
	return transform(env, dst, src, sizedLike(src, height, width), func(l loops, out, in *tensor.Tensor) error {
		return l.polar(env, out, in, how)
	})
}

func (typed[E, F]) polar(env *work.Env, dst, src *tensor.Tensor, how Polar) error {
	out, in := frameOf[E](dst), frameOf[E](src)
	midX, midY := float64(in.width)/2, float64(in.height)/2
	reach := float32(min(midX, midY))
	if how.Full {
		reach = float32(math.Hypot(midX, midY))
	}
	radii, err := work.Make[float64](env, out.width)
	if err != nil {
		return err
	}
	growth := float32(math.Log(float64(reach)) / float64(out.width))
	for x := range radii {
		if radii[x] = float64(reach * float32(x) / float32(out.width)); how.Logarithmic {
			radii[x] = float64(float32(math.Exp(float64(float32(x) * growth))))
		}
	}
	direction := func(y int) (sin, cos float64) {
		return math.Sincos(float64(float32(2 * math.Pi * float64(y) / float64(out.height))))
	}
	if !how.Smooth {
		return pick(env, out, in, 0, func(y int, offsets []int) {
			sin, cos := direction(y)
			for x, r := range radii {
				offsets[x] = outside
				if fromX, fromY := midX-float64(r*sin), midY+float64(r*cos); fromX >= 0 && fromY >= 0 {
					offsets[x] = in.offset(int(fromX), int(fromY))
				}
			}
		})
	}
	return blend(env, out, in, 0, func(y int, probes []probe[F]) {
		sin, cos := direction(y)
		for x, r := range radii {
			fromX, fromY := F(midX-float64(r*sin)), F(midY+float64(r*cos))
			if how.Logarithmic {
				fromX, fromY = F(float32(fromX)), F(float32(fromY))
			}
			switch left, top := int(fromX), int(fromY); {
			case fromX < 0 || fromY < 0:
				probes[x].at = outside
			case left+1 < in.width && top+1 < in.height:
				probes[x].set(top*in.width+left, 1, in.width, fromX-F(left), fromY-F(top))
			default: // The last row and column are not blended.
				probes[x].set(in.offset(left, top), 0, 0, 0, 0)
			}
		}
	})
}
