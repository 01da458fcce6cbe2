package dataset

import (
	"math"
	"strconv"

	"github.com/wicklua/wick/core/dataset/record"
	"github.com/wicklua/wick/vm/machine"
)

// mostExact is the end of the range in which a Lua number holds every integer.
const mostExact = 1 << 53

// integer returns the Lua value of an integer, or of a uint64 with its bits. It is never rounded.
func (w *rowWriter) integer(n int64, unsigned bool) machine.Value {
	switch {
	case n <= mostExact && (n >= 0 || !unsigned && n >= -mostExact):
		return machine.Number(float64(n))
	case unsigned:
		return machine.String(strconv.FormatUint(uint64(n), 10))
	}
	return machine.String(strconv.FormatInt(n, 10))
}

// setNumber makes a token of a Lua value, if that is a number.
func setNumber(token *record.Token, v machine.Value) bool {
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
