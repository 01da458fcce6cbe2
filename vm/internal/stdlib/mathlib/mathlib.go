// Package mathlib is Lua's math library, with LuaJIT's random numbers.
package mathlib

import (
	"math"

	"github.com/wicklua/wick/vm/internal/number"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
)

// Open returns the math table, which has a generator of its own.
func Open(L *machine.Thread) *machine.Table {
	g := new(generator)
	L.Runtime().Track(g)
	g.seed(0)
	library := args.Library("math", []args.Func{
		pure(args.Func{Name: "abs", Forms: "x", Fn: mathAbs, Doc: "Returns the absolute value of x."}, 1, func(x, _ float64) float64 { return math.Abs(x) }),
		unary("acos", acos, "Returns the arc cosine of x, in radians."),
		unary("asin", asin, "Returns the arc sine of x, in radians."),
		unary("atan", math.Atan, "Returns the arc tangent of x, in radians."),
		binary("atan2", "y, x", math.Atan2, "Returns the angle of the point (x, y), in radians."),
		rounding("ceil", math.Ceil, "Returns the least integer that is not below x."),
		unary("cos", math.Cos, "Returns the cosine of x radians."),
		unary("cosh", math.Cosh, "Returns the hyperbolic cosine of x."),
		unary("deg", func(x float64) float64 { return x * (180 / math.Pi) }, "Converts radians to degrees."),
		unary("exp", math.Exp, "Returns e to the power x."),
		rounding("floor", math.Floor, "Returns the greatest integer that is not above x."),
		binary("fmod", "x, y", math.Mod, "Returns the remainder of x / y that has the sign of x."),
		{Name: "frexp", Forms: "x", Fn: mathFrexp, Doc: "Returns m and e such that x is m * 2^e, with the size of m from 0.5 up to 1."},
		{Name: "ldexp", Forms: "m, e", Fn: mathLdexp, Doc: "Returns m * 2^e."},
		pure(args.Func{Name: "log", Forms: "x [, base]", Fn: mathLog, Doc: "Returns the logarithm of x, which is natural unless a base is given."},
			1, func(x, _ float64) float64 { return math.Log(x) }),
		unary("log10", func(x float64) float64 { return logarithm(x, 10) }, "Returns the logarithm of x to base 10."),
		pure(args.Func{Name: "max", Forms: "x, ...", Fn: mathMax, Doc: "Returns the greatest of its arguments."}, 2, greater),
		pure(args.Func{Name: "min", Forms: "x, ...", Fn: mathMin, Doc: "Returns the least of its arguments."}, 2, lesser),
		{Name: "modf", Forms: "x", Fn: mathModf, Doc: "Returns the integral and the fractional part of x."},
		binary("pow", "x, y", number.Pow, "Returns x to the power y."),
		unary("rad", func(x float64) float64 { return x * (math.Pi / 180) }, "Converts degrees to radians."),
		{Name: "random", Forms: " | n | m, n", Fn: g.random, Doc: "Returns a random number from 0 up to 1, or a random integer from m (or 1) to n."},
		{Name: "randomseed", Forms: "x", Fn: g.randomseed, Doc: "Restarts math.random's sequence from the seed x."},
		unary("sin", math.Sin, "Returns the sine of x radians."),
		unary("sinh", math.Sinh, "Returns the hyperbolic sine of x."),
		unary("sqrt", math.Sqrt, "Returns the square root of x."),
		unary("tan", math.Tan, "Returns the tangent of x radians."),
		unary("tanh", math.Tanh, "Returns the hyperbolic tangent of x."),
	})
	library.SetString("pi", machine.Number(math.Pi))
	library.SetString("huge", machine.Number(math.Inf(1)))
	return library
}

// pure gives a function the common case in which it has so many plain numbers.
func pure(declared args.Func, arity int, f func(x, y float64) float64) args.Func {
	declared.Pure, declared.Arity = f, arity
	declared.Quick = func(x, y machine.Value) (machine.Value, bool) {
		if !x.IsNumber() || arity == 1 && !y.IsNil() || arity == 2 && !y.IsNumber() {
			return machine.Nil, false
		}
		return machine.Number(f(x.Float(), y.Float())), true
	}
	return declared
}

