package picture

import (
	"errors"
	"fmt"
	"math"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
)

// Conversion is a change of colour space.
type Conversion uint8

// The conversions. Hue, saturation, lightness and value have the range of any
// other level, and only they fit in bytes. Lab is CIE L*a*b* of sRGB under D65.
const (
	RGBToHSL Conversion = iota
	HSLToRGB
	RGBToHSV
	HSVToRGB
	RGBToYUV
	YUVToRGB
	RGBToLab
	LabToRGB
	RGBToNormalized // each channel over the sum of the three
)

func checkColor(src *tensor.Tensor) error {
	if src.Dim() != 3 || src.Size(0) < 3 {
		return errors.New("a colour picture is 3 x height x width")
	}
	return nil
}

// Recolor converts the first three channels of src, and copies any others.
func Recolor(env *work.Env, dst, src *tensor.Tensor, conversion Conversion) error {
	if err := checkColor(src); err != nil {
		return err
	}
	if src.Type() == tensor.Byte && conversion > HSVToRGB {
		return fmt.Errorf("not supported for %s: the result does not fit in bytes", src.TypeName())
	}
	return transform(env, dst, src, src.Sizes(), func(l loops, out, in *tensor.Tensor) error {
		return l.recolor(env, out, in, conversion)
	})
}

// Luma gives the brightness of an RGB picture, as 1 x height x width.
func Luma(env *work.Env, dst, src *tensor.Tensor) error {
	if err := checkColor(src); err != nil {
		return err
	}
	return transform(env, dst, src, []int{1, src.Size(1), src.Size(2)}, func(l loops, out, in *tensor.Tensor) error {
		return l.luma(env, out, in)
	})
}

func (typed[E, F]) luma(env *work.Env, dst, src *tensor.Tensor) error {
	out, in := tensor.Data[E](dst), frameOf[E](src)
	return env.Split(len(out), pieceCost, func(lo, hi int) {
		to, r, g, b := out[lo:hi], in.plane(0)[lo:hi], in.plane(1)[lo:hi], in.plane(2)[lo:hi]
		for i := range to {
			to[i] = settle[E](F(float64(0.299*float64(r[i])) + float64(0.587*float64(g[i])) + float64(0.114*float64(b[i]))))
		}
	})
}

// stripLength is how many pixels are converted at once. Their strips stay in the cache.
const stripLength = 1024

// strip is a run of pixels, by channel.
type strip[F level] [3][]F

func newStrip[F float]() strip[F] {
	all := make([]F, 3*stripLength)
	return strip[F]{all[:stripLength], all[stripLength:][:stripLength], all[2*stripLength:]}
}

func (s strip[F]) cut(lo, hi int) strip[F] { return strip[F]{s[0][lo:hi], s[1][lo:hi], s[2][lo:hi]} }

//nolint:unconvert // The conversions round each product.
func (typed[E, F]) recolor(env *work.Env, dst, src *tensor.Tensor, conversion Conversion) error {
	out, in := frameOf[E](dst), frameOf[E](src)
	pixels := in.height * in.width
	copy(out.levels[3*pixels:], in.levels[3*pixels:])
	convert := [...]func(to, from strip[F]){
		RGBToHSL: toHSL[F], HSLToRGB: fromHSL[F], RGBToHSV: toHSV[F], HSVToRGB: fromHSV[F], RGBToYUV: toYUV[F],
		YUVToRGB: fromYUV[F], RGBToLab: toLab[F], LabToRGB: fromLab[F], RGBToNormalized: toNormalized[F],
	}[conversion]
	if !isByte[E]() {
		to, from := stripOf(frameOf[F](dst)), stripOf(frameOf[F](src))
		return env.Split(pixels, 16*stripLength, func(lo, hi int) {
			for ; lo < hi; lo += stripLength {
				convert(to.cut(lo, min(lo+stripLength, hi)), from.cut(lo, min(lo+stripLength, hi)))
			}
		})
	}
	return env.Split(pixels, 16*stripLength, func(lo, hi int) {
		to, from := newStrip[F](), newStrip[F]()
		for ; lo < hi; lo += stripLength {
			n := min(stripLength, hi-lo)
			for c, fractions := range from {
				for i, v := range in.plane(c)[lo:][:n] {
					fractions[i] = F(v) / 255
				}
			}
			convert(to.cut(0, n), from.cut(0, n))
			for c, fractions := range to {
				levels := out.plane(c)[lo:]
				for i, v := range fractions[:n] {
					levels[i] = settle[E](float64(F(v * 255)))
				}
			}
		}
	})
}

