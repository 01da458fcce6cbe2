package dataset

import (
	"math"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/core/dataset/record"
)

// mostExact is the end of the range in which a Lua number holds every integer.
const mostExact = 1 << 53

// integer returns the Lua value of an integer, or of a uint64 with its bits. It is never rounded.
func (w *rowWriter) integer(n int64, unsigned bool) lua.LValue {
	switch {
	case n <= mostExact && (n >= 0 || !unsigned && n >= -mostExact):
		return w.Number(float64(n))
	case unsigned:
		return lua.LString(strconv.FormatUint(uint64(n), 10))
	}
	return lua.LString(strconv.FormatInt(n, 10))
}

// setNumber makes a token of a Lua value, if that is a number.
func setNumber(token *record.Token, v lua.LValue) bool {
	number, ok := v.(lua.LNumber)
	if !ok {
		return false
	}
	token.Kind, token.Float = record.Float, float64(number)
	if f := token.Float; f == math.Trunc(f) && math.Abs(f) <= mostExact && (f != 0 || !math.Signbit(f)) {
		token.Kind, token.Int = record.Int, int64(f)
	}
	return true
}
