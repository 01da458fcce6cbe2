package machine

import (
	"errors"
	"math"
	"math/big"

	"github.com/wicklua/wick/vm/internal/number"
)

// wide is an integer beyond 2^53 that an int64 or a uint64 holds, such as an id.
// To a script it is a number whose comparisons, text and whole-number arithmetic
// are exact. It is rare, so it is boxed and every operation on it is slow.
type wide struct {
	magnitude uint64
	negative  bool

	// Any number of a [Named] type is boxed too. Unless it is wide, small has it.
	named   *Named
	small   float64
	isSmall bool
}

// Integer returns n as a number, exactly.
func Integer(n int64) Value {
	if n < 0 {
		return signed(-uint64(n), true)
	}
	return signed(uint64(n), false)
}

// Unsigned returns n as a number, exactly.
func Unsigned(n uint64) Value { return signed(n, false) }

func signed(magnitude uint64, negative bool) Value {
	w := wide{magnitude: magnitude, negative: negative}
	if magnitude <= number.MaxExact {
		return Number(w.float())
	}
	return object(tagWide, new(w))
}

// AsInt64 returns the number that v is, if it is whole and an int64 holds it.
func (v Value) AsInt64() (int64, bool) {
	if v = v.Plain(); v.u == tagWide {
		n := v.wide().big()
		return n.Int64(), n.IsInt64()
	}
	f := v.float()
	return int64(f), f == math.Trunc(f) && -(1<<63) <= f && f < 1<<63
}

// AsUint64 returns the number that v is, if it is whole and a uint64 holds it.
func (v Value) AsUint64() (uint64, bool) {
	if v = v.Plain(); v.u == tagWide {
		return v.wide().magnitude, !v.wide().negative
	}
	f := v.float()
	return uint64(f), f == math.Trunc(f) && 0 <= f && f < 1<<64
}

func (w *wide) float() float64 {
	if w.isSmall {
		return w.small
	} else if w.negative {
		return -float64(w.magnitude)
	}
	return float64(w.magnitude)
}

func (w *wide) big() *big.Int {
	n := new(big.Int).SetUint64(w.magnitude)
	if w.negative {
		n.Neg(n)
	}
	return n
}

// exact returns a number of either kind without rounding, or nil for a NaN or any other value.
func (v Value) exact() *big.Float {
	switch v = v.Plain(); {
	case v.u == tagWide:
		return new(big.Float).SetInt(v.wide().big())
	case v.float() == v.float():
		return big.NewFloat(v.float())
	}
	return nil
}

func compareNumbers(a, b Value) (order int, comparable bool) {
	x, y := a.exact(), b.exact()
	if x == nil || y == nil {
		return 0, false
	}
	return x.Cmp(y), true
}

// boxed applies an operator to two numbers, of which one or both are boxed.
func (op *operator) boxed(x, y Value) (Value, bool) {
	a, b := x.Plain(), y.Plain()
	if a.u == tagWide || b.u == tagWide {
		if op == negate {
			a = Int(0)
		}
		result, ok := wideArithmetic(op.symbol, a, b)
		if ok {
			result = namedResult(op.symbol, x, y, result)
		}
		return result, ok
	} else if !a.IsNumber() || !b.IsNumber() {
		return Nil, false
	}
	return namedResult(op.symbol, x, y, Number(op.apply(a.float(), b.float()))), true
}

var errOverflow = errors.New("integer overflow: the result is beyond 64 bits")

// wideArithmetic applies an operator to two whole numbers. It declines if either
// is none, or if the result would not be whole.
func wideArithmetic(symbol string, a, b Value) (Value, bool) {
	p, q := a.exact(), b.exact()
	if p == nil || q == nil || !p.IsInt() || !q.IsInt() {
		return Nil, false
	}
	x, _ := p.Int(nil)
	y, _ := q.Int(nil)
	switch {
	case symbol == "+":
		x.Add(x, y)
	case symbol == "-":
		x.Sub(x, y)
	case symbol == "*":
		x.Mul(x, y)
	case symbol == "%" && y.Sign() != 0:
		if x.Mod(x, y); y.Sign() < 0 && x.Sign() != 0 {
			x.Add(x, y) // Lua's remainder has the sign of the divisor.
		}
	case symbol == "/" && y.Sign() != 0 && new(big.Int).Rem(x, y).Sign() == 0:
		x.Quo(x, y)
	default:
		return Nil, false
	}
	if x.IsInt64() {
		return Integer(x.Int64()), true
	} else if !x.IsUint64() {
		Abort(errOverflow)
	}
	return Unsigned(x.Uint64()), true
}