func stripOf[F float](f frame[F]) strip[F] { return strip[F]{f.plane(0), f.plane(1), f.plane(2)} }

// mix multiplies each pixel by a matrix.
func mix[F float](to, from strip[F], matrix [3][3]F) {
	for c, weights := range matrix {
		kernel.Apply(kernel.OpMulScalar, to[c], from[0], nil, nil, weights[0], 0)
		for i := 1; i < 3; i++ {
			if weights[i] != 0 {
				kernel.Axpy(to[c], weights[i], from[i])
			}
		}
	}
}

func toYUV[F float](to, from strip[F]) {
	mix(to, from, [3][3]F{{0.299, 0.587, 0.114}, {-0.14713, -0.28886, 0.436}, {0.615, -0.51499, -0.10001}})
}

func fromYUV[F float](to, from strip[F]) {
	mix(to, from, [3][3]F{{1, 0, 1.13983}, {1, -0.39465, -0.58060}, {1, 2.03211, 0}})
}

func toNormalized[F float](to, from strip[F]) {
	sum := to[2]
	kernel.Apply(kernel.OpAdd, sum, from[0], from[1], nil, 0, 0)
	kernel.Apply(kernel.OpAdd, sum, sum, from[2], nil, 0, 0)
	kernel.Apply(kernel.OpAddScalar, sum, sum, nil, nil, 1e-6, 0)
	for c := range to {
		kernel.Apply(kernel.OpDiv, to[c], from[c], sum, nil, 0, 0)
	}
}

// hue returns a colour's angle as a part of a turn, and its highest and lowest levels.
func hue[F float](r, g, b F) (h, high, low F) {
	switch high, low = max(r, g, b), min(r, g, b); {
	case high == low:
	case high == r && g < b:
		h = (g-b)/(high-low) + 6
	case high == r:
		h = (g - b) / (high - low)
	case high == g:
		h = (b-r)/(high-low) + 2
	default:
		h = (r-g)/(high-low) + 4
	}
	return h / 6, high, low
}

func toHSV[F float](to, from strip[F]) {
	for i, r := range from[0] {
		h, high, low := hue(r, from[1][i], from[2][i])
		if to[0][i], to[1][i], to[2][i] = h, 0, high; high != low {
			to[1][i] = (high - low) / high
		}
	}
}

func toHSL[F float](to, from strip[F]) {
	for i, r := range from[0] {
		h, high, low := hue(r, from[1][i], from[2][i])
		s, l := F(0), (high+low)/2
		if high != low && l > 0.5 {
			s = (high - low) / (2 - high - low)
		} else if high != low {
			s = (high - low) / (high + low)
		}
		to[0][i], to[1][i], to[2][i] = h, s, l
	}
}

// sectors says, for each sixth of a turn of hue, whether red, green and blue are
// highest (0), lowest (1), falling (2) or rising (3).
var sectors = [6][3]uint8{{0, 3, 1}, {2, 0, 1}, {1, 0, 3}, {1, 2, 0}, {3, 1, 0}, {0, 1, 2}}

// sectorOf returns the sector of a hue, which wraps around, and how far into it that is.
//
//nolint:unconvert // The conversions round each product.
func sectorOf[F float](h F) (*[3]uint8, F) {
	whole := math.Floor(float64(h) * 6)
	return &sectors[(int(whole)%6+6)%6], F(h*6) - F(whole)
}

//nolint:unconvert // The conversions round each product.
func fromHSV[F float](to, from strip[F]) {
	for i, h := range from[0] {
		s, v := from[1][i], from[2][i]
		sector, f := sectorOf(h)
		levels := [4]F{v, v * (1 - s), v * (1 - F(f*s)), v * (1 - F((1-f)*s))}
		to[0][i], to[1][i], to[2][i] = levels[sector[0]&3], levels[sector[1]&3], levels[sector[2]&3]
	}
}

//nolint:unconvert // The conversions round each product.
func fromHSL[F float](to, from strip[F]) {
	for i, h := range from[0] {
		s, l := from[1][i], from[2][i]
		high := l + s - F(l*s)
		if l < 0.5 {
			high = l * (1 + s)
		}
		low := F(2*l) - high
		sector, f := sectorOf(h)
		levels := [4]F{high, low, high - F((high-low)*f), low + F((high-low)*f)}
		to[0][i], to[1][i], to[2][i] = levels[sector[0]&3], levels[sector[1]&3], levels[sector[2]&3]
	}
}
