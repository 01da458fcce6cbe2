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

// logRest is math.Log(1 - u) for a u from [Generator.Float64]. So few bits let
// its leading terms be exact, and it nearly always rounds as C's library does.
func logRest(u float64) float64 {
	const ln2 = 0x1.62e42feep-1 // short, so that its multiples are exact
	const ln2Rest = math.Ln2 - ln2

	// 1 - u = m·2^k with m between √½ and √2, and log m = 2·atanh(s).
	bits := math.Float64bits(1 - u)
	k := int64(bits-math.Float64bits(math.Sqrt2/2)) >> 52
	m := math.Float64frombits(bits - uint64(k)<<52)
	inverse := 1 / (m + 1)
	s := (m - 1) * inverse
	head := math.Float64frombits(math.Float64bits(s) &^ (1<<34 - 1))
	lost := (m - 1 - head*(m+1)) * inverse

	z := s * s
	z2 := z * z
	series := 2.0/3 + z*(2.0/5) + z2*(2.0/7+z*(2.0/9)+z2*(2.0/11+z*(2.0/13)+
		z2*(2.0/15+z*(2.0/17)+z2*(2.0/19+z*(2.0/21)+z2*(2.0/23)))))
	return float64(k)*ln2 + 2*head + (2*lost + float64(k)*ln2Rest + s*z*series)
}
