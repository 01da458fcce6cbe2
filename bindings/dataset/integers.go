package dataset

import (
	"math"
	"strconv"

	"github.com/wicklua/wick/core/dataset/record"
	"github.com/wicklua/wick/vm/machine"
)

// mostExact is the end of the range in which a double holds every integer.
const mostExact = 1 << 53

// integer returns the Lua value of an integer, or of a uint64 with its bits. It is never rounded.
func (w *rowWriter) integer(n int64, unsigned bool) machine.Value {
	value := machine.Integer(n)
	if unsigned {
		value = machine.Unsigned(uint64(n))
	}
	switch {
	case !w.exact || value.Kind() != machine.WideKind:
		return value
	case unsigned:
		return machine.String(strconv.FormatUint(uint64(n), 10))
	}
	return machine.String(strconv.FormatInt(n, 10))
}

// setNumber makes a token of a Lua value, if that is a number.
func setNumber(token *record.Token, v machine.Value) bool {
	if v.Kind() == machine.WideKind {
		n, signed := v.AsInt64()
		if !signed {
			u, _ := v.AsUint64()
			n = int64(u)
		}
		token.Kind, token.Int, token.Unsigned = record.Int, n, !signed
		return true
	}
	number, ok := v.AsNumber()
	if !ok {
		return false
	}
	token.Kind, token.Float = record.Float, number
	if f := token.Float; f == math.Trunc(f) && math.Abs(f) <= mostExact && (f != 0 || !math.Signbit(f)) {
		token.Kind, token.Int = record.Int, int64(f)
	}
	return true
}
