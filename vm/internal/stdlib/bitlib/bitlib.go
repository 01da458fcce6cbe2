// Package bitlib is LuaJIT's bit library. Operands are rounded and reduced to
// 32 bits, and results are signed.
package bitlib

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
)

// Open returns the bit table.
func Open(L *machine.Thread) *machine.Table {
	return args.Library("bit", []args.Func{
		unary("tobit", func(x uint32) uint32 { return x }, "Reduces x to a signed 32-bit integer."),
		unary("bnot", func(x uint32) uint32 { return ^x }, "Inverts every bit of x."),
		unary("bswap", bits.ReverseBytes32, "Reverses the four bytes of x."),
		fold("band", func(x, y uint32) uint32 { return x & y }, "Returns the bitwise and of its arguments."),
		fold("bor", func(x, y uint32) uint32 { return x | y }, "Returns the bitwise or of its arguments."),
		fold("bxor", func(x, y uint32) uint32 { return x ^ y }, "Returns the bitwise exclusive or of its arguments."),
		shift("lshift", func(x uint32, n int) uint32 { return x << n }, "Shifts x left by n bits."),
		shift("rshift", func(x uint32, n int) uint32 { return x >> n }, "Shifts x right by n bits, filling with zeros."),
		shift("arshift", func(x uint32, n int) uint32 { return uint32(int32(x) >> n) }, "Shifts x right by n bits, keeping its sign."),
		shift("rol", bits.RotateLeft32, "Rotates x left by n bits."),
		shift("ror", func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }, "Rotates x right by n bits."),
		{Name: "tohex", Forms: "x [, n]", Fn: bitTohex, Doc: "Returns the last n hexadecimal digits of x, in upper case if n is negative."},
	})
}

// word rounds to even and wraps in one addition: beside 2^52 + 2^51, a
// number's integer part lands in the low bits of the sum.
func word(f float64) uint32 { return uint32(math.Float64bits(f + (1<<52 + 1<<51))) }

func operand(L *machine.Thread, n int) uint32 { return word(L.CheckNumber(n)) }

// quick is an operation's short way for two numbers.
func quick(op func(x, y uint32) uint32) func(a, b machine.Value) (machine.Value, bool) {
	return func(a, b machine.Value) (machine.Value, bool) {
		return machine.Int(int(int32(op(word(a.Float()), word(b.Float()))))), a.IsNumber() && b.IsNumber()
	}
}

func result(L *machine.Thread, x uint32) int {
	L.Push(machine.Number(float64(int32(x))))
	return 1
}

func unary(name string, op func(uint32) uint32, doc string) args.Func {
	return args.Func{Name: name, Forms: "x", Doc: doc, Fn: func(L *machine.Thread) int {
		return result(L, op(operand(L, 1)))
	}}
}

func fold(name string, op func(x, y uint32) uint32, doc string) args.Func {
	return args.Func{Name: name, Forms: "x, ...", Doc: doc, Quick: quick(op), Fn: func(L *machine.Thread) int {
		x := operand(L, 1)
		for n := 2; n <= L.Top(); n++ {
			x = op(x, operand(L, n))
		}
		return result(L, x)
	}}
}

func shift(name string, op func(x uint32, n int) uint32, doc string) args.Func {
	by := func(x, n uint32) uint32 { return op(x, int(n%32)) }
	return args.Func{Name: name, Forms: "x, n", Doc: doc, Quick: quick(by), Fn: func(L *machine.Thread) int {
		return result(L, by(operand(L, 1), operand(L, 2)))
	}}
}

// maxDigits is the most that bit.tohex writes.
const maxDigits = 254

func bitTohex(L *machine.Thread) int {
	x, digits := operand(L, 1), 8
	if !L.Get(2).IsNil() {
		digits = int(int32(operand(L, 2)))
	}
	width := min(max(digits, -digits), maxDigits)
	text := fmt.Sprintf("%0*x", width, x)
	if digits < 0 {
		text = strings.ToUpper(text)
	}
	return L.Return(machine.String(text[len(text)-width:]))
}
