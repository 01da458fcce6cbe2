package picture

import (
	"sync"

	"github.com/wicklua/wick/core/kernel"
)

// The white point, and the knee and the slope of Lab's curve, which is straight
// near black and a cube root above.
const (
	whiteX, whiteZ    = 0.950456, 1.088754
	labKnee, labSlope = 216.0 / 24389, 24389.0 / 27
)

// power raises each element of x that is positive, into dst. The rest are junk.
func power(dst, x []float64, exponent float64) {
	kernel.Apply(kernel.OpMaxScalar, dst, x, nil, nil, 1e-9, 0)
	kernel.Apply(kernel.OpLog, dst, dst, nil, nil, 0, 0)
	kernel.Apply(kernel.OpMulScalar, dst, dst, nil, nil, exponent, 0)
	kernel.Apply(kernel.OpExp, dst, dst, nil, nil, 0, 0)
}

// labScratch is double even for single pictures, since a and b are small
// differences that are multiplied by hundreds.
type labScratch [2][3][stripLength]float64

func (s *labScratch) strips(n int) (a, b strip[float64]) {
	return strip[float64]{s[0][0][:n], s[0][1][:n], s[0][2][:n]}, strip[float64]{s[1][0][:n], s[1][1][:n], s[1][2][:n]}
}

var labScratches = sync.Pool{New: func() any { return new(labScratch) }}

func toLab[F float](to, from strip[F]) {
	scratch := labScratches.Get().(*labScratch)
	defer labScratches.Put(scratch)
	linear, xyz := scratch.strips(len(from[0]))
	for c, levels := range linear {
		for i, v := range from[c] {
			levels[i] = (float64(v) + 0.055) / 1.055
		}
		power(levels, levels, 2.4)
		for i, v := range from[c] {
			if v <= 0.04045 {
				levels[i] = float64(v) / 12.92
			}
		}
	}
	mix(xyz, linear, [3][3]float64{
		{0.412453 / whiteX, 0.357580 / whiteX, 0.180423 / whiteX},
		{0.212671, 0.715160, 0.072169},
		{0.019334 / whiteZ, 0.119193 / whiteZ, 0.950227 / whiteZ},
	})
	curved := linear
	for c, levels := range curved {
		power(levels, xyz[c], 1.0/3)
		for i, v := range xyz[c] {
			if v <= labKnee {
				levels[i] = (labSlope*v + 16) / 116
			}
		}
	}
	for i, y := range curved[1] {
		to[0][i], to[1][i], to[2][i] = F(116*y-16), F(500*(curved[0][i]-y)), F(200*(y-curved[2][i]))
	}
}

func fromLab[F float](to, from strip[F]) {
	scratch := labScratches.Get().(*labScratch)
	defer labScratches.Put(scratch)
	xyz, linear := scratch.strips(len(from[0]))
	straighten := func(v float64) float64 {
		if cube := v * v * v; cube > labKnee {
			return cube
		}
		return (116*v - 16) / labSlope
	}
	for i, lightness := range from[0] {
		y := (float64(lightness) + 16) / 116
		xyz[0][i] = whiteX * straighten(y+float64(from[1][i]/500))
		xyz[1][i] = straighten(y)
		xyz[2][i] = whiteZ * straighten(y-float64(from[2][i]/200))
	}
	mix(linear, xyz, [3][3]float64{
		{3.2404542, -1.5371385, -0.4985314},
		{-0.9692660, 1.8760108, 0.0415560},
		{0.0556434, -0.2040259, 1.0572252},
	})
	for c, curved := range xyz {
		power(curved, linear[c], 1/2.4)
		for i, v := range linear[c] {
			if to[c][i] = F(12.92 * v); v > 0.0031308 {
				to[c][i] = F(1.055*curved[i] - 0.055)
			}
		}
	}
}
