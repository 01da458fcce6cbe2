// Package bit32 is Lua 5.2's module of that name. Unlike those of bit, its
// results are unsigned, and it shifts by any distance in either direction.
package bit32

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module bit32, for vm.Options.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module {
	and := func(x, y uint32) uint32 { return x & y }
	return sig.Module{Name: "bit32", Funcs: []sig.Func{
		combine("band", "Returns the bitwise and of its arguments.", math.MaxUint32, and),
		combine("bor", "Returns the bitwise or of its arguments.", 0, func(x, y uint32) uint32 { return x | y }),
		combine("bxor", "Returns the bitwise exclusive or of its arguments.", 0, func(x, y uint32) uint32 { return x ^ y }),
		fold("btest", "Tells whether some bit is set in all its arguments.", math.MaxUint32, and,
			func(c *sig.Call, x uint32) error { return c.ReturnBool(x != 0) }),
		sig.Function("bnot", "x:number", "Inverts every bit of x.",
			func(c *sig.Call) error { return result(c, ^word(c.Float(0))) }),
		move("lshift", "Shifts x left by n bits.", 1, shift),
		move("rshift", "Shifts x right by n bits, filling with zeros.", -1, shift),
		move("arshift", "Shifts x right by n bits, filling with its highest bit.", -1, shiftSigned),
		move("lrotate", "Rotates x left by n bits.", 1, bits.RotateLeft32),
		move("rrotate", "Rotates x right by n bits.", -1, bits.RotateLeft32),
		sig.Function("extract", "x:number field:int [width:int=1]", "Returns width bits of x, from bit number field up.",
			func(c *sig.Call) error {
				mask, err := fieldMask(c.Int(1), c.Int(2))
				if err != nil {
					return err
				}
				return result(c, word(c.Float(0))&mask>>c.Int(1))
			}),
		sig.Function("replace", "x:number v:number field:int [width:int=1]", "Returns x with v in width bits, from bit number field up.",
			func(c *sig.Call) error {
				mask, err := fieldMask(c.Int(2), c.Int(3))
				if err != nil {
					return err
				}
				return result(c, word(c.Float(0))&^mask|word(c.Float(1))<<c.Int(2)&mask)
			}),
	}}.Build()
})

// word rounds a number to even, and reduces it modulo 2^32. NaN and the infinities give 0.
func word(f float64) uint32 {
	if math.Abs(f) >= 1<<53 {
		f = math.Mod(f, 1<<32)
	}
	return uint32(sig.Truncate(math.RoundToEven(f)))
}

func result(c *sig.Call, x uint32) error { return c.ReturnFloat(float64(x)) }

func fold(name, doc string, identity uint32, op func(x, y uint32) uint32, finish func(*sig.Call, uint32) error) sig.Func {
	return sig.Function(name, "numbers:...", doc, func(c *sig.Call) error {
		x := identity
		for i, value := range c.Rest() {
			operand, ok := value.ToNumber()
			if !ok {
				return fmt.Errorf("bad argument #%d (number expected, got %s)", i+1, value.Kind())
			}
			x = op(x, word(operand))
		}
		return finish(c, x)
	})
}

func combine(name, doc string, identity uint32, op func(x, y uint32) uint32) sig.Func {
	return quick(fold(name, doc, identity, op, result), op)
}

// quick gives f a short way for two numbers that are words already.
func quick(f sig.Func, op func(x, y uint32) uint32) sig.Func {
	f.Quick = func(a, b machine.Value) (machine.Value, bool) {
		x, y := uint32(a.Float()), uint32(b.Float())
		exact := a.IsNumber() && b.IsNumber() && float64(x) == a.Float() && float64(y) == b.Float()
		return machine.Number(float64(op(x, y))), exact
	}
	return f
}

// move declares an operation that goes left for a positive distance.
func move(name, doc string, direction int, op func(x uint32, left int) uint32) sig.Func {
	return quick(sig.Function(name, "x:number n:int", doc, func(c *sig.Call) error {
		return result(c, op(word(c.Float(0)), direction*c.Int(1)))
	}), func(x, n uint32) uint32 { return op(x, direction*int(n)) })
}

func shift(x uint32, left int) uint32 {
	if left < 0 {
		return x >> -left
	}
	return x << left
}

func shiftSigned(x uint32, left int) uint32 {
	if left < 0 {
		return uint32(int32(x) >> -left)
	}
	return x << left
}

func fieldMask(field, width int) (uint32, error) {
	switch {
	case field < 0:
		return 0, errors.New("field cannot be negative")
	case width < 1:
		return 0, errors.New("width must be positive")
	case field+width > 32:
		return 0, errors.New("trying to access non-existent bits")
	}
	return math.MaxUint32 >> (32 - width) << field, nil
}
