package number

import "math"

// MaxExact is the magnitude up to which a float holds every integer.
const MaxExact = 1 << 53

// Operator returns what an operator of arithmetic computes, or nil for any other.
func Operator(symbol string) func(a, b float64) float64 {
	switch symbol {
	case "+":
		return func(a, b float64) float64 { return a + b }
	case "-":
		return func(a, b float64) float64 { return a - b }
	case "*":
		return func(a, b float64) float64 { return a * b }
	case "/":
		return func(a, b float64) float64 { return a / b }
	case "%":
		return Mod
	case "^":
		return Pow
	}
	return nil
}

// Mod is Lua's %, as the manual defines it.
func Mod(a, b float64) float64 {
	return a - float64(math.Floor(a/b)*b) // The conversion forbids a fused multiply-add.
}

// Pow is Lua's ^. math.Pow squares its way up in plain floats, which doubles
// the error each time; this carries twice the precision, as C's pow does.
func Pow(x, y float64) float64 {
	if y == 2 {
		return x * x
	}
	whole, fraction := math.Modf(math.Abs(y))
	if !(whole >= 2 && whole < 1<<40) {
		return math.Pow(x, y)
	}
	power, square := wide{1, 0}, wide{x, 0}
	for n := int64(whole); n > 0; n >>= 1 {
		if n&1 != 0 {
			power = power.times(square)
		}
		square = square.times(square)
	}
	if fraction != 0 {
		power = power.times(wide{math.Pow(x, fraction), 0})
	}
	// Near the ends of the range the low part is lost. This also takes 0, inf and nan.
	if size := math.Abs(power.high); !(size > 1e-290 && size < 1e290) {
		return math.Pow(x, y)
	}
	if y > 0 {
		return power.high
	}
	inverse := 1 / power.high
	return inverse + inverse*(math.FMA(-inverse, power.high, 1)-inverse*power.low)
}

// wide is a number that is the exact sum of two floats, of which high is the nearest.
type wide struct{ high, low float64 }

func (a wide) times(b wide) wide {
	high := float64(a.high * b.high)
	low := math.FMA(a.high, b.high, -high) + (a.high*b.low + a.low*b.high)
	sum := high + low
	return wide{sum, low - (sum - high)}
}