func unary(name string, f func(float64) float64, doc string) args.Func {
	call := func(L *machine.Thread) int { return result(L, f(L.CheckNumber(1))) }
	return pure(args.Func{Name: name, Forms: "x", Doc: doc, Fn: call}, 1, func(x, _ float64) float64 { return f(x) })
}

// rounding is unary for a function that leaves a whole number as it is, however wide.
func rounding(name string, f func(float64) float64, doc string) args.Func {
	declared := unary(name, f, doc)
	round := declared.Fn
	declared.Fn = func(L *machine.Thread) int {
		if L.Get(1).Kind() == machine.WideKind {
			return L.Return(L.Get(1))
		}
		return round(L)
	}
	return declared
}

func mathAbs(L *machine.Thread) int {
	x := operand(L, 1)
	if x.Kind() != machine.WideKind {
		return result(L, math.Abs(x.Float()))
	} else if n, ok := x.AsInt64(); ok && n < 0 {
		x = machine.Unsigned(-uint64(n))
	}
	return L.Return(x)
}

func binary(name, forms string, f func(x, y float64) float64, doc string) args.Func {
	call := func(L *machine.Thread) int { return result(L, f(L.CheckNumber(1), L.CheckNumber(2))) }
	return pure(args.Func{Name: name, Forms: forms, Doc: doc, Fn: call}, 2, f)
}

func result(L *machine.Thread, x float64) int {
	L.Push(machine.Number(x))
	return 1
}

// asin and acos keep their precision near 1, where Go's lose half the digits.
func asin(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
func acos(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

// logarithm is exact for whole powers of the base, since scripts count digits
// by taking its floor.
func logarithm(x, base float64) float64 {
	y := math.Log(x) / math.Log(base)
	whole := math.Round(y)
	if y == whole || !(math.Abs(y-whole) < 1e-9) {
		return y
	}
	if base == 10 && x == math.Pow10(int(whole)) || x == math.Pow(base, whole) {
		return whole
	}
	return y
}

func mathLog(L *machine.Thread) int {
	x := L.CheckNumber(1)
	if L.Get(2).IsNil() {
		return result(L, math.Log(x))
	}
	return result(L, logarithm(x, L.CheckNumber(2)))
}

func mathFrexp(L *machine.Thread) int {
	fraction, exponent := math.Frexp(L.CheckNumber(1))
	return L.Return(machine.Number(fraction), machine.Int(exponent))
}

func mathLdexp(L *machine.Thread) int {
	return result(L, math.Ldexp(L.CheckNumber(1), L.CheckInt(2)))
}

func mathModf(L *machine.Thread) int {
	x := L.CheckNumber(1)
	whole, fraction := math.Modf(x)
	if math.IsInf(x, 0) {
		fraction = math.Copysign(0, x)
	}
	return L.Return(machine.Number(whole), machine.Number(fraction))
}

func mathMax(L *machine.Thread) int { return extreme(L, 1) }
func mathMin(L *machine.Thread) int { return extreme(L, -1) }

func greater(x, y float64) float64 {
	if x > y {
		return x
	}
	return y
}

func lesser(x, y float64) float64 {
	if x < y {
		return x
	}
	return y
}

// extreme returns the greatest argument, or for a negative sign the least. Where
// either of two is NaN the later one wins, as under LuaJIT.
func extreme(L *machine.Thread, sign float64) int {
	best := operand(L, 1)
	for n := 2; n <= L.Top(); n++ {
		if x := operand(L, n); sign > 0 && !L.Less(x, best) || sign < 0 && !L.Less(best, x) {
			best = x
		}
	}
	return L.Return(best)
}

// operand returns a number argument without rounding it.
func operand(L *machine.Thread, n int) machine.Value {
	if L.Get(n).Kind() == machine.WideKind {
		return L.Get(n)
	}
	return machine.Number(L.CheckNumber(n))
}
