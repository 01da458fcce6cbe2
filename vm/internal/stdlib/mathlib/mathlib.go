// Package mathlib is Lua's math library, with LuaJIT's random numbers.
package mathlib

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/number"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

// Open returns the math table, which has a generator of its own.
func Open(L *lua.LState) *lua.LTable {
	g := new(generator)
	g.seed(0)
	library := args.Library(L, "math", []args.Func{
		unary("abs", math.Abs, "Returns the absolute value of x."),
		unary("acos", acos, "Returns the arc cosine of x, in radians."),
		unary("asin", asin, "Returns the arc sine of x, in radians."),
		unary("atan", math.Atan, "Returns the arc tangent of x, in radians."),
		binary("atan2", "y, x", math.Atan2, "Returns the angle of the point (x, y), in radians."),
		unary("ceil", math.Ceil, "Returns the least integer that is not below x."),
		unary("cos", math.Cos, "Returns the cosine of x radians."),
		unary("cosh", math.Cosh, "Returns the hyperbolic cosine of x."),
		unary("deg", func(x float64) float64 { return x * (180 / math.Pi) }, "Converts radians to degrees."),
		unary("exp", math.Exp, "Returns e to the power x."),
		unary("floor", math.Floor, "Returns the greatest integer that is not above x."),
		binary("fmod", "x, y", math.Mod, "Returns the remainder of x / y that has the sign of x."),
		{Name: "frexp", Forms: "x", Fn: mathFrexp, Doc: "Returns m and e such that x is m * 2^e, with the size of m from 0.5 up to 1."},
		{Name: "ldexp", Forms: "m, e", Fn: mathLdexp, Doc: "Returns m * 2^e."},
		{Name: "log", Forms: "x [, base]", Fn: mathLog, Doc: "Returns the logarithm of x, which is natural unless a base is given."},
		unary("log10", func(x float64) float64 { return logarithm(x, 10) }, "Returns the logarithm of x to base 10."),
		{Name: "max", Forms: "x, ...", Fn: mathMax, Doc: "Returns the greatest of its arguments."},
		{Name: "min", Forms: "x, ...", Fn: mathMin, Doc: "Returns the least of its arguments."},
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
	library.RawSetString("pi", lua.LNumber(math.Pi))
	library.RawSetString("huge", lua.LNumber(math.Inf(1)))
	return library
}

func unary(name string, f func(float64) float64, doc string) args.Func {
	return args.Func{Name: name, Forms: "x", Doc: doc, Fn: func(L *lua.LState) int {
		return result(L, f(args.Number(L, 1)))
	}}
}

func binary(name, forms string, f func(x, y float64) float64, doc string) args.Func {
	return args.Func{Name: name, Forms: forms, Doc: doc, Fn: func(L *lua.LState) int {
		return result(L, f(args.Number(L, 1), args.Number(L, 2)))
	}}
}

func result(L *lua.LState, x float64) int {
	L.Push(lua.LNumber(x))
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

func mathLog(L *lua.LState) int {
	x := args.Number(L, 1)
	if args.Missing(L, 2) {
		return result(L, math.Log(x))
	}
	return result(L, logarithm(x, args.Number(L, 2)))
}

func mathFrexp(L *lua.LState) int {
	fraction, exponent := math.Frexp(args.Number(L, 1))
	return args.Return(L, lua.LNumber(fraction), lua.LNumber(exponent))
}

func mathLdexp(L *lua.LState) int {
	return result(L, math.Ldexp(args.Number(L, 1), args.Int(L, 2)))
}

func mathModf(L *lua.LState) int {
	x := args.Number(L, 1)
	whole, fraction := math.Modf(x)
	if math.IsInf(x, 0) {
		fraction = math.Copysign(0, x)
	}
	return args.Return(L, lua.LNumber(whole), lua.LNumber(fraction))
}

func mathMax(L *lua.LState) int { return extreme(L, 1) }
func mathMin(L *lua.LState) int { return extreme(L, -1) }

// extreme returns the argument that is greatest once multiplied by sign. Where
// either of two is NaN the later one wins, as under LuaJIT.
func extreme(L *lua.LState, sign float64) int {
	best := args.Number(L, 1)
	for n := 2; n <= L.GetTop(); n++ {
		if x := args.Number(L, n); !(sign*best > sign*x) {
			best = x
		}
	}
	return result(L, best)
}
