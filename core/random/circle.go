package random

import "math"

// sinCosTurn is math.Sincos(2π·turn) for a turn in [0, 1), without the branches
// that a random angle would mispredict. It carries the rounding error of the
// reduced angle along, and so agrees with C's library more often than Go's does.
func sinCosTurn(turn float64) (sin, cos float64) {
	// The first part ends in three zero bits, so its multiples here are exact.
	const rightAngle = 0x1.921fb54442d18p0
	const rightAngleRest = math.Pi/2 - rightAngle

	quadrant := int64(4*turn + 0.5)
	rough, rest := float64(2*math.Pi*turn)-float64(quadrant)*rightAngle, float64(quadrant)*rightAngleRest
	x := rough - rest
	lost := rough - x - rest

	// Taylor's series, whose next terms are below 2⁻⁶⁰ for |x| ≤ π/4.
	const (
		f3  = 1.0 / 6 // 1/3!
		f4  = f3 / 4
		f5  = f4 / 5
		f6  = f5 / 6
		f7  = f6 / 7
		f8  = f7 / 8
		f9  = f8 / 9
		f10 = f9 / 10
		f11 = f10 / 11
		f12 = f11 / 12
		f13 = f12 / 13
		f14 = f13 / 14
		f15 = f14 / 15
		f16 = f15 / 16
		f17 = f16 / 17
		f18 = f17 / 18
	)
	z := x * x
	z2 := z * z
	odd := z*f5 - f3 + z2*(z*f9-f7+z2*(z*f13-f11+z2*(z*f17-f15)))
	even := f4 - z*f6 + z2*(f8-z*f10+z2*(f12-z*f14+z2*(f16-z*f18)))
	head := 1 - z/2
	sin = x + (x*z*odd + lost*head)
	cos = head + (1 - head - z/2 + (z2*even - x*lost))

	around := [4]float64{sin, cos, -sin, -cos}
	return around[quadrant&3], around[(quadrant+1)&3]
}
